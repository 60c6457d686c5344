/** A break: the sentence is covered, and the time does not count as work. */

import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { keyName, typistKeyName } from "../input/keys.js";

export const PAUSE_KEYS = ["Alt+P", "Pause"];

/** Resolves when the user goes on. @param {import("../shell.js").Shell} shell */
export async function pause(shell, title = "Paused", text = "The time until you go on does not count as work.") {
  shell.log.record("pause");
  const go = button("Go on", () => dialog.close(), { class: "primary", autofocus: true });
  const dialog = openDialog(title, [h("p", {}, text), go], "pause");
  dialog.element.addEventListener("keydown", (event) => {
    if (event.repeat || ![keyName(event), typistKeyName(event)].some((key) => PAUSE_KEYS.includes(key))) return;
    event.preventDefault();
    dialog.close();
  });
  await dialog.closed;
  shell.log.record("resume");
}
