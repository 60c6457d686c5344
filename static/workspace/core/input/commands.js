/** The commands that both editors have. Their keys are those for trees; an editor can give them others. */

import { confirmAction, toast } from "../view/dialog.js";
import { byId } from "../view/dom.js";
import { showEarlier } from "../view/earlier.js";
import { showHelp } from "../view/help.js";
import { PAUSE_KEYS, pause } from "../view/pause.js";
import { pick } from "../view/picker.js";
import { startTour } from "../view/tour.js";

/**
 * @import {Command} from "./keymap.js"
 * @import {Parts, Shell} from "../shell.js"
 */

const SKIP_REASONS = [
  "",
  "Too hard for now",
  "Needs discussion",
  "Not a sentence",
  "Wrongly split or tokenised",
  "Duplicate",
];

/** @param {Shell} shell */
function skip({ queue }) {
  const options = SKIP_REASONS.map((value) => ({ value }));
  pick({ title: "Reason to skip", anchor: byId("finish"), options, noun: "reason" }, async (reason) => {
    const skipped = queue.item?.id;
    if (reason === null || !(await queue.skip(reason))) return;
    if (queue.list) return toast("Skipped.");
    toast(
      queue.item?.id === skipped
        ? "Skipped, but no other sentence is waiting for you."
        : "Skipped. It will come back later.",
    );
  });
}

/** @param {Shell} shell */
async function discard({ queue }) {
  const text = "Your changes to this sentence since it was last accepted will be lost, with their undo history.";
  if (await confirmAction("Discard the draft?", text, "Discard")) queue.discard(true);
}

/** @param {Shell} shell */
async function withdraw({ queue }) {
  const text = `${queue.item?.withdrawal} The analysis stays in its history.`;
  if (await confirmAction("Withdraw the analysis?", text, "Withdraw")) queue.finish("withdraw", {});
}

/** @param {Shell} shell @returns {Command[]} */
export function sentenceCommands(shell) {
  const { queue } = shell;
  const enabled = () => shell.editable;
  /** @param {string} id @param {string} title @param {string} key @param {() => number | undefined} find */
  const going = (id, title, key, find) => ({
    id,
    title,
    keys: [key],
    repeats: id !== "back",
    aside: true,
    enabled: () => find() !== undefined,
    run: () => queue.open(find() ?? 0),
  });
  return [
    { id: "skip", title: "Skip, with a reason", keys: ["s"], vouches: true, enabled, run: () => skip(shell) },
    {
      id: "flag",
      title: "Flag the sentence, or remove the flag",
      keys: ["!"],
      aside: true,
      enabled,
      run: () => queue.remark("flag", { flagged: !queue.item?.flagged }),
    },
    going("back", "Back to the sentence you left", "Shift+H", () => queue.trail.at(-1)),
    {
      id: "pause",
      title: "Pause the clock",
      keys: PAUSE_KEYS,
      aside: true,
      enabled: () => shell.writable,
      run: () => pause(shell),
    },
    shell.player.command(),
    { id: "earlier", title: "Your earlier sentences", keys: ["h"], run: () => showEarlier(shell) },
    {
      id: "history",
      title: "History of this sentence",
      keys: ["Shift+K"],
      aside: true,
      enabled: () => queue.item !== null,
      run: () => window.open(queue.pageOf(`sentences/${queue.item?.id}/history`)),
    },
    going("before", "Previous sentence of the text", "[", () => queue.item?.context.before.at(-1)?.id),
    going("after", "Next sentence of the text", "]", () => queue.item?.context.after[0]?.id),
    {
      id: "resume",
      title: "Return to your queue",
      keys: ["Shift+Q"],
      enabled: () => shell.writable,
      run: () => (shell.followText(false), queue.next()),
    },
    {
      id: "discard",
      title: "Discard the draft",
      keys: [],
      enabled: () => enabled() && Boolean(queue.draft?.data),
      run: () => discard(shell),
    },
    {
      id: "withdraw",
      title: "Withdraw the accepted analysis",
      keys: [],
      enabled: () => enabled() && Boolean(queue.item?.withdrawal),
      run: () => withdraw(shell),
    },
  ];
}

/** @param {Shell} shell @param {Parts["tour"]} tour @returns {Command[]} */
export function pageCommands(shell, { stops, seen }) {
  const { sidebar, keymap, log } = shell;
  const enabled = () => shell.queue.item !== null;
  const help = () => (log.record("panel", { panel: "help" }), showHelp(keymap));
  const tour = () => startTour(stops, (count) => (shell.prefer(seen, count), shell.rest()));
  const toggle = () => shell.prefer("sidebar", sidebar.toggle());
  return [
    { id: "comment", title: "Comment", keys: ["k"], enabled, run: () => sidebar.show("comments") },
    { id: "guidelines", title: "Guidelines", keys: ["Shift+U"], enabled, run: () => sidebar.show("guidelines") },
    { id: "sidebar", title: "Hide or show the panels", keys: ["\\"], aside: true, enabled, run: toggle },
    { id: "help", title: "Keys and commands", keys: ["?"], aside: true, run: help },
    { id: "tour", title: "Take the tour", keys: [], enabled, run: tour },
  ];
}
