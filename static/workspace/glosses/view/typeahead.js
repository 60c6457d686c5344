/** Keeps what is typed while the next sentence or a new transcription is on its way, and plays it when that is here. */

import { toast } from "../../core/dialog.js";

/** @param {import("../workspace.js").Workspace} workspace */
export function watchTypeahead({ editor, shell, field }) {
  const { keymap, queue } = shell;
  const { input } = field;
  /** @type {({text: string} | {key: string})[]} */
  let waiting = [];
  let failed = false;
  const busy = () => queue.busy || editor.waiting;

  function takeText() {
    if (input.value) waiting.push({ text: input.value });
    input.value = "";
  }

  function hold() {
    if (field.detached) return;
    field.detached = true;
    failed = false;
    input.value = "";
    field.show();
  }

  function play() {
    if (!field.detached || busy() || field.composing) return;
    takeText();
    field.detached = false;
    field.show(true);
    if (failed || !queue.item) {
      const lost = waiting.flatMap((entry) => ("text" in entry ? [entry.text] : [])).join(" ");
      if (lost) toast(`The next step could not be taken, so “${lost}” was not entered.`, "refusal");
      waiting = [];
    }
    while (waiting.length && !field.detached) {
      const [entry] = waiting.splice(0, 1);
      if ("text" in entry) field.insert(entry.text);
      else if (field.needs(entry.key)) field.press(entry.key);
      else keymap.find(entry.key)?.run(entry.key);
    }
    queue.changed.send();
  }

  keymap.mode = (key, event) => {
    if (!field.detached || event.target !== input) return false;
    const command = keymap.groups.flatMap(({ commands }) => commands).find(({ keys }) => keys.includes(key));
    if (!command) return false;
    takeText();
    // A key that is held, or an Enter that is pressed twice, must not settle a sentence that nobody has seen.
    if (!event.repeat && (waiting.length || !key.endsWith("Enter"))) waiting.push({ key });
    return true;
  };

  // Playing waits for a turn, so that a command that waits for the same answer comes first.
  const watch = () => (busy() ? hold() : field.detached && setTimeout(play));
  queue.changed.on(watch);
  queue.failed.on(() => (failed ||= field.detached));
  editor.waited.on((refused) => ((failed ||= refused), watch()));
  input.addEventListener("compositionend", watch);
}
