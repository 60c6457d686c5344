/** The parser's best trees for the sentence or one subtree, with the decision tree over them. */

import { apiError } from "../core/api.js";
import { equal } from "../core/patch.js";
import { Signal } from "../core/signal.js";
import { satisfies } from "./model/locks.js";
import { Outline, ROOT, numberOf } from "./model/outline.js";

/**
 * @import {Constraint, Draft, Ref, Tree} from "./model/outline.js"
 * @typedef {{tree: Tree, probability: number, outline: Outline}} Candidate
 * @typedef {{candidates: number[], question: Constraint | null, yes: Decision | null, no: Decision | null}} Decision
 */

export class Alternatives {
  scope = ROOT;
  /** @type {Candidate[]} */
  candidates = [];
  /** @type {Decision | null} */
  decisions = null;
  /** Whether the locks were set aside, because they left nothing to choose. */
  released = false;
  loading = false;
  problem = "";
  /** @type {Signal} */
  changed = new Signal();
  /** A tree was taken. @type {Signal} */
  taken = new Signal();
  /** The draft that the list was asked for. @type {Draft | null} */
  #basis = null;
  #ticket = 0;

  /** @param {import("./editor.js").Editor} editor @param {import("./predictor.js").Predictor} predictor */
  constructor(editor, predictor) {
    this.editor = editor;
    this.predictor = predictor;
    editor.changed.on(({ cause }) => {
      const words = (/** @type {Tree} */ tree) => tree.tokens.map((token) => token.form);
      const reworded = this.#basis !== null && !equal(words(this.#basis.tree), words(editor.draft.tree));
      if (cause === "load" || reworded || !editor.outline.has(this.scope)) this.#clear(ROOT);
    });
  }

  /** The candidates that fit what is required and blocked now. */
  get fitting() {
    return this.candidates.filter(({ outline }) => satisfies(outline, this.editor.draft));
  }

  /** @param {Ref} scope */
  narrow(scope) {
    if (scope !== this.scope) this.#clear(scope);
  }

  /** Parse if the list is out of date. Without re-prediction, a new constraint only filters the list. */
  ensure() {
    const { draft } = this.editor;
    const basis = this.#basis;
    const current = basis && (this.predictor.automatic ? equal(basis, draft) : equal(basis.tree, draft.tree));
    if (!current && !this.predictor.pending) this.parse();
  }

  async parse() {
    const ticket = ++this.#ticket;
    this.#basis = this.editor.draft;
    this.loading = true;
    this.editor.shell.log.record("reparse", { scope: this.scope });
    let answer = { candidates: /** @type {Candidate[]} */ ([]), decisions: null, released: false };
    let problem = "";
    try {
      answer = await this.editor.ask("nbest", { node: numberOf(this.scope) });
    } catch (error) {
      problem = apiError(error).message;
    }
    if (ticket !== this.#ticket) return;
    const candidates = answer.candidates.map((candidate) => ({ ...candidate, outline: new Outline(candidate.tree) }));
    Object.assign(this, answer, { candidates, problem, loading: false });
    this.changed.send();
  }

  /**
   * Show a candidate in the draft's place.
   * @param {Candidate} candidate
   * @param {string} caption
   * @param {string} source for the log
   */
  preview(candidate, caption, source) {
    const { editor } = this;
    const rank = this.candidates.indexOf(candidate) + 1;
    const take = async () => {
      const { draft } = editor;
      if (!editor.shell.editable) return;
      const view = await editor.ask("pick", { tree: candidate.tree, node: numberOf(this.scope) });
      if (editor.draft !== draft) return;
      editor.adopt(view, "pick", { source, rank, scope: this.scope });
      this.taken.send();
    };
    editor.shell.log.record("preview", { source, rank, scope: this.scope });
    editor.show({ tree: candidate.tree, caption, take });
  }

  /** @param {Ref} scope */
  #clear(scope) {
    this.#ticket++;
    this.#basis = null;
    Object.assign(this, { scope, candidates: [], decisions: null, loading: false, problem: "" });
  }
}
