/**
 * The tree as bracket text. Typing changes the drawing as soon as the text is a tree; until then the error is marked.
 */

import { apiError } from "../../core/saving/api.js";
import { toast } from "../../core/view/dialog.js";
import { button, fill, h, refill, rewrite } from "../../core/view/dom.js";
import { equal } from "../../core/state/patch.js";
import { typeahead } from "../../core/input/typeahead.js";

/** @import {TreeDraft} from "../../../platform/openapi.js" */

const DELAY = 350;

export class TextPanel {
  id = "text";
  title = "Text";
  #area = h("textarea", {
    "aria-label": "Bracket text",
    "aria-describedby": "text-problem",
    spellcheck: "false",
    dir: "ltr",
    "data-waits": true,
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
   * @type {{first: TreeDraft, last: TreeDraft, read: string} | null} `read` is the text of the last
   */
  #typing = null;
  #timer = 0;
  /** Why the text that was last read is not the tree. */
  #obstacle = "";
  /** @type {Promise<unknown>} */
  #reading = Promise.resolve();

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
    const { shell, editor, predictor } = workspace;
    const area = this.#area;
    area.addEventListener("input", () => {
      this.#typing ??= { first: editor.draft, last: editor.draft, read: editor.view.text };
      fill(this.#mirror);
      this.#keep();
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#flush(), DELAY);
    });
    area.addEventListener("scroll", () => this.#mirror.scrollTo(area.scrollLeft, area.scrollTop));
    area.addEventListener("focus", () => {
      predictor.letGo();
      this.update();
      if (this.#isBehind) shell.wait(() => predictor.latest().then(() => (predictor.letGo(), this.update(), !this.#isBehind)));
    });
    area.addEventListener("blur", () => document.hasFocus() && this.#finish());
  }

  /** The server writes the text, so it can be older than the draft. Typing in it then would bring back an old tree. */
  get #isBehind() {
    const { editor, predictor } = this.workspace;
    return !editor.current || predictor.pending;
  }

  /** Whether there is typing that the tree does not have. */
  get #isAhead() {
    return this.#typing?.last === this.workspace.editor.draft && this.#area.value !== this.#typing.read;
  }

  get #key() {
    return `text:${this.workspace.shell.queue.item?.id}`;
  }

  focus() {
    this.#area.focus();
  }

  /** Typing that had not become a tree before a reload is put back. */
  isUrgent() {
    const { editor, shell } = this.workspace;
    const kept = shell.queue.storage.get(this.#key);
    if (!kept || !shell.editable || !equal(kept.tree, editor.draft.tree)) return false;
    this.#typing = { first: editor.draft, last: editor.draft, read: "" };
    this.#area.value = kept.text;
    this.#flush();
    return true;
  }

  update() {
    const isTyped = this.#typing?.last === this.workspace.editor.draft;
    this.#area.readOnly = !this.workspace.shell.editable || (!isTyped && this.#isBehind);
    if (!isTyped) this.#reset();
  }

  async commit() {
    if (await this.#finish()) return true;
    this.workspace.shell.sidebar.show(this.id);
    toast(this.#obstacle, "refusal");
    return false;
  }

  /** End a spell of typing. Resolves to whether the drawing agrees with the text. */
  async #finish() {
    if (this.#isAhead) await typeahead.during(this.#flush());
    if (this.#isAhead) return false;
    if (document.activeElement !== this.#area) this.#typing = null;
    this.workspace.shell.changed.send();
    return true;
  }

  #flush() {
    clearTimeout(this.#timer);
    return (this.#reading = this.#reading.then(() => this.#read()));
  }

  #keep() {
    const { editor, shell } = this.workspace;
    if (this.#isAhead) shell.queue.storage.set(this.#key, { tree: editor.draft.tree, text: this.#area.value });
    else shell.queue.storage.remove(this.#key);
  }

  #reset() {
    const { editor, predictor } = this.workspace;
    const problem = this.#isBehind && predictor.problem;
    const wasTyped = this.#typing !== null;
    this.#typing = null;
    if (wasTyped) this.#keep();
    rewrite(this.#area, problem ? "" : editor.view.text);
    this.#area.ariaBusy = String(this.#isBehind);
    this.#clearError(problem ? `The text needs the server. ${problem}` : undefined);
  }

  /** @param {number} offset */
  #goTo(offset) {
    this.#area.focus();
    this.#area.setSelectionRange(offset, offset);
    this.#area.scrollTop = (this.#mirror.querySelector("mark")?.offsetTop ?? 0) - this.#area.clientHeight / 2;
  }

  #clearError(hint = "What you change here is locked. Esc returns to the drawing.") {
    this.#area.removeAttribute("aria-invalid");
    fill(this.#mirror);
    refill(this.#problem, h("p", { class: "hint" }, hint));
  }

  async #read() {
    const { editor } = this.workspace;
    const typing = this.#typing;
    const text = this.#area.value;
    const current = () => typing === this.#typing && typing?.last === editor.draft && text === this.#area.value;
    if (!typing || !this.#isAhead) return this.#clearError();
    try {
      const view = await editor.ask("parse-text", { draft: typing.first, text });
      if (!current()) return;
      editor.adopt(view, { step: { type: "text", text }, joined: typing.last !== typing.first });
      Object.assign(typing, { last: editor.draft, read: text });
      this.#keep();
      this.#clearError();
    } catch (error) {
      if (current()) this.#showError(apiError(error), text);
    }
  }

  /** @param {import("../../core/saving/api.js").ApiError} error @param {string} text */
  #showError({ message, detail, passing }, text) {
    const offset = detail?.offset;
    this.#obstacle = passing ? message : "The bracket text has an error. Mend it or restore it first.";
    this.#area.setAttribute("aria-invalid", "true");
    this.workspace.shell.log.record("refusal", { step: { type: "text", text }, message });
    const show = offset !== undefined && button("Go to the error", () => this.#goTo(offset), { class: "small" });
    const choices = h(
      "div",
      { class: "row" },
      show,
      passing && button("Try again", () => (this.focus(), this.#flush()), { class: "small" }),
      button("Restore the text", () => (this.#reset(), this.focus()), { class: "small" }),
    );
    fill(this.#problem, h("div", { class: "notice danger stack" }, `${message} The tree is unchanged.`, choices));
    if (offset === undefined) return;
    const faulty = /^(\(?[^\s()]+|\S)?/.exec(text.slice(offset))?.[0] ?? "";
    fill(this.#mirror, text.slice(0, offset), h("mark", {}, faulty || " "), text.slice(offset + faulty.length), "\n");
    this.#mirror.scrollTo(this.#area.scrollLeft, this.#area.scrollTop);
  }
}
