/**
 * The one text field of the grid. It lies over the cell at the cursor and is never replaced, so no key and no
 * composition of an input method is lost on the way from cell to cell.
 */

import { h, rewrite, update } from "../../core/view/dom.js";
import { typeahead } from "../../core/input/typeahead.js";
import { isOfMorphemes, isSpelled, isTier, keyOf } from "../model/cells.js";
import { begins } from "../model/choices.js";
import { classOf } from "./grid.js";
import { SOURCES } from "./print.js";

const SPOKEN = { plain: "", confirmed: "confirmed", guess: "guess", doubt: "uncertain guess", stale: "stale", empty: "", blank: "" };

export class Field {
  input = h("input", {
    id: "cell",
    type: "text",
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-controls": "choices",
    "aria-describedby": "checks",
    autocomplete: "off",
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: "false",
    size: "1",
    "data-waits": true,
  });
  composing = false;
  #sizer = h("span", { class: "sizer" }, this.input);
  #ghost = h("bdi", { class: "ghost", "aria-hidden": "true" });
  box = h("div", { id: "cursor" }, this.#sizer, this.#ghost);
  /** Whether a label is being edited letter by letter, and not replaced. */
  #opened = false;

  /** @param {import("../workspace.js").Workspace} workspace @param {import("./grid.js").Grid} grid */
  constructor({ editor, typist }, grid) {
    this.editor = editor;
    this.typist = typist;
    this.grid = grid;
    const { input } = this;
    grid.element.append(this.box);
    input.readOnly = !editor.shell.writable;
    input.addEventListener("compositionstart", () => (this.composing = true));
    input.addEventListener("compositionend", ({ data }) => {
      this.composing = false;
      if (typeahead.active) typeahead.holdText(data);
      this.#read("insert");
    });
    input.addEventListener("input", (event) => {
      const { inputType = "" } = /** @type {InputEvent} */ (event);
      this.#read(this.composing ? "compose" : inputType.startsWith("delete") ? "delete" : "insert");
    });
    // What is typed stays, with its caret, while the person listens, pauses or looks something up.
    input.addEventListener("focus", () => this.show());
    typist.moved.on(() => {
      this.#opened = false;
      grid.relax();
      this.show(true);
      if (editor.shell.keymap.input === "keyboard") this.box.scrollIntoView({ block: "nearest", inline: "nearest" });
    });
    typist.typed.on(() => this.show());
    editor.changed.on(({ cause }) => {
      if (cause === "load") this.#opened = false;
      this.show(cause === "load");
    });
    new ResizeObserver(() => this.#place()).observe(grid.element);
  }

  /** Whether there is a caret to move. A label that is not being edited is replaced by typing. */
  get open() {
    const { cell, text } = this.typist;
    return cell.row !== "end" && (isSpelled(cell.row) || this.#opened || text !== null);
  }

  /** @param {number} [offset] of the caret, if not at the end */
  edit(offset = this.input.value.length) {
    this.#opened = true;
    this.show();
    this.input.setSelectionRange(offset, offset);
  }

  /** Whether the field needs this key for its own text. @param {string} key */
  needs(key) {
    const { selectionStart: start, selectionEnd: end, value } = this.input;
    if (key === "Space" && isTier(this.typist.cell.row)) return this.open;
    if (key === "Space") return this.typist.cell.row === "text" || this.typist.goesOn(this.typist.text ?? "");
    if (!this.open) return false;
    if (key === "Home" || key === "End") return true;
    if (key !== "ArrowLeft" && key !== "ArrowRight") return false;
    return start !== end || start !== (this.#forward(key) ? value.length : 0);
  }

  /** @param {boolean} arrived whether the cell is another */
  show(arrived = false) {
    const { input, typist, editor } = this;
    const { cell, text, marked } = typist;
    if (!this.composing || (arrived && !typeahead.active)) {
      const value = text ?? typist.written;
      if (arrived || (text !== null && text !== input.value)) input.value = value;
      else rewrite(input, value);
      // Some browsers give the focus to a field whose selection is set.
      if (document.activeElement === input && (arrived || !this.open))
        input.setSelectionRange(this.open ? value.length : 0, value.length);
    }
    const typed = this.open ? input.value : "";
    const rest =
      marked && text && begins(marked, text) ? marked.slice(text.length) : marked && `${typed && " → "}${marked}`;
    this.#ghost.textContent = marked === typed ? "" : rest;
    this.#sizer.dataset.text = typed;
    const looks = [classOf(cell.row), this.open && "open", typist.begun && "begun"];
    this.box.className = looks.filter(Boolean).join(" ");
    update(input, "dir", isSpelled(cell.row) ? this.grid.element.dir : "auto");
    const language = editor.cells.tiers.get(cell.row)?.language;
    if (language) update(input, "lang", language);
    else input.removeAttribute("lang");
    this.box.dir = input.matches(":dir(rtl)") ? "rtl" : "ltr";
    const word = editor.cells.words[cell.word];
    const about = word && (isOfMorphemes(cell.row) ? word.morphemes[cell.part].form : word.form);
    const source = editor.cells.source(cell);
    const name = word
      ? [`${editor.title(cell.row)} of ${about}`, SPOKEN[editor.cells.state(cell)], source !== undefined && SOURCES[source]]
      : ["End of the sentence"];
    update(input, "aria-label", name.filter(Boolean).join(", "));
    input.dataset.at = keyOf(cell);
    this.#place();
  }

  /** @param {string} key */
  #forward(key) {
    return (key === "ArrowRight") !== this.input.matches(":dir(rtl)");
  }

  /** @param {"insert" | "delete" | "compose"} how */
  #read(how) {
    if (this.editor.shell.editable && !typeahead.active) this.typist.type(this.input.value, how);
    else this.show();
  }

  #place() {
    const { box, grid } = this;
    const covered = grid.findAll(keyOf(this.typist.cell));
    if (!covered.length) return;
    const frame = grid.element.getBoundingClientRect();
    const [first, last] = [covered[0], covered[covered.length - 1]].map((cell) => cell.getBoundingClientRect());
    Object.assign(box.style, {
      top: `${first.top - frame.top}px`,
      left: grid.rtl ? "" : `${first.left - frame.left}px`,
      right: grid.rtl ? `${frame.right - first.right}px` : "",
      height: `${first.height}px`,
      minWidth: `${Math.max(last.right - first.left, first.right - last.left)}px`,
    });
  }
}
