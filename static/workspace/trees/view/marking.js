/** The classes and badges on the parts of whichever view is on the page: states, violations, changes and the cursor. */

import { svg } from "../../core/view/dom.js";
import { isGuessed } from "../model/edges.js";
import { antecedentOf, question } from "../model/links.js";
import { isLocked } from "../model/locks.js";
import { ROOT } from "../model/outline.js";
import { told } from "../model/unseen.js";
import { statesOf } from "./states.js";

/**
 * @import {Violation} from "../../../platform/openapi.js"
 * @import {Differences} from "../model/differences.js"
 * @import {Ref} from "../model/outline.js"
 */

const REFUSAL_MS = 2400;
/** The marks that a folded node shows for what it hides. */
const SHOWN_BY_FOLDS = ["disputed", "at-issue", "asked", "changed", "refused"];

export class Marking {
  /** What the model or the history changed since the last step began. @type {Differences[]} */
  #recent = [];
  /** The parts that have each class of `give`. @type {Map<string, Set<Ref>>} */
  #marks = new Map();

  /**
   * It must hear of a change before the canvas draws that.
   * @param {import("./canvas.js").Canvas} canvas
   * @param {() => import("./drawing.js").Drawing | import("./outline-view.js").OutlineView} view
   */
  constructor(canvas, view) {
    this.canvas = canvas;
    this.view = view;
    canvas.editor.changed.on(({ cause, marked, joined }) => {
      this.#recent = [...(joined || cause === "model" ? this.#recent : []), ...(marked ? [marked] : [])];
      if (cause === "load") for (const refs of this.#marks.values()) refs.clear();
    });
    canvas.editor.refused.on(({ refs }) => this.#blame(refs));
  }

  /** @param {string} name @param {Iterable<Ref>} refs */
  give(name, refs) {
    const [{ cursor, parts }, given] = [this.canvas, new Set(refs)];
    this.#marks.set(name, given);
    parts.mark(name, SHOWN_BY_FOLDS.includes(name) ? new Set([...given].map((ref) => cursor.standIn(ref))) : given);
  }

  /** Mark a view that has just been drawn. */
  refresh() {
    const { editor } = this.canvas;
    this.#markEdges();
    this.#markStates();
    const changes = editor.preview ? [editor.preview.marked] : this.#recent;
    const own = {
      changed: changes.flatMap(({ labels }) => labels),
      "function-changed": changes.flatMap(({ functions }) => functions),
      blocked: editor.draft.blocked.flatMap((one) => (one.label === null ? [] : editor.shown.matching(one))),
      required: editor.draft.required.flatMap((one) => editor.shown.matching(one)),
    };
    for (const [name, refs] of Object.entries({ ...Object.fromEntries(this.#marks), ...own })) this.give(name, refs);
    this.markCursor();
  }

  /** A preview has no locks, doubts or violations. */
  #markStates() {
    const { editor, cursor } = this.canvas;
    for (const badge of this.view().element.querySelectorAll(".violation, .change-dot, .link-mark")) badge.remove();
    /** @type {Record<string, Set<Ref>>} */
    const marked = {};
    for (const [ref, element] of this.canvas.parts) {
      const isFolded = cursor.folded.has(ref);
      const covered = editor.preview ? [] : isFolded ? editor.outline.subtree(ref) : [ref];
      const violations = covered.flatMap((other) => editor.violations(other));
      const states = Object.assign(statesOf(editor, ref, isFolded), { folded: isFolded, violating: violations.length > 0 });
      for (const name in states) {
        marked[name] ??= new Set();
        if (states[name]) marked[name].add(ref);
      }
      if (violations.length) element.append(this.#badge(ref, violations));
      if (states["link-doubtful"]) element.append(this.#linkMark(ref));
      if (states.unseen) element.append(this.#dot(ref, covered.flatMap((other) => editor.unseenAt(other))));
    }
    for (const name in marked) this.canvas.parts.mark(name, marked[name]);
    this.view().trace("locked", (ref) => !editor.preview && isLocked(editor.draft, ref, "parent"));
    this.view().trace("moved", (ref) => !editor.preview && Boolean(editor.edits.get(ref)?.parent));
  }

  /**
   * Errors are round and warnings three-cornered.
   * @param {Ref} ref
   * @param {Violation[]} violations
   */
  #badge(ref, violations) {
    const error = violations.some(({ severity }) => severity === "error");
    const corner = (this.canvas.layout?.boxes.get(ref)?.width ?? 0) / 2;
    // In the outline, it stays clear of the text that follows the label.
    const [x, y] = this.canvas.isOutline ? [this.canvas.viewport.rtl ? 2 - corner : corner - 2, -10] : [corner + 3, -7];
    return svg(
      "g",
      {
        class: `violation ${error ? "error" : "warning"}`,
        transform: `translate(${x} ${y})`,
      },
      svg("title", {}, violations.map(({ message }) => message).join("\n")),
      error ? svg("circle", { r: 7 }) : svg("path", { d: "M0 -9l8 14h-16z" }),
      svg("text", { y: 3.5 }, "!"),
    );
  }

  /**
   * The dot of unseen changes, at the corner where no violation stands. It is hollow if something is gone.
   * @param {Ref} ref @param {import("../model/unseen.js").Unseen[]} changes
   */
  #dot(ref, changes) {
    const { layout, viewport, isOutline, editor } = this.canvas;
    const corner = (layout?.boxes.get(ref)?.width ?? 0) / 2 - 1;
    const isLoss = changes.some(({ kind, now }) => kind === "gone" || (kind === "edge" && now === null));
    const title = svg("title", {}, told(editor.outline, changes));
    return svg("circle", { class: `change-dot${isLoss ? " loss" : ""}`, cx: isOutline && viewport.rtl ? corner : -corner, cy: -8, r: 4.5 }, title);
  }

  /** A question mark, below where a violation stands. @param {Ref} ref */
  #linkMark(ref) {
    const { layout, viewport, isOutline, editor } = this.canvas;
    // It stays clear of a co-index, which is what it may be about.
    const corner = (layout?.boxes.get(ref)?.width ?? 0) / 2 + (editor.outline.part(ref).coindex ? 4 : -1);
    return svg(
      "g",
      { class: "link-mark", transform: `translate(${isOutline && viewport.rtl ? -corner : corner} 8)` },
      svg("title", {}, editor.linksAt(ref).map((link) => question(editor.outline, link)).join("\n")),
      svg("circle", { r: 5.5 }),
      svg("text", { y: 3.2 }, "?"),
    );
  }

  markCursor() {
    const { ref, selection, targets } = this.canvas.cursor;
    const within = new Set(targets.flatMap((top) => (top === ROOT ? [] : this.canvas.editor.shown.subtree(top))));
    this.canvas.mark("cursor", [ref]);
    this.canvas.mark("selected", selection);
    this.canvas.mark("within", within);
    const { editor } = this.canvas;
    const links = editor.preview ? [] : editor.linksAt(ref);
    this.canvas.mark("in-question", links.flatMap(({ kind, edge }) => (kind === "antecedent" ? antecedentOf(editor.outline, ref) : edge?.parent) ?? []));
    const gone = editor.preview ? [] : editor.unseenAt(ref).filter(({ kind }) => kind === "gone");
    this.canvas.mark("vacated", gone.flatMap(({ tokens }) => tokens.map((n) => `t${n}`)));
    this.view().trace("within", (ref) => within.has(ref));
  }

  #markEdges() {
    const { editor } = this.canvas;
    const { draft, preview } = editor;
    for (const link of this.view().element.querySelectorAll(".secondary")) {
      const [child, parent] = (link.getAttribute("data-ends") ?? "").split(" ");
      link.classList.toggle("guessed", !preview && isGuessed(draft, { child, parent }));
      link.classList.toggle("uncertain", !preview && editor.linksAt(child).some(({ edge }) => edge?.parent === parent));
      link.classList.toggle("unseen", !preview && editor.unseenAt(child).some((change) => change.parent === parent));
    }
  }

  /** @param {Ref[]} refs */
  #blame(refs) {
    this.canvas.mark("refused", refs);
    setTimeout(() => this.canvas.mark("refused", []), REFUSAL_MS);
  }
}
