/** The part of Details that shows the entry of the morpheme at the cursor. */

import { button, byId, h } from "../../core/view/dom.js";
import { mayName } from "../model/senses.js";
import { headword, typeset } from "../view/print.js";

/** @import {OfferedSense} from "../../../platform/openapi.js" */

/** @param {import("../workspace.js").Workspace} workspace */
export function entrySection({ editor, typist, shell }) {
  const [{ cells }, { word, part }] = [editor, typist.cell];
  const [senses, own, morpheme] = [cells.senses(typist.cell), cells.sense(typist.cell), cells.words[word].morphemes[part]];
  const isNamed = morpheme.extra.some(([name]) => name === "cf");
  const first = own ?? senses.find((sense) => isNamed && mayName(morpheme, sense));
  const entries = [...new Set(senses.map(({ entry }) => entry))];

  /** @param {OfferedSense} sense */
  function row(sense) {
    const take = () => {
      shell.rest();
      const { word, part } = typist.cell;
      typist.after(() => editor.apply({ type: "label", word, part, tier: "gloss", value: sense.gloss, sense: [sense.entry, sense.number] }));
    };
    const content = [
      h("span", { class: "number" }, sense.number + 1),
      h(
        "span",
        { class: "meaning" },
        sense.gloss && h("bdi", { class: "label" }, typeset(sense.gloss)),
        Object.values(sense.glosses).map((text) => h("bdi", { class: "label" }, typeset(text))),
        sense.pos && h("bdi", { class: "muted" }, sense.pos),
        sense.definition && h("bdi", { class: "definition" }, sense.definition),
      ),
    ];
    if (!sense.gloss) return h("li", { class: "unglossed" }, content);
    return h("li", {}, button(content, take, { class: "quiet", "aria-current": String(sense === own) }));
  }

  /** @param {number} id */
  function entry(id) {
    const its = senses.filter((sense) => sense.entry === id).toSorted((a, b) => a.number - b.number);
    const { morph_type, allomorphs, note } = its[0];
    const isOwn = id === first?.entry;
    const link = { href: `${byId("glossing").dataset.lexicon}/entries/${id}`, target: "_blank", title: "Open the entry in a new tab" };
    return h(
      "div",
      { class: "entry" },
      h("p", {}, h("a", link, headword(its[0])), " ", h("span", { class: "muted" }, morph_type)),
      isOwn && allomorphs.length > 0 && h("p", { class: "muted" }, "Also ", allomorphs.flatMap((form, n) => [n > 0 && ", ", h("bdi", {}, form)])),
      h("ul", { class: "tally" }, its.map(row)),
      isOwn && note && h("p", { class: "muted", dir: "auto" }, note),
    );
  }

  const others = entries.filter((id) => id !== first?.entry);
  return [
    first &&
      h(
        "section",
        { class: "entries" },
        h("h3", {}, morpheme.gloss_guessed ? "Entry of the guess" : "Entry"),
        entry(first.entry),
        shell.keymap.can("sense") && shell.keymap.button("sense", "Take the sense’s values"),
      ),
    others.length > 0 && h("section", { class: "entries" }, h("h3", {}, first ? "Other entries with this form" : "Entries with this form"), others.map(entry)),
  ];
}
