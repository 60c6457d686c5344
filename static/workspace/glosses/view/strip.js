/** The choices and checks for the cell at the cursor. They stand between the lines, where they hide nothing. */

import { button, h, percent, refill, update } from "../../core/view/dom.js";
import { kbd, keyCaption } from "../../core/input/keys.js";
import { isLabel, isSpelled } from "../model/cells.js";
import { SOURCES, headword, pieces, typeset } from "./print.js";

/** @import {Choice} from "../model/guesses.js" */

/** The commands that mend each kind of problem, with their buttons' texts. @type {Record<string, string[][]>} */
const MENDS = {
  abbreviation: [["abbreviation", "Add it"]],
  boundary: [
    ["mend-gloss", "Mend the gloss"],
    ["mend-morphemes", "Mend the morphemes"],
  ],
  morphemes: [["segment", "Segment"]],
  stale: [
    ["confirm", "Keep it"],
    ["sense", "Take the sense’s values"],
  ],
  entry: [["sense", "Link to that entry"]],
};

/** @param {Choice} choice */
export const weight = ({ p, count }) => (typeof p === "number" ? percent(p) : count ? `${count}×` : "");

/** @param {import("../workspace.js").Workspace} workspace */
export function watchStrip({ editor, typist, completer, shell, grid, field }) {
  const list = h("div", { id: "choices", role: "listbox", "aria-label": "Choices" });
  const more = h("span", { class: "more", dir: "ltr" });
  const origin = h("span", { id: "origin", dir: "ltr" });
  const checks = h("span", { id: "checks", dir: "ltr" });
  const strip = h("div", { id: "strip" }, list, more, origin, checks);
  grid.element.append(strip);

  /** What tells a choice's sense from the morpheme's others. @param {Choice} choice */
  function told(choice) {
    const [sense, senses] = [completer.senseOf(choice), editor.cells.senses(typist.cell)];
    if (!sense || senses.length < 2) return false;
    const twins = senses.filter(({ gloss, pos, entry }) => gloss === sense.gloss && pos === sense.pos && entry === sense.entry);
    const texts = [sense.pos, twins.length > 1 && (Object.values(sense.glosses)[0] ?? sense.definition)].filter(Boolean);
    const hasHomophones = senses.some(({ entry }) => entry !== sense.entry);
    return h("span", { class: "sense" }, hasHomophones && headword(sense), texts.map((text) => h("bdi", {}, text)));
  }

  /** @param {Choice} choice @param {number} n @param {number} current the place of the cell's value @param {number} marked */
  function option(choice, n, current, marked) {
    const { label, meaning = editor.setup.abbreviations[label] } = choice;
    const source = choice.source && SOURCES[choice.source];
    const prefixes = n === current ? editor.cells.shown[typist.cell.word].prefixes : choice.prefixes;
    return h(
      "span",
      {
        id: `choice-${n}`,
        role: "option",
        class: n === current && "current",
        "aria-selected": String(n === marked),
        title: [meaning, completer.senseOf(choice)?.definition, source, n < 9 && keyCaption(`Mod+${n + 1}`)].filter(Boolean).join(" · "),
        onclick: () => editor.shell.editable && completer.take(completer.choices[n]),
      },
      n < 9 && h("span", { class: "digit", "aria-hidden": "true" }, n + 1),
      isSpelled(typist.cell.row)
        ? h("bdi", { class: "label", dir: grid.element.dir }, pieces(label, undefined, prefixes))
        : h("bdi", { class: "label" }, isLabel(typist.cell.row) ? typeset(label) : label),
      told(choice),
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
    const current = typist.begun ? -1 : completer.position(editor.cells.value(typist.cell));
    const chosen = typist.marked === null ? -1 : completer.position(typist.marked);
    refill(list, choices.map((choice, n) => option(choice, n, current, chosen)));
    const source = typist.begun ? choices[chosen]?.source : editor.cells.source(typist.cell);
    const isOffered = !typist.begun && !editor.cells.value(typist.cell) && choices[0]?.source === "translation";
    if (isOffered) refill(origin, `Offered ${SOURCES.translation}`);
    else refill(origin, source !== undefined && `${typist.begun ? "" : "Guessed "}${SOURCES[source]}`);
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
