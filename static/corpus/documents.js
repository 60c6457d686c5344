// Dragging a document to another place in the list.

import { all, one } from "../platform/dom.js";

/** @type {HTMLElement | null} */
let dragged = null;

for (const row of all("tr[data-document]")) {
  row.addEventListener("dragstart", () => (dragged = row));
  row.addEventListener("dragend", () => (dragged = null));
  row.addEventListener("dragleave", () => delete row.dataset.drop);
  row.addEventListener("dragover", (event) => {
    if (!dragged || dragged === row) return;
    event.preventDefault();
    row.dataset.drop = Number(row.dataset.place) < Number(dragged.dataset.place) ? "before" : "after";
  });
  row.addEventListener("drop", (event) => {
    event.preventDefault();
    const move = /** @type {HTMLButtonElement} */ (one("#dropped"));
    move.value = `${dragged?.dataset.document}:${row.dataset.place}`;
    move.click();
  });
}
