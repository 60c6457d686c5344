/** The glossed sentence as the server sends it, and what is confirmed in it. A missing value is "". */

/**
 * @import {Morpheme, Sentence, Word} from "../../../platform/openapi.js"
 * @typedef {"gloss" | "pos"} LabelTier
 * @typedef {{sentence: Sentence, blanks: string[]}} Draft only what a person has confirmed; `blanks` are the cells that
 * were emptied on purpose, and take no guess
 */

/** @type {LabelTier[]} */
export const LABEL_TIERS = ["gloss", "pos"];
export const INFIX = "<>";

/** @type {Sentence} */
export const EMPTY = { words: [], translations: [], notes: [], id: "", text: "", unaligned: [], tiers: [], meta: [] };

/** @param {string} form @returns {Morpheme} */
export const morpheme = (form, boundary = "", at = 0) => ({
  form,
  gloss: "",
  pos: "",
  boundary,
  at,
  gloss_boundary: "",
  gloss_guessed: false,
  pos_guessed: false,
  extra: [],
});

/** @param {string} a @param {string} b */
export const same = (a, b) => a === b || a.normalize("NFC") === b.normalize("NFC");

/** An accent has a combining class, and so is sorted before U+0345. A vowel sign has none. @param {string} mark */
const isAccent = (mark) => !`\u0345${mark}`.normalize("NFD").startsWith("\u0345");

/** Without case, accents and kinds of apostrophe. @param {string} text */
export const folded = (text) =>
  text
    .replace(/[’ʼ‘ʻꞌ`´′]/g, "'")
    .replace(/[^ı]/gu, (letter) => letter.toUpperCase().toLowerCase())
    .normalize("NFD")
    .replace(/\p{M}/gu, (mark) => (isAccent(mark) ? "" : mark));

/** @param {number} word @param {number} part @param {string} tier */
export const cellKey = (word, part, tier) => `${word}:${part}:${tier}`;

/** @param {Morpheme} part @param {LabelTier} tier @param {string} value @returns {Morpheme} */
export const labelled = (part, tier, value, guessed = false) => ({
  ...part,
  [tier]: value,
  [`${tier}_guessed`]: guessed && value !== "",
});

/** The word with its segmentation confirmed, and without guessed labels. @param {Word} word @returns {Word} */
export const settled = (word) => ({
  ...word,
  guessed: false,
  morphemes: word.morphemes.map((part) =>
    LABEL_TIERS.reduce((kept, tier) => (kept[`${tier}_guessed`] ? labelled(kept, tier, "") : kept), part),
  ),
});

/** @param {Word} word @returns {Word} */
export const accepted = (word) => ({
  ...word,
  guessed: false,
  morphemes: word.morphemes.map((part) => ({ ...part, gloss_guessed: false, pos_guessed: false })),
});

/** @param {Sentence} sentence @returns {Sentence} */
export function withoutGuesses(sentence) {
  const words = sentence.words.map((word) => {
    const kept = settled(word);
    return word.guessed && !kept.morphemes.some(({ gloss, pos }) => gloss || pos) ? { ...kept, morphemes: [] } : kept;
  });
  return { ...sentence, words };
}

/** @param {Sentence} sentence */
export const textLine = ({ text, words }) => text || words.map(({ form }) => form).join(" ");
