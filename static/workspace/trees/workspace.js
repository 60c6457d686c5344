/** Puts the tree workspace together. */

import { CommentsPanel } from "../core/comments.js";
import { Shell } from "../core/shell.js";
import { toast } from "../core/dialog.js";
import { byId } from "../core/dom.js";
import { GuidelinesPanel } from "../core/guidelines.js";
import { Sidebar } from "../core/sidebar.js";
import { absent } from "../core/study.js";
import { Alternatives } from "./alternatives.js";
import { labellingCommands } from "./commands/labelling.js";
import { movingCommands } from "./commands/moving.js";
import { settlingCommands, shapingCommands } from "./commands/shaping.js";
import { viewingCommands } from "./commands/viewing.js";
import { wordingCommands } from "./commands/wording.js";
import { Cursor } from "./cursor.js";
import { Editor } from "./editor.js";
import { ROOT } from "./model/outline.js";
import { DetailsPanel } from "./panels/details.js";
import { FragmentsPanel } from "./panels/fragments.js";
import { QuestionsPanel } from "./panels/questions.js";
import { TextPanel } from "./panels/text.js";
import { TreesPanel } from "./panels/trees.js";
import { Predictor } from "./predictor.js";
import { addReview } from "./reviewing.js";
import { Canvas } from "./view/canvas.js";
import { Chooser } from "./view/chooser.js";
import { buildChrome } from "./view/chrome.js";
import { watchPointer } from "./view/pointer.js";
import { watchSentence } from "./view/sentence.js";

/**
 * @typedef {{label: string, description: string}} Label
 * @typedef {{categories: Label[], functions: Label[], tags: Label[], gaps: {form: string, pos: string}[]}} Scheme
 */

const rest = () => byId("canvas").focus({ preventScroll: true });

export class Workspace {
  /** @type {Scheme} */
  scheme = { categories: [], functions: [], tags: [], gaps: [] };
  shell = new Shell(rest);
  editor = new Editor(this.shell);
  cursor = new Cursor(this.editor);
  predictor = new Predictor(this.editor, this.cursor);
  alternatives = new Alternatives(this.editor, this.predictor);
  #text = new TextPanel(this);

  constructor() {
    // The sentence comes first: the tree is fitted into the room that it leaves.
    watchSentence(this.editor, this.cursor);
    this.canvas = new Canvas(this.editor, this.cursor);
    this.chooser = new Chooser(this.canvas, this.predictor);
    const comments = new CommentsPanel(this.shell.queue, {
      anchors: () => this.#anchors(),
      visit: (anchor) => this.#visit(anchor),
      rest,
    });
    const panels = [
      new DetailsPanel(this),
      new QuestionsPanel(this),
      new TreesPanel(this),
      new FragmentsPanel(this),
      this.#text,
      comments,
      new GuidelinesPanel(this.shell.queue),
    ].filter(({ id }) => !absent.has(id));
    /** @type {Sidebar} */
    this.sidebar = new Sidebar(byId("sidebar"), panels, rest);
    if (this.shell.settings.get("sidebar") === false) this.sidebar.toggle();
    addReview(this);
    this.#addCommands();
    this.#connect();
    buildChrome(this);
    watchPointer(this);
  }

  /** Whether the tree on the screen takes edits. */
  get editable() {
    return this.shell.editable && !this.editor.preview;
  }

  async start() {
    const { shell } = this;
    await Promise.all([shell.queue.openAddress(), this.#fetchScheme()]);
    if (shell.queue.item?.review === null && shell.writable && !shell.settings.get("toured")) shell.keymap.run("tour");
  }

  async #fetchScheme() {
    this.scheme = await this.shell.api.get("/scheme");
  }

  #addCommands() {
    const { shell, editor } = this;
    const accept = {
      id: "accept",
      title: "Accept, and go to the next",
      keys: ["Shift+Enter", "Mod+Enter"],
      enabled: () => shell.editable,
      run: () => this.#accept(),
    };
    const take = {
      id: "take",
      title: "Take the tree that is previewed",
      keys: ["Enter"],
      enabled: () => editor.preview !== null,
      run: () => editor.preview?.take(),
    };
    const aboutTree = [
      ...movingCommands(this),
      { title: "Label", commands: labellingCommands(this) },
      { title: "Shape", commands: shapingCommands(this) },
      { title: "Settle", commands: [...settlingCommands(this), take] },
      { title: "Words and gaps", commands: wordingCommands(this) },
      ...viewingCommands(this),
    ];
    for (const command of aboutTree.flatMap((group) => group.commands).filter(({ id }) => id !== "help")) {
      const { enabled } = command;
      command.enabled = () => shell.queue.item !== null && enabled?.() !== false;
    }
    shell.keymap.add(...aboutTree, { title: "Sentences", commands: [accept, ...shell.commands()] });
  }

  #connect() {
    const { shell, editor, cursor, predictor, alternatives, sidebar } = this;
    shell.queue.opened.on(() => this.#open());
    for (const signal of [editor.changed, cursor.moved, predictor.changed, alternatives.changed, shell.queue.changed]) {
      signal.on(() => shell.queue.item && sidebar.refresh());
    }
    editor.refused.on(({ message }) => toast(message, "refusal"));
    editor.changed.on(({ cause }) => ["step", "load", "history"].includes(cause) && toast(""));
    alternatives.taken.on(() => sidebar.home());
    cursor.moved.on(() =>
      shell.log.record("select", { ref: cursor.ref, selection: cursor.selection, input: shell.keymap.input }),
    );
    sidebar.switched.on(() => predictor.letGo());
    sidebar.switched.on(({ id }) => shell.log.record("panel", { panel: id }));
    addEventListener("online", () => shell.queue.item && !predictor.pending && predictor.rate());
  }

  #open() {
    const { item, draft } = this.shell.queue;
    if (!item) return;
    rest();
    this.editor.load(item.view, draft?.data);
    this.sidebar.showUrgent();
  }

  /** What a comment can be about. */
  #anchors() {
    const { outline } = this.editor;
    const refs = this.cursor.targets.filter((ref) => ref !== ROOT && outline.has(ref));
    const tokens = outline.spanOfAll(refs);
    if (!refs.length) return [];
    return [{ tokens, text: refs.length > 1 && tokens.length ? outline.quote(tokens, null) : outline.describe(refs[0]) }];
  }

  /**
   * Go to the part that a comment is about or, if the tree no longer has it, select its words.
   * @param {import("../core/threads.js").Anchor} anchor
   */
  #visit({ tokens, text }) {
    const { outline } = this.editor;
    const same = outline.subtree().filter((ref) => ref !== ROOT && outline.span(ref).join() === tokens.join());
    const part = same.find((ref) => outline.describe(ref) === text) ?? (tokens.length ? same[0] : undefined);
    const words = part ? [] : tokens.map((n) => `t${n}`).filter((ref) => outline.has(ref));
    this.cursor.select(words, part ?? words[0]);
    rest();
  }

  /** The tree that is accepted is the one on the screen. */
  async #accept() {
    const { editor, cursor, shell } = this;
    if (shell.queue.item?.review && !(await shell.mayAccept())) return;
    if (editor.preview) await editor.preview.take();
    if (editor.preview) return;
    if (!(await this.#text.flush()))
      return toast("The bracket text has an error. Mend it or restore it first.", "refusal");
    const error = !this.predictor.pending && editor.view.violations.find(({ severity }) => severity === "error");
    if (error && editor.outline.has(error.ref)) cursor.select([], error.ref);
    const listed = [...this.scheme.categories, ...this.scheme.functions, ...this.scheme.tags].map(({ label }) => label);
    const used = editor.outline
      .subtree()
      .slice(1)
      .flatMap((ref) => [editor.outline.label(ref), editor.outline.part(ref).function]);
    const unlisted = used.some((label) => label && !listed.includes(label));
    const accepted = await shell.queue.accept(editor.draft.tree, { steps: editor.history.entries.done.length });
    if (!accepted) return;
    toast("Accepted. Shift+H goes back to it.");
    if (unlisted) this.#fetchScheme();
  }
}
