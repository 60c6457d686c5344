/** The morpheme at the cursor: its labels spelled out, its entry, what it has been called before, and the sentence's checks. */

import { SEPARATOR, keyOf } from "../../core/state/tiers.js";
import { direction } from "../../core/view/direction.js";
import { button, h, refill } from "../../core/view/dom.js";
import { IN_THE_GRID } from "../arrangement.js";
import { isLabel, isOfMorphemes, isTier } from "../model/cells.js";
import { labelParts } from "../model/notation.js";
import { lineOf } from "../model/tiers.js";
import { pieces, typeset } from "../view/print.js";
import { entrySection } from "./entry.js";

/** @import {Tier} from "../../../platform/openapi.js" @import {Cell, Row} from "../model/cells.js" */

const LEGEND = { guess: "A guess", doubt: "An uncertain guess", confirmed: "Confirmed" };
const STALE = { stale: "Stale" };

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
    const part = isOfMorphemes(cell.row) ? word.morphemes[cell.part] : undefined;
    const form = (part ?? word)?.form;
    const meanings = labelParts(isLabel(cell.row) ? cells.value(cell) : "")
      .map((label) => [label, setup.abbreviations[label] ?? setup.abbreviations[label.replace(/^\d+/, "")]])
      .filter(([, meaning]) => meaning);
    const ofWord = word ? shell.tiers.of(...(part ? IN_THE_GRID : /** @type {const} */ (["word"]))) : [];
    const hidden = this.#hidden(ofWord, (tier) => cells.onTier(cell, tier));
    const legend = { ...(setup.condition === "suggest" && LEGEND), ...(cells.stale().length > 0 && STALE) };
    const commands = ["transcribe", "release", "punctuation", "tag"].filter((id) => shell.keymap.can(id));
    const what = isTier(cell.row) ? "value" : "word";
    const release = setup.condition === "suggest" && (!isTier(cell.row) || cells.onTier(cell).tier.follows) ? `Guess this ${what} again` : `Clear this ${what}`;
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
      this.#pairs([...meanings, ...hidden]),
      part && entrySection(this.workspace),
      word && cell.row !== "text" && !isTier(cell.row) && this.#seen(cell),
      this.#checks(),
      this.#pairs(this.#hidden(shell.tiers.of("sentence"), (tier) => ({ text: lineOf(draft.sentence, tier).join(SEPARATOR) })), "About the sentence"),
      commands.length > 0 &&
        h(
          "section",
          { class: "commands" },
          commands.map((id) => shell.keymap.button(id, { ...names, punctuation }[id])),
        ),
      Object.keys(legend).length > 0 &&
        h(
          "section",
          { class: "legend" },
          Object.entries(legend).map(([state, text]) => h("span", { class: `cell ${state}` }, text)),
        ),
    );
  }

  /**
   * The values on the tiers that are hidden. A tier's title shows its line, and goes there.
   * @param {Tier[]} tiers @param {(tier: Tier) => {text: string, state?: string}} valueOf
   */
  #hidden(tiers, valueOf) {
    const { shell, typist, lines } = this.workspace;
    /** @param {Tier} tier */
    const show = (tier) => {
      shell.rest();
      if (tier.level === "sentence" || tier.level === "text") return lines.focus(tier);
      typist.after(() => (shell.tiers.show(tier, true), typist.go({ ...typist.cell, row: /** @type {Row} */ (keyOf(tier)) })));
    };
    return tiers
      .filter((tier) => !shell.tiers.isShown(tier))
      .map((tier) => ({ tier, ...valueOf(tier) }))
      .filter(({ text, state }) => text && state !== "suggested")
      .map(({ tier, text, state }) => [
        button(tier.title, () => show(tier), { class: "quiet tier", title: "Show this line", "data-tier": keyOf(tier) }),
        h("span", { lang: tier.language || undefined, ...(state === "stale" && { class: "cell stale", title: STALE.stale }) }, text),
      ]);
  }

  /** @param {(string | HTMLElement)[][]} pairs */
  #pairs(pairs, title = "") {
    const rows = pairs.flatMap(([name, value]) => [h("dt", {}, h("bdi", {}, name)), h("dd", { dir: "auto" }, value)]);
    return pairs.length > 0 && h(title ? "section" : "div", {}, title && h("h3", {}, title), h("dl", {}, rows));
  }

  /** Counts only, so that the panel is the same under both conditions. @param {Cell} cell */
  #seen(cell) {
    const { editor, completer, shell } = this.workspace;
    const seen = editor.cells.rating(cell).options.filter(({ count, label }, n, all) => count > 0 && label !== all[n - 1]?.label);
    const most = Math.max(...seen.map(({ count }) => count));
    const rows = seen
      .toSorted((a, b) => b.count - a.count)
      .map(({ label, count }) => {
        const times = h("span", { class: "chance" }, `${count}×`);
        times.style.setProperty("--share", String(count / most));
        const content = [
          h("bdi", { class: "label", dir: isLabel(cell.row) ? undefined : direction([label]) }, isLabel(cell.row) ? typeset(label) : pieces(label)),
          h("span", { class: "description" }, editor.setup.abbreviations[label]),
          times,
        ];
        const take = () => (shell.rest(), editor.shell.editable && completer.take({ label, count }));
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
