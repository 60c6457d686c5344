/** The list of keys. Each line is also a button, so that the mouse reaches every command. */

import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { kbd } from "../input/keys.js";

/** @param {import("../input/keymap.js").Keymap} keymap */
export function showHelp(keymap) {
  /** @param {import("../input/keymap.js").Command} command */
  function line({ id, title, keys, caption }) {
    const run = () => (dialog.close(), keymap.click(id));
    const own = keymap.keysOf(id);
    const caps = caption && own.length === keys.length ? h("kbd", {}, caption) : own.slice(0, 1).map(kbd);
    const content = [h("span", {}, title), h("span", { class: "caps" }, caps)];
    return h("li", {}, button(content, run, { class: "quiet", disabled: !keymap.can(id) }));
  }
  const present = keymap.groups.filter(({ when }) => when?.() !== false);
  const sections = present.map(({ title, commands }) =>
    h("section", {}, h("h3", {}, title), h("ul", {}, commands.filter((command) => command.title).map(line))),
  );
  const dialog = openDialog(
    "Keys and commands",
    [h("div", { class: "key-groups", tabindex: "-1", autofocus: true }, sections)],
    "help",
  );
  dialog.element.addEventListener("keydown", (event) => {
    if (!keymap.get("help").keys.includes(event.key)) return;
    event.preventDefault();
    dialog.close();
  });
}
