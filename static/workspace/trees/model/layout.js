/**
 * Where everything in a drawing goes. Words stand in a row at y = 0 and nodes in rows above, at negative y.
 *
 * A node is centred over its children in one continuous stretch of its words. Stretches of unrelated
 * nodes never overlap, so no line can run through a label; where a line crosses a bar, the bar hops.
 */

import { ROOT, isGap, isNode, isToken } from "./outline.js";

/** @import {Outline, Ref} from "./outline.js" */
/**
 * @typedef {"word" | "label" | "function"} Font
 * @typedef {(text: string, font: Font) => number} Measure
 * @typedef {{ref: Ref, x: number, y: number, width: number, top: number}} Box a label; its edge leaves at `top`
 * @typedef {{ref: Ref, leaves: Ref[], text: string, x: number, width: number}} Column a leaf, or a folded stretch of
 * node `ref`
 * @typedef {{ref: Ref, x: number, top: number, parent: Box, hops: number[]}} Edge up from (x, top), then across to the
 * parent
 * @typedef {{boxes: Map<Ref, Box>, columns: Column[], edges: Edge[], left: number, right: number, top: number, bottom:
 * number}} Layout
 */

export const ROW = 44;
/** Trees with more levels than this have tighter rows. */
const DEEP = 10;
const TIGHT_ROW = 39;
export const LABEL_HEIGHT = 20;
const FUNCTION_HEIGHT = 16;
const LABEL_PADDING = 10;
const GUTTER = 8;
const WIDEST_GUTTER = 28;
const BELOW_LABELS = 60;

/** @param {Outline} outline @param {Set<Ref>} folded @returns {Column[]} */
function makeColumns(outline, folded) {
  /** @type {Column[]} */
  const columns = [];
  const innermostFirst = outline
    .subtree()
    .reverse()
    .filter((ref) => folded.has(ref));
  const hiddenBy = new Map(innermostFirst.flatMap((node) => outline.leaves(node).map((leaf) => [leaf, node])));
  for (const leaf of outline.leaves()) {
    const ref = hiddenBy.get(leaf) ?? leaf;
    const last = columns.at(-1);
    if (last?.ref === ref) last.leaves.push(leaf);
    else columns.push({ ref, leaves: [leaf], text: "", x: 0, width: 0 });
  }
  for (const column of columns) {
    const words = column.leaves.map((leaf) => outline.part(leaf).form || (isGap(leaf) ? "—" : ""));
    column.text = (words.length > 3 ? [words[0], "…", words.at(-1)] : words).join(" ");
  }
  return columns;
}

/**
 * @param {Outline} outline
 * @param {object} options
 * @param {Measure} options.measure
 * @param {Set<Ref>} [options.folded]
 * @param {boolean} [options.rtl] then x runs from 0 leftwards
 * @param {Map<string, number>} [options.widths] kept between calls, so that columns never shrink and words stay put
 * @param {number} [options.room] a width that a short sentence may spread out in
 * @returns {Layout}
 */
export function layOut(outline, { measure, folded = new Set(), rtl = false, widths = new Map(), room = 0 }) {
  const columns = makeColumns(outline, folded);
  const loose = columns.map((column) => outline.isLoose(column.ref));
  /** @param {Ref} ref */
  const labelWidth = (ref) => {
    const index = outline.part(ref).coindex;
    return Math.max(
      LABEL_HEIGHT,
      measure(outline.label(ref) || "?", "label") + measure(index, "function") + LABEL_PADDING,
    );
  };
  const breadth = (/** @type {Ref} */ ref) =>
    Math.max(labelWidth(ref), measure(outline.part(ref).function, "function"));

  /**
   * A column or a node, with the columns that it covers and the children that it is centred over,
   * which puts it between the columns `first` and `last`.
   * @typedef {{ref: Ref, covers: number[], over: Stem[], children: Stem[], first: number, last: number, x: number,
   * level: number}} Stem
   * @type {Stem[]} children before parents
   */
  const nodes = [];
  /** @type {Stem[]} */
  const stems = columns.map(({ ref }, n) => ({
    ref,
    covers: [n],
    over: [],
    children: [],
    first: n,
    last: n,
    x: 0,
    level: 0,
  }));
  const need = columns.map(({ ref, text }, n) => Math.max(measure(text, "word"), isNode(ref) ? 0 : breadth(ref)));

  /** @param {Ref} ref @returns {Stem[]} */
  function grow(ref) {
    const own = stems.filter((stem) => stem.ref === ref && !loose[stem.first]);
    if (!isNode(ref)) return own;
    const children = own.length ? own : outline.children(ref).flatMap(grow);
    const covers = children.flatMap((child) => child.covers).sort((a, b) => a - b);
    const stretchOf = new Map();
    covers.forEach((column, n) => {
      const joined = n > 0 && loose.slice(covers[n - 1] + 1, column).every(Boolean);
      stretchOf.set(column, joined ? stretchOf.get(covers[n - 1]) : column);
    });
    /** @type {Map<number, Stem[]>} */
    const groups = new Map();
    for (const child of children) {
      const stretch = stretchOf.get(child.first);
      if (!groups.get(stretch)?.push(child)) groups.set(stretch, [child]);
    }
    const width = (/** @type {Stem[]} */ group) =>
      group.reduce((sum, child) => sum + need[child.first] + need[child.last], 0);
    const over = [...groups.values()].reduce((best, group) => (width(group) > width(best) ? group : best));
    const [first, last] = [Math.min(...over.map((child) => child.first)), Math.max(...over.map((child) => child.last))];
    for (const end of [first, last]) need[end] = Math.max(need[end], breadth(ref) / (first === last ? 1 : 2));
    nodes.push({ ref, covers, over, children, first, last, x: 0, level: 0 });
    return nodes.slice(-1);
  }
  grow(ROOT);

  let reach = 0;
  const sign = rtl ? -1 : 1;
  const spare = (room - need.reduce((sum, width) => sum + width)) / columns.length;
  const gutter = Math.max(GUTTER, Math.min(WIDEST_GUTTER, Math.floor(spare)));
  columns.forEach((column, n) => {
    const key = `${column.ref} ${column.text}`;
    column.width = Math.max(need[n] + (loose[n] ? gutter - GUTTER : gutter), widths.get(key) ?? 0);
    widths.set(key, column.width);
    column.x = stems[n].x = sign * (reach + column.width / 2);
    reach += column.width;
  });

  /** @type {{stem: Stem, from: number, to: number}[]} */
  const bars = [];
  for (const stem of nodes.sort((a, b) => a.covers.length - b.covers.length)) {
    const centres = stem.over.map((child) => child.x);
    const [least, most] = [Math.min(...centres), Math.max(...centres)];
    const half = breadth(stem.ref) / 2 + 2;
    // An inner child that would just miss the label looks better straight under it.
    const near = (/** @type {number} */ x) =>
      least + half < x && x < most - half && Math.abs(x - (least + most) / 2) < half + GUTTER;
    stem.x = centres.find(near) ?? (least + most) / 2;
    const ends = [stem.x - half, stem.x + half, ...stem.children.map((child) => child.x)];
    const [from, to] = [Math.min(...ends), Math.max(...ends)];
    stem.level = 1 + Math.max(...stem.children.map((child) => child.level));
    while (bars.some((bar) => bar.stem.level === stem.level && bar.from < to && from < bar.to)) stem.level++;
    bars.push({ stem, from, to });
  }

  const row = Math.max(TIGHT_ROW, ROW * Math.min(1, DEEP / bars[bars.length - 1].stem.level));
  /** @type {Map<Ref, Box>} */
  const boxes = new Map();
  for (const { ref, x, level } of [...stems.filter((stem) => isToken(stem.ref) || isGap(stem.ref)), ...nodes]) {
    const y = -level * row;
    const top = y - LABEL_HEIGHT / 2 - (outline.part(ref).function ? FUNCTION_HEIGHT : 0);
    boxes.set(ref, { ref, x, y, width: labelWidth(ref), top });
  }
  const box = (/** @type {Ref} */ ref) => /** @type {Box} */ (boxes.get(ref));
  /** @type {Edge[]} */
  const edges = nodes.flatMap(({ ref, children }) =>
    children.map((child) => ({
      ref: child.ref,
      x: child.x,
      top: child.ref === ref ? -LABEL_HEIGHT / 2 : box(child.ref).top,
      parent: box(ref),
      hops: [],
    })),
  );
  for (const edge of edges) {
    const { x, y } = edge.parent;
    const crossed = edges.filter(
      (other) => other.parent.y < y && y < other.top && (other.x - edge.x) * (other.x - x) < 0,
    );
    edge.hops = crossed.map((other) => other.x).sort((a, b) => Math.abs(a - edge.x) - Math.abs(b - edge.x));
  }
  return {
    boxes,
    columns,
    edges,
    left: rtl ? -reach : 0,
    right: rtl ? 0 : reach,
    top: box(ROOT).top,
    bottom: BELOW_LABELS,
  };
}
