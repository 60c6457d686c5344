/**
 * The bars around the drawing: buttons for the common commands, the preview's banner, and what a screen reader hears.
 */

import { fillActions, fillBar, icons } from "../../core/view/bars.js";
import { byId, fill, h, refill } from "../../core/view/dom.js";
import { assistance, study } from "../../core/study.js";
import { question } from "../model/links.js";
import { isLocked, labelField } from "../model/locks.js";
import { told } from "../model/unseen.js";

/** @import {Workspace} from "../workspace.js" */

/** @param {Workspace} workspace */
function spoken({ editor, cursor }) {
  const { ref } = cursor;
  const changes = !editor.preview && told(editor.outline, editor.unseenAt(ref));
  const facts = [
    editor.shown.describe(ref),
    editor.shown.part(ref).function,
    cursor.selection.includes(ref) && "selected",
    isLocked(editor.draft, ref, labelField(ref)) && "locked",
    !editor.preview && editor.edits.has(ref) && "edited",
    Object.values(editor.doubts(ref)).includes(true) && "uncertain",
    ...(editor.preview ? [] : editor.linksAt(ref)).map((link) => question(editor.outline, link)),
    changes && `changed by the model: ${changes}`,
    ...editor.violations(ref).map(({ message }) => message),
  ];
  return facts.filter(Boolean).join(", ");
}

/** @param {Workspace} workspace */
export function buildChrome(workspace) {
  const { editor, cursor, predictor, shell } = workspace;
  const { keymap } = shell;
  const automatic = h("input", {
    type: "checkbox",
    role: "switch",
    onchange: () => keymap.click("automatic"),
  });

  fillBar(
    shell,
    h(
      "label",
      { class: "check", title: `${keymap.get("automatic").title} (Shift+R)`, hidden: !shell.writable || !!study },
      automatic,
      "Re-predict",
    ),
  );
  const showDoubts = fillActions(keymap, [
    { doubt: assistance.suggestions ? "To check" : "Unlabelled", agree: "Agree" },
    { label: "Label", function: "Function", "runner-up": "Runner-up" },
    { group: "Group", move: "Move", remove: "Delete" },
    { confirm: "Confirm", require: "Require", block: "Block" },
  ]);
  fill(byId("zoom"), icons(keymap, "outline", "zoom-out", "zoom-in", "fit", "export", "sidebar"));

  function update() {
    const { preview } = editor;
    automatic.checked = predictor.automatic;
    showDoubts(editor.marks.leads.length, editor.marks.later.length);
    byId("actions").classList.toggle("selecting", cursor.selection.length > 1);
    refill(byId("speech"), spoken(workspace));
    refill(
      byId("preview"),
      preview && [
        h("span", {}, preview.caption),
        shell.writable && keymap.button("take", "Take this tree", { class: "command primary" }),
        keymap.button("escape", "Back to the draft"),
      ],
    );
  }
  shell.changed.on(update);
}
