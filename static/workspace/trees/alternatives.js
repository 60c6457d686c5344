/** The parser's best trees for the sentence or one subtree, with the decision tree over them. */

import { equal } from "../core/state/patch.js";
import { Query } from "../core/state/query.js";
import { Signal } from "../core/state/signal.js";
import { lookAlike } from "./model/differences.js";
import { satisfies } from "./model/locks.js";
import { Outline, ROOT, numberOf } from "./model/outline.js";

/**
 * @import {BestTrees, Decision, Tree, TreeDraft} from "../../platform/openapi.js"
 * @import {Ref} from "./model/outline.js"
 * @typedef {BestTrees["candidates"][number] & {outline: Outline}} Candidate
 */

export class Alternatives {
  scope = ROOT;
  /** @type {Candidate[]} */
  candidates = [];
  /** @type {Decision | null} */
  decisions = null;
  /** Whether the locks were set aside, because they left nothing to choose. */
  released = false;
  problem = "";
  /** @type {Signal} */
  changed = new Signal();
  /** The draft that the list was asked for. @type {TreeDraft | null} */
  #basis = null;
  /** @type {Query<BestTrees>} */
  #query = new Query((answer, error) => {
    this.candidates = answer?.candidates.map((one) => ({ ...one, outline: new Outline(one.tree) })) ?? [];
    this.decisions = answer?.decisions ?? null;
    this.released = answer?.released ?? false;
    this.problem = error?.message ?? "";
    this.changed.send();
  });

  /** @param {import("./editor.js").TreeEditor} editor @param {import("./predictor.js").TreePredictor} predictor */
  constructor(editor, predictor) {
    this.editor = editor;
    this.predictor = predictor;
    editor.changed.on(() => {
      const words = (/** @type {Tree} */ tree) => tree.tokens.map((token) => token.form);
      const reworded = this.#basis !== null && !equal(words(this.#basis.tree), words(editor.draft.tree));
      if (reworded || !editor.outline.has(this.scope)) this.#clear(ROOT);
    });
    editor.shell.queue.opened.on(() => this.#clear(ROOT));
  }

  /** Whether a newer list is on its way. */
  get loading() {
    return this.#query.pending || this.predictor.pending;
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

  parse() {
    const { editor, scope } = this;
    const draft = (this.#basis = editor.draft);
    editor.shell.log.record("reparse", { scope });
    this.#query.ask(() => editor.ask("nbest", { draft, node: numberOf(scope) }, true));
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
    const { shell } = editor;
    const note = { source, rank: this.candidates.indexOf(candidate) + 1, scope: this.scope };
    const take = () =>
      shell.wait(async () => {
        const view = await editor.ask("pick", { tree: candidate.tree, node: numberOf(note.scope) });
        editor.adoptPick(candidate.tree, view, note);
        // Only a tree that is taken gets its empty elements.
        if (!lookAlike(candidate.outline, editor.outline)) shell.glance.expect(true);
        shell.sidebar.home();
      });
    shell.log.record("preview", note);
    editor.show({ tree: candidate.tree, caption, take });
  }

  /** @param {Ref} scope */
  #clear(scope) {
    this.#query.drop();
    this.#basis = null;
    Object.assign(this, { scope, candidates: [], decisions: null, problem: "" });
  }
}
