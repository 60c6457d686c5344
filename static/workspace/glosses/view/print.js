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

/** @param {string} text @param {boolean} closes whether it ends a prefix */
export const mark = (text, closes = false) => text && h("span", { class: closes ? "mark closing" : "mark" }, text);

/**
 * The marks before and after one of a word's columns. A boundary stands on the side of its affix.
 * @param {string[]} boundaries the one before each column @param {boolean[]} prefixes whether each column has one
 * @param {number} n
 */
export const marksAround = (boundaries, prefixes, n) => [
  mark(prefixes[n - 1] ? "" : boundaries[n]),
  mark((prefixes[n] && boundaries[n + 1]) || "", true),
];

/** A headword with its homograph number below the line. @param {{headword: string, homograph: number}} entry */
export const headword = ({ headword, homograph }) =>
  h("bdi", { class: "headword", dir: direction([headword]) }, headword, homograph > 0 && h("sub", {}, homograph));

/** Where a guess came from, in words. */
export const SOURCES = {
  corpus: "from the corpus",
  dictionary: "from the dictionary",
  translation: "from the translation",
  "": "from its own form",
};

/**
 * A word's morphemes or labels, each with its boundaries. A boundary is set apart from the letters, so a
 * hyphen that is a letter needs no backslash.
 * @param {string} notation @param {(text: string) => import("../../core/view/dom.js").Child[]} set
 * @param {boolean[]} prefixes whether each morpheme is one
 */
export function pieces(notation, set = (text) => [text], prefixes = []) {
  const parts = parse(notation);
  const groups = hosts(parts);
  const [boundaries, sides] = [groups.map(([host]) => parts[host].boundary), groups.map(([host]) => prefixes[host])];
  return groups.map((group, n) => {
    const [before, after] = marksAround(boundaries, sides, n);
    return h("span", {}, before, h("bdi", {}, set(unescaped(spelled(parts, group)))), after);
  });
}

/**
 * Words that cannot be edited, with each label under its morpheme. The segmentation stands for the word, where there
 * is one.
 * @param {WrittenWord[]} words @param {("gloss" | "pos")[]} tiers @param {number[]} hits words to point out
 */
export function printed(words, tiers, hits = []) {
  const filled = tiers.filter((tier) => words.some((word) => word[tier]));
  const block = (/** @type {WrittenWord} */ word, /** @type {number} */ n) => {
    const forms = word.morphemes ? pieces(word.morphemes, undefined, word.prefixes) : [h("bdi", {}, word.form)];
    const labels = filled.map((tier) => {
      const cells = pieces(word[tier], typeset, word.prefixes);
      return h("span", { class: cells.length === forms.length ? tier : `${tier} whole` }, cells);
    });
    const element = h("span", { class: hits.includes(n) && "hit" }, h("span", { class: "form" }, forms), labels);
    element.style.setProperty("--columns", String(forms.length));
    return element;
  };
  return h("span", { class: "printed", dir: direction(words.map(({ form }) => form)) }, words.map(block));
}
