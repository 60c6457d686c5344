/** Commands that move the cursor and select. */

import { toast } from "../../core/view/dialog.js";
import { nextMark } from "../model/marks.js";
import { isNode } from "../model/outline.js";

/** Digits typed within this time of each other make one number. */
const NUMBER_MS = 900;
/** The share of the frame that one page is. */
const PAGE = 0.8;

/** @param {import("../workspace.js").Workspace} workspace @returns {import("../../core/input/keymap.js").Group[]} */
export function movingCommands({ editor, cursor, canvas, chooser, shell }) {
  const { keymap, sidebar } = shell;
  const way = (/** @type {string} */ key) => (key.endsWith("Right") === canvas.viewport.rtl ? -1 : 1);
  let number = { value: 0, time: 0, after: "", rest: /** @type {string[]} */ ([]) };

  /** @param {string} digit */
  function goToWord(digit) {
    const count = editor.shown.tree.tokens.length;
    const longer = number.value * 10 + Number(digit);
    const continues = keymap.previous === "word" && performance.now() - number.time < NUMBER_MS && longer <= count;
    const start = continues ? number : { after: keymap.previous, rest: cursor.selection };
    number = { ...start, value: continues ? longer : Number(digit), time: performance.now() };
    if (number.value < 1 || number.value > count) return;
    // While a digit may still follow, the view does not rush off and no fold opens.
    const unfinished = number.value * 10 <= count;
    const word = `t${number.value - 1}`;
    const ref = unfinished ? cursor.standIn(word) : word;
    canvas.lag = unfinished ? NUMBER_MS / 2 : 0;
    if (number.after === "range") cursor.extend(ref);
    else if (number.after === "also") cursor.select([...new Set([...number.rest, ref])], ref);
    else cursor.go(ref);
    canvas.lag = 0;
  }

  /** @param {number} by */
  function goToDoubt(by) {
    const next = nextMark(editor.outline, editor.marks, cursor.ref, by, keymap.previous.startsWith("doubt"));
    if (next) cursor.select([], next);
    if (!editor.marks.leads.length) toast("Nothing is left to check.");
  }

  /** @param {number} by */
  function goToLine(by) {
    const { layout } = canvas;
    if (!layout || !("lines" in layout)) return;
    const at = layout.lines.findIndex(({ refs }) => refs.includes(cursor.ref));
    cursor.go(layout.lines[at + by]?.refs[0]);
  }

  /** Go about a frame onwards or back: to a line of the outline, or to a word of the drawing. @param {number} by */
  function turnPage(by) {
    const { layout, viewport } = canvas;
    if (!layout) return;
    const from = layout.boxes.get(cursor.ref) ?? { x: 0, y: 0 };
    const [stops, start, size] =
      "lines" in layout
        ? [layout.lines.map(({ refs, y }) => ({ ref: refs[0], at: y })), from.y, viewport.height]
        : [layout.columns.map(({ ref, x }) => ({ ref, at: Math.abs(x) })), Math.abs(from.x), viewport.width];
    const goal = start + (by * PAGE * size) / viewport.scale;
    cursor.go(stops.reduce((best, stop) => (Math.abs(stop.at - goal) < Math.abs(best.at - goal) ? stop : best)).ref);
  }

  function escape() {
    if (cursor.selection.length) cursor.select([]);
    else if (editor.preview || sidebar.active !== sidebar.panels[0]) sidebar.home();
    toast("");
  }

  const repeats = true;
  const onDraft = () => !editor.preview;
  return [
    {
      title: "Move",
      commands: [
        { id: "up", title: "To the parent", keys: ["ArrowUp"], repeats, run: () => cursor.up() },
        { id: "down", title: "To a child", keys: ["ArrowDown"], repeats, run: () => cursor.down() },
        {
          id: "side",
          title: "To the next word or sister",
          keys: ["ArrowRight", "ArrowLeft"],
          caption: "← →",
          repeats,
          run: (key) => cursor.go(cursor.neighbour(way(key))),
        },
        {
          id: "line",
          title: "To the next line of the outline",
          keys: ["Alt+ArrowDown", "Alt+ArrowUp"],
          caption: "Alt+↓ ↑",
          repeats,
          enabled: () => canvas.isOutline,
          run: (key) => goToLine(key.endsWith("Up") ? -1 : 1),
        },
        {
          id: "page",
          title: "A screen onwards, or back",
          keys: ["PageDown", "PageUp"],
          repeats,
          run: (key) => turnPage(key === "PageUp" ? -1 : 1),
        },
        {
          id: "edge",
          title: "",
          keys: ["Home", "End"],
          run: (key) => cursor.go(editor.shown.leaves().at(key === "Home" ? 0 : -1)),
        },
        { id: "word", title: "To a word, by its number", keys: [..."1234567890"], caption: "1 2 3 …", run: goToWord },
        {
          id: "jump",
          title: "To a node, by a letter",
          keys: ["j"],
          run: () => chooser.choose("Go to which node?", isNode, (ref) => cursor.go(ref)),
        },
        {
          id: "doubt",
          title: "To the next change, uncertain guess or violation",
          keys: ["n"],
          repeats,
          enabled: onDraft,
          run: () => goToDoubt(1),
        },
        {
          id: "doubt-back",
          title: "To the previous one",
          keys: ["Shift+N"],
          repeats,
          enabled: onDraft,
          run: () => goToDoubt(-1),
        },
      ],
    },
    {
      title: "Select",
      commands: [
        {
          id: "toggle",
          title: "Add to the selection, or take out",
          keys: ["Space"],
          run: () => cursor.toggle(cursor.ref),
        },
        {
          id: "extend",
          title: "Extend the selection",
          keys: ["Shift+ArrowRight", "Shift+ArrowLeft"],
          caption: "Shift+← →",
          repeats,
          run: (key) => cursor.extend(cursor.neighbour(way(key))),
        },
        { id: "range", title: "Select up to a word, as in 3.7", keys: ["."], run: () => cursor.extend(cursor.ref) },
        {
          id: "also",
          title: "Add a word, as in 3.5,9",
          keys: [","],
          run: () => cursor.selection.length || cursor.toggle(cursor.ref),
        },
        { id: "escape", title: "Clear the selection, or leave a preview", keys: ["Escape"], run: escape },
      ],
    },
  ];
}
