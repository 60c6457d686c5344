/** Steps on labels, secondary edges and co-indices. Each changes the draft in place. */

import { Refusal } from "../../core/refusal.js";
import { labelField, lock } from "./locks.js";
import { Outline, ROOT } from "./outline.js";
import { holdWithGaps } from "./structure.js";

/** @import {Draft, Ref} from "./outline.js" */
/**
 * `label` is a node's category or a leaf's POS tag.
 * @typedef {"label" | "function" | "lemma" | "morph" | "coindex" | "form"} Field
 */

/** @param {Draft} draft @param {{refs: Ref[], field: Field, value: string}} step */
export function set(draft, { refs, field, value }) {
  if (refs.includes(ROOT)) throw new Refusal("The root has no labels.", ROOT);
  const outline = new Outline(draft.tree);
  for (const ref of refs) {
    const name = field === "label" ? labelField(ref) : field;
    if (!(name in outline.part(ref)))
      throw new Refusal(`Only a word has a ${name === "morph" ? "morphology" : name}.`, ref);
    if (name === "category" && !value) throw new Refusal("A node needs a category.", ref);
    outline.part(ref)[name] = value;
    holdWithGaps(draft, outline, ref);
    lock(draft, ref, name);
  }
}

/**
 * Give two parts the same index: one that either has, or else a new one.
 * @param {Draft} draft
 * @param {{refs: Ref[]}} step
 */
export function coindex(draft, { refs }) {
  const outline = new Outline(draft.tree);
  const taken = outline.subtree().map((ref) => outline.part(ref).coindex);
  const letters = taken.some((index) => /^[a-z]$/.test(index));
  const names = letters ? [..."xyzwvutsrqponmlkjihgfedcba"] : [];
  const unused = [...names, ...taken.map((_, n) => String(n + 1))].find((name) => !taken.includes(name));
  const value =
    refs
      .map((ref) => outline.part(ref).coindex)
      .reverse()
      .find(Boolean) ??
    unused ??
    "";
  set(draft, { refs, field: "coindex", value });
}

/** @param {Draft} draft @param {{child: Ref, parent: Ref}} step */
export function unlink({ tree }, { child, parent }) {
  tree.secondary = tree.secondary.filter((edge) => edge.child !== child || edge.parent !== parent);
}

/**
 * Add a secondary edge, or change its function.
 * @param {Draft} draft
 * @param {{child: Ref, parent: Ref, function: string}} step
 */
export function link(draft, step) {
  const { child, parent } = step;
  if (child === ROOT || child === parent)
    throw new Refusal("A secondary edge leads from a part to another node.", child);
  const outline = new Outline(draft.tree);
  unlink(draft, step);
  draft.tree.secondary.push({ child, parent, function: step.function });
  for (const ref of [child, parent]) holdWithGaps(draft, outline, ref);
}
