/** Commands that change what is shown, not the tree. */

import { apiError } from "../../core/saving/api.js";
import { toast } from "../../core/view/dialog.js";
import { byId, download } from "../../core/view/dom.js";
import { pick } from "../../core/view/picker.js";
import { assistance } from "../../core/study.js";
import { guessesInWords } from "../model/edges.js";
import { ROOT, isNode } from "../model/outline.js";
import { picture, rasterise, shownInPrint } from "../view/export.js";

/** @import {Workspace} from "../workspace.js" */

const MOVING = "The arrows, a word’s number or a click take you anywhere.";
export const TOUR = [
  {
    target: "canvas",
    title: assistance.suggestions ? "The parser’s suggestion" : "The sentence",
    text: assistance.suggestions
      ? `Amber labels are uncertain, and a violet dot marks what the parser has changed since. Press {n} to visit the next one, and {a} if it is right. ${MOVING}`
      : `The tree starts flat. Press {n} to visit the next part that has no label. ${MOVING}`,
  },
  {
    target: "actions",
    title: "Correct one thing",
    text: `{c} and {f} set a category and a function, and {m} moves a part. To make a node, drag over its words and press {g}. What you set turns blue and is locked${assistance.reprediction ? "; the parser mends the rest" : ""}.`,
  },
  {
    target: "sidebar",
    title: "Evidence and alternatives",
    text: `See how the project analysed the same words before${assistance.navigation ? ", answer questions to find the right tree, or browse the parser’s other trees" : ""}.`,
  },
  {
    target: "finish",
    title: "Accept, and the parser learns",
    text: "Drafts are saved as you go, and {z} undoes a step. You can return to any sentence. {?} lists every key.",
  },
];

/** What a change of view means for the sentences to come. */
const REMEMBERED = {
  auto: "Long sentences open as outlines, and the others as drawings.",
  outline: "All sentences now open as outlines.",
  drawing: "All sentences now open as drawings.",
};

const FORMATS = [
  { value: "SVG", description: "a drawing that scales" },
  { value: "PNG", description: "a picture" },
  { value: "LaTeX", description: "a document with a forest tree" },
];

/** @param {Workspace} workspace @param {string} format */
async function exportTree({ editor, cursor, canvas, shell }, format) {
  const name = shell.queue.item?.name ?? "tree";
  const notes = editor.preview ? [] : guessesInWords(editor.draft, editor.outline);
  const { shown, tiers } = editor;
  const cited = { name: shell.queue.item?.name, document: shell.queue.item?.document.name };
  const body = { draft: { tree: shown.tree }, shown: shownInPrint(shown, tiers, notes), ...cited };
  const { latex, source } = await editor.ask("forest", body).catch((error) => {
    // A picture needs no server, and then only lacks the speaker and the time.
    if (format === "LaTeX" || !apiError(error).passing) throw error;
    return { latex: "", source: `${cited.document}, ${name}` };
  });
  const options = { folded: cursor.folded, rtl: canvas.viewport.rtl, tiers, notes: [...notes, `(${source})`] };
  shell.log.record("download", { format });
  if (format === "SVG") download(`${name}.svg`, picture(shown, options));
  else if (format === "PNG") download(`${name}.png`, await rasterise(picture(shown, options)));
  else download(`${name}.tex`, new Blob([latex], { type: "application/x-tex" }));
}

/** @param {Workspace} workspace @returns {import("../../core/input/keymap.js").Group[]} */
export function viewingCommands(workspace) {
  const { editor, cursor, canvas, alternatives, shell } = workspace;
  const { sidebar } = shell;
  /** @param {string} id @param {string} scope */
  const browse = (id, scope) => {
    alternatives.narrow(scope);
    sidebar.show(id);
  };
  const subtree = () =>
    [cursor.ref, ...editor.outline.ancestors(cursor.ref)].find(
      (ref) => isNode(ref) && editor.outline.span(ref).length,
    ) ?? ROOT;
  const chooseFormat = () =>
    pick(
      { title: "Export the tree", anchor: byId("zoom"), options: FORMATS, noun: "" },
      (format) => format && exportTree(workspace, format),
    );
  /** @param {string} action @param {() => void} change */
  const logged = (action, change) => () => (shell.log.record("view", { action, ref: cursor.ref }), change());
  return [
    {
      title: "Panels",
      commands: [
        { id: "decide", title: "Answer questions to find the tree", keys: ["d"], run: () => browse("questions", ROOT) },
        { id: "trees", title: "Browse the best trees", keys: ["t"], run: () => browse("trees", ROOT) },
        {
          id: "reparse",
          title: "Parse this subtree again",
          keys: ["p"],
          enabled: () => !editor.preview,
          run: () => browse("trees", subtree()),
        },
        {
          id: "fragments",
          title: "Fragments of the derivation",
          keys: ["Shift+D"],
          run: () => sidebar.show("fragments"),
        },
        { id: "text", title: "Edit as bracket text", keys: ["Shift+T"], run: () => sidebar.show("text") },
      ],
    },
    {
      title: "View",
      commands: [
        {
          id: "outline",
          title: "Outline or drawing",
          keys: ["Alt+O"],
          run: logged("switch view", () => toast(REMEMBERED[canvas.switchView()])),
        },
        { id: "zoom-in", title: "Zoom in", keys: ["+"], repeats: true, run: logged("zoom in", () => canvas.zoom(1.2)) },
        {
          id: "zoom-out",
          title: "Zoom out",
          keys: ["-"],
          repeats: true,
          run: logged("zoom out", () => canvas.zoom(1 / 1.2)),
        },
        { id: "fit", title: "Fit the whole tree, or go back", keys: ["="], run: logged("fit", () => canvas.fitWhole()) },
        { id: "fold", title: "Fold or unfold this node", keys: ["o"], run: logged("fold", () => cursor.fold()) },
        { id: "unfold", title: "Unfold all", keys: ["Shift+O"], run: logged("unfold all", () => cursor.unfoldAll()) },
        { id: "export", title: "Export as SVG, PNG or LaTeX", keys: ["Shift+E"], run: chooseFormat },
      ],
    },
  ];
}
