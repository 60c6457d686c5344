/** The cells of the grid: what each holds, and which comes next. */

import { UNRATED } from "./guesses.js";
import { glossOrder, hosts, segmented } from "./notation.js";
import { cellKey, same } from "./sentence.js";

/**
 * @import {Problem} from "../../../platform/openapi.js"
 * @import {Guess} from "./guesses.js"
 * @import {LabelTier} from "./sentence.js"
 * @typedef {"text" | "morphemes" | LabelTier | "end"} Row the one cell of the row "end" follows the last word
 * @typedef {{word: number, part: number, row: Row}} Cell `part` is the morpheme, or 0 in a cell for a whole word
 * @typedef {"plain" | "confirmed" | "guess" | "doubt" | "empty" | "blank"} State
 */

/** A guess with less probability than this is a doubt. */
const SURE = 0.7;

/** @param {Row} row @returns {row is LabelTier} */
export const isTier = (row) => row === "gloss" || row === "pos";

/** @param {Cell} cell */
export const keyOf = ({ word, part, row }) => cellKey(word, part, row);

export class Cells {
  /** @type {Cell[] | undefined} */
  #all;

  /** @param {Guess[]} shown @param {Row[]} rows from the top @param {string[]} blanks */
  constructor(shown, rows, blanks) {
    this.shown = shown;
    this.words = shown.map(({ word }) => word);
    this.rows = rows;
    this.tiers = rows.filter(isTier);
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
    if (!this.words[word] || (this.words[word].punctuation && row !== "text")) return [];
    if (!isTier(row) || this.undivided(whole)) return [whole];
    const { morphemes } = this.words[word];
    return hosts(morphemes).flatMap((group) => glossOrder(morphemes, group).map((part) => ({ word, part, row })));
  }

  /** All cells below the text, word by word and within a word row by row. */
  all() {
    return (this.#all ??= this.words.flatMap((_, word) => this.rows.slice(1).flatMap((row) => this.of(word, row))));
  }

  /** @param {Cell} cell */
  value(cell) {
    const word = this.words[cell.word];
    if (cell.row === "end") return "";
    if (cell.row === "text") return word.form;
    if (cell.row === "morphemes") return segmented(word.morphemes);
    return this.undivided(cell) ? word.gloss : word.morphemes[cell.part][cell.row];
  }

  /** @param {Cell} cell */
  rating(cell) {
    if (cell.row === "morphemes") return this.shown[cell.word].segmentation;
    return isTier(cell.row) && !this.undivided(cell) ? this.shown[cell.word][cell.row][cell.part] : UNRATED;
  }

  /** @param {Cell} cell @returns {State} */
  state(cell) {
    const [word, value] = [this.words[cell.word], this.value(cell)];
    if (cell.row === "text" || cell.row === "end") return "plain";
    if (!value) return this.blanks.includes(keyOf(cell)) ? "blank" : "empty";
    if (!(cell.row === "morphemes" ? word.guessed : word.morphemes[cell.part][`${cell.row}_guessed`]))
      return "confirmed";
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
    const row = (kind) => (["warning", "error"].includes(kind) ? this.tiers[0] : "gloss");
    /** @param {Problem} problem */
    const here = ({ kind, morpheme }) =>
      kind === "blank" ? cell.row === "morphemes" : cell.row === row(kind) && (morpheme ?? cell.part) === cell.part;
    return this.shown[cell.word]?.problems.filter(here) ?? [];
  }

  /** An abbreviation that is not listed is marked, but is no reason to stop. @param {Cell} cell */
  doubtful(cell) {
    return (
      ["doubt", "empty"].includes(this.state(cell)) || this.problems(cell).some(({ kind }) => kind !== "abbreviation")
    );
  }

  /** The first label of the first word from `word` on, or the end. @param {number} word @returns {Cell} */
  start(word) {
    while (this.words[word]?.punctuation) word++;
    return this.of(word, this.tiers[0])[0] ?? this.end;
  }

  /** The cell, or the nearest one if it is no longer there. @param {Cell} cell @returns {Cell} */
  nearest({ word, part, row }) {
    const cells = this.rows.includes(row) ? this.of(word, row) : [];
    return cells.find((cell) => cell.part === part) ?? cells.at(-1) ?? this.start(word);
  }

  /** The next cell in the row, or the first of the next word. @param {Cell} cell @param {number} by 1 or -1 */
  beside(cell, by, wholeWords = false) {
    const row = cell.row === "end" ? this.tiers[0] : cell.row;
    const line = [
      ...this.words.flatMap((_, word) => this.of(word, row).slice(0, wholeWords ? 1 : undefined)),
      this.end,
    ];
    const at = line.findIndex(({ word, part }) => word === cell.word && (wholeWords || part === cell.part));
    return line[at + by] ?? cell;
  }

  /** The cell in the next row of the same word. @param {Cell} cell @param {number} by 1 or -1 */
  under(cell, by) {
    const row = cell.row !== "end" && this.rows[this.rows.indexOf(cell.row) + by];
    const cells = row ? this.of(cell.word, row) : [];
    return cells.find(({ part }) => isTier(cell.row) && part === cell.part) ?? cells.at(0);
  }

  /** The cells after this one, and then those before it. @param {Cell} cell */
  around(cell) {
    const all = this.all();
    const at = all.findIndex((other) => keyOf(other) === keyOf(cell));
    const cut = at >= 0 ? at : all.filter(({ word }) => word < cell.word).length;
    return [...all.slice(at >= 0 ? cut + 1 : cut), ...all.slice(0, cut)];
  }
}
