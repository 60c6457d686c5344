/** What adjudication needs of the glossing editor. */

import { attachReview } from "../review/attach.js";
import { isTier, keyOf } from "./model/cells.js";

const KEYS = { digit: "Mod+", next: "Alt+J", back: "Alt+Shift+J", rest: "Alt+R", whole: "Alt+V", send: "Alt+Shift+B" };

/** @param {import("./workspace.js").Workspace} workspace */
export function addReview({ shell, editor, typist, grid }) {
  /** The cells of some places, such as w2, w2.1:gloss or w2.0:word:note. @param {string[]} places */
  const cellsAt = (places) =>
    editor.cells
      .all()
      .filter(({ word, part, row }) => (places.includes(`w${word}`) && !isTier(row)) || places.includes(`w${word}.${part}:${row}`));
  /** A place on a hidden line is shown by its word. @param {string[]} places */
  const shownAt = (places) => places.flatMap((place) => cellsAt([cellsAt([place]).length ? place : place.split(".")[0]]));

  /** @type {import("../review/adjudication.js").Host} */
  const host = {
    editor,
    draft: () => ({ sentence: editor.shown, blanks: editor.draft.blanks }),
    completes: () => true,
    go(places) {
      const [cell] = shownAt(places);
      if (cell && !typist.begun) typist.go(cell);
    },
    mark(open, current) {
      for (const cell of grid.element.querySelectorAll(".disputed")) cell.classList.remove("disputed", "at-issue");
      for (const cell of shownAt(open.flat())) grid.find(keyOf(cell))?.classList.add("disputed");
      for (const cell of shownAt(current)) grid.find(keyOf(cell))?.classList.add("at-issue");
    },
    isAt: (places, step) => "word" in step && cellsAt(places).some((cell) => keyOf(cell) === keyOf(typist.cell)),
  };
  attachReview(shell, host, KEYS);
}
