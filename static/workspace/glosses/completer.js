/** The choices at the cursor: the model's, the morpheme's own, and completions from the lexicon. No DOM here. */

import { Query } from "../core/state/query.js";
import { Signal } from "../core/state/signal.js";
import { isLabel } from "./model/cells.js";
import { completions } from "./model/choices.js";
import { escaped } from "./model/notation.js";
import { senseOf, unfilled } from "./model/senses.js";
import { labelled, same } from "./model/sentence.js";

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
    const position = () => this.position(current);
    if (position() + by >= this.choices.length) this.expand();
    const from = typist.marked === null && position() > 0 ? -1 : position();
    const to = Math.min(from + by, this.choices.length - 1);
    if (to < 0 || (by < 0 && typist.text === null && to === this.position(editor.cells.value(typist.cell), null))) typist.mark(null);
    else this.#mark(this.choices[to]);
  }

  /** @param {Choice} choice */
  senseOf({ sense }) {
    return sense === undefined ? undefined : this.editor.cells.senses(this.typist.cell)[sense];
  }

  /**
   * Where a label is among the choices. If it has several senses, that is at the picked one or at the one it would get.
   * @param {string} label @param {import("./model/steps.js").SenseKey | null} [picked]
   */
  position(label, picked = this.typist.sense) {
    const [{ cells }, { cell }, { choices }] = [this.editor, this.typist, this];
    const own = choices.filter((choice) => same(choice.label, label));
    if (own.length < 2) return choices.indexOf(own[0]);
    const part = cells.words[cell.word].morphemes[cell.part];
    const typed = () => senseOf(labelled(unfilled(part), "gloss", label), cells.senses(cell), true);
    const usual = same(part.gloss, label) ? cells.sense(cell) : typed();
    const [entry, number] = picked ?? [usual?.entry, usual?.number];
    return choices.indexOf(own.find((one) => this.senseOf(one)?.entry === entry && this.senseOf(one)?.number === number) ?? own[0]);
  }

  /** @param {Choice} choice */
  take(choice) {
    this.#mark(choice);
    this.typist.confirmCell();
  }

  /** @param {Choice} choice */
  #mark(choice) {
    const sense = this.senseOf(choice);
    this.typist.mark(choice.label, sense && [sense.entry, sense.number]);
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
