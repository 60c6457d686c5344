/** The tree as a picture for a paper: black on white, with nothing of the editor in it. */

import { direction } from "../../core/view/direction.js";
import { svg } from "../../core/view/dom.js";
import { layOut } from "../layout/drawing.js";
import { ROOT, isNode } from "../model/outline.js";
import { NODE_LETTERS, clipped, isTranslation, quoted } from "../model/tiers.js";
import { Drawing, FONTS, measure } from "./drawing.js";

const MARGIN = 12;
const CAPTION_ROW = 20;
/** The lines of a caption may be this long under a narrower tree. */
const CAPTION_WIDTH = 420;
const PIXELS_PER_UNIT = 2;
/** Browsers draw nothing on a canvas with a longer side. */
const MAX_PIXELS = 16_000;

/** @type {Record<string, Record<string, string>>} */
const PRINT = {
  ".edge, .roof, .bow": { fill: "none", stroke: "#000" },
  ".pill, .ground": { fill: "#fff" },
  ".function, .node .suffix": { "font-style": "italic" },
  ".curve": { fill: "none", stroke: "#555", "stroke-dasharray": "4 3" },
  ".arrow": { fill: "#555" },
  ".secondary text": { fill: "#555", stroke: "#fff", "stroke-width": "4", "paint-order": "stroke" },
};

/** A text in lines. One without spaces, as in Chinese, is broken between any two letters. @param {string} text @param {number} width */
function wrapped(text, width) {
  const words = text.replace(/\s+/g, " ").match(/[^ ]+ ?/g) ?? [];
  const letters = (/** @type {string} */ word) => [...new Intl.Segmenter().segment(word)].map(({ segment }) => segment);
  const lines = [""];
  for (const piece of words.flatMap((word) => (measure(word, "word") > width ? letters(word) : word))) {
    if (measure((lines.at(-1) + piece).trimEnd(), "word") > width) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}

/** @param {import("../model/tiers.js").Cell} cell */
const caption = ({ tier, text }) => (isTranslation(tier) ? quoted(text) : `${tier.title}: ${text}`);

/**
 * What a LaTeX document is to have besides the tree: the same as the picture.
 * @param {import("../model/outline.js").Outline} outline @param {import("../model/tiers.js").ShownTiers} tiers
 * @param {string[]} notes
 */
export function shownInPrint(outline, { given }, notes = []) {
  const suffixes = outline.subtree().map((ref) => [ref, given.suffix(ref, true)]);
  return {
    rows: given.rows.map(({ name }) => name),
    captions: [...given.cells(ROOT).map(caption), ...notes],
    suffixes: Object.fromEntries(suffixes.filter(([, text]) => text)),
    arcs: given.arcs.length > 0,
  };
}

/**
 * With the chosen tiers under the words, and the sentence's below all, as in a glossed example.
 * A node's long values are numbered notes there.
 * @param {import("../model/outline.js").Outline} outline
 * @param {{folded: Set<string>, rtl: boolean, tiers: import("../model/tiers.js").ShownTiers, notes?: string[]}} options
 */
export function picture(outline, options) {
  const tiers = options.tiers.given;
  const isDrawn = (/** @type {string} */ ref) => !outline.ancestors(ref).some((other) => options.folded.has(other));
  const isLong = (/** @type {string} */ ref) => tiers.cells(ref).some(({ text }) => clipped(text, NODE_LETTERS) !== text);
  const footnoted = outline.subtree().filter((ref) => ref !== ROOT && isNode(ref) && isLong(ref) && isDrawn(ref));
  const numbers = new Map(footnoted.map((ref, n) => [ref, `(${n + 1})`]));
  const suffixOf = (/** @type {string} */ ref) => (numbers.has(ref) ? ` ${numbers.get(ref)}` : tiers.suffix(ref, true));
  const layout = layOut(outline, { measure, ...options, tiers, forPrint: true, suffixOf });
  const drawing = new Drawing();
  const { element } = drawing;
  drawing.draw(outline, layout);
  for (const extra of element.querySelectorAll(".trace, .ring, .role, .cell, .number, .patch, .reach, .token .pill, title")) extra.remove();
  for (const [selector, attributes] of Object.entries(PRINT)) {
    for (const part of element.querySelectorAll(selector)) {
      for (const [name, value] of Object.entries(attributes)) part.setAttribute(name, value);
    }
  }
  const room = Math.max(CAPTION_WIDTH, layout.right - layout.left);
  /** @param {string} ref @param {string} number */
  const below = (ref, number) =>
    tiers.cells(ref).flatMap((cell) => wrapped(`${number} ${caption(cell)}`, room).map((text) => ({ text, way: direction([cell.text]) })));
  const lines = [...below(ROOT, ""), ...[...numbers].flatMap(([ref, number]) => below(ref, number))];
  lines.push(...(options.notes ?? []).flatMap((note) => wrapped(note, room)).map((text) => ({ text, way: direction([text]) })));
  const breadth = Math.max(layout.right - layout.left, ...lines.map(({ text }) => measure(text, "word")));
  const middle = (layout.left + layout.right) / 2;
  lines.forEach(({ text, way }, n) => {
    const place = { x: middle, y: layout.bottom + MARGIN + n * CAPTION_ROW };
    element.append(svg("text", { class: "caption", ...place, direction: way, ...FONTS.word }, text));
  });
  const [x, y] = [middle - breadth / 2 - MARGIN, layout.top - 2 * MARGIN];
  const [width, height] = [breadth + 2 * MARGIN, layout.bottom + lines.length * CAPTION_ROW + (lines.length && MARGIN / 2) - y];
  const paper = svg("rect", { x, y, width, height, fill: "#fff" });
  const source = new XMLSerializer().serializeToString(
    svg("svg", { width, height, viewBox: `${x} ${y} ${width} ${height}` }, paper, element),
  );
  // XML cannot hold control characters, even escaped.
  return new Blob([source.replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, " ")], { type: "image/svg+xml" });
}

/** @param {Blob} drawing SVG @returns {Promise<Blob>} */
export async function rasterise(drawing) {
  const image = new Image();
  image.src = URL.createObjectURL(drawing);
  await image.decode();
  const scale = Math.min(PIXELS_PER_UNIT, MAX_PIXELS / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob({ type: "image/png" });
}
