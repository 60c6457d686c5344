/** The fragments of the tree's best derivation. Pointing at one marks it in the drawing. */

import { apiError } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";

/** @typedef {{text: string, count: number, refs: string[]}} Fragment */

export class FragmentsPanel {
  id = "fragments";
  title = "Fragments";
  #list = h("ul", { class: "fragments" });
  element = h(
    "div",
    { class: "stack" },
    h(
      "p",
      { class: "hint" },
      "The pieces of earlier trees from which the parser builds this one, and how often it has seen each. Point at one to see where it is.",
    ),
    this.#list,
  );
  /** @type {unknown} */
  #tree = null;

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
  }

  leave() {
    this.#mark([]);
  }

  async update() {
    const { editor, predictor } = this.workspace;
    const { tree } = editor.draft;
    if (tree === this.#tree || predictor.pending) return;
    this.#tree = tree;
    let rows;
    try {
      /** @type {{fragments: Fragment[]}} */
      const { fragments } = await editor.ask("fragments");
      rows = fragments.map((fragment) => this.#row(fragment));
    } catch (error) {
      rows = [h("li", { class: "empty" }, apiError(error).message)];
    }
    if (tree === this.#tree)
      fill(
        this.#list,
        rows.length ? rows : h("li", { class: "empty" }, "The parser has no fragments for this tree yet."),
      );
  }

  /** @param {Fragment} fragment */
  #row({ text, count, refs }) {
    const [on, off] = [() => this.#mark(refs), () => this.#mark([])];
    return h(
      "li",
      { tabindex: "0", onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off },
      h("code", { dir: "ltr" }, text),
      h(
        "span",
        { class: "chance", title: count ? undefined : "Never seen as a whole: made by a back-off rule" },
        count ? `${count}×` : "new",
      ),
    );
  }

  /** @param {string[]} refs */
  #mark(refs) {
    this.workspace.canvas.mark("asked", refs);
  }
}
