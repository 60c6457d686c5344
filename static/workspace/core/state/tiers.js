/** The project's tiers as one person has arranged them, and their values in the pairs that a part holds. */

import { equal } from "./patch.js";
import { Signal } from "./signal.js";

/** @import {Tier, TierHint} from "../../../platform/openapi.js" */
/** @typedef {[string, string][]} Pairs */
/** @typedef {ReturnType<typeof holderOf>} Holder */

/** What stands between the values of a tier that can have several. */
export const SEPARATOR = " | ";

/** @param {Tier} tier */
const holderOf = ({ level }) => (level === "text" ? "sentence" : level);
/** @param {Tier} tier */
export const keyOf = (tier) => `${holderOf(tier)}:${tier.name}`;

/** A tier that the project has not declared. @param {Tier["level"]} level @param {string} name @returns {Tier} */
export const plainTier = (level, name, title = name, more = {}) => ({
  level,
  name,
  title,
  language: "",
  values: [],
  is_shown: false,
  is_repeated: false,
  is_metadata: false,
  follows: "",
  ...more,
});

export const NOTE = plainTier("sentence", "note", "Note", { is_shown: true, is_repeated: true });

/** @param {string} language */
export const translationTier = (language) =>
  language
    ? plainTier("sentence", `translation-${language}`, `Translation (${language})`, { is_shown: true, language })
    : plainTier("sentence", "translation", "Translation", { is_shown: true });

/** A name that begins with _ is that of an editor's own line, or of a note to ourselves. @param {string} name */
export const isTierName = (name) => name[0] !== "_";

/** The tiers that some pairs have values on. @param {Tier["level"]} level @param {string[][]} pairs */
export const tiersNamed = (level, pairs, more = {}) =>
  [...new Set(pairs.map(([name]) => name))].filter(isTierName).map((name) => plainTier(level, name, name, more));

/** @param {Pairs} pairs @param {string} name */
export const valuesIn = (pairs, name) => pairs.filter(([key]) => key === name).map(([, value]) => value);

/**
 * The pairs with other values under a name. These take the places of the old ones.
 * @param {Pairs} pairs @param {string} name @param {string[]} values @returns {Pairs}
 */
export function withValues(pairs, name, values) {
  const waiting = [...values];
  const named = (/** @type {string} */ value) => /** @type {[string, string]} */ ([name, value]);
  const kept = pairs.flatMap((pair) => (pair[0] === name ? waiting.splice(0, 1).map(named) : [pair]));
  return [...kept, ...waiting.map(named)];
}

/**
 * What a part shows on a tier: its own value, which may be stale, or else a suggestion.
 * @param {Pairs} pairs @param {Tier} tier @param {TierHint} [hint]
 * @returns {{text: string, state: "given" | "stale" | "suggested"}}
 */
export function cellOf(pairs, tier, hint) {
  const own = valuesIn(pairs, tier.name).join(SEPARATOR);
  const isSettled = !hint || valuesIn(pairs, `_for:${tier.name}`)[0] === hint.basis;
  if (isSettled || (own ? !hint.is_stale : !hint.suggested.length)) return { text: own, state: "given" };
  return own ? { text: own, state: "stale" } : { text: hint.suggested.join(SEPARATOR), state: "suggested" };
}

/**
 * The values in a text that is typed for a part. Where its values have bars of their own, only one between spaces divides.
 * @param {Pairs} pairs @param {Tier} tier @param {string} text @param {TierHint} [hint]
 */
function valuesTyped(pairs, tier, text, hint) {
  const own = valuesIn(pairs, tier.name);
  const shown = own.length ? own : (hint?.suggested ?? []);
  if (text && text === shown.join(SEPARATOR)) return shown;
  const bar = shown.some((value) => value.includes(SEPARATOR.trim())) ? SEPARATOR : SEPARATOR.trim();
  return (tier.is_repeated || shown.length > 1 ? text.split(bar) : [text]).map((one) => one.trim()).filter(Boolean);
}

/** The values in a text that the tier's list lacks, if it has one. @param {Pairs} pairs @param {Tier} tier @param {string} text */
export function unlisted(pairs, tier, text) {
  const isListed = (/** @type {string} */ value) => tier.values.some((other) => other.normalize() === value.normalize());
  return tier.values.length ? valuesTyped(pairs, tier, text).filter((value) => !isListed(value)) : [];
}

/**
 * The pairs with what a person has typed, confirmed or cleared. They note what it was given for, if a hint says that.
 * @param {Pairs} pairs @param {Tier} tier @param {string} text @param {TierHint} [hint]
 */
export function entered(pairs, tier, text, hint) {
  const filled = withValues(pairs, tier.name, valuesTyped(pairs, tier, text, hint));
  return withValues(filled, `_for:${tier.name}`, hint ? [hint.basis] : []);
}

export class Tiers {
  /** @type {Signal} */
  changed = new Signal();
  /** The lines that cannot be hidden. @type {Set<Tier>} */
  fixed = new Set();
  #storage;
  /** @type {Tier[]} */
  #declared;
  /** The editor's own lines. @type {Tier[]} */
  #own = [];
  /** The declared tiers, with those that have been added. @type {Tier[]} */
  #known;

  /** @param {Tier[]} declared @param {import("../saving/storage.js").Storage} storage */
  constructor(declared, storage) {
    this.#known = this.#declared = declared;
    this.#storage = storage;
    /** @type {{order: string[], shown: Record<string, boolean>}} */
    this.choice = storage.get("tiers") ?? { order: [], shown: {} };
  }

  /** Add the lines that an editor has of its own, such as lemmas, so that they are arranged alike. @param {Tier[]} own */
  include(own) {
    this.#own = [...own, ...this.#own];
  }

  /**
   * Add a tier that the project may lack, such as a translation into a new language.
   * @param {Tier} tier @param {Tier} [next] the one that it goes before @returns {Tier} as it is known
   */
  add(tier, next) {
    const known = this.#known.find((other) => keyOf(other) === keyOf(tier));
    if (!known) this.#known = this.#known.toSpliced(next ? this.#known.indexOf(next) : this.#known.length, 0, tier);
    return known ?? tier;
  }

  /** Take the project's declarations as they are now. @param {Tier[]} declared @returns {boolean} whether they differ */
  declare(declared) {
    if (equal(declared, this.#declared)) return false;
    const added = this.#known.filter((tier) => !this.#declared.includes(tier));
    this.#known = this.#declared = declared;
    for (const tier of added) this.add(tier);
    this.changed.send();
    return true;
  }

  /** Those of some kinds of part, in this person's order. @param {Holder[]} holders */
  of(...holders) {
    const { order } = this.choice;
    const place = (/** @type {Tier} */ tier) => (order.includes(keyOf(tier)) ? order.indexOf(keyOf(tier)) : order.length);
    const all = [...this.#own, ...this.#known];
    return holders.flatMap((holder) => all.filter((tier) => holderOf(tier) === holder)).sort((a, b) => place(a) - place(b));
  }

  /** @param {Tier} tier */
  isShown(tier) {
    return this.fixed.has(tier) || (this.choice.shown[keyOf(tier)] ?? tier.is_shown);
  }

  /** @param {Holder} holder */
  shown(holder) {
    return this.of(holder).filter((tier) => this.isShown(tier));
  }

  /** @param {Tier} tier @param {boolean} isShown */
  show(tier, isShown) {
    this.choice.shown[keyOf(tier)] = isShown;
    this.#keep();
  }

  /**
   * Change places with the tier before or after it.
   * @param {Tier} tier @param {-1 | 1} step @param {readonly Holder[]} among the kinds of part that are ordered together
   */
  move(tier, step, among = [holderOf(tier)]) {
    const keys = this.of(...among).map(keyOf);
    const from = keys.indexOf(keyOf(tier));
    if (!keys[from + step]) return;
    keys.splice(from + step, 0, ...keys.splice(from, 1));
    this.choice.order = [...this.choice.order.filter((key) => !keys.includes(key)), ...keys];
    this.#keep();
  }

  /** Go back to the project's own arrangement. */
  reset() {
    this.choice = { order: [], shown: {} };
    this.#keep();
  }

  #keep() {
    this.#storage.set("tiers", this.choice);
    this.changed.send();
  }
}
