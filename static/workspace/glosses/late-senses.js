/** A gloss that is given before the server has sent its morpheme's senses gets its sense's values when they come. */

import { study } from "../core/study.js";
import { segmented } from "./model/notation.js";
import { glossedAs } from "./model/senses.js";

/** @import {GlossEditor, View} from "./editor.js" @import {Word} from "../../platform/openapi.js" */

export class LateSenses {
  /**
   * `depth` is that of the history once the senses have come, since undoing the step there takes their values along.
   * @type {{word: number, form: string, gloss: string, depth: number | null}[]}
   */
  #glosses = [];

  /** @param {GlossEditor} editor */
  constructor(editor) {
    this.editor = editor;
    let before = editor.draft;
    editor.changed.on(({ cause, step }) => {
      if (cause === "load") this.#glosses = this.#stored();
      for (const one of this.#glosses) if (one.depth !== null && one.depth > editor.steps.length) one.depth = null;
      // A study has no lexicon.
      if (!study && (step?.type === "label" || step?.type === "gloss" || step?.type === "segment")) {
        const old = before.sentence.words[step.word];
        if (step.type !== "segment" || old.gloss) this.#note(step.word, old, Boolean(old.gloss));
      } else if (!study && step?.type === "align") {
        before.sentence.words.forEach((old, word) => this.#note(word, old, true));
      }
      if (this.isWaiting && editor.draft !== before && cause !== "load") this.#store();
      if (cause === "adopt") queueMicrotask(() => this.#fillFromView());
      before = editor.draft;
    });
    editor.shell.queue.opened.on(() => queueMicrotask(() => this.#fillFromView()));
  }

  get isWaiting() {
    return this.#glosses.some(({ depth }) => depth === null);
  }

  /** @param {View} view */
  fill(view) {
    const { editor } = this;
    for (const one of this.#glosses.filter(({ depth }) => depth === null)) {
      const { word, form, gloss } = one;
      const [own, known] = [editor.draft, view].map(({ sentence }) => sentence.words[word]?.morphemes ?? []);
      if (own.length && segmented(own) !== segmented(known)) continue;
      own.forEach((morpheme, part) => {
        const senses = glossedAs(view.words[word].gloss[part].senses ?? [], gloss);
        if (morpheme.form === form && morpheme.gloss === gloss && senses.length)
          editor.apply({ type: "fill", word, part, senses }, { joined: true, unasked: true });
      });
      one.depth = editor.steps.length;
    }
  }

  /** After the server's own step, and after a reload, the view has the senses already. */
  #fillFromView() {
    const { editor } = this;
    if (editor.current && editor.shell.editable && !editor.shell.queue.busy && !editor.can("redo")) this.fill(editor.view);
  }

  /** Those that wait go with the draft, so that a reload does not forget them. */
  #store() {
    const { draft } = this.editor.shell.queue;
    draft?.store({ ...draft.data, late: this.#glosses.filter(({ depth }) => depth === null) });
  }

  #stored() {
    const late = this.editor.shell.queue.draft?.data?.late;
    return Array.isArray(late) ? late.map((one) => ({ ...one, depth: null })) : [];
  }

  /**
   * @param {number} word @param {Word} old as it was before the step
   * @param {boolean} isUnfilled whether the step has filled in nothing, even where the senses were there
   */
  #note(word, old, isUnfilled) {
    const { cells, draft } = this.editor;
    draft.sentence.words[word]?.morphemes.forEach(({ form, gloss }, part) => {
      const isNew = gloss && gloss !== old.morphemes[part]?.gloss;
      if (isNew && (isUnfilled || !cells.shown[word].gloss[part].senses)) this.#glosses.push({ word, form, gloss, depth: null });
    });
  }
}
