/** Commands on words, gaps and sentence boundaries. */

import { confirmAction } from "../../core/dialog.js";
import { prompt } from "../../core/picker.js";
import { ROOT, isGap, isNode, isToken, numberOf } from "../model/outline.js";
import { pickLabel } from "./labelling.js";

/** @import {Step} from "../model/steps.js" */

/** @param {import("../workspace.js").Workspace} workspace @returns {import("../../core/keymap.js").Command[]} */
export function wordingCommands(workspace) {
  const { editor, cursor, canvas, predictor, shell } = workspace;
  const part = () => editor.outline.part(cursor.ref);
  const on = (/** @type {(ref: string) => unknown} */ test) => () => workspace.editable && Boolean(test(cursor.ref));
  const next = () => editor.draft.tree.tokens[numberOf(cursor.ref) + 1];

  /**
   * @param {string} name for the log
   * @param {string} title
   * @param {string} value
   * @param {(text: string, ref: string) => Step} step
   * @param {string} [hint]
   */
  function ask(name, title, value, step, hint) {
    const { ref } = cursor;
    const release = predictor.hold();
    shell.log.record("picker", { refs: [ref], field: name });
    return prompt({ title, value, hint, anchor: canvas.rectOf(ref) }, (text) => {
      if (text !== null) editor.apply(step(text.trim(), ref));
      release();
    });
  }

  /** @param {string} title @param {"lemma" | "morph" | "coindex" | "form"} field */
  const askField = (title, field) =>
    ask(field, title, part()[field] ?? "", (value, ref) => ({ type: "set", refs: [ref], field, value })).select();

  function respell() {
    if (isGap(cursor.ref)) return askField("Form of the gap", "form");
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

  function addGap() {
    const { form, pos } = editor.draft.tree.gaps[0] ?? workspace.scheme.gaps[0] ?? { form: "*", pos: "-NONE-" };
    if (editor.apply({ type: "addGap", after: cursor.ref, form, pos })) pickLabel(workspace, "function", true);
  }

  /** @param {string} key */
  const slide = (key) =>
    editor.apply({ type: "slideGap", ref: cursor.ref, by: (key === ">") === canvas.viewport.rtl ? -1 : 1 });

  /** @param {"split" | "join"} action @param {string} title @param {string} text @param {object} body */
  async function redivide(action, title, text, body) {
    const warning = "The analysis is kept as far as it can be; the undo history ends here.";
    if (await confirmAction(title, `${text} ${warning}`, action === "split" ? "Split here" : "Join them")) {
      shell.queue.finish(`tree/${action}`, { draft: editor.draft, ...body });
    }
  }

  const splitSentence = () =>
    redivide("split", "Split the sentence?", `“${part().form}” will open a new sentence.`, {
      position: numberOf(cursor.ref),
    });
  const following = () => shell.queue.item?.context.after[0];
  const joinSentences = () =>
    redivide(
      "join",
      "Join with the next sentence?",
      `“${following()?.words.join(" ")}” will be added to this one.`,
      {},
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
      run: () => askField("Co-index", "coindex"),
    },
    { id: "split", title: "Split the word", keys: ["/"], enabled: on(isToken), run: split },
    {
      id: "merge",
      title: "Merge with the next word",
      keys: ["&"],
      enabled: on((ref) => isToken(ref) && next()),
      run: merge,
    },
    { id: "gap", title: "Add a gap after this", keys: ["Shift+G"], enabled: on((ref) => ref !== ROOT), run: addGap },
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
