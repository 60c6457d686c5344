/** One table of commands serves keys, buttons and the help. */

import { toast } from "../view/dialog.js";
import { button, h, update } from "../view/dom.js";
import { DOUBLE } from "./glance.js";
import { composing, isTextField, keyCaption, keyName } from "./keys.js";
import { askToFinish } from "../view/picker.js";
import { typeahead } from "./typeahead.js";

/**
 * @typedef {object} Command
 * @property {string} id
 * @property {string} title
 * @property {string[]} keys such as "g", "Shift+G", "Mod+Z", "ArrowUp" or "?"; Mod is Ctrl or ⌘
 * @property {(key: string) => unknown} run
 * @property {() => boolean} [enabled]
 * @property {string} [caption] how the help shows the keys, where a list of them would not do
 * @property {boolean} [repeats] whether holding the key, or a double click, runs it again
 * @property {boolean} [vouches] whether it passes judgement on what is shown, which must have been seen
 * @property {boolean} [aside] whether its button leaves the focus where it is, at least until another sentence opens
 * @typedef {object} Group
 * @property {string} title
 * @property {Command[]} commands
 * @property {() => boolean} [when] makes the group a mode: its commands exist only while this holds, and all other
 * commands then do without their keys. Of two modes, the one that was added first has its way
 */

/** Keys that a focused button, link or tab needs for itself. */
const NATIVE = ["Enter", "Space"];

export class Keymap {
  /** @type {Group[]} */
  groups = [];
  /** @type {Map<string, Command & {group: Group}>} */
  #commands = new Map();
  /**
   * While set, it takes every key first, and says whether it used it.
   * @type {((key: string) => boolean) | null}
   */
  grab = null;
  /** The id of the command that ran before the present one. */
  previous = "";
  /** How the last command was given, for the log. @type {"keyboard" | "mouse"} */
  input = "keyboard";
  /**
   * The key's name if it is meant for the commands, or "" if for the focused control.
   * @type {(event: KeyboardEvent, target: Element) => string}
   */
  read = (event, target) => (isTextField(target) || target.matches("select") ? "" : keyName(event));
  /** The key that has just vouched for something, until another is pressed. */
  #vouchingKey = "";
  #click = { id: "", time: 0 };

  /** @param {import("../shell.js").Shell} shell @param {Set<string>} absent the commands that are left out here */
  constructor(shell, absent) {
    this.shell = shell;
    this.absent = absent;
    addEventListener("keydown", (event) => this.#screenKey(event), true);
    addEventListener("click", (event) => this.#screenClick(event), true);
    addEventListener("pointerdown", () => (this.input = "mouse"), true);
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {Group[]} groups */
  add(...groups) {
    for (const { commands, ...given } of groups) {
      const group = { ...given, commands: commands.filter(({ id }) => !this.absent.has(id)) };
      if (group.commands.length) this.groups.push(group);
      for (const command of commands) this.#commands.set(command.id, { ...command, group });
    }
  }

  /** @param {string} id */
  get(id) {
    const command = this.#commands.get(id);
    if (!command) throw new Error(`There is no command ${id}.`);
    return command;
  }

  /** Whether a command can run now. @param {string} id */
  can(id) {
    const { group, enabled } = this.get(id);
    return !this.absent.has(id) && group.when?.() !== false && enabled?.() !== false;
  }

  /** A command's keys, but for those that a mode has now. @param {string} id */
  keysOf(id) {
    const { group, keys } = this.get(id);
    const before = this.groups.slice(0, group.when && this.groups.indexOf(group));
    const taken = before.flatMap(({ when, commands }) => (when?.() ? commands.flatMap((other) => other.keys) : []));
    return keys.filter((key) => !taken.includes(key));
  }

  /** The command that a key would run now. @param {string} key */
  find(key) {
    return [...this.#commands.values()].find(
      ({ id, keys }) => keys.includes(key) && this.can(id) && this.keysOf(id).includes(key),
    );
  }

  /** @param {string} id @param {string} key */
  run(id, key = "") {
    const { glance, queue } = this.shell;
    const command = this.get(id);
    // A click while the sentence is being left was meant for that one.
    if (typeahead.active) return void (queue.busy || typeahead.hold(() => this.run(id, key)));
    if (!this.can(id)) return;
    if (command.vouches && glance.unseen) {
      toast("This has only just appeared. Look at it, and press again.", "refusal", true);
      return typeahead.drop();
    }
    if (!typeahead.playing) glance.see();
    command.run(key);
    this.previous = id;
  }

  /** Run a command as its button does. @param {string} id */
  click(id, key = this.get(id).keys[0]) {
    const { aside, vouches } = this.get(id);
    if (vouches && document.querySelector(".picker")) return askToFinish();
    if (!aside && !typeahead.active) this.shell.rest();
    this.run(id, key);
  }

  /**
   * A button that runs a command and shows its key.
   * @param {string} id
   * @param {import("../view/dom.js").Child} [text]
   * @param {Record<string, unknown>} [attributes]
   * @param {string} key that it stands for, if the command has several
   */
  button(id, text, attributes = {}, key = this.get(id).keys[0]) {
    const { title, keys } = this.get(id);
    const cap = keys.includes(key) && h("kbd", { "aria-hidden": "true" }, keyCaption(key));
    const element = button([text ?? title, cap], () => this.click(id, key), {
      class: "command",
      "data-command": id,
      hidden: this.absent.has(id),
      onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
      ...attributes,
    });
    this.#dress(element);
    return element;
  }

  /** Grey out the buttons whose commands cannot run now, and hide the keys that they have lost. */
  refresh() {
    for (const element of document.querySelectorAll("button[data-command]")) this.#dress(element);
  }

  /** @param {Element} element */
  #dress(element) {
    const { id, title, keys, caption } = this.get(element.getAttribute("data-command") ?? "");
    const [key] = this.keysOf(id);
    element.toggleAttribute("disabled", !this.can(id));
    element.classList.toggle("keyless", key !== keys[0]);
    update(element, "title", key ? `${title} (${caption ?? keyCaption(key)})` : title);
  }

  /** Neither a held Enter nor a bouncing key settles what comes next. @param {KeyboardEvent} event */
  #screenKey(event) {
    this.input = "keyboard";
    if (typeahead.playing || ["Shift", "Control", "Alt", "Meta"].includes(event.key)) return;
    const bounces = event.key === this.#vouchingKey && this.shell.glance.unseen;
    if (bounces || (event.repeat && event.key === "Enter")) return event.preventDefault(), event.stopImmediatePropagation();
    this.#vouchingKey = "";
    // The control that had the focus is gone, or the click was on nothing.
    if (event.target === document.body && !event.ctrlKey && !event.metaKey && event.key !== "Tab") this.shell.rest();
  }

  /** The second click of a double click may find something else under the mouse. @param {MouseEvent} event */
  #screenClick(event) {
    const control = /** @type {Element} */ (event.target).closest("#workspace :is(button, [role=option])");
    const id = control?.getAttribute("data-command") ?? "";
    const { repeats, vouches } = this.#commands.get(id) ?? {};
    const isSoon = vouches && id === this.#click.id && event.timeStamp - this.#click.time < DOUBLE;
    if (control && !repeats && (event.detail > 1 || isSoon)) event.stopImmediatePropagation();
    else this.#click = { id, time: event.timeStamp };
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const origin = /** @type {Element} */ (event.target);
    const target = (origin === document.body && document.activeElement) || origin;
    if (event.defaultPrevented || composing(event) || target.closest("dialog")) return;
    const key = this.read(event, target);
    if (!key || (NATIVE.includes(key) && target.closest("button, a, summary, [type=checkbox]"))) return;
    if (this.grab?.(key)) return event.preventDefault();
    const command = this.find(key);
    if (!command) return;
    event.preventDefault();
    if (command.vouches) this.#vouchingKey = event.key;
    if (!event.repeat || command.repeats) this.run(command.id, key);
  }
}
