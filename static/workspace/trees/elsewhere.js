/** "Do the same elsewhere": the offer to make a rewrite rule of the last correction, and to preview it. */

import { apiError } from "../core/saving/api.js";
import { applyPatch, equal, invert } from "../core/state/patch.js";
import { toast } from "../core/view/dialog.js";
import { byId, fill } from "../core/view/dom.js";

/**
 * @import {Tree} from "../../platform/openapi.js"
 * @typedef {{before: Tree, after: Tree, ref: string}} Correction `ref` is the part that it left in hand
 */

/**
 * A correction whose new nodes have the categories and functions that the parser has given them.
 * @param {Correction} correction @param {Tree} predicted @returns {Correction}
 */
function completed({ before, after, ref }, predicted) {
  const nodes = after.nodes.map((node) => {
    const same = (/** @type {{id: number}} */ other) => other.id === node.id;
    const labelled = before.nodes.some(same) ? node : (predicted.nodes.find(same) ?? node);
    return { ...node, category: labelled.category, function: labelled.function };
  });
  return { before, after: { ...after, nodes }, ref };
}

/** A tree without what no rule changes: the sentence's tiers, and the notes of what a value was given for. @param {Tree} tree @returns {Tree} */
function essence(tree) {
  /** @type {<Part extends {extra: [string, string][]}>(part: Part) => Part} */
  const bare = (part) => ({ ...part, extra: part.extra.filter(([name]) => !name.startsWith("_for:")) });
  return { ...tree, tokens: tree.tokens.map(bare), nodes: tree.nodes.map(bare), gaps: tree.gaps.map(bare), meta: [] };
}

/** @param {import("./workspace.js").Workspace} workspace @returns {import("../core/input/keymap.js").Command[]} */
export function elsewhereCommands(workspace) {
  const { editor, cursor, shell } = workspace;
  if (!("manages" in byId("workspace").dataset)) return [];
  /** What the person did, without what the parser has changed in the rest of the tree. @type {Correction | null} */
  let correction = null;

  editor.changed.on(({ cause, patch, step, joined, focus }) => {
    // It outlasts its sentence, because people accept that before they think of the others.
    if (cause === "history") correction = null;
    if (!patch?.length) return;
    const [before, after] = [applyPatch(editor.draft, invert(patch)).tree, editor.draft.tree].map(essence);
    if (!step && correction && equal(correction.after, before)) correction = completed(correction, after);
    if (!step || equal(before, after)) return;
    const ref = focus ?? cursor.ref;
    const goesOn = correction && equal(correction.after, before) && (joined || correction.ref === ref);
    const start = correction && goesOn ? correction.before : before;
    const hasRule = start.tokens.length === after.tokens.length && !equal(start, after);
    correction = hasRule ? { before: start, after, ref } : null;
  });

  const enabled = () => correction !== null && workspace.editable;
  const holder = byId("elsewhere");
  shell.changed.on(() => {
    if (enabled() !== holder.hasChildNodes()) fill(holder, enabled() && shell.keymap.button("elsewhere"));
  });

  /**
   * The preview opens beside the editor, which keeps its place. A rule that is stopped opens to be edited.
   * The keys wait for it, so that no tab opens while something is being typed.
   */
  async function preview() {
    const { rules } = await shell.api.post("/rewriting/derivations", correction);
    const open = (/** @type {string} */ path) => window.open(shell.queue.pageOf(`changes/${path}`));
    try {
      const { id } = await shell.api.post("/rewriting/previews", { rules });
      if (!open(`previews/${id}`)) toast("The preview is ready, under Sentences → Changes.");
    } catch (error) {
      if (apiError(error).code === "rule_stopped") open(`rewrite?${new URLSearchParams({ rules })}`);
      throw error;
    }
  }
  return [{ id: "elsewhere", title: "Do the same elsewhere", keys: ["Shift+X"], enabled, run: () => shell.wait(preview) }];
}
