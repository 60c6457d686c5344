/** The lines that belong to the whole sentence: its transcription above the grid, and translations and notes below. */

import { direction } from "../../core/view/direction.js";
import { button, byId, fill, h, refill, rewrite, update } from "../../core/view/dom.js";
import { composing, keyName } from "../../core/input/keys.js";
import { equal } from "../../core/state/patch.js";
import { study } from "../../core/study.js";
import { typeahead } from "../../core/input/typeahead.js";
import { textLine } from "../model/sentence.js";

/** @import {LabelTier} from "../model/sentence.js" */

/** Milliseconds without typing after which a translation or note becomes a step. */
const PAUSE = 500;

/** @param {Element} holder @param {string} selector */
const fields = (holder, selector) => /** @type {HTMLTextAreaElement[]} */ ([...holder.querySelectorAll(selector)]);

export class Lines {
  #unaligned = h("div", { class: "lines" });
  #unentered = h("div", { class: "unentered", role: "status" });
  #problems = h("div", { class: "problems", role: "status" });
  #translations = h("div", { class: "lines" });
  #notes = h("div", { class: "lines" });
  #timer = 0;
  /** The step that the field with the focus has made, which further typing completes. @type {unknown} */
  #step;
  /** The draft's lines that the fields stand for. @type {unknown} */
  #shown;
  /** The transcription as the draft last had it. */
  #line = "";

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor({ editor, typist, shell }) {
    this.editor = editor;
    this.shell = shell;
    this.typist = typist;
    this.text = this.#area("Transcription", "", "text");
    this.text.dataset.waits = "";
    // The person has not finished with it while a dialog or another window has the focus.
    const isLeft = () => document.hasFocus() && !document.querySelector("dialog[open]");
    this.text.addEventListener("blur", () => isLeft() && this.#transcribe());
    this.text.disabled = study !== null;
    fill(byId("transcription"), this.#row("Text", this.text), this.#unentered);
    fill(byId("lines"), this.#problems, this.#unaligned, this.#translations, this.#notes);
    for (const holder of [this.text, byId("lines")]) holder.addEventListener("focusin", () => typist.commit());
    byId("lines").addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#flush(), PAUSE);
    });
    byId("lines").addEventListener("focusout", () => {
      this.#flush();
      this.#step = undefined;
    });
    addEventListener("pagehide", () => this.#flush(), true);
    editor.changed.on(({ cause, step }) => this.#show(cause === "load", step?.type === "transcribe"));
  }

  /** Make steps of all that has been typed here. */
  commit() {
    this.#flush();
    return this.#transcribe();
  }

  #flush() {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = 0;
    const { editor } = this;
    const [lines, { draft }] = [(this.#shown = this.#read()), editor];
    editor.apply({ type: "lines", lines }, { joined: this.#step !== undefined && this.#step === editor.steps.at(-1) });
    if (editor.draft !== draft) this.#step = editor.steps.at(-1);
  }

  /** Put back a transcription that was typed but not entered. @param {string} line */
  resume(line) {
    this.text.value = line;
    this.#showUnentered();
  }

  /** Whether the transcription in the field is not yet the draft's. */
  get unsent() {
    return this.text.value.trim() !== this.#line.trim();
  }

  /** Go to the first translation, or to a new line. @param {"translation" | "note"} kind */
  focus(kind, fresh = false) {
    const holder = kind === "note" ? this.#notes : this.#translations;
    const areas = fields(holder, "textarea");
    if (fresh ? areas.at(-1)?.value !== "" : !areas.length)
      holder.append(kind === "note" ? this.#note("") : this.#translation(["", ""]));
    const area = /** @type {HTMLTextAreaElement} */ (fields(holder, "textarea").at(fresh ? -1 : 0));
    area.focus();
    area.setSelectionRange(area.value.length, area.value.length);
  }

  #read() {
    const languages = fields(this.#translations, "input");
    const translations = fields(this.#translations, "textarea").map(
      ({ value }, n) => /** @type {[string, string]} */ ([languages[n].value.trim(), value.trim()]),
    );
    const notes = fields(this.#notes, "textarea").map(({ value }) => value.trim());
    const unaligned = fields(this.#unaligned, "textarea").map(
      ({ dataset, value }) => /** @type {[LabelTier, string]} */ ([dataset.tier, value.trim()]),
    );
    const filled = (/** @type {string[]} */ [, text]) => text;
    return { translations: translations.filter(filled), notes: notes.filter(Boolean), unaligned: unaligned.filter(filled) };
  }

  async #transcribe() {
    const step = { type: /** @type {const} */ ("transcribe"), text: this.text.value.trim() };
    const isEntered = !this.unsent || (await this.#rewrite(step));
    this.#showUnentered();
    return isEntered;
  }

  /**
   * A half-typed label comes first, while its word is still there. The click that has caused this waits for both.
   * @param {import("../editor.js").Rewriting} step
   */
  #rewrite(step) {
    return typeahead.during(Promise.resolve(this.typist.commit()).then((done) => done && this.editor.rewrite(step)));
  }

  #showUnentered() {
    const act = (/** @type {string} */ text, /** @type {() => unknown} */ action) =>
      button(text, () => (action(), this.shell.rest()), { class: "small" });
    const restore = () => (this.resume(this.#line), this.text.dispatchEvent(new Event("input")));
    const choices = [act("Enter it", () => this.#transcribe()), " ", act("Restore the old one", restore)];
    refill(this.#unentered, this.unsent && h("p", {}, "This transcription is not in the grid yet. ", choices));
  }

  /** @param {boolean} loaded @param {boolean} transcribed */
  #show(loaded, transcribed) {
    const { editor } = this;
    const { sentence } = editor.draft;
    const { translations, notes, unaligned } = sentence;
    const isTyped = this.unsent && !loaded && !transcribed;
    this.#line = textLine(sentence);
    if (!isTyped && (loaded || this.unsent)) rewrite(this.text, this.#line);
    update(this.text, "dir", this.#line ? direction([this.#line]) : "auto");
    this.text.readOnly = !this.shell.editable;
    if (!isTyped) this.#showUnentered();
    const shown = /** @type {Record<string, unknown>} */ (loaded ? {} : this.#shown);
    this.#shown = { translations, notes, unaligned };
    const loose = /** @type {[LabelTier, string][]} */ (unaligned);
    if (!equal(shown.unaligned, loose)) fill(this.#unaligned, loose.map(([tier, line]) => this.#loose(tier, line)));
    if (!equal([shown.translations, shown.notes], [translations, notes])) {
      fill(
        this.#translations,
        (translations.length ? translations : [["", ""]]).map((pair) => this.#translation(pair)),
      );
      fill(
        this.#notes,
        notes.map((note) => this.#note(note)),
      );
    }
    refill(
      this.#problems,
      editor.problems.map(({ kind, message }) => h("p", { class: kind === "warning" && kind, dir: "auto" }, message)),
    );
  }

  /** Enter and Escape lead back to the grid. @param {string} name @param {string} value @param {string} kind */
  #area(name, value, kind, enter = () => {}) {
    const attributes = { rows: "1", dir: "auto", class: kind, "aria-label": name, readonly: !this.shell.editable };
    const area = h("textarea", { ...attributes, spellcheck: String(kind !== "text") }, value);
    area.addEventListener("keydown", (event) => {
      const key = keyName(event);
      if (composing(event) || (key !== "Enter" && key !== "Escape")) return;
      event.preventDefault();
      if (key === "Escape" && area === this.text) (area.value = this.#line), area.dispatchEvent(new Event("input"));
      this.shell.rest();
      if (key === "Enter") enter();
    });
    return area;
  }

  /** @param {string} title @param {import("../../core/view/dom.js").Child[]} content */
  #row(title, ...content) {
    return h("div", { class: "line" }, h("span", { class: "title", "aria-hidden": "true" }, title), content);
  }

  /** @param {string[]} pair */
  #translation([language, text]) {
    const area = this.#area("Translation", text, "translation");
    area.placeholder = this.shell.editable ? "Add a free translation" : "";
    const attributes = {
      "aria-label": "Language of the translation",
      placeholder: "language",
      readonly: area.readOnly,
    };
    return this.#row(
      "Translation",
      area,
      h("input", { ...attributes, type: "text", class: "language", value: language }),
    );
  }

  /** @param {string} text */
  #note(text) {
    return this.#row("Note", this.#area("Note", text, "note"));
  }

  /** An imported line with more or fewer items than there are words. @param {LabelTier} tier @param {string} line */
  #loose(tier, line) {
    const { editor, shell } = this;
    const align = () => void (editor.shell.editable && this.#rewrite({ type: "align", tier, text: area.value }));
    const area = this.#area(`${editor.title(tier)} line that does not fit`, line, "text loose", align);
    area.dataset.tier = tier;
    const remove = () => {
      const unaligned = editor.draft.sentence.unaligned.filter(([name]) => name !== tier);
      shell.rest();
      editor.apply({ type: "lines", lines: { unaligned } });
    };
    const attributes = { class: "small", hidden: !shell.editable };
    const spread = button("Align", () => (shell.rest(), align()), attributes);
    return this.#row(editor.title(tier), area, spread, button("Remove", remove, attributes));
  }
}
