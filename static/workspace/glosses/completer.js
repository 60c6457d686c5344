/** The choices at the cursor: the model's, the morpheme's own, and completions from the lexicon. No DOM here. */

import { Query } from "../core/state/query.js";
import { Signal } from "../core/state/signal.js";
import { isLabel } from "./model/cells.js";
import { completions } from "./model/choices.js";
import { escaped } from "./model/notation.js";

/** @import {Choice} from "./model/guesses.js" */

export class Completer {
  /** @type {Signal} */
  changed = new Signal();
  /** Whether the user has asked for more than the short list. */
  #expanded = false;
  /** @type {Choice[]} */
  #found = [];
  /** @type {Query<Choice[]>} */
  #query = new Query((found) => {
    this.#found = found ?? [];
    this.changed.send();
  });

  /** @param {import("./editor.js").GlossEditor} editor @param {import("./typist.js").Typist} typist */
  constructor(editor, typist) {
    this.editor = editor;
    this.typist = typist;
    const reset = () => {
      this.#expanded = false;
      this.#found = [];
      this.#query.drop();
    };
    typist.moved.on(reset);
    editor.changed.on(({ cause }) => cause === "load" && reset());
    typist.typed.on(() => typist.text && this.#ask());
  }

  /** @returns {Choice[]} */
  get choices() {
    const { cell, text } = this.typist;
    const { options, short } = this.editor.cells.rating(cell);
    if (text) return completions(options, this.#found, text);
    return this.#expanded ? options : options.slice(0, short);
  }

  /** How many of the model's choices are not listed. */
  get more() {
    return this.typist.text ? 0 : this.editor.cells.rating(this.typist.cell).options.length - this.choices.length;
  }

  expand() {
    if (!this.more) return;
    this.#expanded = true;
    this.editor.shell.log.record("picker", { ...this.typist.cell, labels: this.choices.map(({ label }) => label) });
    this.changed.send();
  }

  /** Mark the next or the previous choice. Before the first comes the text as typed. @param {number} by */
  walk(by) {
    const { typist, editor } = this;
    const current = typist.marked ?? typist.text ?? editor.cells.value(typist.cell);
    const position = () => this.choices.findIndex(({ label }) => label === current);
    if (position() + by >= this.choices.length) this.expand();
    const from = typist.marked === null && position() > 0 ? -1 : position();
    const labels = this.choices.map(({ label }) => label);
    const label = labels[Math.min(from + by, labels.length - 1)] ?? null;
    typist.mark(by < 0 && typist.text === null && label === editor.cells.value(typist.cell) ? null : label);
  }

  /** @param {string} label */
  take(label) {
    this.typist.mark(label);
    this.typist.confirmCell();
  }

  /** In a segmentation, the last morpheme is completed, unless it ends the word already. */
  #question() {
    const { cell, text } = this.typist;
    if (text && isLabel(cell.row)) {
      const { form } = this.editor.cells.words[cell.word].morphemes[cell.part];
      return { head: "", query: String(new URLSearchParams({ tier: cell.row, prefix: text, form })) };
    }
    const prefix = cell.row === "morphemes" && text?.match(/[^-=~<>\\]+$/)?.[0];
    const cutting = prefix && this.editor.cells.words[cell.word].form.endsWith(prefix);
    if (!prefix || !text || cutting) return { head: "", query: "" };
    return { head: text.slice(0, -prefix.length), query: String(new URLSearchParams({ tier: "form", prefix })) };
  }

  #ask() {
    const { head, query } = this.#question();
    const forms = this.typist.cell.row === "morphemes";
    if (!query) return;
    this.#query.follow([head, query], async () => {
      const { options } = await this.editor.shell.api.call("GET", `/glosses/complete?${query}`, undefined, { background: true });
      return forms ? options.map((form) => ({ ...form, label: head + escaped(form.label) })) : options;
    });
  }
}
