/** Puts the glossing workspace together. */

import { byId } from "../core/view/dom.js";
import { isTextField, typistKeyName } from "../core/input/keys.js";
import { Shell } from "../core/shell.js";
import { glossingCommands, mendingCommands, writingCommands } from "./commands/glossing.js";
import { movingCommands } from "./commands/moving.js";
import { sentenceCommands } from "./commands/sentences.js";
import { tour, viewingCommands } from "./commands/viewing.js";
import { Completer } from "./completer.js";
import { GlossEditor } from "./editor.js";
import { isOfMorphemes } from "./model/cells.js";
import { ConcordancePanel } from "./panels/concordance.js";
import { DetailsPanel } from "./panels/details.js";
import { keepPlace } from "./place.js";
import { GlossPredictor } from "./predictor.js";
import { addReview } from "./reviewing.js";
import { Typist } from "./typist.js";
import { buildChrome } from "./view/chrome.js";
import { Field } from "./view/field.js";
import { Grid } from "./view/grid.js";
import { Lines } from "./view/lines.js";
import { Passage } from "./view/passage.js";
import { watchPointer } from "./view/pointer.js";
import { watchStrip } from "./view/strip.js";

/** The keys that mean the same outside the grid. */
const EVERYWHERE = /^(Alt\+(Shift\+)?([A-Z]|Page\w+)|(Shift\+)?F[1348]|Mod\+\/|Pause|\w+\+Enter)$/;

/** Letters are text in the grid, so the shell's commands get other keys. */
const KEYS = {
  skip: ["Alt+S"],
  flag: ["Alt+F"],
  back: ["Alt+Z"],
  earlier: ["Alt+H"],
  history: ["Alt+Y"],
  before: ["Alt+PageUp"],
  after: ["Alt+PageDown"],
  resume: ["Alt+Q"],
  comment: ["Alt+O"],
  guidelines: ["Alt+G"],
  sidebar: ["Alt+B"],
  help: ["F1", "Mod+/"],
};

export class Workspace {
  shell = new Shell("cell");
  editor = new GlossEditor(this.shell, JSON.parse(byId("glossing").dataset.setup ?? ""));
  typist = new Typist(this.editor);
  predictor = new GlossPredictor(this.editor, this.typist);
  completer = new Completer(this.editor, this.typist);
  /** Whether the last key was an Escape with nothing to cancel, after which Tab leaves the grid. */
  #leaving = false;

  constructor() {
    const { shell, editor, typist, predictor } = this;
    /** @type {Lines} */
    this.lines = new Lines(this);
    /** @type {Grid} */
    this.grid = new Grid(this);
    /** @type {Field} */
    this.field = new Field(this, this.grid);
    new Passage(this);
    addReview(this);
    const escape = { id: "escape", title: "Drop the completion, then the typing", keys: ["Escape"], run: () => this.#escape() };
    shell.assemble({
      editor,
      predictor,
      typing: [typist, this.lines, predictor],
      signals: [typist.moved, typist.typed],
      panels: [new DetailsPanel(this), new ConcordancePanel(this)],
      comments: { title: "Comments", anchors: () => this.#anchors(), visit: (anchor) => this.#visit(anchor) },
      select: (refs) => this.#select(refs),
      groups: [
        { title: "Gloss", commands: [...glossingCommands(this), escape] },
        { title: "Move", commands: movingCommands(this) },
        { title: "Checks", commands: mendingCommands(this) },
        { title: "Write", commands: writingCommands(this) },
        { title: "View", commands: viewingCommands(this) },
      ],
      sentences: sentenceCommands(this),
      keys: KEYS,
      tour: { stops: tour(editor.setup.condition === "suggest"), seen: "toured-glosses" },
    });
    shell.keymap.read = (event, target) => this.#commandKey(event, target);
    typist.moved.on(() => shell.log.record("select", { ...typist.cell, input: shell.keymap.input }));
    watchStrip(this);
    watchPointer(this);
    buildChrome(this);
    keepPlace(this);
  }

  #escape() {
    const { typist } = this;
    if (typist.marked !== null && typist.text !== null) typist.mark(null);
    else if (typist.begun) typist.cancel();
    else this.#leaving = true;
  }

  /** @param {KeyboardEvent} event @param {Element} target */
  #commandKey(event, target) {
    const { field, typist } = this;
    const key = typistKeyName(event);
    if (target !== field.input) {
      const history = /^Mod\+(Shift\+)?[YZ]$/.test(key) && !isTextField(target);
      return history || (EVERYWHERE.test(key) && !(key.endsWith("Enter") && target.closest("#sidebar textarea"))) ? key : "";
    }
    const leaving = this.#leaving;
    if (event.key !== "Shift") this.#leaving = false;
    if (leaving && event.key === "Tab") return "";
    if (key === "Delete" && typist.marked !== null && typist.text !== null) return "Escape";
    if (key === "Shift+Space") return this.field.needs("Space") ? "" : "Space";
    return field.needs(key) ? "" : key;
  }

  /** Put the cursor on a hit's first word or morpheme, such as w2 or w2.1. @param {string[]} refs */
  #select([ref]) {
    const { cells } = this.editor;
    const [word, part = 0] = ref.slice(1).split(".").map(Number);
    if (cells.words[word]) this.typist.go({ word, part, row: cells.words[word].punctuation ? "text" : cells.labels[0] });
  }

  /** What a comment can be about: the morpheme at the cursor, and its word. */
  #anchors() {
    const { word, part, row } = this.typist.cell;
    const { form, morphemes = [] } = this.editor.cells.words[word] ?? {};
    if (!form) return [];
    const whole = { tokens: [word], text: `“${form}”` };
    if (!isOfMorphemes(row) || morphemes.length < 2) return [whole];
    return [{ tokens: [word], morpheme: part, text: `“${morphemes[part].form}” in “${form}”` }, whole];
  }

  /** @param {import("../core/panels/threads.js").Anchor} anchor */
  #visit({ tokens: [word], morpheme }) {
    const { cells } = this.editor;
    if (cells.words[word]) this.typist.go({ word, part: Number(morpheme) || 0, row: cells.labels[0] });
    this.shell.rest();
  }
}
