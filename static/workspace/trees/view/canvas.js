/** The tree on the page, as a drawing or as an outline, kept in step with the editor and the cursor. */

import { isRightToLeft } from "../../core/view/direction.js";
import { byId, fill, svg } from "../../core/view/dom.js";
import { layOut } from "../layout/drawing.js";
import { LINE, layOutLines } from "../layout/lines.js";
import { ROOT, isNode, isToken, sameSpan } from "../model/outline.js";
import { Drawing, measure } from "./drawing.js";
import { Marking } from "./marking.js";
import { Minimap } from "./minimap.js";
import { OutlineView } from "./outline-view.js";
import { Pinned } from "./pinned.js";
import { Viewport } from "./viewport.js";

/**
 * @import {Layout} from "../layout/drawing.js"
 * @import {Lines} from "../layout/lines.js"
 * @import {Outline, Ref} from "../model/outline.js"
 */

/** How much of the drawing stays in view to either side of the cursor. */
const LOOKAHEAD = 110;
/** The share of the frame that a short sentence spreads over, before it is scaled up. */
const SPREAD = 0.8;
/** The width that the outline leaves to its margins and the minimap. */
const BESIDE_LINES = 100;
const POP_UP_WIDTH = 340;

export class Canvas {
  frame = byId("canvas");
  /** For what floats over the tree, in its coordinates. */
  overlay = svg("g", { class: "overlay", "text-anchor": "middle" });
  /** @type {Map<string, number>} */
  #widths = new Map();
  #revealing = 0;
  /** How long the view waits before it follows the cursor, in milliseconds. */
  lag = 0;
  /** @type {Drawing | OutlineView} */
  #view = new Drawing();
  /** @type {Layout | Lines | null} */
  layout = null;
  /** The tree that the layout is of. @type {Outline | null} */
  #laidOut = null;
  /** Whether the sentence's drawing would not be legible, when it opened. */
  #isLong = false;
  #marking;
  /** The letters by which parts can be chosen just now. @type {Map<Ref, string>} */
  hints = new Map();
  #letters = svg("g", { class: "overlay", "text-anchor": "middle" });
  #minimap = new Minimap(this);
  #pinned = new Pinned(this);
  #isFraming = false;

  /** @param {import("../editor.js").TreeEditor} editor @param {import("../cursor.js").Cursor} cursor */
  constructor(editor, cursor) {
    this.editor = editor;
    this.cursor = cursor;
    const content = svg("g", {}, this.#view.element, this.overlay, this.#letters);
    this.frame.append(svg("svg", { "aria-hidden": "true" }, content), ...this.#pinned.elements, this.#minimap.element);
    this.viewport = new Viewport(this.frame, content);
    this.viewport.moved.on(() => this.#updateFrame());
    this.#marking = new Marking(this, () => this.#view);
    editor.changed.on(({ cause }) => {
      if (cause === "load") return this.#open();
      this.#draw();
      if (cause === "step" || (cause === "history" && this.isOutline)) this.reveal(cursor.ref);
    });
    cursor.moved.on((refolded) => {
      if (refolded) this.#draw();
      else this.#marking.markCursor();
      if (refolded && !this.isOutline && this.viewport.zoomed !== "user") this.#fit(false);
      clearTimeout(this.#revealing);
      if (this.lag) this.#revealing = window.setTimeout(() => this.reveal(cursor.ref), this.lag);
      else this.reveal(cursor.ref);
    });
    editor.shell.tiers.changed.on(() => this.layout && this.#redraw());
    new ResizeObserver(() => this.#resize()).observe(this.frame);
  }

  get isOutline() {
    return this.#view instanceof OutlineView;
  }

  /** The element of each part that is drawn. */
  get parts() {
    return this.#view.parts;
  }

  /**
   * Change between the drawing and the outline. Choosing what the sentence would have had anyway leaves the choice to
   * each sentence's length; choosing the other holds for all.
   * @returns {"auto" | "drawing" | "outline"} what is remembered
   */
  switchView() {
    const wantsOutline = !this.isOutline;
    const choice = wantsOutline === this.#isLong ? "auto" : wantsOutline ? "outline" : "drawing";
    this.editor.shell.prefer("view", choice);
    this.#use(wantsOutline);
    this.#redraw();
    return choice;
  }

  /** Show the whole tree or, if that has just been done, go back to a size that can be read. */
  fitWhole() {
    if (this.viewport.zoomed === "whole") this.#refit();
    else this.#fit(true);
  }

  /**
   * Bring a part into view, and say what a pop-up should leave clear: the part, and the side where its sisters are.
   * In the outline, that is the part and the beginnings of the lines around it.
   * @param {Ref} ref
   */
  rectOf(ref) {
    this.reveal(ref);
    const [own, parent] = [ref, this.editor.shown.parent(ref)].map((one) =>
      (this.parts.get(one) ?? this.frame).getBoundingClientRect(),
    );
    if (!this.isOutline) {
      if (parent.left > own.left && own.left > POP_UP_WIDTH) own.width = innerWidth;
      return own;
    }
    const frame = this.frame.getBoundingClientRect();
    const left = Math.min(own.left, Math.max(frame.left + POP_UP_WIDTH, own.right - POP_UP_WIDTH));
    const right = Math.max(own.right, Math.min(frame.right - POP_UP_WIDTH, own.left + POP_UP_WIDTH));
    return new DOMRect(this.viewport.rtl ? left : own.left, own.top, this.viewport.rtl ? innerWidth : right - own.left, own.height);
  }

  /** Whether a part's label is in the frame. @param {Ref} ref */
  isInView(ref) {
    const [box, { left, right, top, bottom }] = [this.layout?.boxes.get(ref), this.viewport.seen];
    return box !== undefined && left < box.x && box.x < right && top < box.y && box.y < bottom;
  }

  /** Bring a part into view, with as much of what is under it as fits. @param {Ref} ref */
  reveal(ref) {
    const { layout, viewport } = this;
    ref = this.cursor.standIn(ref);
    const box = layout?.boxes.get(ref);
    if (!box || !layout) return;
    if ("lines" in layout) {
      const { from = 0, to = 0, bottom = 0 } = layout.entries.get(ref) ?? {};
      // After a leap there is room for what is under a node, and for what is around a word.
      const { top: first, bottom: last } = viewport.seen;
      if (box.y < first || box.y > last) viewport.centre(box.x, box.y + (isNode(ref) ? (last - first) / 4 : 0));
      // Some lines to either side are in view too, but a click on one of them moves nothing under the mouse.
      const around = this.editor.shell.keymap.input === "mouse" && this.isInView(ref) ? 0 : 2 * LINE;
      viewport.reveal({ left: from, right: to, top: box.top - around, bottom: bottom + around });
      return viewport.reveal({ left: box.x - box.width / 2, right: box.x + box.width / 2, top: box.top, bottom });
    }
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
    const { viewport, layout } = this;
    const box = layout?.boxes.get(this.cursor.ref) ?? { x: 0, y: 0 };
    const y = this.isOutline ? box.y : (layout?.bottom ?? 0);
    viewport.zoom(factor, viewport.x + box.x * viewport.scale, viewport.y + y * viewport.scale);
    if (this.cursor.ref !== ROOT) this.reveal(this.cursor.ref);
  }

  /**
   * Give a class to these parts, and take it from all others.
   * @param {string} name
   * @param {Iterable<Ref>} refs
   */
  mark(name, refs) {
    this.#marking.give(name, refs);
    this.#updateFrame();
  }

  /** Put letters beside parts, and take all others away. @param {Map<Ref, string>} hints */
  showHints(hints) {
    this.hints = hints;
    const size = Math.max(1, 1 / this.viewport.scale);
    const letters = [...hints].map(([ref, text]) => {
      const [box, breadth] = [this.layout?.boxes.get(ref), 8 + 9 * text.length];
      return (
        box &&
        svg(
          "g",
          { class: "hint", "data-ref": ref, transform: `translate(${box.x - box.width / 2 + 2} ${box.y}) scale(${size})` },
          svg("rect", { x: -breadth, y: -9, width: breadth, height: 18, rx: 4 }),
          svg("text", { x: -breadth / 2, y: 4.5 }, text),
        )
      );
    });
    fill(this.#letters, letters);
    this.#updateFrame();
  }

  #open() {
    const { editor, viewport } = this;
    viewport.measure();
    viewport.rtl = isRightToLeft(editor.draft.tree.tokens.map((token) => token.form));
    this.frame.classList.toggle("rtl", viewport.rtl);
    this.#widths.clear();
    const drawing = this.#layOutDrawing();
    this.#isLong = !viewport.holds(drawing);
    const choice = editor.shell.settings.get("view");
    this.#use(choice === "outline" || (choice !== "drawing" && this.#isLong));
    this.#draw(this.isOutline ? undefined : drawing);
    this.#fit(false);
  }

  /** @param {boolean} isOutline */
  #use(isOutline) {
    if (isOutline === this.isOutline) return;
    const view = isOutline ? new OutlineView() : new Drawing();
    this.#view.element.replaceWith(view.element);
    this.#view = view;
    this.viewport.scrolls = isOutline;
    this.frame.classList.toggle("outlined", isOutline);
  }

  #redraw() {
    this.#widths.clear();
    this.#draw();
    this.#refit();
  }

  /** @param {boolean} whole */
  #fit(whole) {
    this.viewport.fit(whole, this.layout?.boxes.get(ROOT)?.x);
  }

  /** Return to the scale at which the sentence opens, with the cursor in view. */
  #refit() {
    const { ref } = this.cursor;
    this.#fit(false);
    const box = this.layout?.boxes.get(ref);
    if (box && !this.isInView(ref)) this.viewport.centre(box.x, box.y);
    if (ref !== ROOT) this.reveal(ref);
  }

  /** A line of notice more or less moves nothing; a new shape of window fits the tree anew. */
  #resize() {
    const { viewport, frame } = this;
    const grown = frame.clientHeight - viewport.height;
    if (!this.layout || !frame.clientWidth) return;
    const reshaped = frame.clientWidth !== viewport.width || Math.abs(grown) > 80;
    viewport.measure();
    if (this.isOutline) this.#draw();
    else if (reshaped) this.#refit();
    else {
      // The words stay put if they are in view, and otherwise the top does.
      if (!viewport.cut.bottom) viewport.y += grown;
      viewport.pan(0, 0);
    }
  }

  /** The minimap and the pinned strips follow once, when all that happens at this moment has happened. */
  #updateFrame() {
    if (this.#isFraming) return;
    this.#isFraming = true;
    queueMicrotask(() => {
      this.#isFraming = false;
      this.#minimap.update();
      this.#pinned.update();
    });
  }

  #layOutDrawing() {
    const { editor, cursor, viewport } = this;
    const room = this.#widths.size ? 0 : viewport.width * SPREAD;
    return layOut(editor.shown, {
      measure,
      folded: cursor.folded,
      rtl: viewport.rtl,
      widths: this.#widths,
      room,
      tiers: editor.tiers,
      notesOf: (ref) => editor.notes(ref),
    });
  }

  /**
   * Draw the outline so that the cursor's line, or else that of the first word in view, stays where it is.
   * @param {OutlineView} view
   */
  #drawLines(view) {
    const { editor, cursor, viewport } = this;
    const { shown } = editor;
    const layout = layOutLines(shown, {
      measure,
      folded: cursor.folded,
      rtl: viewport.rtl,
      room: viewport.width - BESIDE_LINES,
      tiers: editor.tiers,
      notesOf: (ref) => editor.notes(ref),
    });
    const stays = (/** @type {Ref} */ ref) =>
      this.isInView(ref) && layout.boxes.has(ref) && sameSpan(shown.span(ref), this.#laidOut?.span(ref) ?? []);
    const anchor = [cursor.ref, ...[...layout.boxes.keys()].filter(isToken)].find(stays) ?? ROOT;
    const [before = 0, after = 0] = [this.layout, layout].map((one) => one?.boxes.get(anchor)?.y);
    if (viewport.cut.top) viewport.y += (before - after) * viewport.scale;
    view.draw(shown, layout);
    return layout;
  }

  /** @param {Layout} [drawing] if it has been laid out already */
  #draw(drawing) {
    const { editor, viewport } = this;
    const view = this.#view;
    if (view instanceof OutlineView) this.layout = this.#drawLines(view);
    else view.draw(editor.shown, (this.layout = drawing ?? this.#layOutDrawing()));
    this.#laidOut = editor.shown;
    viewport.bounds = this.layout;
    this.#marking.refresh();
    this.showHints(this.hints);
    this.frame.classList.toggle("previewing", editor.preview !== null);
    viewport.makeHeadroom(this.layout.boxes.get(this.cursor.ref)?.x ?? 0);
    viewport.pan(0, 0);
  }
}
