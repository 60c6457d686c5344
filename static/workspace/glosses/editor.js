/** What the editor's state means for glosses: its steps, and the cells with the guesses laid over them. No DOM here. */

import { Editor } from "../core/state/editor.js";
import { Arrangement } from "./arrangement.js";
import { Cells, isLabel, keyOf } from "./model/cells.js";
import { changedCells, guessesOf, overlay } from "./model/guesses.js";
import { EMPTY, withoutGuesses } from "./model/sentence.js";
import { applyStep, applyTierStep, movedBlanks, withSenses } from "./model/steps.js";

/**
 * @import {GlossSetup, GlossView} from "../../platform/openapi.js"
 * @import {Row} from "./model/cells.js"
 * @import {Guess} from "./model/guesses.js"
 * @import {Draft, LabelTier} from "./model/sentence.js"
 * @import {Step, TierStep} from "./model/steps.js"
 * @typedef {{type: "transcribe" | "respell" | "align", text: string, word?: number, tier?: LabelTier}} Rewriting
 * @typedef {Step | TierStep | Rewriting | {type: "take"}} AnyStep the server works out the last two
 * @typedef {GlossView & {guesses?: Guess[]}} View `guesses` are what is to be shown of it for now
 */

/** @extends {Editor<Draft, View, AnyStep, string[]>} */
export class GlossEditor extends Editor {
  cells = new Cells([], [], []);
  /** The latest guess in the log, by cell. @type {Map<string, string>} */
  #logged = new Map();

  /** @param {import("../core/shell.js").Shell} shell @param {GlossSetup} setup */
  constructor(shell, setup) {
    const view = { sentence: EMPTY, words: [], problems: [], has_pos: false, entropy: null, model: "", hints: [] };
    super(shell, { sentence: EMPTY, blanks: [] }, view);
    this.setup = setup;
    this.arrangement = new Arrangement(shell.tiers, setup);
    shell.tiers.changed.on(() => this.announce({ cause: "display" }));
  }

  /** Those of the sentence as a whole. */
  get problems() {
    return this.view.problems.filter(({ word }) => word === null);
  }

  /** The sentence on the screen, guesses included. */
  get shown() {
    return { ...this.draft.sentence, words: this.cells.words };
  }

  /** @param {Row} row */
  title(row) {
    return (this.cells.tiers.get(row) ?? this.setup.tiers.find(({ name }) => name === row))?.title ?? "Word";
  }

  /** @param {Rewriting} [edit] @returns {Promise<View>} */
  analyse(edit) {
    const path = /** @type {const} */ (`/items/${this.shell.queue.item?.id}/glosses/analyse`);
    return this.shell.api.call("POST", path, { sentence: this.draft.sentence, edit }, { background: !edit });
  }

  /** Take a step that the server works out. Resolves to whether it was taken. @param {Rewriting} step */
  rewrite(step) {
    const guessed = () => this.cells.guessed().map(({ word, value }) => `${this.cells.words[word].form} ${value}`);
    return this.shell.wait(async () => {
      const [view, seen] = [await this.analyse(step), guessed()];
      // These may have been typed in meanwhile.
      const { translations, notes, tiers, meta } = this.draft.sentence;
      const blanks = movedBlanks(this.draft, withoutGuesses(view.sentence));
      this.adopt({ ...view, blanks, sentence: { ...view.sentence, translations, notes, tiers, meta } }, { step });
      if (guessed().some((guess) => !seen.includes(guess))) this.shell.glance.expect(true);
    });
  }

  /** @param {View} view */
  draftOf({ sentence, blanks }) {
    return this.restore({ sentence, blanks: blanks ?? [] });
  }

  /** @param {{sentence: Draft["sentence"], blanks?: string[]}} data */
  restore({ sentence, blanks = [] }) {
    return { sentence: withoutGuesses(sentence), blanks };
  }

  /** @param {Draft} draft @param {AnyStep} step */
  reduce(draft, step) {
    if (step.type === "tier") return { draft: applyTierStep(draft, step, this.cells) };
    const shown = step.type === "confirm" ? this.cells.withSuggestions() : this.cells.words;
    const own = /** @type {Step} */ (step);
    return { draft: withSenses(applyStep(draft, own, shown), own, this.cells) };
  }

  /** @param {AnyStep} step */
  eventOf({ type }) {
    return type === "confirm" ? "confirm" : "edit";
  }

  news() {
    const guessed = this.cells.guessed().filter((cell) => this.#logged.get(keyOf(cell)) !== cell.value);
    for (const cell of guessed) this.#logged.set(keyOf(cell), cell.value);
    return { guessed };
  }

  /** @param {string} cause @returns {string[]} the keys of the cells that show another guess now */
  derive(cause) {
    const { view, draft, setup, arrangement } = this;
    if (cause === "load") this.#logged.clear();
    this.shell.log.subject.model = view.model;
    const isTagged = (/** @type {Draft["sentence"]} */ { words }) => words.some((word) => word.morphemes.some(({ pos }) => pos));
    if (view.has_pos || isTagged(view.sentence) || isTagged(draft.sentence)) arrangement.expectTags();
    if (cause !== "step" && cause !== "model") arrangement.meetAll(draft.sentence);
    const tiers = arrangement.rows;
    /** @type {Row[]} */
    const rows = ["text", ...tiers.keys()];
    const guesses = (view.guesses ?? guessesOf(view)).map((guess, n) => {
      // A cut that the person had made, and has taken back, is no guess of the model's.
      const isWithdrawn = setup.segmenting && !guess.word.guessed && !draft.sentence.words[n]?.morphemes.length;
      return isWithdrawn ? { ...guess, word: { ...guess.word, morphemes: [] } } : guess;
    });
    const old = this.cells.words;
    this.cells = new Cells(overlay(draft, guesses, rows.filter(isLabel)), rows, draft.blanks, tiers);
    return cause === "model" ? this.cells.words.flatMap((word, n) => changedCells(old[n], word, n)) : [];
  }
}
