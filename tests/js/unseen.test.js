import assert from "node:assert/strict";
import { test } from "node:test";

import { marks } from "../../static/workspace/trees/model/marks.js";
import { Outline } from "../../static/workspace/trees/model/outline.js";
import { applyStep } from "../../static/workspace/trees/model/steps.js";
import { forgetChanges, noteChanges, told, unseenChanges } from "../../static/workspace/trees/model/unseen.js";
import { draftFrom } from "./random.js";

const START = draftFrom("(S (NP the cat) (VP sat (PP on (NP the mat))))");
const outlineOf = ({ tree }) => new Outline(tree);
const after = (draft, ...steps) => steps.reduce((before, step) => applyStep(before, step).draft, draft);
const set = (ref, field, value) => ({ type: "set", refs: [ref], field, value });
const listed = (steps, draft) => unseenChanges(steps, outlineOf(draft)).map((one) => `${one.at} ${told(outlineOf(draft), [one])}`);

/** Let steps stand for what the parser does. */
function predicted(history, draft, ...steps) {
  const next = after(draft, ...steps);
  history.push({});
  noteChanges(history, outlineOf(draft), outlineOf(next));
  return next;
}

test("every kind of change is marked, also after it was stored and the words were renumbered", () => {
  const history = [];
  const linked = after(START, { type: "link", child: "t0", parent: "n3", function: "su" });
  const draft = predicted(
    history,
    linked,
    ...[set("n2", "label", "DP"), set("t2", "lemma", "sit"), set("t5", "morph", "sg"), { type: "remove", refs: ["n5"] }],
    ...[{ type: "unlink", child: "t0", parent: "n3" }, { type: "link", child: "n2", parent: "n4", function: "obj" }],
  );
  const expected = (shift) => [
    "n2 The label was NP.",
    `t${2 + shift} It had no lemma.`,
    `t${5 + shift} It had no morphology.`,
    "n4 NP “the mat” is gone.",
    "t0 The secondary edge to “sat on the mat” is gone.",
    "n2 The secondary edge to “on the mat” is new.",
  ];
  assert.deepEqual(listed(history, draft), expected(0));
  const split = after(draft, { type: "respell", ref: "t1", forms: ["c", "at"] });
  assert.deepEqual(listed(JSON.parse(JSON.stringify(history)), split), expected(1));
  const changed = unseenChanges(history, outlineOf(draft)).map(({ at }) => at);
  assert.deepEqual(marks(draft, outlineOf(draft), { ratings: {}, violations: [] }, changed).leads, ["n2", "t0", "t2", "n4", "t5"]);
});

test("an empty element that comes and goes is marked, unless nobody saw it", () => {
  const history = [];
  const added = predicted(history, START, { type: "addGap", ref: "t2", side: "before", form: "*", pos: "GAP" });
  assert.deepEqual(listed(history, added), ["g6 This empty element is new."]);
  const remove = { type: "remove", refs: ["g6"] };
  const unseen = structuredClone(history);
  assert.deepEqual(listed(unseen, predicted(unseen, added, remove)), []);
  forgetChanges(history, unseenChanges(history, outlineOf(added)));
  assert.deepEqual(listed(history, predicted(history, added, remove)), ["t2 An empty element beside this word is gone."]);
});

test("a change is told against what was seen last, and an undo brings back the one before", () => {
  const history = [];
  const first = predicted(history, START, set("n2", "label", "DP"));
  const second = predicted(history, first, set("n2", "label", "XP"));
  assert.deepEqual(listed(history, second), ["n2 The label was NP."]);
  assert.deepEqual(listed(history, predicted(history, second, set("n2", "label", "NP"))), []);
  history.pop();
  forgetChanges(history, unseenChanges(history, outlineOf(second)));
  assert.deepEqual(listed(history, second), []);
  assert.deepEqual(listed(history.slice(0, 1), first), ["n2 The label was NP."]);
});
