/** Keeps the cursor, and text that is not yet a step, in the browser, so that a reload finds them again. */

import { equal } from "../core/state/patch.js";

/** @param {import("./workspace.js").Workspace} workspace */
export function keepPlace({ editor, typist, lines, shell: { queue } }) {
  const { storage } = queue;
  /** Two tabs may show different sentences. */
  const key = () => `place:${queue.item?.id}`;
  /** @type {string | null} */
  let open = null;

  function keep() {
    if (open !== key()) return; // The sentence is still opening, and what was kept of it has not been read.
    const { cell, text } = typist;
    const line = lines.unsent ? lines.text.value : null;
    if (text !== null || line !== null || editor.steps.length)
      storage.set(key(), { cell, text, line, form: editor.cells.words[cell.word]?.form });
    else storage.remove(key());
  }

  queue.opened.on(() => {
    if (open) storage.remove(open);
    open = key();
    const kept = storage.get(open);
    if (!kept || !editor.shell.editable || kept.form !== editor.cells.words[kept.cell.word]?.form) return;
    typist.go(kept.cell);
    if (kept.text !== null && equal(kept.cell, typist.cell)) typist.type(kept.text, "compose");
    if (kept.line !== null) lines.resume(kept.line);
    keep();
  });
  typist.moved.on(keep);
  typist.typed.on(keep);
  lines.text.addEventListener("input", keep);
  editor.changed.on(({ cause }) => cause !== "load" && cause !== "model" && keep());
}
