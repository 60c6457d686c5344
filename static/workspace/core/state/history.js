/** Undo and redo for any JSON document. Each entry is one step together with all its consequences. */

import { applyPatch, diff, invert } from "./patch.js";

/**
 * @typedef {import("./patch.js").Patch} Patch
 * @typedef {{name: string, patch: Patch, decides?: string[], unseen?: any}} Entry `decides` are the disputes that it
 * settled, and `unseen` is what it changed that the person has yet to see
 * @typedef {{done: Entry[], undone: Entry[]}} Entries
 */

const MAX_ENTRIES = 200;

/** Every method that changes the document gives the patch that it made. @template T */
export class History {
  /** @param {T} present @param {Entries} [entries] as `entries` gave them for this document */
  constructor(present, entries) {
    this.present = present;
    /** @type {Entries} */
    this.entries = structuredClone(entries) ?? { done: [], undone: [] };
  }

  /** The document before the last step. */
  get previous() {
    return applyPatch(this.present, invert(this.entries.done.at(-1)?.patch ?? []));
  }

  /** @param {string} name @param {T} next */
  push(name, next) {
    const patch = diff(this.present, next);
    this.entries = { done: [...this.entries.done, { name, patch }].slice(-MAX_ENTRIES), undone: [] };
    this.present = next;
    return patch;
  }

  /** Make a change part of the last step, so that one undo reverts both. @param {T} next */
  amend(next) {
    const last = this.entries.done.at(-1);
    const patch = diff(this.present, next);
    if (last) last.patch = diff(this.previous, next);
    this.entries.undone = [];
    this.present = next;
    return patch;
  }

  /** Note on the last step that it has settled these disputes. @param {string[]} names */
  decide(names) {
    const last = this.entries.done.at(-1);
    if (last) last.decides = [...new Set([...(last.decides ?? []), ...names])];
  }

  undo() {
    return this.#travel(this.entries.done, this.entries.undone, invert);
  }

  redo() {
    return this.#travel(this.entries.undone, this.entries.done, (patch) => patch);
  }

  /** @param {Entry[]} from @param {Entry[]} to @param {(patch: Patch) => Patch} direct */
  #travel(from, to, direct) {
    const entry = from.pop();
    if (!entry) return null;
    to.push(entry);
    const patch = direct(entry.patch);
    this.present = applyPatch(this.present, patch);
    return { entry, patch };
  }
}
