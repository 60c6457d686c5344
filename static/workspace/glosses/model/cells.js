/** The cells of the grid: what each holds, and which comes next. */

import { SEPARATOR, cellOf, entered, unlisted } from "../../core/state/tiers.js";
import { UNRATED } from "./guesses.js";
import { glossOrder, hosts, segmented } from "./notation.js";
import { differs, filled, glossedAs, mayName, saidBy, senseOf } from "./senses.js";
import { LABEL_TIERS, cellKey, same } from "./sentence.js";
import { pairsOf, withPairs } from "./tiers.js";

/**
 * @import {CellRating, OfferedSense, Problem, Tier, Word} from "../../../platform/openapi.js"
 * @import {Guess, Hint} from "./guesses.js"
 * @import {LabelTier} from "./sentence.js"
 * @typedef {`${"word" | "morpheme"}:${string}`} TierRow
 * @typedef {"text" | "morphemes" | LabelTier | TierRow | "end"} Row the one cell of the row "end" follows the last word
 * @typedef {{word: number, part: number, row: Row}} Cell `part` is the morpheme, or 0 in a cell for a whole word
 * @typedef {"plain" | "confirmed" | "guess" | "doubt" | "stale" | "empty" | "blank"} State
 */

/** A guess with less probability than this is a doubt. */
const SURE = 0.7;
/** So many values of a list are offered unasked. */
const SHORT = 9;

/** @param {Row} row @returns {row is LabelTier} */
export const isLabel = (row) => row === "gloss" || row === "pos";

/** @param {Row} row @returns {row is TierRow} */
export const isTier = (row) => row.includes(":");

/** Whether a row has a cell for each morpheme. @param {Row} row */
export const isOfMorphemes = (row) => isLabel(row) || row.startsWith("morpheme:");

/** Whether a cell always has a caret. In the others, typing replaces the value. @param {Row} row */
export const isSpelled = (row) => row === "text" || row === "morphemes";

/** All that a value can depend on. @param {Word} word @param {number | null} part @param {Tier["follows"]} follows */
function basisOf(word, part, follows) {
  const parts = part === null ? word.morphemes : word.morphemes.slice(part, part + 1);
  const glosses = follows === "gloss" && [word.gloss, parts.map(({ form, gloss }) => [form, gloss])];
  return JSON.stringify([part === null ? word.form : parts[0]?.form, glosses]);
}

/** @param {Cell} cell */
export const keyOf = ({ word, part, row }) => cellKey(word, part, row);

export class Cells {
  /** @type {Cell[] | undefined} */
  #all;
  /** Those that have been looked for, by their parts and tiers. @type {Map<string, Hint | undefined>} */
  #hints = new Map();

  /** @param {Guess[]} shown @param {Row[]} rows from the top @param {string[]} blanks @param {Map<Row, Tier>} tiers by row */
  constructor(shown, rows, blanks, tiers = new Map()) {
    this.shown = shown;
    this.words = shown.map(({ word }) => word);
    this.rows = rows;
    this.labels = LABEL_TIERS.filter((row) => rows.includes(row));
    this.tiers = tiers;
    this.blanks = blanks;
    /** @type {Cell} */
    this.end = { word: shown.length, part: 0, row: "end" };
  }

  /** Whether the cell holds a gloss that does not fit the word's morphemes. @param {Cell} cell */
  undivided({ word, row }) {
    return row === "gloss" && this.words[word].gloss !== "" && !this.words[word].morphemes.some(({ gloss }) => gloss);
  }

  /** A word's cells in one row, in reading order. @param {number} word @param {Row} row @returns {Cell[]} */
  of(word, row) {
    const whole = { word, part: 0, row };
    if (!this.words[word]) return [];
    if (this.words[word].punctuation) return row === "text" || this.#coversPunctuation(row) ? [whole] : [];
    if (!isOfMorphemes(row) || this.undivided(whole)) return [whole];
    const { morphemes } = this.words[word];
    return hosts(morphemes).flatMap((group) => glossOrder(morphemes, group).map((part) => ({ word, part, row })));
  }

  /** Few tiers say anything of punctuation, and the others pass over it. @param {Row} row */
  #coversPunctuation(row) {
    const isFilled = (/** @type {Word} */ { punctuation }, /** @type {number} */ word) => punctuation && this.value({ word, part: 0, row });
    return row.startsWith("word:") && this.words.some(isFilled);
  }

  /**
   * A row of a table, less its cells for the punctuation that a tier's line passes over. Such a cell has the mark or, in
   * a row that is long enough for a column a token, nothing.
   * @param {Cell} start @param {string[]} values
   */
  withoutPunctuation({ word, part, row }, values) {
    /** For each column from the start on, its mark, or "" if it has a cell. */
    const marks = this.words.slice(word).flatMap(({ form, punctuation }, n) => {
      const own = this.of(word + n, row);
      return punctuation && !own.length ? [form] : own.slice(n ? 0 : own.findIndex((cell) => cell.part === part)).map(() => "");
    });
    const isWhole = values.length > marks.lastIndexOf("");
    return values.filter((value) => {
      while (marks[0] && value.trim() !== marks[0] && (value.trim() || !isWhole)) marks.shift();
      return !marks.shift();
    });
  }

  /** The cells whose values were given for another form or gloss. */
  stale() {
    return this.all().filter((cell) => isTier(cell.row) && this.state(cell) === "stale");
  }

  /** All cells below the text, word by word and within a word row by row. */
  all() {
    return (this.#all ??= this.words.flatMap((_, word) => this.rows.slice(1).flatMap((row) => this.of(word, row))));
  }

  /**
   * What a cell of a tier holds and shows. A hint counts only while the word is as the server saw it.
   * @param {Cell} cell @param {Tier} tier if not that of its row
   */
  onTier(cell, tier = /** @type {Tier} */ (this.tiers.get(cell.row))) {
    const word = this.words[cell.word];
    const part = tier.level === "word" ? null : cell.part;
    const key = `${cell.word}:${part}:${tier.name}`;
    const fits = (/** @type {Hint} */ one) =>
      one.name === tier.name && one.part === part && basisOf(one.about, part, tier.follows) === basisOf(word, part, tier.follows);
    if (!this.#hints.has(key)) this.#hints.set(key, this.#bySense(cell, this.shown[cell.word].hints?.find(fits)));
    const [pairs, hint] = [pairsOf(word, cell.part, tier), this.#hints.get(key)];
    return { tier, pairs, hint, ...cellOf(pairs, tier, hint) };
  }

  /** Where anything is suggested, a morpheme's sense has the first word. @param {Cell} cell @param {Hint} [hint] */
  #bySense(cell, hint) {
    const sense = hint && hint.part !== null && this.rating({ ...cell, row: "gloss" }).p !== null && this.sense(cell);
    const value = sense ? saidBy(sense, hint.name) : undefined;
    return hint && value !== undefined ? { ...hint, suggested: value ? [value] : [] } : hint;
  }

  /** Those that a morpheme can have. @param {{word: number, part: number}} cell @returns {OfferedSense[]} */
  senses({ word, part }) {
    return this.shown[word]?.gloss[part]?.senses ?? [];
  }

  /** The one that a morpheme's gloss has, be it a guess. @param {{word: number, part: number}} cell */
  sense(cell) {
    const part = this.words[cell.word]?.morphemes[cell.part];
    return part && senseOf(part, this.senses(cell));
  }

  /** The sense of a morpheme's gloss, if the morpheme has values that are not its own. @param {Cell} cell */
  contradicted(cell) {
    const part = isOfMorphemes(cell.row) ? this.words[cell.word].morphemes[cell.part] : undefined;
    const sense = part && (this.sense(cell) ?? glossedAs(this.senses(cell), part.gloss).at(0));
    return sense && differs(part, sense) ? sense : undefined;
  }

  /** Where the guess in a cell came from, if that is known. @param {Cell} cell */
  source(cell) {
    if (!this.isGuess(cell)) return undefined;
    const [value, sense] = [this.value(cell), isOfMorphemes(cell.row) && this.sense(cell)];
    if (isTier(cell.row)) return sense && saidBy(sense, this.onTier(cell).tier.name) === value ? sense.source : "corpus";
    if (cell.row === "pos" && sense && sense.pos === value) return sense.source;
    return this.rating(cell).options.find(({ label }) => same(label, value))?.source;
  }

  /** The row of a morpheme's tier or of its "pos", if it is on show. @param {string} name */
  rowOf(name) {
    return this.rows.find((row) => row === (name === "pos" ? name : `morpheme:${name}`));
  }

  /** The values in a cell that its tier's list lacks. @param {Cell} cell */
  unlisted(cell, text = this.value(cell)) {
    if (!isTier(cell.row)) return [];
    const { pairs, tier } = this.onTier(cell);
    return unlisted(pairs, tier, text);
  }

  /** A morpheme with what the sense of its guessed gloss gives it: on show, or in hidden lines. @param {number} word @param {number} part */
  #withSense(word, part) {
    const [own, sense] = [this.words[word].morphemes[part], this.sense({ word, part })];
    if (!own.gloss_guessed || !sense) return own;
    return filled(own, sense, this.senses({ word, part }), (name, value, isNeeded) => {
      const row = this.rowOf(name);
      return row ? this.value({ word, part, row }) === value : isNeeded && !this.blanks.includes(cellKey(word, part, name));
    });
  }

  /** The words, with the suggestions that are on show as their values, and with what follows from their senses. */
  withSuggestions() {
    const words = this.words.map((word, n) => ({ ...word, morphemes: word.morphemes.map((_, part) => this.#withSense(n, part)) }));
    for (const cell of this.all().filter((one) => isTier(one.row) && this.isGuess(one))) {
      const [{ word, part }, { tier, text, hint }] = [cell, this.onTier(cell)];
      words[word] = withPairs(words[word], part, tier, entered(pairsOf(words[word], part, tier), tier, text, hint));
    }
    return words;
  }

  /** @param {Cell} cell */
  value(cell) {
    const word = this.words[cell.word];
    if (isTier(cell.row)) return this.onTier(cell).text;
    if (cell.row === "end") return "";
    if (cell.row === "text") return word.form;
    if (cell.row === "morphemes") return segmented(word.morphemes);
    return this.undivided(cell) ? word.gloss : word.morphemes[cell.part][cell.row];
  }

  /** @param {Cell} cell @returns {CellRating} */
  rating(cell) {
    if (isTier(cell.row)) {
      const { tier, hint } = this.onTier(cell);
      const labels = new Set([...(hint?.suggested.length ? [hint.suggested.join(SEPARATOR)] : []), ...tier.values]);
      return { p: null, options: [...labels].map((label) => ({ label, p: null, count: 0 })), short: SHORT };
    }
    if (cell.row === "morphemes") return this.shown[cell.word].segmentation;
    return isLabel(cell.row) && !this.undivided(cell) ? this.shown[cell.word][cell.row][cell.part] : UNRATED;
  }

  /** @param {Cell} cell @returns {State} */
  state(cell) {
    const [word, value] = [this.words[cell.word], this.value(cell)];
    if (cell.row === "text" || cell.row === "end") return "plain";
    if (isTier(cell.row)) {
      const { state } = this.onTier(cell);
      return !value ? "blank" : state === "given" ? "confirmed" : state === "stale" ? "stale" : "guess";
    }
    if (!value) return this.blanks.includes(keyOf(cell)) ? "blank" : "empty";
    if (!(cell.row === "morphemes" ? word.guessed : word.morphemes[cell.part][`${cell.row}_guessed`]))
      return "confirmed";
    const tags = cell.row === "pos" && this.sense(cell)?.tags;
    if (tags && tags.length === 1 && tags[0] === value && this.state({ ...cell, row: "gloss" }) !== "doubt") return "guess";
    const { options } = this.rating(cell);
    const chance = options.find(({ label }) => same(label, value))?.p;
    return options.some(({ p }) => p !== null) && (chance ?? 0) < SURE ? "doubt" : "guess";
  }

  /** The cells that show a guess, with their values. */
  guessed() {
    const cells = this.all().filter((cell) => this.isGuess(cell));
    return cells.map((cell) => ({ ...cell, value: this.value(cell) }));
  }

  /** @param {Cell} cell */
  isGuess(cell) {
    return ["guess", "doubt"].includes(this.state(cell));
  }

  /** @param {Cell} cell @returns {Problem[]} */
  problems(cell) {
    /** A check is marked in the first line of labels, whichever that is. @param {string} kind */
    const row = (kind) => (["warning", "error"].includes(kind) ? this.labels[0] : "gloss");
    /** @param {Problem} problem */
    const here = ({ kind, morpheme }) =>
      kind === "blank" ? cell.row === "morphemes" : cell.row === row(kind) && (morpheme ?? cell.part) === cell.part;
    return this.shown[cell.word]?.problems.filter(here) ?? [];
  }

  /** All that is to be said of a cell. @param {Cell} cell @returns {{kind: string, message: string}[]} */
  remarks(cell) {
    const sense = cell.row === "gloss" && this.state(cell) === "confirmed" && this.contradicted(cell);
    if (sense && !mayName(this.words[cell.word].morphemes[cell.part], sense))
      return [...this.problems(cell), { kind: "entry", message: "This gloss belongs to another entry than the morpheme’s Headword names." }];
    if (!isTier(cell.row)) return this.problems(cell);
    const { tier, state } = this.onTier(cell);
    const unlisted = this.unlisted(cell).map((value) => ({ kind: "unlisted", message: `“${value}” is not in the list.` }));
    const stale = { kind: "stale", message: `The ${tier.follows} has changed since this was given.` };
    return state === "stale" ? [stale, ...unlisted] : unlisted;
  }

  /** An abbreviation that is not listed is marked, but is no reason to stop. @param {Cell} cell */
  doubtful(cell) {
    return (
      ["doubt", "empty", "stale"].includes(this.state(cell)) ||
      this.problems(cell).some(({ kind }) => kind !== "abbreviation")
    );
  }

  /** The first label of the first word from `word` on, or the end. @param {number} word @returns {Cell} */
  start(word) {
    while (this.words[word]?.punctuation) word++;
    return this.of(word, this.labels[0])[0] ?? this.end;
  }

  /** The cell, or the nearest one if it is no longer there. @param {Cell} cell @returns {Cell} */
  nearest({ word, part, row }) {
    const cells = this.rows.includes(row) ? this.of(word, row) : [];
    return cells.find((cell) => cell.part === part) ?? cells.at(-1) ?? this.start(word);
  }

  /** The next cell in the row, or the first of the next word. @param {Cell} cell @param {number} by 1 or -1 */
  beside(cell, by, wholeWords = false) {
    const row = cell.row === "end" ? this.labels[0] : cell.row;
    const line = [
      ...this.words.flatMap((_, word) => this.of(word, row).slice(0, wholeWords ? 1 : undefined)),
      this.end,
    ];
    const at = line.findIndex(({ word, part }) => word === cell.word && (wholeWords || part === cell.part));
    return line[at + by] ?? cell;
  }

  /** The cell in the next row of the same word. @param {Cell} cell @param {number} by 1 or -1 */
  under(cell, by) {
    const at = this.rows.indexOf(cell.row);
    const rows = at < 0 ? [] : by > 0 ? this.rows.slice(at + 1) : this.rows.slice(0, at).reverse();
    const cells = rows.map((row) => this.of(cell.word, row)).find(({ length }) => length) ?? [];
    return cells.find(({ part }) => isOfMorphemes(cell.row) && part === cell.part) ?? cells.at(0);
  }

  /** The cells after this one, and then those before it. @param {Cell} cell */
  around(cell) {
    const all = this.all();
    const at = all.findIndex((other) => keyOf(other) === keyOf(cell));
    const cut = at >= 0 ? at : all.filter(({ word }) => word < cell.word).length;
    return [...all.slice(at >= 0 ? cut + 1 : cut), ...all.slice(0, cut)];
  }
}
