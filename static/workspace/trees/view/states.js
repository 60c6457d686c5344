/** The classes that say what state a part is in. Every view of the tree gives its parts the same. */

import { isLocked, labelField } from "../model/locks.js";
import { NO_DOUBTS } from "../model/marks.js";
import { isGap, isToken } from "../model/outline.js";

/** @import {Ref} from "../model/outline.js" */

/**
 * - `held`, `locked`, `function-locked`: the words, the label or the function is locked.
 * - `kept`, `function-kept`: that is so because it came with the sentence, and nobody has changed it here.
 * - `edited`, `word-edited`, `moved`: a person has changed its values, its spelling or its parent since it came.
 * - `untagged`: a word has no tag yet.
 * - `doubtful`, `function-doubtful`, `lemma-doubtful`, `morph-doubtful`, `link-doubtful`: the model is uncertain.
 * - `unseen`: re-prediction has changed something here that the person has not seen. `label-unseen` and so on say what.
 * - `leading`, `minor`: much is uncertain, and this is among the few parts to check first, or it comes later.
 *
 * A folded node also shows the marks and edits that it hides. A preview has no states.
 * @param {import("../editor.js").TreeEditor} editor @param {Ref} ref @param {boolean} isFolded
 * @returns {Record<string, boolean>}
 */
export function statesOf(editor, ref, isFolded) {
  const { draft, outline, origin, edits, preview } = editor;
  const parts = preview ? [] : isFolded ? outline.subtree(ref) : [ref];
  const hidden = parts.slice(1);
  const locked = (/** @type {string} */ field) => !preview && isLocked(draft, ref, field);
  const doubts = preview ? { ...NO_DOUBTS, link: false } : editor.doubts(ref);
  const edit = preview ? undefined : edits.get(ref);
  const edited = Boolean(edit?.label) || hidden.some((other) => edits.has(other));
  const marked = parts.filter((other) => editor.needsAttention(other));
  const changes = preview ? [] : editor.unseenAt(ref).map(({ kind }) => kind);
  const isNew = changes.includes("new");
  return {
    held: locked("span"),
    locked: locked(labelField(ref)),
    "function-locked": locked("function"),
    kept: origin !== null && !edited && (locked("span") || locked(labelField(ref))),
    "function-kept": origin !== null && !edit?.function && locked("function"),
    edited,
    "word-edited": Boolean(edit?.word),
    moved: Boolean(edit?.parent),
    untagged: isToken(ref) && !editor.shown.label(ref),
    doubtful: doubts.label || (doubts.link && isGap(ref)) || marked.some((other) => other !== ref),
    "function-doubtful": doubts.function,
    "lemma-doubtful": doubts.lemma,
    "morph-doubtful": doubts.morph,
    "link-doubtful": doubts.link,
    unseen: parts.some((other) => editor.unseenAt(other).length > 0),
    "label-unseen": isNew || changes.includes("label") || changes.includes("coindex"),
    "function-unseen": isNew || changes.includes("function"),
    "lemma-unseen": changes.includes("lemma"),
    "morph-unseen": changes.includes("morph"),
    leading: editor.marks.later.length > 0 && marked.some((other) => editor.marks.leads.includes(other)),
    minor: marked.length > 0 && marked.every((other) => editor.marks.later.includes(other)),
  };
}
