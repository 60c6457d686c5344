/** Clicks in the grid. The field keeps the focus throughout. */

import { byId } from "../../core/view/dom.js";
import { typeahead } from "../../core/input/typeahead.js";
import { isLabel, isTier, keyOf } from "../model/cells.js";
import { cellOf } from "./grid.js";

/** @param {import("../workspace.js").Workspace} workspace */
export function watchPointer({ editor, typist, shell, grid, field }) {
  // A click on the page's background would leave no caret to see.
  byId("sheet").addEventListener(
    "click",
    () => document.activeElement?.matches("body, #sheet") && getSelection()?.isCollapsed && shell.rest(),
  );
  byId("row-titles").addEventListener("click", ({ detail }) => detail > 1 || shell.keymap.click("tiers"));
  typeahead.places.push((target) => {
    const element = /** @type {HTMLElement | null} */ (target.closest("#grid [data-cell]"));
    const cell = element ? cellOf(element) : target === field.input && typist.cell;
    if (!cell || !isTier(cell.row)) return null;
    return () => (shell.rest(), typist.go(cell), shell.editable && keyOf(cell) === keyOf(typist.cell));
  });
  grid.element.addEventListener("mousedown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (target === field.input || event.button !== 0) return;
    event.preventDefault();
    shell.rest();
    if (typeahead.active) return;
    const element = /** @type {HTMLElement | null} */ (target.closest("[data-cell]"));
    const word = Number(target.closest("[data-word]")?.getAttribute("data-word") ?? NaN);
    if (!element) {
      if (Number.isNaN(word) || event.detail > 1) return;
      const agree = target.matches(".agree");
      if (word !== typist.cell.word || !isLabel(typist.cell.row)) typist.go(editor.cells.start(word));
      if (agree && typist.cell.word === word) shell.keymap.run("confirm");
      return;
    }
    const cell = cellOf(element);
    if (cell.row === "end") return event.detail > 1 || shell.keymap.run("accept");
    const again = keyOf(cell) === keyOf(typist.cell);
    const caret = document.caretPositionFromPoint?.(event.clientX, event.clientY);
    const within = caret && element.contains(caret.offsetNode) ? caret.offset : element.textContent.length;
    if (!again) typist.go(cell);
    if (keyOf(cell) !== keyOf(typist.cell)) return;
    if (!element.dataset.offset) return again && field.edit();
    // The field has the backslashes that the cell leaves out.
    const start = Number(element.dataset.offset);
    const letters = field.input.value.slice(start).match(cell.row === "text" ? /./gs : /\\[-=~<>\\]|./gs) ?? [];
    field.edit(start + letters.slice(0, within).join("").length);
  });
}
