/** Glosses set as in print. */

import { direction } from "../../core/view/direction.js";
import { h } from "../../core/view/dom.js";
import { hosts, parse, smallCapitals, spelled, unescaped } from "../model/notation.js";

/** @import {WrittenWord} from "../../../platform/openapi.js" */

/** Figures are set as high as the small capitals beside them. @param {string} piece */
const inSmallCapitals = (piece) =>
  h(
    "span",
    { class: "small-caps" },
    piece.split(/(\d+)/).map((run, n) => (n % 2 ? h("span", { class: "figures" }, run) : run)),
  );

/** A label with its grammatical parts in small capitals. @param {string} label */
export const typeset = (label) =>
  smallCapitals(label).map(([piece, isLabel]) => (isLabel ? inSmallCapitals(piece) : piece));

/** @param {string} text */
export const mark = (text) => text && h("span", { class: "mark" }, text);

/**
 * A word's morphemes or labels, each with the boundary before it. A boundary is set apart from the letters, so a
 * hyphen that is a letter needs no backslash.
 * @param {string} notation @param {(text: string) => import("../../core/view/dom.js").Child[]} set
 */
export function pieces(notation, set = (text) => [text]) {
  const parts = parse(notation);
  return hosts(parts).map((group) =>
    h("span", {}, mark(parts[group[0]].boundary), h("bdi", {}, set(unescaped(spelled(parts, group))))),
  );
}

/**
 * Words that cannot be edited, with each label under its morpheme. The segmentation stands for the word, where there
 * is one.
 * @param {WrittenWord[]} words @param {("gloss" | "pos")[]} tiers @param {number[]} hits words to point out
 */
export function printed(words, tiers, hits = []) {
  const filled = tiers.filter((tier) => words.some((word) => word[tier]));
  const block = (/** @type {WrittenWord} */ word, /** @type {number} */ n) => {
    const forms = word.morphemes ? pieces(word.morphemes) : [h("bdi", {}, word.form)];
    const labels = filled.map((tier) => {
      const cells = pieces(word[tier], typeset);
      return h("span", { class: cells.length === forms.length ? tier : `${tier} whole` }, cells);
    });
    const element = h("span", { class: hits.includes(n) && "hit" }, h("span", { class: "form" }, forms), labels);
    element.style.setProperty("--columns", String(forms.length));
    return element;
  };
  return h("span", { class: "printed", dir: direction(words.map(({ form }) => form)) }, words.map(block));
}
