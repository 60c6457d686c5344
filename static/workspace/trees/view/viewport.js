/** Zoom and pan. The words stay where they are when the tree above them changes. */

import { update } from "../../core/view/dom.js";
import { ROW } from "../model/layout.js";

/** @typedef {{left: number, right: number, top: number, bottom: number}} Bounds */

const MARGIN = 16;
const SMALLEST = 0.1;
const LARGEST = 3;
/** A sentence opens at a scale between these: text stays readable, and what does not fit is panned to. */
const READABLE = 0.72;
const COMFORTABLE = 1.2;

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  width = 0;
  height = 0;
  rtl = false;
  /** Whether the user chose the scale. */
  zoomed = false;
  /** @type {Bounds} */
  bounds = { left: 0, right: 0, top: 0, bottom: 0 };

  /** @param {HTMLElement} frame @param {SVGGElement} content */
  constructor(frame, content) {
    this.frame = frame;
    this.content = content;
    const onWheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const unit = event.deltaMode ? 16 : 1;
      const { left, top } = frame.getBoundingClientRect();
      const tall = (this.bounds.bottom - this.bounds.top) * this.scale > this.height;
      if (event.ctrlKey || event.metaKey)
        this.zoom(
          Math.exp(-Math.max(-25, Math.min(25, event.deltaY * unit)) / 150),
          event.clientX - left,
          event.clientY - top,
        );
      else if (tall && !event.shiftKey) this.pan(-event.deltaX * unit, -event.deltaY * unit);
      else this.pan(-(event.deltaX || event.deltaY * (this.rtl ? -1 : 1)) * unit, 0);
    };
    frame.addEventListener("wheel", onWheel, { passive: false });
  }

  /** Best done before drawing, while the browser has little to lay out. */
  measure() {
    this.width = this.frame.clientWidth;
    this.height = this.frame.clientHeight;
  }

  /** @param {boolean} whole show everything, however small */
  fit(whole) {
    const { left, right, top, bottom } = this.bounds;
    const fitting = Math.min(
      (this.width - 2 * MARGIN) / (right - left),
      (this.height - 2 * MARGIN) / (bottom - top + (whole ? 0 : ROW)),
    );
    this.scale = Math.max(whole ? SMALLEST : READABLE, Math.min(COMFORTABLE, fitting));
    this.zoomed = false;
    const spare = Math.max(MARGIN, (this.width - (right - left) * this.scale) / 2);
    this.x = this.rtl ? this.width - spare : spare;
    this.y =
      this.height - bottom * this.scale - Math.max(MARGIN / 2, (this.height - (bottom - top + ROW) * this.scale) / 3);
    this.pan(0, 0);
  }

  /**
   * If the tree has outgrown the frame, make room above it, unless the user chose the scale.
   * @param {number} x stays put
   */
  makeHeadroom(x) {
    const { top, bottom } = this.bounds;
    if (this.zoomed || this.y + top * this.scale >= 0) return;
    const scale = Math.min(this.scale, Math.max(READABLE, (this.height - MARGIN) / (bottom - top)));
    if (scale === this.scale && (bottom - top) * scale > this.height) return;
    this.x += x * (this.scale - scale);
    this.y = this.height - bottom * scale - MARGIN / 2;
    this.scale = scale;
  }

  /**
   * Zoom about a point of the frame.
   * @param {number} factor
   * @param {number} x
   * @param {number} y
   */
  zoom(factor, x, y) {
    const change = Math.max(SMALLEST, Math.min(LARGEST, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.zoomed = true;
    this.pan((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  /**
   * Pan, but never so far that the tree is lost.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { left, right, top, bottom } = this.bounds;
    const { scale, width, height } = this;
    /** @param {number} value @param {number} from @param {number} to @param {number} size */
    const within = (value, from, to, size) => {
      const ends = [3 * MARGIN - from * scale, size - 3 * MARGIN - to * scale];
      return Math.max(Math.min(...ends) - 2 * MARGIN, Math.min(Math.max(...ends) + 2.5 * MARGIN, value));
    };
    if (dx) this.x = within(this.x + dx, left, right, width);
    if (dy) this.y = within(this.y + dy, top, bottom, height);
    update(this.content, "transform", `translate(${this.x} ${this.y}) scale(${scale})`);
    const cut = {
      left: this.x + left * scale < -4,
      right: this.x + right * scale > width + 4,
      top: this.y + top * scale < -4,
      bottom: this.y + bottom * scale > height + 8,
    };
    for (const [side, more] of Object.entries(cut)) this.frame.classList.toggle(`more-${side}`, more);
  }

  /**
   * Pan as little as brings an area of the drawing into view, in the directions in which it fits.
   * @param {Bounds} area
   */
  reveal({ left, right, top, bottom }) {
    /** @param {number} from @param {number} to @param {number} size */
    const shift = (from, to, size) =>
      to - from > size - 2 * MARGIN ? 0 : from < 0 ? MARGIN - from : to > size ? size - MARGIN / 2 - to : 0;
    const { x, y, scale } = this;
    this.pan(
      shift(x + left * scale, x + right * scale, this.width),
      shift(y + top * scale, y + bottom * scale, this.height),
    );
  }

  /** The point of the drawing under the pointer. @param {PointerEvent} event */
  locate({ clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: (clientX - left - this.x) / this.scale, y: (clientY - top - this.y) / this.scale };
  }
}
