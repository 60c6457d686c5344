/** The accepted sentences that have the morpheme at the cursor. The list follows the cursor, and its label. */

import { button, byId, counted, fill, h } from "../../core/view/dom.js";
import { Query } from "../../core/state/query.js";
import { study } from "../../core/study.js";
import { isOfMorphemes } from "../model/cells.js";
import { printed, typeset } from "../view/print.js";

/** @import {ConcordanceOut, LineOut} from "../../../platform/openapi.js" */

const PAGE = 15;
/** Words on either side of the hit. */
const REACH = 1;
/** Milliseconds for which the cursor has to rest before the list follows it. */
const REST = 120;

export class ConcordancePanel {
  id = "concordance";
  title = "Concordance";
  element = h("div", { class: "stack facts concordance" });
  #form = "";
  /** @type {Query<{found: ConcordanceOut, gloss: string}>} */
  #query = new Query((answer, error) => {
    this.element.ariaBusy = null;
    fill(this.element, answer ? this.#content(answer.found, answer.gloss) : h("p", { class: "empty" }, error?.message));
  }, REST);

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
  }

  update() {
    const { editor, typist, shell } = this.workspace;
    const { word, part, row } = typist.cell;
    const form = editor.cells.words[word]?.morphemes[isOfMorphemes(row) ? part : 0]?.form ?? "";
    const label = row === editor.cells.labels[0] ? (typist.marked ?? editor.cells.value(typist.cell)) : "";
    const seen = editor.cells.rating(typist.cell).options.some((option) => option.label === label && option.count);
    const gloss = seen ? label : "";
    this.#form = form;
    if (this.#query.follow([shell.queue.item, form, gloss], () => this.#load(gloss, []))) this.element.ariaBusy = "true";
    if (form) return;
    this.leave();
    this.element.ariaBusy = null;
    fill(this.element, h("p", { class: "empty" }, "Go to a morpheme to see where else it occurs."));
  }

  leave() {
    this.#query.drop();
  }

  /** @param {string} gloss only the occurrences with this label, or all @param {LineOut[]} earlier */
  async #load(gloss, earlier) {
    const { api, log } = this.workspace.shell;
    const query = { form: this.#form, ...(gloss && { gloss }), offset: String(earlier.length), limit: String(PAGE) };
    /** @type {ConcordanceOut} */
    const found = await api.call("GET", `/glosses/concordance?${new URLSearchParams(query)}`, undefined, { background: true });
    log.record("view", { action: "concordance", ...query });
    return { found: { ...found, lines: [...earlier, ...found.lines] }, gloss };
  }

  /** @param {ConcordanceOut} found @param {string} chosen */
  #content({ total, analyses, lines }, chosen) {
    const { editor, shell } = this.workspace;
    const form = this.#form;
    /** @param {string} gloss @param {LineOut[]} earlier */
    const load = (gloss, earlier) => () => (shell.rest(), this.#query.ask(() => this.#load(gloss, earlier)));
    const href = `${byId("glossing").dataset.entry}?${new URLSearchParams({ form })}`;
    const named = analyses.map((entry) => ({
      ...entry,
      label: editor.setup.labels === "pos" ? entry.pos : entry.gloss,
    }));
    const labels = [...new Set(named.map(({ label }) => label))].filter(Boolean).map((label) => {
      const entries = named.filter((entry) => entry.label === label);
      const count = entries.reduce((sum, entry) => sum + entry.count, 0);
      const title = entries
        .flatMap(({ pos, note }) => [pos, note])
        .filter(Boolean)
        .join(" · ");
      const content = [h("bdi", {}, typeset(label)), h("small", {}, `${count}×`)];
      return button(content, load(label === chosen ? "" : label, []), {
        title,
        "aria-pressed": String(label === chosen),
      });
    });
    return [
      h(
        "div",
        { class: "spread" },
        h(
          "h2",
          { class: "form" },
          h("bdi", {}, form),
          h("span", { class: "muted" }, ` · ${counted(total, "example")}`),
        ),
        analyses.length > 0 && !study && h("a", { href, target: "_blank" }, "Lexicon entry"),
      ),
      h("div", { class: "analyses" }, labels),
      h(
        "ul",
        { class: "hits" },
        lines.map((line) => this.#line(line)),
      ),
      lines.length < total && button("Show more", load(chosen, lines), { class: "small" }),
    ];
  }

  /** @param {LineOut} line */
  #line({ item, name, document, translation, hits, owner, words }) {
    const { editor, shell } = this.workspace;
    const start = Math.max(0, (hits[0]?.[0] ?? 0) - REACH);
    const near = printed(
      words.slice(start, start + 2 * REACH + 1),
      editor.cells.labels.slice(0, 1),
      hits.map(([word]) => word - start),
    );
    const attributes = {
      href: !study && `${shell.queue.address}/${item}`,
      target: "_blank",
      title: words.map(({ form }) => form).join(" "),
    };
    const version = owner && !study ? [" · ", h("bdi", {}, owner), "’s version"] : [];
    const source = h("small", {}, h("bdi", {}, document), " · ", h("bdi", {}, name), ...version);
    return h("li", {}, h("a", attributes, near, translation && h("bdi", { class: "free" }, translation), source));
  }
}
