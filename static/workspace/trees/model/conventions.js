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

/**
 * An empty element. It has a node of its own if it has a `category`; without that field, its label is still open.
 * @typedef {{pos: string, form: string, category?: string, function?: string, index?: string, indexed?: "" | "gap" | "node"}} Empty
 */

export const PENN_GAP = { pos: "-NONE-", form: "*" };

/** An empty element as the corpus writes it: NP-SBJ *T*, or GAP-Obj. @param {Empty} empty */
export function emptyName({ pos, form, category = "", function: role = "" }) {
  const tag = pos === PENN_GAP.pos && (category || !role) ? "" : pos;
  const [top, ...below] = [category, tag].filter(Boolean);
  return [[top, role].filter(Boolean).join("-"), ...below, form].filter(Boolean).join(" ");
}

/**
 * The inverse, which also takes brackets and an index, as in (NP-SBJ *T*-1).
 * @param {string} text @param {Conventions["gaps"]} kinds those that the treebank has
 * @returns {Empty}
 */
export function typedEmpty(text, kinds) {
  const words = text.replace(/^\((.*)\)$/s, "$1").trim().split(/\s+/);
  const tagged = kinds.find(({ pos }) => pos !== PENN_GAP.pos && pos === splitLabel(words[0])[0]);
  if (tagged) {
    const [, role, index] = splitLabel(words[0]);
    return { pos: tagged.pos, form: words.slice(1).join(" ") || tagged.form, index, ...(role && { category: "", function: role }) };
  }
  const [form, index] = splitGap(words.at(-1) ?? "");
  // Where all gaps are alike, there is nothing to name but the function.
  if (kinds.length && kinds.every((kind) => kind.pos === kinds[0].pos && kind.form === kinds[0].form)) {
    if (words.length === 1 && form !== kinds[0].form && !/^[*0]/.test(form)) return { ...kinds[0], category: "", function: text };
  }
  const { pos } = kinds.find((kind) => kind.form === form) ?? kinds[0] ?? PENN_GAP;
  const [category, role, own] = splitLabel(words[0]);
  return { pos, form, index, ...(words.length > 1 && { category, function: role, ...(own && !index && { index: own, indexed: "node" }) }) };
}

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
