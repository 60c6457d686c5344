/** The sentence as running text between its neighbours. Its words follow the cursor, and lead to it when clicked. */

import { button, byId, fill, h } from "../../core/dom.js";
import { equal } from "../../core/patch.js";
import { isRightToLeft } from "../model/layout.js";
import { ROOT } from "../model/outline.js";

/** @param {string[]} words */
const direction = (words) => (isRightToLeft(words) ? "rtl" : "ltr");

/** @param {import("../editor.js").Editor} editor @param {import("../cursor.js").Cursor} cursor */
export function watchSentence(editor, cursor) {
  const { desk } = editor;
  const line = byId("sentence");
  /** @type {string[]} */
  let shown = [];

  /** @param {string} id @param {import("../../core/api.js").Neighbour | undefined} neighbour @param {string} none */
  function showNeighbour(id, neighbour, none) {
    const text = neighbour?.words.join(" ");
    byId(id).dir = neighbour ? direction(neighbour.words) : line.dir;
    const open = () => {
      desk.keymap.rest();
      desk.keymap.run(id);
    };
    fill(byId(id), text ? button(text, open, { title: text, class: "plain" }) : h("i", {}, none));
  }

  function markWords() {
    const span = editor.shown.spanOfAll(cursor.targets.filter((ref) => ref !== ROOT));
    [...line.children].forEach((word, position) => word.classList.toggle("within", span.includes(position)));
  }

  editor.changed.on(({ cause }) => {
    const words = editor.draft.tree.tokens.map((token) => token.form);
    if (equal(words, shown) && cause !== "load") return markWords();
    shown = words;
    line.dir = direction(words);
    fill(
      line,
      words.flatMap((word, position) => [
        h("span", { onclick: () => (cursor.go(`t${position}`), desk.keymap.rest()) }, word),
        " ",
      ]),
    );
    markWords();
    if (cause !== "load") return;
    showNeighbour("before", desk.queue.item?.context.before.at(-1), "Beginning of the text");
    showNeighbour("after", desk.queue.item?.context.after[0], "End of the text");
  });
  cursor.moved.on(markWords);
}
