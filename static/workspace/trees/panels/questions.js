/** The decision tree: yes-or-no questions that lead to a tree, with an example at each step. */

import { h, percent, refill } from "../../core/view/dom.js";
import { applyStep } from "../model/steps.js";

/**
 * @import {Constraint, Decision} from "../../../platform/openapi.js"
 * @import {Workspace} from "../workspace.js"
 */

export class QuestionsPanel {
  id = "questions";
  title = "Questions";
  element = h("div", { class: "stack questions" });
  /** @type {{question: Constraint, yes: boolean, next: Decision}[]} */
  #answers = [];
  /** @type {Decision | null} */
  #root = null;

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
  }

  /** While the panel is in view, these keys answer it, wherever the focus is. @returns {import("../../core/input/keymap.js").Group} */
  commands() {
    const { shell, alternatives } = this.workspace;
    const asked = () => Boolean(this.#here?.question) && !alternatives.loading;
    const answered = () => this.#answers.length > 0 && this.#here !== null && !alternatives.loading;
    return {
      title: "In the Questions panel",
      when: () => shell.queue.item !== null && shell.sidebar.shows(this.id),
      commands: [
        { id: "yes", title: "Yes", keys: ["y"], vouches: true, enabled: asked, run: () => this.#answer(true) },
        { id: "no", title: "No", keys: ["n"], vouches: true, enabled: asked, run: () => this.#answer(false) },
        { id: "unanswer", title: "Take the answer back", keys: ["z", "Backspace"], enabled: answered, run: () => this.#back() },
        {
          id: "keep-answers",
          title: "Keep the answers and edit",
          keys: ["e"],
          enabled: () => answered() && shell.editable,
          run: () => this.#keep(),
        },
      ],
    };
  }

  /** Null also while the panel has not caught up with a new list of trees. */
  get #here() {
    if (this.workspace.alternatives.decisions !== this.#root) return null;
    return this.#answers.at(-1)?.next ?? this.#root;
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
    const isNew = alternatives.decisions !== this.#root;
    if (isNew) [this.#root, this.#answers] = [alternatives.decisions, []];
    if (!alternatives.loading && (isNew || !editor.preview)) this.#advance();
    this.#render();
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
      return refill(
        this.element,
        h("p", { class: alternatives.problem ? "notice danger" : "empty" }, alternatives.problem || "Parsing…"),
      );
    const mass = (/** @type {Decision | null} */ decision) =>
      (decision?.candidates ?? []).reduce((sum, n) => sum + alternatives.candidates[n].probability, 0);
    const action = (/** @type {string} */ id, /** @type {string} */ text) =>
      shell.keymap.button(id, text, { class: "command outlined" });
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
    refill(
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
          action("yes", `Yes, ${percent(mass(here.yes) / mass(here))}`),
          action("no", `No, ${percent(mass(here.no) / mass(here))}`),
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
          action("unanswer", "Back"),
          shell.writable && action("keep-answers", "Keep the answers and edit"),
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

  /** Turn the answers into constraints, and take the best tree under them, as one step. */
  #keep() {
    const { editor, shell } = this.workspace;
    const answers = this.#answers.map(({ question, yes }) => ({ question, yes }));
    const step = { type: /** @type {const} */ ("keepAnswers"), answers };
    shell.wait(async () => {
      editor.adopt(await editor.ask("analyse", { draft: applyStep(editor.draft, step).draft, released: true }), { step });
      shell.glance.expect(true);
      shell.sidebar.home();
    });
  }
}
