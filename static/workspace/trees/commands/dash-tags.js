/** The command that adds or removes one dash tag, and leaves the others. */

import { apiError } from "../../core/saving/api.js";
import { toast } from "../../core/view/dialog.js";
import { pick } from "../../core/view/picker.js";
import { dashTags, withTag, withoutTag } from "../model/dash-tags.js";
import { ROOT, isGap, isToken } from "../model/outline.js";
import { optionsFor } from "./labelling.js";

/**
 * @import {Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 */

/** Whether a text is one tag, with or without its dash, and no index. @param {string} text */
const isOne = (text) => /^-?(?!\d+$)[^\s=-]+$/.test(text);

/** The field that the corpus writes after a label's dash. @param {Workspace} workspace @param {Ref} ref */
const fieldOf = ({ editor }, ref) => (isToken(ref) ? editor.view.conventions.suffix : "function");

/**
 * The values that such a part can have there, the likeliest first. Without the server, those that the page knows.
 * @param {Workspace} workspace @param {Ref} ref
 */
async function known(workspace, ref) {
  const [{ editor }, field] = [workspace, fieldOf(workspace, ref)];
  const options = field === "function" ? optionsFor(workspace, ref, field) : [];
  const ranked = options.filter(({ probability }) => probability).map(({ value }) => value);
  const rest = field === "function" ? options.map(({ value }) => value) : Object.keys(editor.view.conventions.tags);
  const answer = await editor.ask("dash-tags", { label: editor.outline.label(ref), field }, true).catch(apiError);
  return [...new Set([...ranked, ...("values" in answer ? answer.values : []), ...rest])];
}

/** @param {Workspace} workspace */
function pickDashTag(workspace) {
  const { editor, cursor, canvas, predictor, shell } = workspace;
  const { outline } = editor;
  // The tags of a Penn gap are on its node.
  const bearer = (/** @type {Ref} */ ref) =>
    isGap(ref) && outline.parent(ref) !== ROOT && outline.children(outline.parent(ref)).length === 1 ? outline.parent(ref) : ref;
  const refs = [...new Set(cursor.targets.map(bearer))];
  const ref = refs.includes(cursor.ref) ? cursor.ref : refs[0];
  const valueAt = (/** @type {Ref} */ one) => outline.part(one)[fieldOf(workspace, one)] ?? "";
  const shared = dashTags(valueAt(ref)).filter((tag) => refs.every((one) => dashTags(valueAt(one)).includes(tag)));

  /** @type {string[]} */
  let values = [];
  /** @type {string[]} */
  let tags = [];
  /** Where a word never has two, such as two cases, one takes the other's place. */
  let isSingle = false;
  /** @param {Ref} one @param {string} tag */
  function toggled(one, tag) {
    if (shared.includes(tag)) return withoutTag(valueAt(one), tag);
    return isSingle && values.includes(tag) ? tag : withTag(valueAt(one), tag, values);
  }
  /** @param {string} tag */
  const outcome = (tag) => {
    const verb = shared.includes(tag) ? "remove" : isSingle && values.includes(tag) ? "set" : "add";
    return refs.length > 1 ? verb : `${verb} → ${[outline.label(ref), toggled(ref, tag)].filter(Boolean).join("-")}`;
  };

  const options = known(workspace, ref).then((found) => {
    values = found;
    isSingle = refs.every((one) => fieldOf(workspace, one) === "morph") && values.every((value) => dashTags(value).length < 2);
    // Each tag is as likely as the value that it leads to. Of the others, those come first that follow other tags.
    const following = values.flatMap((value) => dashTags(value).slice(1));
    tags = [...new Set([...following, ...shared.toReversed(), ...values.flatMap(dashTags)])];
    const place = (/** @type {string} */ tag) => [...values, toggled(ref, tag)].indexOf(toggled(ref, tag));
    const places = new Map(tags.map((tag) => [tag, place(tag)]));
    tags.sort((a, b) => Number(places.get(a)) - Number(places.get(b)));
    return tags.map((value) => ({ value, description: outcome(value) }));
  });
  /** The beginning of a listed tag is no new one. @param {string} text */
  const explain = (text) =>
    isOne(text) && !tags.some((tag) => tag.toLowerCase().startsWith(text.toLowerCase())) ? outcome(dashTags(text)[0]) : "";

  const release = predictor.hold();
  shell.log.record("picker", { refs, field: "dash tag" });
  const title = `Dash tag of ${refs.length > 1 ? `${refs.length} parts` : outline.describe(ref)}`;
  pick({ title, anchor: canvas.rectOf(ref), options, noun: "dash tag", explain }, (text) => {
    if (text !== null && !isOne(text)) toast("Give one dash tag, such as SPE. An index is set with I.", "refusal");
    else if (text !== null) {
      const [tag] = dashTags(text);
      const steps = refs.map((one) => ({ refs: [one], field: fieldOf(workspace, one), value: toggled(one, tag) }));
      editor.together(() => steps.forEach((step) => editor.apply({ type: "set", ...step })));
    }
    release();
  });
}

/** @param {Workspace} workspace @returns {import("../../core/input/keymap.js").Command} */
export const dashTagCommand = (workspace) => ({
  id: "dash-tag",
  title: "Add or remove one dash tag",
  keys: ["_"],
  enabled: () => workspace.editable && !workspace.cursor.targets.includes(ROOT),
  run: () => pickDashTag(workspace),
});
