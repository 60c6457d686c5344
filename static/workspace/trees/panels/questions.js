/** The decision tree: yes-or-no questions that lead to a tree, with an example at each step. */

import { button, fill, h, percent } from "../../core/dom.js";
import { kbd, keyName } from "../../core/keymap.js";

/**
 * @import {Decision} from "../alternatives.js"
 * @import {Constraint} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 */

export class QuestionsPanel {
  id = "questions";
  title = "Questions";
  element = h("div", { class: "stack questions", tabindex: "-1" });
  /** @type {{question: Constraint, yes: boolean, next: Decision}[]} */
  #answers = [];
  /** @type {Decision | null} */
  #root = null;

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
    /** @type {Record<string, () => unknown>} */
    const keys = {
      y: () => this.#answer(true),
      n: () => this.#answer(false),
      z: () => this.#back(),
      Backspace: () => this.#back(),
      e: () => this.#keep(),
      Enter: () => workspace.editor.preview?.take(),
    };
    this.element.addEventListener("keydown", (event) => {
      const key = keyName(event);
      if (!keys[key] || (key === "Enter" && event.target !== this.element)) return;
      event.preventDefault();
      keys[key]();
    });
  }

  get #here() {
    return this.#answers.at(-1)?.next ?? this.#root;
  }

  focus() {
    this.element.focus();
  }

  leave() {
    this.#root = null;
    this.#answers = [];
    this.workspace.editor.show(null);
    this.workspace.canvas.mark("asked", []);
  }

  update() {
    const { alternatives, editor, canvas } = this.workspace;
    alternatives.ensure();
    if (alternatives.decisions !== this.#root) {
      this.#root = alternatives.decisions;
      this.#answers = [];
      this.#advance();
    } else if (!this.#root) this.#render();
    const question = this.#here?.question;
    canvas.mark(
      "asked",
      question ? [...question.tokens.map((position) => `t${position}`), ...editor.shown.matching(question)] : [],
    );
  }

  /** Show the step that the answers have led to. */
  #advance() {
    const { alternatives, canvas } = this.workspace;
    const here = this.#here;
    this.#render();
    if (!here) return;
    alternatives.preview(
      alternatives.candidates[here.candidates[0]],
      here.question ? "The likeliest tree that fits your answers" : "The tree that fits your answers",
      "questions",
    );
    if (here.question)
      for (const position of [here.question.tokens.at(-1), here.question.tokens[0]]) canvas.reveal(`t${position}`);
  }

  #render() {
    const { alternatives, editor, shell } = this.workspace;
    const here = this.#here;
    if (!here)
      return fill(
        this.element,
        h("p", { class: alternatives.problem ? "notice danger" : "empty" }, alternatives.problem || "Parsing…"),
      );
    const mass = (/** @type {Decision | null} */ decision) =>
      (decision?.candidates ?? []).reduce((sum, n) => sum + alternatives.candidates[n].probability, 0);
    const action = (
      /** @type {string} */ text,
      /** @type {string} */ key,
      /** @type {() => unknown} */ act,
      kind = "",
    ) => button([text, kbd(key)], () => (this.focus(), act()), { class: `command outlined ${kind}` });
    const { question } = here;
    const description =
      question &&
      [...this.workspace.scheme.categories, ...this.workspace.scheme.tags].find(({ label }) => label === question.label)
        ?.description;
    const answered = this.#answers.map((step) =>
      h(
        "li",
        { class: step.yes ? "required" : "blocked" },
        h("b", {}, step.yes ? "yes" : "no"),
        h("bdi", {}, editor.outline.quote(step.question.tokens, step.question.label)),
      ),
    );
    fill(
      this.element,
      h("h2", {}, question ? `${here.candidates.length} trees are left` : "One tree is left"),
      question && [
        h(
          "div",
          { class: "question", role: "status" },
          h(
            "p",
            {},
            question.kind === "pos" ? "Is this word tagged " : "Do these words form one ",
            h("b", {}, question.label),
            description && ` (${description})`,
            "?",
          ),
          h("p", { class: "words", dir: "auto" }, editor.outline.words(question.tokens)),
        ),
        h(
          "div",
          { class: "answers" },
          action(`Yes, ${percent(mass(here.yes) / mass(here))}`, "y", () => this.#answer(true)),
          action(`No, ${percent(mass(here.no) / mass(here))}`, "n", () => this.#answer(false)),
        ),
      ],
      h(
        "p",
        { class: "hint" },
        "Take the example as soon as it is right. If it is only close, keep your answers and edit it.",
      ),
      answered.length > 0 && [
        h("ol", { class: "constraints" }, answered),
        h(
          "div",
          { class: "row" },
          action("Back", "z", () => this.#back()),
          shell.writable && action("Keep the answers and edit", "e", () => this.#keep()),
        ),
      ],
    );
  }

  /** @param {boolean} yes */
  #answer(yes) {
    const here = this.#here;
    const next = yes ? here?.yes : here?.no;
    if (!here?.question || !next) return;
    this.#answers.push({ question: here.question, yes, next });
    this.workspace.shell.log.record("answer", { question: here.question, yes, left: next.candidates.length });
    this.#advance();
  }

  #back() {
    const last = this.#answers.pop();
    if (!last) return;
    this.workspace.shell.log.record("answer", {
      question: last.question,
      yes: null,
      left: this.#here?.candidates.length,
    });
    this.#advance();
  }

  /** Turn the answers into constraints, and let the parser find the best tree under them. */
  #keep() {
    const { editor, predictor, sidebar } = this.workspace;
    const answers = this.#answers;
    sidebar.home();
    answers.forEach(({ question, yes }, n) =>
      editor.apply({ type: yes ? "require" : "block", constraint: question }, n > 0),
    );
    if (answers.length && !predictor.automatic) predictor.predict(true);
  }
}
