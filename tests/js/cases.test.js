/** The browser's side of the logic that the server has too. `tests/cases/test_cases.py` runs the same files. */

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { direction } from "../../static/workspace/core/view/direction.js";
import { counted } from "../../static/workspace/core/view/dom.js";
import { applyPatch, diff } from "../../static/workspace/core/state/patch.js";
import { regrouped } from "../../static/workspace/core/state/regrouping.js";
import { Cells } from "../../static/workspace/glosses/model/cells.js";
import { overlay } from "../../static/workspace/glosses/model/guesses.js";
import * as notation from "../../static/workspace/glosses/model/notation.js";
import { owned, unfilled } from "../../static/workspace/glosses/model/senses.js";
import * as glossed from "../../static/workspace/glosses/model/sentence.js";
import { applyStep as glossStep } from "../../static/workspace/glosses/model/steps.js";
import { withLine } from "../../static/workspace/glosses/model/tiers.js";
import { NO_CONVENTIONS, labelling, splitLabel } from "../../static/workspace/trees/model/conventions.js";
import { differences } from "../../static/workspace/trees/model/differences.js";
import { flaws, mend, unmendable, unusedIndex } from "../../static/workspace/trees/model/flaws.js";
import { Outline } from "../../static/workspace/trees/model/outline.js";
import { applyStep } from "../../static/workspace/trees/model/steps.js";
import { prune } from "../../static/workspace/trees/model/structure.js";

const FOLDER = new URL("../cases/", import.meta.url);
const REQUIRED = ["position", "category"];

function compact(value) {
  if (Array.isArray(value)) return value.map(compact);
  if (typeof value !== "object") return value;
  const filled = Object.entries(value).filter(([key, item]) => (item && item.length !== 0) || REQUIRED.includes(key));
  return Object.fromEntries(filled.map(([key, item]) => [key, compact(item)]));
}

const word = (data) => ({
  ...{ guessed: false, punctuation: false, gloss: "", pos: "", extra: [], ...data },
  morphemes: (data.morphemes ?? []).map((part) => ({ ...glossed.morpheme(""), ...part })),
});
const glossDraft = (words) => ({ sentence: { ...glossed.EMPTY, words: words.map(word) }, blanks: [] });

function tree({ tokens, nodes = [], gaps = [], secondary = [] }) {
  const whole = (parts, own) => parts.map((part) => ({ function: "", parent: 0, coindex: "", ...own, ...part }));
  return {
    tokens: whole(tokens, { pos: "", lemma: "", morph: "" }),
    nodes: whole(nodes, { category: "" }),
    gaps: whole(gaps, { position: 0, form: "", pos: "" }),
    secondary: secondary.map((edge) => ({ function: "", ...edge })),
  };
}
const outline = (data) => new Outline(tree(data));
const draft = (data) => ({ tree: tree(data), locks: {}, required: [], blocked: [] });
const listed = (found) => found.map(({ kind, name, ref }) => [kind, name, ref]).sort();

const OPERATIONS = {
  parse: (text) => compact(notation.parse(text)),
  segmented: (morphemes) => notation.segmented(word({ morphemes }).morphemes),
  owned: (part, name) => compact(owned({ ...glossed.morpheme(""), ...part }, name)),
  unfilled: (part) => compact(unfilled({ ...glossed.morpheme(""), ...part })),
  unescaped: notation.unescaped,
  "with line": (data, tier, values) => withLine({ ...glossed.EMPTY, ...data }, { level: "sentence", ...tier }, values),
  "with gloss": (data, text) => compact(notation.withGloss(word(data), text)),
  resegmented: (data, text) =>
    compact(glossStep(glossDraft([data]), { type: "segment", word: 0, text }, [word(data)]).sentence.words[0]),
  "small capitals": notation.smallCapitals,
  abbreviations: (gloss) => notation.labelParts(gloss).filter((part) => /\p{Lu}/u.test(part) && !/\p{Ll}/u.test(part)),
  folded: glossed.folded,
  direction: (text) => direction(text.split(" ")),
  counted,
  "without guesses": (data) => compact(glossed.withoutGuesses(glossDraft([data]).sentence).words[0]),
  accepted: (data) => compact(glossed.accepted(word(data))),
  /** The screen that the server rebuilds from the log is the one that was logged. */
  shown({ words }, guessed, gives) {
    const guesses = gives.words.map((data) => ({ word: word(data), gloss: [], pos: [], prefixes: [], problems: [] }));
    const cells = new Cells(overlay(glossDraft(words), guesses, glossed.LABEL_TIERS), ["text", "morphemes", "gloss", "pos"], []);
    assert.deepEqual(cells.guessed(), guessed);
    return { words: compact(cells.words) };
  },
  patched(before, patch, gives) {
    assert.deepEqual(JSON.parse(JSON.stringify(diff(before, gives))), patch);
    return applyPatch(before, patch);
  },
  outline(data) {
    const own = outline(data);
    const nodes = own.subtree().filter((ref) => ref[0] === "n");
    const described = nodes.map((ref) => [ref, { span: own.span(ref), children: own.children(ref) }]);
    return { leaves: own.leaves(), nodes: Object.fromEntries(described) };
  },
  pruned(data, gaps) {
    const own = draft({ ...data, gaps: data.gaps.filter(({ id }) => !gaps.includes(id)) });
    prune(own);
    return compact(own.tree);
  },
  "split label": splitLabel,
  retagged(data, position, tag, tags) {
    const known = { labels: [], functions: [] };
    const step = labelling(outline(data), [`t${position}`], tag, { ...NO_CONVENTIONS, tags }, known);
    return applyStep(draft(data), step).draft.tree.tokens[position].morph;
  },
  confirmed: (data, node) => applyStep(draft(data), { type: "confirm", refs: [`n${node}`] }).draft.locks,
  changed: (before, after) => [...new Set(Object.values(differences(outline(before), outline(after))).flat())].sort(),
  flaws: (data) => listed(flaws(outline(data))),
  unmendable: (after, before) => listed(unmendable(outline(after), outline(before))),
  mended(after, before) {
    const own = tree(after);
    mend(own, outline(before));
    return compact(own);
  },
  "unused index": unusedIndex,
  regrouped,
};

const files = readdirSync(FOLDER).filter((name) => name.endsWith(".json"));
const all = files.flatMap((name) => Object.entries(JSON.parse(readFileSync(new URL(name, FOLDER), "utf8"))));

for (const [operation, cases] of all) {
  test(`the browser passes the cases of “${operation}”`, () => {
    for (const { given, gives } of cases)
      assert.deepEqual(OPERATIONS[operation](...given, structuredClone(gives)), gives, JSON.stringify(given));
  });
}

test("every operation has cases", () => {
  assert.deepEqual(all.map(([operation]) => operation).sort(), Object.keys(OPERATIONS).sort());
});
