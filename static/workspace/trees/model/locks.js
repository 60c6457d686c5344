/** What the annotator has settled. Functions that take a draft change it in place. */

import { equal } from "../../core/state/patch.js";
import { Refusal } from "../../core/state/refusal.js";
import { adopt, isGuessed, setGuessed } from "./edges.js";
import { indexNames, sharing } from "./flaws.js";
import { Outline, ROOT, crosses, isGap, isNode } from "./outline.js";

/**
 * @import {Constraint, TreeDraft} from "../../../platform/openapi.js"
 * @import {Ref} from "./outline.js"
 */

/** @type {Record<string, string[]>} */
const FIELDS = {
  n: ["span", "category", "function", "parent", "coindex"],
  t: ["pos", "function", "lemma", "morph", "parent", "coindex"],
  g: ["gap"],
};

/** The field that holds a part's label. @param {Ref} ref */
export const labelField = (ref) => (isNode(ref) ? "category" : "pos");

/** @param {TreeDraft} draft @param {Ref} ref @param {string} field */
export const isLocked = (draft, ref, field) => draft.locks[ref]?.includes(isGap(ref) ? "gap" : field) ?? false;

/**
 * Any lock on a node holds its span too, and a gap is locked whole.
 * @param {TreeDraft} draft
 * @param {Ref} ref
 * @param {string[]} fields
 */
export function lock(draft, ref, ...fields) {
  const wanted = ["span", "gap", ...fields, ...(draft.locks[ref] ?? [])];
  const held = FIELDS[ref[0]].filter((field) => wanted.includes(field));
  if (ref !== ROOT && held.length) draft.locks[ref] = held;
}

/** @param {TreeDraft} draft @param {Ref} ref @param {string[]} fields all of them, if none is named */
export function unlock(draft, ref, ...fields) {
  const held = fields.length ? (draft.locks[ref] ?? []).filter((field) => !fields.includes(field)) : [];
  if (held.length) draft.locks[ref] = held;
  else delete draft.locks[ref];
}

/**
 * Settle everything in these subtrees, but not where they hang.
 * @param {TreeDraft} draft
 * @param {{refs: Ref[]}} step
 */
export function confirm(draft, { refs }) {
  const outline = new Outline(draft.tree);
  for (const top of refs) {
    for (const ref of outline.subtree(top)) {
      lock(draft, ref, ...FIELDS[ref[0]].filter((field) => ref !== top || field !== "parent"));
    }
  }
  // As in `Draft.settles`: two parts that are confirmed one after the other settle the edge between them too.
  const isConfirmed = (/** @type {Ref} */ ref) => FIELDS[ref[0]].every((field) => field === "parent" || isLocked(draft, ref, field));
  adopt(draft, ({ child, parent }) => isLocked(draft, child, "parent") && isConfirmed(child) && isConfirmed(parent));
}

/**
 * Settle these parts' labels and functions, and nothing below them.
 * @param {TreeDraft} draft
 * @param {{refs: Ref[], lemmas?: Ref[], morphs?: Ref[]}} step the last two are the tokens on which that value bore a mark
 */
export function agree(draft, { refs, lemmas = [], morphs = [] }) {
  const outline = new Outline(draft.tree);
  for (const ref of refs) lock(draft, ref, "function", outline.label(ref) && labelField(ref));
  for (const ref of lemmas) lock(draft, ref, "lemma");
  for (const ref of morphs) lock(draft, ref, "morph");
}

/**
 * Hand these subtrees back to the parser.
 * @param {TreeDraft} draft
 * @param {{refs: Ref[]}} step
 */
export function release(draft, { refs }) {
  const outline = new Outline(draft.tree);
  const freed = refs.flatMap((top) => outline.subtree(top));
  for (const ref of freed) unlock(draft, ref);
  const isFreed = (/** @type {Ref} */ ref) => ref !== ROOT && freed.includes(ref) && outline.span(ref).length > 0;
  setGuessed(draft, (edge) => isGuessed(draft, edge) || (isFreed(edge.child) && isFreed(edge.parent)));
  const span = outline.spanOfAll(refs);
  const outside = (/** @type {Constraint} */ { tokens, parent }) =>
    !refs.includes(ROOT) && [...tokens, ...(parent ?? [])].some((t) => !span.includes(t));
  draft.required = draft.required.filter(outside);
  draft.blocked = draft.blocked.filter(outside);
}

/** @param {TreeDraft} draft @param {{constraint: Constraint}} step */
export function lift(draft, { constraint }) {
  draft.required = draft.required.filter((other) => !equal(other, constraint));
  draft.blocked = draft.blocked.filter((other) => !equal(other, constraint));
}

/**
 * Hand one node back to the parser, with every lock that would hold it in place: those of the branches to its
 * children, of the empty elements under it, and of the parts that share an index with it or with those.
 * @param {TreeDraft} draft @param {Outline} outline @param {Ref} node
 */
export function free(draft, outline, node) {
  const isEmpty = (/** @type {Ref} */ ref) => !outline.span(ref).length;
  const indices = sharing(outline);
  const freed = new Set([node, ...outline.children(node).filter(isEmpty)]);
  for (const ref of freed) {
    if (ref === node || isEmpty(ref)) unlock(draft, ref);
    else unlock(draft, ref, "coindex");
    const element = isEmpty(ref) ? [outline.parent(ref), ...outline.children(ref)].filter(isEmpty) : [];
    const fellows = indexNames(outline.part(ref).coindex).flatMap((name) => indices.get(name) ?? []);
    for (const other of [...element, ...fellows]) freed.add(other);
  }
  for (const child of outline.children(node)) unlock(draft, child, "parent");
}

/**
 * The nodes that cross a required one give way, even if they are locked: the later word counts.
 * @param {TreeDraft} draft @param {{constraint: Constraint}} step
 */
export function require(draft, { constraint }) {
  const outline = new Outline(draft.tree);
  const { tokens, label, kind } = constraint;
  const rival = draft.required.find((other) => crosses(other.tokens, tokens));
  if (rival) {
    const both = `${outline.quote(tokens, label)} and ${outline.quote(rival.tokens, rival.label)}`;
    const shared = tokens.filter((position) => rival.tokens.includes(position)).map((position) => `t${position}`);
    throw new Refusal(`${both} overlap, but neither contains the other. No tree can have both.`, ...shared);
  }
  lift(draft, { constraint });
  for (const ref of outline.subtree()) if (crosses(outline.span(ref), tokens)) free(draft, outline, ref);
  if (kind === "pos") {
    draft.required = draft.required.filter((other) => other.kind !== "pos" || other.tokens[0] !== tokens[0]);
    if (!outline.matching(constraint).length) unlock(draft, `t${tokens[0]}`, "pos");
  }
  draft.required.push(constraint);
}

/** @param {TreeDraft} draft @param {{constraint: Constraint}} step */
export function block(draft, { constraint }) {
  const outline = new Outline(draft.tree);
  lift(draft, { constraint });
  for (const ref of outline.matching(constraint)) {
    if (isNode(ref)) unlock(draft, ref);
    else unlock(draft, ref, "pos");
    for (const child of outline.children(ref)) unlock(draft, child, "parent");
  }
  // The gaps that stand in a blocked place stay.
  if (constraint.kind === "gap") for (const gap of draft.tree.gaps) if (gap.position === constraint.tokens[0]) lock(draft, `g${gap.id}`);
  draft.blocked.push(constraint);
}

/**
 * After an edit to the tree, drop the earlier constraints that it contradicts: the later word counts.
 * @param {TreeDraft} draft @param {Outline} before
 */
export function reconcile(draft, before) {
  const outline = new Outline(draft.tree);
  for (const ref of Object.keys(draft.locks)) if (!outline.has(ref)) unlock(draft, ref);
  setGuessed(draft, (edge) => isGuessed(draft, edge));
  draft.required = draft.required.filter((constraint) => {
    if (outline.matching(constraint).length) return true;
    if (before.matching(constraint).length) return false;
    if (constraint.kind === "pos") return !isLocked(draft, `t${constraint.tokens[0]}`, "pos");
    return !Object.keys(draft.locks).some((ref) => crosses(outline.span(ref), constraint.tokens));
  });
  draft.blocked = draft.blocked.filter(
    (constraint) =>
      constraint.label === null || !outline.matching(constraint).some((ref) => isLocked(draft, ref, labelField(ref))),
  );
}

/**
 * Whether a tree has all that is required and nothing that is blocked by name.
 * @param {Outline} outline
 * @param {TreeDraft} draft
 */
export function satisfies(outline, { required, blocked }) {
  const present = (/** @type {Constraint} */ constraint) => outline.matching(constraint).length > 0;
  return required.every(present) && !blocked.some((constraint) => constraint.label !== null && present(constraint));
}
