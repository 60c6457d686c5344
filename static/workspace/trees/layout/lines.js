/**
 * Where everything in the outline view goes. Each node has a line, indented under its parent's. A node that has only
 * leaves has them on its own line; otherwise, leaves that are next to each other share one.
 *
 * Lines are in the order of the tree, which is that of the words unless branches cross.
 */

import { RELATION } from "../model/arcs.js";
import { LABEL_HEIGHT, labelWidth } from "./drawing.js";
import { ROOT, isGap, isNode, isToken, numberOf } from "../model/outline.js";
import { clipped } from "../model/tiers.js";
import { NO_TIERS, TIER_ROW, cellsUnder } from "./under.js";

/**
 * @import {Box, Font, Measure} from "./drawing.js"
 * @import {Outline, Ref} from "../model/outline.js"
 * @import {Shown, Written} from "./under.js"
 */
/**
 * @typedef {{text: string, class: string, data?: Record<string, string>}} Note
 * @typedef {Note & {font: Font, x: number, y: number, width: number}} Piece a text; its middle is at (x, y) from the label's
 * @typedef {{cell: Written, x: number, width: number}} Value on a tier, under its word
 * @typedef {{box: Box, pieces: Piece[], values: Value[], from: number, to: number, bottom: number}} Entry a part with
 * all its texts
 * @typedef {{y: number, bottom: number, refs: Ref[]}} Line
 * @typedef {{ref: Ref, x: number, y: number, to: number, above: number, crosses: boolean}} Branch it comes down from
 * (x, above) to y, and goes across to `to`
 * @typedef {{boxes: Map<Ref, Box>, entries: Map<Ref, Entry>, lines: Line[], branches: Branch[], left: number, right:
 * number, top: number, bottom: number}} Lines
 */

export const LINE = 25;
/** The baseline of a line, below its middle. */
export const BASELINE = 4.5;
const INDENT = 24;
const TIGHT_INDENT = 14;
/** The room before a node's label, for the handle that folds it. */
export const HANDLE = 14;
const SPACE = 6;
/** The room before a leaf that follows something on its line. A crossing branch needs more, to be seen. */
const STUB = 20;
const CROSSING_STUB = 36;
/** However deep a line is indented, it has this much room. */
const LEAST_ROOM = 260;

/**
 * The first and last position of each continuous stretch of a part's words. Loose punctuation interrupts none.
 * @param {Outline} outline @param {Ref} ref
 */
export function stretches(outline, ref) {
  /** @type {[number, number][]} */
  const found = [];
  for (const position of outline.span(ref)) {
    const last = found.at(-1);
    let next = last ? last[1] + 1 : -1;
    while (last && next < position && outline.isLoose(`t${next}`)) next++;
    if (last && next === position) last[1] = position;
    else found.push([position, position]);
  }
  return found;
}

/** The numbers of a part's words, such as “3–5, 9”. @param {Outline} outline @param {Ref} ref */
const numbers = (outline, ref) =>
  stretches(outline, ref)
    .map(([first, last]) => (first === last ? first + 1 : `${first + 1}–${last + 1}`))
    .join(", ");

/**
 * A folded node's words, without as many in the middle as there is no room for.
 * @param {Outline} outline @param {Ref} ref @param {Measure} measure @param {number} room
 */
function summary(outline, ref, measure, room) {
  const words = (outline.words(outline.span(ref)) || "—").split(" ");
  let [width, kept] = [measure("…", "word"), 0];
  const nth = (/** @type {number} */ n) => words[n % 2 ? words.length - (n + 1) / 2 : n / 2];
  while (kept < words.length && (width += measure(`${nth(kept)} `, "word")) < room) kept++;
  if (Math.max(2, kept) >= words.length) return words.join(" ");
  const tail = Math.max(1, Math.floor(kept / 2));
  return [...words.slice(0, Math.max(1, kept - tail)), "…", ...words.slice(-tail)].join(" ");
}

/** A secondary edge, in words. @param {Outline} outline @param {Outline["tree"]["secondary"][0]} edge @returns {Note} */
const secondaryNote = (outline, { child, parent, function: role }) => ({
  text: `also ${role ? `${role} of` : "in"} ${outline.label(parent)} ${numbers(outline, parent)}`.trim(),
  class: "secondary",
  data: { child, target: parent, ends: `${child} ${parent}` },
});

/** A dependency arc, in words. @param {Shown["arcs"][0]} arc @returns {Note} */
const arcNote = ({ head, relation }) => ({
  text: head ? `${relation || "dependent"} of ${numberOf(head) + 1}` : relation || "root",
  class: "dependency",
  data: { tier: RELATION },
});

/**
 * Loose punctuation, by the leaf that it follows; by the root if it opens the sentence.
 * @param {Outline} outline
 */
function looseAfter(outline) {
  /** @type {Map<Ref, Ref[]>} */
  const found = new Map();
  let last = ROOT;
  for (const leaf of outline.leaves()) {
    if (!outline.isLoose(leaf)) last = leaf;
    else found.set(last, [...(found.get(last) ?? []), leaf]);
  }
  return found;
}

/**
 * @param {Outline} outline
 * @param {object} options
 * @param {Measure} options.measure
 * @param {number} options.room the width at which a line of leaves is broken
 * @param {Set<Ref>} [options.folded]
 * @param {boolean} [options.rtl] then x runs from 0 leftwards
 * @param {Shown} [options.tiers]
 * @param {(ref: Ref) => import("../model/tiers.js").Note[]} [options.notesOf]
 * @returns {Lines}
 */
export function layOutLines(outline, options) {
  const { measure, room, folded = new Set(), rtl = false, tiers = NO_TIERS, notesOf = () => [] } = options;
  const sign = rtl ? -1 : 1;
  const loose = looseAfter(outline);
  /** @param {Ref} ref @returns {number} */
  const depthOf = (ref) => outline.children(ref).reduce((most, child) => Math.max(most, 1 + depthOf(child)), 0);
  const depth = depthOf(ROOT);
  const indent = depth * INDENT > room - LEAST_ROOM ? TIGHT_INDENT : INDENT;
  /** @type {Map<Ref, Entry>} */
  const entries = new Map();
  /** @type {Line[]} */
  const lines = [];
  /** @type {Branch[]} */
  const branches = [];
  let [line, reach, widest] = [{ y: 0, bottom: -LINE / 2, refs: /** @type {Ref[]} */ ([]) }, 0, 0];

  function breakLine() {
    lines.push((line = { y: line.bottom + LINE / 2, bottom: line.bottom + LINE, refs: [] }));
  }

  /** A part's texts, placed from the start of its label. @param {Ref} ref @param {number} start */
  function compose(ref, start) {
    const { function: role, form } = outline.part(ref);
    const suffix = tiers.suffix(ref);
    const label = labelWidth(outline, ref, measure, suffix);
    /** @type {Piece[]} */
    const pieces = [];
    let width = label;
    /** @param {Note} note @param {Font} font */
    const add = (note, font, space = SPACE) => {
      const own = measure(note.text, font);
      pieces.push({ ...note, font, x: width + space + own / 2, y: 0, width: own });
      width += space + own;
    };
    if (role) add({ text: role, class: "function" }, "function");
    if (ref === ROOT && tiers.rows.length)
      add({ text: `Under each word: ${tiers.rows.map(({ title }) => clipped(title, 16)).join(", ")}`, class: "tier-title" }, "function", 3 * SPACE);
    if (!isNode(ref)) add({ text: form || (isGap(ref) ? "—" : ""), class: "word" }, "word");
    if (isToken(ref)) add({ text: String(numberOf(ref) + 1), class: "number" }, "function", SPACE / 2);
    for (const { name, text } of notesOf(ref)) add({ text, class: `note ${name}` }, "function");
    if (isNode(ref) && stretches(outline, ref).length > 1)
      add({ text: `discontinuous: ${numbers(outline, ref)}`, class: "crossing" }, "function", 2 * SPACE);
    const links = outline.tree.secondary.filter(({ child }) => child === ref).map((edge) => secondaryNote(outline, edge));
    if (links.length === 1) add(links.splice(0)[0], "function", 2 * SPACE);
    if (folded.has(ref)) {
      const text = summary(outline, ref, measure, Math.max(LEAST_ROOM, room - start - width - 2 * STUB));
      add({ text, class: "word" }, "word", 2 * SPACE);
    }
    const word = pieces.find((piece) => piece.class === "word");
    const under = word ? word.x - word.width / 2 : label + SPACE;
    const cells = word ? cellsUnder(tiers, { ref, leaves: outline.leaves(ref) }, false) : [];
    // The rows after a word's last value take no room.
    const values = cells.slice(0, cells.findLastIndex(({ text }) => text) + 1).map((cell, row) => {
      const own = cell.short ? measure(cell.short, "tier") : (word?.width ?? 0);
      width = Math.max(width, under + own);
      return { cell: { ...cell, y: BASELINE + (row + 1) * TIER_ROW }, x: under + own / 2, width: own + 2 * SPACE };
    });
    let rows = values.length;
    for (const note of [...tiers.arcs.filter((arc) => arc.ref === ref).map(arcNote), ...links]) {
      const own = measure(note.text, "function");
      pieces.push({ ...note, font: "function", x: under + own / 2, y: ++rows * TIER_ROW, width: own });
      width = Math.max(width, under + own);
    }
    return { ref, label, suffix, pieces, values, width, height: LINE + rows * TIER_ROW };
  }

  /** @param {ReturnType<typeof compose>} composed @param {number} start */
  function put({ ref, label, suffix, pieces, values, width, height }, start) {
    const { y } = line;
    const [from, to] = [sign * start, sign * (start + width)].sort((a, b) => a - b);
    entries.set(ref, {
      box: { ref, x: sign * (start + label / 2), y, width: label, top: y - LABEL_HEIGHT / 2, suffix },
      pieces: pieces.map((piece) => ({ ...piece, x: sign * (piece.x - label / 2) })),
      values: values.map((value) => ({ ...value, x: sign * (value.x - label / 2) })),
      from,
      to,
      bottom: y - LINE / 2 + height,
    });
    line.refs.push(ref);
    line.bottom = Math.max(line.bottom, y - LINE / 2 + height);
    widest = Math.max(widest, (reach = start + width));
  }

  /** @param {Ref} node @param {number} margin where its handle begins */
  function write(node, margin) {
    breakLine();
    const start = node === ROOT ? 0 : margin + HANDLE;
    put(compose(node, start), start);
    const [stem, above, inner] = [margin + HANDLE / 2 - 1, line.y + (node === ROOT ? LABEL_HEIGHT : HANDLE) / 2, margin + indent];
    const resumed = new Set(stretches(outline, node).slice(1).map(([first]) => first));
    const crosses = (/** @type {Ref} */ child) => resumed.size > 0 && outline.span(child).some((position) => resumed.has(position));
    /** @param {Ref} ref @param {number} x @param {number} to @param {number} from */
    const branch = (ref, x, to, from = line.y) =>
      branches.push({ ref, x: sign * x, y: line.y, to: sign * to, above: from, crosses: crosses(ref) });

    /** @param {Ref} leaf @param {boolean} follows whether it may go on the line that is there */
    function writeLeaf(leaf, follows) {
      const composed = compose(leaf, 0);
      const isLoose = outline.isLoose(leaf);
      const next = reach + (isLoose ? 2 * SPACE : crosses(leaf) ? CROSSING_STUB : STUB);
      const stays = follows && next + composed.width <= Math.max(room, inner + LEAST_ROOM);
      if (!stays) breakLine();
      if (stays && !isLoose) branch(leaf, reach + SPACE, next);
      else if (!isLoose) branch(leaf, stem, inner + HANDLE, above);
      put(composed, stays ? next : inner + HANDLE);
    }
    /** @param {Ref} ref */
    const punctuate = (ref) => loose.get(ref)?.forEach((mark) => writeLeaf(mark, true));

    // The root's line is beside the buttons and may name the tiers, so no word is on it.
    if (node === ROOT) loose.get(ROOT)?.forEach((mark, n) => writeLeaf(mark, n > 0 || !tiers.rows.length));
    if (folded.has(node)) return outline.leaves(node).forEach(punctuate);
    const children = outline.children(node).filter((child) => !outline.isLoose(child));
    let follows = node !== ROOT && !children.some(isNode);
    for (const child of children) {
      if (isNode(child)) {
        const first = lines.length;
        write(child, inner);
        branches.push({ ref: child, x: sign * stem, y: lines[first].y, to: sign * inner, above, crosses: crosses(child) });
      } else {
        writeLeaf(child, follows);
        punctuate(child);
      }
      follows = !isNode(child);
    }
  }
  write(ROOT, 0);

  return {
    boxes: new Map([...entries].map(([ref, { box }]) => [ref, box])),
    entries,
    lines,
    branches,
    left: rtl ? -widest : 0,
    right: rtl ? 0 : widest,
    top: -LINE / 2,
    bottom: line.bottom,
  };
}
