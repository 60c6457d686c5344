/** What a person has changed in a tree that came from a file or from an earlier revision. */

import { equal } from "../../core/state/patch.js";
import { regrouped } from "../../core/state/regrouping.js";
import { isLocked, labelField } from "./locks.js";
import { ROOT, isToken, numberOf } from "./outline.js";

/**
 * @import {TreeDraft} from "../../../platform/openapi.js"
 * @import {Outline, Part, Ref} from "./outline.js"
 */
/**
 * @typedef {object} Edit how a part differs from what it came as
 * @property {boolean} label it is new, or has another label, index, lemma, morphology or value on a tier
 * @property {boolean} function
 * @property {boolean} word it is spelled otherwise
 * @property {boolean} parent
 */

/** How far to look for the place where two rows of words agree again. */
const REACH = 12;

/**
 * For each word, its position among the old ones. Of words that were respelled, split or merged, the first are paired.
 * @param {string[]} old @param {string[]} words
 * @returns {(number | undefined)[]}
 */
export function aligned(old, words) {
  /** @type {(number | undefined)[]} */
  const places = [];
  /** How many old and new words to pass over. Splitting and merging keep the letters. @param {number} i @param {number} j */
  function skipped(i, j) {
    const ways = [];
    for (let sum = 2; sum <= REACH; sum++) {
      for (let a = 1; a < sum; a++) if (i + a <= old.length && j + sum - a <= words.length) ways.push([a, sum - a]);
    }
    const letters = (/** @type {string[]} */ row) => row.join("").replaceAll(" ", "");
    const redivided = ways.find(([a, b]) => letters(old.slice(i, i + a)) === letters(words.slice(j, j + b)));
    return redivided ?? ways.find(([a, b]) => old[i + a] === words[j + b]) ?? [1, 1];
  }
  for (let i = 0, j = 0; i < old.length && j < words.length; ) {
    const [a, b] = old[i] === words[j] ? [1, 1] : skipped(i, j);
    places[j] = i;
    [i, j] = [i + a, j + b];
  }
  return places;
}

/**
 * The values that each word would have if only the words had changed. Splitting one renumbers the heads of others.
 * @param {Outline} origin @param {(number | undefined)[]} places
 */
function carried({ tree: { tokens } }, places) {
  const all = [...tokens.keys()];
  const sources = Array.from(places, (start, at) =>
    start === undefined ? [] : all.slice(start, places.find((next, n) => n > at && next !== undefined)),
  );
  return regrouped(tokens.map(({ extra }) => extra), sources);
}

/** @param {Part["extra"]} pairs */
const onTiers = (pairs) => pairs.filter(([name]) => !name.startsWith("_"));

/**
 * The parts that a person has changed. Only what is locked counts, since the rest is the parser's.
 * Nodes and gaps are known by their ids, so that moving a word changes its branch, and not all the nodes above it.
 * @param {TreeDraft} draft @param {Outline} outline of the draft @param {Outline} origin
 * @returns {Map<Ref, Edit>}
 */
export function edits(draft, outline, origin) {
  const [old, words] = [origin, outline].map(({ tree }) => tree.tokens.map(({ form }) => form));
  const places = aligned(old, words);
  const unedited = equal(old, words) ? [] : carried(origin, places);
  /** @type {Map<Ref, Edit>} */
  const found = new Map();
  for (const ref of outline.subtree().filter((one) => one !== ROOT)) {
    const same = isToken(ref) ? `t${places[numberOf(ref)]}` : ref;
    /** @type {Partial<Part>} */
    const was = origin.has(same) ? origin.part(same) : {};
    const pairs = (isToken(ref) && origin.has(same) && unedited[numberOf(ref)]) || (was.extra ?? []);
    const [part, isNew] = [outline.part(ref), !origin.has(same)];
    const differs = (/** @type {keyof Part} */ field) => isLocked(draft, ref, field) && part[field] !== was[field];
    const values = /** @type {const} */ ([labelField(ref), "coindex", "lemma", "morph"]);
    const edit = {
      label: values.some(differs) || !equal(onTiers(part.extra), onTiers(pairs)) || (isNew && ref in draft.locks),
      function: differs("function"),
      word: part.form !== was.form && (isToken(ref) || (!isNew && isLocked(draft, ref, "form"))),
      // A move locks the branch. Grouping and deleting unlock it, and lock or block the node instead.
      parent:
        origin.tree.nodes.length > 0 &&
        part.parent !== was.parent &&
        (differs("parent") || (isNew && ref in draft.locks) || isRehung(draft, part, was)),
    };
    if (Object.values(edit).includes(true)) found.set(ref, edit);
  }
  return found;
}

/** Whether a part hangs from a locked node because its own was deleted. @param {TreeDraft} draft @param {Part} part @param {Partial<Part>} was */
const isRehung = ({ tree, locks }, part, was) =>
  Boolean(was.parent) && !tree.nodes.some(({ id }) => id === was.parent) && (!part.parent || `n${part.parent}` in locks);
