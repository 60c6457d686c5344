/**
 * What stays at the frame's edge when it has gone out of view: in the outline the nodes above the first line, and in
 * the drawing the words.
 */

import { h, refill, svg, update } from "../../core/view/dom.js";
import { LINE } from "../layout/lines.js";
import { WORD_Y } from "../layout/under.js";
import { FONTS } from "./drawing.js";
import { PINNED } from "./viewport.js";

/** @import {Canvas} from "./canvas.js" */

export class Pinned {
  #path = h("div", { id: "path", "aria-hidden": "true" });
  #row = svg("g", { "text-anchor": "middle", ...FONTS.word });
  #words = svg("svg", { id: "words", height: PINNED, "aria-hidden": "true" }, this.#row);
  elements = [this.#path, this.#words];

  /** @param {Canvas} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  update() {
    this.#showPath();
    this.#showWords();
  }

  /** They are parts like any other: they can be clicked, dropped on, and chosen by their letters. */
  #showPath() {
    const { layout, viewport, editor, hints } = this.canvas;
    const top = viewport.seen.top + PINNED / viewport.scale;
    const first = layout && "lines" in layout && viewport.cut.top && layout.lines.find(({ y }) => y + LINE / 4 > top);
    const outline = editor.shown;
    const step = (/** @type {string} */ ref) =>
      h(
        "span",
        { "data-ref": ref, title: outline.describe(ref) },
        hints.has(ref) && h("kbd", {}, hints.get(ref)),
        h("b", {}, outline.label(ref) || "?"),
        outline.part(ref).function,
      );
    update(this.#path, "dir", viewport.rtl ? "rtl" : "ltr");
    refill(this.#path, first && outline.ancestors(first.refs[0]).map(step));
  }

  #showWords() {
    const { layout, viewport, parts } = this.canvas;
    const isNeeded = layout !== null && "columns" in layout && viewport.seen.bottom < WORD_Y;
    this.#words.classList.toggle("needed", isNeeded);
    if (!isNeeded) return;
    const row = this.#row;
    while (row.childElementCount > layout.columns.length) row.lastElementChild?.remove();
    layout.columns.forEach(({ ref, x, text }, n) => {
      const word = row.children[n] ?? row.appendChild(svg("text", { y: 5 }));
      if (word.textContent !== text) word.textContent = text;
      update(word, "x", String(x));
      update(word, "data-ref", ref);
      word.classList.toggle("within", parts.get(ref)?.matches(".within") ?? false);
    });
    update(row, "transform", `translate(${viewport.x} ${PINNED / 2}) scale(${viewport.scale})`);
  }
}
