/** The step that keeps the answers to the decision tree's questions. It changes the draft in place. */

import { block, require, unlock } from "./locks.js";
import { Outline, ROOT, crosses, isNode, sameSpan } from "./outline.js";

/** @import {Constraint, Draft} from "./outline.js" */

/** Unlock what stands in the way of a new node, and nothing else. @param {Draft} draft @param {Constraint} node */
function makeRoom(draft, { tokens }) {
  const outline = new Outline(draft.tree);
  const holds = (/** @type {string} */ ref) =>
    outline.span(ref).length > tokens.length && tokens.every((position) => outline.span(ref).includes(position));
  const holder = outline.ancestors(`t${tokens[0]}`).find(holds) ?? ROOT;
  const rivals = outline
    .subtree(holder)
    .filter((ref) => ref !== ROOT && isNode(ref))
    .filter((ref) => crosses(outline.span(ref), tokens) || sameSpan(outline.span(ref), tokens));
  draft.required = draft.required.filter((other) => !crosses(other.tokens, tokens));
  for (const ref of rivals) unlock(draft, ref);
  for (const ref of [holder, ...rivals].flatMap((node) => outline.children(node))) unlock(draft, ref, "parent");
}

/**
 * Require what was answered with yes, and block the rest. An answer is a later word than any lock.
 * @param {Draft} draft @param {{answers: {question: Constraint, yes: boolean}[]}} step
 */
export function keepAnswers(draft, { answers }) {
  for (const { question: constraint, yes } of answers) {
    const isNew = constraint.kind === "node" && !new Outline(draft.tree).matching(constraint).length;
    if (yes && isNew) makeRoom(draft, constraint);
    (yes ? require : block)(draft, { constraint });
  }
}
