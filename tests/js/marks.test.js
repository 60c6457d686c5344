import assert from "node:assert/strict";
import { test } from "node:test";

import { emptyName, typedEmpty } from "../../static/workspace/trees/model/conventions.js";
import { withTag, withoutTag } from "../../static/workspace/trees/model/dash-tags.js";
import { edits } from "../../static/workspace/trees/model/edits.js";
import { answer, isOpen } from "../../static/workspace/trees/model/links.js";
import { marks, nextMark } from "../../static/workspace/trees/model/marks.js";
import { Outline } from "../../static/workspace/trees/model/outline.js";
import { applyStep } from "../../static/workspace/trees/model/steps.js";
import { draftFrom } from "./random.js";

test("where much is uncertain the best few lead, and going on reaches every mark", () => {
  const draft = draftFrom("(S a b c d e f g h i j k l)");
  const outline = new Outline(draft.tree);
  const view = (count) => ({
    ratings: Object.fromEntries([...Array(12).keys()].map((n) => [`t${n}`, { p: n < count ? 0.5 : 0.9, gain: n, functions: [] }])),
    violations: [{ ref: "n1", severity: "error" }, { ref: "t11", severity: "warning" }],
  });
  assert.deepEqual(marks(draft, outline, view(3)), { leads: ["n1", "t0", "t1", "t2", "t11"], later: [] });
  const many = marks(draft, outline, view(10));
  assert.deepEqual(many, { leads: ["n1", "t9", "t8", "t7", "t6", "t5"], later: ["t0", "t1", "t2", "t3", "t4", "t11"] });
  const visited = ["n0"];
  while (visited.length < 14) visited.push(nextMark(outline, many, visited.at(-1), 1, true));
  assert.deepEqual(visited.slice(1), [...many.leads, ...many.later, "n1"]);
  assert.equal(nextMark(outline, many, "t3", 1, false), "n1");
  assert.equal(nextMark(outline, many, "t8", -1, false), "t9");
  draft.locks = { t9: ["pos"] };
  assert.equal(marks(draft, outline, view(10)).leads[1], "t8");
});

test("uncertain lemmas, morphology and links are marked, and wait while the structure is uncertain", () => {
  const draft = draftFrom("(S a b c d e f g h i j k l)");
  const view = (count) => ({
    ratings: Object.fromEntries([...Array(12).keys()].map((n) => [`t${n}`, { p: n < count ? 0.5 : 0.9, morph: n % 11 ? 0.5 : 1, gain: n, functions: [] }])),
    violations: [],
    links: [{ ref: "t11" }],
  });
  assert.equal(marks(draft, new Outline(draft.tree), view(1)).leads.length, 12);
  assert.deepEqual(marks(draft, new Outline(draft.tree), view(9)).later, ["t0", "t1", "t2", "t3", "t9", "t10", "t11"]);
});

test("either answer closes the question about a link", () => {
  const draft = applyStep(draftFrom("(S (NP we) tried (VP to go))"), { type: "addGap", ref: "t2", side: "before", form: "*", pos: "GAP" }).draft;
  const [present, absent] = ["n2", "t1"].map((child) => ({ child, parent: "n3", function: "su" }));
  Object.assign(draft, { locks: {}, guessed: [["n2", "n3"]] }).tree.secondary.push(present);
  const links = [
    { kind: "edge", ref: "n2", edge: present, is_present: true },
    { kind: "edge", ref: "t1", edge: absent, is_present: false },
    { kind: "empty", ref: "g4", position: 2, is_present: true },
    { kind: "antecedent", ref: "g4", is_present: true },
    { kind: "empty", ref: "n3", position: 4, is_present: false },
  ];
  const outcomes = links.flatMap((link) =>
    [true, false].map((yes) => {
      assert.ok(isOpen(draft, new Outline(draft.tree), link));
      if (!answer(link, yes)) return "choose";
      const next = applyStep(draft, answer(link, yes)).draft;
      assert.ok(!isOpen(next, new Outline(next.tree), link));
      return `${next.tree.secondary.length} ${next.tree.gaps.length}`;
    }),
  );
  assert.deepEqual(outcomes, ["1 1", "0 1", "2 1", "1 1", "1 1", "1 0", "1 1", "choose", "choose", "1 1"]);
});

test("only what a person has changed counts as edited", () => {
  const start = applyStep(draftFrom("(S (NP the cat) (VP sat (PP on (NP the mat))))"), { type: "confirm", refs: ["n0"] }).draft;
  const edited = (...steps) => {
    const draft = steps.reduce((before, step) => applyStep(before, step).draft, start);
    const found = edits(draft, new Outline(draft.tree), new Outline(start.tree));
    return [...found].flatMap(([ref, edit]) => Object.keys(edit).filter((way) => edit[way]).map((way) => `${ref} ${way}`));
  };
  const relabel = (value) => ({ type: "set", refs: ["n2"], field: "label", value });
  assert.deepEqual(edited(), []);
  assert.deepEqual(edited(relabel("DP")), ["n2 label"]);
  assert.deepEqual(edited(relabel("DP"), relabel("NP")), []);
  assert.deepEqual(edited({ type: "move", refs: ["n4"], parent: "n1" }), ["n4 parent"]);
  assert.deepEqual(edited({ type: "remove", refs: ["n5"] }), ["t4 parent", "t5 parent"]);
  assert.deepEqual(edited({ type: "merge", ref: "t0", form: "thecat" }), ["t0 word"]);
  const split = edited({ type: "respell", ref: "t1", forms: ["c", "at"] }, { type: "respell", ref: "t5", forms: ["a"] });
  assert.deepEqual([...new Set(split.map((one) => one.split(" ")[0]))], ["t1", "t2", "t5"]);
  const guessed = applyStep(start, { type: "release", refs: ["n2"] }).draft;
  guessed.tree.nodes[1].category = "DP";
  assert.equal(edits(guessed, new Outline(guessed.tree), new Outline(start.tree)).size, 0);
});

test("heads that are renumbered, and the notes on values, are no edits", () => {
  const start = draftFrom("(S a b c d)");
  start.tree.tokens.forEach((token, at) => (token.extra = [["id", `${at + 1}`], ["head", at === 3 ? "0" : "4"]]));
  const edited = (draft) => [...edits(draft, new Outline(draft.tree), new Outline(start.tree)).keys()];
  assert.deepEqual(edited(applyStep(start, { type: "merge", ref: "t0", form: "ab" }).draft), ["t0"]);
  const { draft } = applyStep(start, { type: "respell", ref: "t1", forms: ["b", "x"] });
  draft.tree.tokens[0].extra.push(["_for:gloss", "a"]);
  draft.tree.tokens[3].extra.push(["gloss", "see"]);
  assert.deepEqual(edited(draft), ["t2", "t3"]);
});

test("a dash tag takes the place that the treebank gives it", () => {
  const known = ["SBJ", "THT-PRN-SPE", "SBJ-RSP", "MAT-SPE"];
  assert.equal(withTag("THT-SPE", "PRN", known), "THT-PRN-SPE");
  assert.equal(withTag("MAT-SPE", "PRN", known), "MAT-PRN-SPE");
  assert.equal(withTag("RSP", "SBJ", known), "SBJ-RSP");
  assert.equal(withTag("SBJ", "NEW", known), "SBJ-NEW");
  assert.equal(withTag("", "SPE", known), "SPE");
  assert.equal(withoutTag("THT-PRN-SPE", "PRN"), "THT-SPE");
});

test("an empty element is read as it is named", () => {
  const penn = [{ pos: "-NONE-", form: "*T*" }, { pos: "-NONE-", form: "0" }];
  const cgel = [{ pos: "GAP", form: "" }];
  for (const [name, kinds] of [["NP-SBJ-RSP *T*", penn], ["C 0", penn], ["*pro*", penn], ["GAP-Det-Head", cgel], ["GAP", cgel]])
    assert.equal(emptyName(typedEmpty(name, kinds)), name);
  assert.deepEqual(typedEmpty("(NP-OB2 *T*-3)", penn), { ...penn[0], category: "NP", function: "OB2", index: "3" });
  assert.deepEqual(typedEmpty("WNP-1 0", penn), { ...penn[1], category: "WNP", function: "", index: "1", indexed: "node" });
  assert.deepEqual(typedEmpty("Obj", cgel), { ...cgel[0], category: "", function: "Obj" });
});
