/** The dependency arcs that a tree's words have on two tiers, and how deep each hangs when it is drawn. */

import { Refusal } from "../../core/state/refusal.js";
import { valuesIn } from "../../core/state/tiers.js";
import { numberOf } from "./outline.js";

/**
 * @import {Tree} from "../../../platform/openapi.js"
 * @import {Ref} from "./outline.js"
 * @typedef {{ref: Ref, head: Ref | null, relation: string}} Arc to the word `ref`; that of the sentence's head has none
 */

export const HEAD = "head";
export const RELATION = "deprel";

/** Each word's head, counted from 1, or 0 for the root. One that names no word is undefined. @param {Tree} tree */
function headsOf({ tokens }) {
  return tokens.map(({ extra }, n) => {
    const [head = ""] = valuesIn(extra, HEAD);
    return /^\d+$/.test(head) && Number(head) <= tokens.length && Number(head) !== n + 1 ? Number(head) : undefined;
  });
}

/** @param {Tree} tree @returns {Arc[]} */
export const arcsOf = (tree) =>
  headsOf(tree).flatMap((head, n) => {
    const [relation = ""] = valuesIn(tree.tokens[n].extra, RELATION);
    return head === undefined ? [] : [{ ref: `t${n}`, head: head ? `t${head - 1}` : null, relation }];
  });

/** Refuse a head that is no word, or that would close a circle. @param {Tree} tree @param {Ref} ref @param {string} text */
export function checkHead(tree, ref, text) {
  const [heads, own] = [headsOf(tree), numberOf(ref) + 1];
  if (!/^(0|[1-9]\d*)$/.test(text) || Number(text) > heads.length)
    throw new Refusal(`A head is the number of a word, from 1 to ${heads.length}, or 0 for the root.`, ref);
  if (Number(text) === own) throw new Refusal("A word cannot be its own head.", ref);
  const above = new Set([Number(text)]);
  for (const number of above) above.add(heads[number - 1] ?? 0);
  const [word, head] = [own, Number(text)].map((number) => tree.tokens[number - 1]?.form);
  if (above.has(own)) throw new Refusal(`“${head}” depends on “${word}”. Give it another head first.`, `t${Number(text) - 1}`);
}

/**
 * For stretches between two places, levels from 1: each lies below the shorter ones that it overlaps.
 * One of no length, which is the arc of the sentence's head, ends below all that touch it.
 * @param {[number, number][]} stretches with the lesser place first
 */
export function levelsOf(stretches) {
  const levels = stretches.map(() => 0);
  const length = (/** @type {number} */ n) => stretches[n][1] - stretches[n][0] || Number.MAX_SAFE_INTEGER;
  for (const n of [...stretches.keys()].sort((a, b) => length(a) - length(b))) {
    const [first, last] = stretches[n];
    const [from, to] = first === last ? [first - 0.5, last + 0.5] : [first, last];
    levels[n] = 1 + Math.max(0, ...levels.filter((_, k) => stretches[k][0] < to && from < stretches[k][1]));
  }
  return levels;
}
