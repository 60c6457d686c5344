/** Where a glossed sentence holds the values of its tiers. `treegloss.glosses.tiers` says the same for the server. */

import { NOTE, plainTier, tiersNamed, translationTier, valuesIn, withValues } from "../../core/state/tiers.js";

/**
 * @import {Sentence, Tier, Word} from "../../../platform/openapi.js"
 * @import {Pairs} from "../../core/state/tiers.js"
 * @typedef {"translations" | "notes" | "tiers" | "meta"} Home
 */

/** @type {Home[]} */
const HOMES = ["translations", "notes", "tiers", "meta"];

/** The tag of a word as a whole, which FLEx gives beside those of its morphemes. */
export const WORD_CLASS = plainTier("word", "_pos", "Word class");

/** The language in the name of a translation, or null for another tier. @param {Tier} tier */
export function languageOf({ name, level, is_metadata }) {
  const match = level === "sentence" && !is_metadata && /^translation(?:-(.+))?$/s.exec(name);
  return match ? (match[1] ?? "") : null;
}

/** @param {Sentence} sentence @param {Home} home @returns {Pairs} */
function pairsAt(sentence, home) {
  if (home === "notes") return sentence.notes.map((note) => [NOTE.name, note]);
  if (home !== "translations") return /** @type {Pairs} */ (sentence[home]);
  return sentence.translations.map(([language, text]) => [translationTier(language).name, text]);
}

/** The values of a tier of the sentence or its text. @param {Sentence} sentence @param {Tier} tier */
export const lineOf = (sentence, { name }) => HOMES.flatMap((home) => valuesIn(pairsAt(sentence, home), name));

/**
 * The parts of a sentence that change when a tier gets other values. A value stays where the sentence has it, and a
 * first one goes where its tier belongs.
 * @param {Sentence} sentence @param {Tier} tier @param {string[]} values @returns {Partial<Sentence>}
 */
export function withLine(sentence, tier, values) {
  const count = (/** @type {Home} */ home) => valuesIn(pairsAt(sentence, home), tier.name).length;
  const line = languageOf(tier) !== null ? "translations" : tier.name === NOTE.name ? "notes" : "tiers";
  const homes = HOMES.filter(count);
  if (!homes.length) homes.push(tier.is_metadata || tier.level === "text" ? "meta" : line);
  const waiting = [...values];
  const changed = homes.map((home) => {
    const own = waiting.splice(0, home === homes.at(-1) ? Infinity : count(home));
    const name = home === "translations" ? tier.name.replace(/^translation-?/, "") : tier.name;
    return [home, home === "notes" ? own : withValues(/** @type {Pairs} */ (sentence[home]), name, own)];
  });
  return Object.fromEntries(changed);
}

/** The pairs of a word, or of one of its morphemes. @param {Word} word @param {number} part @param {Tier} tier @returns {Pairs} */
export function pairsOf(word, part, tier) {
  if (tier === WORD_CLASS) return word.pos ? [[tier.name, word.pos]] : [];
  return /** @type {Pairs} */ ((tier.level === "word" ? word : word.morphemes[part]).extra);
}

/** The inverse of `pairsOf`. @param {Word} word @param {number} part @param {Tier} tier @param {Pairs} extra @returns {Word} */
export function withPairs(word, part, tier, extra) {
  if (tier === WORD_CLASS) return { ...word, pos: valuesIn(extra, tier.name).join(" ") };
  if (tier.level === "word") return { ...word, extra };
  return { ...word, morphemes: word.morphemes.with(part, { ...word.morphemes[part], extra }) };
}

/** The tiers on which a sentence has values. @param {Sentence} sentence @returns {Tier[]} */
export function tiersIn(sentence) {
  const { words, translations, tiers, meta } = sentence;
  return [
    ...translations.map(([language]) => translationTier(language)),
    ...tiersNamed("sentence", tiers),
    ...tiersNamed("sentence", meta, { is_metadata: true }),
    ...tiersNamed("word", words.flatMap(({ extra }) => extra)),
    ...tiersNamed("morpheme", words.flatMap(({ morphemes }) => morphemes.flatMap(({ extra }) => extra))),
  ];
}
