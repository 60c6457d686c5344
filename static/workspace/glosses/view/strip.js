/** The choices and checks for the cell at the cursor. They stand between the lines, where they hide nothing. */

import { button, h, percent, refill, update } from "../../core/view/dom.js";
import { kbd, keyCaption } from "../../core/input/keys.js";
import { isLabel, isSpelled } from "../model/cells.js";
import { same } from "../model/sentence.js";
import { pieces, typeset } from "./print.js";

/** @import {Choice} from "../model/guesses.js" */

/** The commands that mend each kind of problem, with their buttons' texts. @type {Record<string, string[][]>} */
const MENDS = {
  abbreviation: [["abbreviation", "Add it"]],
  boundary: [
    ["mend-gloss", "Mend the gloss"],
    ["mend-morphemes", "Mend the morphemes"],
  ],
  morphemes: [["segment", "Segment"]],
  stale: [["confirm", "Keep it"]],
};

/** @param {Choice} choice */
export const weight = ({ p, count }) => (typeof p === "number" ? percent(p) : count ? `${count}×` : "");

/** @param {import("../workspace.js").Workspace} workspace */
export function watchStrip({ editor, typist, completer, shell, grid, field }) {
  const list = h("div", { id: "choices", role: "listbox", "aria-label": "Choices" });
  const more = h("span", { class: "more", dir: "ltr" });
  const checks = h("span", { id: "checks", dir: "ltr" });
  const strip = h("div", { id: "strip" }, list, more, checks);
  grid.element.append(strip);

  /** @param {Choice} choice @param {number} n */
  function option(choice, n) {
    const { label, meaning = editor.setup.abbreviations[label] } = choice;
    const current = !typist.begun && same(label, editor.cells.value(typist.cell));
    return h(
      "span",
      {
        id: `choice-${n}`,
        role: "option",
        class: current && "current",
        "aria-selected": String(label === typist.marked),
        title: [meaning, n < 9 && keyCaption(`Mod+${n + 1}`)].filter(Boolean).join(" · "),
        onclick: () => editor.shell.editable && completer.take(label),
      },
      n < 9 && h("span", { class: "digit", "aria-hidden": "true" }, n + 1),
      isSpelled(typist.cell.row)
        ? h("bdi", { class: "label", dir: grid.element.dir }, pieces(label))
        : h("bdi", { class: "label" }, isLabel(typist.cell.row) ? typeset(label) : label),
      h("small", {}, weight(choice)),
    );
  }

  /** How to take one of the choices. @param {number} count */
  function hint(count) {
    if (typist.text && !isSpelled(typist.cell.row)) return count > 0 && kbd("ArrowDown");
    const numbers = `${keyCaption("Mod+1")}${count > 1 ? `…${Math.min(count, 9)}` : ""}`;
    return count > (editor.cells.value(typist.cell) ? 1 : 0) && h("kbd", {}, numbers);
  }

  function place() {
    const [frame, cursor] = [grid.element, field.box].map((element) => element.getBoundingClientRect());
    const block = grid.block(typist.cell.word).getBoundingClientRect();
    const start = grid.rtl ? frame.right - cursor.right : cursor.left - frame.left;
    strip.style.top = `${block.bottom - frame.top}px`;
    strip.style.insetInlineStart = "0";
    strip.style.insetInlineStart = `${Math.max(0, Math.min(start, frame.width - strip.offsetWidth - 1))}px`;
  }

  function show() {
    const { choices } = completer;
    refill(list, choices.map(option));
    list.hidden = !choices.length;
    const expand = () => completer.expand();
    refill(
      more,
      hint(choices.length),
      completer.more > 0 &&
        button([`${completer.more} more`, kbd("Alt+ArrowDown")], expand, { class: "quiet", tabindex: "-1" }),
    );
    const [problem] = typist.begun ? [] : editor.cells.remarks(typist.cell);
    const mends = (MENDS[problem?.kind] ?? []).filter(([id]) => shell.keymap.can(id));
    refill(
      checks,
      typist.cell.row === "end" && shell.writable && h("bdi", { class: "end-hint" }, "Enter accepts the sentence."),
      problem && h("bdi", { class: problem.kind }, problem.message),
      mends.map(([id, text]) => shell.keymap.button(id, text, { class: "command outlined", tabindex: "-1" })),
    );
    const marked = list.querySelector("[aria-selected=true]");
    update(field.input, "aria-expanded", String(choices.length > 0));
    update(field.input, "aria-activedescendant", marked?.id ?? "");
    place();
    marked?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  for (const signal of [editor.changed, typist.moved, typist.typed, completer.changed]) signal.on(show);
  new ResizeObserver(place).observe(grid.element);
}
