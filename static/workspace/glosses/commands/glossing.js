/** Commands that change the analysis. */

import { NOTE } from "../../core/state/tiers.js";
import { toast } from "../../core/view/dialog.js";
import { keyCaption } from "../../core/input/keys.js";
import { prompt } from "../../core/view/picker.js";
import { isLabel, isTier } from "../model/cells.js";
import { INFIX } from "../model/sentence.js";

/** @import {Command} from "../../core/input/keymap.js" @import {Workspace} from "../workspace.js" */

const DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => `Mod+${digit}`);

/** @param {Workspace} workspace @returns {Command[]} */
export function glossingCommands({ editor, typist, completer, field }) {
  const word = () => editor.cells.words[typist.cell.word];
  const atWord = () => editor.shell.editable && word() !== undefined;
  const analysed = () => atWord() && !word().punctuation;
  /** @param {string} key */
  const choose = (key) => {
    const choice = completer.choices[DIGITS.indexOf(key)];
    if (choice) completer.take(choice);
  };
  /** @param {"release" | "punctuation"} type */
  const step = (type) => () => typist.after(() => editor.apply({ type, word: typist.cell.word }));
  /** On a tier, only the value at the cursor is given up. */
  const release = () =>
    isTier(typist.cell.row) ? (typist.cancel(), editor.apply({ type: "tier", ...typist.cell, value: null })) : step("release")();
  return [
    {
      id: "confirm",
      title: "Confirm the word, and go on",
      keys: ["Enter", "Space"],
      enabled: atWord,
      run: (key) => typist.confirmWord(key !== "Space"),
    },
    {
      id: "confirm-cell",
      title: "Confirm this morpheme only",
      keys: [],
      caption: "-",
      enabled: () => analysed() && isLabel(typist.cell.row),
      run: () => typist.confirmCell(),
    },
    {
      id: "choose",
      title: "Take a choice by its number",
      keys: DIGITS,
      caption: `${keyCaption(DIGITS[0])}…9`,
      enabled: analysed,
      run: choose,
    },
    {
      id: "choices",
      title: "Go through all choices",
      keys: ["Alt+ArrowDown", "PageDown"],
      repeats: true,
      enabled: analysed,
      run: () => (completer.expand(), completer.walk(1)),
    },
    { id: "edit", title: "Edit the label letter by letter", keys: ["F2"], enabled: atWord, run: () => field.edit() },
    {
      id: "segment",
      title: "Segment the word",
      keys: ["Alt+M"],
      enabled: () => analysed() && editor.setup.segmenting,
      run: () => typist.go({ word: typist.cell.word, part: 0, row: "morphemes" }),
    },
    {
      id: "release",
      title: "Unconfirm the word, and guess again",
      keys: ["Alt+U"],
      enabled: analysed,
      run: release,
    },
    {
      id: "punctuation",
      title: "Treat as punctuation, or as a word",
      keys: [],
      enabled: atWord,
      run: step("punctuation"),
    },
    {
      id: "tag",
      title: "Add a line for parts of speech",
      keys: [],
      enabled: () => editor.shell.editable && editor.cells.labels.length < editor.setup.tiers.length,
      run: () => typist.after(() => (editor.arrangement.showTags(), typist.go({ ...typist.cell, row: "pos" }))),
    },
  ];
}

/** @param {Workspace} workspace @returns {Command[]} */
export function mendingCommands({ editor, typist, predictor, field, shell }) {
  const unlisted = () => editor.cells.problems(typist.cell).flatMap(({ labels }) => labels ?? [])[0];
  const mismatch = () =>
    editor.shell.editable &&
    Boolean(editor.cells.words[typist.cell.word]?.morphemes.some((m) => m.gloss_boundary && m.boundary !== INFIX));
  /** @param {"morphemes" | "gloss"} follow */
  const mend = (follow) => () => typist.after(() => editor.apply({ type: "mend", word: typist.cell.word, follow }));

  function takeSense() {
    const [{ word, part }, sense] = [typist.cell, editor.cells.contradicted(typist.cell)];
    if (sense) editor.apply({ type: "sense", word, part, sense: [sense.entry, sense.number] });
  }

  function add() {
    const label = unlisted();
    const anchor = field.box.getBoundingClientRect();
    prompt({ title: `What does ${label} stand for?`, anchor, value: "" }, async (meaning) => {
      if (meaning === null) return;
      editor.setup.abbreviations = (await shell.api.post("/glosses/abbreviations", { label, meaning })).abbreviations;
      toast(`${label} is in the project’s list now.`);
      predictor.refresh();
    });
  }

  return [
    {
      id: "abbreviation",
      title: "Add the abbreviation to the list",
      keys: ["Alt+A"],
      enabled: () => editor.setup.can_add_abbreviations && unlisted() !== undefined,
      run: add,
    },
    {
      id: "sense",
      title: "Replace the morpheme’s values by its sense’s",
      keys: [],
      enabled: () => editor.shell.editable && editor.cells.contradicted(typist.cell) !== undefined,
      run: () => typist.after(takeSense),
    },
    {
      id: "mend-gloss",
      title: "Give the gloss the morphemes’ marks",
      keys: [],
      enabled: mismatch,
      run: mend("morphemes"),
    },
    {
      id: "mend-morphemes",
      title: "Give the morphemes the gloss’s marks",
      keys: [],
      enabled: mismatch,
      run: mend("gloss"),
    },
  ];
}

/** @param {Workspace} workspace @returns {Command[]} */
export function writingCommands({ editor, typist, lines }) {
  const enabled = () => editor.shell.editable;

  /** @param {"undo" | "redo"} direction */
  function travel(direction) {
    if (typist.begun) return typist.cancel();
    editor.travel(direction);
  }

  return [
    { id: "transcribe", title: "Edit the transcription", keys: ["Alt+E"], enabled, run: () => lines.text.focus() },
    { id: "translate", title: "Edit the translation", keys: ["Alt+T"], enabled, run: () => lines.translate() },
    {
      id: "translation",
      title: "Translate into another language",
      keys: [],
      enabled,
      run: () => lines.addTranslation(),
    },
    { id: "note", title: "Add a note", keys: ["Alt+N"], enabled, run: () => lines.focus(NOTE, true) },
    {
      id: "undo",
      title: "Undo",
      keys: ["Mod+Z"],
      repeats: true,
      enabled: () => enabled() && (typist.begun || editor.can("undo")),
      run: () => travel("undo"),
    },
    {
      id: "redo",
      title: "Redo",
      keys: ["Mod+Shift+Z", "Mod+Y"],
      repeats: true,
      enabled: () => enabled() && editor.can("redo"),
      run: () => travel("redo"),
    },
  ];
}
