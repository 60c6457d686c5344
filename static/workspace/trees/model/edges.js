/**
 * Whose each secondary edge is. Those that a draft lists as `guessed` are the parser's, and all others are given.
 * Functions that take a draft change it in place.
 */

import { equal } from "../../core/state/patch.js";
import { ROOT } from "./outline.js";

/**
 * @import {Constraint, SecondaryEdge, TreeDraft} from "../../../platform/openapi.js"
 * @import {Outline} from "./outline.js"
 * @typedef {Pick<SecondaryEdge, "child" | "parent">} Ends
 */

/** @param {TreeDraft} draft @param {Ends} edge */
export const isGuessed = ({ guessed }, { child, parent }) => guessed?.some((ends) => equal(ends, [child, parent])) ?? false;

/** Say which edges are the parser's. @param {TreeDraft} draft @param {(edge: SecondaryEdge) => boolean} test */
export function setGuessed(draft, test) {
  draft.guessed = draft.tree.secondary.filter(test).map(({ child, parent }) => [child, parent]);
  if (!draft.guessed.length) delete draft.guessed;
}

/** Make some of the parser's edges the person's own. @param {TreeDraft} draft @param {(edge: SecondaryEdge) => boolean} test */
export const adopt = (draft, test) => setGuessed(draft, (edge) => isGuessed(draft, edge) && !test(edge));

/**
 * What a picture of a draft says of the links that are only guessed, if it has any.
 * @param {TreeDraft} draft @param {Outline} outline
 */
export function guessesInWords(draft, outline) {
  const { secondary, gaps, tokens } = draft.tree;
  const edges = secondary.filter((edge) => isGuessed(draft, edge));
  const places = gaps.filter(({ id, extra }) => !draft.locks[`g${id}`] && !extra.length).map(({ position }) => tokens[position]);
  const guesses = [
    ...edges.map(({ child, parent }) => `the secondary edge from ${outline.describe(child)} to ${outline.describe(parent)}`),
    ...places.map((next) => `the empty element ${next ? `before “${next.form}”` : "at the end"}`),
  ];
  return guesses.length ? [`Guessed by the model: ${guesses.join("; ")}.`] : [];
}

/**
 * Keep the parser from guessing an edge, or let it do so again. It guesses none to the root, or at an empty element.
 * @param {TreeDraft} draft @param {Outline} outline @param {Ends} edge @param {boolean} isBlocked
 */
export function blockEdge(draft, outline, { child, parent }, isBlocked) {
  if ([child, parent].some((ref) => ref === ROOT || !outline.has(ref) || !outline.span(ref).length)) return;
  /** @type {Constraint} */
  const constraint = { tokens: [...outline.span(child)], label: null, kind: "edge", parent: [...outline.span(parent)] };
  draft.blocked = draft.blocked.filter((other) => !equal(other, constraint));
  if (isBlocked) draft.blocked.push(constraint);
}
