/** Commands about whole sentences and texts. */

import { byId, counted } from "../../core/view/dom.js";
import { pick } from "../../core/view/picker.js";
import { isLabel } from "../model/cells.js";
import { accepted, withoutGuesses } from "../model/sentence.js";

/**
 * @import {TextSummary, Word} from "../../../platform/openapi.js"
 * @import {Workspace} from "../workspace.js"
 */

/** The sentence on the screen, as it is to be stored. @param {Workspace} workspace @param {boolean} guesses */
function read({ editor: { cells, shown } }, guesses) {
  const states = cells
    .all()
    .filter(({ row }) => isLabel(row))
    .map((cell) => cells.state(cell));
  const stale = cells.stale().length;
  const missing = states.filter(
    (state) => state === "empty" || (!guesses && ["guess", "doubt"].includes(state)),
  ).length;
  const doubts = guesses ? states.filter((state) => state === "doubt").length : 0;
  const analysis = guesses ? { ...shown, words: cells.withSuggestions().map(vouched) } : withoutGuesses(shown);
  const remarks = [
    ...(missing ? [`${counted(missing, "label")} missing`] : []),
    ...(doubts ? [`${counted(doubts, "uncertain label")} taken as right`] : []),
    ...(stale ? [`${counted(stale, "value")} still stale`] : []),
  ];
  return { analysis, note: { guesses }, remarks };
}

/** A word that nobody has cut or labelled stays unanalysed. @param {Word} word */
function vouched(word) {
  const [only, ...others] = word.morphemes;
  return word.guessed && !others.length && !only.gloss && !only.pos && !only.extra.length
    ? { ...word, morphemes: [], guessed: false }
    : accepted(word);
}

/**
 * The picker opens before the list is there, so that no key meant for it reaches the grid.
 * @param {Workspace} workspace
 */
function chooseText({ shell }) {
  /** @type {Map<string, TextSummary>} */
  const named = new Map();
  /** @param {{texts: TextSummary[]}} answer */
  const list = ({ texts }) => {
    texts.sort((a, b) => Number(a.first_open === null) - Number(b.first_open === null));
    texts.forEach((text, n) => named.set(named.has(text.title) ? `${text.title} (${n + 1})` : text.title, text));
    return [...named].map(([value, { counts }]) => ({ value, description: `${counts.accepted} of ${counts.total} accepted` }));
  };
  const options = shell.api.get("/texts").then(list);
  shell.log.record("panel", { panel: "texts" });
  pick({ title: "Work through a text", anchor: byId("navigation"), options, noun: "" }, (value) => {
    const text = named.get(value ?? "");
    const first = text?.first_open ?? text?.id;
    if (!first) return;
    shell.followText(true);
    shell.queue.open(first);
  });
}

/** @param {Workspace} workspace @returns {import("../../core/input/keymap.js").Command[]} */
export function sentenceCommands(workspace) {
  const { typist, shell } = workspace;
  /** @param {boolean} guesses whether they are confirmed too */
  const accepting = (guesses) => ({
    vouches: true,
    aside: true,
    enabled: () => shell.editable,
    run: () => shell.accept(() => read(workspace, guesses)),
  });
  return [
    { id: "accept", title: "Confirm all, and go to the next", keys: ["Shift+Enter", "Mod+Enter"], ...accepting(true) },
    { id: "finish", title: "", keys: ["Enter"], ...accepting(true), enabled: () => shell.editable && typist.cell.row === "end" },
    { id: "accept-confirmed", title: "Accept without the guesses", keys: ["Alt+Enter"], ...accepting(false) },
    {
      id: "whole",
      title: "Go through the whole text in order",
      keys: ["Alt+W"],
      run: () => shell.followText(shell.queue.onward !== "text"),
    },
    { id: "texts", title: "Choose a text", keys: ["Alt+X"], run: () => chooseText(workspace) },
  ];
}
