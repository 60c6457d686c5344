/** The n-best list. Each line says how its tree differs from the draft, and shows it when chosen. */

import { button, fill, h, percent } from "../../core/view/dom.js";
import { keyName } from "../../core/input/keys.js";
import { differences, unmatched } from "../model/differences.js";
import { ROOT, isNode } from "../model/outline.js";

/**
 * @import {Constraint} from "../../../platform/openapi.js"
 * @import {Candidate} from "../alternatives.js"
 * @import {Outline, Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 */

const SHOWN_DIFFERENCES = 4;

/** @param {Outline} outline @param {Ref} ref @param {string} kind */
function difference(outline, ref, kind) {
  const role = outline.part(ref).function;
  const words = outline.quote(outline.span(ref), null).slice(1, -1);
  return h(
    "span",
    { class: `difference ${kind}` },
    h("b", {}, outline.label(ref)),
    role && h("i", {}, role),
    h("bdi", {}, words),
  );
}

export class TreesPanel {
  id = "trees";
  title = "Trees";
  #head = h("div", { class: "stack" });
  #list = h("ol", { class: "candidates", role: "listbox", "aria-label": "Best trees", tabindex: "0" });
  element = h("div", { class: "stack" }, this.#head, this.#list);
  /** @type {Candidate[]} */
  #rows = [];
  /** @type {Candidate | undefined} */
  #chosen;
  /** Steps down the list that were asked for before it came. */
  #typedAhead = 0;
  /** What the rows were drawn for. @type {unknown[]} */
  #basis = [];

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
    this.#list.addEventListener("keydown", (event) => {
      const by = { ArrowDown: 1, ArrowUp: -1 }[keyName(event)];
      if (!by) return;
      event.preventDefault();
      const at = this.#chosen && workspace.editor.preview ? this.#rows.indexOf(this.#chosen) : -1;
      if (!this.#rows.length) this.#typedAhead += by;
      else this.#choose(this.#rows[Math.max(0, at + by)]);
    });
  }

  focus() {
    this.#list.focus();
  }

  leave() {
    this.#typedAhead = 0;
    this.workspace.editor.show(null);
    this.workspace.alternatives.narrow(ROOT);
  }

  update() {
    const { alternatives, editor } = this.workspace;
    alternatives.ensure();
    const basis = [alternatives.candidates, editor.draft, alternatives.problem];
    if (basis.some((part, n) => part !== this.#basis[n])) {
      this.#basis = basis;
      this.#rows = alternatives.fitting;
      this.#showHead();
      fill(
        this.#list,
        this.#rows.map((candidate, n) => this.#row(candidate, n)),
      );
    }
    if (this.#typedAhead && this.#rows.length) {
      this.#choose(this.#rows[this.#typedAhead - 1]);
      this.#typedAhead = 0;
    }
    this.#list.setAttribute("aria-busy", String(alternatives.loading));
    const at = this.#chosen && editor.preview ? this.#rows.indexOf(this.#chosen) : -1;
    [...this.#list.children].forEach((row, n) => row.setAttribute("aria-selected", String(n === at)));
    if (at < 0) this.#list.removeAttribute("aria-activedescendant");
    else this.#list.setAttribute("aria-activedescendant", `candidate-${at}`);
  }

  #showHead() {
    const { alternatives, editor } = this.workspace;
    const { scope, candidates, problem, released } = alternatives;
    const count =
      this.#rows.length === candidates.length
        ? `${candidates.length} ${candidates.length === 1 ? "tree" : "trees"}`
        : `${this.#rows.length} of ${candidates.length} trees fit`;
    /** @param {Constraint} constraint @param {string} kind */
    const chip = (constraint, kind) => {
      const text = editor.outline.quote(constraint.tokens, constraint.label ?? "any node over");
      const lift = () => (editor.apply({ type: "lift", constraint }), this.focus());
      return h(
        "li",
        { class: kind },
        h("b", {}, kind),
        h("bdi", {}, text),
        button("×", lift, { class: "quiet icon", "aria-label": `Lift: ${kind} ${text}` }),
      );
    };
    const { required, blocked } = editor.draft;
    const chips = [
      ...required.map((one) => chip(one, "required")),
      ...blocked.filter(({ kind }) => kind === "node" || kind === "pos").map((one) => chip(one, "blocked")),
    ];
    fill(
      this.#head,
      h(
        "div",
        { class: "spread" },
        h("h2", {}, !candidates.length && !problem ? "Parsing…" : count),
        button("Parse again", () => (alternatives.parse(), this.focus()), { class: "small" }),
      ),
      scope !== ROOT && h("p", {}, "For ", h("bdi", {}, editor.outline.describe(scope)), " alone."),
      problem && h("p", { class: "notice danger" }, problem),
      chips.length > 0 && h("ul", { class: "constraints" }, chips),
      h(
        "p",
        { class: "hint" },
        released && "Your locks are set aside here. ",
        "↑ ↓ show a tree and Enter takes it. To narrow the list, click a constituent and require or block it.",
      ),
    );
  }

  /** @param {Candidate} candidate @param {number} n */
  #row(candidate, n) {
    const draft = this.workspace.editor.outline;
    const { outline, probability } = candidate;
    const overt = (/** @type {Outline} */ tree) => (/** @type {Ref} */ ref) => tree.span(ref).length > 0;
    const added = unmatched(draft, outline, (tree, ref) => `${tree.label(ref)} ${tree.part(ref).function}`).filter(
      overt(outline),
    );
    const thinned = unmatched(outline, draft, () => "")
      .filter(overt(draft))
      .map((ref) => String(draft.span(ref)));
    const dropped = differences(outline, draft).labels.filter(
      (ref) => isNode(ref) && thinned.includes(String(draft.span(ref))),
    );
    const all = [
      ...added.map((ref) => difference(outline, ref, "added")),
      ...dropped.map((ref) => difference(draft, ref, "dropped")),
    ];
    const more = all.length - SHOWN_DIFFERENCES;
    return h(
      "li",
      { id: `candidate-${n}`, role: "option", onclick: () => this.#choose(candidate) },
      h("span", { class: "chance" }, percent(probability)),
      h(
        "span",
        { class: "differences" },
        all.length ? all.slice(0, SHOWN_DIFFERENCES) : h("span", {}, "As in the draft"),
        more > 0 && h("span", { class: "muted" }, `and ${more} more`),
      ),
    );
  }

  /** @param {Candidate | undefined} candidate */
  #choose(candidate) {
    if (!candidate) return;
    const n = this.#rows.indexOf(candidate);
    this.#chosen = candidate;
    this.workspace.alternatives.preview(
      candidate,
      `Tree ${n + 1} of ${this.#rows.length}, with its differences marked`,
      "list",
    );
    this.#list.children[n].scrollIntoView({ block: "nearest" });
  }
}
