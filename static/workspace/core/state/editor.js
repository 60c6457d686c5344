/** The state of the open sentence, in either editor: a draft that only steps change, and the server's view of it. */

import { History } from "./history.js";
import { equal } from "./patch.js";
import { Refusal } from "./refusal.js";
import { Signal } from "./signal.js";

/**
 * @import {Entry} from "./history.js"
 * @import {Patch} from "./patch.js"
 */
/**
 * @template Step, Marks
 * @typedef {object} Change
 * @property {"load" | "step" | "adopt" | "history" | "model" | "display"} cause `adopt` is a step that the server
 * worked out. `model` brings a new view, and `display` another way to show it; neither changes the draft
 * @property {Patch} [patch]
 * @property {Step} [step] what the person did, unless the change is the model's own
 * @property {boolean} [joined] whether it completes the step before, so that one undo reverts both
 * @property {boolean} [unasked] whether the step follows from an answer of the server, and from no key
 * @property {string} [focus] the part that the step leaves in hand
 * @property {Marks} [marked] the parts that changed without being touched
 */

/**
 * A subclass says what a step does, and derives what is shown. There is no DOM here or there.
 * @template {object} Draft @template View @template {{type: string}} Step @template Marks
 */
export class Editor {
  /** @type {Signal<Change<Step, Marks>>} */
  changed = new Signal();
  /** @type {Signal<Refusal>} */
  refused = new Signal();
  #history;
  /** The view, and the draft that it is about. @type {{view: View, basis: Draft | null}} */
  #known;
  /** What was known on the other side of each step, so that undo needs no server. */
  #across = new WeakMap();
  /** Whether the last step may still be completed. */
  #joinable = false;
  /** The draft from before the steps that are being taken together. @type {Draft | null} */
  #outset = null;

  /** @param {import("../shell.js").Shell} shell @param {Draft} draft @param {View} view both of no sentence */
  constructor(shell, draft, view) {
    this.shell = shell;
    this.#history = new History(draft);
    this.#known = { view, basis: draft };
  }

  get draft() {
    return this.#history.present;
  }

  /** The server's last word on the draft: its guesses, ratings and checks. */
  get view() {
    return this.#known.view;
  }

  /** Whether the view is about the draft as it is now. */
  get current() {
    return equal(this.#known.basis, this.draft);
  }

  /** The steps that can be undone, the latest last. @returns {readonly Entry[]} */
  get steps() {
    return this.#history.entries.done;
  }

  /** @param {"undo" | "redo"} direction */
  can(direction) {
    return this.#history.entries[direction === "undo" ? "done" : "undone"].length > 0;
  }

  /** @param {View} view @param {import("../saving/drafts.js").DraftKeeper} keeper */
  load(view, { data, recovered }) {
    this.#history = new History(data ? this.restore(data) : this.draftOf(view), data?.history);
    this.#known = { view, basis: recovered ? null : this.draft };
    this.#joinable = false;
    const marked = this.derive("load");
    this.shell.log.record("open", { draft: this.draft, ...this.news(), resumed: data !== null });
    this.changed.send({ cause: "load", marked });
  }

  /**
   * Take a step, or send its refusal.
   * @param {Step} step
   * @param {{joined?: boolean, again?: boolean, unasked?: boolean, note?: object}} [options] `again`: it replaces the last
   * step; `note` is for the log
   * @returns {boolean} whether it was taken
   */
  apply(step, { joined = false, again = false, unasked = false, note = {} } = {}) {
    if (!this.isOpen) return false;
    let result;
    try {
      result = this.reduce(again && this.#joinable ? this.#history.previous : this.draft, step);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.shell.log.record("refusal", { step, message: error.message });
      this.refused.send(error);
      return false;
    }
    joined = (joined || again || (this.#outset !== null && this.#outset !== this.draft)) && this.#joinable;
    const patch = equal(result.draft, this.draft) ? [] : this.#advance(step.type, result.draft, joined);
    if (patch.length) this.#save(unasked ? "repredict" : this.eventOf(step), { step, patch, joined, ...note });
    this.announce({ cause: "step", patch, step, joined, unasked, focus: result.focus });
    return true;
  }

  /** Make one undo revert all the steps of an action. @param {() => void} action */
  together(action) {
    this.#outset = this.draft;
    try {
      action();
    } finally {
      this.#outset = null;
    }
  }

  /**
   * Take the step to a draft that the server made.
   * @param {View} view
   * @param {{step?: Step, event?: string, joined?: boolean, note?: object, decides?: string[]}} options a step that
   * `decides` disputes counts even if it changes nothing
   */
  adopt(view, { step, event = "edit", joined = false, note = {}, decides }) {
    if (!this.isOpen) return;
    const draft = this.draftOf(view);
    const counts = Boolean(decides) || !equal(draft, this.draft);
    joined &&= this.#joinable;
    const patch = counts ? this.#advance(step?.type ?? event, draft, joined) : [];
    this.#known = { view, basis: this.draft };
    if (decides) this.#history.decide(decides);
    if (counts) this.#save(event, { step, patch, joined, ...note });
    else this.shell.log.record(event, { step, patch, joined, ...note });
    this.announce({ cause: "adopt", patch, step, joined });
  }

  /**
   * Take a view, and leave the draft alone.
   * @param {View} view @param {Draft} basis the draft that it is about @param {object} [note] for the log
   */
  annotate(view, basis, note) {
    this.#known = { view, basis };
    this.announce({ cause: "model" }, note);
  }

  /** @param {"undo" | "redo"} direction */
  travel(direction) {
    const travelled = this.isOpen && this.#history[direction]();
    if (!travelled) return;
    const { entry, patch } = travelled;
    const left = this.#known;
    this.#known = this.#across.get(entry) ?? left;
    this.#across.set(entry, left);
    this.#joinable = false;
    this.#save(direction, { patch });
    this.announce({ cause: "history", patch });
  }

  /** Note on the last step that it has settled these disputes. @param {string[]} names */
  decide(names) {
    this.#history.decide(names);
    this.store();
  }

  /** @protected @param {Change<Step, Marks>} change @param {object} [note] for the log */
  announce(change, note) {
    const marked = this.derive(change.cause);
    const news = this.news();
    if (note || news.guessed?.length) this.shell.log.record("repredict", { ...note, ...news });
    this.changed.send({ ...change, marked });
  }

  /** The draft in a view. @protected @type {(view: View) => Draft} */
  draftOf(_view) {
    throw new Error("A subclass implements this.");
  }

  /** The draft in what any release stored. @protected @type {(data: any) => Draft} */
  restore(_data) {
    throw new Error("A subclass implements this.");
  }

  /** Throws a `Refusal`. @protected @type {(draft: Draft, step: Step) => {draft: Draft, focus?: string}} */
  reduce(_draft, _step) {
    throw new Error("A subclass implements this.");
  }

  /** Work out what is shown, and what to mark. @protected @type {(cause: string) => Marks | undefined} */
  derive(_cause) {
    throw new Error("A subclass implements this.");
  }

  /** The type of a step's event in the log. @protected @type {(step: Step) => string} */
  eventOf(_step) {
    return "edit";
  }

  /** What is on show but not in the draft, if the log has not been told. @protected @returns {{guessed?: unknown[]}} */
  news() {
    return {};
  }

  /** A sentence that is being left takes no more steps. @protected */
  get isOpen() {
    return this.shell.editable && !this.shell.queue.busy;
  }

  /** @param {string} name @param {Draft} next @param {boolean} joined */
  #advance(name, next, joined) {
    const patch = joined ? this.#history.amend(next) : this.#history.push(name, next);
    if (!joined) this.#across.set(this.steps[this.steps.length - 1], this.#known);
    this.#joinable = true;
    return patch;
  }

  /** @param {string} event @param {object} data */
  #save(event, data) {
    this.shell.log.record(event, { ...data, input: this.shell.keymap.input });
    this.store();
  }

  /** Keep the draft with its history. @protected */
  store() {
    this.shell.queue.draft?.store({ ...this.draft, history: this.#history.entries });
  }
}
