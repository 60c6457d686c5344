/** The drawing on the page, kept in step with the editor and the cursor. */

import { isRightToLeft } from "../../core/view/direction.js";
import { byId, svg } from "../../core/view/dom.js";
import { layOut } from "../model/layout.js";
import { isLocked } from "../model/locks.js";
import { ROOT } from "../model/outline.js";
import { Drawing, measure } from "./drawing.js";
import { statesOf } from "./states.js";
import { Viewport } from "./viewport.js";

/**
 * @import {Violation} from "../../../platform/openapi.js"
 * @import {Differences} from "../model/differences.js"
 * @import {Ref} from "../model/outline.js"
 */

/** How much of the drawing stays in view to either side of the cursor. */
const LOOKAHEAD = 110;
/** The share of the frame that a short sentence spreads over, before it is scaled up. */
const SPREAD = 0.8;
const POP_UP_WIDTH = 340;
const REFUSAL_MS = 2400;

export class Canvas {
  frame = byId("canvas");
  /** For what floats over the tree, in its coordinates. */
  overlay = svg("g", { class: "overlay", "text-anchor": "middle" });
  /** @type {Map<string, number>} */
  #widths = new Map();
  /** What the model or the history changed since the last step began. @type {Differences[]} */
  #recent = [];
  #revealing = 0;
  /** How long the view waits before it follows the cursor, in milliseconds. */
  lag = 0;
  #drawing = new Drawing();
  /** @type {import("../model/layout.js").Layout | null} */
  layout = null;

  /** @param {import("../editor.js").TreeEditor} editor @param {import("../cursor.js").Cursor} cursor */
  constructor(editor, cursor) {
    this.editor = editor;
    this.cursor = cursor;
    const content = svg("g", {}, this.#drawing.element, this.overlay);
    this.frame.append(svg("svg", { "aria-hidden": "true" }, content));
    this.viewport = new Viewport(this.frame, content);
    editor.changed.on(({ cause, marked, joined }) => {
      if (cause === "load") this.#reset();
      this.#recent = [...(joined || cause === "model" ? this.#recent : []), ...(marked ? [marked] : [])];
      this.#draw();
      if (cause === "load") this.viewport.fit(false);
      else if (cause === "step") this.reveal(cursor.ref);
    });
    cursor.moved.on((refolded) => {
      if (refolded) this.#draw();
      else this.#markCursor();
      if (refolded && !this.viewport.zoomed) this.viewport.fit(false);
      clearTimeout(this.#revealing);
      if (this.lag) this.#revealing = window.setTimeout(() => this.reveal(cursor.ref), this.lag);
      else this.reveal(cursor.ref);
    });
    editor.shell.tiers.changed.on(() => {
      if (!this.layout) return;
      this.#widths.clear();
      this.#draw();
      this.viewport.fit(false);
      if (cursor.ref !== ROOT) this.reveal(cursor.ref);
    });
    editor.refused.on(({ refs }) => this.#blame(refs));
    new ResizeObserver(() => this.#resize()).observe(this.frame);
  }

  /**
   * Bring a part into view, and say what a pop-up should leave clear: the part, and the side where its sisters are.
   * @param {Ref} ref
   */
  rectOf(ref) {
    this.reveal(ref);
    const [own, parent] = [ref, this.editor.shown.parent(ref)].map((one) =>
      (this.#drawing.parts.get(one) ?? this.frame).getBoundingClientRect(),
    );
    if (parent.left > own.left && own.left > POP_UP_WIDTH) own.width = innerWidth;
    return own;
  }

  /** @param {Ref} ref */
  reveal(ref) {
    const box = this.layout?.boxes.get(ref);
    if (!box || !this.layout) return;
    const { layout, viewport } = this;
    /** @param {number[]} xs @param {number} bottom */
    const area = (xs, bottom) => ({
      left: Math.max(layout.left, Math.min(...xs) - LOOKAHEAD),
      right: Math.min(layout.right, Math.max(...xs) + LOOKAHEAD),
      top: box.top - 4,
      bottom,
    });
    const xs = this.editor.shown.leaves(ref).map((leaf) => layout.boxes.get(leaf)?.x ?? box.x);
    viewport.reveal(area(xs, layout.bottom));
    viewport.reveal(area([box.x], box.y + layout.bottom));
  }

  /** Zoom about the cursor. @param {number} factor */
  zoom(factor) {
    const { viewport } = this;
    const box = this.layout?.boxes.get(this.cursor.ref) ?? { x: 0 };
    viewport.zoom(
      factor,
      viewport.x + box.x * viewport.scale,
      viewport.y + (this.layout?.bottom ?? 0) * viewport.scale,
    );
    if (this.cursor.ref !== ROOT) this.reveal(this.cursor.ref);
  }

  /**
   * Give a class to these parts, and take it from all others.
   * @param {string} name
   * @param {Iterable<Ref>} refs
   */
  mark(name, refs) {
    const chosen = new Set(refs);
    for (const [ref, element] of this.#drawing.parts) element.classList.toggle(name, chosen.has(ref));
  }

  #reset() {
    this.#widths.clear();
    this.viewport.measure();
    this.viewport.rtl = isRightToLeft(this.editor.draft.tree.tokens.map((token) => token.form));
  }

  /** A line of notice more or less moves nothing; a new shape of window fits the tree anew. */
  #resize() {
    const { viewport, frame } = this;
    const grown = frame.clientHeight - viewport.height;
    if (!this.layout || !frame.clientWidth) return;
    const reshaped = frame.clientWidth !== viewport.width || Math.abs(grown) > 80;
    viewport.measure();
    if (reshaped) {
      viewport.fit(false);
      if (this.cursor.ref !== ROOT) this.reveal(this.cursor.ref);
      return;
    }
    viewport.y += grown;
    viewport.pan(0, 0);
  }

  #draw() {
    const { editor, viewport } = this;
    const room = this.#widths.size ? 0 : viewport.width * SPREAD;
    this.layout = layOut(editor.shown, {
      measure,
      folded: this.cursor.folded,
      rtl: viewport.rtl,
      widths: this.#widths,
      room,
      tiers: editor.tiers,
    });
    this.#drawing.draw(editor.shown, this.layout);
    viewport.bounds = this.layout;
    this.#markStates();
    const changes = editor.preview ? [editor.preview.marked] : this.#recent;
    this.mark(
      "changed",
      changes.flatMap(({ labels }) => labels),
    );
    this.mark(
      "function-changed",
      changes.flatMap(({ functions }) => functions),
    );
    this.mark(
      "blocked",
      editor.draft.blocked.flatMap((constraint) =>
        constraint.label === null ? [] : editor.shown.matching(constraint),
      ),
    );
    this.mark(
      "required",
      editor.draft.required.flatMap((constraint) => editor.shown.matching(constraint)),
    );
    this.#markCursor();
    this.frame.classList.toggle("previewing", editor.preview !== null);
    viewport.makeHeadroom(this.layout.boxes.get(this.cursor.ref)?.x ?? 0);
    viewport.pan(0, 0);
  }

  /** A preview has no locks, doubts or violations. */
  #markStates() {
    const { editor } = this;
    const locked = (/** @type {Ref} */ ref, /** @type {string} */ field) =>
      !editor.preview && isLocked(editor.draft, ref, field);
    for (const [ref, element] of this.#drawing.parts) {
      const [own, ...hidden] = editor.preview ? [] : this.cursor.folded.has(ref) ? editor.outline.subtree(ref) : [ref];
      const states = statesOf(editor, ref, this.cursor.folded.has(ref));
      for (const [name, holds] of Object.entries(states)) element.classList.toggle(name, holds);
      const violations = [own, ...hidden].flatMap((other) => editor.violations(other));
      element.querySelector(".violation")?.remove();
      if (violations.length) element.append(this.#badge(ref, violations));
    }
    this.#drawing.trace("locked", (ref) => locked(ref, "parent"));
    this.#drawing.trace("moved", (ref) => !editor.preview && Boolean(editor.edits.get(ref)?.parent));
  }

  /**
   * Errors are round and warnings three-cornered.
   * @param {Ref} ref
   * @param {Violation[]} violations
   */
  #badge(ref, violations) {
    const error = violations.some(({ severity }) => severity === "error");
    return svg(
      "g",
      {
        class: `violation ${error ? "error" : "warning"}`,
        transform: `translate(${(this.layout?.boxes.get(ref)?.width ?? 0) / 2 + 3} -7)`,
      },
      svg("title", {}, violations.map(({ message }) => message).join("\n")),
      error ? svg("circle", { r: 7 }) : svg("path", { d: "M0 -9l8 14h-16z" }),
      svg("text", { y: 3.5 }, "!"),
    );
  }

  #markCursor() {
    const { ref, selection, targets } = this.cursor;
    const within = new Set(targets.flatMap((top) => (top === ROOT ? [] : this.editor.shown.subtree(top))));
    this.mark("cursor", [ref]);
    this.mark("selected", selection);
    this.mark("within", within);
    this.#drawing.trace("within", (ref) => within.has(ref));
  }

  /** @param {Ref[]} refs */
  #blame(refs) {
    this.mark("refused", refs);
    setTimeout(() => this.mark("refused", []), REFUSAL_MS);
  }
}
