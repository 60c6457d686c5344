/** The elements of a view's parts. Laying out SVG text is slow, so a part keeps its own for as long as it looks the same. */

import { update } from "../../core/view/dom.js";

/**
 * @import {Box} from "../layout/drawing.js"
 * @import {Outline, Ref} from "../model/outline.js"
 */

/** @extends {Map<Ref, SVGGElement>} */
export class Parts extends Map {
  /** @type {WeakMap<Element, string>} */
  #looks = new WeakMap();
  /** The elements that have each class. @type {Map<string, Set<Element>>} */
  #marked = new Map();

  /** Give a class to these parts alone, touching only what changes. @param {string} name @param {Set<Ref>} refs */
  mark(name, refs) {
    const old = this.#marked.get(name) ?? new Set();
    /** @type {Set<Element>} */
    const elements = new Set();
    for (const ref of refs) {
      const element = this.get(ref);
      if (!element) continue;
      elements.add(element);
      if (!old.delete(element)) element.classList.add(name);
    }
    for (const element of old) element.classList.remove(name);
    this.#marked.set(name, elements);
  }

  /**
   * Have an element at each box, and no other.
   * @param {Element} holder @param {Outline} outline @param {Map<Ref, Box>} boxes
   * @param {(box: Box) => {look: unknown, make: () => SVGGElement}} describe `look` is all that `make` depends on, apart
   * from the label
   */
  place(holder, outline, boxes, describe) {
    const old = new Map(this);
    this.clear();
    for (const [ref, box] of boxes) {
      const { look, make } = describe(box);
      const whole = JSON.stringify([outline.label(ref), outline.part(ref).coindex, box.suffix, look]);
      let element = old.get(ref);
      if (!element || this.#looks.get(element) !== whole) element = holder.appendChild(make());
      update(element, "transform", `translate(${box.x} ${box.y})`);
      update(element, "data-parent", outline.parent(ref));
      this.#looks.set(element, whole);
      this.set(ref, element);
    }
    for (const [ref, element] of old) if (this.get(ref) !== element) element.remove();
  }
}
