/** Small pop-ups at the place being edited: a picker of ranked values, and a prompt for a line of text. */

import { toast } from "./dialog.js";
import { byId, fill, h, percent, place } from "./dom.js";
import { composing, keyName } from "../input/keys.js";
import { NONE, filter } from "./options.js";
import { typeahead } from "../input/typeahead.js";

/** @import {Option} from "./options.js" */

const MAX_ROWS = 40;
/** A longer description is cut short in its row, so the marked one is given in full below the list. */
const ROW_LETTERS = 30;

export const askToFinish = () => toast("Finish your choice with Enter first, or leave it with Esc.", "refusal");

/**
 * @param {string} title @param {HTMLInputElement} input @param {HTMLElement[]} content
 * @param {Record<string, () => void>} keys @param {(value: string | null) => void} done gets null if nothing was chosen
 * @param {() => string | null} [left] what counts as chosen when the focus goes elsewhere, or the page is left
 */
function popUp(title, input, content, keys, done, left = () => null) {
  const element = h(
    "dialog",
    { class: "picker", open: true, "aria-label": title },
    h("label", {}, h("span", {}, title), input),
    content,
  );
  const opener = /** @type {HTMLElement | null} */ (document.activeElement);
  const shown = new AbortController();
  /** @param {string | null} value */
  const close = (value, refocus = true) => {
    if (shown.signal.aborted) return;
    shown.abort();
    if (refocus) opener?.focus({ preventScroll: true });
    element.remove();
    done(value);
  };
  // It stays open while the user looks something up in another window.
  input.addEventListener("blur", ({ relatedTarget }) => document.hasFocus() && close(left(), !relatedTarget));
  for (const type of ["pagehide", "popstate"])
    addEventListener(type, () => left() !== null && close(left()), { capture: true, signal: shown.signal });
  element.addEventListener("mousedown", (event) => event.target !== input && event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const action = { Escape: () => close(null), "Shift+Enter": askToFinish, ...keys }[keyName(event)];
    if (!action || composing(event)) return;
    event.preventDefault();
    action();
  });
  document.body.append(element);
  input.focus({ preventScroll: true });
  return { element, close, signal: shown.signal };
}

const field = (attributes = {}) =>
  h("input", {
    type: "text",
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "data-waits": true,
    ...attributes,
  });

/**
 * One that `keeps` takes a changed text on a click elsewhere too, and when the page is left. With any other, the browser
 * asks before it leaves. One that `tabs` also ends with Tab or Shift+Tab.
 * @param {{title: string, anchor: DOMRect, value: string, hint?: string, wide?: boolean, keeps?: boolean, tabs?: boolean}} settings
 * @param {(value: string | null, by: number) => void} done `by` is 1 after Tab, and -1 after Shift+Tab
 */
export function prompt({ title, anchor, value, hint, wide = false, keeps, tabs }, done) {
  // A field has no line breaks, which an unchanged text must keep.
  const input = field({ value: value.replace(/\s*[\r\n]\s*/g, " ") });
  const opened = input.value;
  const text = () => (input.value === opened ? value : input.value);
  let by = 0;
  const leave = (/** @type {number} */ way) => () => ((by = way), close(text()));
  const { element, close, signal } = popUp(
    title,
    input,
    hint ? [h("p", { class: "hint" }, hint)] : [],
    { Enter: leave(0), ...(tabs && { Tab: leave(1), "Shift+Tab": leave(-1) }) },
    (chosen) => done(chosen, by),
    () => (keeps && text() !== value ? text() : null),
  );
  const showTyping = () => byId("saving").toggleAttribute("data-typing", !signal.aborted && text() !== value);
  input.addEventListener("input", showTyping);
  signal.addEventListener("abort", showTyping);
  if (!keeps) addEventListener("beforeunload", (event) => text() !== value && event.preventDefault(), { signal });
  element.classList.toggle("wide", wide);
  place(element, anchor);
  return input;
}

/**
 * Enter takes the marked row, which at first is the best value other than `current`. Until something is
 * typed, a digit takes that row. Any text can be given as a new `noun`, unless that is empty.
 * Where `explain` has something to say of a text, that is no new value but several known ones, and comes first.
 * Options that are still on their way are waited for by the key that chooses.
 * @param {{title: string, anchor: HTMLElement | DOMRect, options: Option[] | Promise<Option[]>, current?: string,
 * noun?: string, explain?: (text: string) => string}} settings
 * @param {(value: string | null) => void} done
 */
export function pick({ title, anchor, options: given, current, noun = "label", explain }, done) {
  /** @type {Option[]} */
  let options = [];
  /** @type {Promise<unknown> | null} */
  let coming = null;
  const list = h("ul", { id: "picker-options", role: "listbox", "aria-label": title, tabindex: "-1" });
  const input = field({
    role: "combobox",
    "aria-expanded": "true",
    "aria-controls": list.id,
    placeholder: noun ? `Type a ${noun}` : "Type to filter",
  });
  /** @type {Option[]} */
  let rows = [];
  let active = 0;
  const meaning = h("p", { class: "hint meaning" });
  let touched = false;
  const numbered = () => !input.value && !options.some(({ value }) => /^[1-9]/.test(value));

  /** @param {number} row */
  function mark(row) {
    active = row;
    fill(meaning, rows[active]?.description);
    [...list.children].forEach((item, n) => item.setAttribute("aria-selected", String(n === active)));
    if (touched) list.children[active]?.scrollIntoView({ block: "nearest" });
    if (rows[active]) input.setAttribute("aria-activedescendant", `picker-option-${active}`);
    else input.removeAttribute("aria-activedescendant");
  }

  /** @param {Option} option @param {number} n */
  function row({ value, description, probability, fresh }, n) {
    const chance = h("span", { class: "chance" }, probability !== undefined && percent(probability));
    chance.style.setProperty("--share", String(probability ?? 0));
    return h(
      "li",
      { id: `picker-option-${n}`, role: "option", class: value === current && "current", onclick: () => close(value) },
      h("span", { class: "digit", "aria-hidden": "true" }, numbered() && n < 9 && n + 1),
      h("bdi", { class: "value" }, value || NONE),
      h("span", { class: "description", title: description }, fresh ? `new ${noun}` : description),
      chance,
    );
  }

  function show() {
    const query = input.value.trim();
    rows = filter(options, query).slice(0, MAX_ROWS);
    if (query && noun && !rows.some(({ value }) => value === query)) {
      const description = explain?.(query);
      if (description) rows.unshift({ value: query, description });
      else rows.push({ value: query, fresh: true });
    }
    fill(list, rows.map(row));
    list.hidden = !rows.length;
    mark(query ? 0 : rows.findIndex(({ value }) => value !== current));
  }

  /** @param {number} by */
  const step = (by) => () => {
    touched = true;
    mark((active + by + rows.length) % rows.length);
  };
  const keys = {
    Enter: () => close(rows[active]?.value ?? null),
    ArrowDown: step(1),
    ArrowUp: step(-1),
    Tab: step(1),
    "Shift+Tab": step(-1),
  };
  input.addEventListener("keydown", (event) => {
    if (!coming || composing(event) || !(keyName(event) in keys || (numbered() && /^[1-9]$/.test(event.key)))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    typeahead.holdKey(event);
    typeahead.during(coming);
  });
  const { element, close } = popUp(title, input, [list, meaning], keys, done);
  input.addEventListener("keydown", (event) => {
    const chosen = /^[1-9]$/.test(event.key) && numbered() && !event.isComposing && rows[Number(event.key) - 1];
    if (!chosen) return;
    event.preventDefault();
    close(chosen.value);
  });
  input.addEventListener("input", () => {
    show();
    list.scrollTop = 0;
  });

  /** @param {Option[]} ranked */
  function offer(ranked) {
    options = ranked;
    coming = null;
    element.classList.toggle(
      "described",
      options.some(({ description }) => description),
    );
    meaning.hidden = options.every(({ description = "" }) => description.length <= ROW_LETTERS);
    show();
    place(element, anchor);
  }
  offer(Array.isArray(given) ? given : []);
  if (!Array.isArray(given)) coming = given.then(offer, (error) => (offer([]), Promise.reject(error)));
}
