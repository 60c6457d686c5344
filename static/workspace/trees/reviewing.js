/** What adjudication needs of the tree editor. */

import { attachReview } from "../review/attach.js";
import { isLocked, labelField } from "./model/locks.js";
import { Outline, ROOT } from "./model/outline.js";
import { holderAt } from "./model/tiers.js";

const KEYS = { digit: "", next: "n", back: "Shift+N", rest: "Shift+A", whole: "Shift+V", send: "Shift+B" };

/** @param {import("./workspace.js").Workspace} workspace */
export function addReview({ shell, editor, cursor, canvas, predictor }) {
  /** The parts of some places, such as n5 or t2:word:subt. @param {string[]} places */
  const present = (places) => places.map((place) => place.split(":")[0]).filter((ref) => editor.shown.has(ref));
  /** A dispute's places without those that only hang from it, unless that leaves none. @param {string[]} refs */
  function telling(refs) {
    const open = refs.filter((ref) => ![labelField(ref), "function"].every((on) => isLocked(editor.draft, ref, on)));
    return open.length ? open : refs;
  }
  /** @type {import("../review/adjudication.js").Host} */
  const host = {
    editor,
    draft: () => editor.draft,
    completes: () => predictor.automatic,
    go: (places) => cursor.select([], telling(present(places))[0]),
    mark(open, current) {
      canvas.mark("disputed", editor.preview ? [] : open.map(present).flatMap(telling));
      canvas.mark("at-issue", editor.preview ? [] : telling(present(current)));
    },
    isAt(places, /** @type {import("./editor.js").AnyStep} */ step) {
      if (step.type === "text") return false;
      if (step.type === "setTier") return places.includes(`${step.ref}:${holderAt(step.ref)}:${step.name}`);
      const isNew = cursor.ref !== ROOT && !new Outline(editor.view.draft.tree).has(cursor.ref);
      return (isNew ? editor.outline.children(cursor.ref) : [cursor.ref]).some((ref) => places.includes(ref));
    },
  };
  attachReview(shell, host, KEYS);
}
