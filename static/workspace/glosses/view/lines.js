/** The lines that belong to the whole sentence: its transcription above the grid, and translations and notes below. */

import { direction } from "../../core/direction.js";
import { button, byId, fill, h, refill } from "../../core/dom.js";
import { composing, keyName } from "../../core/keymap.js";
import { equal } from "../../core/patch.js";
import { study } from "../../core/study.js";
import { textLine } from "../model/sentence.js";

/** @import {Tier} from "../model/sentence.js" */

/** Milliseconds without typing after which a translation or note becomes a step. */
const PAUSE = 500;

/** @param {Element} holder @param {string} selector */
const fields = (holder, selector) => /** @type {HTMLTextAreaElement[]} */ ([...holder.querySelectorAll(selector)]);

export class Lines {
  #unaligned = h("div", { class: "lines" });
  #problems = h("div", { class: "problems", role: "status" });
  #translations = h("div", { class: "lines" });
  #notes = h("div", { class: "lines" });
  #timer = 0;
  /** Whether the last step was made by the field that has the focus. */
  #continuing = false;
  /** The transcription as the draft last had it. */
  #line = "";

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor({ editor, shell }) {
    this.editor = editor;
    this.shell = shell;
    this.text = this.#area("Transcription", "", "text");
    this.text.addEventListener("blur", () => document.hasFocus() && this.#transcribe());
    this.text.disabled = study !== null;
    fill(byId("transcription"), this.#row("Text", this.text));
    fill(byId("lines"), this.#problems, this.#unaligned, this.#translations, this.#notes);
    for (const holder of [this.#translations, this.#notes]) {
      holder.addEventListener("input", () => {
        clearTimeout(this.#timer);
        this.#timer = window.setTimeout(() => this.flush(), PAUSE);
      });
      holder.addEventListener("focusout", () => {
        this.flush();
        this.#continuing = false;
      });
    }
    editor.changed.on(({ cause }) => this.#show(cause));
  }

  /** Make a step of what has been typed in the translations and notes. */
  flush() {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = 0;
    const { draft } = this.editor;
    this.editor.apply({ type: "lines", lines: this.#read() }, { joined: this.#continuing });
    this.#continuing ||= this.editor.draft !== draft;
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
    const translations = fields(this.#translations, "textarea").map(({ value }, n) => [
      languages[n].value.trim(),
      value.trim(),
    ]);
    const notes = fields(this.#notes, "textarea").map(({ value }) => value.trim());
    return { translations: translations.filter(([, text]) => text), notes: notes.filter(Boolean) };
  }

  #transcribe() {
    if (this.unsent && this.editor.editable) this.editor.rewrite({ type: "transcribe", text: this.text.value.trim() });
  }

  /** @param {import("../editor.js").Change["cause"]} cause */
  #show(cause) {
    const { editor } = this;
    const { sentence } = editor.draft;
    const { translations, notes, unaligned } = sentence;
    if (cause === "load" || cause === "rewrite" || this.#line !== textLine(sentence)) {
      this.text.value = this.#line = textLine(sentence);
      this.text.dir = this.#line ? direction([this.#line]) : "auto";
    }
    if (cause === "load" || (cause === "history" && !equal(this.#read(), { translations, notes }))) {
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
      this.#unaligned,
      unaligned.map(([tier, line]) => this.#loose(tier, line)),
    );
    refill(
      this.#problems,
      editor.problems.map(({ message }) => h("p", { dir: "auto" }, message)),
    );
  }

  /** Enter and Escape lead back to the grid. @param {string} name @param {string} value @param {string} kind */
  #area(name, value, kind, enter = () => {}) {
    const attributes = { rows: "1", dir: "auto", class: kind, "aria-label": name, readonly: !this.shell.writable };
    const area = h("textarea", { ...attributes, spellcheck: String(kind !== "text") }, value);
    area.addEventListener("keydown", (event) => {
      const key = keyName(event);
      if (composing(event) || (key !== "Enter" && key !== "Escape")) return;
      event.preventDefault();
      if (key === "Escape" && area === this.text) area.value = this.#line;
      this.shell.keymap.rest();
      if (key === "Enter") enter();
    });
    return area;
  }

  /** @param {string} title @param {import("../../core/dom.js").Child[]} content */
  #row(title, ...content) {
    return h("div", { class: "line" }, h("span", { class: "title", "aria-hidden": "true" }, title), content);
  }

  /** @param {string[]} pair */
  #translation([language, text]) {
    const area = this.#area("Translation", text, "translation");
    area.placeholder = this.shell.writable ? "Add a free translation" : "";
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

  /** An imported line with more or fewer items than there are words. @param {Tier} tier @param {string} line */
  #loose(tier, line) {
    const { editor, shell } = this;
    const align = () => void (editor.editable && editor.rewrite({ type: "align", tier, text: area.value }));
    const area = this.#area(`${editor.title(tier)} line that does not fit`, line, "text loose", align);
    const remove = () => {
      const unaligned = editor.draft.sentence.unaligned.filter(([name]) => name !== tier);
      shell.keymap.rest();
      editor.apply({ type: "lines", lines: { unaligned } });
    };
    const attributes = { class: "small", hidden: !shell.writable };
    const spread = button("Align", () => (shell.keymap.rest(), align()), attributes);
    return this.#row(editor.title(tier), area, spread, button("Remove", remove, attributes));
  }
}
