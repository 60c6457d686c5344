/** Zoom and pan. In a drawing the words stay where they are when the tree above them changes; an outline scrolls like a page. */

import { Signal } from "../../core/state/signal.js";
import { update } from "../../core/view/dom.js";
import { ROW } from "../layout/drawing.js";

/** @typedef {{left: number, right: number, top: number, bottom: number}} Bounds */

const MARGIN = 16;
/** The height of a strip that is pinned to the frame's edge. */
export const PINNED = 28;
/** The height of the buttons and the minimap that lie over the top of a drawing. */
const CONTROLS = 76;
/** The room after an outline's last line, which a message may take. */
const BELOW_LINES = 56;
const SMALLEST = 0.05;
const LARGEST = 3;
/** A drawing that is in view at once, or nearly, opens at a scale between these. */
const READABLE = 0.72;
const COMFORTABLE = 1.2;
/** How many frames wide “nearly” is. */
const NEARLY = 1.3;
/** A drawing that has to be panned anyway opens at this scale, where no label is smaller than 11 pixels. */
const LEGIBLE = 0.88;

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  width = 0;
  height = 0;
  rtl = false;
  /** Whether it shows an outline. */
  scrolls = false;
  /** Who chose the scale: the user did, or asked for the whole tree, or neither. @type {"user" | "whole" | ""} */
  zoomed = "";
  /** @type {Bounds} */
  bounds = { left: 0, right: 0, top: 0, bottom: 0 };
  /** The sides on which the tree goes on. */
  cut = { left: false, right: false, top: false, bottom: false };
  /** @type {Signal} */
  moved = new Signal();

  /** @param {HTMLElement} frame @param {SVGGElement} content */
  constructor(frame, content) {
    this.frame = frame;
    this.content = content;
    const onWheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const unit = event.deltaMode ? 16 : 1;
      const { left, top } = frame.getBoundingClientRect();
      const tall = this.scrolls || (this.bounds.bottom - this.bounds.top) * this.scale > this.height;
      if (event.ctrlKey || event.metaKey)
        this.zoom(Math.exp(-clamp(event.deltaY * unit, -25, 25) / 150), event.clientX - left, event.clientY - top);
      else if (tall && !event.shiftKey) this.pan(-event.deltaX * unit, -event.deltaY * unit);
      else this.pan(-(event.deltaX || event.deltaY * (this.rtl ? -1 : 1)) * unit, 0);
    };
    frame.addEventListener("wheel", onWheel, { passive: false });
  }

  /** The area of the drawing that is in the frame. @returns {Bounds} */
  get seen() {
    const { x, y, scale, width, height } = this;
    return { left: -x / scale, right: (width - x) / scale, top: -y / scale, bottom: (height - y) / scale };
  }

  /** Best done before drawing, while the browser has little to lay out. */
  measure() {
    this.width = this.frame.clientWidth;
    this.height = this.frame.clientHeight;
  }

  /** Whether a drawing of this size can be read with little or no panning. @param {Bounds} bounds */
  holds({ left, right, top, bottom }) {
    return (right - left) * READABLE <= this.width * NEARLY && (bottom - top) * READABLE <= this.height - MARGIN;
  }

  /**
   * Show the top of the tree, and as much more as can be read.
   * @param {boolean} whole show everything, however small
   * @param {number} [root] where the top is, from side to side
   */
  fit(whole, root = 0) {
    const { left, right, top, bottom } = this.bounds;
    const fitting = Math.min(
      (this.width - 2 * MARGIN) / (right - left),
      (this.height - 2 * MARGIN) / (bottom - top + (whole ? 0 : ROW)),
    );
    const least = whole ? SMALLEST : this.scrolls ? 1 : this.holds(this.bounds) ? READABLE : LEGIBLE;
    const scale = (this.scale = clamp(fitting, least, this.scrolls ? 1 : COMFORTABLE));
    this.zoomed = whole ? "whole" : "";
    const spare = this.scrolls ? MARGIN : Math.max(MARGIN, (this.width - (right - left) * scale) / 2);
    this.x = this.rtl ? this.width - spare : spare;
    const low = this.height - bottom * scale - Math.max(MARGIN / 2, (this.height - (bottom - top + ROW) * scale) / 3);
    // Of a drawing that is too tall anyway, only the root is as high as the buttons and the minimap.
    const high = (bottom - top) * scale > this.height ? CONTROLS - PINNED : MARGIN / 2;
    this.y = this.scrolls ? MARGIN - top * scale : Math.max(low, high - top * scale);
    // The root comes to the middle, where neither messages nor buttons cover it, unless it is in the clear already.
    const [reach, length] = [Math.abs(root) * scale + spare, (right - left) * scale + 2 * MARGIN];
    const isClear = reach < this.width * (this.y + top * scale < CONTROLS ? 0.5 : 0.95);
    const shift = isClear ? 0 : clamp(length - this.width, 0, reach - this.width / 2);
    this.x += this.rtl ? shift : -shift;
    this.pan(0, 0);
  }

  /**
   * If a drawing has outgrown the frame, make room above it, unless the user chose the scale.
   * @param {number} x stays put
   */
  makeHeadroom(x) {
    const { top, bottom } = this.bounds;
    if (this.scrolls || this.zoomed === "user" || this.y + top * this.scale >= 0) return;
    const least = this.holds(this.bounds) ? READABLE : this.scale;
    const scale = Math.min(this.scale, Math.max(least, (this.height - MARGIN) / (bottom - top)));
    if ((bottom - top) * scale > this.height) return;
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
    const change = clamp(this.scale * factor, SMALLEST, LARGEST) / this.scale;
    this.scale *= change;
    this.zoomed = "user";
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
      return clamp(value, Math.min(...ends) - 2 * MARGIN, Math.max(...ends) + 2.5 * MARGIN);
    };
    if (this.scrolls) {
      const hidden = Math.max(0, (right - left) * scale + 6 * MARGIN - width);
      const [start, first] = [this.rtl ? width - MARGIN : MARGIN, MARGIN - top * scale];
      this.x = this.rtl ? clamp(this.x + dx, start, start + hidden) : clamp(this.x + dx, start - hidden, start);
      this.y = clamp(this.y + dy, Math.min(first, height - BELOW_LINES - bottom * scale), first);
    } else {
      if (dx) this.x = within(this.x + dx, left, right, width);
      if (dy) this.y = within(this.y + dy, top, bottom, height);
    }
    update(this.content, "transform", `translate(${this.x} ${this.y}) scale(${scale})`);
    this.cut = {
      left: this.x + left * scale < -4,
      right: this.x + right * scale > width + 4,
      top: this.y + top * scale < -4,
      bottom: this.y + bottom * scale > height + 8,
    };
    for (const [side, more] of Object.entries(this.cut)) this.frame.classList.toggle(`more-${side}`, more);
    this.moved.send();
  }

  /** Bring a point of the drawing to the middle, in the directions in which the tree goes on. @param {number} x @param {number} y */
  centre(x, y) {
    const { cut, scale } = this;
    this.pan(
      cut.left || cut.right ? this.width / 2 - this.x - x * scale : 0,
      cut.top || cut.bottom ? this.height / 2 - this.y - y * scale : 0,
    );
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
    const covered = this.scrolls ? PINNED : 0;
    this.pan(
      shift(x + left * scale, x + right * scale, this.width),
      shift(y + top * scale - covered, y + bottom * scale - covered, this.height - covered),
    );
  }

  /** The point of the drawing under the pointer. @param {PointerEvent} event */
  locate({ clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: (clientX - left - this.x) / this.scale, y: (clientY - top - this.y) / this.scale };
  }
}
