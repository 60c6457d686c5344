/** The open sentence: its draft with the undo history, and what the model says of it. No DOM here. */

import { History } from "../core/history.js";
import { equal } from "../core/patch.js";
import { Refusal } from "../core/refusal.js";
import { Signal } from "../core/signal.js";
import { differences } from "./model/differences.js";
import { doubts } from "./model/motion.js";
import { Outline } from "./model/outline.js";
import { applyStep } from "./model/steps.js";

/**
 * @import {Draft, Ref, Tree} from "./model/outline.js"
 * @import {Differences} from "./model/differences.js"
 * @import {Rating} from "./model/motion.js"
 * @import {Step} from "./model/steps.js"
 * @typedef {{ref: Ref, severity: "error" | "warning", message: string}} Violation
 * @typedef {{draft: Draft, changed: Ref[], ratings: Record<Ref, Rating>, violations: Violation[], entropy: number,
 * text: string}} View
 * @typedef {{outline: Outline, marked: Differences, caption: string, take: () => Promise<void>}} Preview another tree,
 * shown in the draft's place
 * @typedef {{cause: "load" | "step" | "history" | "adopt" | "model" | "preview", step?: Step, joined?: boolean,
 * focus?: Ref, marked?: Differences}} Change
 */

/** The log has its own event types for these steps. */
const CONSTRAINT_EVENTS = { require: "require", block: "block", lift: "release", release: "release" };

/** @param {Partial<Draft>} data @returns {Draft} */
const draftOf = ({
  tree = { tokens: [], nodes: [], gaps: [], secondary: [] },
  locks = {},
  required = [],
  blocked = [],
}) => ({ tree, locks, required, blocked });

export class Editor {
  history = new History(draftOf({}));
  outline = new Outline(this.draft.tree);
  /** The server's last word on the draft, which may lag behind it. @type {Omit<View, "changed">} */
  view = { draft: this.draft, ratings: {}, violations: [], entropy: 0, text: "" };
  /** @type {Preview | null} */
  preview = null;
  /** @type {Signal<Change>} */
  changed = new Signal();
  /** @type {Signal<Refusal>} */
  refused = new Signal();

  /** @param {import("../core/shell.js").Shell} shell */
  constructor(shell) {
    this.shell = shell;
  }

  get draft() {
    return this.history.present;
  }

  /** The tree on the screen. */
  get shown() {
    return this.preview?.outline ?? this.outline;
  }

  /**
   * Ask the server something about the draft.
   * @param {string} action
   * @param {object} [body]
   * @param {boolean} [background]
   */
  ask(action, body = {}, background = false) {
    const path = `/items/${this.shell.queue.item?.id}/tree/${action}`;
    return this.shell.api.call("POST", path, { draft: this.draft, ...body }, { background });
  }

  /** @param {Ref} ref */
  doubts(ref) {
    return doubts(this.draft, this.outline, ref, this.view.ratings[ref]);
  }

  /** @param {Ref} ref */
  violations(ref) {
    return this.view.violations.filter((violation) => violation.ref === ref);
  }

  /** Whether a part is doubtful or breaks the scheme. @param {Ref} ref */
  needsAttention(ref) {
    return Object.values(this.doubts(ref)).includes(true) || this.violations(ref).length > 0;
  }

  /** @param {View} view @param {any} stored the data of the user's draft, if there is one */
  load(view, stored) {
    this.history = new History(draftOf(stored ?? view.draft), stored?.history);
    this.view = view;
    this.shell.log.record("open", { draft: this.draft, resumed: stored !== null });
    this.#announce({ cause: "load" });
  }

  /**
   * Take a step, or send its refusal.
   * @param {Step} step @param {boolean} joined whether it completes the step before, so that one undo reverts both
   * @returns {boolean} whether it was taken
   */
  apply(step, joined = false) {
    if (!this.shell.editable) return false;
    let result;
    try {
      result = applyStep(this.draft, step);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.shell.log.record("refusal", { step, message: error.message });
      this.refused.send(error);
      return false;
    }
    if (!equal(result.draft, this.draft)) {
      const patch = joined ? this.history.amend(result.draft) : this.history.push(step.type, result.draft);
      const type = Object.entries(CONSTRAINT_EVENTS).find(([name]) => name === step.type)?.[1] ?? "edit";
      this.#save(type, { step, patch, joined });
    }
    this.#announce({ cause: "step", step, joined, focus: result.focus });
    return true;
  }

  /**
   * Take over a draft that the server made.
   * @param {View} view
   * @param {string} type of the event
   * @param {Record<string, unknown>} data for the log
   * @param {boolean} joined
   */
  adopt(view, type, data = {}, joined = false) {
    if (!this.shell.editable) return;
    const draft = draftOf(view.draft);
    const changes = !equal(draft, this.draft);
    const patch = !changes ? [] : joined ? this.history.amend(draft) : this.history.push(type, draft);
    this.view = view;
    if (changes) this.#save(type, { ...data, patch, joined });
    else this.shell.log.record(type, { ...data, patch, joined });
    this.#announce({ cause: "adopt", joined, marked: differences(this.outline, new Outline(draft.tree)) });
  }

  /** Take only the ratings, violations and text. @param {View} view */
  rate(view) {
    this.view = view;
    this.changed.send({ cause: "model" });
  }

  /** @param {"undo" | "redo"} direction */
  travel(direction) {
    const patch = this.shell.editable && this.history[direction]();
    if (!patch) return;
    this.#save(direction, { patch });
    this.#announce({ cause: "history", marked: differences(this.outline, new Outline(this.draft.tree)) });
  }

  /** @param {{tree: Tree, caption: string, take: () => Promise<void>} | null} other null to return to the draft */
  show(other) {
    if (!other && !this.preview) return;
    const outline = other && new Outline(other.tree);
    this.preview = outline && { ...other, outline, marked: differences(this.outline, outline) };
    this.changed.send({ cause: "preview" });
  }

  /** @param {string} type @param {Record<string, unknown>} data */
  #save(type, data) {
    this.shell.log.record(type, { ...data, input: this.shell.keymap.input });
    this.shell.queue.draft?.store({ ...this.draft, history: this.history.entries });
  }

  /** @param {Change} change */
  #announce(change) {
    this.outline = new Outline(this.draft.tree);
    this.preview = null;
    this.changed.send(change);
  }
}
