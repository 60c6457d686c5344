/** Steps on labels, secondary edges and co-indices. Each changes the draft in place. */

import { Refusal } from "../../core/state/refusal.js";
import { adopt, blockEdge } from "./edges.js";
import { indexNames, reindexed, sharing, unusedIndex } from "./flaws.js";
import { labelField, lock, unlock } from "./locks.js";
import { Outline, ROOT } from "./outline.js";
import { addNode, holdWithGaps } from "./structure.js";

/**
 * @import {TreeDraft} from "../../../platform/openapi.js"
 * @import {Ref} from "./outline.js"
 */
/**
 * `label` is a node's category or a leaf's POS tag.
 * @typedef {"label" | "function" | "lemma" | "morph" | "coindex" | "form"} Field
 * @typedef {{refs: Ref[], field: Field, value: string, also?: Partial<Record<Field, string>>, suited?: Ref[]}} Setting
 * `also` are further values that were typed with it
 */

/**
 * A morphology belongs to its tag: it locks that, and goes when that changes unless it is `suited` to the new one.
 * @param {TreeDraft} draft @param {Setting} step
 */
export function set(draft, { refs, field, value, also = {}, suited = [] }) {
  if (refs.includes(ROOT)) throw new Refusal("The root has no labels.", ROOT);
  const outline = new Outline(draft.tree);
  for (const ref of refs) {
    const part = outline.part(ref);
    const name = field === "label" ? labelField(ref) : field;
    if (!(name in part)) throw new Refusal(`Only a word has a ${name === "morph" ? "morphology" : name}.`, ref);
    if (name === "pos" && part.morph && part.pos && part.pos !== value && !suited.includes(ref)) {
      part.morph = "";
      unlock(draft, ref, "morph");
    }
    part[name] = value;
    holdWithGaps(draft, outline, ref);
    lock(draft, ref, name, name === "morph" && part.pos ? "pos" : "");
  }
  for (const [field, value] of /** @type {[Field, string][]} */ (Object.entries(also))) set(draft, { refs, field, value });
}

/**
 * Make a node, with the label that was chosen for it or else with a guess, which the parser may change.
 * @param {TreeDraft} draft @param {{refs: Ref[], label?: Pick<Setting, "value" | "also">, guess?: string}} step
 */
export function group(draft, { refs, label, guess = "" }) {
  const node = addNode(draft, refs, guess);
  if (label) set(draft, { refs: [node], field: "label", ...label });
  return node;
}

/**
 * Give parts the same index: the one that is named, or one that either has, or else a new one.
 * @param {TreeDraft} draft
 * @param {{refs: Ref[], name?: string}} step
 */
export function coindex(draft, { refs, name }) {
  const outline = new Outline(draft.tree);
  const taken = [...sharing(outline).keys()];
  const own = refs.flatMap((ref) => indexNames(outline.part(ref).coindex).slice(0, 1));
  const value = name ?? own.at(-1) ?? unusedIndex(taken.some((index) => /^[a-z]$/.test(index)) ? "x" : "1", taken);
  const [index] = indexNames(value);
  for (const [n, ref] of refs.entries()) {
    const has = outline.part(ref).coindex;
    const given = n === 0 && name ? value : indexNames(has).includes(index) ? has : has.replace(/^[^=]*/, () => index);
    set(draft, { refs: [ref], field: "coindex", value: given });
  }
}

/** Give an index another name on all its parts. @param {TreeDraft} draft @param {{old: string, name: string}} step */
export function reindex(draft, { old, name }) {
  const outline = new Outline(draft.tree);
  for (const ref of sharing(outline).get(old) ?? []) {
    set(draft, { refs: [ref], field: "coindex", value: reindexed(outline.part(ref).coindex, new Map([[old, name]])) });
  }
}

/** Delete a secondary edge. The parser may not bring it back. @param {TreeDraft} draft @param {{child: Ref, parent: Ref}} step */
export function unlink(draft, { child, parent }) {
  const { tree } = draft;
  tree.secondary = tree.secondary.filter((edge) => edge.child !== child || edge.parent !== parent);
  blockEdge(draft, new Outline(tree), { child, parent }, true);
}

/**
 * Add a secondary edge, or change its function. Either way it is the person's own.
 * @param {TreeDraft} draft
 * @param {{child: Ref, parent: Ref, function: string}} step
 */
export function link(draft, step) {
  const { child, parent } = step;
  const outline = new Outline(draft.tree);
  if (child === ROOT || [child, outline.parent(child)].includes(parent))
    throw new Refusal("A secondary edge leads from a part to another node than its parent.", child);
  unlink(draft, step);
  draft.tree.secondary.push({ child, parent, function: step.function });
  blockEdge(draft, outline, step, false);
  adopt(draft, (edge) => edge.child === child && edge.parent === parent);
  for (const ref of [child, parent]) holdWithGaps(draft, outline, ref);
}
