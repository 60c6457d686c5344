/** Where the secondary edges of a drawing go, and their functions. */

import { LABEL_HEIGHT } from "./drawing.js";

/**
 * @import {SecondaryEdge} from "../../../platform/openapi.js"
 * @import {Outline, Ref} from "../model/outline.js"
 * @import {Box, Layout, Measure} from "./drawing.js"
 * @typedef {{x: number, y: number}} Point
 * @typedef {{left: number, right: number, top: number, bottom: number}} Area
 * @typedef {{edge: SecondaryEdge, from: Ref, to: Ref, start: Point, bend: Point, end: Point, text: Point}} Curve from and
 * to the edge's ends, or the folded nodes that stand for them. `text` is the middle of its function
 */

const HALF_TEXT = 7;
const MARGIN = 3;
/** The places for a function: how far along its curve, and how far above that. The better ones come first. */
const PLACES = [0, 12, -12].flatMap((lift) => [10, 11, 9, 12, 8, 13, 7, 14, 6, 15, 5, 16, 4, 17, 3].map((n) => [n / 20, lift]));

/** @param {Area} a @param {Area} b */
const overlap = (a, b) =>
  Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) * Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));

/** @param {Box} from @param {Box} to */
function curveBetween(from, to) {
  const way = Math.sign(to.x - from.x) || 1;
  const plumb = Math.abs(to.x - from.x) < (from.width + to.width) / 2 + 12;
  const start = { x: from.x + (way * from.width) / 2, y: from.y - 6 };
  const end = { x: to.x + ((plumb ? way : -way) * to.width) / 2, y: to.y - 7 };
  const bend = plumb
    ? { x: (start.x + end.x) / 2 + way * 56, y: (start.y + end.y) / 2 }
    : { x: (start.x + end.x) / 2, y: Math.min(start.y, end.y) - 34 };
  return { start, bend, end };
}

/**
 * Each function stands as near the middle of its curve as the labels, the branches and the other functions allow.
 * @param {Outline} outline @param {Pick<Layout, "boxes" | "edges">} layout @param {Measure} measure @returns {Curve[]}
 */
export function layOutSecondary(outline, { boxes, edges }, measure) {
  if (!outline.tree.secondary.length) return [];
  const shown = (/** @type {Ref} */ ref) => [ref, ...outline.ancestors(ref)].map((other) => boxes.get(other)).find(Boolean);
  /** @type {Area[]} */
  const taken = [...boxes.values()].map(({ ref, x, y, width, top }) => {
    const half = Math.max(width, measure(outline.part(ref).function, "function")) / 2;
    return { left: x - half, right: x + half, top, bottom: y + LABEL_HEIGHT / 2 };
  });
  for (const { x, top, parent } of edges) {
    taken.push({ left: x - 0.5, right: x + 0.5, top: parent.y, bottom: top });
    taken.push({ left: Math.min(x, parent.x), right: Math.max(x, parent.x), top: parent.y - 0.5, bottom: parent.y + 0.5 });
  }
  return outline.tree.secondary.flatMap((edge) => {
    const [from, to] = [shown(edge.child), shown(edge.parent)];
    if (!from || !to || from === to) return [];
    const { start, bend, end } = curveBetween(from, to);
    const half = measure(edge.function, "function") / 2 + MARGIN;
    const places = PLACES.map(([t, lift]) => {
      const along = (/** @type {"x" | "y"} */ axis) => (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * bend[axis] + t ** 2 * end[axis];
      const [x, y] = [along("x"), along("y") - lift];
      const area = { left: x - half, right: x + half, top: y - HALF_TEXT, bottom: y + HALF_TEXT };
      return { text: { x, y }, area, covered: taken.reduce((sum, other) => sum + overlap(area, other), 0) };
    });
    const { text, area } = places.reduce((best, place) => (place.covered < best.covered ? place : best));
    taken.push(area);
    return [{ edge, from: from.ref, to: to.ref, start, bend, end, text }];
  });
}
