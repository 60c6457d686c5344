/** Commands that move the cursor. What was typed in the cell that it leaves is kept. */

import { toast } from "../../core/view/dialog.js";
import { isSpelled, keyOf } from "../model/cells.js";

/** @param {import("../workspace.js").Workspace} workspace @returns {import("../../core/input/keymap.js").Command[]} */
export function movingCommands({ editor, typist, completer, predictor, grid, field }) {
  /** @param {string} key */
  const forward = (key) => (key.endsWith("ArrowRight") !== grid.rtl ? 1 : -1);

  /** @param {string} key */
  function sideways(key) {
    const by = forward(key);
    typist.go(editor.cells.beside(typist.cell, by, key.includes("+")));
    if (by > 0 && isSpelled(typist.cell.row) && !typist.begun) field.edit(0);
  }

  /** In the list of choices while there is typing, or nothing else that the key could mean. @param {number} by */
  function vertically(by) {
    const { cells } = editor;
    const next = cells.under(typist.cell, by);
    const typing = typist.marked !== null || (typist.text !== null && !isSpelled(typist.cell.row));
    const listing = by > 0 ? typing || !next || cells.state(typist.cell) === "empty" : typist.marked !== null;
    if (listing && editor.shell.editable && completer.choices.length + completer.more) completer.walk(by);
    else if (next) typist.go(next);
  }

  /** What has changed behind the cursor comes first. @param {number} by */
  function doubt(by) {
    const next = editor.cells.around(typist.cell).filter((cell) => predictor.needsAttention(cell));
    const missed = next.find((cell) => predictor.unseen.has(keyOf(cell)));
    if (next.length) typist.go(by > 0 ? (missed ?? next[0]) : next[next.length - 1]);
    else
      toast(
        predictor.needsAttention(typist.cell)
          ? "This is the only cell to check."
          : "Nothing is left to check. Shift+Enter accepts the sentence.",
      );
  }

  const moves = [
    { id: "doubt", title: "Next cell to check", keys: ["Tab"], run: () => typist.after(() => doubt(1)) },
    {
      id: "doubt-back",
      title: "Previous cell to check",
      keys: ["Shift+Tab"],
      run: () => typist.after(() => doubt(-1)),
    },
    {
      id: "sideways",
      title: "Along the line",
      keys: ["ArrowRight", "ArrowLeft"],
      caption: "← →",
      run: (/** @type {string} */ key) => typist.after(() => sideways(key)),
    },
    {
      id: "by-word",
      title: "Word by word",
      keys: ["Mod+ArrowRight", "Mod+ArrowLeft"],
      run: (/** @type {string} */ key) => typist.after(() => sideways(key)),
    },
    { id: "up", title: "Line above, or previous choice", keys: ["ArrowUp"], run: () => vertically(-1) },
    { id: "down", title: "Line below, or next choice", keys: ["ArrowDown"], run: () => vertically(1) },
    { id: "first", title: "First word", keys: ["Home", "Mod+Home"], run: () => typist.go(editor.cells.start(0)) },
    { id: "last", title: "End of the sentence", keys: ["End", "Mod+End"], run: () => typist.go(editor.cells.end) },
  ];
  return moves.map((command) => ({ ...command, repeats: true }));
}
