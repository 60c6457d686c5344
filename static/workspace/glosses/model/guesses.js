/**
 * The model's guesses, laid over the draft. They may be a few steps older than the draft, and still never hide or
 * change a confirmed value.
 */

import { segmented } from "./notation.js";
import { senseOf } from "./senses.js";
import { LABEL_TIERS, cellKey, labelled, morpheme, settled } from "./sentence.js";
import { survivors } from "./steps.js";

/**
 * @import {CellRating, CompletedLabel, GlossView, Option, Problem, TierHint, Word, WordCells} from "../../../platform/openapi.js"
 * @import {Draft, LabelTier} from "./sentence.js"
 * @typedef {Partial<Option & CompletedLabel> & Pick<Option, "label" | "count">} Choice
 * @typedef {Omit<WordCells, "notation">} Ratings
 * @typedef {TierHint & {part: number | null, about: Word}} Hint for a morpheme or the whole of the word that it is `about`
 * @typedef {Ratings & {word: Word, problems: Problem[], hints?: Hint[]}} Guess all that is known of one word
 */

/** @type {CellRating} */
export const UNRATED = { p: null, options: [], short: 0 };

/** @param {GlossView} view @returns {Guess[]} */
export function guessesOf({ sentence, words, problems, hints = [] }) {
  const guesses = sentence.words.map((word, n) => ({
    ...words[n],
    word,
    problems: problems.filter((problem) => problem.word === n),
    hints: /** @type {Hint[]} */ ([]),
  }));
  for (const hint of hints) {
    const [word, part = null] = hint.ref.slice(1).split(".").map(Number);
    guesses[word].hints.push({ ...hint, part, about: sentence.words[word] });
  }
  return guesses;
}

/** @param {Draft} draft @param {Guess[]} guesses @param {LabelTier[]} tiers those on show @returns {Guess[]} */
export function overlay({ sentence, blanks }, guesses, tiers) {
  return sentence.words.map((own, n) => {
    const fits = (/** @type {Guess | undefined} */ guess) => guess?.word.form === own.form;
    const guess = fits(guesses[n]) ? guesses[n] : guesses.find(fits);
    const known = guess?.word.morphemes ?? [];
    const guessed = !own.punctuation && !own.morphemes.length;
    const proposed = known.length ? known.map((m) => morpheme(m.form, m.boundary, m.at)) : [morpheme(own.form)];
    const parts = guessed ? proposed : own.morphemes;
    const sources = survivors(known, parts).map((source) => (source ? known.indexOf(source) : -1));
    const morphemes = parts.map((part, k) => {
      const source = known[sources[k]];
      for (const tier of tiers) {
        const open = !part[tier] && !blanks.includes(cellKey(n, k, tier)) && !(tier === "gloss" && own.gloss);
        if (open && source?.[`${tier}_guessed`]) part = labelled(part, tier, source[tier], true);
      }
      const sense = (part.gloss_guessed || part.pos_guessed) && senseOf(part, guess?.gloss[sources[k]]?.senses);
      const isTagOpen = tiers.includes("pos") && (part.pos_guessed || !part.pos) && !blanks.includes(cellKey(n, k, "pos"));
      return sense && sense.pos && isTagOpen && !sense.tags.includes(part.pos) ? labelled(part, "pos", sense.pos, true) : part;
    });
    const ratings = (/** @type {LabelTier} */ tier) => sources.map((source) => guess?.[tier][source] ?? UNRATED);
    return {
      word: { ...own, morphemes, guessed },
      segmentation: guess?.segmentation ?? UNRATED,
      gloss: ratings("gloss"),
      pos: ratings("pos"),
      prefixes: sources.map((source) => guess?.prefixes[source] ?? false),
      problems: guess && segmented(known) === segmented(morphemes) ? guess.problems : [],
      hints: guess === guesses[n] ? guess?.hints : [],
    };
  });
}

/**
 * A new guess for a word that someone is reading or typing in: it fills the gaps and brings new choices, but what
 * is on show stays. Only a tag may change, to follow a confirmed gloss.
 * @param {Guess} shown @param {Guess} fresh @returns {Guess}
 */
export function held(shown, fresh) {
  if (segmented(shown.word.morphemes) !== segmented(fresh.word.morphemes)) return shown;
  const morphemes = fresh.word.morphemes.map((part, n) => {
    const seen = shown.word.morphemes[n];
    if (seen.gloss_guessed) part = labelled(part, "gloss", seen.gloss, true);
    const follows = seen.gloss !== "" && !seen.gloss_guessed;
    return seen.pos_guessed && !follows ? labelled(part, "pos", seen.pos, true) : part;
  });
  // The older hints are about the glosses that stay.
  const isHeld = morphemes.some(({ gloss }, n) => gloss !== fresh.word.morphemes[n].gloss);
  const hints = [...(fresh.hints ?? []), ...((isHeld && shown.hints) || [])];
  return { ...fresh, hints, word: { ...fresh.word, morphemes } };
}

/**
 * The keys of the cells of word `n` that show another guess now.
 * @param {Word} old @param {Word} word @param {number} n
 */
export function changedCells(old, word, n) {
  const recut = segmented(old.morphemes) !== segmented(word.morphemes);
  const bare = settled(word).morphemes;
  const labels = word.morphemes.flatMap((part, k) =>
    LABEL_TIERS.filter((tier) => part[tier] !== bare[k][tier] && (recut || part[tier] !== old.morphemes[k][tier])).map(
      (tier) => cellKey(n, k, tier),
    ),
  );
  return recut ? [cellKey(n, 0, "morphemes"), ...labels] : labels;
}
