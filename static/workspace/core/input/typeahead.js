/**
 * Keeps what is typed while the page waits for something that the keys depend on, such as the next sentence, and plays
 * it when that is here. So a key does the same however slow the server is. Of the mouse, only commands and
 * clicks into a field are kept.
 */

import { toast } from "../view/dialog.js";
import { composing, isTextField, keyName } from "./keys.js";
import { Signal } from "../state/signal.js";

/** The browser's own keys, and those that are only half of one. */
const PASSING = /^(F5|F1[12]|Alt\+Arrow(Left|Right)|Mod\+(Shift\+)?[CFLNPRTVWX])$|(Shift|Control|Alt|AltGraph|Meta|Dead)$/;

/** The character that a key types, if any. @param {KeyboardEvent} event */
const textOf = ({ key, ctrlKey, metaKey, altKey }) =>
  [...key].length === 1 && !metaKey && (altKey ? !/[a-z]/i.test(key) : !ctrlKey) ? key : "";

/** @param {string} text */
const insert = (text) => isTextField(document.activeElement) && document.execCommand("insertText", false, text);

/** Press a key again. A browser does nothing of its own for such a key, so that is done here. @param {KeyboardEvent} event */
function press(event) {
  const target = document.activeElement ?? document.body;
  const init = Object.assign(event, { modifierAltGraph: event.getModifierState("AltGraph") });
  if (!target.dispatchEvent(new KeyboardEvent("keydown", init))) return;
  const key = keyName(event);
  if (target instanceof HTMLButtonElement && ["Enter", "Space"].includes(key)) target.click();
  if (!isTextField(target)) return;
  const [start, end, length] = [target.selectionStart ?? 0, target.selectionEnd ?? 0, target.value.length];
  const by = (key === "ArrowRight") !== target.matches(":dir(rtl)") ? 1 : -1;
  const beside = start === end ? Math.max(0, start + by) : by > 0 ? end : start;
  const caret = { Home: 0, End: length, ArrowLeft: beside, ArrowRight: beside }[key];
  const deletion = { Backspace: "delete", Delete: "forwardDelete" }[key];
  if (caret !== undefined) target.setSelectionRange(caret, caret);
  else if (key === "Mod+A") target.setSelectionRange(0, length);
  else if (deletion) document.execCommand(deletion);
  else if (textOf(event)) insert(event.key);
}

/**
 * Knows the elements of one kind in which people write. Of such a one it gives the way back, even once the page has
 * been drawn anew; that says whether the place takes keys now.
 * @typedef {(clicked: Element) => (() => boolean) | null} Place
 */

/** @type {Place} */
function textArea(clicked) {
  if (!clicked.matches("textarea")) return null;
  const namesakes = () => [...document.querySelectorAll("textarea")].filter(({ ariaLabel }) => ariaLabel === clicked.ariaLabel);
  const number = namesakes().findIndex((field) => field === clicked);
  return () => {
    const field = namesakes()[number];
    if (!field || field.readOnly) return false;
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
    return true;
  };
}

class Typeahead {
  /** `active` changed. @type {Signal} */
  changed = new Signal();
  /** Whether what happens now was asked for earlier. */
  playing = false;
  /** An editor adds its own. @type {Place[]} */
  places = [textArea];
  /** @type {Set<Promise<unknown>>} */
  #waits = new Set();
  /** @type {{text: string, play: () => unknown, dropped?: () => void, returns?: boolean}[]} */
  #held = [];
  #composing = false;
  #timer = 0;

  /** Whether new input has to wait its turn. */
  get active() {
    return !this.playing && (this.#waits.size > 0 || this.#held.length > 0);
  }

  /** Whether what comes next goes back to a sentence, and so needs none to be open. */
  get returns() {
    return this.#held[0]?.returns === true;
  }

  /**
   * @param {HTMLElement} page in which only buttons that run commands take a click meanwhile
   * @param {(item: number) => void} reopen goes back to a sentence, if it may
   */
  watch(page, reopen) {
    const on = (/** @type {string} */ type, /** @type {(event: any) => unknown} */ listener) =>
      addEventListener(type, listener, true);
    const swallow = (/** @type {Event} */ event) => (event.preventDefault(), event.stopImmediatePropagation());
    on("keydown", (event) => {
      if (!this.#concerns(event) || composing(event) || PASSING.test(keyName(event))) return;
      swallow(event);
      if (!event.repeat) this.holdKey(event);
    });
    on("beforeinput", (event) => {
      if (!this.#concerns(event) || !event.cancelable) return;
      swallow(event);
      if (event.data) this.holdText(event.data);
    });
    on("compositionstart", () => (this.#composing = true));
    on("compositionend", () => ((this.#composing = false), this.#schedule()));
    let barred = false;
    on("pointerdown", ({ target }) => {
      barred = this.active && page.contains(target) && !target.closest("[data-command]");
      if (!barred) return;
      // The click was on the sentence that is still on the screen, and what is typed in its field is about that one.
      const { open } = page.dataset;
      const enter = this.places.map((place) => place(target)).find(Boolean);
      if (enter) this.#held.push({ text: "", play: () => page.dataset.open === open || reopen(Number(open)), returns: true });
      this.hold(() => (page.dataset.open === open && enter?.()) || this.drop());
    });
    for (const type of ["pointerdown", "mousedown", "click", "dblclick"])
      on(type, (event) => barred && (type === "pointerdown" || event.detail > 0) && swallow(event));
  }

  /** @template T @param {Promise<T>} work */
  async during(work) {
    this.#waits.add(work);
    this.changed.send();
    try {
      return await work;
    } finally {
      this.#waits.delete(work);
      this.#schedule();
      this.changed.send();
    }
  }

  /** Resolves when what is waited for now has come. */
  ended() {
    return Promise.allSettled(this.#waits);
  }

  /** Resolves when the keys that are held now have been played or dropped. @returns {Promise<void>} */
  caughtUp() {
    return new Promise((resolve) => (this.#held.length ? this.#held.push({ text: "", play: resolve, dropped: resolve }) : resolve()));
  }

  /** @param {() => unknown} play @param {string} text that it types */
  hold(play, text = "") {
    if (this.playing) this.#held.unshift({ text, play });
    else this.#held.push({ text, play });
  }

  /** @param {KeyboardEvent} event */
  holdKey(event) {
    this.hold(() => press(event), textOf(event));
  }

  /** @param {string} text */
  holdText(text) {
    this.hold(() => insert(text), text);
  }

  /** What the keys were meant for has not come about. */
  drop() {
    const lost = this.#held.map(({ text }) => text).join("").trim();
    for (const { dropped } of this.#held.splice(0)) dropped?.();
    this.changed.send();
    if (lost) toast(`“${lost}” was not entered.`, "refusal", true);
  }

  /** A field whose text does not depend on the answer goes on taking keys. @param {Event} event */
  #concerns(event) {
    const target = /** @type {Element} */ (event.target);
    const isFree = isTextField(target) && !target.matches("[data-waits]") && !this.#held.length;
    return this.active && !isFree && !target.closest("dialog:modal");
  }

  /** Each gets a turn of its own, so that all that the one before has set off comes first. */
  #schedule() {
    this.#timer ||= window.setTimeout(() => {
      this.#timer = 0;
      if (this.#waits.size || this.#composing || !this.#held.length) return;
      this.playing = true;
      try {
        this.#held.shift()?.play();
      } finally {
        this.playing = false;
        this.#schedule();
        this.changed.send();
      }
    });
  }
}

export const typeahead = new Typeahead();
