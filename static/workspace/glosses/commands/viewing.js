/** Commands that change what is shown, or copy it. */

import { EXAMPLE_FORMATS, REFUSED, putOnClipboard } from "../../core/view/clipboard.js";
import { toast } from "../../core/view/dialog.js";
import { byId } from "../../core/view/dom.js";
import { pick } from "../../core/view/picker.js";
import { chooseTiers } from "../../core/view/tier-chooser.js";
import { IN_THE_GRID } from "../arrangement.js";

/** @import {Workspace} from "../workspace.js" */

/** @param {boolean} suggesting */
export const tour = (suggesting) => [
  {
    target: "current",
    title: "Word by word",
    text: suggesting
      ? "Grey labels are guesses, and amber ones are uncertain. {Enter} confirms a word, which turns blue, and {Tab} jumps to the next to check. To correct a gloss, type over it."
      : "Type each gloss, or take one of the labels listed under the word with {ArrowDown}. {Enter} confirms the word, and {Tab} jumps to the next gap.",
  },
  {
    target: "actions",
    title: "Type it as you would write it",
    text: "{ArrowUp} leads to the morphemes, where {-} {=} {~} and {<>} cut the word. In the glosses, {-} goes to the next morpheme and {Space} to the next word.",
  },
  {
    target: "sidebar",
    title: "Evidence",
    text: "See what a morpheme has been called before. {F3} opens its concordance, which then follows the cursor.",
  },
  {
    target: "finish",
    title: "Accept the sentence",
    text: "{Shift+Enter} confirms all that you see, and the project learns it. Drafts are saved as you go, {Mod+Z} undoes a step, and {F1} lists every key.",
  },
];

/**
 * The example is fetched while the user chooses, so that the copy follows the key at once.
 * @param {Workspace} workspace @param {boolean} pos
 */
async function copyExample({ editor, shell }, pos) {
  if (!(await shell.settle())) return;
  const cited = { name: shell.queue.item?.name, document: shell.queue.item?.document.name };
  const fetched = shell.api.post("/glosses/example", { sentence: editor.shown, pos, ...cited });
  const last = shell.settings.get("example");
  const options = EXAMPLE_FORMATS.toSorted((a, b) => Number(b.key === last) - Number(a.key === last));
  pick({ title: "Copy the example for", anchor: byId("finish"), options, noun: "" }, async (value) => {
    const format = EXAMPLE_FORMATS.find((other) => other.value === value)?.key;
    if (!format) return;
    const message = putOnClipboard(await fetched, format);
    if (!message) return toast(REFUSED, "refusal");
    shell.settings.set("example", format);
    shell.log.record("download", { format });
    toast(message);
  });
}

/** @param {Workspace} workspace @returns {import("../../core/input/keymap.js").Command[]} */
export function viewingCommands(workspace) {
  const { editor, shell, typist } = workspace;
  const { sidebar } = shell;
  const concordance = () => (sidebar.shows("concordance") ? sidebar.home() : sidebar.show("concordance"));
  const arrange = () =>
    chooseTiers(shell, [
      [IN_THE_GRID, "Under the words"],
      [["sentence"], "Under the sentence"],
    ]);
  return [
    { id: "tiers", title: "Show, hide and order the lines", keys: ["Alt+Shift+T"], run: () => typist.after(arrange) },
    { id: "concordance", title: "Concordance of the morpheme", keys: ["F3", "Alt+K"], run: concordance },
    {
      id: "copy",
      title: "Copy as an example",
      keys: ["Alt+C"],
      run: () => copyExample(workspace, false),
    },
    {
      id: "copy-tagged",
      title: "Copy with the parts of speech",
      keys: [],
      enabled: () => editor.cells.labels.length > 1,
      run: () => copyExample(workspace, true),
    },
  ];
}
