/** The words of the open sentence, each a block of aligned cells. The blocks wrap like words in a paragraph. */

import { direction } from "../../core/view/direction.js";
import { byId, fill, h, refill, update } from "../../core/view/dom.js";
import { isOfMorphemes, isTier, keyOf } from "../model/cells.js";
import { hosts, spelled, unescaped } from "../model/notation.js";
import { INFIX } from "../model/sentence.js";
import { SOURCES, mark, marksAround, typeset } from "./print.js";

/** @import {Cell, Row} from "../model/cells.js" */

/** So many letters of a value surely fit in a cell. */
const LONG = 24;
const FLASH = [
  { backgroundColor: "var(--change-soft)", offset: 0 },
  { backgroundColor: "var(--change-soft)", offset: 0.5 },
];

/** @param {HTMLElement} element @returns {Cell} */
export function cellOf(element) {
  const [word, part, ...row] = String(element.dataset.cell).split(":");
  return { word: Number(word), part: Number(part), row: /** @type {Row} */ (row.join(":")) };
}

/** @param {Row} row */
export const classOf = (row) => (isTier(row) ? "row-tier" : `row-${row}`);

/** The marks of the kinds of problem that are no fault. @type {Record<string, string>} */
const MILD = { abbreviation: "unlisted", unlisted: "unlisted", warning: "warned", stale: "", entry: "warned" };

export class Grid {
  element = byId("grid");
  #words = h("div", { class: "words" });
  #end = h("div", { class: "end" });
  #titles = h("div", { title: "Show, hide and order the lines" });
  /** What each block was last built from. @type {WeakMap<Element, string>} */
  #built = new WeakMap();

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor({ editor, typist, predictor }) {
    this.editor = editor;
    this.typist = typist;
    this.predictor = predictor;
    this.#words.append(this.#end);
    this.element.append(this.#words);
    editor.changed.on(({ cause, marked = [] }) => {
      if (cause === "load" || cause === "adopt") this.#words.replaceChildren(this.#end);
      this.#draw(cause === "model");
      if (!this.#titles.isEqualNode(byId("row-titles").firstChild)) this.#entitle();
      for (const key of marked) this.find(key)?.animate(FLASH, 1400);
    });
    typist.moved.on(() => this.#mark());
    new ResizeObserver(() => this.#entitle()).observe(this.element);
  }

  get rtl() {
    return this.element.dir === "rtl";
  }

  /** The elements of a cell. A segmentation has one for each morpheme. @param {string} key @returns {HTMLElement[]} */
  findAll(key) {
    return /** @type {HTMLElement[]} */ ([...this.#words.querySelectorAll(`[data-cell="${CSS.escape(key)}"]`)]);
  }

  /** @param {string} key */
  find(key) {
    return this.findAll(key).at(0);
  }

  /** @param {number} word */
  block(word) {
    return /** @type {HTMLElement} */ (this.#words.children[word]);
  }

  /** @param {boolean} steady whether the cursor must stay where it is: the words up to it then keep their widths */
  #draw(steady) {
    const { editor } = this;
    const { words, rows, end } = editor.cells;
    const dir = direction(words.map(({ form }) => form));
    for (const element of [this.element, this.element.parentElement]) if (element) update(element, "dir", dir);
    const titles = rows.map((row) => h("span", { class: classOf(row), "data-row": row }, h("bdi", {}, editor.title(row))));
    fill(this.#titles, titles);
    while (this.#words.children.length > words.length + 1) this.#end.previousElementSibling?.remove();
    while (this.#words.children.length <= words.length) this.#end.before(h("div", { class: "word" }));
    const stale = words
      .map((_, n) => ({ n, block: this.block(n), source: this.#source(n) }))
      .filter(({ block, source }) => this.#built.get(block) !== source);
    const widths = stale.map(
      ({ n, block }) => steady && n < this.typist.cell.word && block.getBoundingClientRect().width,
    );
    stale.forEach(({ n, block, source }, k) => {
      block.style.width = widths[k] ? `${widths[k]}px` : "";
      block.classList.toggle("punctuation", words[n].punctuation);
      this.#built.set(block, source);
      fill(block, this.#word(n));
    });
    refill(this.#end, h("span", { class: "cell", "data-cell": keyOf(end), title: "Accept the sentence" }));
    this.#mark();
  }

  /** Tiers cannot be told apart by their looks, so their titles are repeated wherever the words wrap. */
  #entitle() {
    const blocks = this.editor.cells.rows.some(isTier) ? [...this.#words.querySelectorAll(".word")] : [];
    const tops = new Set(blocks.map((block) => Math.round(block.getBoundingClientRect().top)));
    refill(byId("row-titles"), Array.from({ length: tops.size || 1 }, () => this.#titles.cloneNode(true)));
  }

  /** All that a word's block shows. @param {number} word */
  #source(word) {
    const { cells } = this.editor;
    const look = (/** @type {Cell} */ cell) => [cells.state(cell), cells.source(cell), cells.remarks(cell), isTier(cell.row) && cells.value(cell)];
    const rows = cells.rows.map((row) => [row, cells.tiers.get(row)?.language, cells.of(word, row).map(look)]);
    return JSON.stringify([cells.words[word], rows, cells.shown[word].prefixes]);
  }

  /** Give the words that were held to their old widths the room that they need. */
  relax() {
    for (const block of this.#words.querySelectorAll(".word[style]")) block.removeAttribute("style");
  }

  #mark() {
    for (const element of this.#words.querySelectorAll(".here, .unseen")) element.classList.remove("here", "unseen");
    this.block(this.typist.cell.word)?.classList.add("here");
    for (const key of this.predictor.unseen) this.find(key)?.classList.add("unseen");
  }

  /** @param {Cell} cell @param {import("../../core/view/dom.js").Child[]} content */
  #cell(cell, content, attributes = {}) {
    const { cells } = this.editor;
    const problems = cells.remarks(cell);
    const marks = problems.map(({ kind }) => MILD[kind] ?? "faulty");
    const faulty = marks.includes("faulty") ? "faulty" : [...new Set(marks)].join(" ");
    const source = cells.source(cell);
    const told = [...problems.map(({ message }) => message), ...(source === undefined ? [] : [`A guess ${SOURCES[source]}`])];
    return h(
      "bdi",
      {
        class: `cell ${cells.state(cell)} ${faulty}`.trim(),
        "data-cell": keyOf(cell),
        title: told.join("\n") || undefined,
        "data-source": cell.row === "gloss" && source,
        ...attributes,
      },
      content,
    );
  }

  /** A long value is cut short. @param {Cell} cell */
  #onTier(cell) {
    const { tier, text } = this.editor.cells.onTier(cell);
    const element = this.#cell(cell, tier.follows === "gloss" ? typeset(text) : [text], { lang: tier.language || undefined });
    if (text.length > LONG) element.title = [text, element.title].join("\n").trim();
    return element;
  }

  /** @param {number} word */
  #word(word) {
    const { cells, shell } = this.editor;
    const { form, morphemes, punctuation } = cells.words[word];
    const groups = hosts(morphemes);
    let offset = 0;
    const prefixes = groups.map(([host]) => cells.shown[word].prefixes[host]);

    /** @param {Row} row @param {number[]} group @param {number} n */
    const column = (row, group, n) => {
      const marks = groups.map(([host]) => (row === "gloss" && morphemes[host].gloss_boundary) || morphemes[host].boundary);
      const [before, after] = marksAround(marks, prefixes, n);
      if (!isOfMorphemes(row)) {
        const [text, start] = [spelled(morphemes, group), offset + marks[n].length];
        offset = start + text.length;
        return [before, this.#cell({ word, part: 0, row }, [unescaped(text)], { "data-offset": start }), after];
      }
      const labels = cells.of(word, row).filter(({ part }) => group.includes(part));
      // A tier has no boundaries. They keep their room, so that each value stands under its morpheme.
      if (isTier(row)) return [before, ...labels.map((cell) => this.#onTier(cell)), after];
      return [
        before,
        ...labels.flatMap((cell) => {
          const label = this.#cell(cell, typeset(cells.value(cell)));
          return morphemes[cell.part].boundary === INFIX ? [mark("<"), label, mark(">")] : [label];
        }),
        after,
      ];
    };

    /** @param {Row} row */
    const line = (row) => {
      const whole = { word, part: 0, row };
      if (row === "text") return h("div", { class: "row-text whole" }, this.#cell(whole, [form], { "data-offset": 0 }));
      if (punctuation || (isTier(row) && !isOfMorphemes(row)))
        return h("div", { class: `${classOf(row)} whole` }, cells.of(word, row).map((cell) => this.#onTier(cell)));
      if (cells.undivided(whole))
        return h("div", { class: "row-gloss whole" }, this.#cell(whole, typeset(unescaped(cells.value(whole)))));
      return groups.map((group, n) => h("div", { class: `${classOf(row)}${n ? "" : " first"}` }, column(row, group, n)));
    };

    const agree =
      !punctuation && shell.writable && h("span", { class: "agree", title: "Confirm the word", "aria-hidden": "true" });
    const content = h("div", { class: "rows", "data-word": word }, cells.rows.flatMap(line), agree);
    content.style.setProperty("--columns", String(groups.length || 1));
    return content;
  }
}
