/** Commands that set labels, with the picker or without. */

import { toast } from "../../core/view/dialog.js";
import { rank } from "../../core/view/options.js";
import { pick } from "../../core/view/picker.js";
import { labelling, spelledOut } from "../model/conventions.js";
import { isLocked } from "../model/locks.js";
import { ROOT, isNode } from "../model/outline.js";

/**
 * @import {PartRating} from "../../../platform/openapi.js"
 * @import {Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 * @typedef {"label" | "function"} Field
 */

/** @param {PartRating | undefined} rating @param {Field} field */
const ranking = (rating, field) => (field === "label" ? rating?.labels : rating?.functions) ?? [];

/** @param {Workspace} workspace @param {Ref} ref @param {Field} field */
export const valueOf = ({ editor }, ref, field) =>
  field === "label" ? editor.outline.label(ref) : editor.outline.part(ref).function;

/** @param {Ref} ref @param {Field} field */
export const fieldName = (ref, field) => (field === "function" ? "Function" : isNode(ref) ? "Category" : "POS tag");

/**
 * The model's ranking for a part, then the rest of the scheme and of the tree.
 * @param {Workspace} workspace
 * @param {Ref} ref
 * @param {Field} field
 * @param {PartRating} [rating]
 */
export function optionsFor({ scheme, editor }, ref, field, rating = editor.view.ratings[ref]) {
  const listed =
    field === "function"
      ? [...scheme.functions, { label: "", description: "" }]
      : isNode(ref)
        ? scheme.categories
        : scheme.tags;
  const inTree = editor.outline
    .subtree()
    .filter((other) => other !== ROOT && (field === "function" || isNode(other) === isNode(ref)));
  const used = inTree.map((other) =>
    field === "label" ? editor.outline.label(other) : editor.outline.part(other).function,
  );
  const unlisted = used
    .filter((label) => !listed.some((entry) => entry.label === label))
    .map((label) => ({ label, description: "" }));
  return rank(ranking(rating, field), [...listed, ...unlisted]).filter(({ value }) => value || field === "function");
}

/** Those that the project or the tree has for such a part. @param {Workspace} workspace @param {Ref} ref */
export function knownLabels(workspace, ref) {
  const values = (/** @type {Field} */ field) => optionsFor(workspace, ref, field).map(({ value }) => value);
  return { labels: values("label"), functions: values("function") };
}

/** Tells a picker what a label such as NP-SBJ would set. @param {Workspace} workspace @param {Ref} ref */
export const explainer = (workspace, ref) => (/** @type {string} */ text) =>
  spelledOut(ref, text, workspace.editor.view.conventions, knownLabels(workspace, ref));

/**
 * Give parts a label or a function. A label may bring further values, as NP-SBJ and PRO-A do.
 * @param {Workspace} workspace @param {Ref[]} refs @param {Field} field @param {string} value
 * @param {boolean} joined whether it completes the step before
 */
export function setLabel(workspace, refs, field, value, joined = false) {
  const { editor } = workspace;
  if (field === "function") return editor.apply({ type: "set", refs, field, value }, { joined });
  const { draft, outline } = editor;
  const step = labelling(outline, refs, value, editor.view.conventions, knownLabels(workspace, refs[0]));
  if (!editor.apply(step, { joined })) return false;
  const given = refs.filter((ref) => outline.part(ref).morph && isLocked(draft, ref, "morph"));
  const gone = given.filter((ref) => !editor.outline.part(ref).morph).map((ref) => outline.part(ref).morph);
  if (gone.length) toast(`The morphology ${gone.join(", ")} went with the old tag.`);
  return true;
}

/**
 * Open the picker for the targets.
 * @param {Workspace} workspace @param {Field} field
 * @param {boolean} fresh whether the part was just made: the choice then completes that step, and the model's best
 * comes first
 * @param {() => void} [then] follows a choice, before any prediction arrives
 */
export function pickLabel(workspace, field, fresh = false, then) {
  const { editor, cursor, canvas, predictor } = workspace;
  const refs = cursor.targets;
  const ref = refs.includes(cursor.ref) ? cursor.ref : refs[0];
  const release = fresh && !then ? null : predictor.hold();
  const subject = refs.length > 1 ? `${refs.length} parts` : editor.outline.quote(editor.outline.span(ref), null);
  const title = editor.outline.span(ref).length ? `${fieldName(ref, field)} of ${subject}` : fieldName(ref, field);
  // A ranking that is on its way is worth the wait: Enter should not take a label by mere frequency.
  const options =
    predictor.pending && !editor.view.ratings[ref]
      ? predictor.latest().then(({ ratings }) => optionsFor(workspace, ref, field, ratings[ref]))
      : optionsFor(workspace, ref, field);
  const current = fresh ? undefined : valueOf(workspace, ref, field);
  editor.shell.log.record("picker", { refs, field });
  const isOneKind = refs.every((other) => other[0] === ref[0]);
  const explain = field === "label" && isOneKind ? explainer(workspace, ref) : undefined;
  pick({ title, anchor: canvas.rectOf(ref), options, current, explain }, (value) => {
    if (value !== null && setLabel(workspace, refs, field, value, fresh)) then?.();
    release?.();
  });
}

/** @param {Workspace} workspace @returns {import("../../core/input/keymap.js").Command[]} */
export function labellingCommands(workspace) {
  const { editor, cursor, shell } = workspace;
  const enabled = () => workspace.editable && !cursor.targets.includes(ROOT);
  /**
   * The values that repeated presses go through.
   * @type {{ref: Ref, field: Field, values: string[], entry: unknown, morph: string, suited: string[]} | null}
   */
  let round = null;

  /** @param {Field} field */
  const rivals = (field) =>
    ranking(editor.view.ratings[cursor.ref], field).filter(
      ([value]) => value !== valueOf(workspace, cursor.ref, field),
    );

  /** @param {string} id of the command @param {Field[]} fields the one with the likelier rival changes */
  function takeRunnerUp(id, fields) {
    const { ref } = cursor;
    const entry = () => editor.steps.at(-1);
    const again = shell.keymap.previous === id && round?.ref === ref && round.entry === entry();
    if (!round || !again) {
      const [field] = fields.sort((a, b) => (rivals(b)[0]?.[1] ?? 0) - (rivals(a)[0]?.[1] ?? 0));
      if (!rivals(field).length) return toast("The model has no other suggestion here.");
      const { morph = "", pos = "" } = editor.outline.part(ref);
      round = {
        morph: isLocked(editor.draft, ref, "morph") ? morph : "",
        suited: [pos, ...(morph ? (editor.view.conventions.tags[morph] ?? []) : [])],
        ref,
        field,
        values: [...rivals(field).map(([value]) => value), valueOf(workspace, ref, field)],
        entry: null,
      };
    }
    const value = round.values.shift() ?? "";
    round.values.push(value);
    setLabel(workspace, [ref], round.field, value, again);
    // A morphology that a tag on the way did not suit comes back with the next that does.
    if (round.field === "label" && round.suited.includes(value) && round.morph)
      editor.apply({ type: "set", refs: [ref], field: "morph", value: round.morph }, { joined: true });
    round.entry = entry();
  }

  return [
    {
      id: "label",
      title: "Category or POS tag",
      keys: ["c", "Enter"],
      enabled,
      run: () => pickLabel(workspace, "label"),
    },
    { id: "function", title: "Function", keys: ["f"], enabled, run: () => pickLabel(workspace, "function") },
    {
      id: "runner-up",
      title: "Take the runner-up; again for the next",
      keys: ["r"],
      repeats: true,
      enabled,
      run: () => takeRunnerUp("runner-up", ["label", "function"]),
    },
    {
      id: "next-label",
      title: "… of the category or tag",
      keys: ["Shift+C"],
      enabled,
      run: () => takeRunnerUp("next-label", ["label"]),
    },
    {
      id: "next-function",
      title: "… of the function",
      keys: ["Shift+F"],
      enabled,
      run: () => takeRunnerUp("next-function", ["function"]),
    },
  ];
}
