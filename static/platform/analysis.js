// Draws a tree or a glossed sentence that is only read, with chosen parts marked.

import { plainTier, valuesIn } from "../workspace/core/state/tiers.js";
import { direction, isRightToLeft } from "../workspace/core/view/direction.js";
import { fill, h, svg } from "../workspace/core/view/dom.js";
import { INFIX, LABEL_TIERS } from "../workspace/glosses/model/sentence.js";
import { typeset } from "../workspace/glosses/view/print.js";
import { LABEL_HEIGHT, layOut } from "../workspace/trees/layout/drawing.js";
import { NO_TIERS } from "../workspace/trees/layout/under.js";
import { arcsOf } from "../workspace/trees/model/arcs.js";
import { Outline } from "../workspace/trees/model/outline.js";
import { isTranslation, quoted } from "../workspace/trees/model/tiers.js";
import { Drawing, measure } from "../workspace/trees/view/drawing.js";

/** @import {Morpheme, Sentence, Tree, Word} from "./openapi.js" */

/**
 * The parts to mark, by the name of the mark: hit, differs, added, removed or doubt.
 *
 * In a tree, `n5` is a node, `t3` a token, `g7` a gap, and `n5:function` a function alone. In a glossed sentence,
 * `w2` is a word, `w2.1` one of its morphemes, `w2.1:gloss` (or `:form`, `:pos`) one value, and `translation` those.
 * @typedef {Record<string, string[]>} Marks
 */

const MARGIN = 8;
/** A tree shrinks to its element as far as this, and scrolls beyond. */
const SMALLEST = 0.72;

const GLOSSED = [plainTier("word", "morphemes", "Morphemes"), plainTier("word", "gloss", "Gloss")];

/**
 * What stands under the words. A sentence that has no phrases has its arcs in any case.
 * @param {Outline} outline @param {string} wanted
 * @returns {import("../workspace/trees/layout/under.js").Shown}
 */
function under(outline, wanted) {
  const text = (/** @type {string} */ ref, /** @type {string} */ name) => valuesIn(outline.part(ref).extra, name).join(" ");
  return {
    ...NO_TIERS,
    rows: GLOSSED.filter(({ name }) => outline.leaves().some((ref) => text(ref, name))),
    arcs: wanted === "arcs" || !outline.tree.nodes.length ? arcsOf(outline.tree) : [],
    cell: (ref, tier) => ({ tier, text: text(ref, tier.name), state: "given" }),
  };
}

/** @param {Partial<Tree>} tree */
const translationsOf = ({ meta = [] }) =>
  meta
    .filter(([name]) => isTranslation(plainTier("sentence", name, name)))
    .map(([, text]) => h("div", { dir: "auto", class: "translation" }, quoted(text)));

/** @param {Tree} given fields with defaults may be missing @param {string} wanted the tiers, as for `draw` */
function drawTree(given, wanted) {
  const blank = { function: "", parent: 0, coindex: "", pos: "", form: "", extra: [] };
  const whole = (/** @type {any[]} */ parts = []) => parts.map((part) => ({ ...blank, ...part }));
  const [tokens, nodes, gaps, secondary] = [given.tokens, given.nodes, given.gaps, given.secondary].map(whole);
  const forms = tokens.map((token) => token.form);
  const outline = new Outline({ tokens, nodes, gaps, secondary, id: "", meta: [] });
  const tiers = wanted ? under(outline, wanted) : NO_TIERS;
  if (!nodes.length && !tiers.arcs.length && !tokens.some((token) => token.pos)) {
    const words = forms.map((form, n) => {
      const lines = [form, ...tiers.rows.map((tier) => tiers.cell(`t${n}`, tier).text || "\u00a0")];
      return h("span", { "data-ref": `t${n}` }, lines.map((line) => h("bdi", {}, line)));
    });
    return h("div", { class: "tokens", dir: direction(forms) }, words);
  }
  const layout = layOut(outline, { measure, tiers, rtl: isRightToLeft(forms) });
  const drawing = new Drawing();
  drawing.draw(outline, layout);
  for (const number of drawing.element.querySelectorAll(".number")) number.remove();
  for (const [ref, part] of drawing.parts) part.querySelector(".role")?.setAttribute("data-ref", `${ref}:function`);
  const [x, y] = [layout.left - MARGIN, layout.top - MARGIN];
  const [width, height] = [layout.right + MARGIN - x, layout.bottom - MARGIN - y];
  const frame = { width, height, viewBox: `${x} ${y} ${width} ${height}` };
  const picture = svg("svg", { ...frame, role: "img", "aria-label": `Tree of: ${forms.join(" ")}` }, drawing.element);
  picture.style.minWidth = `${width * SMALLEST}px`;
  return picture;
}

/** @param {Sentence} sentence fields with defaults may be missing */
function drawGlosses({ words = [], translations = [], unaligned = [] }) {
  const parts = words.flatMap((word) => word.morphemes ?? []);
  const tiers = LABEL_TIERS.filter((tier) => parts.some((part) => part[tier]));
  const wholes = LABEL_TIERS.filter((tier) => words.some((word) => word[tier]));

  /** @param {string} ref @param {string} name @param {string} text */
  const value = (ref, name, text = "", guessed = false) =>
    h(
      "bdi",
      { class: guessed ? `${name} guessed` : name, "data-ref": `${ref}:${name}`, title: guessed && "A guess" },
      name === "gloss" ? typeset(text) : text,
    );
  /** @param {Morpheme} part @param {string} ref @param {Word} word */
  function morpheme(part, ref, word) {
    const joined = (/** @type {string} */ text, mark = part.boundary ?? "") =>
      text && (part.boundary === INFIX ? `<${text}>` : mark + text);
    const labels = tiers.map((tier) => {
      const text = joined(part[tier], (tier === "gloss" && part.gloss_boundary) || undefined);
      return value(ref, tier, text, part[`${tier}_guessed`]);
    });
    return h("span", { "data-ref": ref }, value(ref, "form", joined(part.form), word.guessed), labels);
  }
  const columns = words.map((word, w) => {
    const morphemes = (word.morphemes ?? []).map((part, m) => morpheme(part, `w${w}.${m}`, word));
    return h(
      "span",
      { "data-ref": `w${w}` },
      value(`w${w}`, "form", word.form),
      morphemes.length > 0 && h("span", { class: "morphemes" }, morphemes),
      wholes.map((tier) => value(`w${w}`, tier, word[tier])),
    );
  });
  const line = (/** @type {string} */ text, /** @type {object} */ attributes) =>
    h("div", { dir: "auto", ...attributes }, text);
  return [
    h("div", { class: parts.length ? "words" : "tokens", dir: direction(words.map(({ form }) => form)) }, columns),
    ...unaligned.map(([, text]) => line(text, { class: "unaligned", title: "This line does not match the words" })),
    ...translations.map(([, text]) => line(`‘${text}’`, { class: "translation", "data-ref": "translation" })),
  ];
}

/**
 * Put these marks on a drawing, in place of those that it has.
 * @param {Element} element @param {Marks} marks
 */
export function mark(element, marks) {
  const names = new Map(Object.entries(marks).flatMap(([name, refs]) => refs.map((ref) => [ref, name])));
  for (const part of element.querySelectorAll("[data-ref]")) {
    const name = names.get(part.getAttribute("data-ref") ?? "");
    if (name) part.setAttribute("data-mark", name);
    else part.removeAttribute("data-mark");
  }
}

/** An excerpt does not hang from the sentence's root, so cut that off. @param {SVGSVGElement} picture */
export function behead(picture) {
  const tops = picture.querySelectorAll('.part:not(.root)[data-parent="n0"]');
  if (tops.length !== 1 || !tops[0].matches(".node") || tops[0].querySelector(".function")) return;
  const box = picture.viewBox.baseVal;
  const top = /** @type {SVGGElement} */ (tops[0]).transform.baseVal[0].matrix.f - LABEL_HEIGHT / 2 - 1;
  picture.setAttribute("viewBox", `${box.x} ${top} ${box.width} ${box.y + box.height - top}`);
  picture.setAttribute("height", String(box.height));
}

/** Scroll a wide drawing sideways to its first marked part. @param {Element} element */
export function reveal(element) {
  const part = element.querySelector("[data-mark]")?.getBoundingClientRect();
  const frame = element.getBoundingClientRect();
  if (part && (part.left < frame.left || part.right > frame.right))
    element.scrollLeft += (part.left + part.right - frame.left - frame.right) / 2;
}

/**
 * Draw into an element, in place of its content. Every part gets its reference as `data-ref`.
 * @param {Element} element @param {any} analysis a tree or a glossed sentence, as JSON @param {Marks} marks
 * @param {string} tiers with "glosses" a tree shows its glosses and translations, and with "arcs" its arcs too
 */
export function draw(element, analysis, marks = {}, tiers = "") {
  element.classList.add("drawn");
  fill(element, "tokens" in analysis ? [drawTree(analysis, tiers), ...(tiers ? translationsOf(analysis) : [])] : drawGlosses(analysis));
  mark(element, marks);
  requestAnimationFrame(() => {
    reveal(element);
    if (element.scrollWidth > element.clientWidth) element.setAttribute("tabindex", "0");
  });
}

customElements.define(
  "drawn-analysis",
  class extends HTMLElement {
    connectedCallback() {
      const { analysis, marks = "{}", tiers } = this.dataset;
      if (analysis) draw(this, JSON.parse(analysis), JSON.parse(marks), tiers);
      if (analysis && "excerpt" in this.dataset) this.querySelectorAll("svg").forEach(behead);
      delete this.dataset.analysis;
    }
  },
);
