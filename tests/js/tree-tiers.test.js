import assert from "node:assert/strict";
import { test } from "node:test";

import { Tiers } from "../../static/workspace/core/state/tiers.js";
import { layOut } from "../../static/workspace/trees/layout/drawing.js";
import { Outline } from "../../static/workspace/trees/model/outline.js";
import { applyStep } from "../../static/workspace/trees/model/steps.js";
import { LEMMA, ShownTiers, abridged, includeOwn } from "../../static/workspace/trees/model/tiers.js";
import { draftFrom, generator, randomDraft } from "./random.js";

const measure = (text) => 7 * text.length;
const tier = (name, more) => ({ level: "word", name, title: name, values: [], is_shown: true, ...more });
const [GLOSS, SUBT, HEAD] = [tier("gloss"), tier("subt", { is_repeated: true }), tier("head", { is_shown: false })];

function arranged() {
  const tiers = new Tiers([GLOSS, SUBT, HEAD], { get() {}, set() {} });
  includeOwn(tiers);
  return tiers;
}
const shownIn = (draft, view = {}, tiers = arranged()) =>
  new ShownTiers(new Outline(draft.tree), tiers, { draft, hints: [], conventions: { suffix: "function" }, ...view });
const set = (draft, ref, name, text, more) => applyStep(draft, { type: "setTier", ref, name, text, ...more }).draft;

test("only the chosen tiers on which the sentence has something are rows, in the chosen order", () => {
  const [draft, tiers] = [set(set(draftFrom("(S a b)"), "t1", "gloss", "B"), "t1", "head", "1"), arranged()];
  draft.tree.tokens[0].lemma = "A";
  assert.deepEqual(shownIn(draft, {}, tiers).rows, [GLOSS]);
  tiers.show(LEMMA, true);
  tiers.move(GLOSS, -1);
  assert.deepEqual(shownIn(draft, {}, tiers).rows, [GLOSS, LEMMA]);
});

test("a suggestion is accepted only where it is on show, and is in no picture", () => {
  const [draft, tiers] = [draftFrom("(S don't go)"), arranged()];
  const hints = [{ ref: "t0", name: "subt", basis: "don't", suggested: ["do", "n't"], is_stale: false }];
  const values = (shown) => shown.accepted.tokens.flatMap(({ extra }) => extra.filter(([name]) => name === "subt").map(([, value]) => value));
  assert.deepEqual(values(shownIn(draft, { hints })), ["do", "n't"]);
  assert.deepEqual(shownIn(draft, { hints }).given.rows, []);
  assert.deepEqual(values(shownIn(set(draft, "t0", "subt", "", { hint: hints[0] }), { hints })), [], "it was declined");
  const split = applyStep(draft, { type: "respell", ref: "t0", forms: ["do", "not"] }).draft;
  assert.deepEqual(values(shownIn(split, { hints, draft })), [], "the view is about another word");
  tiers.show(SUBT, false);
  assert.deepEqual(values(shownIn(draft, { hints }, tiers)), []);
});

test("a bar inside a value does not divide it", () => {
  const draft = draftFrom("(S a b)");
  draft.tree.tokens[0].extra = [["subt", "Case=Nom|Poss=Yes"]];
  const typed = set(draft, "t0", "subt", "Case=Nom|Poss=Yes | x", { repeated: true });
  assert.deepEqual(typed.tree.tokens[0].extra.map(([, value]) => value), ["Case=Nom|Poss=Yes", "x"]);
  const hints = [{ ref: "t1", name: "gloss", basis: "b", suggested: ["one", "two"], is_stale: false }];
  assert.deepEqual(shownIn(draft, { hints }).accepted.tokens[1].extra.slice(0, 2), [["gloss", "one"], ["gloss", "two"]]);
});

test("a value that is retyped before the server has answered is not taken for one of the old spelling", () => {
  const given = set(draftFrom("(S a b)"), "t0", "gloss", "A", { hint: { basis: "a", suggested: [] } });
  const respelled = applyStep(given, { type: "respell", ref: "t0", forms: ["c"] }).draft;
  assert.deepEqual(set(respelled, "t0", "gloss", "C").tree.tokens[0].extra, [["gloss", "C"]]);
});

test("a node that has a value stays when a new node takes some of its words", () => {
  const draft = draftFrom("(S (NP a b) c d)");
  draft.tree.nodes.find(({ category }) => category === "NP").extra = [["note", "odd"]];
  const { tree } = applyStep(draft, { type: "group", refs: ["t1", "t2"], guess: "X" }).draft;
  assert.deepEqual(tree.nodes.flatMap(({ extra }) => extra), [["note", "odd"]]);
});

test("a node's value leaves its branches in view", () => {
  const draft = draftFrom("(S (NP a b) (VP c d))");
  for (const node of draft.tree.nodes) node.extra = [["note", "a rather long note"]];
  const { edges } = layOut(new Outline(draft.tree), { measure, tiers: shownIn(draft) });
  for (const { x, parent } of edges) assert.ok(!parent.suffix || Math.abs(x - parent.x) > parent.width / 2 + 8);
});

test("a head is another word that does not depend on this one", () => {
  const draft = set(set(draftFrom("(S a b c)"), "t1", "head", "1"), "t2", "head", "2");
  for (const [text, why] of Object.entries({ 1: /own head/, 3: /depends on/, 4: /from 1 to 3/, "02": /from 1/, x: /from 1/ }))
    assert.throws(() => set(draft, "t0", "head", text), why);
  assert.deepEqual(shownIn(set(draft, "t0", "head", "0")).arcs.map(({ head }) => head), [null, "t0", "t1"]);
});

test("a morphology is abridged to its values, or to its case", () => {
  const both = (morph) => [abridged(morph, false), abridged(morph, true)];
  assert.deepEqual(both("Case=Nom|Poss=Yes"), ["Nom.Poss", "Nom"]);
  assert.deepEqual(both("inf.nom.zonder"), ["inf.nom.zonder", ""]);
  assert.deepEqual(both("NNS"), ["NNS", ""]);
});

test("values and relations have room, and no two arcs run along each other", () => {
  for (let seed = 1; seed <= 150; seed++) {
    const random = generator(seed);
    const draft = randomDraft(random, 2 + random.below(12));
    const { tokens, nodes } = draft.tree;
    const text = () => "x".repeat(random.below(20));
    for (const token of tokens) token.extra = Object.entries({ gloss: text(), head: String(random.below(tokens.length + 2)), deprel: text() });
    const folded = new Set(seed % 3 ? [] : random.some(nodes).map(({ id }) => `n${id}`));
    const { columns, bows, bottom } = layOut(new Outline(draft.tree), { measure, folded, rtl: seed % 2 === 0, tiers: shownIn(draft) });
    for (const { cells, width } of columns) assert.ok(cells.every(({ short, y }) => measure(short) <= width && y < bottom));
    const reach = ({ from, to }) => [Math.min(from, to), Math.max(from, to)];
    for (const bow of bows) {
      const [start, end] = reach(bow);
      assert.ok(bow.y < bottom && (start === end || end - start > measure(bow.relation)), `seed ${seed}`);
      const rivals = bows.filter((other) => other !== bow && other.y === bow.y).map(reach);
      assert.ok(rivals.every(([from, to]) => to <= start || end <= from), `seed ${seed}`);
    }
  }
});
