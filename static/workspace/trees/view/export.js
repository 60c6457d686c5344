/** The tree as a picture for a paper: black on white, with nothing of the editor in it. */

import { svg } from "../../core/view/dom.js";
import { layOut } from "../model/layout.js";
import { Drawing, measure } from "./drawing.js";

const MARGIN = 12;
const PIXELS_PER_UNIT = 2;
/** Browsers draw nothing on a canvas with a longer side. */
const MAX_PIXELS = 16_000;

/** @type {Record<string, Record<string, string>>} */
const PRINT = {
  ".edge, .roof": { fill: "none", stroke: "#000" },
  ".pill": { fill: "#fff" },
  ".function": { "font-style": "italic" },
  ".curve": { fill: "none", stroke: "#555", "stroke-dasharray": "4 3" },
  ".arrow": { fill: "#555" },
  ".secondary text": { fill: "#555", stroke: "#fff", "stroke-width": "4", "paint-order": "stroke" },
};

/** @param {import("../model/outline.js").Outline} outline @param {{folded: Set<string>, rtl: boolean}} options */
export function picture(outline, options) {
  const layout = layOut(outline, { measure, ...options });
  const drawing = new Drawing();
  const { element } = drawing;
  drawing.draw(outline, layout);
  for (const extra of element.querySelectorAll(".trace, .ring, .role, .cell, .number, .lemma")) extra.remove();
  for (const [selector, attributes] of Object.entries(PRINT)) {
    for (const part of element.querySelectorAll(selector)) {
      for (const [name, value] of Object.entries(attributes)) part.setAttribute(name, value);
    }
  }
  const [x, y] = [layout.left - MARGIN, layout.top - 2 * MARGIN];
  const [width, height] = [layout.right + MARGIN - x, layout.bottom - y];
  const paper = svg("rect", { x, y, width, height, fill: "#fff" });
  const source = new XMLSerializer().serializeToString(
    svg("svg", { width, height, viewBox: `${x} ${y} ${width} ${height}` }, paper, element),
  );
  return new Blob([source], { type: "image/svg+xml" });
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
