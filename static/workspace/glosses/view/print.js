/** Glosses set as in print. */

import { direction } from "../../core/direction.js";
import { h } from "../../core/dom.js";
import { smallCapitals } from "../model/notation.js";

/** @typedef {{form: string, morphemes: string, gloss: string, pos: string}} PrintedWord in notation */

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

/**
 * Words that cannot be edited. The segmentation stands for the word, where there is one.
 * @param {PrintedWord[]} words @param {("gloss" | "pos")[]} tiers @param {number[]} hits words to point out
 */
export function printed(words, tiers, hits = []) {
  const filled = tiers.filter((tier) => words.some((word) => word[tier]));
  return h(
    "span",
    { class: "printed", dir: direction(words.map(({ form }) => form)) },
    words.map((word, n) =>
      h(
        "span",
        { class: hits.includes(n) && "hit" },
        h("bdi", { class: "form" }, word.morphemes || word.form),
        filled.map((tier) => h("bdi", { class: tier }, word.morphemes ? typeset(word[tier]) : "")),
      ),
    ),
  );
}
