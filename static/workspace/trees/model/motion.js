/** Where the cursor goes. */

import { ROOT, isNode } from "./outline.js";

/** @import {Outline, Ref} from "./outline.js" */

/**
 * The next part in reading order (`by` 1) or the one before (-1). From a leaf that is a leaf; from a node,
 * its sister or else the nearest aunt.
 * @param {Outline} outline @param {Ref} ref @param {number} by
 * @returns {Ref | undefined}
 */
export function beside(outline, ref, by) {
  if (ref === ROOT) return outline.leaves().at(by > 0 ? 0 : -1);
  if (!isNode(ref)) return outline.leaves()[outline.leaves().indexOf(ref) + by];
  const parent = outline.parent(ref);
  const sisters = outline.children(parent).filter((sister) => !outline.isLoose(sister));
  return sisters[sisters.indexOf(ref) + by] ?? (parent === ROOT ? undefined : beside(outline, parent, by));
}

/**
 * The child on the way back to where the cursor came from, or else the first.
 * @param {Outline} outline
 * @param {Ref} ref
 * @param {Ref} origin
 */
export function below(outline, ref, origin) {
  const children = outline.children(ref);
  const path = outline.has(origin) ? [origin, ...outline.ancestors(origin)] : [];
  return children.find((child) => path.includes(child)) ?? children.find((child) => !outline.isLoose(child));
}

/**
 * All from one part to another: sisters if they are sister nodes, and leaves otherwise. Loose punctuation
 * between them is left out, as it is left out of the phrases.
 * @param {Outline} outline @param {Ref} from @param {Ref} to
 */
export function range(outline, from, to) {
  const sisters = outline.parent(from) === outline.parent(to) && [from, to].some(isNode) && ![from, to].includes(ROOT);
  const row = sisters ? outline.children(outline.parent(from)) : outline.leaves();
  const ends = [from, to].flatMap((ref) => (sisters ? [ref] : outline.leaves(ref))).map((ref) => row.indexOf(ref));
  return row
    .slice(Math.min(...ends), Math.max(...ends) + 1)
    .filter((ref) => ref === from || ref === to || !outline.isLoose(ref));
}

/**
 * The next part that passes a test, from the top down and round again.
 * @param {Outline} outline
 * @param {Ref} from
 * @param {number} by
 * @param {(ref: Ref) => boolean} test
 */
export function nextWhere(outline, from, by, test) {
  const order = by > 0 ? outline.subtree() : outline.subtree().reverse();
  const at = order.indexOf(from) + 1;
  return [...order.slice(at), ...order.slice(0, at)].find(test);
}

/**
 * The part of a new tree that best stands in for one that is gone.
 * @param {Outline} outline
 * @param {Outline} before
 * @param {Ref} ref
 */
export function successor(outline, before, ref) {
  if (outline.has(ref)) return ref;
  const anchor = [ref, ...before.ancestors(ref)].map((other) => before.span(other)).find((span) => span.length) ?? [0];
  const token = `t${Math.min(anchor[0], outline.tree.tokens.length - 1)}`;
  return isNode(ref) ? outline.parent(token) : token;
}
