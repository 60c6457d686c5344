/** The cursor, the selection and the folded nodes of the tree on the screen. */

import { Signal } from "../core/state/signal.js";
import { below, beside, range, successor } from "./model/motion.js";
import { ROOT, isNode } from "./model/outline.js";

/** @import {Ref} from "./model/outline.js" */

export class Cursor {
  ref = ROOT;
  /** @type {Ref[]} */
  selection = [];
  /** @type {Set<Ref>} */
  folded = new Set();
  /** The user moved or selected; the value says whether the folds changed too. @type {Signal<boolean>} */
  moved = new Signal();
  /** Where the cursor began to climb. */
  #origin = ROOT;
  /** Where a range began, and what was selected before. @type {{from: Ref, rest: Ref[]} | null} */
  #range = null;
  #outline;

  /** @param {import("./editor.js").TreeEditor} editor */
  constructor(editor) {
    this.#outline = editor.shown;
    editor.changed.on(({ cause, focus }) => {
      const outline = editor.shown;
      if (cause === "load") this.folded.clear();
      this.ref = cause === "load" ? ROOT : (focus ?? successor(outline, this.#outline, this.ref));
      this.selection = cause === "load" || cause === "step" ? [] : this.selection.filter((ref) => outline.has(ref));
      if (!this.selection.length || !outline.has(this.#range?.from ?? ROOT)) this.#range = null;
      this.#outline = outline;
      this.#uncover();
    });
  }

  /** What a command acts on. */
  get targets() {
    return this.selection.length ? this.selection : [this.ref];
  }

  /** The part itself, or the folded node that hides it. @param {Ref} ref */
  standIn(ref) {
    return this.#outline.ancestors(ref).findLast((node) => this.folded.has(node)) ?? ref;
  }

  /** @param {Ref | undefined} ref */
  go(ref) {
    if (!ref) return;
    this.#range = null;
    this.#arrive((this.#origin = ref));
  }

  up() {
    this.#arrive(this.#outline.parent(this.ref));
  }

  down() {
    this.#arrive(below(this.#outline, this.ref, this.#origin) ?? this.ref);
  }

  /** @param {number} by 1 or -1, in reading order */
  neighbour(by) {
    const next = beside(this.#outline, this.ref, by);
    return next && this.standIn(next);
  }

  /** Select all from where the range began to here. @param {Ref | undefined} ref */
  extend(ref) {
    if (!ref || this.ref === ROOT) return this.go(ref);
    const { from, rest } = (this.#range ??= { from: this.ref, rest: this.selection });
    this.selection = [...new Set([...rest, ...range(this.#outline, from, ref)])];
    this.#arrive(ref);
  }

  /** @param {Ref} ref */
  toggle(ref) {
    if (ref === ROOT) return;
    this.selection = this.selection.includes(ref)
      ? this.selection.filter((other) => other !== ref)
      : [...this.selection, ref];
    this.go(ref);
  }

  /** @param {Ref[]} refs @param {Ref} ref where the cursor goes */
  select(refs, ref = this.ref) {
    this.selection = refs;
    this.go(ref);
  }

  /** Fold or unfold the node at the cursor, or the one above a leaf. */
  fold() {
    const node = isNode(this.ref) ? this.ref : this.#outline.parent(this.ref);
    if (node === ROOT) return;
    if (!this.folded.delete(node)) this.folded.add(node);
    this.ref = node;
    this.moved.send(true);
  }

  unfoldAll() {
    this.folded.clear();
    this.moved.send(true);
  }

  /** @param {Ref} ref */
  #arrive(ref) {
    this.ref = ref;
    this.moved.send(this.#uncover());
  }

  /** Open the folds that hide the cursor, and say whether there were any. */
  #uncover() {
    return this.#outline.ancestors(this.ref).filter((node) => this.folded.delete(node)).length > 0;
  }
}
