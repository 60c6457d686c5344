/** What stands under the words of a drawing: a row for each tier, the words' numbers, their notes, and the dependency arcs. */

import { levelsOf } from "../model/arcs.js";
import { isNode } from "../model/outline.js";
import { clipped } from "../model/tiers.js";

/**
 * @import {Column, Measure} from "./drawing.js"
 * @import {Ref} from "../model/outline.js"
 * @import {Cell, ShownTiers} from "../model/tiers.js"
 * @typedef {Pick<ShownTiers, "rows" | "arcs" | "cell" | "suffix">} Shown
 * @typedef {Cell & {short: string, y: number}} Written a cell on its baseline; `short` is as much of it as is drawn
 * @typedef {{ref: Ref, relation: string, from: number, to: number, top: number, y: number}} Bow it goes down from
 * (from, top) to y, across, and up to its word at `to`. That of the sentence's head only goes up
 */

/** The baseline of the words. */
export const WORD_Y = 30;
export const TIER_ROW = 18;
const NUMBER_ROW = 17;
export const NOTE_ROW = 15;
const ARC_ROW = 17;
/** How far beside the middle of a word the arcs to its dependents leave. */
const ASIDE = 5;
const MARGIN = 13;

/** @type {Shown} */
export const NO_TIERS = { rows: [], arcs: [], cell: (_, tier) => ({ tier, text: "", state: "given" }), suffix: () => "" };

/** Words in one text, without those in the middle of many. @param {string[]} words */
export const elided = (words) => (words.length > 3 ? [words[0], "…", words.at(-1)] : words).join(" ");

/**
 * A column's cell in each row. Under a folded node, those of its words are joined as the words are.
 * @param {Shown} tiers @param {Pick<Column, "ref" | "leaves">} column @param {boolean} forPrint then nothing is cut short
 * @returns {Written[]}
 */
export function cellsUnder(tiers, { ref, leaves }, forPrint) {
  return tiers.rows.map((tier, row) => {
    const cells = leaves.map((leaf) => tiers.cell(leaf, tier));
    const shorts = cells.map(({ text }) => (forPrint ? text : clipped(text)));
    const state = cells.find((cell) => cell.state !== "given")?.state ?? "given";
    const text = cells.map((cell) => cell.text).join(" ").trim();
    return { tier, text, state, short: isNode(ref) ? text && elided(shorts).trim() : shorts[0], y: WORD_Y + (row + 1) * TIER_ROW };
  });
}

/** The arcs between columns, by their numbers. Those inside a folded node are left out. @param {Shown} tiers @param {Column[]} columns */
export function arcsBetween({ arcs }, columns) {
  const places = new Map(columns.flatMap(({ leaves }, n) => leaves.map((leaf) => [leaf, n])));
  const place = (/** @type {Ref} */ ref) => places.get(ref) ?? 0;
  const all = arcs.map((arc) => ({ ...arc, from: place(arc.head ?? arc.ref), to: place(arc.ref) }));
  return all.filter(({ head, from, to }) => !head || from !== to);
}

/**
 * Widen the columns until each arc has room for its relation.
 * @param {ReturnType<typeof arcsBetween>} arcs @param {number[]} need the columns' widths @param {Measure} measure
 */
export function makeRoom(arcs, need, measure) {
  for (const { from, to, relation } of arcs) {
    const [first, last] = [Math.min(from, to), Math.max(from, to)];
    const length = need.slice(first, last + 1).reduce((sum, width) => sum + width) - (need[first] + need[last]) / 2;
    const lack = measure(relation, "function") + 3 * ASIDE - length;
    if (from === to) need[to] = Math.max(need[to], measure(relation, "function"));
    else if (lack > 0) for (const end of [first, last]) need[end] += Math.ceil(lack);
  }
}

/**
 * @param {Shown} tiers @param {Column[]} columns in their places @param {ReturnType<typeof arcsBetween>} arcs
 * @param {boolean} forPrint then the words have no numbers
 * @param {number} noteRows how many lines to leave under the numbers
 * @returns {{numberY: number, bows: Bow[], bottom: number}}
 */
export function placeUnder({ rows }, columns, arcs, forPrint, noteRows) {
  const numberY = WORD_Y + rows.length * TIER_ROW + (forPrint ? 2 : NUMBER_ROW);
  const stretches = arcs.map(({ from, to }) => /** @type {[number, number]} */ ([Math.min(from, to), Math.max(from, to)]));
  const levels = levelsOf(stretches);
  const lastY = numberY + noteRows * NOTE_ROW;
  const top = lastY + 5;
  const bows = arcs.map(({ ref, relation, from, to }, n) => {
    const [start, end] = [columns[from].x, columns[to].x];
    return { ref, relation, from: start + Math.sign(end - start) * ASIDE, to: end, top, y: top + levels[n] * ARC_ROW };
  });
  return { numberY, bows, bottom: Math.max(lastY, ...bows.map(({ y }) => y)) + MARGIN };
}
