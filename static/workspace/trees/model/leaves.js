/** Steps on tokens and gaps. Each changes the draft in place and leaves the rest of the tree as it is. */

import { Refusal } from "../../core/state/refusal.js";
import { regrouped } from "../../core/state/regrouping.js";
import { isGuessed, setGuessed } from "./edges.js";
import { isLocked, lock, unlock } from "./locks.js";
import { Outline, ROOT, freshId, isGap, isToken, numberOf } from "./outline.js";
import { prune, vacate } from "./structure.js";

/**
 * @import {Constraint, Gap, SecondaryEdge, TreeDraft} from "../../../platform/openapi.js"
 * @import {Ref} from "./outline.js"
 */

/**
 * Renumber everything that names a token.
 * @param {TreeDraft} draft
 * @param {(position: number) => number[]} becomes the new positions of an old token
 * @param {(position: number) => number} boundary the new place of the boundary before an old token
 */
function renumber(draft, becomes, boundary) {
  const moved = (/** @type {Ref} */ ref) => (isToken(ref) ? `t${becomes(numberOf(ref))[0]}` : ref);
  const spread = (/** @type {number[]} */ tokens) => [...new Set(tokens.flatMap(becomes))];
  /** @param {Constraint} constraint */
  const shifted = (constraint) => {
    const { kind, tokens, parent } = constraint;
    const positions = kind === "gap" ? tokens.map(boundary) : spread(tokens);
    return { ...constraint, tokens: kind === "pos" ? positions.slice(0, 1) : positions, ...(parent && { parent: spread(parent) }) };
  };
  draft.locks = Object.fromEntries(Object.entries(draft.locks).map(([ref, fields]) => [moved(ref), fields]));
  draft.required = draft.required.map(shifted);
  draft.blocked = draft.blocked.map(shifted);
  for (const gap of draft.tree.gaps) gap.position = boundary(gap.position);
  const guesses = draft.tree.secondary.filter((edge) => isGuessed(draft, edge));
  for (const edge of draft.tree.secondary)
    Object.assign(edge, { child: moved(edge.child), parent: moved(edge.parent) });
  // Of two words that are merged, both may have had an edge to the same node. A guess gives way.
  const isRepeated = (/** @type {SecondaryEdge} */ edge) =>
    draft.tree.secondary.some(
      (other, n, all) => other.child === edge.child && other.parent === edge.parent && (!guesses.includes(other) || n < all.indexOf(edge)),
    );
  draft.tree.secondary = draft.tree.secondary.filter(
    (edge) => edge.child !== edge.parent && !(guesses.includes(edge) && isRepeated(edge)),
  );
  setGuessed(draft, (edge) => guesses.includes(edge));
}

/**
 * Take tokens out or put them in after one, which keeps the tiers of those that go.
 * @param {TreeDraft} draft @param {number} at @param {number} removed @param {TreeDraft["tree"]["tokens"]} added
 */
function regroup({ tree: { tokens } }, at, removed, added) {
  const sources = tokens.map((_, place) => [place]);
  sources[at].push(...sources.splice(at + 1, removed, ...added.map(() => [])).flat());
  const pairs = regrouped(tokens.map(({ extra }) => extra), sources);
  tokens.splice(at + 1, removed, ...added);
  tokens.forEach((token, place) => (token.extra = pairs[place]));
}

/**
 * Respell a token or, with several forms, split it into sisters.
 * @param {TreeDraft} draft
 * @param {{ref: Ref, forms: string[]}} step
 */
export function respell(draft, { ref, forms }) {
  if (!forms.length || forms.some((form) => !form.trim())) throw new Refusal("A word cannot be empty.", ref);
  const at = numberOf(ref);
  const token = draft.tree.tokens[at];
  const added = forms.slice(1).map((form) => ({ ...token, form, lemma: "", morph: "", coindex: "", extra: [] }));
  const boundary = (/** @type {number} */ position) => (position > at ? position + added.length : position);
  renumber(draft, (position) => (position === at ? forms.map((_, n) => at + n) : [boundary(position)]), boundary);
  token.form = forms[0];
  if (added.length) regroup(draft, at, 0, added);
  if (added.length) unlock(draft, ref, "lemma", "morph");
  if (isLocked(draft, ref, "parent")) added.forEach((_, n) => lock(draft, `t${at + 1 + n}`, "parent"));
  return ref;
}

/**
 * Merge a token with the next. The result has the first one's place and labels, and the co-index of either.
 * @param {TreeDraft} draft
 * @param {{ref: Ref, form: string}} step
 */
export function merge(draft, { ref, form }) {
  const at = numberOf(ref);
  if (at + 1 >= draft.tree.tokens.length) throw new Refusal("This is the last word: none follows to merge with.", ref);
  if (!form.trim()) throw new Refusal("A word cannot be empty.", ref);
  const apart = (/** @type {Constraint} */ { tokens, kind }) =>
    kind === "gap" || kind === "edge" || tokens.includes(at) || !tokens.includes(at + 1);
  draft.required = draft.required.filter(apart);
  draft.blocked = draft.blocked.filter(apart);
  if (isLocked(draft, `t${at + 1}`, "coindex")) lock(draft, ref, "coindex");
  unlock(draft, `t${at + 1}`);
  unlock(draft, ref, "lemma", "morph");
  renumber(
    draft,
    (position) => [position > at ? position - 1 : position],
    (position) => (position > at + 1 ? position - 1 : position),
  );
  draft.tree.tokens[at].form = form;
  draft.tree.tokens[at].coindex ||= draft.tree.tokens[at + 1].coindex;
  regroup(draft, at, 1, []);
  prune(draft);
  return ref;
}

/**
 * Give the gaps their order and positions from a row of leaves.
 * @param {TreeDraft} draft
 * @param {Ref[]} row
 * @param {Gap[]} gaps
 */
function arrange(draft, row, gaps) {
  let position = 0;
  draft.tree.gaps = row.flatMap((leaf) => {
    if (isToken(leaf)) position++;
    return gaps.filter((gap) => `g${gap.id}` === leaf).map((gap) => ({ ...gap, position }));
  });
}

/**
 * Add a gap as the sister of a part or, given a category, under a node of its own. The function is that of the sister.
 * @param {TreeDraft} draft
 * @param {{ref: Ref, side: "before" | "after", form: string, pos: string, category?: string, function?: string}} step
 */
export function addGap(draft, { ref, side, form, pos, category, function: role = "" }) {
  if (ref === ROOT) throw new Refusal("Nothing can stand beside the root.", ROOT);
  const outline = new Outline(draft.tree);
  const id = freshId(draft.tree);
  const hanging = () => ({ function: role, parent: outline.part(ref).parent, coindex: "", extra: [] });
  const gap = { id, position: 0, form, pos, ...hanging(), ...(category && { function: "", parent: id + 1 }) };
  const edge = outline.leaves().indexOf(outline.leaves(ref).at(side === "before" ? 0 : -1) ?? ref);
  arrange(draft, outline.leaves().toSpliced(edge + Number(side === "after"), 0, `g${id}`), [...draft.tree.gaps, gap]);
  lock(draft, `g${id}`);
  if (!category) return `g${id}`;
  draft.tree.nodes.push({ id: id + 1, category, ...hanging() });
  lock(draft, `n${id + 1}`, "category", "function");
  return `n${id + 1}`;
}

/**
 * Swap a gap with the leaf before or after it.
 * @param {TreeDraft} draft
 * @param {{ref: Ref, by: number}} step
 */
export function slideGap(draft, { ref, by }) {
  const outline = new Outline(draft.tree);
  const row = [...outline.leaves()];
  const from = row.indexOf(ref);
  if (!isGap(ref)) throw new Refusal("Only a gap can change its place among the words.", ref);
  if (!row[from + by]) throw new Refusal("The gap is at the edge of the sentence.", ref);
  [row[from], row[from + by]] = [row[from + by], ref];
  vacate(draft, outline.part(ref).position ?? 0);
  arrange(draft, row, draft.tree.gaps);
  lock(draft, ref);
  return ref;
}
