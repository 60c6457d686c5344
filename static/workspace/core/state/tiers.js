/** The project's tiers as one person has arranged them, and their values in the pairs that a part holds. */

import { Signal } from "./signal.js";

/** @import {Tier, TierHint} from "../../../platform/openapi.js" */
/** @typedef {[string, string][]} Pairs */

/** What stands between the values of a tier that can have several. */
export const SEPARATOR = " | ";

/** @param {Tier} tier */
export const holderOf = ({ level }) => (level === "text" ? "sentence" : level);
/** @param {Tier} tier */
export const keyOf = (tier) => `${holderOf(tier)}:${tier.name}`;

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
 * The pairs with what a person has typed, confirmed or cleared. They note what it was given for.
 * @param {Pairs} pairs @param {Tier} tier @param {string} text @param {TierHint} [hint]
 */
export function entered(pairs, tier, text, hint) {
  const isRepeated = tier.is_repeated || valuesIn(pairs, tier.name).length > 1;
  const values = (isRepeated ? text.split(SEPARATOR.trim()) : [text]).map((one) => one.trim()).filter(Boolean);
  const filled = withValues(pairs, tier.name, values);
  return hint ? withValues(filled, `_for:${tier.name}`, [hint.basis]) : filled;
}

export class Tiers {
  /** @type {Signal} */
  changed = new Signal();
  #storage;
  /** @type {Tier[]} */
  #declared;

  /** @param {Tier[]} declared @param {import("../saving/storage.js").Storage} storage */
  constructor(declared, storage) {
    this.#declared = declared;
    this.#storage = storage;
    /** @type {{order: string[], shown: Record<string, boolean>}} */
    this.choice = storage.get("tiers") ?? { order: [], shown: {} };
  }

  /** Add the lines that an editor has of its own, such as lemmas, so that they are arranged alike. @param {Tier[]} own */
  include(own) {
    this.#declared = [...own, ...this.#declared];
  }

  /** Those of one kind of part, in this person's order. @param {ReturnType<typeof holderOf>} holder */
  of(holder) {
    const { order } = this.choice;
    const place = (/** @type {Tier} */ tier) => (order.includes(keyOf(tier)) ? order.indexOf(keyOf(tier)) : order.length);
    return this.#declared.filter((tier) => holderOf(tier) === holder).sort((a, b) => place(a) - place(b));
  }

  /** @param {Tier} tier */
  isShown(tier) {
    return this.choice.shown[keyOf(tier)] ?? tier.is_shown;
  }

  /** @param {ReturnType<typeof holderOf>} holder */
  shown(holder) {
    return this.of(holder).filter((tier) => this.isShown(tier));
  }

  /** @param {Tier} tier @param {boolean} isShown */
  show(tier, isShown) {
    this.choice.shown[keyOf(tier)] = isShown;
    this.#keep();
  }

  /** Change places with the tier before or after it. @param {Tier} tier @param {-1 | 1} step */
  move(tier, step) {
    const keys = this.of(holderOf(tier)).map(keyOf);
    const from = keys.indexOf(keyOf(tier));
    if (!keys[from + step]) return;
    keys.splice(from + step, 0, ...keys.splice(from, 1));
    this.choice.order = [...this.choice.order.filter((key) => !keys.includes(key)), ...keys];
    this.#keep();
  }

  #keep() {
    this.#storage.set("tiers", this.choice);
    this.changed.send();
  }
}
