/** Puts the glossing workspace together. */

import { CommentsPanel } from "../core/comments.js";
import { Shell } from "../core/shell.js";
import { toast } from "../core/dialog.js";
import { byId } from "../core/dom.js";
import { typistKeyName } from "../core/keymap.js";
import { GuidelinesPanel } from "../core/guidelines.js";
import { Sidebar } from "../core/sidebar.js";
import { glossingCommands, mendingCommands, writingCommands } from "./commands/glossing.js";
import { movingCommands } from "./commands/moving.js";
import { sentenceCommands } from "./commands/sentences.js";
import { viewingCommands } from "./commands/viewing.js";
import { Completer } from "./completer.js";
import { Editor } from "./editor.js";
import { isTier } from "./model/cells.js";
import { ConcordancePanel } from "./panels/concordance.js";
import { DetailsPanel } from "./panels/details.js";
import { keepPlace } from "./place.js";
import { Predictor } from "./predictor.js";
import { addReview } from "./reviewing.js";
import { Typist } from "./typist.js";
import { buildChrome } from "./view/chrome.js";
import { Field } from "./view/field.js";
import { Grid } from "./view/grid.js";
import { Lines } from "./view/lines.js";
import { Passage } from "./view/passage.js";
import { watchPointer } from "./view/pointer.js";
import { watchStrip } from "./view/strip.js";
import { watchTypeahead } from "./view/typeahead.js";

/** The keys that mean the same outside the grid. */
const EVERYWHERE = /^(Alt\+([A-Z]|Page\w+)|F[138]|Mod\+\/|\w+\+Enter)$/;

const rest = () => byId("cell").focus({ preventScroll: true });

export class Workspace {
  shell = new Shell(rest);
  editor = new Editor(this.shell, JSON.parse(byId("glossing").dataset.setup ?? ""));
  typist = new Typist(this.editor);
  predictor = new Predictor(this.editor, this.typist);
  completer = new Completer(this.editor, this.typist);
  /** Whether the last key was an Escape with nothing to cancel, after which Tab leaves the grid. */
  #leaving = false;

  constructor() {
    const { shell } = this;
    shell.queue.onward = shell.queue.storage.get("whole-text") ? "text" : true;
    /** @type {Lines} */
    this.lines = new Lines(this);
    /** @type {Grid} */
    this.grid = new Grid(this);
    /** @type {Field} */
    this.field = new Field(this, this.grid);
    /** @type {Passage} */
    this.passage = new Passage(this);
    const comments = new CommentsPanel(shell.queue, {
      anchors: () => this.#anchors(),
      visit: (anchor) => this.#visit(anchor),
      rest,
    });
    comments.title = "Comments";
    const panels = [new DetailsPanel(this), new ConcordancePanel(this), comments, new GuidelinesPanel(shell.queue)];
    /** @type {Sidebar} */
    this.sidebar = new Sidebar(byId("sidebar"), panels, rest);
    if (shell.settings.get("sidebar") === false) this.sidebar.toggle();
    addReview(this);
    this.#addCommands();
    this.#connect();
    watchStrip(this);
    watchPointer(this);
    watchTypeahead(this);
    buildChrome(this);
    keepPlace(this);
  }

  async start() {
    const { shell } = this;
    await shell.queue.openAddress();
    if (shell.queue.item?.review === null && shell.writable && !shell.settings.get("toured-glosses")) shell.keymap.run("tour");
  }

  /** @param {boolean} whole whether to go through the text in order, and not through the queue */
  followText(whole) {
    const { queue, log } = this.shell;
    if (queue.onward === "review") return;
    queue.onward = whole ? "text" : true;
    queue.storage.set("whole-text", whole);
    log.record("setting", { name: "whole-text", value: whole });
    this.passage.show();
    queue.changed.send();
  }

  /** Do something once all that was typed anywhere is in the draft. @param {() => unknown} action */
  settled(action) {
    this.shell.keymap.rest();
    this.typist.after(() => (this.editor.rewriting ? this.editor.rewriting.then(action) : action()));
  }

  #addCommands() {
    const { shell, typist } = this;
    const escape = () => {
      if (typist.marked !== null && typist.text !== null) typist.mark(null);
      else if (typist.begun) typist.cancel();
      else this.#leaving = true;
    };
    const drop = { id: "escape", title: "Drop the completion, then the typing", keys: ["Escape"], run: escape };
    /** @type {import("../core/keymap.js").Group[]} */
    const groups = [
      { title: "Gloss", commands: [...glossingCommands(this), drop] },
      { title: "Move", commands: movingCommands(this) },
      { title: "Checks", commands: mendingCommands(this) },
      { title: "Write", commands: writingCommands(this) },
      { title: "View", commands: viewingCommands(this) },
    ];
    for (const command of groups.flatMap((group) => group.commands).filter(({ id }) => id !== "help")) {
      const { enabled } = command;
      command.enabled = () => shell.queue.item !== null && enabled?.() !== false;
    }
    shell.keymap.add(...groups, { title: "Sentences", commands: sentenceCommands(this) });
    shell.keymap.read = (event) => this.#commandKey(event);
  }

  /** @param {KeyboardEvent} event */
  #commandKey(event) {
    const { field, typist } = this;
    const target = /** @type {Element} */ (event.target);
    const key = typistKeyName(event);
    if (target !== field.input) {
      const history = /^Mod\+(Shift\+)?[YZ]$/.test(key) && !target.matches("textarea, input");
      return history || (EVERYWHERE.test(key) && !target.closest("#sidebar textarea")) ? key : "";
    }
    const leaving = this.#leaving;
    if (event.key !== "Shift") this.#leaving = false;
    if (leaving && event.key === "Tab") return "";
    if (key === "Delete" && typist.marked !== null && typist.text !== null) return "Escape";
    if (key === "Shift+Space") return this.field.needs("Space") ? "" : "Space";
    return !field.detached && field.needs(key) ? "" : key;
  }

  #connect() {
    const { shell, editor, typist, sidebar } = this;
    const { queue, log } = shell;
    queue.opened.on(() => {
      if (!queue.item) return;
      rest();
      editor.load(queue.item.view, queue.draft?.data);
      sidebar.showUrgent();
    });
    for (const signal of [editor.changed, typist.moved, queue.changed])
      signal.on(() => queue.item && sidebar.refresh());
    editor.refused.on(({ message }) => toast(message, "refusal"));
    editor.changed.on(({ cause }) => cause !== "model" && toast(""));
    typist.moved.on(() => log.record("select", { ...typist.cell, input: shell.keymap.input }));
    sidebar.switched.on(({ id }) => log.record("panel", { panel: id }));
    addEventListener("pagehide", () => this.lines.flush(), true);
    // A click on the page's background would leave the keys with nowhere to go.
    byId("sheet").addEventListener(
      "click",
      () => document.activeElement?.matches("body, #sheet") && getSelection()?.isCollapsed && rest(),
    );
  }

  /** What a comment can be about: the morpheme at the cursor, and its word. */
  #anchors() {
    const { word, part, row } = this.typist.cell;
    const { form, morphemes = [] } = this.editor.cells.words[word] ?? {};
    if (!form) return [];
    const whole = { tokens: [word], text: `“${form}”` };
    if (!isTier(row) || morphemes.length < 2) return [whole];
    return [{ tokens: [word], morpheme: part, text: `“${morphemes[part].form}” in “${form}”` }, whole];
  }

  /** @param {import("../core/threads.js").Anchor} anchor */
  #visit({ tokens: [word], morpheme }) {
    const { cells } = this.editor;
    if (cells.words[word]) this.typist.go({ word, part: Number(morpheme) || 0, row: cells.tiers[0] });
    rest();
  }
}
