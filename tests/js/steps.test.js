import assert from "node:assert/strict";
import { test } from "node:test";

import { History } from "../../static/workspace/core/state/history.js";
import { applyPatch, diff, invert } from "../../static/workspace/core/state/patch.js";
import { Refusal } from "../../static/workspace/core/state/refusal.js";
import { fieldsOf } from "../../static/workspace/trees/model/conventions.js";
import { applyStep } from "../../static/workspace/trees/model/steps.js";
import {
  assertSound,
  dominates,
  draftFrom,
  generator,
  partOf,
  randomDraft,
  randomStep,
  refsOf,
  spanOf,
} from "./random.js";

const viaJson = (value) => JSON.parse(JSON.stringify(value));

/** Every step that was taken in some hundreds of random sessions. */
const TAKEN = Array.from({ length: 300 }, (_, seed) => {
  const random = generator(seed);
  let before = randomDraft(random);
  return Array.from({ length: 25 }).flatMap(() => {
    const [step, untouched] = [randomStep(random, before), structuredClone(before)];
    try {
      const { draft: after, focus } = applyStep(before, step);
      assert.deepEqual(before, untouched);
      const taken = { seed, before, step, after, focus };
      before = after;
      return [taken];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      assert.deepEqual(before, untouched);
      return [];
    }
  });
});

function forEachStep(types, check) {
  const cases = TAKEN.flat().filter(({ step }) => !types || types.includes(step.type));
  assert.ok(cases.length > 100);
  for (const one of cases) {
    try {
      check(one);
    } catch (error) {
      throw new Error(`Session ${one.seed}, ${JSON.stringify(one.step)}`, { cause: error });
    }
  }
}

const shape = ({ tree }) =>
  tree.nodes.map(({ id, category }) => `${category}:${spanOf(tree, `n${id}`).join("")}`).sort();

test("every step leaves a sound draft", () => {
  assert.equal(new Set(TAKEN.flat().map(({ step }) => step.type)).size, 19);
  forEachStep(null, ({ after, focus }) => {
    assertSound(after);
    assert.ok(focus === undefined || refsOf(after.tree).includes(focus));
  });
});

test("a step and its patch mean the same after a trip through JSON, and the patch inverts", () => {
  forEachStep(null, ({ before, step, after }) => {
    assert.deepEqual(applyStep(viaJson(before), viaJson(step)).draft, after);
    const patch = viaJson(diff(before, after));
    assert.deepEqual(applyPatch(before, patch), after);
    assert.deepEqual(applyPatch(after, invert(patch)), before);
  });
});

test("a stored history undoes and redoes a whole session, with joined steps as one", () => {
  for (const session of TAKEN) {
    let history = new History(session[0].before);
    const states = [history.present];
    session.forEach(({ step, after }, n) => {
      if (n % 3 === 1) history.amend(states.pop() && after);
      else history.push(step.type, after);
      states.push(after);
    });
    history = new History(viaJson(history.present), viaJson(history.entries));
    for (const state of states.toReversed().slice(1)) assert.deepEqual(history.undo() && history.present, state);
    assert.equal(history.undo(), null);
    for (const state of states.slice(1)) assert.deepEqual(history.redo() && history.present, state);
    assert.equal(history.redo(), null);
  }
});

test("grouping gives a locked node over exactly the selected tokens", () => {
  forEachStep(["group"], ({ before, step, after, focus }) => {
    const selected = spanOf(before.tree, "n0").filter((n) =>
      step.refs.some((ref) => dominates(before.tree, ref, `t${n}`)),
    );
    assert.deepEqual(spanOf(after.tree, focus), selected);
    assert.ok(after.locks[focus].includes("span"));
  });
});

test("moving puts the selected tokens under the new parent", () => {
  forEachStep(["move"], ({ before, step, after }) => {
    for (const n of step.refs.flatMap((ref) => spanOf(before.tree, ref)))
      assert.ok(dominates(after.tree, step.parent, `t${n}`));
  });
});

test("a label changes and locks nothing else", () => {
  forEachStep(["set"], ({ before, step, after }) => {
    if (step.field === "coindex") return;
    for (const ref of refsOf(before.tree).filter((other) => !step.refs.includes(other))) {
      assert.deepEqual(partOf(after.tree, ref), partOf(before.tree, ref));
      if (ref[0] !== "g") assert.deepEqual(after.locks[ref], before.locks[ref]);
    }
  });
});

test("splitting a token and merging it again gives back the tree", () => {
  forEachStep(["respell"], ({ before, step, after }) => {
    const { form } = partOf(before.tree, step.ref);
    const respelled = applyStep(after, { type: "respell", ref: step.ref, forms: [form] }).draft;
    const merged = step.forms
      .slice(1)
      .reduce((draft) => applyStep(draft, { type: "merge", ref: step.ref, form }).draft, respelled);
    assert.deepEqual(merged.tree, before.tree);
  });
});

test("nodes that a new group crosses give way", () => {
  const draft = draftFrom("(S (NP a b) (VP c (PP d e f)))");
  const grouped = (...refs) => shape(applyStep(draft, { type: "group", refs, guess: "A" }).draft);
  assert.deepEqual(grouped("t1", "t2"), ["A:12", "PP:345", "S:012345"]);
  assert.deepEqual(grouped("t0", "t1", "t5"), ["A:015", "NP:01", "PP:34", "S:012345", "VP:234"]);
});

test("grouping the words of a node locks it, and grouping the node wraps it", () => {
  const draft = draftFrom("(S (NP a b) c)");
  const same = applyStep(draft, { type: "group", refs: ["t0", "t1"], guess: "X" }).draft;
  assert.deepEqual([same.tree, same.locks], [draft.tree, { n2: ["span"] }]);
  const wrapped = applyStep(draft, { type: "group", refs: ["n2"], guess: "A" }).draft;
  assert.deepEqual(shape(wrapped), ["A:01", "NP:01", "S:012"]);
});

test("a deleted node is blocked, and its children move up", () => {
  const { draft } = applyStep(draftFrom("(S (NP a b) c)"), { type: "remove", refs: ["n2"] });
  assert.deepEqual([shape(draft), draft.blocked], [["S:012"], [{ tokens: [0, 1], label: null, kind: "node" }]]);
});

test("deleting one link of a unary chain leaves the others open", () => {
  const { draft } = applyStep(draftFrom("(S (NP (Nom a)) c)"), { type: "remove", refs: ["n3"] });
  assert.deepEqual([draft.locks, draft.blocked], [{}, [{ tokens: [0], label: "Nom", kind: "node" }]]);
});

test("a move into the node's own subtree is refused, and an emptied parent goes", () => {
  const draft = draftFrom("(S (NP (N a)) (VP b c))");
  assert.throws(
    () => applyStep(draft, { type: "move", refs: ["n2"], parent: "n3" }),
    /NP “a” cannot be attached inside itself/,
  );
  assert.deepEqual(shape(applyStep(draft, { type: "move", refs: ["t0"], parent: "n4" }).draft), ["S:012", "VP:012"]);
});

test("an index goes with its last gap or its antecedent, and follows a word that is merged", () => {
  const indices = ({ tree }) => refsOf(tree).filter((ref) => partOf(tree, ref).coindex);
  const taking = (draft, ...steps) => steps.reduce((last, step) => applyStep(last, step).draft, draft);
  const gap = { type: "addGap", ref: "t2", side: "after", form: "*", pos: "GAP" };
  const linked = (ref) => taking(draftFrom("(S (NP a b) c)"), gap, { type: "coindex", refs: ["g3", ref] });
  assert.deepEqual(indices(linked("n2")), ["n2", "g3"]);
  for (const ref of ["n2", "g3"]) assert.deepEqual(indices(taking(linked("n2"), { type: "remove", refs: [ref] })), []);
  assert.deepEqual(indices(taking(linked("t1"), { type: "merge", ref: "t0", form: "ab" })), ["t0", "g3"]);
});

test("a flaw that a file brought outlasts other edits", () => {
  const draft = draftFrom("(S (NP a b) c)");
  Object.assign(draft.tree.nodes[1], { category: "", coindex: "=2" });
  draft.tree.secondary.push({ child: "t0", parent: "n2", function: "su" });
  const { tree } = applyStep(draft, { type: "set", refs: ["t2"], field: "label", value: "V" }).draft;
  assert.deepEqual([tree.nodes, tree.secondary], [draft.tree.nodes, draft.tree.secondary]);
});

test("a required constituent frees the locked nodes that it crosses, and no others", () => {
  const locked = applyStep(draftFrom("(S (NP a b) (VP c d) (PP e f))"), { type: "confirm", refs: ["n0"] }).draft;
  const { locks } = applyStep(locked, { type: "require", constraint: { tokens: [1, 2], label: "X", kind: "node" } }).draft;
  assert.deepEqual([locks.n2, locks.n3, locks.n4, locks.t4], [undefined, undefined, locked.locks.n4, locked.locks.t4]);
  assert.ok(locks.t1.includes("pos") && !locks.t1.includes("parent"));
});

test("a label is split only where the treebank writes several values in one", () => {
  const known = { labels: ["NP", "PRO", "P-D"], functions: ["SBJ", "hd"] };
  const fields = (ref, text, suffix, gaps = []) => {
    const { value, also } = fieldsOf(ref, text, { suffix, tags: {}, gaps }, known);
    return { value, ...also };
  };
  assert.deepEqual(fields("t0", "PRO-A", "morph"), { value: "PRO", morph: "A" });
  assert.deepEqual(fields("t0", "PRO-hd", "function"), { value: "PRO", function: "hd" });
  assert.deepEqual(fields("n1", "NP-SBJ-RSP-1", "morph"), { value: "NP", function: "SBJ-RSP", coindex: "1" });
  assert.deepEqual(fields("n1", "NP=2", "morph", [{}]), { value: "NP", coindex: "=2" });
  assert.deepEqual(fields("n1", "NP-TMP", "morph", [{}]), { value: "NP", function: "TMP" });
  for (const [ref, text] of [["t0", "P-D"], ["t0", "-NONE-"], ["n1", "NP-new"], ["n1", "X-SBJ"], ["n1", "NP=2"]])
    assert.deepEqual(fields(ref, text, "morph"), { value: text });
});
