/** Puts the tree workspace together. */

import { Query } from "../core/state/query.js";
import { Shell } from "../core/shell.js";
import { Alternatives } from "./alternatives.js";
import { checkingCommands } from "./commands/checking.js";
import { dashTagCommand } from "./commands/dash-tags.js";
import { labellingCommands } from "./commands/labelling.js";
import { movingCommands } from "./commands/moving.js";
import { settlingCommands, shapingCommands } from "./commands/shaping.js";
import { tieringCommands, watchTiers } from "./commands/tiering.js";
import { TOUR, viewingCommands } from "./commands/viewing.js";
import { wordingCommands } from "./commands/wording.js";
import { Cursor } from "./cursor.js";
import { TreeEditor } from "./editor.js";
import { elsewhereCommands } from "./elsewhere.js";
import { ROOT } from "./model/outline.js";
import { DetailsPanel } from "./panels/details.js";
import { FragmentsPanel } from "./panels/fragments.js";
import { QuestionsPanel } from "./panels/questions.js";
import { TextPanel } from "./panels/text.js";
import { TreesPanel } from "./panels/trees.js";
import { TreePredictor } from "./predictor.js";
import { addReview } from "./reviewing.js";
import { Canvas } from "./view/canvas.js";
import { Chooser } from "./view/chooser.js";
import { buildChrome } from "./view/chrome.js";
import { watchPointer } from "./view/pointer.js";
import { watchSentence } from "./view/sentence.js";

/** @import {EditorScheme} from "../../platform/openapi.js" */

export class Workspace {
  /** @type {EditorScheme} */
  scheme = { categories: [], functions: [], tags: [], rules: [], checks: [], gaps: [] };
  shell = new Shell("canvas");
  editor = new TreeEditor(this.shell);
  cursor = new Cursor(this.editor);
  predictor = new TreePredictor(this.editor, this.cursor);
  alternatives = new Alternatives(this.editor, this.predictor);
  /** @type {Query<EditorScheme>} */
  #schemes = new Query((scheme) => (this.scheme = scheme ?? this.scheme));

  constructor() {
    const { shell, editor, cursor, predictor, alternatives } = this;
    // The sentence comes first: the tree is fitted into the room that it leaves.
    watchSentence(editor, cursor);
    this.canvas = new Canvas(editor, cursor);
    this.chooser = new Chooser(this.canvas, predictor);
    const [questions, text] = [new QuestionsPanel(this), new TextPanel(this)];
    shell.keymap.add(questions.commands());
    addReview(this);
    const accept = {
      id: "accept",
      title: "Accept, and go to the next",
      keys: ["Shift+Enter", "Mod+Enter"],
      vouches: true,
      enabled: () => shell.editable,
      run: () => this.#accept(),
    };
    const take = {
      id: "take",
      title: "Take the tree that is previewed",
      keys: ["Enter"],
      enabled: () => shell.editable && editor.preview !== null,
      run: () => editor.preview?.take(),
    };
    shell.assemble({
      editor,
      predictor,
      typing: [text],
      signals: [cursor.moved, alternatives.changed],
      panels: [new DetailsPanel(this), questions, new TreesPanel(this), new FragmentsPanel(this), text],
      comments: { title: "Notes", anchors: () => this.#anchors(), visit: (anchor) => this.#visit(anchor) },
      select: (refs) => this.#select(refs),
      groups: [
        ...movingCommands(this),
        { title: "Label", commands: [...labellingCommands(this), dashTagCommand(this)] },
        { title: "Shape", commands: shapingCommands(this) },
        { title: "Settle", commands: [...checkingCommands(this), ...settlingCommands(this), take, ...elsewhereCommands(this)] },
        { title: "Words and gaps", commands: wordingCommands(this) },
        { title: "Tiers", commands: tieringCommands(this) },
        ...viewingCommands(this),
      ],
      sentences: [accept],
      tour: { stops: TOUR, seen: "toured" },
    });
    cursor.moved.on(() =>
      shell.log.record("select", { ref: cursor.ref, selection: cursor.selection, input: shell.keymap.input }),
    );
    // Whoever is choosing a part, or typing a number, only passes the others.
    cursor.moved.on(() => this.chooser.finish || editor.lookAt(this.canvas.lag ? null : cursor.ref));
    buildChrome(this);
    watchPointer(this);
    watchTiers(this);
    this.#fetchScheme();
  }

  /** Whether the tree on the screen takes edits. */
  get editable() {
    return this.shell.editable && !this.editor.preview;
  }

  #fetchScheme() {
    this.#schemes.ask(() => this.shell.api.call("GET", "/scheme", undefined, { background: true }));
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
   * @param {import("../core/panels/threads.js").Anchor} anchor
   */
  #visit({ tokens, text }) {
    const { outline } = this.editor;
    const same = outline.subtree().filter((ref) => ref !== ROOT && outline.span(ref).join() === tokens.join());
    const part = same.find((ref) => outline.describe(ref) === text) ?? (tokens.length ? same[0] : undefined);
    const words = part ? [] : tokens.map((n) => `t${n}`).filter((ref) => outline.has(ref));
    this.cursor.select(words, part ?? words[0]);
    this.shell.rest();
  }

  /** A draft may no longer have the parts of a hit. @param {string[]} refs */
  #select(refs) {
    const present = refs.filter((ref) => this.editor.outline.has(ref));
    this.cursor.select(present.length > 1 ? present : [], present[0] ?? ROOT);
  }

  /** The tree that is accepted is the one on the screen. */
  async #accept() {
    const { editor, cursor, shell } = this;
    if (editor.preview && !(await editor.preview.take())) return;
    const listed = [...this.scheme.categories, ...this.scheme.functions, ...this.scheme.tags].map(({ label }) => label);
    let unlisted = false;
    const accepted = await shell.accept(() => {
      const { outline, view } = editor;
      const error = editor.current && view.violations.find(({ severity }) => severity === "error");
      if (error) cursor.select([], error.ref);
      const used = outline.subtree().flatMap((ref) => (ref === ROOT ? [] : [outline.label(ref), outline.part(ref).function]));
      unlisted = used.some((label) => label && !listed.includes(label));
      return { analysis: editor.tiers.accepted };
    });
    if (accepted && unlisted) this.#fetchScheme();
  }
}
