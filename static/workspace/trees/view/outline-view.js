/** Turns the lines of the outline view into SVG. Its parts have the drawing's classes, so every state looks the same. */

import { svg, update } from "../../core/view/dom.js";
import { BASELINE, HANDLE } from "../layout/lines.js";
import { ROOT, isGap, isNode } from "../model/outline.js";
import { FONTS, frame, label, value } from "./drawing.js";
import { Parts } from "./parts.js";

/**
 * @import {Branch, Entry, Lines, Piece} from "../layout/lines.js"
 * @import {Outline, Ref} from "../model/outline.js"
 */

/** @param {Branch[]} branches */
const branchPath = (branches) => branches.map(({ x, y, to, above }) => `M${x} ${above}V${y}H${to}`).join("");

/** A text, over the patch that takes its clicks and colours. @param {Piece} piece */
function piece({ text, class: kind, data = {}, font, x, y, width }) {
  /** @param {string} name @param {number} height */
  const patch = (name, height) =>
    svg("rect", { class: name, x: x - width / 2 - 3, y: y - height / 2, width: width + 6, height, rx: 4 });
  const attributes = Object.fromEntries(Object.entries(data).map(([name, value]) => [`data-${name}`, value]));
  const written = (/** @type {Record<string, string>} */ more) =>
    svg("text", { x, y: y + BASELINE, ...FONTS[font], ...more }, text);
  if (kind === "secondary") return [svg("g", { class: kind, ...attributes }, written({}))];
  return [
    kind === "function" && patch("role", 16),
    kind === "word" && patch("cell", 22),
    kind === "crossing" && patch("crossed", 18),
    written({ class: kind, ...attributes }),
  ];
}

/** The triangle before a node, which points at it while it is folded. @param {number} x @param {number} sign */
function handle(x, sign) {
  return svg(
    "g",
    { class: "handle", transform: `translate(${x}) scale(${sign} 1)` },
    svg("rect", { x: -HANDLE / 2 - 3, y: -11, width: HANDLE + 2, height: 22 }),
    svg("path", { d: "M-4 -2.5h8l-4 5.5z" }),
  );
}

/** @param {Outline} outline @param {Entry} entry @param {number} sign -1 from right to left */
function part(outline, { box: { ref, width, suffix }, pieces, values }, sign) {
  const kind = ref === ROOT ? "root" : isNode(ref) ? "node" : isGap(ref) ? "gap" : "token";
  const isLoose = outline.isLoose(ref);
  return svg(
    "g",
    { class: `part ${kind}${isLoose ? " loose" : ""}`, "data-ref": ref },
    isLoose && svg("title", {}, "This punctuation hangs from the root."),
    kind === "node" && handle(-sign * (width / 2 + HANDLE / 2 + 1), sign),
    frame("ring", width, 2),
    frame("pill", width, 0),
    label(outline, ref, suffix),
    ...pieces.map(piece),
    values.map(({ cell, x, width }) => value(cell, { ref, width }, x, 0)),
  );
}

export class OutlineView {
  #edges = svg("path", { class: "edge" });
  #crossings = svg("path", { class: "edge crosses" });
  #traces = Object.fromEntries(["locked", "moved", "within"].map((state) => [state, svg("path", { class: `trace ${state}` })]));
  element = svg(
    "g",
    { class: "tree outline", "text-anchor": "middle" },
    this.#edges,
    Object.values(this.#traces),
    this.#crossings,
  );
  parts = new Parts();
  /** @type {Branch[]} */
  #branches = [];

  /** @param {Outline} outline @param {Lines} layout */
  draw(outline, { boxes, entries, branches, left }) {
    const sign = left < 0 ? -1 : 1;
    this.parts.place(this.element, outline, boxes, ({ ref, width }) => {
      const entry = /** @type {Entry} */ (entries.get(ref));
      const cells = entry.values.map(({ cell, x }) => [cell.tier.name, cell.text, cell.state, x]);
      return { look: [outline.isLoose(ref), width, sign, entry.pieces, cells], make: () => part(outline, entry, sign) };
    });
    this.#branches = branches;
    // A crossing branch is dashed from where it leaves its sisters.
    const leaving = (/** @type {Branch} */ branch) => ({
      ...branch,
      above: Math.max(branch.above, ...branches.filter(({ x, y }) => x === branch.x && y < branch.y).map(({ y }) => y)),
    });
    const crossing = branches.filter(({ crosses }) => crosses).map(leaving);
    update(this.#edges, "d", branchPath(branches.filter(({ crosses }) => !crosses)));
    update(this.#crossings, "d", branchPath(crossing));
  }

  /**
   * Mark the branches that lead up from some parts.
   * @param {"locked" | "moved" | "within"} state
   * @param {(ref: Ref) => boolean} test
   */
  trace(state, test) {
    update(this.#traces[state], "d", branchPath(this.#branches.filter(({ ref, crosses }) => test(ref) && (!crosses || state === "moved"))));
  }
}
