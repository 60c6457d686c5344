/** Turns a layout into SVG. States such as doubt and the cursor are classes that others set. */

import { fill, svg, update } from "../../core/view/dom.js";
import { LABEL_HEIGHT, labelText } from "../layout/drawing.js";
import { layOutSecondary } from "../layout/secondary.js";
import { ROOT, isGap, isNode, isToken, numberOf } from "../model/outline.js";
import { STATES } from "../model/tiers.js";
import { NOTE_ROW, TIER_ROW, WORD_Y } from "../layout/under.js";
import { Parts } from "./parts.js";

/**
 * @import {Box, Column, Edge, Font, Layout, Measure} from "../layout/drawing.js"
 * @import {Outline, Ref} from "../model/outline.js"
 * @import {Curve} from "../layout/secondary.js"
 * @import {Bow, Written} from "../layout/under.js"
 */

const CORNER = 7;
const HOP = 4;

/** The fonts of the drawing, as SVG attributes. @returns {Record<Font, Record<string, string>>} */
function fonts() {
  const style = getComputedStyle(document.documentElement);
  const font = (/** @type {string} */ weight, /** @type {string} */ size, /** @type {string} */ family) => ({
    "font-weight": weight,
    "font-size": size,
    "font-family": style.getPropertyValue(family),
  });
  return {
    word: font("400", "15px", "--font-text"),
    label: font("600", "13px", "--font"),
    function: font("400", "12.5px", "--font"),
    tier: font("400", "13.5px", "--font-text"),
  };
}
export const FONTS = fonts();
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
/** @type {Record<Font, Map<string, number>>} */
const measured = { word: new Map(), label: new Map(), function: new Map(), tier: new Map() };

/** @type {Measure} */
export function measure(text, font) {
  let width = measured[font].get(text);
  if (width === undefined) {
    ruler.font = Object.values(FONTS[font]).join(" ");
    measured[font].set(text, (width = Math.ceil(ruler.measureText(text).width)));
  }
  return width;
}

/** @param {Edge} edge */
function edgePath({ x, top, parent, hops }) {
  const across = parent.x - x;
  if (Math.abs(across) < parent.width / 2 - 3) return `M${x} ${top}V${parent.y}`;
  const way = Math.sign(across);
  const corner = Math.min(CORNER, Math.abs(across));
  const arcs = hops.map((hop) => `H${hop - way * HOP}a${HOP} ${HOP} 0 0 ${way > 0 ? 1 : 0} ${2 * way * HOP} 0`);
  return `M${x} ${top}V${parent.y + corner}q0 ${-corner} ${way * corner} ${-corner}${arcs.join("")}H${parent.x}`;
}

/** A dashed arrow from a child to its second parent. @param {Curve} curve */
function secondaryEdge({ edge: { child, parent, function: name }, from, to, start, bend, end, text }) {
  const angle = (Math.atan2(end.y - bend.y, end.x - bend.x) * 180) / Math.PI;
  return svg(
    "g",
    { class: "secondary", "data-child": from, "data-target": to, "data-ends": `${child} ${parent}` },
    svg("path", { class: "curve", d: `M${start.x} ${start.y}Q${bend.x} ${bend.y} ${end.x} ${end.y}` }),
    svg("path", { class: "arrow", d: "M0 0l-7 -3v6z", transform: `translate(${end.x} ${end.y}) rotate(${angle})` }),
    svg("text", { x: text.x, y: text.y + 4, ...FONTS.function }, name),
  );
}

/** An arrow from a head to its dependent. @param {Bow} bow */
function arc({ ref, relation, from, to, top, y }) {
  const corner = Math.sign(to - from) * 5;
  const across = `M${from} ${top}V${y - 5}q0 5 ${corner} 5H${to - corner}q${corner} 0 ${corner} -5`;
  const d = `${from === to ? `M${to} ${y - 5}` : across}V${top + 4}`;
  const [x, width] = [(from + to) / 2, measure(relation, "function") + 4];
  return svg(
    "g",
    { class: "arc", "data-word": ref },
    svg("path", { class: "reach", d, "data-tier": "head" }),
    svg("path", { class: "bow", d }),
    svg("path", { class: "tip", d: `M${to} ${top}l-3 6h6z` }),
    relation && svg("rect", { class: "ground", x: x - width / 2, y: y - 7, width, height: 14, rx: 3, "data-tier": "deprel" }),
    relation && svg("text", { class: "relation", x, y: y + 4, ...FONTS.function }, relation),
  );
}

/**
 * A value under a word, on a patch that takes the clicks. Those under a folded node are only to be read.
 * @param {Written} cell @param {Pick<Column, "ref" | "width">} column @param {number} x relative to its part @param {number} y
 */
export function value({ tier, text, short, state, y: baseline }, { ref, width }, x, y) {
  const told = [STATES[state], short !== text && text].filter(Boolean).join(": ");
  const patch = { x: x - width / 2 + 2, y: y + baseline - TIER_ROW + 5, width: width - 4, height: TIER_ROW - 1, rx: 3 };
  return svg(
    "g",
    { class: `value ${state}`, "data-tier": !isNode(ref) && tier.name },
    told && svg("title", {}, told),
    svg("rect", { class: "patch", ...patch }),
    short && svg("text", { x, y: y + baseline, lang: tier.language || undefined, ...FONTS.tier }, short),
  );
}

/** @param {Column} column @param {number} x relative to its part @param {number} y @param {number} numberY */
function word(column, x, y, numberY) {
  const { ref, text, width, cells, notes } = column;
  const half = width / 2 - 2;
  return [
    isNode(ref) && svg("path", { class: "roof", d: `M${x} ${y - LABEL_HEIGHT / 2}l${half - 3} 22h${6 - 2 * half}z` }),
    svg("rect", { class: "cell", x: x - half, y: y + WORD_Y - 17, width: 2 * half, height: 24, rx: 4 }),
    svg("text", { class: "word", x, y: y + WORD_Y, ...FONTS.word }, text),
    ...cells.map((cell) => value(cell, column, x, y)),
    isToken(ref) &&
      svg("text", { class: "number", x, y: y + numberY, ...FONTS.function, "font-size": "12px" }, numberOf(ref) + 1),
    ...notes.map(({ name, text }, row) => svg("text", { class: `note ${name}`, x, y: y + numberY + (row + 1) * NOTE_ROW, ...FONTS.function }, text)),
  ];
}

/** A rounded frame around a label. @param {string} name its class @param {number} width @param {number} margin */
export const frame = (name, width, margin) =>
  svg("rect", {
    class: name,
    x: -width / 2 - margin,
    y: -LABEL_HEIGHT / 2 - margin,
    width: width + 2 * margin,
    height: LABEL_HEIGHT + 2 * margin,
    rx: 5 + margin,
  });

/** @param {Outline} outline @param {Ref} ref @param {string} suffix a word's morphology, or a node's values on the tiers */
export function label(outline, ref, suffix = "") {
  const { coindex } = outline.part(ref);
  return svg(
    "text",
    { class: "label", y: 4.5, ...FONTS.label },
    svg("tspan", { class: "name" }, labelText(outline, ref)),
    suffix && svg("tspan", { class: "suffix", ...FONTS.function }, suffix),
    coindex && svg("tspan", { class: "index", dx: 1, dy: 3, "font-size": "10.5px" }, coindex),
  );
}

/** @param {Outline} outline @param {Box} box @param {Column[]} columns @param {number} numberY */
function part(outline, { ref, x, y, width, suffix }, columns, numberY) {
  const { function: role } = outline.part(ref);
  const kind = ref === ROOT ? "root" : isNode(ref) ? "node" : isGap(ref) ? "gap" : "token";
  const roleWidth = measure(role, "function") + 6;
  return svg(
    "g",
    { class: `part ${kind}`, "data-ref": ref },
    frame("ring", width, 2),
    role && [
      svg("rect", { class: "role", x: -roleWidth / 2, y: -26, width: roleWidth, height: 14, rx: 3 }),
      svg("text", { class: "function", y: -15.5, ...FONTS.function }, role),
    ],
    frame("pill", width, 0),
    label(outline, ref, suffix),
    columns.flatMap((column) => word(column, column.x - x, -y, numberY)),
  );
}

export class Drawing {
  /** One path paints the bars that sisters share only once. Marked branches are traced over it. */
  #edges = svg("path", { class: "edge" });
  #traces = Object.fromEntries(["locked", "moved", "within"].map((state) => [state, svg("path", { class: `trace ${state}` })]));
  #links = svg("g");
  /** The tiers' titles, and the arcs. */
  #under = svg("g");
  element = svg("g", { class: "tree", "text-anchor": "middle" }, this.#edges, Object.values(this.#traces), this.#links, this.#under);
  parts = new Parts();
  #underLook = "";
  /** @type {Edge[]} */
  #branches = [];

  /** @param {Outline} outline @param {Layout} layout */
  draw(outline, { boxes, columns, edges, numberY, bows, titles }) {
    this.parts.place(this.element, outline, boxes, (box) => {
      const own = columns.filter((column) => column.ref === box.ref);
      const look = [
        outline.part(box.ref).function,
        own.map(({ text, width, x, notes }) => [text, width, x - box.x, box.y, notes]),
        own.map(({ cells }) => cells.map(({ tier, text, state }) => [tier.name, text, state])),
      ];
      return { look, make: () => part(outline, box, own, numberY) };
    });
    this.#branches = edges;
    update(this.#edges, "d", edges.map(edgePath).join(""));
    fill(this.#links, layOutSecondary(outline, { boxes, edges }, measure).map(secondaryEdge));
    const look = JSON.stringify([titles, bows]);
    if (this.#underLook === look) return;
    this.#underLook = look;
    const title = (/** @type {Layout["titles"][0]} */ { text, x, y }) => svg("text", { class: "tier-title", x, y, ...FONTS.function }, text);
    // The deepest come first, so that their lines pass behind the others' relations.
    fill(this.#under, titles.map(title), bows.toSorted((a, b) => b.y - a.y).map(arc));
  }

  /**
   * Mark the branches that lead up from some parts.
   * @param {"locked" | "moved" | "within"} state
   * @param {(ref: Ref) => boolean} test
   */
  trace(state, test) {
    if (state === "within")
      for (const one of this.#under.querySelectorAll(".arc")) one.classList.toggle(state, test(one.getAttribute("data-word") ?? ""));
    update(
      this.#traces[state],
      "d",
      this.#branches
        .filter(({ ref }) => test(ref))
        .map(edgePath)
        .join(""),
    );
  }
}
