/** The bars around the grid, and the page that follows the last sentence. */

import { fillActions, fillBar, icons } from "../../core/view/bars.js";
import { byId, fill, h } from "../../core/view/dom.js";
import { keyCaption } from "../../core/input/keys.js";
import { study } from "../../core/study.js";

/** @param {import("../workspace.js").Workspace} workspace */
export function buildChrome({ editor, predictor, shell }) {
  const { keymap, queue } = shell;
  const whole = h("input", { type: "checkbox", role: "switch", name: "whole", onchange: () => keymap.click("whole") });
  const { title, keys } = keymap.get("whole");
  fillBar(
    shell,
    h("label", { class: "check", title: `${title} (${keyCaption(keys[0])})`, hidden: !!study }, whole, "Whole text"),
    ...icons(keymap, "sidebar"),
  );
  byId("navigation").append(keymap.button("texts", "Texts"));
  const showDoubts = fillActions(keymap, [
    { doubt: "To check", confirm: "Confirm word", ...(editor.setup.segmenting && { segment: "Segment" }) },
    { concordance: "Concordance", tiers: "Tiers" },
    { translate: "Translate", note: "Note", copy: "Copy" },
  ]);
  fill(byId("onward"), keymap.button("earlier"), keymap.button("texts"), keymap.button("resume"));

  function update() {
    whole.checked = queue.onward === "text";
    byId("finished-title").textContent = whole.checked
      ? "This is the end of the text"
      : "No sentence is waiting for you";
    byId("finished-text").textContent = whole.checked ? "" : "Each one is accepted, or a colleague is working on it.";
    showDoubts(editor.cells.all().filter((cell) => predictor.needsAttention(cell)).length);
  }
  shell.changed.on(update);
}
