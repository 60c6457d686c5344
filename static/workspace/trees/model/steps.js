/** Every edit is a step: a JSON value that mouse, keyboard, history and log all share. */

import { keepAnswers } from "./answers.js";
import { coindex, link, set, unlink } from "./labels.js";
import { addGap, merge, respell, slideGap } from "./leaves.js";
import { agree, block, confirm, lift, reconcile, release, require } from "./locks.js";
import { Outline } from "./outline.js";
import { group, move, remove } from "./structure.js";

/** @import {Draft, Ref} from "./outline.js" */

const STEPS = {
  set,
  coindex,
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
 * @param {Draft} before @param {Step} step
 * @returns {{draft: Draft, focus: Ref | undefined}}
 */
export function applyStep(before, step) {
  const draft = structuredClone(before);
  const focus = STEPS[step.type](draft, /** @type {any} */ (structuredClone(step))) ?? undefined;
  const renumbered = draft.tree.tokens.length !== before.tree.tokens.length;
  reconcile(draft, new Outline(renumbered ? draft.tree : before.tree));
  return { draft, focus };
}
