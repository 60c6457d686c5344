/** Every edit is a step: a JSON value that mouse, keyboard, history and log all share. */

import { Refusal } from "../../core/state/refusal.js";
import { keepAnswers } from "./answers.js";
import { mend, unmendable } from "./flaws.js";
import { coindex, group, link, reindex, set, unlink } from "./labels.js";
import { addGap, merge, respell, slideGap } from "./leaves.js";
import { agree, block, confirm, lift, reconcile, release, require } from "./locks.js";
import { Outline } from "./outline.js";
import { move, remove } from "./structure.js";
import { setTier } from "./tiers.js";

/**
 * @import {TreeDraft} from "../../../platform/openapi.js"
 * @import {Ref} from "./outline.js"
 */

const STEPS = {
  set,
  setTier,
  coindex,
  reindex,
  link,
  unlink,
  group,
  move,
  remove,
  respell,
  merge,
  addGap,
  slideGap,
  agree,
  confirm,
  release,
  require,
  block,
  lift,
  keepAnswers,
};

/**
 * @typedef {{[Type in keyof typeof STEPS]: {type: Type} & Parameters<(typeof STEPS)[Type]>[1]}[keyof typeof STEPS]}
 * Step
 */

/**
 * The draft after a step, and the part that the step leaves in hand, if any. Throws a `Refusal`.
 * No step adds a flaw to the tree: what it leaves dangling goes, and what cannot go is refused.
 * @param {TreeDraft} before @param {Step} step
 * @returns {{draft: TreeDraft, focus: Ref | undefined}}
 */
export function applyStep(before, step) {
  const draft = structuredClone(before);
  const focus = STEPS[step.type](draft, /** @type {any} */ (structuredClone(step))) ?? undefined;
  const old = new Outline(before.tree);
  for (const { kind, name, ref } of unmendable(new Outline(draft.tree), old)) {
    throw new Refusal(kind === "index" ? `No other part has the index ${name}.` : "A node needs a category.", ref);
  }
  mend(draft.tree, old);
  const renumbered = draft.tree.tokens.length !== before.tree.tokens.length;
  reconcile(draft, renumbered ? new Outline(draft.tree) : old);
  return { draft, focus };
}
