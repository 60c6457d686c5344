/** Commands that answer the marks on a part. */

import { toast } from "../../core/view/dialog.js";
import { isGuessed } from "../model/edges.js";
import { sharing } from "../model/flaws.js";
import { answer } from "../model/links.js";
import { ROOT, isGap, numberOf } from "../model/outline.js";
import { enter } from "./tiering.js";

/**
 * @import {UncertainLink} from "../../../platform/openapi.js"
 * @import {Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 */

/**
 * Take a gap from its antecedent, and ask for another. One undo takes both back.
 * @param {Workspace} workspace @param {Ref} ref
 */
function replaceAntecedent({ editor, chooser }, ref) {
  const old = editor.outline.part(ref).coindex;
  if (old && !editor.apply({ type: "set", refs: [ref], field: "coindex", value: "" })) return;
  const eligible = (/** @type {Ref} */ other) => other !== ref && other !== ROOT;
  chooser.choose("What is its antecedent? Esc leaves it without one.", eligible, (other) => {
    const isReused = old && !sharing(editor.outline).has(old) && !editor.outline.part(other).coindex;
    editor.apply({ type: "coindex", refs: [ref, other], ...(isReused && { name: old }) }, { joined: Boolean(old) });
  });
}

/** @param {Workspace} workspace @param {UncertainLink} link @param {boolean} yes */
export function answerLink(workspace, link, yes) {
  const { editor, cursor, shell } = workspace;
  const step = answer(link, yes);
  if (step) return void editor.apply(step);
  if (link.is_present) return replaceAntecedent(workspace, link.ref);
  // An empty element is added beside one of its sisters.
  const { outline } = editor;
  const sisters = outline.children(link.ref);
  const place = (/** @type {string} */ leaf) => (isGap(leaf) ? (outline.part(leaf).position ?? 0) : numberOf(leaf));
  const next = sisters.find((ref) => place(outline.leaves(ref)[0]) >= (link.position ?? 0));
  cursor.select([], next ?? sisters.at(-1));
  shell.keymap.run(next ? "gap-before" : "gap");
}

/** @param {Workspace} workspace @returns {import("../../core/input/keymap.js").Command[]} */
export function checkingCommands(workspace) {
  const { editor, cursor, shell } = workspace;

  /** A part's uncertain links, and the guessed edges that have changed unseen. @param {Ref} ref @returns {UncertainLink[]} */
  function markedLinks(ref) {
    const uncertain = editor.linksAt(ref);
    const changed = editor.draft.tree.secondary.filter(
      (edge) =>
        edge.child === ref &&
        isGuessed(editor.draft, edge) &&
        editor.unseenAt(ref).some(({ parent }) => parent === edge.parent) &&
        !uncertain.some((link) => link.edge?.parent === edge.parent),
    );
    const kind = /** @type {const} */ ("edge");
    return [...uncertain, ...changed.map((edge) => ({ kind, ref, edge, p: 1, is_present: true, position: null }))];
  }

  function agree() {
    const refs = cursor.targets;
    const marked = (/** @type {"lemma" | "morph"} */ name) => refs.filter((ref) => editor.isMarked(ref, name));
    const [lemmas, morphs] = [marked("lemma"), marked("morph")];
    const values = editor.tiers.unsettled.filter(({ ref }) => refs.includes(ref));
    const links = refs.flatMap(markedLinks);
    editor.together(() => {
      if (cursor.ref !== ROOT && !editor.apply({ type: "agree", refs, lemmas, morphs })) return;
      for (const link of links) answerLink(workspace, link, link.is_present);
      for (const { ref, tier, text } of values) enter(workspace, ref, tier, text);
      shell.keymap.run("doubt");
    });
  }

  /** Of the part's marked values and links, correct the one that is least likely to be right. */
  function disagree() {
    const { ref } = cursor;
    const values = /** @type {const} */ (["morph", "lemma"]).filter((name) => editor.isMarked(ref, name));
    const [first] = [
      ...values.map((name) => ({ chance: editor.view.ratings[ref]?.[name] ?? 1, run: () => shell.keymap.run(name) })),
      ...markedLinks(ref).map((link) => ({
        chance: link.is_present ? link.p : 1 - link.p,
        run: () => answerLink(workspace, link, !link.is_present),
      })),
    ].sort((a, b) => a.chance - b.chance);
    if (first) first.run();
    else toast("No lemma, morphology or link is marked here.");
  }

  const isRootMarked = () => editor.tiers.unsettled.some(({ ref }) => ref === ROOT) || editor.linksAt(ROOT).length > 0;
  return [
    {
      id: "agree",
      title: "Agree, and on to the next to check",
      keys: ["a"],
      vouches: true,
      enabled: () => workspace.editable && (cursor.ref !== ROOT || isRootMarked()),
      run: agree,
    },
    {
      id: "disagree",
      title: "Correct the marked lemma, morphology or link",
      keys: ["Alt+A"],
      enabled: () => workspace.editable,
      run: disagree,
    },
  ];
}
