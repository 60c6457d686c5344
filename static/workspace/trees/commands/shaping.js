/** Commands that change the tree's shape, and say what is settled. */

import { apiError } from "../../core/saving/api.js";
import { toast } from "../../core/view/dialog.js";
import { equal } from "../../core/state/patch.js";
import { pick } from "../../core/view/picker.js";
import { assistance } from "../../core/study.js";
import { fieldsOf } from "../model/conventions.js";
import { ROOT, isGap, isNode, isToken } from "../model/outline.js";
import { applyStep } from "../model/steps.js";
import { grouped, movable } from "../model/structure.js";
import { explainer, knownLabels, optionsFor, pickLabel } from "./labelling.js";

/**
 * @import {Constraint, PartRating} from "../../../platform/openapi.js"
 * @import {Command} from "../../core/input/keymap.js"
 * @import {Outline, Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 */

/** The category of a node that is only put to the parser, for its ranking. */
const UNCHOSEN = "?";

/**
 * A part as a labelled span.
 * @param {Outline} outline
 * @param {Ref} ref
 * @returns {Constraint}
 */
const constraintOf = (outline, ref) => ({
  tokens: outline.span(ref),
  label: outline.label(ref),
  kind: isToken(ref) ? "pos" : "node",
});

/**
 * Ask for the function of a secondary edge, and set it.
 * @param {Workspace} workspace
 * @param {Ref} child
 * @param {Ref} parent
 */
export function pickLink(workspace, child, parent) {
  const { editor, canvas, predictor } = workspace;
  const release = predictor.hold();
  const options = optionsFor(workspace, child, "function").map(({ value, description }) => ({ value, description }));
  pick({ title: "Function of the secondary edge", anchor: canvas.rectOf(child), options }, (value) => {
    if (value !== null) editor.apply({ type: "link", child, parent, function: value });
    release();
  });
}

/**
 * Ask for the category of a node over the targets, and only then make it, so that no node is ever without one. If
 * none is chosen, the parser chooses; without re-prediction there is then no node.
 * @param {Workspace} workspace @param {boolean} joined whether it completes the step before
 * @param {() => void} [then] follows the making of the node, before any prediction arrives
 */
export function pickGroup(workspace, joined = false, then) {
  const { editor, cursor, canvas, predictor } = workspace;
  const refs = cursor.targets;
  const before = editor.draft;
  if (grouped(editor.outline, refs)) {
    if (editor.apply({ type: "group", refs })) pickLabel(workspace, "label", editor.draft !== before);
    return;
  }
  const { draft, focus = ROOT } = applyStep(before, { type: "group", refs, guess: UNCHOSEN });
  const release = predictor.hold();
  const span = editor.outline.spanOfAll(refs);
  const title = `Category of a new node${span.length ? ` over ${editor.outline.quote(span, null)}` : ""}`;
  /** @param {PartRating} [rating] */
  const ranked = (rating = { p: 0, gain: 0, labels: [], functions: [] }) =>
    optionsFor(workspace, focus, "label", rating).filter(({ value }) => value !== UNCHOSEN);
  let best = ranked()[0]?.value;
  // The ranking is worth the wait: Enter should not take a label by mere frequency.
  const rank = async () => {
    const view = await editor.ask("analyse", { draft, repredict: predictor.automatic, edited: span }, true).catch(apiError);
    const options = ranked("ratings" in view ? view.ratings[focus] : undefined);
    best = options[0]?.value;
    return options;
  };

  /** @param {string | null} value */
  function make(value) {
    const guess = predictor.automatic && !joined ? best : undefined;
    const label = value && fieldsOf(focus, value, editor.view.conventions, knownLabels(workspace, focus));
    if (label || guess) editor.apply({ type: "group", refs, ...(label ? { label } : { guess }) }, { joined });
    else if (!joined) toast("Nothing was grouped, since a node needs a category.");
  }
  editor.shell.log.record("picker", { refs, field: "label" });
  const options = assistance.suggestions ? rank() : ranked();
  pick({ title, anchor: canvas.rectOf(cursor.ref), options, explain: explainer(workspace, focus) }, (value) => {
    if (editor.draft === before) make(value);
    if (editor.draft !== before) then?.();
    release();
  });
}

/**
 * Ask for the part that is to share an index with one.
 * @param {Workspace} workspace @param {Ref} ref @param {string} [name]
 */
export function choosePartner({ editor, chooser }, ref, name) {
  const eligible = (/** @type {Ref} */ other) => other !== ref && other !== ROOT;
  chooser.choose(`Co-index ${editor.outline.describe(ref)} with what?`, eligible, (other) =>
    editor.apply({ type: "coindex", refs: [ref, other], ...(name && { name }) }),
  );
}

/** @param {Workspace} workspace @returns {Command[]} */
export function shapingCommands(workspace) {
  const { editor, cursor, chooser } = workspace;
  const enabled = () => workspace.editable && !cursor.targets.includes(ROOT);

  function move() {
    const { outline } = editor;
    const refs = cursor.targets;
    const pieces = movable(outline, refs);
    const inside = pieces.flatMap((ref) => outline.subtree(ref));
    const subject = pieces.length > 1 ? outline.quote(outline.spanOfAll(pieces), null) : outline.describe(pieces[0]);
    const eligible = (/** @type {Ref} */ ref) => isNode(ref) && !inside.includes(ref);
    chooser.choose(`Attach ${subject} to which node?`, eligible, (parent) =>
      editor.apply({ type: "move", refs, parent }),
    );
  }

  function link() {
    const { ref } = cursor;
    const eligible = (/** @type {Ref} */ other) =>
      isNode(other) && other !== ref && other !== editor.outline.parent(ref);
    chooser.choose(`Which node is a second parent of ${editor.outline.describe(ref)}?`, eligible, (parent) =>
      pickLink(workspace, ref, parent),
    );
  }

  return [
    { id: "group", title: "Group the selection into a node", keys: ["g"], enabled, run: () => pickGroup(workspace) },
    { id: "move", title: "Move to another parent", keys: ["m"], enabled, run: move },
    {
      id: "remove",
      title: "Delete a node or gap",
      keys: ["x", "Delete", "Backspace"],
      enabled,
      run: () => editor.apply({ type: "remove", refs: cursor.targets }),
    },
    { id: "link", title: "Add a secondary edge", keys: ["e"], enabled, run: link },
    { id: "coindex", title: "Co-index with another part", keys: ["i"], enabled, run: () => choosePartner(workspace, cursor.ref) },
  ];
}

/** @param {Workspace} workspace @returns {Command[]} */
export function settlingCommands(workspace) {
  const { editor, cursor, canvas, predictor, shell } = workspace;
  const enabled = () => workspace.editable;
  const labelled = () =>
    shell.editable &&
    !cursor.targets.includes(ROOT) &&
    !isGap(cursor.ref) &&
    editor.shown.spanOfAll(cursor.targets).length > 0;

  /**
   * Require or block the part at the cursor, or a node over the selection; a second time lifts it.
   * @param {"require" | "block"} type
   */
  function constrain(type) {
    const outline = editor.shown;
    /** @param {Constraint} constraint */
    const apply = (constraint) => {
      const present = editor.draft[type === "require" ? "required" : "blocked"].some((other) =>
        equal(other, constraint),
      );
      editor.apply({ type: present ? "lift" : type, constraint });
    };
    if (cursor.targets.length === 1) return apply(constraintOf(outline, cursor.targets[0]));
    const tokens = outline.spanOfAll(cursor.targets);
    const options = workspace.scheme.categories.map(({ label, description }) => ({ value: label, description }));
    const title = `Category to ${type} over ${outline.quote(tokens, null)}`;
    pick(
      { title, anchor: canvas.rectOf(cursor.ref), options },
      (label) => label && apply({ tokens, label, kind: "node" }),
    );
  }

  function toggleAutomatic() {
    predictor.automatic = !predictor.automatic;
    shell.prefer("repredict", predictor.automatic);
    predictor.changed.send();
  }

  const can = (/** @type {"undo" | "redo"} */ direction) => () => shell.editable && editor.can(direction);
  return [
    {
      id: "confirm",
      title: "Confirm: lock all of this subtree",
      keys: ["v"],
      enabled,
      run: () => editor.apply({ type: "confirm", refs: cursor.targets }),
    },
    {
      id: "release",
      title: "Unlock this subtree",
      keys: ["u"],
      enabled,
      run: () => editor.apply({ type: "release", refs: cursor.targets }),
    },
    {
      id: "require",
      title: "Require this constituent or tag",
      keys: ["q"],
      enabled: labelled,
      run: () => constrain("require"),
    },
    {
      id: "block",
      title: "Block this constituent or tag",
      keys: ["b"],
      enabled: labelled,
      run: () => constrain("block"),
    },
    {
      id: "predict",
      title: "Predict the unlocked rest now",
      keys: ["Shift+P"],
      enabled,
      run: () => predictor.predict(),
    },
    { id: "automatic", title: "Re-predict after each edit, or not", keys: ["Shift+R"], run: toggleAutomatic },
    {
      id: "undo",
      title: "Undo",
      keys: ["z", "Mod+Z"],
      repeats: true,
      enabled: can("undo"),
      run: () => editor.travel("undo"),
    },
    {
      id: "redo",
      title: "Redo",
      keys: ["y", "Shift+Z", "Mod+Shift+Z", "Mod+Y"],
      repeats: true,
      enabled: can("redo"),
      run: () => editor.travel("redo"),
    },
  ];
}
