/** What a label that somebody gives means in this treebank, as `treegloss.trees.editing.conventions` has found its habits. */

import { isToken } from "./outline.js";

/**
 * @import {Conventions} from "../../../platform/openapi.js"
 * @import {Outline, Ref} from "./outline.js"
 * @import {Setting} from "./labels.js"
 * @typedef {{labels: string[], functions: string[]}} Known those in use: categories or tags, and functions
 */

/** @type {Conventions} */
export const NO_CONVENTIONS = { suffix: "function", tags: {}, gaps: [] };

/** A text, and the co-index at its end. @param {string} text */
function splitIndex(text) {
  const [suffix, own = "", gapped = ""] = /(?<=.)(?:-([0-9]{1,9}))?(=[0-9]{1,9})?$/s.exec(text) ?? [""];
  return [text.slice(0, text.length - suffix.length), own + gapped];
}

/** The form and co-index of an empty element, if it is one of the Penn corpora's, such as *T*-1. @param {string} text */
export const splitGap = (text) => (/^(\*|0-)/.test(text) ? splitIndex(text) : [text, ""]);

/** The category, function and co-index of a label such as NP-SBJ-1. @param {string} text */
export function splitLabel(text) {
  const [rest, index] = splitIndex(text);
  const [, category = rest, tail = ""] = /^(--|-[A-Z]+-|.[^-]*)(?:-(.+))?$/s.exec(rest) ?? [];
  return [category === "--" ? "" : category, tail, index];
}

/**
 * A typed label in its fields, where it is written as the corpus writes several in one. Any other text is one label.
 * @param {Ref} ref @param {string} text @param {Conventions} conventions @param {Known} known
 * @returns {{value: string, also?: Setting["also"]}}
 */
export function fieldsOf(ref, text, { suffix, gaps }, { labels, functions }) {
  const [value, tail, coindex] = splitLabel(text);
  const field = isToken(ref) ? suffix : "function";
  const isKnown = gaps.length > 0 || (tail && functions.some((name) => name.split("-")[0] === tail.split("-")[0]));
  const splits = field === "morph" || (labels.includes(value) && isKnown);
  if (!value || value === text || labels.includes(text) || !splits) return { value: text };
  return { value, also: { ...(tail && { [field]: tail }), ...(coindex && { coindex }) } };
}

/**
 * What a typed label would set, in words, or "" if it is one label.
 * @param {Ref} ref @param {string} text @param {Conventions} conventions @param {Known} known
 */
export function spelledOut(ref, text, conventions, known) {
  const { value, also } = fieldsOf(ref, text, conventions, known);
  const names = /** @type {Record<string, string>} */ ({ function: "function", morph: "morphology", coindex: "index" });
  return also ? [value, ...Object.entries(also).map(([field, given]) => `${names[field]} ${given}`)].join(", ") : "";
}

/**
 * The step that gives parts a category or tag.
 * @param {Outline} outline @param {Ref[]} refs @param {string} text
 * @param {Conventions} conventions @param {Known} known
 * @returns {{type: "set"} & Setting}
 */
export function labelling(outline, refs, text, conventions, known) {
  const isMixed = refs.some((ref) => ref[0] !== refs[0][0]);
  const fields = isMixed ? { value: text } : fieldsOf(refs[0], text, conventions, known);
  const tags = new Map(Object.entries(conventions.tags));
  const suited = refs.filter((ref) => tags.get(outline.part(ref).morph ?? "")?.includes(fields.value));
  return { type: "set", refs, field: "label", ...fields, ...(suited.length > 0 && { suited }) };
}
