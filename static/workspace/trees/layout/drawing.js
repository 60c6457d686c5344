/**
 * Where everything in a drawing goes. Words stand in a row at y = 0 and nodes in rows above, at negative y.
 *
 * A node is centred over its children in one continuous stretch of its words. Stretches of unrelated
 * nodes never overlap, so no line can run through a label; where a line crosses a bar, the bar hops.
 */

import { ROOT, isGap, isNode, isToken } from "../model/outline.js";
import { clipped } from "../model/tiers.js";
import { NO_TIERS, arcsBetween, cellsUnder, elided, makeRoom, placeUnder } from "./under.js";

/**
 * @import {Outline, Ref} from "../model/outline.js"
 * @import {Note} from "../model/tiers.js"
 * @import {Bow, Shown, Written} from "./under.js"
 */
/**
 * @typedef {"word" | "label" | "function" | "tier"} Font
 * @typedef {(text: string, font: Font) => number} Measure
 * @typedef {{ref: Ref, x: number, y: number, width: number, top: number, suffix?: string}} Box a label; its edge
 * leaves at `top`
 * @typedef {{ref: Ref, leaves: Ref[], text: string, cells: Written[], notes: Note[], x: number, width: number}} Column a
 * leaf, or a folded stretch of node `ref`
 * @typedef {{ref: Ref, x: number, top: number, parent: Box, hops: number[]}} Edge up from (x, top), then across to the
 * parent
 * @typedef {{boxes: Map<Ref, Box>, columns: Column[], edges: Edge[], left: number, right: number, top: number, bottom:
 * number, numberY: number, bows: Bow[], titles: {text: string, x: number, y: number}[]}} Layout `titles` are those of
 * the tiers under the words
 */

export const ROW = 44;
/** Trees with more levels than this have tighter rows. */
const DEEP = 10;
const TIGHT_ROW = 39;
export const LABEL_HEIGHT = 20;
const FUNCTION_HEIGHT = 16;
const LABEL_PADDING = 10;
const GUTTER = 8;
/** How much of a bar shows to either side of a label that has values. */
const SHOULDER = 12;
const WIDEST_GUTTER = 28;
const TITLE_LETTERS = 16;

/** A word without a tag has an empty place for one. @param {Outline} outline @param {Ref} ref */
export const labelText = (outline, ref) => outline.label(ref) || (isNode(ref) ? "?" : "");

/** @param {Outline} outline @param {Ref} ref @param {Measure} measure @param {string} suffix what follows the label */
export function labelWidth(outline, ref, measure, suffix = "") {
  const small = measure(suffix, "function") + measure(outline.part(ref).coindex, "function");
  return Math.max(LABEL_HEIGHT, measure(labelText(outline, ref), "label") + small + LABEL_PADDING);
}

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
    else columns.push({ ref, leaves: [leaf], text: "", cells: [], notes: [], x: 0, width: 0 });
  }
  for (const column of columns) {
    const words = column.leaves.map((leaf) => outline.part(leaf).form || (isGap(leaf) ? "—" : ""));
    column.text = elided(words);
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
 * @param {Shown} [options.tiers]
 * @param {boolean} [options.forPrint] then the words have no numbers, the tiers no titles, and no value is cut short
 * @param {(ref: Ref) => string} [options.suffixOf] what follows a label, if not what the tiers say
 * @param {(ref: Ref) => Note[]} [options.notesOf] what stands under a word's number
 * @returns {Layout}
 */
export function layOut(outline, options) {
  const { measure, folded = new Set(), rtl = false, widths = new Map(), room = 0, tiers = NO_TIERS, forPrint = false } = options;
  const { suffixOf = (ref) => tiers.suffix(ref, forPrint), notesOf = () => [] } = options;
  const columns = makeColumns(outline, folded);
  for (const column of columns) Object.assign(column, { cells: cellsUnder(tiers, column, forPrint), notes: notesOf(column.ref) });
  const noteRows = Math.max(widths.get("notes") ?? 0, ...columns.map(({ notes }) => notes.length));
  widths.set("notes", noteRows);
  const suffixes = new Map(outline.subtree().map((ref) => [ref, suffixOf(ref)]));
  const loose = columns.map((column) => outline.isLoose(column.ref));
  const widthOf = (/** @type {Ref} */ ref) => labelWidth(outline, ref, measure, suffixes.get(ref));
  const breadth = (/** @type {Ref} */ ref) => Math.max(widthOf(ref), measure(outline.part(ref).function, "function"));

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
  const need = columns.map(({ ref, text, cells, notes }) =>
    Math.max(
      measure(text, "word"),
      isNode(ref) ? 0 : breadth(ref),
      ...cells.map(({ short }) => measure(short, "tier")),
      ...notes.map((note) => measure(note.text, "function")),
    ),
  );
  const arcs = arcsBetween(tiers, columns);
  makeRoom(arcs, need, measure);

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
    if (suffixes.get(ref) && over.length > 1) {
      const inner = [Math.min(...over.map((child) => child.last)), Math.max(...over.map((child) => child.first))];
      for (const end of inner) need[end] = Math.max(need[end], breadth(ref) + 2 * SHOULDER);
    }
    nodes.push({ ref, covers, over, children, first, last, x: 0, level: 0 });
    return nodes.slice(-1);
  }
  grow(ROOT);

  const sign = rtl ? -1 : 1;
  const titles = (forPrint ? [] : columns[0].cells).map(({ tier, y }) => ({ text: clipped(tier.title, TITLE_LETTERS), x: 0, y }));
  let reach = Math.max(widths.get("titles") ?? 0, ...titles.map(({ text }) => measure(text, "function") + GUTTER));
  widths.set("titles", reach);
  for (const title of titles) title.x = sign * (reach - GUTTER - measure(title.text, "function") / 2);
  const spare = (room - reach - need.reduce((sum, width) => sum + width)) / columns.length;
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
    const { function: role, coindex } = outline.part(ref);
    // In print, the branch of a word that has no label goes down to the word.
    const isBare = forPrint && !(labelText(outline, ref) || role || coindex || suffixes.get(ref));
    const top = isBare ? y + LABEL_HEIGHT / 2 : y - LABEL_HEIGHT / 2 - (role ? FUNCTION_HEIGHT : 0);
    boxes.set(ref, { ref, x, y, width: widthOf(ref), top, suffix: suffixes.get(ref) });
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
    titles,
    ...placeUnder(tiers, columns, arcs, forPrint, noteRows),
  };
}
