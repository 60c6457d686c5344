/** Asks for new guesses after each step, and keeps them away from the word that is being read or typed in. */

import { Predictor } from "../core/state/predictor.js";
import { LateSenses } from "./late-senses.js";
import { Cells, keyOf } from "./model/cells.js";
import { changedCells, guessesOf, held, overlay } from "./model/guesses.js";

/** @import {GlossEditor, View} from "./editor.js" @import {Draft} from "./model/sentence.js" */

/** For so many milliseconds after the cursor arrives, nobody has read the word yet, and its guesses may change. */
const UNREAD = 200;

/** @extends {Predictor<GlossEditor>} */
export class GlossPredictor extends Predictor {
  /** Typing outruns the server, and guesses are laid over the draft word by word. */
  outlastsSteps = true;
  /** The keys of cells that changed after the cursor had passed them. @type {Set<string>} */
  unseen = new Set();
  #arrived = 0;
  /** Whether the person has just taken something back, and so is waiting for the guesses that replace it. */
  #awaited = false;
  /** @type {{view: View, basis: Draft, word: number} | null} */
  #withheld = null;

  /** @param {GlossEditor} editor @param {import("./typist.js").Typist} typist */
  constructor(editor, typist) {
    super(editor);
    this.typist = typist;
    this.late = new LateSenses(editor);
    editor.changed.on(({ cause, step, patch, marked = [] }) => {
      const passed = editor.cells.guessed().filter((cell) => cell.word < typist.cell.word);
      for (const key of passed.map(keyOf)) if (marked.includes(key)) this.unseen.add(key);
      if (cause === "model" || cause === "display" || (cause === "step" && !patch?.length)) return;
      this.#withheld = null;
      this.#awaited = cause === "history" || step?.type === "release" || (step?.type === "segment" && !step.text);
      if (cause === "step") return;
      this.#arrived = performance.now();
      this.unseen.clear();
    });
    typist.moved.on(() => {
      const withheld = this.#withheld;
      this.#arrived = performance.now();
      this.unseen.delete(keyOf(typist.cell));
      if (withheld && withheld.word !== typist.cell.word) this.#show(withheld.view, withheld.basis, {});
    });
  }

  async ask() {
    const [{ draft }, started] = [this.editor, performance.now()];
    const view = await this.editor.analyse();
    const note = { ms: Math.round(performance.now() - started) };
    const take = () => {
      const { editor, typist } = this;
      this.#show(view, draft, note);
      // A step would end redoing, and be taken back with a cut that is still being typed.
      if (!editor.can("redo") && !(typist.begun && typist.cell.row === "morphemes")) this.late.fill(view);
      return true;
    };
    return { view, take };
  }

  /** Before the sentence is left, its glosses get the senses that are on their way. */
  commit() {
    return !this.late.isWaiting || this.editor.shell.wait(async () => this.late.fill(await this.latest()));
  }

  /** @param {View} view @param {Draft} basis @param {object} note for the log */
  #show(view, basis, note) {
    const { editor, typist } = this;
    const { word } = typist.cell;
    const guesses = guessesOf(view);
    const isRead = !this.#awaited && performance.now() - this.#arrived > UNREAD;
    const hold = guesses[word] && (typist.begun || isRead);
    if (hold) guesses[word] = held(editor.cells.shown[word], guesses[word]);
    this.#spare(guesses, word);
    this.#withheld = hold ? { view, basis, word } : null;
    this.#awaited &&= basis !== editor.draft;
    editor.annotate({ ...view, guesses }, basis, note);
  }

  /**
   * The user may have read and approved the words before the cursor, so no mere doubt replaces what they show.
   * @param {import("./model/guesses.js").Guess[]} guesses @param {number} cursor
   */
  #spare(guesses, cursor) {
    const { cells, draft } = this.editor;
    const next = new Cells(overlay(draft, guesses, cells.labels), cells.rows, cells.blanks, cells.tiers);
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
    const following = cell.row === "pos" && cells.labels.includes("gloss") && cells.isGuess(cell);
    if (following && cells.state({ ...cell, row: "gloss" }) === "doubt") return false;
    return cells.doubtful(cell) || (this.unseen.has(keyOf(cell)) && cells.state(cell) === "guess");
  }
}
