/** One tier of the sentence or its text, under the grid: a field for each of its values. */

import { composing, keyName } from "../../core/input/keys.js";
import { equal } from "../../core/state/patch.js";
import { NOTE, keyOf } from "../../core/state/tiers.js";
import { button, fill, h } from "../../core/view/dom.js";
import { FOR_MANAGERS, mayEditTexts } from "../../core/view/text-tier.js";
import { languageOf } from "../model/tiers.js";

/** @import {Tier} from "../../../platform/openapi.js" @import {Attributes, Child} from "../../core/view/dom.js" */

/** @param {string} title @param {Child[]} content */
export const titled = (title, ...content) =>
  h("div", { class: "line" }, h("bdi", { class: "title", "aria-hidden": "true", title }, title), content);

/** A field that Enter and Escape leave. @param {string} value @param {Attributes} attributes @param {(key: string) => void} leave */
export function area(value, attributes, leave) {
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const key = keyName(event);
    if (composing(event) || (key !== "Enter" && key !== "Escape")) return;
    event.preventDefault();
    leave(key);
  };
  return h("textarea", { rows: "1", dir: "auto", onkeydown, ...attributes }, value);
}

export class TierLine {
  /** The values that the fields stand for. @type {string[] | null} */
  #values = null;
  #isTyped = false;

  /**
   * @param {Tier} tier @param {import("../../core/shell.js").Shell} shell
   * @param {(anchor: Element) => void} ask for a translation's language, or for the value of a whole text
   */
  constructor(tier, shell, ask) {
    this.tier = tier;
    this.shell = shell;
    this.ask = ask;
    this.element = h("div", { class: "lines", "data-tier": keyOf(tier), oninput: () => (this.#isTyped = true) });
  }

  get #fields() {
    return /** @type {(HTMLTextAreaElement | HTMLSelectElement)[]} */ ([...this.element.querySelectorAll("textarea, select")]);
  }

  /** Few sentences have notes, so these take no room until there is one. @param {string[]} values @param {boolean} loaded */
  show(values, loaded) {
    if (!loaded && equal(values, this.#values)) return;
    [this.#values, this.#isTyped] = [values, false];
    const isOffered = this.shell.editable && this.tier.name !== NOTE.name && (this.tier.level !== "text" || mayEditTexts());
    fill(this.element, (values.length || !isOffered ? values : [""]).map((value) => this.#row(value)));
  }

  /** The values in the fields, if they have been typed in since the last time. */
  take() {
    if (!this.#isTyped) return null;
    this.#isTyped = false;
    return (this.#values = this.#fields.map(({ value }) => value.trim()).filter(Boolean));
  }

  /** @param {boolean} fresh whether to go to a further value, and not to the first */
  focus(fresh) {
    const isFull = fresh ? this.#fields.at(-1)?.value !== "" : !this.#fields.length;
    if (isFull) this.element.append(this.#row(""));
    const field = this.#fields.at(fresh ? -1 : 0);
    field?.focus();
    if (field instanceof HTMLTextAreaElement) field.setSelectionRange(field.value.length, field.value.length);
  }

  /** @param {string} value */
  #row(value) {
    const { tier, shell } = this;
    const isTranslation = languageOf(tier) !== null;
    const kind = isTranslation ? "translation" : tier.name === NOTE.name ? "note" : "value";
    const attributes = { class: kind, "aria-label": tier.title, lang: tier.language || undefined };
    if (tier.level === "text") return this.#ofText(value, attributes);
    const placeholder = isTranslation && shell.editable && "Add a free translation";
    const field = tier.values.length
      ? this.#list(value, attributes)
      : area(value, { ...attributes, placeholder, readonly: !shell.editable, spellcheck: String(!tier.is_metadata) }, shell.rest);
    const small = { class: "quiet small" };
    const language = button("Language", () => (field.focus(), this.ask(language)), { ...small, title: "Say what language this is in" });
    const another = button("Add another", () => this.focus(true), small);
    return titled(tier.title, field, shell.editable && isTranslation && language, shell.editable && tier.is_repeated && another);
  }

  /** It is not edited in one sentence. @param {string} value @param {Attributes} attributes */
  #ofText(value, attributes) {
    const mayEdit = this.shell.editable && mayEditTexts();
    const edit = () => (field.focus(), this.ask(field));
    const title = mayEdit ? undefined : FOR_MANAGERS;
    const field = area(value, { ...attributes, readonly: true, title, ondblclick: mayEdit ? edit : undefined }, (key) =>
      mayEdit && key === "Enter" ? edit() : this.shell.rest(),
    );
    return titled(this.tier.title, field, mayEdit && button("Change for the whole text", edit, { class: "quiet small" }));
  }

  /** A value that a file has brought stays among the choices. @param {string} value @param {Attributes} attributes */
  #list(value, attributes) {
    const options = [...new Set(["", ...this.tier.values, value])].map((one) => h("option", { value: one, selected: one === value }, one));
    const onkeydown = (/** @type {KeyboardEvent} */ event) =>
      ["Enter", "Escape"].includes(keyName(event)) && (event.preventDefault(), this.shell.rest());
    return h("select", { ...attributes, dir: "auto", disabled: !this.shell.editable, onkeydown }, options);
  }
}
