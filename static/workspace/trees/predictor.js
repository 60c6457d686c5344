/** Asks the parser for the rest of the tree after each step, and applies its answer when that disturbs nothing. */

import { apiError } from "../core/api.js";
import { Refusal } from "../core/refusal.js";
import { Signal } from "../core/signal.js";
import { aids, study } from "../core/study.js";
import { confirm, unlock } from "./model/locks.js";
import { Outline, ROOT, numberOf, sameSpan } from "./model/outline.js";

/**
 * @import {Editor, View} from "./editor.js"
 * @import {Draft, Ref} from "./model/outline.js"
 * @import {Step} from "./model/steps.js"
 */

/**
 * The tokens that a step has given new forms, if it did.
 * @param {Step} step
 * @returns {Ref[]}
 */
function respelled(step) {
  if (step.type === "merge") return [step.ref];
  return step.type === "respell" ? step.forms.map((_, n) => `t${numberOf(step.ref) + n}`) : [];
}

/**
 * A draft in which only the unlocked labels of these tokens are open.
 * @param {Draft} draft
 * @param {Ref[]} tokens
 */
function allHeldBut(draft, tokens) {
  const held = structuredClone(draft);
  confirm(held, { refs: [ROOT] });
  for (const ref of tokens) {
    const open = ["pos", "function", "lemma", "morph"].filter((field) => !draft.locks[ref]?.includes(field));
    if (open.length) unlock(held, ref, ...open);
  }
  return { ...held, required: [], blocked: [] };
}

export class Predictor {
  /** Whether an answer is still to come or to be applied. */
  pending = false;
  /** `pending` changed. @type {Signal} */
  changed = new Signal();
  /**
   * Told of each answer as it arrives, even one that has to wait, and of a failure.
   * @type {((view?: View) => void) | null}
   */
  onAnswer = null;
  #ticket = 0;
  #holds = 0;
  /** Whether the user has moved since the request. */
  #moved = false;
  /** @type {{view: View, apply: () => void} | null} */
  #waiting = null;

  /** @param {Editor} editor @param {import("./cursor.js").Cursor} cursor */
  constructor(editor, cursor) {
    this.editor = editor;
    this.cursor = cursor;
    /** Whether every step is followed by a prediction. @type {boolean} */
    this.automatic = study ? aids.reprediction : (editor.shell.settings.get("repredict") ?? true);
    editor.changed.on(({ cause, step }) => {
      if (step && this.automatic) this.predict(true, respelled(step));
      else if (step || cause === "history" || (cause === "load" && editor.shell.queue.draft?.recovered)) this.rate();
      else if (cause === "load" || cause === "adopt") this.#cancel();
    });
    cursor.moved.on(() => {
      this.#moved = true;
      this.#deliver();
    });
  }

  /** Keep the tree as it is while the user is in the middle of something. @returns {() => void} ends the hold */
  hold() {
    this.#holds++;
    return () => {
      this.#holds--;
      this.#deliver();
    };
  }

  /**
   * @param {boolean} joined whether the last step is the cause
   * @param {Ref[]} only tokens to label anew, leaving the rest intact
   */
  async predict(joined, only = []) {
    const { draft } = this.editor;
    const started = performance.now();
    const view = await this.#request({ draft: only.length ? allHeldBut(draft, only) : draft, repredict: true });
    if (!view) return;
    if (only.length) view.draft = { ...draft, tree: view.draft.tree };
    const data = { ms: Math.round(performance.now() - started) };
    this.#waiting = { view, apply: () => this.editor.adopt(view, "repredict", data, joined) };
    this.#deliver();
    this.onAnswer?.(view);
  }

  /** The user has turned to something else: the part at the cursor need not stay. */
  letGo() {
    this.#moved = false;
    this.#deliver();
  }

  /** Fetch ratings and violations for the draft as it is. */
  async rate() {
    const view = await this.#request({ repredict: false });
    if (!view) return;
    this.editor.rate(view);
    this.#cancel();
    this.onAnswer?.(view);
  }

  /**
   * @param {{draft?: Draft, repredict: boolean}} body
   * @returns {Promise<View | null>} null if it failed or was overtaken
   */
  async #request(body) {
    const ticket = ++this.#ticket;
    this.#waiting = null;
    this.#moved = false;
    this.#report(true);
    try {
      const view = await this.editor.ask("analyse", body, true);
      return ticket === this.#ticket ? view : null;
    } catch (error) {
      const { message, passing, detail } = apiError(error);
      if (ticket !== this.#ticket) return null;
      this.#cancel();
      this.onAnswer?.();
      /** @type {number[]} */
      const tokens = detail?.spans?.flat() ?? [];
      if (!passing && body.repredict) this.rate();
      if (!passing) this.editor.refused.send(new Refusal(message, ...tokens.map((position) => `t${position}`)));
      return null;
    }
  }

  #deliver() {
    if (!this.#waiting || this.#holds) return;
    const { view, apply } = this.#waiting;
    const next = new Outline(view.draft.tree);
    const stays = (/** @type {Ref} */ ref) => next.has(ref) && sameSpan(next.span(ref), this.editor.shown.span(ref));
    if (this.#moved && !this.cursor.targets.every(stays)) return;
    apply();
    this.#cancel();
  }

  #cancel() {
    this.#ticket++;
    this.#waiting = null;
    this.#report(false);
  }

  /** @param {boolean} pending */
  #report(pending) {
    this.pending = pending;
    this.changed.send();
  }
}
