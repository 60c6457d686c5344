/** Asks for new guesses after each step, and keeps them away from the word that is being read or typed in. */

import { apiError } from "../core/api.js";
import { Refusal } from "../core/refusal.js";
import { Signal } from "../core/signal.js";
import { Cells, keyOf } from "./model/cells.js";
import { changedCells, guessesOf, held, overlay } from "./model/guesses.js";

/** @import {View} from "./model/guesses.js" */

/** For so many milliseconds after the cursor arrives, nobody has read the word yet, and its guesses may change. */
const UNREAD = 200;
const RETRY = 3000;

export class Predictor {
  /** Whether an answer is still to come. */
  pending = false;
  /** `pending` changed. @type {Signal} */
  changed = new Signal();
  /** The keys of cells that changed after the cursor had passed them. @type {Set<string>} */
  unseen = new Set();
  /** Rises when the words are replaced, which makes an answer under way useless. */
  #round = 0;
  #behind = false;
  #arrived = 0;
  #timer = 0;
  /** @type {{view: View, word: number} | null} */
  #withheld = null;

  /** @param {import("./editor.js").Editor} editor @param {import("./typist.js").Typist} typist */
  constructor(editor, typist) {
    this.editor = editor;
    this.typist = typist;
    editor.changed.on(({ cause }) => {
      if (cause === "model" || cause === "rows") return;
      this.#withheld = null;
      if (cause !== "step") {
        this.#round++;
        this.#arrived = performance.now();
        this.unseen.clear();
      }
      if (cause === "step" || cause === "history" || (cause === "load" && editor.shell.queue.draft?.recovered))
        this.predict();
    });
    typist.moved.on(() => {
      this.#arrived = performance.now();
      this.unseen.delete(keyOf(typist.cell));
      if (this.#withheld && this.#withheld.word !== typist.cell.word) this.#show(this.#withheld.view, {});
    });
    addEventListener("online", () => this.#timer && this.predict());
  }

  /** One request is under way at a time. Steps taken meanwhile go into the next one together. */
  async predict() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#behind = true;
    if (this.pending) return;
    this.#report(true);
    while (this.#behind && this.editor.shell.queue.item) {
      this.#behind = false;
      await this.#request();
    }
    this.#report(false);
  }

  async #request() {
    const [round, started] = [this.#round, performance.now()];
    try {
      const view = await this.editor.analyse();
      if (round === this.#round && this.editor.shell.queue.item)
        this.#show(view, { ms: Math.round(performance.now() - started) });
    } catch (error) {
      const { passing, message } = apiError(error);
      if (passing) this.#timer ||= window.setTimeout(() => this.predict(), RETRY);
      else if (round === this.#round) this.editor.refused.send(new Refusal(message));
    }
  }

  /** @param {View} view @param {object} note for the log */
  #show(view, note) {
    const { editor, typist } = this;
    const { word } = typist.cell;
    const guesses = guessesOf(view);
    const hold = guesses[word] && (typist.begun || performance.now() - this.#arrived > UNREAD);
    if (hold) guesses[word] = held(editor.cells.shown[word], guesses[word]);
    this.#spare(guesses, word);
    this.#withheld = hold ? { view, word } : null;
    const marked = editor.guess(view, guesses);
    const guessed = editor.cells.guessed().filter((cell) => marked.includes(keyOf(cell)));
    for (const cell of guessed) if (cell.word < word) this.unseen.add(keyOf(cell));
    editor.shell.log.record("repredict", { ...note, guessed: editor.unlogged() });
    this.changed.send();
  }

  /**
   * The user may have read and approved the words before the cursor, so no mere doubt replaces what they show.
   * @param {import("./model/guesses.js").Guess[]} guesses @param {number} cursor
   */
  #spare(guesses, cursor) {
    const { cells, draft } = this.editor;
    const next = new Cells(overlay(draft, guesses, cells.tiers), cells.rows, cells.blanks);
    const changed = next.words.slice(0, cursor).flatMap((word, n) => changedCells(cells.words[n], word, n));
    const doubts = next.all().filter((cell) => changed.includes(keyOf(cell)) && next.state(cell) === "doubt");
    for (const { word } of doubts) guesses[word] = held(cells.shown[word], guesses[word]);
  }

  /**
   * Whether a cell is worth a look. A guessed tag is not, while the gloss that it follows is in doubt.
   * @param {import("./model/cells.js").Cell} cell
   */
  needsAttention(cell) {
    const { cells } = this.editor;
    const following = cell.row === "pos" && cells.tiers.includes("gloss") && cells.isGuess(cell);
    if (following && cells.state({ ...cell, row: "gloss" }) === "doubt") return false;
    return cells.doubtful(cell) || (this.unseen.has(keyOf(cell)) && cells.state(cell) === "guess");
  }

  /** @param {boolean} pending */
  #report(pending) {
    this.pending = pending;
    this.changed.send();
  }
}
