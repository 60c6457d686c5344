/** One table of commands serves keys, buttons and the help. */

import { button, h } from "./dom.js";

/**
 * @typedef {object} Command
 * @property {string} id
 * @property {string} title
 * @property {string[]} keys such as "g", "Shift+G", "Mod+Z", "ArrowUp" or "?"; Mod is Ctrl or ⌘
 * @property {(key: string) => unknown} run
 * @property {() => boolean} [enabled]
 * @property {string} [caption] how the help shows the keys, where a list of them would not do
 * @property {boolean} [repeats] whether holding the key runs it again
 * @typedef {{title: string, commands: Command[]}} Group
 */

const MAC = /Mac|iPhone|iPad/.test(navigator.platform);
/** @type {Record<string, string>} */
const CAPS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Delete: "Del",
  Mod: MAC ? "⌘" : "Ctrl",
};

/** Keys that a focused button, link or tab needs for itself. */
const NATIVE = ["Enter", "Space"];

/**
 * The key as commands name it. Under a non-Latin layout, letters go by their place on the keyboard.
 * @param {KeyboardEvent} event
 */
export function keyName(event) {
  const foreign = /^[\p{L}\p{M}]+$/u.test(event.key) && !/^[a-z]+$/i.test(event.key) && /^Key/.test(event.code);
  const key = foreign ? event.code.slice(3) : event.key === " " ? "Space" : event.key;
  const letter = /^[a-z]$/i.test(key);
  const altGraph = event.getModifierState("AltGraph") || (event.altKey && key.length === 1 && !letter);
  const modifiers = [
    (event.ctrlKey || event.metaKey) && !altGraph && "Mod",
    event.altKey && !altGraph && "Alt",
    event.shiftKey && (letter || key.length > 1) && "Shift",
  ].filter(Boolean);
  return [...modifiers, letter ? key[modifiers.length ? "toUpperCase" : "toLowerCase"]() : key].join("+");
}

/**
 * The key in an editor whose letters are text. Option types accents on a Mac, so Control stands for Alt there.
 * @param {KeyboardEvent} event
 */
export function typistKeyName(event) {
  if (/^Digit/.test(event.code) && keyName(event).startsWith("Mod+")) return `Mod+${event.code.slice(5)}`;
  if (!MAC || !/^Key/.test(event.code)) return keyName(event);
  return event.altKey ? event.key : event.ctrlKey ? keyName(event).replace("Mod", "Alt") : keyName(event);
}

/** Safari ends a composition before it reports the key that ended it. @param {KeyboardEvent} event */
export const composing = (event) => event.isComposing || event.keyCode === 229;

/** @param {string} key */
export const keyCaption = (key) =>
  (MAC ? key.replace(/^Alt(?=\+[A-Z]$)/, "Control") : key)
    .split(/\+(?=.)/)
    .map((part) => CAPS[part] ?? (part.length > 1 ? part : part.toUpperCase()))
    .join("+");

/** @param {string} key */
export const kbd = (key) => h("kbd", {}, keyCaption(key));

export class Keymap {
  /** @type {Group[]} */
  groups = [];
  /** @type {Map<string, Command>} */
  #commands = new Map();
  /**
   * While set, it takes every key first, and says whether it used it.
   * @type {((key: string, event: KeyboardEvent) => boolean) | null}
   */
  mode = null;
  /** The id of the command that ran before the present one. */
  previous = "";
  /** How the last command was given, for the log. @type {"keyboard" | "mouse"} */
  input = "keyboard";
  /** The key's name if it is meant for the commands, or "" if for the focused control. @param {KeyboardEvent} event */
  read = (event) =>
    /** @type {Element} */ (event.target).closest("textarea, select, input:not([type=checkbox])") ? "" : keyName(event);

  /**
   * @param {() => void} rest gives the focus back to the editor after a click on a button
   * @param {Set<string>} absent the commands that never run here, and that neither buttons nor the help show
   */
  constructor(rest, absent = new Set()) {
    this.rest = rest;
    this.absent = absent;
    addEventListener("keydown", () => (this.input = "keyboard"), true);
    addEventListener("pointerdown", () => (this.input = "mouse"), true);
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {Group[]} groups */
  add(...groups) {
    for (const { title, commands } of groups) {
      this.groups.push({ title, commands: commands.filter(({ id }) => !this.absent.has(id)) });
      for (const command of commands)
        this.#commands.set(command.id, this.absent.has(command.id) ? { ...command, enabled: () => false } : command);
    }
  }

  /** @param {string} id */
  get(id) {
    const command = this.#commands.get(id);
    if (!command) throw new Error(`There is no command ${id}.`);
    return command;
  }

  /** @param {string} id @param {string} key */
  run(id, key = "") {
    const command = this.get(id);
    if (command.enabled?.() === false) return;
    command.run(key);
    this.previous = id;
  }

  /**
   * A button that runs a command and shows its key.
   * @param {string} id
   * @param {import("./dom.js").Child} [text]
   * @param {Record<string, unknown>} [attributes]
   */
  button(id, text, attributes = {}) {
    const { title, keys, enabled } = this.get(id);
    const press = () => {
      this.rest();
      this.run(id);
    };
    const key = keys.length > 0 && h("kbd", { "aria-hidden": "true" }, keyCaption(keys[0]));
    return button([text ?? title, key], press, {
      title: key ? `${title} (${key.textContent})` : title,
      class: "command",
      "data-command": id,
      disabled: enabled?.() === false,
      hidden: this.absent.has(id),
      ...attributes,
    });
  }

  /** Grey out the buttons whose commands cannot run now. */
  refresh() {
    for (const element of document.querySelectorAll("button[data-command]")) {
      element.toggleAttribute("disabled", this.get(element.getAttribute("data-command") ?? "").enabled?.() === false);
    }
  }

  /** The command that a key would run now. @param {string} key */
  find(key) {
    return [...this.#commands.values()].find(({ keys, enabled }) => keys.includes(key) && enabled?.() !== false);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.defaultPrevented || composing(event) || target.closest("dialog")) return;
    const key = this.read(event);
    if (!key || (NATIVE.includes(key) && target.closest("button, a, summary, [type=checkbox]"))) return;
    if (this.mode?.(key, event)) return event.preventDefault();
    const command = this.find(key);
    if (!command) return;
    event.preventDefault();
    if (!event.repeat || command.repeats) this.run(command.id, key);
  }
}
