/** Completes a colleague's name after an @ in a text box. */

import { button, fill, h } from "../view/dom.js";
import { composing, keyName } from "../input/keys.js";

const SHOWN = 6;

/** @param {string} text */
const fold = (text) => text.normalize("NFKC").toLowerCase();

export class Mentions {
  element = h("div", { class: "mentions", role: "group", "aria-label": "People to mention" });
  /** @type {Promise<string[]> | null} */
  #names = null;
  /** @type {string[]} */
  #offered = [];
  #chosen = 0;

  /** @param {HTMLTextAreaElement} box @param {() => Promise<string[]>} fetchNames */
  constructor(box, fetchNames) {
    this.box = box;
    this.fetchNames = fetchNames;
    box.addEventListener("input", () => this.#suggest());
    box.addEventListener("keydown", (event) => this.#press(event));
  }

  close() {
    this.#offer([]);
  }

  /** What stands between an @ and the caret. */
  #begun() {
    return /(?<![\p{L}\p{N}])@([^@\n]{0,80})$/u.exec(this.box.value.slice(0, this.box.selectionStart))?.[1];
  }

  async #suggest() {
    if (this.#begun() === undefined) return this.close();
    const names = await (this.#names ??= this.fetchNames().catch(() => ((this.#names = null), [])));
    const begun = this.#begun();
    const fitting = begun === undefined ? [] : names.filter((name) => fold(name).startsWith(fold(begun)));
    const isWhole = fitting.length === 1 && fold(fitting[0]) === fold(begun ?? "");
    this.#offer(isWhole ? [] : fitting.slice(0, SHOWN));
  }

  /** @param {string[]} names */
  #offer(names, chosen = 0) {
    [this.#offered, this.#chosen] = [names, chosen];
    const choice = (/** @type {string} */ name, /** @type {number} */ n) =>
      button(h("bdi", {}, name), () => this.#take(name), { class: "small", "aria-current": n === chosen && "true" });
    fill(this.element, names.map(choice));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const count = this.#offered.length;
    const key = keyName(event);
    if (!count || composing(event)) return;
    if (key === "Enter" || key === "Tab") this.#take(this.#offered[this.#chosen]);
    else if (key === "ArrowDown") this.#offer(this.#offered, (this.#chosen + 1) % count);
    else if (key === "ArrowUp") this.#offer(this.#offered, (this.#chosen + count - 1) % count);
    else if (key === "Escape") this.close();
    else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** @param {string} name */
  #take(name) {
    const { box } = this;
    const caret = box.selectionStart;
    box.setRangeText(`${name} `, caret - (this.#begun()?.length ?? 0), caret, "end");
    box.focus();
    box.dispatchEvent(new Event("input"));
  }
}
