/** Commands that add an empty element: the kind from a menu, and then its antecedent. */

import { apiError } from "../../core/saving/api.js";
import { pick } from "../../core/view/picker.js";
import { PENN_GAP, emptyName, typedEmpty } from "../model/conventions.js";
import { sharing } from "../model/flaws.js";
import { ROOT, isGap, isNode, isToken, numberOf } from "../model/outline.js";
import { pickLabel } from "./labelling.js";
import { pickGroup } from "./shaping.js";

/**
 * @import {EmptyElement} from "../../../platform/openapi.js"
 * @import {Empty} from "../model/conventions.js"
 * @import {Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 * @typedef {Empty & Partial<EmptyElement>} Entry
 */

/**
 * Ask for the part that is to share an index with a new element. Enter takes the likeliest.
 * @param {Workspace} workspace @param {Ref} top of the element @param {Ref} ref that gets the index @param {Entry} entry
 */
function chooseAntecedent({ editor, cursor, chooser }, top, ref, entry) {
  const { outline } = editor;
  const { antecedent, index } = entry;
  const likely = antecedent && outline.has(antecedent) ? antecedent : undefined;
  // A phrase has a phrase as its antecedent, and a gap that has a node of its own is one by that node.
  const isPhrasal = isNode(top) && isGap(ref) && !(likely && isToken(likely));
  const eligible = (/** @type {Ref} */ other) =>
    other !== ROOT && !outline.subtree(top).includes(other) && (isNode(other) || !isPhrasal);
  const question = `What is the antecedent of ${emptyName(entry)}?${likely ? ` Enter takes ${outline.describe(likely)}.` : ""}`;
  chooser.choose(question, eligible, (other) => {
    if (eligible(other)) editor.apply({ type: "coindex", refs: [ref, other], ...(index && { name: index }) }, { joined: true });
  });
  if (likely) cursor.go(likely);
}

/**
 * Add an element, and ask for what it still lacks. One undo takes it all back.
 * @param {Workspace} workspace @param {Ref} beside @param {"before" | "after"} side @param {Entry} entry
 */
function add(workspace, beside, side, entry) {
  const { editor, cursor } = workspace;
  const { pos, form, category, function: role, index, indexed, antecedent } = entry;
  const isPenn = pos === PENN_GAP.pos && (editor.view.conventions.gaps.length > 0 || form !== PENN_GAP.form);
  if (!editor.apply({ type: "addGap", ref: beside, side, pos, form, category, function: role })) return;

  function link() {
    const top = cursor.ref;
    const ref = indexed === "node" ? top : editor.outline.leaves(top)[0];
    if (!index || !sharing(editor.outline).has(index)) chooseAntecedent(workspace, top, ref, entry);
    else editor.apply({ type: "set", refs: [ref], field: "coindex", value: index }, { joined: true });
  }
  // An operator is mostly added before its trace, which then asks for it.
  const then = index || indexed === "gap" || antecedent ? link : undefined;
  if (category !== undefined) then?.();
  else if (isPenn) pickGroup(workspace, true, then);
  else pickLabel(workspace, "function", true, then);
}

/**
 * The menu has the project's elements, the likeliest in this place first, and then the bare kinds of gap.
 * @param {Workspace} workspace @param {Ref} ref @param {"before" | "after"} side
 * @param {EmptyElement[] | Promise<EmptyElement[]>} elements
 */
function pickEmpty(workspace, ref, side, elements) {
  const { editor, canvas, predictor, shell } = workspace;
  const release = predictor.hold();
  /** @type {Map<string, Entry>} */
  const menu = new Map();
  let kinds = editor.view.conventions.gaps;

  /** @param {EmptyElement[]} usual */
  function listed(usual) {
    kinds = [...kinds, ...usual.map(({ pos, form }) => ({ pos, form }))];
    for (const entry of [...usual, ...kinds]) {
      if (!menu.has(emptyName(entry))) menu.set(emptyName(entry), entry);
    }
    return [...menu].map(([value, { share, indexed, category }]) => ({
      value,
      probability: share,
      description: category === undefined ? "label it yourself" : indexed ? "co-indexed" : "",
    }));
  }

  /** What is typed is indexed as its like in the menu is. @param {string} text @returns {Entry} */
  function read(text) {
    const typed = typedEmpty(text, kinds);
    const like = menu.get(emptyName(typed)) ?? [...menu.values()].find(({ pos, form }) => pos === typed.pos && form === typed.form);
    return { indexed: typed.index ? "gap" : like?.indexed, antecedent: like?.antecedent, ...typed };
  }

  /** Half a name is no new element. @param {string} text */
  function explain(text) {
    const { category, function: role, pos, form, index } = typedEmpty(text, kinds);
    const isKnown = kinds.some((kind) => kind.pos === pos && kind.form === form);
    const isBegun = [...menu.keys()].some((name) => name.toLowerCase().includes(text.toLowerCase()));
    return isKnown && !isBegun ? [category, role && `function ${role}`, form, index && `index ${index}`].filter(Boolean).join(", ") : "";
  }

  shell.log.record("picker", { refs: [ref], field: "gap" });
  const options = Array.isArray(elements) ? listed(elements) : elements.then(listed);
  const title = `Empty element ${side} ${editor.outline.describe(ref)}`;
  pick({ title, anchor: canvas.rectOf(ref), options, noun: "form", explain }, (value) => {
    if (value !== null) add(workspace, ref, side, { ...read(value), ...menu.get(value) });
    release();
  });
}

/** In a treebank that has no empty element yet, there is nothing to choose from. @param {Workspace} workspace @param {"before" | "after"} side */
function addEmpty(workspace, side) {
  const { editor, cursor, predictor, shell } = workspace;
  const [{ ref }, { draft }] = [cursor, editor];
  const coming = editor
    .ask("empties", { node: numberOf(editor.outline.parent(ref)) }, true)
    .catch(apiError)
    .then((answer) => ("elements" in answer ? answer.elements : []));
  if (editor.view.conventions.gaps.length) return pickEmpty(workspace, ref, side, coming);
  const release = predictor.hold();
  /** @param {EmptyElement[]} elements */
  const go = (elements) => (elements.length ? pickEmpty(workspace, ref, side, elements) : add(workspace, ref, side, PENN_GAP));
  shell.wait(() => coming.then((elements) => void (editor.draft === draft && go(elements))).finally(release));
}

/** @param {Workspace} workspace @returns {import("../../core/input/keymap.js").Command[]} */
export function emptyCommands(workspace) {
  const enabled = () => workspace.editable && workspace.cursor.ref !== ROOT;
  return [
    { id: "gap-before", title: "Add an empty element before this", keys: ["*"], enabled, run: () => addEmpty(workspace, "before") },
    { id: "gap", title: "Add an empty element after this", keys: ["Shift+G"], enabled, run: () => addEmpty(workspace, "after") },
  ];
}
