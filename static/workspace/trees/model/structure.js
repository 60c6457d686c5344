/** Steps that change the shape of a tree. Each changes the draft in place, and locks only what it touched. */

import { Refusal } from "../../core/state/refusal.js";
import { lock, unlock } from "./locks.js";
import { Outline, ROOT, crosses, freshId, isGap, isNode, isToken, numberOf, sameSpan } from "./outline.js";

/**
 * @import {TreeDraft} from "../../../platform/openapi.js"
 * @import {Ref} from "./outline.js"
 */

/** Remove the nodes that have no leaves left, and the secondary edges that lost an end. @param {TreeDraft} draft */
export function prune({ tree }) {
  const outline = new Outline(tree);
  tree.nodes = tree.nodes.filter((node) => outline.has(`n${node.id}`));
  tree.secondary = tree.secondary.filter((edge) => outline.has(edge.child) && outline.has(edge.parent));
}

/**
 * What a selection amounts to: the lowest node that holds it all, the largest whole subtrees within it,
 * and whether it is just that node over again.
 * @param {Outline} outline @param {Ref[]} refs
 */
function cover(outline, refs) {
  const tops = refs.filter((ref) => !outline.ancestors(ref).some((above) => refs.includes(above)));
  if (tops.length === 1) return { holder: outline.parent(tops[0]), pieces: tops, whole: false };
  const chosen = new Set(tops.flatMap((ref) => outline.leaves(ref)));
  const holder = outline.ancestors(tops[0]).find((node) => tops.every((ref) => outline.ancestors(ref).includes(node)));
  /** @param {Ref} ref */
  const within = (ref) => {
    const tokens = outline.leaves(ref).filter(isToken);
    return (tokens.length ? tokens : outline.leaves(ref)).every((leaf) => chosen.has(leaf));
  };
  /** @param {Ref} ref @returns {Ref[]} */
  const piecesUnder = (ref) => outline.children(ref).flatMap((child) => (within(child) ? [child] : piecesUnder(child)));
  const top = holder ?? ROOT;
  const pieces = piecesUnder(top);
  return { holder: top, pieces, whole: top !== ROOT && outline.children(top).every((child) => pieces.includes(child)) };
}

/** The node that is over just this selection already, if any. @param {Outline} outline @param {Ref[]} refs */
export function grouped(outline, refs) {
  const { holder, whole } = cover(outline, refs);
  return whole ? holder : undefined;
}

/**
 * Put a node's children in its place.
 * @param {TreeDraft} draft
 * @param {Ref} ref
 */
function dissolve(draft, ref) {
  const outline = new Outline(draft.tree);
  for (const child of outline.children(ref)) {
    outline.part(child).parent = outline.part(ref).parent;
    unlock(draft, child, "parent");
  }
}

/**
 * Make a node over any tokens and nodes. Nodes that it crosses give up their share, and go if that leaves
 * them unary, unless they are locked or have a value on a tier.
 * @param {TreeDraft} draft @param {Ref[]} refs @param {string} category which is not locked
 */
export function addNode(draft, refs, category) {
  if (refs.includes(ROOT)) throw new Refusal("Nothing can stand above the root.", ROOT);
  const outline = new Outline(draft.tree);
  const { holder, pieces, whole } = cover(outline, refs);
  if (whole) {
    lock(draft, holder);
    return holder;
  }
  const id = freshId(draft.tree);
  const span = outline.spanOfAll(pieces);
  draft.tree.nodes.push({ id, category, function: "", parent: numberOf(holder), coindex: "", extra: [] });
  for (const ref of pieces) {
    outline.part(ref).parent = id;
    unlock(draft, ref, "parent");
    if (refs.includes(ref) || !outline.span(ref).length) holdWithGaps(draft, outline, ref);
  }
  lock(draft, `n${id}`);
  // The parser can tell a new link in a unary chain from the old ones only if it is told of them all.
  for (const ref of chain(outline, pieces[0], span)) lock(draft, ref, "category");
  const after = new Outline(draft.tree);
  for (const ref of outline.subtree(holder)) {
    const starved = after.children(ref).length === 1 && outline.children(ref).length > 1;
    const isHeld = ref in draft.locks || outline.part(ref).extra.length > 0;
    if (starved && !isHeld && crosses(outline.span(ref), span)) dissolve(draft, ref);
  }
  prune(draft);
  return `n${id}`;
}

/**
 * The nodes above, at and below `ref` that cover exactly `span`.
 * @param {Outline} outline
 * @param {Ref} ref
 * @param {number[]} span
 */
function chain(outline, ref, span) {
  const line = [...outline.ancestors(ref), ...outline.subtree(ref)].filter((other) => isNode(other) && other !== ROOT);
  return span.length ? line.filter((other) => sameSpan(outline.span(other), span)) : [];
}

/**
 * A part without tokens is held by its gaps.
 * @param {TreeDraft} draft
 * @param {Outline} outline
 * @param {Ref} ref
 */
export function holdWithGaps(draft, outline, ref) {
  lock(draft, ref);
  if (!outline.span(ref).length) for (const gap of outline.leaves(ref)) lock(draft, gap);
}

/**
 * What would move if this selection were moved: words that make up a node stand for it.
 * @param {Outline} outline
 * @param {Ref[]} refs
 */
export function movable(outline, refs) {
  const { holder, pieces, whole } = cover(outline, refs);
  return whole && !refs.some(isNode) ? [holder] : pieces;
}

/** @param {TreeDraft} draft @param {{refs: Ref[], parent: Ref}} step */
export function move(draft, { refs, parent }) {
  const outline = new Outline(draft.tree);
  if (refs.includes(ROOT)) throw new Refusal("The root cannot be moved.", ROOT);
  const pieces = movable(outline, refs);
  const above = pieces.find((ref) => outline.subtree(ref).includes(parent));
  if (above) throw new Refusal(`${outline.describe(above)} cannot be attached inside itself.`, parent);
  if (!isNode(parent)) throw new Refusal("Only a node can have children. Group the two to make one.", parent);
  for (const ref of pieces) {
    outline.part(ref).parent = numberOf(parent);
    holdWithGaps(draft, outline, ref);
    lock(draft, ref, "parent");
  }
  lock(draft, parent);
  prune(draft);
  return pieces[0];
}

/**
 * Keep the parser from putting a gap back where one was taken away.
 * @param {TreeDraft} draft
 * @param {number} position
 */
export function vacate(draft, position) {
  draft.blocked.push({ tokens: [position], label: null, kind: "gap" });
  for (const gap of draft.tree.gaps) if (gap.position === position) lock(draft, `g${gap.id}`);
}

/**
 * Delete nodes, whose children move up, and gaps. The parser may not bring them back.
 * @param {TreeDraft} draft
 * @param {{refs: Ref[]}} step
 */
export function remove(draft, { refs }) {
  const kept = refs.find((ref) => ref === ROOT || isToken(ref));
  if (kept === ROOT) throw new Refusal("The root cannot be deleted.", ROOT);
  if (kept) throw new Refusal("A word cannot be deleted, but it can be merged with the next one or respelled.", kept);
  const outline = new Outline(draft.tree);
  for (const ref of new Set(refs)) {
    const span = outline.span(ref);
    if (isGap(ref)) {
      draft.tree.gaps = draft.tree.gaps.filter((gap) => gap.id !== numberOf(ref));
      vacate(draft, outline.part(ref).position ?? 0);
      continue;
    }
    dissolve(draft, ref);
    // In a unary chain only this link is blocked. Where another has its label, the rest has to be locked.
    const others = chain(outline, ref, span).filter((other) => !refs.includes(other));
    const named = others.length > 0 && others.every((other) => outline.label(other) !== outline.label(ref));
    if (!named) for (const other of others) lock(draft, other, "category");
    if (span.length) draft.blocked.push({ tokens: span, label: named ? outline.label(ref) : null, kind: "node" });
    else holdWithGaps(draft, outline, ref);
  }
  prune(draft);
  return outline.subtree(refs[0]).find((ref) => new Outline(draft.tree).has(ref));
}
