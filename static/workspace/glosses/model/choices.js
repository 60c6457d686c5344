/** What to offer while someone types a label. */

import { folded, same } from "./sentence.js";

/** @import {Choice} from "./guesses.js" */

const MAX_CHOICES = 12;

/** FLEx allows “go out” for Leipzig's “go.out”. @param {string} text */
const dotted = (text) => text.toLowerCase().replaceAll(" ", ".");


/**
 * Whether a space after this text goes on with a label that the morpheme has had, and so does not end the word.
 * @param {Choice[]} own @param {string} typed
 */
export function goesOn(own, typed) {
  const seen = own.filter(({ count }) => count > 0).map(({ label }) => label);
  return !seen.includes(typed) && seen.some((label) => label.startsWith(`${typed} `));
}

/** Without regard to case and accents. @param {string} label @param {string} typed */
export const begins = (label, typed) => folded(dotted(label)).startsWith(folded(dotted(typed)));

/**
 * The cell's own choices that fit, once for each sense, and then the lexicon's.
 * @param {Choice[]} own @param {Choice[]} found @param {string} typed
 */
export function completions(own, found, typed) {
  const fitting = [...own, ...found].filter(({ label }) => begins(label, typed));
  const first = fitting.filter(({ label, sense }, n) => sense !== undefined || fitting.findIndex((other) => same(other.label, label)) === n);
  return first.slice(0, MAX_CHOICES);
}

/**
 * The label that is taken without being chosen: one that this morpheme has had before, or one of its choices that
 * is the text in capitals. The rest of the lexicon is only listed, so a new “go” never turns into “goat”, and the
 * result never depends on how soon the server answers.
 * @param {Choice[]} own @param {string} typed
 */
export function likeliest(own, typed) {
  const seen = own.filter(({ label, count }) => count > 0 && begins(label, typed));
  const whole = seen.find(({ label }) => dotted(label) === dotted(typed));
  const capitals = own.find(({ label }) => label === typed.toUpperCase());
  if (!typed || own.some(({ label, count }) => same(label, typed) && (count > 0 || !whole))) return null;
  const accented = /\p{M}/u.test(typed.normalize("NFD"));
  const spelt = (/** @type {Choice} */ { label }) =>
    dotted(label.normalize("NFC")).startsWith(dotted(typed.normalize("NFC")));
  return (whole ?? capitals ?? seen.find((choice) => !accented || spelt(choice)))?.label ?? null;
}

/** The value of a tier's list that is taken for a text: the same one, or else the first that it begins. @param {string[]} values @param {string} typed */
export function listed(values, typed) {
  const fitting = typed ? values.filter((value) => begins(value, typed)) : [];
  return fitting.find((value) => same(value, typed)) ?? fitting.find((value) => begins(typed, value)) ?? fitting[0] ?? null;
}
