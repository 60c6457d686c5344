/**
 * The sentence as running text between its neighbours, with its translation and other tiers.
 * Its words follow the cursor, and lead to it when clicked.
 */

import { direction } from "../../core/view/direction.js";
import { byId, fill, h, refill } from "../../core/view/dom.js";
import { showNeighbours } from "../../core/view/neighbours.js";
import { equal } from "../../core/state/patch.js";
import { ROOT } from "../model/outline.js";
import { STATES, isTranslation, quoted } from "../model/tiers.js";

/** @param {import("../model/tiers.js").Cell} cell */
function tierLine({ tier, text, state }) {
  const value = h("bdi", { class: state, lang: tier.language || undefined, title: STATES[state] || undefined }, isTranslation(tier) ? quoted(text) : text);
  const title = tier.name !== "translation" && h("small", {}, (isTranslation(tier) && tier.language) || tier.title);
  return h("p", { class: isTranslation(tier) && "translation", "data-tier": tier.name, title: `${tier.title} (Shift+W)` }, title, value);
}

/** @param {import("../editor.js").TreeEditor} editor @param {import("../cursor.js").Cursor} cursor */
export function watchSentence(editor, cursor) {
  const { shell } = editor;
  const line = byId("sentence");
  /** @type {string[]} */
  let shown = [];

  function markWords() {
    const span = editor.shown.spanOfAll(cursor.targets.filter((ref) => ref !== ROOT));
    [...line.children].forEach((word, position) => word.classList.toggle("within", span.includes(position)));
    // Where the text has more lines than there is room for, it follows the cursor.
    requestAnimationFrame(() => line.scrollHeight > line.clientHeight && line.children[span[0]]?.scrollIntoView({ block: "nearest" }));
  }

  editor.changed.on(({ cause }) => {
    refill(byId("sentence-tiers"), editor.tiers.cells(ROOT).map(tierLine));
    const words = editor.draft.tree.tokens.map((token) => token.form);
    if (equal(words, shown) && cause !== "load") return markWords();
    shown = words;
    line.dir = direction(words);
    fill(
      line,
      words.flatMap((word, position) => [
        h("span", { onclick: () => (cursor.go(`t${position}`), shell.rest()) }, word),
        " ",
      ]),
    );
    markWords();
    if (cause === "load") showNeighbours(shell);
  });
  cursor.moved.on(markWords);
}
