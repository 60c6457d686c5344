/** The list of keys. Each line is also a button, so that the mouse reaches every command. */

import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { kbd } from "./keymap.js";

/** @param {import("./keymap.js").Keymap} keymap */
export function showHelp(keymap) {
  /** @param {import("./keymap.js").Command} command */
  function line({ id, title, keys, caption, enabled }) {
    const run = () => {
      dialog.close();
      keymap.rest();
      keymap.run(id, keys[0]);
    };
    const caps = h("span", { class: "caps" }, caption ? h("kbd", {}, caption) : keys.slice(0, 1).map(kbd));
    return h("li", {}, button([h("span", {}, title), caps], run, { class: "quiet", disabled: enabled?.() === false }));
  }
  const sections = keymap.groups.map(({ title, commands }) =>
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
