/** The fragments of the tree's best derivation. Pointing at one marks it in the drawing. */

import { fill, h } from "../../core/view/dom.js";
import { Query } from "../../core/state/query.js";

/** @import {Fragment} from "../../../platform/openapi.js" */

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
  /** @type {Query<{fragments: Fragment[]}>} */
  #query = new Query((answer, error) => {
    const rows = answer?.fragments.map((fragment) => this.#row(fragment)) ?? [];
    const none = h("li", { class: "empty" }, error?.message ?? "The parser has no fragments for this tree yet.");
    fill(this.#list, rows.length ? rows : none);
  });

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
  }

  leave() {
    this.#query.drop();
    this.#mark([]);
  }

  update() {
    const { editor, predictor } = this.workspace;
    if (!predictor.pending) this.#query.follow([editor.draft.tree], () => editor.ask("fragments", {}, true));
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
