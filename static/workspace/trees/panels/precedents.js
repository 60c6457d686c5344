/** How the project has analysed the selected words, or the same construction, before. */

import { fill, h } from "../../core/view/dom.js";
import { Query } from "../../core/state/query.js";
import { study } from "../../core/study.js";
import { ROOT } from "../model/outline.js";

/** @import {PrecedentExample, PrecedentGroup} from "../../../platform/openapi.js" */

/** A cursor on its way through the tree asks nothing. */
const DELAY = 180;
const CONTEXT_WORDS = 4;

/** @param {PrecedentExample} example */
function exampleLink({ name, url, words, tokens }) {
  const from = Math.max(0, tokens[0] - CONTEXT_WORDS);
  const to = Math.min(words.length, Math.max(...tokens) + 1 + CONTEXT_WORDS);
  const shown = words.slice(from, to).flatMap((word, n) => [tokens.includes(from + n) ? h("b", {}, word) : word, " "]);
  return h(
    "li",
    { dir: "auto" },
    h(
      "a",
      study ? {} : { href: url, target: "_blank", title: `Open ${name} in a new tab` },
      from > 0 && "… ",
      shown,
      to < words.length && "…",
    ),
  );
}

/** @param {string} title @param {PrecedentGroup} group */
function section(title, { text, total, analyses }) {
  const rows = analyses.map(({ label, function: role, detail, count, current, examples }) => {
    const chance = h("span", { class: "chance" }, `${count}×`);
    chance.style.setProperty("--share", String(count / total));
    const summary = h(
      "summary",
      {},
      label === null ? h("span", {}, "no constituent") : h("b", {}, label),
      role && h("i", {}, role),
      h("span", { class: "description", title: detail }, detail),
      chance,
    );
    return h(
      "details",
      { class: current && "current", title: current && "As in your draft" },
      summary,
      h("ul", {}, examples.map(exampleLink)),
    );
  });
  return h(
    "section",
    {},
    h("h3", {}, title, " ", h("bdi", { title: text }, text)),
    rows.length ? rows : h("p", { class: "empty" }, "Not seen before."),
  );
}

export class Precedents {
  element = h("div", { class: "precedents" });
  /** @type {Query<Record<string, PrecedentGroup | null>>} */
  #query = new Query((answer, error) => this.#show(answer, error?.message), DELAY);

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
    workspace.shell.queue.opened.on(() => this.#query.drop());
    this.element.addEventListener("click", ({ target }) => {
      const link = /** @type {Element} */ (target).closest("a");
      if (link)
        workspace.shell.log.record("view", { action: "precedent", ref: workspace.cursor.ref, url: link.pathname });
    });
  }

  update() {
    const { editor, cursor } = this.workspace;
    const { targets } = cursor;
    const tokens = editor.outline.spanOfAll(targets);
    if (targets.includes(ROOT) || !tokens.length) return this.#query.drop(), fill(this.element);
    const [{ draft }, subject] = [editor, targets.length > 1 ? { tokens } : { ref: targets[0] }];
    const ask = () => editor.ask("precedents", { draft, ...subject }, true);
    if (this.#query.follow([draft, String(targets)], ask)) this.element.setAttribute("aria-busy", "true");
  }

  /** @param {Record<string, PrecedentGroup | null> | null} groups @param {string} [problem] */
  #show(groups, problem) {
    const titles = { words: "Same words", role: "Same position", construction: "Same construction" };
    const content = groups
      ? Object.entries(titles).map(([name, title]) => groups[name] && section(title, groups[name]))
      : h("p", { class: "empty" }, problem);
    this.element.removeAttribute("aria-busy");
    // An answer may come while somebody is reading examples, so the rows that are still there stay open.
    const rows = () => [...this.element.querySelectorAll("details")];
    const open = new Set(rows().flatMap((row) => (row.open ? [row.textContent] : [])));
    fill(this.element, h("h2", {}, "Precedents"), content);
    for (const row of rows()) row.open = open.has(row.textContent);
  }
}
