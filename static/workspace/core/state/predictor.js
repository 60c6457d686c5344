/** Asks for the model's view whenever the draft has left it behind, and hands it over when that disturbs nothing. */

import { Query } from "./query.js";
import { Refusal } from "./refusal.js";
import { Signal } from "./signal.js";

/**
 * @import {ApiError} from "../saving/api.js"
 * @import {Change, Editor} from "./editor.js"
 */

/**
 * A subclass says what to ask, and what to do with the answer.
 * @template {Editor<any, any, any, any>} E
 */
export class Predictor {
  /** `pending` changed. @type {Signal} */
  changed = new Signal();
  /** Why the last request failed, if it did. */
  problem = "";
  /** Whether an answer is of use after further steps. @protected */
  outlastsSteps = false;
  /** @type {Query<void>} */
  #query = new Query((_, error) => this.#receive(error));
  /** Rises with each change that makes an answer under way useless. */
  #round = 0;
  #holds = 0;
  /** An answer that is still to be handed over. @type {{view: E["view"], take: () => boolean} | null} */
  #answer = null;

  /** @param {E} editor */
  constructor(editor) {
    this.editor = editor;
    const { queue } = editor.shell;
    editor.changed.on((change) => {
      const { cause, patch } = change;
      if (cause === "model" || cause === "display" || (cause === "step" && !patch?.length)) return;
      if (cause !== "step" || !this.outlastsSteps) this.#round++;
      if (cause === "step" || !editor.current) this.refresh(change);
      else this.#cancel();
    });
    queue.opened.on(() => (this.#round++, this.#cancel()));
    queue.changed.on(() => this.deliver());
    // A page that is going would store a guess that nobody has seen.
    addEventListener("pagehide", () => addEventListener("pageshow", this.hold(), { once: true }), true);
  }

  /** Whether an answer is still to come or to be handed over. */
  get pending() {
    return this.#query.pending || this.#answer !== null;
  }

  /** @param {Change<any, any>} [change] that calls for it */
  refresh(change) {
    this.#answer = null;
    this.#query.ask(async (retried) => {
      const round = this.#round;
      const answer = await this.ask(retried ? undefined : change);
      if (round !== this.#round) return;
      this.#answer = answer;
      this.deliver();
    });
    this.changed.send();
  }

  /** The newest view, even one that has to wait, once the server has answered or failed to. */
  async latest() {
    this.#query.retry();
    await this.#query.settled;
    return /** @type {E["view"]} */ (this.#answer?.view ?? this.editor.view);
  }

  /** Keep the screen as it is while the user is in the middle of something. @returns {() => void} ends the hold */
  hold() {
    this.#holds++;
    return () => {
      const { draft } = this.editor;
      this.#holds--;
      this.deliver();
      if (this.editor.draft !== draft) this.editor.shell.glance.expect(true);
    };
  }

  /** @protected */
  deliver() {
    if (!this.#answer || this.#holds || this.editor.shell.queue.busy || !this.#answer.take()) return;
    this.#answer = null;
    this.changed.send();
  }

  /**
   * Ask about the draft as it is now. `take` hands the view to the editor, or says that it has to wait.
   * @protected @type {(change?: Change<any, any>) => Promise<{view: E["view"], take: () => boolean}>}
   */
  ask(_change) {
    throw new Error("A subclass implements this.");
  }

  #cancel() {
    this.#answer = null;
    this.#query.drop();
    this.#receive(null);
  }

  /** @param {ApiError | null} error */
  #receive(error) {
    this.problem = error?.message ?? "";
    if (error && !error.passing) this.editor.refused.send(new Refusal(error.message));
    this.changed.send();
  }
}
