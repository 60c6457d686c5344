/** Comparing two trees over the same words. */

/**
 * @import {Outline, Ref} from "./outline.js"
 * @typedef {{labels: Ref[], functions: Ref[]}} Differences
 */

/**
 * The parts of `after` that have no match in `before`.
 * @param {Outline} before
 * @param {Outline} after
 * @param {(outline: Outline, ref: Ref) => string} trait
 */
export function unmatched(before, after, trait) {
  /** @param {Outline} outline @param {Ref} ref */
  const sign = (outline, ref) => JSON.stringify([ref[0], outline.span(ref), trait(outline, ref)]);
  const old = before
    .subtree()
    .slice(1)
    .map((ref) => sign(before, ref));
  return after
    .subtree()
    .slice(1)
    .filter((ref) => {
      const at = old.indexOf(sign(after, ref));
      if (at >= 0) old.splice(at, 1);
      return at < 0;
    });
}

/** Whether two trees over the same words are drawn alike. @param {Outline} one @param {Outline} other */
export function lookAlike(one, other) {
  /** @param {Outline} outline @param {Ref} ref */
  const look = (outline, ref) => {
    const { function: role, coindex, form } = outline.part(ref);
    const links = outline.tree.secondary.filter(({ child }) => child === ref).map(({ parent }) => outline.span(parent));
    return JSON.stringify([outline.label(ref), role, coindex, form, links]);
  };
  return !unmatched(one, other, look).length && !unmatched(other, one, look).length;
}

/**
 * The parts of `after` whose label, or whose function, is new over their words.
 * @param {Outline} before
 * @param {Outline} after
 * @returns {Differences}
 */
export const differences = (before, after) => ({
  labels: unmatched(before, after, (outline, ref) => outline.label(ref)),
  functions: unmatched(before, after, (outline, ref) => outline.part(ref).function),
});
