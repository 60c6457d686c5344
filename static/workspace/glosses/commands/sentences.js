/** Commands about whole sentences and texts. */

import { toast } from "../../core/dialog.js";
import { byId, counted } from "../../core/dom.js";
import { keyCaption } from "../../core/keymap.js";
import { pick } from "../../core/picker.js";
import { accepted, withoutGuesses } from "../model/sentence.js";

/**
 * @import {Workspace} from "../workspace.js"
 * @typedef {{name: string, total: number, accepted: number, first_open: number | null, first: number}} Text
 */

/**
 * Letters are text in the grid, so the commands that every editor has get other keys.
 * @type {Record<string, string>}
 */
const KEYS = {
  skip: "Alt+S",
  flag: "Alt+F",
  pause: "Alt+P",
  play: "Alt+L",
  back: "Alt+Z",
  earlier: "Alt+H",
  history: "Alt+Y",
  before: "Alt+PageUp",
  after: "Alt+PageDown",
  resume: "Alt+Q",
};

/** What is accepted is what is on the screen. @param {Workspace} workspace @param {boolean} guesses */
async function accept({ editor, shell, lines }, guesses) {
  if (shell.queue.item?.review && !(await shell.mayAccept())) return;
  const { cells, shown } = editor;
  if (lines.unsent)
    return toast("The new transcription has not been entered. Enter takes it, and Escape drops it.", "refusal");
  const states = cells
    .all()
    .filter(({ row }) => row !== "morphemes")
    .map((cell) => cells.state(cell));
  const missing = states.filter(
    (state) => state === "empty" || (!guesses && ["guess", "doubt"].includes(state)),
  ).length;
  const doubts = guesses ? states.filter((state) => state === "doubt").length : 0;
  const analysis = guesses ? { ...shown, words: shown.words.map(vouched) } : withoutGuesses(shown);
  if (!(await shell.queue.accept(analysis, { steps: editor.history.entries.done.length, guesses }))) return;
  const remarks = [
    missing && `${counted(missing, "label")} missing`,
    doubts && `${counted(doubts, "doubt")} taken as right`,
  ];
  toast(`${["Accepted", ...remarks].filter(Boolean).join(", ")}. ${keyCaption(KEYS.back)} goes back to it.`);
}

/** A word that nobody has cut or labelled stays unanalysed. @param {import("../model/sentence.js").Word} word */
function vouched(word) {
  const [only, ...others] = word.morphemes;
  return word.guessed && !others.length && !only.gloss && !only.pos
    ? { ...word, morphemes: [], guessed: false }
    : accepted(word);
}

/**
 * The picker opens before the list is there, so that no key meant for it reaches the grid.
 * @param {Workspace} workspace
 */
async function chooseText(workspace) {
  const { shell } = workspace;
  /** @type {Map<string, Text>} */
  const named = new Map();
  const offer = pick({ title: "Work through a text", anchor: byId("navigation"), options: [], noun: "" }, (value) => {
    const text = named.get(value ?? "");
    if (!text) return;
    workspace.followText(true);
    shell.queue.open(text.first_open ?? text.first);
  });
  shell.log.record("panel", { panel: "texts" });
  /** @type {{texts: Text[]}} */
  const { texts } = await shell.api.get("/glosses/texts");
  texts.sort((a, b) => Number(a.first_open === null) - Number(b.first_open === null));
  texts.forEach((text, n) => named.set(named.has(text.name) ? `${text.name} (${n + 1})` : text.name, text));
  offer([...named].map(([value, { accepted, total }]) => ({ value, description: `${accepted} of ${total} accepted` })));
}

/** @param {Workspace} workspace @returns {import("../../core/keymap.js").Command[]} */
export function sentenceCommands(workspace) {
  const { editor, typist, shell } = workspace;
  const enabled = () => shell.editable;
  const shared = shell.commands().map((command) => {
    const run = command.id === "resume" ? () => (workspace.followText(false), shell.queue.next()) : command.run;
    return { ...command, run, keys: command.id in KEYS ? [KEYS[command.id]] : [] };
  });
  /** @type {import("../../core/keymap.js").Command[]} */
  const commands = [
    {
      id: "accept",
      title: "Confirm all, and go to the next",
      keys: ["Shift+Enter", "Mod+Enter"],
      enabled,
      run: () => accept(workspace, true),
    },
    {
      id: "finish",
      title: "",
      keys: ["Enter"],
      enabled: () => editor.editable && typist.cell.row === "end",
      run: () => accept(workspace, true),
    },
    {
      id: "accept-confirmed",
      title: "Accept without the guesses",
      keys: ["Alt+Enter"],
      enabled,
      run: () => accept(workspace, false),
    },
    {
      id: "whole",
      title: "Go through the whole text in order",
      keys: ["Alt+W"],
      run: () => workspace.followText(shell.queue.onward !== "text"),
    },
    { id: "texts", title: "Choose a text", keys: ["Alt+X"], run: () => chooseText(workspace) },
    ...shared,
  ];
  return commands.map((command) => ({ ...command, run: (key) => workspace.settled(() => command.run(key)) }));
}
