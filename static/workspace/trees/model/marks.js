/** Which parts ask for a look, and which of them come first. */

import { isLocked, labelField } from "./locks.js";
import { nextWhere } from "./motion.js";
import { isGap } from "./outline.js";

/**
 * @import {PartRating, TreeDraft, TreeView} from "../../../platform/openapi.js"
 * @import {Outline, Ref} from "./outline.js"
 */

/** Below this probability, a guess is worth a look. */
const SURE = 0.7;
/** The same for a lemma or a morphology, as in `parser/ratings.py`. */
const SURE_VALUE = 0.88;
/** With more uncertain parts than `MANY`, only `FEW` of them lead. */
const MANY = 8;
const FEW = 5;

export const NO_DOUBTS = { label: false, function: false, lemma: false, morph: false };

/** @param {TreeDraft} draft @param {Outline} outline @param {Ref} ref */
const isBlank = (draft, outline, ref) => !isGap(ref) && !outline.label(ref) && !isLocked(draft, ref, labelField(ref));

/**
 * Which of a part's unlocked labels the model is uncertain of, or has left blank.
 * @param {TreeDraft} draft @param {Outline} outline @param {Ref} ref @param {PartRating} [rating]
 */
export function doubts(draft, outline, ref, rating) {
  const blank = isBlank(draft, outline, ref);
  // Whether a gap is right is one question, which its link asks.
  if (!rating || isGap(ref)) return { ...NO_DOUBTS, label: blank };
  const chance = rating.functions.find(([name]) => name === outline.part(ref).function)?.[1] ?? 0;
  return {
    label: blank || (rating.p < SURE && !isLocked(draft, ref, labelField(ref))),
    function: rating.functions.length > 0 && chance < SURE && !isLocked(draft, ref, "function"),
    lemma: (rating.lemma ?? 1) < SURE_VALUE && !isLocked(draft, ref, "lemma"),
    morph: (rating.morph ?? 1) < SURE_VALUE && !isLocked(draft, ref, "morph"),
  };
}

/**
 * The parts to check. Where few labels and functions are uncertain, all are `leads`, from the top down. Where many are, the
 * leads are the errors, the changes, the blanks and the few that settle most, in that order. The others come `later`, from
 * the top down. So do lemmas and the like then, which are predicted again when the structure changes.
 * @param {TreeDraft} draft @param {Outline} outline @param {Pick<TreeView, "ratings" | "violations"> & Partial<Pick<TreeView, "links">>} view
 * @param {Ref[]} changed the parts with unseen changes
 * @returns {{leads: Ref[], later: Ref[]}}
 */
export function marks(draft, outline, { ratings, violations, links = [] }, changed = []) {
  const doubtsOf = (/** @type {Ref} */ ref) => doubts(draft, outline, ref, ratings[ref]);
  const isMarked = (/** @type {Ref} */ ref) =>
    Object.values(doubtsOf(ref)).includes(true) || changed.includes(ref) || [...violations, ...links].some((one) => one.ref === ref);
  const all = outline.subtree().filter(isMarked);
  const guesses = all.filter((ref) => (doubtsOf(ref).label || doubtsOf(ref).function) && !isBlank(draft, outline, ref));
  if (guesses.length <= MANY) return { leads: all, later: [] };
  const errors = all.filter((ref) => violations.some((one) => one.ref === ref && one.severity === "error"));
  const best = guesses.sort((a, b) => ratings[b].gain - ratings[a].gain).slice(0, FEW);
  const [changes, blanks] = [all.filter((ref) => changed.includes(ref)), all.filter((ref) => isBlank(draft, outline, ref))];
  const leads = [...new Set([...errors, ...changes, ...blanks, ...best])];
  return { leads, later: all.filter((ref) => !leads.includes(ref)) };
}

/**
 * Where the next look goes. While much is uncertain that is the first lead, unless one is going through the marks.
 * @param {Outline} outline @param {{leads: Ref[], later: Ref[]}} marks @param {Ref} from @param {number} by 1 or -1
 * @param {boolean} goesOn whether `from` was reached in this way, and nothing has changed since
 */
export function nextMark(outline, { leads, later }, from, by, goesOn) {
  if (!later.length) return nextWhere(outline, from, by, (ref) => leads.includes(ref));
  const row = [...leads, ...later];
  if (row.includes(from) && (goesOn || by < 0)) return row.at((row.indexOf(from) + by) % row.length);
  return row.find((ref) => ref !== from);
}
