/** The whole tree in small, while not all of it is in view: what is shown, where the marks are, and a way to get there. */

import { svg, update } from "../../core/view/dom.js";

/** @import {Canvas} from "./canvas.js" */

const PADDING = 5;
/** Its width and height over a drawing, where it lies beside the buttons, which are this wide. */
const WIDE = [240, 64];
const BUTTONS = 200;
/** It fades while the keys have brought the cursor under it, or this near. */
const MARGIN = 24;
/** The classes of the parts that get a dot, by the dot's class. Later ones are drawn over earlier ones. */
const DOTS = {
  edit: ".edited, .word-edited, .moved",
  doubt: ":is(.doubtful, .function-doubtful, .lemma-doubtful, .morph-doubtful, .link-doubtful):not(.minor)",
  change: ".disputed, .asked, .unseen",
  error: ".violating",
  here: ".cursor, .selected",
};

export class Minimap {
  #sketch = svg("path", { class: "sketch" });
  #window = svg("rect", { class: "window" });
  #dots = Object.entries(DOTS).map(([name, selector]) => ({ selector, path: svg("path", { class: `dots ${name}` }) }));
  #content = svg("g", {}, this.#sketch, this.#window, this.#dots.map(({ path }) => path));
  element = svg("svg", { id: "minimap", "aria-hidden": "true" }, svg("title", {}, "Click or drag to look elsewhere."), this.#content);
  /** @type {Canvas["layout"]} */
  #sketched = null;

  /** @param {Canvas} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.element.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  update() {
    const { layout, viewport, frame, isOutline, cursor, editor } = this.canvas;
    const isNeeded = Object.values(viewport.cut).includes(true);
    this.element.classList.toggle("needed", isNeeded);
    if (!layout || !isNeeded) return void (this.#sketched = null);
    if (layout !== this.#sketched) this.#draw((this.#sketched = layout), isOutline);
    for (const { selector, path } of this.#dots) {
      const refs = [...frame.querySelectorAll(`.part:is(${selector})`)].map((part) => part.getAttribute("data-ref") ?? "");
      const marked = refs.flatMap((ref) => layout.boxes.get(ref) ?? []);
      update(path, "d", marked.map(({ x, y }) => `M${x} ${y}h0`).join(""));
    }
    const { seen, scale } = viewport;
    const here = layout.boxes.get(cursor.ref);
    const [fromRight, fromTop] = here ? [(seen.right - here.x) * scale, (here.y - seen.top) * scale] : [0, 0];
    const covers = BUTTONS < fromRight + MARGIN && fromRight < BUTTONS + WIDE[0] + MARGIN && 0 < fromTop && fromTop < WIDE[1] + MARGIN;
    this.element.classList.toggle("shy", !isOutline && covers && editor.shell.keymap.input === "keyboard");
    const [x, y] = [Math.max(seen.left, layout.left), Math.max(seen.top, layout.top)];
    const width = Math.max(0, Math.min(seen.right, layout.right) - x);
    const height = Math.max(0, Math.min(seen.bottom, layout.bottom) - y);
    for (const [name, value] of Object.entries({ x, y, width, height })) update(this.#window, name, String(value));
  }

  /** @param {NonNullable<Canvas["layout"]>} layout @param {boolean} isUpright */
  #draw(layout, isUpright) {
    const [width, height] = isUpright ? [56, Math.max(60, this.canvas.viewport.height - 56)] : WIDE;
    const { left, right, top, bottom } = layout;
    const [across, down] = [(width - 2 * PADDING) / (right - left), (height - 2 * PADDING) / (bottom - top)];
    update(this.element, "width", String(width));
    update(this.element, "height", String(height));
    update(this.#content, "transform", `translate(${PADDING} ${PADDING}) scale(${across} ${down}) translate(${-left} ${-top})`);
    const strokes =
      "lines" in layout
        ? [...layout.entries.values()].map(({ box, from, to }) => `M${from} ${box.y}H${to}`)
        : layout.edges.map(({ x, top, parent }) => `M${x} ${top}V${parent.y}H${parent.x}`);
    update(this.#sketch, "d", strokes.join(""));
  }

  /** @param {PointerEvent} start */
  #drag(start) {
    start.stopPropagation();
    if (start.button !== 0) return;
    const { viewport, editor, cursor } = this.canvas;
    const look = (/** @type {PointerEvent} */ { clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.#content.getScreenCTM()?.inverse());
      viewport.centre(x, y);
    };
    const listening = new AbortController();
    addEventListener("pointermove", look, { signal: listening.signal });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => listening.abort(), { signal: listening.signal });
    editor.shell.log.record("view", { action: "pan", ref: cursor.ref });
    look(start);
  }
}
