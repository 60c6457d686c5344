/**
 * The tree as bracket text. Typing changes the drawing as soon as the text is a tree; until then the error is marked.
 */

import { apiError } from "../../core/api.js";
import { button, fill, h } from "../../core/dom.js";

const DELAY = 350;

export class TextPanel {
  id = "text";
  title = "Text";
  #area = h("textarea", {
    "aria-label": "Bracket text",
    "aria-describedby": "text-problem",
    spellcheck: "false",
    dir: "ltr",
  });
  /** Lies under the text area with the same text, to carry the mark. */
  #mirror = h("pre", { inert: true, dir: "ltr" });
  #problem = h("div", { id: "text-problem", role: "status" });
  element = h(
    "div",
    { class: "stack brackets" },
    h("div", { class: "sheets" }, this.#mirror, this.#area),
    this.#problem,
  );
  /**
   * While the text is the user's own: the draft that it was read from, and the last one made from it.
   * Every attempt is compared with the first, so half-typed labels leave no locks behind.
   * @type {{first: import("../model/outline.js").Draft, last: import("../model/outline.js").Draft} | null}
   */
  #typing = null;
  #timer = 0;
  #faulty = false;
  /** @type {Promise<void>} */
  #reading = Promise.resolve();

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
    this.#area.addEventListener("input", () => {
      const { draft } = workspace.editor;
      this.#typing ??= { first: draft, last: draft };
      fill(this.#mirror);
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.flush(), DELAY);
    });
    this.#area.addEventListener("scroll", () => this.#mirror.scrollTo(this.#area.scrollLeft, this.#area.scrollTop));
    this.#area.addEventListener(
      "blur",
      async () => (await this.flush()) && document.activeElement !== this.#area && this.#reset(),
    );
  }

  focus() {
    this.#area.focus();
  }

  update() {
    const { editor, shell } = this.workspace;
    this.#area.readOnly = !shell.writable;
    if (this.#typing?.last !== editor.draft) this.#reset();
  }

  /** Read what has been typed. Resolves to whether the drawing now agrees with the text. */
  async flush() {
    if (this.#timer) this.#reading = this.#reading.then(() => this.#read());
    clearTimeout(this.#timer);
    this.#timer = 0;
    await this.#reading;
    return !this.#faulty || this.#typing?.last !== this.workspace.editor.draft;
  }

  #reset() {
    const { text } = this.workspace.editor.view;
    this.#typing = null;
    this.#faulty = false;
    if (this.#area.value !== text) this.#area.value = text;
    this.#clearError();
  }

  /** @param {number} offset */
  #goTo(offset) {
    this.#area.focus();
    this.#area.setSelectionRange(offset, offset);
    this.#area.scrollTop = (this.#mirror.querySelector("mark")?.offsetTop ?? 0) - this.#area.clientHeight / 2;
  }

  #clearError() {
    this.#area.removeAttribute("aria-invalid");
    fill(this.#mirror);
    fill(this.#problem, h("p", { class: "hint" }, "What you change here is locked. Esc returns to the drawing."));
  }

  async #read() {
    const { editor } = this.workspace;
    const typing = this.#typing;
    const text = this.#area.value;
    const current = () => typing === this.#typing && typing?.last === editor.draft && text === this.#area.value;
    if (!typing) return;
    try {
      const view = await editor.ask("parse-text", { draft: typing.first, text });
      if (!current()) return;
      editor.adopt(view, "edit", { step: { type: "text", text } }, typing.last !== typing.first);
      typing.last = editor.draft;
      this.#faulty = false;
      this.#clearError();
    } catch (error) {
      if (current()) this.#showError(apiError(error), text);
    }
  }

  /** @param {import("../../core/api.js").ApiError} error @param {string} text */
  #showError({ message, detail }, text) {
    const offset = detail?.offset;
    this.#faulty = true;
    this.#area.setAttribute("aria-invalid", "true");
    this.workspace.shell.log.record("refusal", { step: { type: "text", text }, message });
    const show = offset !== undefined && button("Go to the error", () => this.#goTo(offset), { class: "small" });
    const choices = h(
      "div",
      { class: "row" },
      show,
      button("Restore the text", () => this.#reset(), { class: "small" }),
    );
    fill(this.#problem, h("div", { class: "notice danger stack" }, `${message} The tree is unchanged.`, choices));
    if (offset === undefined) return;
    const faulty = /^(\(?[^\s()]+|\S)?/.exec(text.slice(offset))?.[0] ?? "";
    fill(this.#mirror, text.slice(0, offset), h("mark", {}, faulty || " "), text.slice(offset + faulty.length), "\n");
    this.#mirror.scrollTo(this.#area.scrollLeft, this.#area.scrollTop);
  }
}
