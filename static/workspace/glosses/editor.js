/** The open sentence: its draft with the undo history, and the model's guesses over it. No DOM here. */

import { History } from "../core/history.js";
import { equal } from "../core/patch.js";
import { Refusal } from "../core/refusal.js";
import { Signal } from "../core/signal.js";
import { Cells, isTier, keyOf } from "./model/cells.js";
import { changedCells, guessesOf, overlay } from "./model/guesses.js";
import { EMPTY, withoutGuesses } from "./model/sentence.js";
import { applyStep } from "./model/steps.js";

/**
 * @import {Row} from "./model/cells.js"
 * @import {Guess, Problem, View} from "./model/guesses.js"
 * @import {Draft, Tier} from "./model/sentence.js"
 * @import {Step} from "./model/steps.js"
 * @typedef {{condition: "suggest" | "no-suggest", labels: string, tiers: {name: Tier, title: string}[],
 * segmenting: boolean, abbreviations: Record<string, string>, can_add_abbreviations: boolean}} Setup
 * @typedef {{type: "transcribe" | "respell" | "align", text: string, word?: number, tier?: Tier}} Rewriting
 * @typedef {{cause: "load" | "step" | "history" | "rewrite" | "model" | "rows", marked: string[]}} Change `marked` are
 * the keys of cells that changed without being typed in
 */

export class Editor {
  /** @type {History<Draft>} */
  history = new History({ sentence: EMPTY, blanks: /** @type {string[]} */ ([]) });
  cells = new Cells([], [], []);
  /** Those of the sentence as a whole. @type {Problem[]} */
  problems = [];
  /** Set while the server rewrites the draft, which takes no steps meanwhile. @type {Promise<void> | null} */
  rewriting = null;
  /** @type {Signal<Change>} */
  changed = new Signal();
  /** `waiting` changed; it tells whether the rewriting failed. @type {Signal<boolean>} */
  waited = new Signal();
  /** @type {Signal<Refusal>} */
  refused = new Signal();
  /** @type {Guess[]} */
  #guesses = [];
  #beforeLast = this.draft;
  #tagging = false;
  /** The latest guess in the log, by cell. @type {Map<string, string>} */
  #logged = new Map();

  /** @param {import("../core/shell.js").Shell} shell @param {Setup} setup */
  constructor(shell, setup) {
    this.shell = shell;
    this.setup = setup;
  }

  get draft() {
    return this.history.present;
  }

  get waiting() {
    return this.rewriting !== null;
  }

  get editable() {
    return this.shell.editable && !this.waiting;
  }

  /** The sentence on the screen, guesses included. */
  get shown() {
    return { ...this.draft.sentence, words: this.cells.words };
  }

  /** @param {Row} row */
  title(row) {
    const tier = this.setup.tiers.find(({ name }) => name === row);
    return tier?.title ?? (row === "text" ? "Word" : "Morphemes");
  }

  /** @param {Rewriting} [edit] @returns {Promise<View>} */
  analyse(edit) {
    const path = `/items/${this.shell.queue.item?.id}/glosses/analyse`;
    return this.shell.api.call("POST", path, { sentence: this.draft.sentence, edit }, { background: !edit });
  }

  /** @param {View} view @param {any} stored the data of the user's draft, if there is one */
  load(view, stored) {
    const draft = { sentence: withoutGuesses((stored ?? view).sentence), blanks: (stored ?? view).blanks ?? [] };
    this.history = new History(draft, stored?.history);
    this.#take(view, guessesOf(view));
    this.#announce("load");
    this.#logged.clear();
    this.shell.log.record("open", { draft, guessed: this.unlogged(), resumed: stored !== null });
  }

  /** The guesses on show that the log has not been told of. From now on they count as told. */
  unlogged() {
    const fresh = this.cells.guessed().filter((cell) => this.#logged.get(keyOf(cell)) !== cell.value);
    for (const cell of fresh) this.#logged.set(keyOf(cell), cell.value);
    return fresh;
  }

  /**
   * Take a step, or send its refusal.
   * @param {Step} step
   * @param {{again?: boolean, joined?: boolean, note?: object}} [options] `again`: it replaces the last step;
   * `joined`: it completes the last step; `note` is for the log
   * @returns {boolean} whether it was taken
   */
  apply(step, { again = false, joined = false, note = {} } = {}) {
    if (!this.editable) return false;
    let next;
    try {
      next = applyStep(again ? this.#beforeLast : this.draft, step, this.cells.words);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.shell.log.record("refusal", { step, message: error.message });
      this.refused.send(error);
      return false;
    }
    if (equal(next, this.draft)) return true;
    if (!again && !joined) this.#beforeLast = this.draft;
    const patch = again || joined ? this.history.amend(next) : this.history.push(step.type, next);
    this.#save(step.type === "confirm" ? "confirm" : "edit", { step, patch, joined: again || joined, ...note });
    this.#announce("step");
    return true;
  }

  /** A step that the server works out. Its failure is thrown. @param {Rewriting} step */
  rewrite(step) {
    const { history } = this;
    const done = this.analyse(step).then(
      (view) => {
        this.rewriting = null;
        if (history !== this.history) return this.waited.send(true);
        this.adopt(view, step);
        this.shell.log.record("repredict", { guessed: this.unlogged() });
        this.waited.send(false);
      },
      (error) => {
        this.rewriting = null;
        this.waited.send(true);
        throw error;
      },
    );
    this.rewriting = done;
    this.waited.send(false);
    return done;
  }

  /** Take the step to a sentence that the server made. @param {View} view @param {{type: string}} step */
  adopt(view, step) {
    const patch = this.history.push(step.type, { sentence: withoutGuesses(view.sentence), blanks: view.blanks ?? [] });
    this.#save("edit", { step, patch, joined: false });
    this.#take(view, guessesOf(view));
    this.#announce("rewrite");
  }

  /** @param {View} view @param {Guess[]} guesses those of the view, or what is to be shown of them for now */
  guess(view, guesses) {
    this.#take(view, guesses);
    return this.#announce("model");
  }

  /** @param {"undo" | "redo"} direction @returns {number | undefined} the word that changed, if one did */
  travel(direction) {
    const patch = this.editable && this.history[direction]();
    if (!patch) return;
    this.#save(direction, { patch });
    this.#announce("history");
    const change = patch.find(({ path }) => path[1] === "words");
    return change && Number(change.path[2] ?? change.at);
  }

  /** Show the row of tags in a project that has none yet. */
  startTagging() {
    this.#tagging = true;
    this.#announce("rows");
  }

  /** @param {View} view @param {Guess[]} guesses */
  #take(view, guesses) {
    this.#guesses = guesses;
    this.#tagging ||= view.has_pos || view.sentence.words.some(({ morphemes }) => morphemes.some(({ pos }) => pos));
    this.problems = view.problems.filter(({ word }) => word === null);
    this.shell.log.subject.model = view.model;
  }

  /** @param {string} type @param {Record<string, unknown>} data */
  #save(type, data) {
    this.shell.log.record(type, { ...data, input: this.shell.keymap.input });
    this.shell.queue.draft?.store({ ...this.draft, history: this.history.entries });
  }

  /** @param {Change["cause"]} cause */
  #announce(cause) {
    const { tiers, segmenting } = this.setup;
    const labels = tiers.filter(({ name }, n) => name !== "pos" || n === 0 || this.#tagging).map(({ name }) => name);
    /** @type {Row[]} */
    const rows = segmenting ? ["text", "morphemes", ...labels] : ["text", ...labels];
    const old = this.cells.words;
    this.cells = new Cells(overlay(this.draft, this.#guesses, rows.filter(isTier)), rows, this.draft.blanks);
    const marked = cause === "model" ? this.cells.words.flatMap((word, n) => changedCells(old[n], word, n)) : [];
    this.changed.send({ cause, marked });
    return marked;
  }
}
