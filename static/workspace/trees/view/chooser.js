/**
 * Choosing a part of the tree by one key: every candidate gets a letter. A click, or the arrows and Enter, do as well.
 */

import { button, byId, fill, h } from "../../core/view/dom.js";
import { askToFinish } from "../../core/view/picker.js";
import { kbd } from "../../core/input/keys.js";

/** @import {Ref} from "../model/outline.js" */

const LETTERS = [..."asdfghjkwertuopcvbnmlyixzq"];

/** As many codes, none the beginning of another, and as short as can be. @param {number} count */
function codes(count) {
  const found = [...LETTERS];
  while (found.length < count) {
    const shortest = Math.min(...found.map((code) => code.length));
    const [stem] = found.splice(found.map((code) => code.length).lastIndexOf(shortest), 1);
    found.push(...LETTERS.map((letter) => stem + letter));
  }
  return found;
}

export class Chooser {
  /**
   * Ends the choice, with a part or with none; null when nothing is being chosen.
   * @type {((ref: Ref | null) => void) | null}
   */
  finish = null;

  /** @param {import("./canvas.js").Canvas} canvas @param {import("../predictor.js").TreePredictor} predictor */
  constructor(canvas, predictor) {
    this.canvas = canvas;
    this.predictor = predictor;
    canvas.editor.changed.on(({ cause }) => cause !== "model" && this.finish?.(null));
  }

  /** @param {string} question @param {(ref: Ref) => boolean} eligible @param {(ref: Ref) => void} done */
  choose(question, eligible, done) {
    this.finish?.(null);
    const { canvas } = this;
    const { cursor } = canvas;
    const { keymap, rest } = canvas.editor.shell;
    const boxes = [...(canvas.layout?.boxes.values() ?? [])].filter((box) => eligible(box.ref));
    // What is in view gets the shortest codes. An outline's boxes are in reading order already.
    if (!canvas.isOutline) boxes.sort((a, b) => Math.abs(a.x) - Math.abs(b.x) || a.y - b.y);
    const above = canvas.editor.shown.ancestors(cursor.ref);
    const isNear = (/** @type {Ref} */ ref) => canvas.isInView(ref) || above.includes(ref);
    boxes.sort((a, b) => Number(isNear(b.ref)) - Number(isNear(a.ref)));
    const names = codes(boxes.length);
    const release = this.predictor.hold();
    const start = cursor.ref;
    canvas.editor.shell.log.record("picker", { refs: cursor.targets, field: "target" });
    let typed = "";

    const finish = (this.finish = (ref) => {
      this.finish = keymap.grab = null;
      canvas.showHints(new Map());
      fill(byId("question"));
      if (cursor.ref !== start && canvas.editor.shown.has(start)) cursor.go(start);
      if (ref) done(ref);
      release();
    });
    const showHints = () => {
      const left = boxes.map(({ ref }, n) => ({ ref, name: names[n] })).filter(({ name }) => name.startsWith(typed));
      canvas.showHints(new Map(left.map(({ ref, name }) => [ref, name.slice(typed.length).toUpperCase()])));
    };
    keymap.grab = (key) => {
      if (/^((Alt\+)?Arrow\w+|Page\w+|Alt\+O|\d|[-+=])$/.test(key)) return false;
      if (key === "Escape" || key === "Enter") finish(key === "Enter" ? cursor.ref : null);
      else if (keymap.get("accept").keys.includes(key)) askToFinish();
      else if (/^[a-z]$/.test(key)) {
        typed = boxes.some((_, n) => names[n].startsWith(typed + key)) ? typed + key : "";
        const chosen = boxes[names.indexOf(typed)];
        if (chosen) finish(chosen.ref);
        else showHints();
      }
      return !/Tab$|^F\d|^Mod\+[RLTW]$/.test(key);
    };
    showHints();
    const cancel = button(["Cancel", kbd("Escape")], () => (finish(null), rest()), { class: "command" });
    fill(
      byId("question"),
      h("bdi", {}, question),
      h("span", { class: "muted" }, "Type its letter, or click it."),
      cancel,
    );
  }
}
