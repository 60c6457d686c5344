/** The step that keeps the answers to the decision tree's questions. It changes the draft in place. */

import { block, free, require } from "./locks.js";
import { Outline, crosses } from "./outline.js";

/** @import {Constraint, TreeDraft} from "../../../platform/openapi.js" */

/**
 * Unlock the nodes that a new one is to replace. `require` frees those that it crosses.
 * @param {TreeDraft} draft @param {Constraint} node
 */
function makeRoom(draft, node) {
  const outline = new Outline(draft.tree);
  draft.required = draft.required.filter((other) => !crosses(other.tokens, node.tokens));
  for (const ref of outline.matching({ ...node, label: null })) free(draft, outline, ref);
}

/**
 * Require what was answered with yes, and block the rest. An answer is a later word than any lock.
 * @param {TreeDraft} draft @param {{answers: {question: Constraint, yes: boolean}[]}} step
 */
export function keepAnswers(draft, { answers }) {
  for (const { question: constraint, yes } of answers) {
    const isNew = constraint.kind === "node" && !new Outline(draft.tree).matching(constraint).length;
    if (yes && isNew) makeRoom(draft, constraint);
    (yes ? require : block)(draft, { constraint });
  }
}
