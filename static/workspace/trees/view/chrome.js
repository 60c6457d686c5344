/**
 * The bars around the drawing: buttons for the common commands, the preview's banner, and what a screen reader hears.
 */

import { byId, fill, h, refill, svg } from "../../core/dom.js";
import { isLocked, labelField } from "../model/locks.js";

/** @import {Workspace} from "../workspace.js" */

/** Paths on a square of 16, by command. */
const ICONS = {
  before: "M10 3L5 8l5 5",
  after: "M6 3l5 5-5 5",
  undo: "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  "zoom-out": "M3 8h10",
  "zoom-in": "M3 8h10M8 3v10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  export: "M8 2v8M4.5 7L8 10.5 11.5 7M2.5 13.5h11",
  sidebar: "M2 3h12v10H2zM10 3v10",
};

/** @param {Workspace} workspace */
function spoken({ editor, cursor }) {
  const { ref } = cursor;
  const facts = [
    editor.shown.describe(ref),
    editor.shown.part(ref).function,
    cursor.selection.includes(ref) && "selected",
    isLocked(editor.draft, ref, labelField(ref)) && "locked",
    Object.values(editor.doubts(ref)).includes(true) && "doubtful",
    ...editor.violations(ref).map(({ message }) => message),
  ];
  return facts.filter(Boolean).join(", ");
}

/** @param {Workspace} workspace */
export function buildChrome(workspace) {
  const { editor, cursor, predictor, desk } = workspace;
  const { keymap } = desk;
  /** @param {keyof typeof ICONS} id */
  const icon = (id) => {
    const element = keymap.button(id, "", { class: "icon quiet", "aria-label": keymap.get(id).title });
    fill(element, svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[id] })));
    return element;
  };
  const cluster = (/** @type {Record<string, string>} */ texts) =>
    h(
      "div",
      { class: "cluster" },
      Object.entries(texts).map(([id, text]) => keymap.button(id, text)),
    );
  const automatic = h("input", {
    type: "checkbox",
    role: "switch",
    onchange: () => (keymap.rest(), keymap.run("automatic")),
  });

  fill(byId("navigation"), icon("before"), icon("after"), keymap.button("earlier", "Earlier"));
  fill(
    byId("tools"),
    icon("undo"),
    icon("redo"),
    h(
      "label",
      { class: "check", title: `${keymap.get("automatic").title} (Shift+R)`, hidden: !desk.writable },
      automatic,
      "Re-predict",
    ),
    keymap.button("help", "Keys"),
  );
  fill(
    byId("finish"),
    desk.writable && [keymap.button("skip", "Skip"), keymap.button("accept", "Accept", { class: "command primary" })],
  );
  fill(
    byId("actions"),
    cluster({ doubt: "Doubts", agree: "Agree" }),
    cluster({ label: "Label", function: "Function", "runner-up": "Runner-up" }),
    cluster({ group: "Group", move: "Move", remove: "Delete" }),
    cluster({ confirm: "Confirm", require: "Require", block: "Block" }),
  );
  fill(byId("zoom"), icon("zoom-out"), icon("zoom-in"), icon("fit"), icon("export"), icon("sidebar"));
  const doubtCount = h("span", { class: "count" });
  byId("actions").querySelector("kbd")?.before(doubtCount);

  function update() {
    const { preview } = editor;
    automatic.checked = predictor.automatic;
    const count = editor.outline.subtree().filter((ref) => editor.needsAttention(ref)).length;
    refill(doubtCount, count);
    doubtCount.classList.toggle("some", count > 0);
    byId("workspace").dataset.pending = String(predictor.pending);
    byId("actions").classList.toggle("selecting", cursor.selection.length > 1);
    refill(byId("speech"), spoken(workspace));
    refill(
      byId("preview"),
      preview && [
        h("span", {}, preview.caption),
        desk.writable && keymap.button("take", "Take this tree", { class: "command primary" }),
        keymap.button("escape", "Back to the draft"),
      ],
    );
    keymap.refresh();
  }
  for (const signal of [editor.changed, cursor.moved, predictor.changed, desk.queue.changed]) signal.on(update);
}
