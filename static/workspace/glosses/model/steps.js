/** Edits as values. A step changes the draft, which holds no guesses; it may confirm those of the word on show. */

import { equal } from "../../core/state/patch.js";
import { Refusal } from "../../core/state/refusal.js";
import { entered } from "../../core/state/tiers.js";
import { parse, withGloss } from "./notation.js";
import { filled, owned, senseOf, translatedBy, unfilled, yielding } from "./senses.js";
import { INFIX, LABEL_TIERS, accepted, cellKey, labelled, same, settled } from "./sentence.js";
import { withPairs } from "./tiers.js";

/**
 * @import {Morpheme, OfferedSense, Sentence, Word} from "../../../platform/openapi.js"
 * @import {Draft, LabelTier} from "./sentence.js"
 * @typedef {[entry: number, number: number]} SenseKey
 * @typedef {{type: "label", word: number, part: number, tier: LabelTier, value: string, sense?: SenseKey}
 * | {type: "sense", word: number, part: number, sense: SenseKey}
 * | {type: "fill", word: number, part: number, senses: OfferedSense[]}
 * | {type: "mark", word: number, part: number, mark: string}
 * | {type: "segment" | "gloss", word: number, text: string}
 * | {type: "confirm", word: number, outdated: number | null}
 * | {type: "release" | "punctuation", word: number}
 * | {type: "mend", word: number, follow: "morphemes" | "gloss"}} WordStep
 * @typedef {WordStep | {type: "lines", lines: Partial<Sentence>}} Step
 * @typedef {{type: "tier", value: string | null} & import("./cells.js").Cell} TierStep null takes a suggestion again
 */

const MAX_MORPHEMES = 100;

/**
 * For each new morpheme, the old one that it still is: a longest common subsequence of their forms.
 * @param {Morpheme[]} old @param {Morpheme[]} fresh @returns {(Morpheme | undefined)[]}
 */
export function survivors(old, fresh) {
  const best = Array.from({ length: old.length + 1 }, () => Array(fresh.length + 1).fill(0));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      best[i][j] = same(old[i].form, fresh[j].form) ? best[i + 1][j + 1] + 1 : Math.max(best[i + 1][j], best[i][j + 1]);
    }
  }
  let i = 0;
  return fresh.map(({ form }, j) => {
    while (i < old.length && !same(old[i].form, form) && best[i + 1][j] > best[i][j + 1]) i++;
    return i < old.length && same(old[i].form, form) ? old[i++] : undefined;
  });
}

/**
 * The survivors, and those between them if there are as many as before: these were respelled.
 * @param {Morpheme[]} old @param {Morpheme[]} fresh
 */
function successors(old, fresh) {
  const places = survivors(old, fresh).map((part) => (part ? old.indexOf(part) : -1));
  let [i, j] = [-1, -1];
  for (const [end, place] of [...places, old.length].entries()) {
    if (place < 0) continue;
    if (end - j === place - i) for (let k = 1; j + k < end; k++) places[j + k] = i + k;
    [i, j] = [place, end];
  }
  return places;
}

/** An empty text hands the segmentation back to the model. @param {Word} word @param {string} text @returns {Word} */
function resegmented(word, text) {
  if (!text) return { ...word, morphemes: [] };
  const fresh = parse(text);
  if (fresh.length > MAX_MORPHEMES) throw new Refusal(`A word can have ${MAX_MORPHEMES} morphemes at most.`);
  if (fresh.every(({ form }) => !form)) throw new Refusal("A word needs letters. Write ∅ for a zero morpheme.");
  const morphemes = successors(word.morphemes, fresh).map((place, n) => {
    const { form, boundary, at } = fresh[n];
    return place >= 0 ? { ...word.morphemes[place], form, boundary, at, gloss_boundary: "" } : fresh[n];
  });
  const next = { ...word, morphemes, punctuation: false };
  return word.gloss && !morphemes.some(({ gloss }) => gloss) ? withGloss(next, word.gloss) : next;
}

/** First the labels go, and then the segmentation. @param {Word} word @param {boolean} blanked @returns {Word} */
function released(word, blanked) {
  const labels = blanked || word.gloss || word.morphemes.some(({ gloss, pos }) => gloss || pos);
  const bare = word.morphemes.map((part) => LABEL_TIERS.reduce((rest, tier) => labelled(rest, tier, ""), unfilled(part)));
  return { ...word, gloss: "", morphemes: labels ? bare : [] };
}

/** @param {Word} own @param {Word} shown @param {WordStep} step @param {boolean} blanked @returns {Word} */
function changed(own, shown, step, blanked) {
  const word = settled(shown);
  /** @param {(part: Morpheme, n: number) => Morpheme} change */
  const each = (change) => ({ ...word, morphemes: word.morphemes.map(change) });
  switch (step.type) {
    case "label":
      return each((part, n) => (n === step.part ? labelled(owned(part, step.tier), step.tier, step.value) : part));
    case "sense":
      return each((part, n) => (n === step.part ? labelled(part, "gloss", shown.morphemes[n].gloss) : part));
    case "fill":
      return own;
    case "mark":
      return each((part, n) =>
        n === step.part ? { ...part, gloss_boundary: step.mark === part.boundary ? "" : step.mark } : part,
      );
    case "mend":
      return each((part) => {
        if (part.boundary === INFIX || !part.gloss_boundary) return part;
        return { ...part, boundary: step.follow === "gloss" ? part.gloss_boundary : part.boundary, gloss_boundary: "" };
      });
    case "gloss":
      return step.text ? withGloss(word, step.text) : { ...word, gloss: "" };
    case "segment":
      return resegmented(own, step.text);
    case "confirm":
      return each((part, n) => (n === step.outdated ? part : accepted(shown).morphemes[n]));
    case "release":
      return released(own, blanked);
    case "punctuation":
      return { ...own, morphemes: [], gloss: "", punctuation: !own.punctuation };
  }
}

/** @param {Draft} draft @param {Step} step @param {Word[]} shown @returns {Draft} @throws {Refusal} */
export function applyStep({ sentence, blanks }, step, shown) {
  if (step.type === "lines") return { sentence: { ...sentence, ...step.lines }, blanks };
  const others = blanks.filter((key) => !key.startsWith(`${step.word}:`));
  const word = changed(sentence.words[step.word], shown[step.word], step, others.length < blanks.length);
  if (step.type === "label") {
    const key = cellKey(step.word, step.part, step.tier);
    blanks = [...blanks.filter((other) => other !== key), ...(step.value ? [] : [key])];
  } else if (step.type === "segment") {
    const places = successors(sentence.words[step.word].morphemes, word.morphemes);
    const kept = places.flatMap((place, n) =>
      LABEL_TIERS.filter((tier) => blanks.includes(cellKey(step.word, place, tier))).map((tier) => cellKey(step.word, n, tier)),
    );
    blanks = [...others, ...kept];
  } else if (["release", "punctuation", "gloss"].includes(step.type)) blanks = others;
  return { sentence: { ...sentence, words: sentence.words.with(step.word, word) }, blanks };
}

/**
 * After a step that gives glosses, each new one brings the values of its sense, in place of those of the sense before.
 * Only the step "sense" replaces what a person gave. The step "fill" brings senses that came after their gloss.
 * @param {Draft} draft as the step left it @param {Step} step @param {import("./cells.js").Cells} cells from before it @returns {Draft}
 */
export function withSenses({ sentence, blanks }, step, cells) {
  const isOfGlosses = step.type === "gloss" || step.type === "sense" || step.type === "fill" || (step.type === "label" && step.tier === "gloss");
  if (!isOfGlosses) return { sentence, blanks };
  const { word } = step;
  const key = "sense" in step ? step.sense : undefined;
  const morphemes = sentence.words[word].morphemes.map((own, part) => {
    if ("part" in step && step.part !== part) return own;
    const [senses, shown] = [translatedBy(step.type === "fill" ? step.senses : cells.senses({ word, part }), own), cells.words[word].morphemes[part]];
    const [old, picked] = [cells.sense({ word, part }), senses.find(({ entry, number }) => equal([entry, number], key))];
    const isKept = step.type !== "fill" && same(shown.gloss, own.gloss) && (!picked || picked === old);
    let next = isKept ? own : unfilled(own);
    const sense = picked ?? (isKept ? old : senseOf(next, senses, true));
    // A gloss that no sense has, such as a corrected spelling, keeps its tag.
    if (!sense) return isKept ? own : unfilled(own, "pos");
    if (step.type === "sense") next = yielding(next, sense);
    else if (isKept && shown.pos_guessed && sense.tags.includes(shown.pos)) next = labelled(next, "pos", shown.pos, true);
    /** @type {Parameters<typeof filled>[3]} */
    const takes = (name, _, isNeeded) => (isNeeded || cells.rowOf(name) !== undefined) && !blanks.includes(cellKey(word, part, name));
    return filled(next, sense, senses, takes);
  });
  return { sentence: { ...sentence, words: sentence.words.with(word, settled({ ...sentence.words[word], morphemes })) }, blanks };
}

/**
 * To give a morpheme a value is to confirm the segmentation, as with a gloss. A word's value leaves it a guess.
 * @param {Draft} draft @param {TierStep} step @param {import("./cells.js").Cells} cells @returns {Draft} @throws {Refusal}
 */
export function applyTierStep({ sentence, blanks }, step, cells) {
  const { tier, pairs, hint } = cells.onTier(step);
  const [strange] = cells.unlisted(step, step.value ?? "").filter((value) => !cells.unlisted(step).includes(value));
  if (strange) throw new Refusal(`“${strange}” is not in the list of ${tier.title}. Choose a value, or press Esc.`);
  const extra = step.value === null ? entered(pairs, tier, "") : entered(pairs, tier, step.value, hint);
  if (equal(extra, pairs)) return { sentence, blanks };
  const word = withPairs(tier.level === "word" ? sentence.words[step.word] : settled(cells.words[step.word]), step.part, tier, extra);
  const morphemes = word.morphemes.map((part, n) => (tier.level !== "word" && n === step.part ? owned(part, tier.name) : part));
  return { sentence: { ...sentence, words: sentence.words.with(step.word, { ...word, morphemes }) }, blanks };
}

/**
 * The cells that were emptied on purpose, at the places that their words have once the text has been rewritten.
 * @param {Draft} draft @param {Sentence} rewritten
 */
export function movedBlanks({ sentence, blanks }, rewritten) {
  const analysis = (/** @type {Word} */ { morphemes }) =>
    morphemes.map(({ form, gloss, pos }) => [morphemes.length > 1 && form, gloss, pos]);
  const by = rewritten.words.length - sentence.words.length;
  return blanks.flatMap((key) => {
    const [word, part, tier] = key.split(":");
    const own = sentence.words[Number(word)];
    const same = [Number(word), Number(word) + by, ...rewritten.words.keys()].filter(
      (n) => own && rewritten.words[n] && equal(analysis(rewritten.words[n]), analysis(own)),
    );
    const at = same.find((n) => rewritten.words[n].form === own.form) ?? same[0];
    return at === undefined ? [] : [cellKey(at, Number(part), tier)];
  });
}
