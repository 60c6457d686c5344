/** Commands on words, gaps and sentence boundaries. */

import { confirmAction } from "../../core/view/dialog.js";
import { prompt } from "../../core/view/picker.js";
import { splitGap } from "../model/conventions.js";
import { indexNames, sharing } from "../model/flaws.js";
import { ROOT, isGap, isNode, isToken, numberOf } from "../model/outline.js";
import { emptyCommands } from "./empties.js";
import { choosePartner } from "./shaping.js";

/** @import {Step} from "../model/steps.js" */

/** @param {import("../model/labels.js").Field} field @param {string} value @param {string} ref @returns {Step} */
const setting = (field, value, ref) => ({ type: "set", refs: [ref], field, value });

/** The step that gives a gap its form, and the index if it is written as in *T*-1. @param {string} text @param {string} ref @returns {Step} */
function gapForm(text, ref) {
  const [value, coindex] = splitGap(text);
  return { type: "set", refs: [ref], field: "form", value, ...(coindex && { also: { coindex } }) };
}

/** @param {import("../workspace.js").Workspace} workspace @returns {import("../../core/input/keymap.js").Command[]} */
export function wordingCommands(workspace) {
  const { editor, cursor, canvas, predictor, shell } = workspace;
  const part = () => editor.outline.part(cursor.ref);
  const on = (/** @type {(ref: string) => unknown} */ test) => () => workspace.editable && Boolean(test(cursor.ref));
  const next = () => editor.draft.tree.tokens[numberOf(cursor.ref) + 1];

  /**
   * @param {string} name for the log
   * @param {string} title
   * @param {string} value
   * @param {(text: string, ref: string) => Step | undefined} step
   * @param {string} [hint]
   */
  function ask(name, title, value, step, hint) {
    const { ref } = cursor;
    const release = predictor.hold();
    shell.log.record("picker", { refs: [ref], field: name });
    return prompt({ title, value, hint, anchor: canvas.rectOf(ref) }, (text) => {
      const taken = text !== null && step(text.trim(), ref);
      if (taken) editor.apply(taken);
      release();
    });
  }

  /** @param {string} title @param {"lemma" | "morph"} field */
  const askField = (title, field) =>
    ask(field, title, part()[field] ?? "", (value, ref) => setting(field, value, ref)).select();

  function respell() {
    if (isGap(cursor.ref)) return ask("form", "Form of the gap", part().form ?? "", gapForm).select();
    ask("form", "Spelling", part().form ?? "", (form, ref) => ({ type: "respell", ref, forms: [form] })).select();
  }

  const split = () =>
    ask(
      "split",
      "Split the word",
      part().form ?? "",
      (text, ref) => ({ type: "respell", ref, forms: text.split(/\s+/) }),
      "Put a space where it splits.",
    );

  function merge() {
    const first = part().form ?? "";
    const input = ask(
      "merge",
      "Merge with the next word",
      first + next().form,
      (form, ref) => ({ type: "merge", ref, form }),
      "A token may hold a space.",
    );
    input.setSelectionRange(first.length, first.length);
  }

  /** A new index needs a partner. On a part that has one, it is a new name for their index. */
  function typeIndex() {
    const typed = (/** @type {string} */ value, /** @type {string} */ ref) => {
      const [[old], names] = [indexNames(part().coindex), indexNames(value)];
      const indices = sharing(editor.outline);
      if (names.length !== 1 || indices.has(names[0])) return setting("coindex", value, ref);
      if (old && value === part().coindex.replace(old, () => names[0]) && indices.get(old)?.length !== 1)
        return /** @type {Step} */ ({ type: "reindex", old, name: names[0] });
      return void choosePartner(workspace, ref, value);
    };
    ask("coindex", "Co-index", part().coindex, typed).select();
  }

  /** @param {string} key */
  const slide = (key) =>
    editor.apply({ type: "slideGap", ref: cursor.ref, by: (key === ">") === canvas.viewport.rtl ? -1 : 1 });

  /** @param {"split" | "join"} action @param {string} title @param {string} text @param {object} body */
  async function redivide(action, title, text, body) {
    const { queue } = shell;
    const agrees = (/** @type {string} */ warning) =>
      confirmAction(title, `${text} ${warning}`, action === "split" ? "Split here" : "Join them");
    const send = (confirmed = false) => queue.finish(`tree/${action}`, { draft: editor.draft, confirmed, ...body });
    // Of accepted sentences, the server says what would be taken away.
    const isAccepted = [queue.item, action === "join" && following()].some((one) => one && one.status === "accepted");
    if (!isAccepted && !(await agrees("The analysis is kept as far as it can be; the undo history ends here."))) return;
    if (await send()) return;
    if (queue.refusal?.code === "unconfirmed" && (await agrees(queue.refusal.message))) send(true);
  }

  function splitSentence() {
    const indices = sharing(editor.outline).size ? " Any index that links the two is removed." : "";
    const text = `“${part().form}” will open a new sentence.${indices}`;
    return redivide("split", "Split the sentence?", text, { position: numberOf(cursor.ref) });
  }
  const following = () => shell.queue.item?.context.after[0];
  const joinSentences = () =>
    redivide(
      "join",
      "Join with the next sentence?",
      `“${following()?.words.join(" ")}” will be added to this one.`,
      { following: following()?.id },
    );

  return [
    { id: "respell", title: "Respell the word or gap", keys: ["w"], enabled: on((ref) => !isNode(ref)), run: respell },
    { id: "lemma", title: "Lemma", keys: ["l"], enabled: on(isToken), run: () => askField("Lemma", "lemma") },
    {
      id: "morph",
      title: "Morphology",
      keys: ["Shift+M"],
      enabled: on(isToken),
      run: () => askField("Morphology", "morph"),
    },
    {
      id: "index",
      title: "Type or clear the co-index",
      keys: ["Shift+I"],
      enabled: on((ref) => ref !== ROOT),
      run: typeIndex,
    },
    { id: "split", title: "Split the word", keys: ["/"], enabled: on(isToken), run: split },
    {
      id: "merge",
      title: "Merge with the next word",
      keys: ["&"],
      enabled: on((ref) => isToken(ref) && next()),
      run: merge,
    },
    ...emptyCommands(workspace),
    { id: "slide-left", title: "Move the gap left", keys: ["<"], enabled: on(isGap), run: () => slide("<") },
    { id: "slide-right", title: "Move the gap right", keys: [">"], enabled: on(isGap), run: () => slide(">") },
    {
      id: "split-sentence",
      title: "Start a new sentence at this word",
      keys: ["Shift+S"],
      enabled: on((ref) => isToken(ref) && ref !== "t0"),
      run: splitSentence,
    },
    {
      id: "join-sentences",
      title: "Join with the next sentence",
      keys: ["Shift+J"],
      enabled: on(following),
      run: joinSentences,
    },
  ];
}
