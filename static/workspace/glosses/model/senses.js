/**
 * Which of the offered senses a morpheme has, and what a sense fills in. A draft notes the values that a sense gave, so
 * that they go with it. Every other value is a person's, and stays.
 */

import { valuesIn, withValues } from "../../core/state/tiers.js";
import { labelled, same } from "./sentence.js";

/** @import {Morpheme, OfferedSense} from "../../../platform/openapi.js" @import {Pairs} from "../../core/state/tiers.js" */

const FILLED = "_filled";
const [HEADWORD, HOMOGRAPH] = ["cf", "hn"];

/** As `treegloss.glosses.lexicon.linking.gloss_key`. @param {string} gloss */
export const glossKey = (gloss) => (gloss.normalize("NFC").replace(/^[ =-]+|[ =-]+$/g, "") || gloss).replace(/[ _]+/g, ".");

/** @param {Morpheme} part @param {string} name */
const valuesOf = (part, name) => valuesIn(/** @type {Pairs} */ (part.extra), name);

/** A confirmed value on a tier, or under the name "pos" the tag. @param {Morpheme} part @param {string} name */
const valueOf = (part, name) => (name === "pos" ? (part.pos_guessed ? "" : part.pos) : (valuesOf(part, name)[0] ?? ""));

/** @param {Morpheme} part @param {string} name @param {string[]} values @returns {Morpheme} */
const withPair = (part, name, values) => ({ ...part, extra: withValues(/** @type {Pairs} */ (part.extra), name, values) });

/** @param {Morpheme} part @param {string} name @param {string} value */
const withValue = (part, name, value) =>
  name === "pos" ? labelled(part, "pos", value) : withPair(withPair(part, name, value ? [value] : []), `_for:${name}`, []);

/** The morpheme with one of its values as a person's own. @param {Morpheme} part @param {string} name */
export const owned = (part, name) => withPair(part, FILLED, valuesOf(part, FILLED).filter((other) => other !== name));

/** The morpheme without what a sense gave it. @param {Morpheme} part @param {string} [kept] the name of a value that stays */
export const unfilled = (part, kept) =>
  valuesOf(part, FILLED).reduce((rest, name) => (name === kept ? rest : owned(withValue(rest, name, ""), name)), part);

/** Whether the morpheme names this sense's entry, or none. @param {Morpheme} part @param {OfferedSense} sense */
export function mayName(part, { headword, homograph }) {
  const [named, number] = [HEADWORD, HOMOGRAPH].map((name) => valueOf(part, name).trim());
  return !named || (same(glossKey(named.replace(/^\*/, "")), glossKey(headword.replace(/^\*/, ""))) && [0, homograph || 1].includes(Number(number)));
}

/** The senses that have a gloss. @param {OfferedSense[]} senses @param {string} gloss */
export const glossedAs = (senses, gloss) => senses.filter(({ keys }) => gloss && keys.includes(glossKey(gloss)));

/**
 * A form's only sense takes any gloss that is typed, while it is glossed in further languages alone.
 * @param {OfferedSense[]} senses @param {Morpheme} part @returns {OfferedSense[]}
 */
export function translatedBy(senses, part) {
  const isWaiting = senses.length === 1 && !senses[0].gloss && Object.keys(senses[0].glosses).length > 0;
  return isWaiting && !part.gloss_guessed ? [{ ...senses[0], keys: [...senses[0].keys, glossKey(part.gloss)] }] : senses;
}

/**
 * The sense that has a morpheme's gloss and agrees best with its other values.
 * @param {Morpheme} part @param {OfferedSense[]} senses the likeliest first
 * @param {boolean} isOpen whether it is still to be chosen, and so may be one that must be named
 */
export function senseOf(part, senses = [], isOpen = part.gloss_guessed) {
  const named = valueOf(part, HEADWORD);
  /** @param {OfferedSense} sense */
  const distance = (sense) =>
    8 * Number(named ? !same(named, sense.headword) : !isOpen && sense.needs_name) +
    4 * Number(part.pos !== "" && !sense.tags.includes(part.pos)) +
    2 * Number(Object.entries(sense.glosses).some(([name, value]) => !same(valueOf(part, name) || value, value))) +
    Number(glossKey(sense.gloss) !== glossKey(part.gloss));
  const fitting = glossedAs(senses, part.gloss).filter((sense) => mayName(part, sense));
  return fitting.toSorted((a, b) => distance(a) - distance(b)).at(0);
}

/** What a sense says on a tier, if anything. Its entry may have no number. @param {OfferedSense} sense @param {string} name */
export const saidBy = ({ glosses, names }, name) => new Map(Object.entries({ ...glosses, ...names })).get(name);

/**
 * The morpheme with a sense's values wherever it has none, and none was declined.
 * @param {Morpheme} part @param {OfferedSense} sense @param {OfferedSense[]} senses all that it can have
 * @param {(name: string, value: string, isNeeded: boolean) => boolean} takes whether a value is filled in. The entry's
 * names are needed only where the morpheme would link elsewhere without them
 */
export function filled(part, sense, senses, takes) {
  /** @param {Record<string, string>} values @param {boolean} isNeeded */
  const fill = (values, isNeeded) => {
    for (const [name, value] of Object.entries(values)) {
      if (!value || valueOf(part, name) || valuesOf(part, `_for:${name}`).length || !takes(name, value, isNeeded)) continue;
      part = withPair(withValue(part, name, value), FILLED, [...valuesOf(part, FILLED), name]);
    }
  };
  fill({ pos: part.pos_guessed && sense.tags.includes(part.pos) ? part.pos : sense.pos, ...sense.glosses }, true);
  const isLost = senseOf(part, senses, false)?.entry !== sense.entry;
  if (mayName(part, sense)) fill(sense.names, isLost || (sense.needs_name && !valueOf(part, HEADWORD)));
  return part;
}

/** The morpheme without the values that a sense has others for. @param {Morpheme} part @param {OfferedSense} sense */
export function yielding(part, sense) {
  const values = Object.entries({ pos: sense.pos, ...sense.glosses }).filter(([, value]) => value);
  const others = values.filter(([name, value]) => !same(valueOf(part, name), value));
  const names = mayName(part, sense) ? [] : [HEADWORD, HOMOGRAPH];
  return [...others.map(([name]) => name), ...names].reduce((rest, name) => owned(withValue(rest, name, ""), name), part);
}

/** Whether a morpheme has values that are not this sense's. @param {Morpheme} part @param {OfferedSense} sense */
export const differs = (part, sense) =>
  !mayName(part, sense) ||
  (sense.pos !== "" && !sense.tags.includes(valueOf(part, "pos") || sense.pos)) ||
  Object.entries(sense.glosses).some(([name, value]) => value && !same(valueOf(part, name) || value, value));
