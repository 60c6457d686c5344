/** Commands on the tiers of a part and of the sentence. */

import { typeahead } from "../../core/input/typeahead.js";
import { Refusal } from "../../core/state/refusal.js";
import { unlisted } from "../../core/state/tiers.js";
import { toast } from "../../core/view/dialog.js";
import { byId } from "../../core/view/dom.js";
import { pick, prompt } from "../../core/view/picker.js";
import { editTextTier } from "../../core/view/text-tier.js";
import { chooseTiers } from "../../core/view/tier-chooser.js";
import { HEAD } from "../model/arcs.js";
import { ROOT, isToken } from "../model/outline.js";
import { LEMMA, STATES, pairsAt } from "../model/tiers.js";

/**
 * @import {Tier} from "../../../platform/openapi.js"
 * @import {Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 */

/** How far the mouse may move in a click. */
const SLIP = 5;

/** What a pop-up about a part should leave clear. @param {Workspace} workspace @param {Ref} ref */
function anchorOf({ canvas }, ref) {
  if (ref !== ROOT) return canvas.rectOf(ref);
  const { left, bottom } = byId("sentence").getBoundingClientRect();
  return new DOMRect(left, 0, 0, byId("sentence-tiers").getBoundingClientRect().bottom || bottom);
}

/**
 * Give, confirm or clear a value.
 * @param {Workspace} workspace @param {Ref} ref @param {Tier} tier @param {string} text @returns {boolean} whether it is taken
 */
export function enter({ editor }, ref, tier, text) {
  if (tier === LEMMA) return editor.apply({ type: "set", refs: [ref], field: "lemma", value: text.trim() });
  const cell = editor.tiers.cell(ref, tier);
  if (cell.state === "given" && cell.text === text) return true;
  const [unknown] = cell.text === text ? [] : unlisted(pairsAt(editor.outline, ref), tier, text);
  if (unknown) {
    editor.refused.send(new Refusal(`${tier.title} has no value “${unknown}”. Choose from ${tier.values.join(", ")}.`, ref));
    return false;
  }
  const hint = editor.tiers.hint(ref, tier);
  return editor.apply({ type: "setTier", ref, name: tier.name, text, repeated: tier.is_repeated, ...(hint && { hint }) });
}

/**
 * The values to choose from, if the tier has a list or names a word.
 * @param {Workspace} workspace @param {Ref} ref @param {Tier} tier @returns {import("../../core/view/options.js").Option[]}
 */
function optionsOf({ editor }, ref, tier) {
  if (tier.name !== HEAD || !isToken(ref)) return tier.is_repeated ? [] : tier.values.map((value) => ({ value }));
  const words = ["the root", ...editor.draft.tree.tokens.map(({ form }) => form)];
  return words.map((description, n) => ({ value: String(n), description })).filter((_, n) => `t${n - 1}` !== ref);
}

/**
 * Ask for one value of a part or, on the root, of the sentence.
 * @param {Workspace} workspace @param {Ref} ref @param {Tier} tier
 */
export function editTier(workspace, ref, tier) {
  const { editor, cursor, predictor, shell } = workspace;
  if (!workspace.editable || !editor.outline.has(ref)) return;
  const anchor = anchorOf(workspace, ref);
  if (tier.level === "text") return editTextTier(shell, tier, anchor, (one) => editor.tiers.cell(ROOT, one).text);
  const { text, state } = editor.tiers.cell(ref, tier);
  const [release, item] = [predictor.hold(), shell.queue.item?.id];
  shell.log.record("picker", { refs: [ref], field: `tier:${tier.name}` });
  const title = ref === ROOT ? tier.title : `${tier.title} of ${editor.outline.describe(ref)}`;
  /** @param {string | null} value @param {number} [by] which neighbour to go on to */
  const done = (value, by = 0) => {
    // Only Enter confirms a value. Tab passes one that has not been touched.
    const isPassed = by !== 0 && value === text;
    const isTaken = value !== null && item === shell.queue.item?.id && (isPassed || enter(workspace, ref, tier, value));
    const row = editor.outline.leaves().filter(isToken);
    const next = isTaken && by && isToken(ref) && row[row.indexOf(ref) + by];
    if (next) cursor.select([], next);
    if (next) editTier(workspace, next, tier);
    release();
  };
  const options = optionsOf(workspace, ref, tier);
  if (options.length) {
    // No model ranks these, so Enter keeps or confirms the present value.
    const about = options.find(({ value }) => value === text)?.description;
    const present = { value: text, description: [about, STATES[state] || "as it is"].filter(Boolean).join(", ") };
    const rest = [...options, { value: "" }].filter(({ value }) => value !== text);
    return pick({ title, anchor, options: text ? [present, ...rest] : options, noun: "" }, done);
  }
  const hint = [
    STATES[state] && `${STATES[state]}: Enter confirms it.`,
    tier.is_repeated && "Put | between several values.",
    tier.values.length > 0 && `The values are ${tier.values.join(", ")}.`,
    isToken(ref) && "Tab goes on to the next word.",
  ];
  const settings = { title, anchor, value: text, hint: hint.filter(Boolean).join(" "), keeps: true };
  const input = prompt({ ...settings, wide: ref === ROOT || text.length > 30, tabs: isToken(ref) }, done);
  if (tier.language) input.lang = tier.language;
  input.setSelectionRange(ref === ROOT ? text.length : 0, text.length);
}

/** Ask which tier to edit, unless there is only one. @param {Workspace} workspace @param {Ref} ref */
function pickTier(workspace, ref) {
  const { editor, predictor, shell } = workspace;
  const tiers = editor.tiers.editable(ref);
  if (tiers.length === 1) return editTier(workspace, ref, tiers[0]);
  const isAlone = (/** @type {Tier} */ tier) => tiers.every((other) => other === tier || other.title !== tier.title);
  const named = new Map(tiers.map((tier) => [isAlone(tier) ? tier.title : `${tier.title} (${tier.name})`, tier]));
  const options = [...named].map(([value, tier]) => ({ value, description: editor.tiers.cell(ref, tier).text }));
  const title = ref === ROOT ? "Tiers of the sentence" : `Tiers of ${editor.outline.describe(ref)}`;
  const release = predictor.hold();
  shell.log.record("picker", { refs: [ref], field: "tier" });
  pick({ title, anchor: anchorOf(workspace, ref), options, noun: "" }, (value) => {
    const tier = value !== null && named.get(value);
    if (tier) editTier(workspace, ref, tier);
    release();
  });
}

/**
 * A click on a value edits it, in any view: an element that has `data-tier` names the tier, and the nearest `data-ref`
 * or `data-word` its part. With a modifier, or while a part is being chosen, it is a click on that part.
 * @param {Workspace} workspace
 */
export function watchTiers(workspace) {
  const { editor, cursor, canvas, chooser, shell } = workspace;
  const stage = /** @type {HTMLElement} */ (canvas.frame.closest(".stage"));
  /** @param {Element} target */
  const valueAt = (target) => {
    const cell = target.closest("[data-tier]");
    if (!cell || !stage.contains(cell)) return null;
    const { word, ref: part } = /** @type {HTMLElement | null} */ (cell.closest("[data-word], [data-ref]"))?.dataset ?? {};
    return { ref: word ?? part ?? ROOT, name: cell.getAttribute("data-tier") };
  };
  /** @param {{ref: Ref, name: string | null}} value */
  const edit = ({ ref, name }) => {
    if (!editor.shown.has(ref)) return false;
    shell.rest();
    if (ref !== ROOT) cursor.select([], ref);
    const tier = [...(isToken(ref) ? [LEMMA] : []), ...editor.tiers.editable(ref)].find((one) => one.name === name);
    if (!tier || shell.queue.busy || !workspace.editable) return false;
    editTier(workspace, ref, tier);
    return document.activeElement instanceof HTMLInputElement;
  };
  const onPress = (/** @type {PointerEvent} */ start) => {
    const [value, item] = [valueAt(/** @type {Element} */ (start.target)), shell.queue.item?.id];
    if (!value || start.button || start.shiftKey || start.ctrlKey || start.metaKey || chooser.finish) return;
    start.stopPropagation();
    const onRelease = (/** @type {PointerEvent} */ end) =>
      Math.hypot(end.clientX - start.clientX, end.clientY - start.clientY) <= SLIP && item === shell.queue.item?.id && edit(value);
    addEventListener("pointerup", onRelease, { once: true });
  };
  // Only the words and the root are sure to have the same refs when the sentence comes back.
  typeahead.places.push((target) => {
    const value = valueAt(target);
    return value && (value.ref === ROOT || isToken(value.ref)) ? () => edit(value) : null;
  });
  stage.addEventListener("pointerdown", onPress, true);
  stage.addEventListener("click", ({ target }) => /** @type {Element} */ (target).matches(".tier-title") && shell.keymap.click("tiers"));
}

/** @param {Workspace} workspace @returns {import("../../core/input/keymap.js").Command[]} */
export function tieringCommands(workspace) {
  const { cursor, shell } = workspace;
  return [
    {
      id: "part-tiers",
      title: "Edit a tier of the word or node",
      keys: ["Shift+L"],
      enabled: () => workspace.editable,
      run: () => (cursor.ref === ROOT ? toast("Go to a word or a node first. Shift+W edits the sentence’s tiers.") : pickTier(workspace, cursor.ref)),
    },
    {
      id: "sentence-tiers",
      title: "Edit the translation or metadata",
      keys: ["Shift+W"],
      enabled: () => workspace.editable,
      run: () => pickTier(workspace, ROOT),
    },
    { id: "tiers", title: "Show, hide and order tiers", keys: ["Alt+Shift+T"], run: () => chooseTiers(shell) },
  ];
}
