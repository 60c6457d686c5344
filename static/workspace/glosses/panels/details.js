/** The morpheme at the cursor: its labels spelled out, what it has been called before, and the sentence's checks. */

import { direction } from "../../core/view/direction.js";
import { button, h, refill } from "../../core/view/dom.js";
import { isTier } from "../model/cells.js";
import { labelParts } from "../model/notation.js";
import { pieces, typeset } from "../view/print.js";

/** @import {Cell} from "../model/cells.js" */

const LEGEND = { guess: "A guess", doubt: "An uncertain guess", confirmed: "Confirmed" };

/** Without the bookkeeping of file formats. @param {string[][]} pairs */
const shown = (pairs) => pairs.filter(([name]) => !name.startsWith("_"));

export class DetailsPanel {
  id = "details";
  title = "Details";
  element = h("div", { class: "stack facts" });

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
  }

  update() {
    const { editor, typist, shell } = this.workspace;
    const { cells, draft, setup } = editor;
    const { cell } = typist;
    const word = cells.words[cell.word];
    const part = isTier(cell.row) ? word.morphemes[cell.part] : undefined;
    const form = (part ?? word)?.form;
    const meanings = labelParts(isTier(cell.row) ? cells.value(cell) : "")
      .map((label) => [label, setup.abbreviations[label] ?? setup.abbreviations[label.replace(/^\d+/, "")]])
      .filter(([, meaning]) => meaning);
    const extra = [...(word?.pos ? [["Word class", word.pos]] : []), ...shown(word?.extra ?? []), ...shown(part?.extra ?? [])];
    const commands = ["transcribe", "release", "punctuation", "tag"].filter((id) => shell.keymap.can(id));
    const release = setup.condition === "suggest" ? "Guess this word again" : "Clear this word";
    const names = { transcribe: "Edit the text", release, tag: "Add parts of speech" };
    const punctuation = word?.punctuation ? "Treat as a word" : "Treat as punctuation";
    refill(
      this.element,
      h(
        "h2",
        { class: "form" },
        word ? h("bdi", {}, form) : "End of the sentence",
        word && form !== word.form && h("span", { class: "muted" }, " in ", h("bdi", {}, word.form)),
      ),
      this.#pairs([...meanings, ...extra]),
      word && cell.row !== "text" && this.#seen(cell),
      this.#checks(),
      this.#pairs(shown([...draft.sentence.meta, ...draft.sentence.tiers]), "About the sentence"),
      commands.length > 0 &&
        h(
          "section",
          { class: "commands" },
          commands.map((id) => shell.keymap.button(id, { ...names, punctuation }[id])),
        ),
      setup.condition === "suggest" &&
        h(
          "section",
          { class: "legend" },
          Object.entries(LEGEND).map(([state, text]) => h("span", { class: `cell ${state}` }, text)),
        ),
    );
  }

  /** @param {string[][]} given */
  #pairs(given, title = "") {
    const pairs = shown(given);
    const rows = pairs.flatMap(([name, value]) => [h("dt", {}, h("bdi", {}, name)), h("dd", { dir: "auto" }, value)]);
    return pairs.length > 0 && h(title ? "section" : "div", {}, title && h("h3", {}, title), h("dl", {}, rows));
  }

  /** Counts only, so that the panel is the same under both conditions. @param {Cell} cell */
  #seen(cell) {
    const { editor, completer, shell } = this.workspace;
    const seen = editor.cells.rating(cell).options.filter(({ count }) => count > 0);
    const most = Math.max(...seen.map(({ count }) => count));
    const rows = seen
      .toSorted((a, b) => b.count - a.count)
      .map(({ label, count }) => {
        const times = h("span", { class: "chance" }, `${count}×`);
        times.style.setProperty("--share", String(count / most));
        const content = [
          h("bdi", { class: "label", dir: isTier(cell.row) ? undefined : direction([label]) }, isTier(cell.row) ? typeset(label) : pieces(label)),
          h("span", { class: "description" }, editor.setup.abbreviations[label]),
          times,
        ];
        const take = () => (shell.rest(), editor.shell.editable && completer.take(label));
        return h("li", {}, button(content, take, { class: "quiet" }));
      });
    return h(
      "section",
      {},
      h("h3", {}, "In this project"),
      rows.length ? h("ul", { class: "tally" }, rows) : h("p", { class: "empty" }, "Not seen before."),
    );
  }

  #checks() {
    const { editor, typist, shell } = this.workspace;
    const { cells } = editor;
    const told = new Set();
    const rows = cells.all().flatMap((cell) =>
      cells.problems(cell).flatMap(({ message }) => {
        if (told.has(message)) return [];
        told.add(message);
        const go = () => (shell.rest(), typist.go(cell));
        return h(
          "li",
          {},
          button(h("bdi", {}, message), go, { class: "quiet", "data-for": `${cell.word}:${cell.part}` }),
        );
      }),
    );
    return rows.length > 0 && h("section", {}, h("h3", {}, "Checks"), h("ul", { class: "tally" }, rows));
  }
}
