/** What adjudication needs of the glossing editor. */

import { attachReview } from "../review/attach.js";
import { keyOf } from "./model/cells.js";

const KEYS = { digit: "Mod+", next: "Alt+J", back: "Alt+Shift+J", rest: "Alt+R", whole: "Alt+V", send: "Alt+L" };

/** @param {import("./workspace.js").Workspace} workspace */
export function addReview(workspace) {
  const { shell, editor, typist, grid, sidebar } = workspace;

  /** The cells of some places, such as w2 or w2.1:gloss. @param {string[]} places */
  const cellsAt = (places) =>
    editor.cells
      .all()
      .filter(({ word, part, row }) => places.includes(`w${word}`) || places.includes(`w${word}.${part}:${row}`));

  /** @type {import("../review/adjudication.js").Host} */
  const host = {
    editor,
    draft: () => ({ sentence: editor.shown, blanks: editor.draft.blanks }),
    completes: () => true,
    adopt: ({ view }, step) => editor.adopt(view, step),
    go(places) {
      const [cell] = cellsAt(places);
      if (cell && !typist.begun) typist.go(cell);
    },
    mark(open, current) {
      for (const cell of grid.element.querySelectorAll(".disputed")) cell.classList.remove("disputed", "at-issue");
      for (const cell of cellsAt(open.flat())) grid.find(keyOf(cell))?.classList.add("disputed");
      for (const cell of cellsAt(current)) grid.find(keyOf(cell))?.classList.add("at-issue");
    },
    isAt: (places) => cellsAt(places).some((cell) => keyOf(cell) === keyOf(typist.cell)),
    settled: (action) => workspace.settled(action),
  };
  attachReview(shell, sidebar, host, KEYS);
}
