/** Asks the parser for the rest of the tree after each step, and applies its answer when that disturbs nothing. */

import { apiError } from "../core/saving/api.js";
import { Predictor } from "../core/state/predictor.js";
import { Refusal } from "../core/state/refusal.js";
import { assistance, study } from "../core/study.js";
import { confirm, unlock } from "./model/locks.js";
import { Outline, ROOT, numberOf, sameSpan } from "./model/outline.js";

/**
 * @import {TreeDraft} from "../../platform/openapi.js"
 * @import {AnyStep, TreeEditor} from "./editor.js"
 * @import {Ref} from "./model/outline.js"
 */

/**
 * The tokens that a step has given new forms, if it did.
 * @param {AnyStep} step
 * @returns {Ref[]}
 */
function respelled(step) {
  if (step.type === "merge") return [step.ref];
  return step.type === "respell" ? step.forms.map((_, n) => `t${numberOf(step.ref) + n}`) : [];
}

/**
 * A draft in which only the unlocked labels of these tokens are open.
 * @param {TreeDraft} draft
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

/** @extends {Predictor<TreeEditor>} */
export class TreePredictor extends Predictor {
  /** Whether the user has moved since the last step. */
  #moved = false;

  /** @param {TreeEditor} editor @param {import("./cursor.js").Cursor} cursor */
  constructor(editor, cursor) {
    super(editor);
    this.cursor = cursor;
    /** Whether every step is followed by a prediction. @type {boolean} */
    this.automatic = study ? assistance.reprediction : (editor.shell.settings.get("repredict") ?? true);
    editor.changed.on(({ patch }) => patch?.length && (this.#moved = false));
    editor.shell.sidebar.switched.on(() => this.letGo());
    cursor.moved.on(() => {
      this.#moved = true;
      this.deliver();
    });
  }

  /** Predict the unlocked rest, as a step of its own. */
  predict() {
    this.#moved = false;
    this.refresh({ cause: "model" });
  }

  /** The user has turned to something else: the part at the cursor need not stay. */
  letGo() {
    this.#moved = false;
    this.deliver();
  }

  /**
   * After an undo or an outage the draft is only rated, so that the tree stays as it is.
   * @param {import("../core/state/editor.js").Change<AnyStep, unknown>} [change]
   */
  async ask({ cause, step } = { cause: "history" }) {
    const { editor } = this;
    const { draft } = editor;
    const predicts = cause === "model" || (cause === "step" && this.automatic);
    const prediction = predicts && (await this.#predict(draft, step));
    if (prediction) return prediction;
    const view = await editor.ask("analyse", { draft, repredict: false }, true);
    return { view, take: () => (editor.annotate(view, draft), true) };
  }

  /** @param {TreeDraft} draft @param {AnyStep} [step] that it follows. After a respelling, only those words get new labels */
  async #predict(draft, step) {
    const { editor, cursor } = this;
    const [only, started] = [step ? respelled(step) : [], performance.now()];
    const edit = only.length ? { edited: only.map(numberOf), released: true } : (editor.lastEdit ?? (step && { edited: [] }));
    const body = { draft: only.length ? allHeldBut(draft, only) : draft, repredict: true, ...edit };
    const view = await editor.ask("analyse", body, true).catch((error) => {
      const { message, passing, detail } = apiError(error);
      if (passing) throw error;
      /** @type {number[]} */
      const tokens = detail?.spans?.flat() ?? [];
      if (draft === editor.draft) editor.refused.send(new Refusal(message, ...tokens.map((n) => `t${n}`)));
    });
    if (!view) return null;
    if (only.length) view.draft = { ...draft, tree: { ...view.draft.tree, secondary: draft.tree.secondary } };
    const [next, note] = [new Outline(view.draft.tree), { ms: Math.round(performance.now() - started) }];
    const stays = (/** @type {Ref} */ ref) => next.has(ref) && sameSpan(next.span(ref), editor.shown.span(ref));
    const take = () => {
      if (this.#moved && !cursor.targets.every(stays)) return false;
      editor.adoptPrediction(view, { joined: Boolean(step), note });
      return true;
    };
    return { view, take };
  }
}
