/** The cursor, and the text that is being typed at it until it becomes a step. No DOM here. */

import { Refusal } from "../core/state/refusal.js";
import { Signal } from "../core/state/signal.js";
import { isLabel, isTier, keyOf } from "./model/cells.js";
import { goesOn, likeliest, listed } from "./model/choices.js";
import { MISSING, escaped, glossBefore, parse } from "./model/notation.js";
import { INFIX } from "./model/sentence.js";

/** @import {Cell} from "./model/cells.js" @import {LabelTier} from "./model/sentence.js" */

export class Typist {
  /** @type {Cell} */
  cell = { word: 0, part: 0, row: "end" };
  /** Null until something is typed in this cell. @type {string | null} */
  text = null;
  /** The choice that will be taken in place of the text. @type {string | null} */
  marked = null;
  /** The sense of that choice, if it was picked with one. @type {import("./model/steps.js").SenseKey | undefined} */
  sense;
  /** @type {Signal} */
  moved = new Signal();
  /** `text` or `marked` changed. @type {Signal} */
  typed = new Signal();
  /** Whether the text has resegmented the word already. */
  #live = false;
  /** The line of labels that the person is writing, along which a space goes on. @type {LabelTier} */
  #line = "gloss";

  /** @param {import("./editor.js").GlossEditor} editor */
  constructor(editor) {
    this.editor = editor;
    editor.changed.on(({ cause, patch }) => {
      const { cells } = editor;
      const isHidden = cause === "display" && !cells.rows.includes(this.cell.row);
      if (cause === "load" || cause === "history" || cause === "adopt" || isHidden) this.#reset();
      if (!cells.labels.includes(this.#line)) this.#line = cells.labels[0];
      const changed = cause === "history" && patch?.find(({ path }) => path[1] === "words");
      const word = changed ? Number(changed.path[2] ?? changed.at) : this.cell.word;
      if (cause === "load") [this.cell, this.#line] = [cells.start(0), cells.labels[0]];
      else this.cell = word === this.cell.word ? cells.nearest(this.cell) : cells.start(word);
    });
  }

  get begun() {
    return this.text !== null || this.marked !== null;
  }

  /** Whether `-`, `=`, `~` and `<>` are boundaries in this cell's label. */
  get #divisible() {
    return isLabel(this.cell.row) && this.editor.setup.segmenting && !this.editor.cells.undivided(this.cell);
  }

  /** The cell's value as one would type it. */
  get written() {
    const value = this.editor.cells.value(this.cell);
    return this.#divisible ? escaped(value) : value;
  }

  /** Whether a space after this text is part of a label. @param {string} text */
  goesOn(text) {
    return isLabel(this.cell.row) && goesOn(this.editor.cells.rating(this.cell).options, text);
  }

  /** @param {Cell} cell */
  go(cell) {
    this.after(() => {
      this.#arrive(cell);
      this.#line = isLabel(this.cell.row) ? this.cell.row : this.editor.cells.labels[0];
    });
  }

  /** @param {Cell} cell */
  #arrive(cell) {
    this.cell = this.editor.cells.nearest(cell);
    this.moved.send();
  }

  /** @param {string | null} label @param {Typist["sense"]} [sense] */
  mark(label, sense) {
    [this.marked, this.sense] = [label, sense];
    this.typed.send();
  }

  /**
   * The field holds a new text. A gloss line can be typed or pasted as it is written: a boundary goes on to the next
   * morpheme, and a space to the next word.
   * @param {string} text
   * @param {"insert" | "delete" | "compose"} how
   */
  type(text, how) {
    if (how === "insert" && isTier(this.cell.row) && text.includes("\t")) this.editor.together(() => this.#spread(text.split("\t")));
    else if (how === "insert" && /\S\s+\S/.test(text) && this.text === null) this.editor.together(() => this.#enter(text, how));
    else this.#enter(text, how);
  }

  /** A tier's values may have spaces, so only the cells of a table go along its line. @param {string[]} values */
  #spread(values) {
    const { row } = this.cell;
    for (const value of this.editor.cells.withoutPunctuation(this.cell, values)) {
      if (this.cell.row !== row) return value.trim() && this.editor.refused.send(new Refusal(`There is no cell left for “${value.trim()}”.`));
      this.#set(value, false);
      if (this.commit() !== true) return;
      this.#arrive(this.editor.cells.beside(this.cell, 1));
    }
  }

  /** @param {string} text @param {"insert" | "delete" | "compose"} how */
  #enter(text, how) {
    const { editor } = this;
    const isPasted = how === "insert" && text.length > (this.text ?? "").length + 1;
    const isLine = isPasted && isLabel(this.cell.row) && /\S\s+\S/.test(text);
    let rest = isLine ? `${text.trim()} ` : isPasted && this.text === null ? text.trimStart() : text;
    while (how === "insert" && isLabel(this.cell.row)) {
      const left = isLine ? this.#beginWord(rest) : rest;
      if (!left) return this.typed.send();
      if (left !== rest) {
        rest = left;
        continue;
      }
      const marks = [...rest.matchAll(/\\.|[-=~<>\s]/gs)];
      const cut = marks.find((mark) => this.#separates(mark[0], rest.slice(0, mark.index)));
      if (!cut) break;
      if (cut.index || this.text !== null) this.#set(rest.slice(0, cut.index), !isLine && rest === text);
      rest = rest.slice(cut.index + 1).trimStart();
      this.#pass(cut[0]);
      if (!rest) return this.typed.send();
    }
    if (this.cell.row !== "end") this.#set(rest, how === "insert");
    else if (/[^\p{P}\s]/u.test(rest)) editor.refused.send(new Refusal(`There is no word left for “${rest.trim()}”.`));
    if (this.cell.row === "morphemes" && how !== "compose") this.#resegment(rest);
    this.typed.send();
  }

  /** Forget what was typed. */
  cancel() {
    if (this.#live) this.editor.travel("undo");
    this.#reset();
    this.typed.send();
  }

  /**
   * Make a step of what was typed or chosen.
   * @returns {boolean | Promise<boolean>} whether it was taken; a promise if the server has to work it out
   */
  commit() {
    if (!this.begun) return true;
    const { editor, cell, marked } = this;
    const { word, part, row } = cell;
    const text = (marked ?? this.text ?? "").trim();
    if (row === "text") return this.#respell(text);
    const { options } = editor.cells.rating(cell);
    const note = {
      shown: editor.cells.value(cell),
      typed: this.text,
      rank: options.findIndex((o) => o.label === text),
    };
    const [parts, again] = [this.#divisible && marked === null ? parse(text) : null, this.#live];
    let taken = true;
    if (row === "morphemes") taken = editor.apply({ type: "segment", word, text }, { again, note });
    else if (isTier(row)) taken = editor.apply({ type: "tier", ...cell, value: text }, { note });
    else if (editor.cells.undivided(cell)) taken = editor.apply({ type: "gloss", word, text }, { note });
    else if (row === "gloss" && parts && parts.length > 1) {
      taken = editor.apply({ type: "gloss", word, text: glossBefore(editor.cells.words[word], part) + text }, { note });
    } else if (isLabel(row)) {
      const value = text === MISSING ? "" : parts?.length === 1 ? parts[0].form : text;
      taken = editor.apply({ type: "label", word, part, tier: row, value, ...(this.sense && { sense: this.sense }) }, { note });
    }
    if (taken) this.#reset();
    this.typed.send();
    return taken;
  }

  /** Do something once what was typed has become a step. @param {() => unknown} action */
  after(action) {
    const taken = this.commit();
    return taken instanceof Promise ? taken.then((done) => done && action()) : taken && action();
  }

  /** Confirm this cell alone, and go to the next one. */
  confirmCell() {
    const { cells } = this.editor;
    if (!this.begun && (cells.isGuess(this.cell) || cells.state(this.cell) === "stale")) this.marked = cells.value(this.cell);
    if (this.commit() !== true) return;
    const { cell } = this;
    if (cell.row === "morphemes") this.go(this.editor.cells.start(cell.word));
    else this.#arrive(this.editor.cells.beside(cell, 1));
  }

  /**
   * Confirm the word and go to the next.
   * @param {boolean} thorough whether to stop at a gap further on in the word, and at the tag of a gloss that is new
   * for its morpheme. A space never does, since the next word's label may follow it
   */
  confirmWord(thorough = false) {
    const { editor, cell } = this;
    if (cell.row === "end") return;
    if (cell.row === "morphemes" || isTier(cell.row)) return this.confirmCell();
    if (cell.row === "text") return this.after(() => this.go(editor.cells.start(cell.word)));
    if (!thorough && this.#isPunctuation(this.text ?? "")) return this.cancel();
    const [before, old, isTyped] = [editor.draft, editor.cells.value(cell), this.begun];
    if (!this.commit()) return;
    const { cells } = editor;
    const own = cells.labels.flatMap((tier) => cells.of(cell.word, tier));
    const later = own.slice(own.findIndex((other) => keyOf(other) === keyOf(this.cell)) + 1);
    const value = cells.value(this.cell);
    const fresh =
      value !== old && !cells.rating(this.cell).options.some(({ label, count }) => count && label === value);
    const untried = (/** @type {Cell} */ other) => fresh && other.part === cell.part && cells.isGuess(other);
    const gap = thorough && later.find((other) => cells.state(other) === "empty" || untried(other));
    if (gap) return this.#confirmUpTo(gap, own, editor.draft !== before), this.#arrive(gap);
    // Whoever writes a line does not look at the morphemes that they have left out.
    const unseen = isTyped && !thorough && later.find((other) => other.part > cell.part && cells.state(other) === "doubt");
    // The tag on show was guessed for the gloss that has just been replaced.
    const outdated = cell.row === "gloss" && old !== value ? cell.part : null;
    if (unseen) this.#confirmUpTo(unseen, own.filter(({ part, row }) => part !== outdated || row === "gloss"), true);
    else editor.apply({ type: "confirm", word: cell.word, outdated }, { joined: editor.draft !== before });
    const next = editor.cells.start(cell.word + 1);
    if (thorough) this.go(next);
    else this.#arrive(editor.cells.of(next.word, this.#line)[0] ?? next);
  }

  /** @param {Cell} gap @param {Cell[]} own the word's labels @param {boolean} joined */
  #confirmUpTo(gap, own, joined) {
    const { editor } = this;
    for (const cell of own.slice(0, own.indexOf(gap))) {
      const { word, part, row } = cell;
      if (!isLabel(row) || !editor.cells.isGuess(cell)) continue;
      joined = editor.apply({ type: "label", word, part, tier: row, value: editor.cells.value(cell) }, { joined });
    }
  }

  /** Whether the cursor is on the first label of its word. */
  get #isAtWord() {
    return isLabel(this.cell.row) && keyOf(this.editor.cells.of(this.cell.word, this.cell.row)[0]) === keyOf(this.cell);
  }

  /** The punctuation next to the word at the cursor, or "". @param {number} by 1 or -1 */
  #punctuation(by) {
    const word = this.editor.cells.words[this.cell.word + by];
    return word?.punctuation ? word.form : "";
  }

  /** The cursor passes over the sentence's punctuation, so a line's own is no label. @param {string} item */
  #isPunctuation(item) {
    const isMark = /^\p{P}+$/u.test(item) && !/[?*_]/.test(item) && item !== this.editor.cells.words[this.cell.word].form;
    return this.#isAtWord && item !== "" && (isMark || item === this.#punctuation(-1));
  }

  /**
   * Deal with the first item of a pasted line, if it cannot go cell by cell.
   * @param {string} line @returns {string} what is left to enter
   */
  #beginWord(line) {
    const { editor, cell } = this;
    const [, item, rest] = /^(\S+)\s+(.*)$/s.exec(line) ?? [];
    if (!item || !this.#isAtWord || this.goesOn(item)) return line;
    if (this.#isPunctuation(item)) return rest;
    const [before, after] = [this.#punctuation(-1), this.#punctuation(1)];
    const bare = item.slice(item.startsWith(before) ? before.length : 0, after && item.endsWith(after) ? -after.length : undefined);
    if (bare && bare !== item) return `${bare} ${rest}`;
    // The morphemes that are left over must not lend the word their guesses.
    if (cell.row !== "gloss" || parse(item).length >= editor.cells.words[cell.word].morphemes.length) return line;
    this.#reset();
    editor.apply({ type: "gloss", word: cell.word, text: item });
    this.#arrive(editor.cells.start(cell.word + 1));
    return rest;
  }

  /** The morphemes of this cell and of the next in its word. */
  #neighbours() {
    const { cells } = this.editor;
    const { morphemes } = cells.words[this.cell.word];
    const next = cells.beside(this.cell, 1);
    return [morphemes[this.cell.part], next.word === this.cell.word ? morphemes[next.part] : undefined];
  }

  /** After a word's last gloss, a boundary begins a part too many. @param {string} mark @param {string} before */
  #separates(mark, before) {
    if (!mark.trim()) return !this.goesOn(before);
    if (!this.#divisible || mark.length > 1) return false;
    const [own, next] = this.#neighbours();
    if (mark === "<") return own?.boundary === INFIX || next?.boundary === INFIX;
    return mark === ">" ? own?.boundary === INFIX : next !== undefined || (!before && this.text === null);
  }

  /** A hyphen passes any boundary. Another mark is written down, so that the checks can object. @param {string} mark */
  #pass(mark) {
    if (!mark.trim()) return this.confirmWord();
    const [own, next] = this.#neighbours();
    if (mark === "<" && own?.boundary === INFIX) return this.#reset();
    const last = !next || (next.boundary !== INFIX && this.editor.cells.beside(this.cell, 1).part > this.cell.part);
    if (mark === ">" && last) return this.commit();
    this.confirmCell();
    const { word, part, row } = this.cell;
    if (row === "gloss" && next?.boundary && next.boundary !== INFIX && ["=", "~", next.boundary].includes(mark))
      this.editor.apply({ type: "mark", word, part, mark });
  }

  /** @param {string} text @param {boolean} complete */
  #set(text, complete) {
    if (text === this.text) return;
    [this.text, this.sense] = [text, undefined];
    const [{ cells }, { row }] = [this.editor, this.cell];
    if (complete && isTier(row)) this.marked = listed(cells.onTier(this.cell).tier.values, text.trim());
    else this.marked = complete && isLabel(row) ? likeliest(cells.rating(this.cell).options, text) : null;
  }

  /** The grid follows each boundary as it is typed or deleted. @param {string} text */
  #resegment(text) {
    const { editor, cell } = this;
    const parts = parse(text.trim());
    const marks = (/** @type {{boundary: string}[]} */ list) => list.map(({ boundary }) => boundary).join(" ");
    if (parts.some(({ form }) => !form) || marks(parts) === marks(editor.cells.words[cell.word].morphemes)) return;
    if (editor.apply({ type: "segment", word: cell.word, text: text.trim() }, { again: this.#live })) this.#live = true;
  }

  /** If the server cannot be asked, the text stays in its cell. @param {string} text */
  #respell(text) {
    const { editor, cell } = this;
    if (text === this.written) return (this.cancel(), true);
    return editor.rewrite({ type: "respell", word: cell.word, text });
  }

  #reset() {
    this.text = this.marked = null;
    this.sense = undefined;
    this.#live = false;
  }
}
