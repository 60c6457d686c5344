/**
 * What re-prediction has changed and the person has not seen yet.
 *
 * The changes are noted on their step in the undo history. So they are stored with the draft, go with an undo, and come
 * back with a redo. One counts for as long as the tree is as it left it.
 */

import { equal } from "../../core/state/patch.js";
import { aligned } from "./edits.js";
import { ROOT, isGap, isToken, numberOf, sameSpan } from "./outline.js";

/**
 * @import {Outline, Ref} from "./outline.js"
 * @typedef {"label" | "function" | "lemma" | "morph" | "coindex"} Value
 */
/**
 * @typedef {object} Change
 * @property {Value | "new" | "gone" | "edge"} kind
 * @property {Ref} ref the part; of a secondary edge, the child
 * @property {string | null} was the value or the edge's function that was seen last, or the label of a part that is gone
 * @property {string | number | null} now what the tree has in its place. Of a part that is gone, the number like it
 * @property {number[]} tokens those of a part that is gone, or of the edge's parent; of a gap, the one after it
 * @property {Ref} [parent] of the edge
 *
 * @typedef {{unseen?: {words: string[], changes: Change[]}}} Step an entry of the history. `words` are those of its time
 * @typedef {Change & {at: Ref, noted: Change}} Unseen a change over today's words, with the part that bears its mark
 */

/** @type {Record<Value, string>} */
const NAMES = { label: "label", function: "function", lemma: "lemma", morph: "morphology", coindex: "co-index" };
const VALUES = /** @type {Value[]} */ (Object.keys(NAMES));

/** @param {Outline} outline */
const wordsOf = ({ tree }) => tree.tokens.map(({ form }) => form);

/** @param {Outline} outline @param {Ref} ref @param {Value} name */
const valueOf = (outline, ref, name) => (name === "label" ? outline.label(ref) : (outline.part(ref)[name] ?? ""));

/** A node's tokens, or the one after an empty element. @param {Outline} outline @param {Ref} ref */
function placeOf(outline, ref) {
  const span = outline.span(ref);
  return span.length ? span : [Math.min(outline.part(outline.leaves(ref)[0]).position ?? 0, outline.tree.tokens.length - 1)];
}

/** What the tree has where a change was made. @param {Outline} outline @param {Omit<Change, "now">} change */
function stateOf(outline, { kind, ref, was, tokens, parent }) {
  if (kind === "gone") {
    const isLike = (/** @type {Ref} */ one) => one[0] === ref[0] && outline.label(one) === was && sameSpan(placeOf(outline, one), tokens);
    return outline.subtree().filter(isLike).length;
  }
  if (!outline.has(ref)) return undefined;
  if (kind === "edge") return outline.tree.secondary.find((edge) => edge.child === ref && edge.parent === parent)?.function ?? null;
  return kind === "new" ? null : valueOf(outline, ref, kind);
}

/** The changes from one tree to another over the same words. @param {Outline} before @param {Outline} after */
function changesBetween(before, after) {
  /** @type {Change[]} */
  const found = [];
  /** @param {Change["kind"]} kind @param {Ref} ref @param {Partial<Change>} [more] */
  function note(kind, ref, more) {
    const change = { kind, ref, was: null, tokens: [], ...more };
    found.push({ ...change, now: stateOf(after, change) ?? null });
  }
  for (const ref of after.subtree()) {
    if (!before.has(ref)) note("new", ref);
    else for (const name of VALUES) if (valueOf(before, ref, name) !== valueOf(after, ref, name)) note(name, ref, { was: valueOf(before, ref, name) });
  }
  for (const ref of before.subtree().filter((one) => !after.has(one))) {
    const goesWithItsGap = !isGap(ref) && before.leaves(ref).every((leaf) => !after.has(leaf));
    if (!goesWithItsGap) note("gone", ref, { was: before.label(ref), tokens: placeOf(before, ref) });
  }
  for (const outline of [before, after]) {
    for (const { child, parent } of outline.tree.secondary) {
      const edge = { kind: /** @type {const} */ ("edge"), ref: child, parent, was: null, tokens: outline.span(parent) };
      const [was = null, now] = [before, after].map((one) => /** @type {string | null | undefined} */ (stateOf(one, edge)));
      if (now !== undefined && was !== now && (outline === after || now === null)) note("edge", child, { ...edge, was });
    }
  }
  return found;
}

/**
 * Note a prediction's changes on its step. One that takes back an unseen change is none.
 * @param {readonly Step[]} steps that are done, the prediction's last @param {Outline} before @param {Outline} after
 */
export function noteChanges(steps, before, after) {
  const earlier = unseenChanges(steps, before);
  const changes = changesBetween(before, after).flatMap((change) => {
    const { kind, ref, parent } = change;
    const isBack = (/** @type {Unseen} */ one) => one.kind === "gone" && one.was === after.label(ref) && sameSpan(one.tokens, placeOf(after, ref));
    if (kind === "new") return earlier.some(isBack) ? [] : [change];
    if (kind !== "edge" && earlier.some((one) => one.kind === "new" && one.ref === ref)) return [];
    const { was } = (kind !== "gone" && earlier.find((one) => one.kind === kind && one.ref === ref && one.parent === parent)) || change;
    return was === change.now ? [] : [{ ...change, was }];
  });
  const last = steps[steps.length - 1];
  const kept = last.unseen?.changes.filter((change) => earlier.some(({ noted }) => noted === change)) ?? [];
  if (changes.length) last.unseen = { words: wordsOf(after), changes: [...kept, ...changes] };
}

/** @param {readonly Step[]} steps that are done @param {Outline} outline @returns {Unseen[]} */
export function unseenChanges(steps, outline) {
  const words = wordsOf(outline);
  const found = steps.flatMap(({ unseen }) => {
    if (!unseen?.changes.length) return [];
    const sources = equal(unseen.words, words) ? [...words.keys()] : aligned(unseen.words, words);
    return unseen.changes.flatMap((noted) => {
      const ref = isToken(noted.ref) ? `t${sources.indexOf(numberOf(noted.ref))}` : noted.ref;
      const change = { ...noted, ref, tokens: noted.tokens.map((n) => sources.indexOf(n)).filter((n) => n >= 0) };
      return stateOf(outline, change) === noted.now ? [{ ...change, noted, at: ref }] : [];
    });
  });
  const fresh = found.filter(({ kind }) => kind === "new").map(({ ref }) => ref);
  return found.map((change) => (change.kind === "gone" ? { ...change, at: heirOf(outline, change, fresh) } : change));
}

/**
 * The part that bears the mark of one that is gone: a new node over much the same words, or else the lowest node over all
 * of them. For a gap it is the word that it stood before.
 * @param {Outline} outline @param {Change} change @param {Ref[]} fresh
 */
function heirOf(outline, { ref, tokens }, fresh) {
  if (!tokens.length) return ROOT;
  const first = `t${tokens[0]}`;
  if (isGap(ref)) return first;
  const shared = (/** @type {Ref} */ node) => outline.span(node).filter((n) => tokens.includes(n)).length;
  const likeness = (/** @type {Ref} */ node) => shared(node) / (outline.span(node).length + tokens.length - shared(node));
  const [like] = fresh.filter((node) => likeness(node) >= 1 / 2).sort((a, b) => likeness(b) - likeness(a));
  return like ?? outline.ancestors(first).find((node) => shared(node) === tokens.length) ?? ROOT;
}

/** @param {readonly Step[]} steps @param {Unseen[]} seen */
export function forgetChanges(steps, seen) {
  for (const step of steps) {
    if (!step.unseen) continue;
    step.unseen.changes = step.unseen.changes.filter((change) => !seen.some(({ noted }) => noted === change));
    if (!step.unseen.changes.length) delete step.unseen;
  }
}

/** Changes as sentences. @param {Outline} outline @param {Change[]} changes */
export const told = (outline, changes) => [...new Set(changes.map((change) => sentence(outline, change)))].join(" ");

/** @param {Outline} outline @param {Change} change */
function sentence(outline, { kind, ref, was, now, tokens }) {
  if (kind === "new") return `This ${outline.span(ref).length ? "node" : "empty element"} is new.`;
  if (kind === "gone") return `${isGap(ref) ? "An empty element beside this word" : outline.quote(tokens, was)} is gone.`;
  if (kind !== "edge") return was ? `The ${NAMES[kind]} was ${was}.` : `It had no ${NAMES[kind]}.`;
  return `The secondary edge to ${outline.quote(tokens, null)} ${was === null ? "is new" : now === null ? "is gone" : `was ${was || "unlabelled"}`}.`;
}
