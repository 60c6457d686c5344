import assert from "node:assert/strict";
import { test } from "node:test";

import { filter, rank } from "../../static/workspace/core/view/options.js";
import { isRightToLeft } from "../../static/workspace/core/view/direction.js";
import { layOut } from "../../static/workspace/trees/layout/drawing.js";
import { layOutSecondary } from "../../static/workspace/trees/layout/secondary.js";
import { range } from "../../static/workspace/trees/model/motion.js";
import { Outline } from "../../static/workspace/trees/model/outline.js";
import { draftFrom, generator, randomDraft } from "./random.js";

const measure = (text) => 7 * text.length;
const between = (value, a, b) => (value - a) * (value - b) < 0;

function* layouts() {
  for (let seed = 0; seed < 400; seed++) {
    const random = generator(seed);
    const outline = new Outline(randomDraft(random, 1 + random.below(16)).tree);
    const folded = new Set(seed % 3 ? [] : random.some(outline.tree.nodes).map(({ id }) => `n${id}`));
    yield { seed, outline, folded, layout: layOut(outline, { measure, folded }) };
  }
}

test("every leaf has a column, in order, and every parent is above its children", () => {
  for (const { outline, layout } of layouts()) {
    assert.deepEqual(
      layout.columns.flatMap(({ leaves }) => leaves),
      outline.leaves(),
    );
    layout.columns.slice(1).forEach((column, n) => assert.ok(column.x > layout.columns[n].x));
    for (const { ref, y } of layout.boxes.values())
      assert.ok(ref === "n0" || layout.boxes.get(outline.parent(ref)).y < y);
  }
});

test("labels do not overlap, and no line runs through one", () => {
  for (const { seed, layout } of layouts()) {
    for (const box of layout.boxes.values()) {
      for (const other of layout.boxes.values()) {
        assert.ok(
          other === box || other.y !== box.y || Math.abs(other.x - box.x) >= (other.width + box.width) / 2,
          `seed ${seed}`,
        );
      }
      for (const edge of layout.edges.filter(({ parent }) => parent !== box)) {
        assert.ok(!between(box.y, edge.parent.y, edge.top) || Math.abs(edge.x - box.x) > box.width / 2, `seed ${seed}`);
        assert.ok(edge.parent.y !== box.y || !between(box.x, edge.x, edge.parent.x), `seed ${seed}`);
      }
    }
  }
});

test("right to left is the mirror image", () => {
  for (const { outline, folded, layout } of layouts()) {
    const mirrored = layOut(outline, { measure, folded, rtl: true });
    for (const [ref, { x, y }] of layout.boxes)
      assert.deepEqual([mirrored.boxes.get(ref).x, mirrored.boxes.get(ref).y], [-x, y]);
  }
  assert.ok(isRightToLeft(["קניתי", "3", "ספרים", "ב", "IKEA"]));
  assert.ok(!isRightToLeft(["The", "word", "שלום", "means", "peace"]));
});

test("a bar hops over a crossing branch, but not over loose punctuation", () => {
  const hops = (brackets) =>
    layOut(new Outline(draftFrom(brackets).tree), { measure }).edges.flatMap((edge) => edge.hops).length;
  assert.equal(hops("(S (VP 0=up 2=woke) 1=she)"), 1);
  assert.equal(hops("(S (NP 0=a 2=b) 3=c) 1=,"), 0);
});

test("words stay put when a label gets shorter", () => {
  const { tree } = draftFrom("(S a b)");
  const widths = new Map();
  tree.tokens[0].pos = "a long tag";
  const before = layOut(new Outline(tree), { measure, widths });
  tree.tokens[0].pos = "n";
  assert.deepEqual(layOut(new Outline(tree), { measure, widths }).columns, before.columns);
});

test("a range leaves out loose punctuation only", () => {
  assert.deepEqual(range(new Outline(draftFrom("(S 0=a 2=b) 1=,").tree), "t2", "t0"), ["t0", "t2"]);
  assert.deepEqual(range(new Outline(draftFrom("(S a , b)").tree), "t0", "t2"), ["t0", "t1", "t2"]);
});

test("the picker lists the model's ranking first, and filters by label before description", () => {
  const scheme = [
    { label: "N", description: "noun" },
    { label: "PP", description: "prepositional phrase" },
    { label: "NP", description: "" },
  ];
  const options = rank(
    [
      ["NP", 0.7],
      ["ANP", 0.2],
    ],
    scheme,
  );
  assert.deepEqual(
    options.map(({ value }) => value),
    ["NP", "ANP", "N", "PP"],
  );
  assert.deepEqual(
    filter(options, "n").map(({ value }) => value),
    ["N", "NP", "ANP", "PP"],
  );
  assert.deepEqual(
    filter(options, "phrase").map(({ value }) => value),
    ["PP"],
  );
});

test("the function of a secondary edge covers no label, and no other such function", () => {
  const { tree } = draftFrom("(REL who (SSUB (PP in (NP the (AP very old) board)) a (NP seat (PP of power)) has))");
  for (const part of [...tree.tokens, ...tree.nodes]) part.function = "mod";
  const plain = new Outline(tree);
  const { boxes, edges } = layOut(plain, { measure, room: 900 });
  for (const { id } of tree.nodes) {
    const children = ["t0", "t1"].filter((child) => plain.parent(child) !== `n${id}`);
    const outline = new Outline({ ...tree, secondary: children.map((child) => ({ child, parent: `n${id}`, function: "su" })) });
    const places = layOutSecondary(outline, { boxes, edges }, measure).map(({ text }) => text);
    assert.equal(places.length, children.length);
    for (const place of places) {
      const covers = ({ x, y, width, top }) => Math.abs(x - place.x) < width / 2 + 7 && between(place.y, top - 6, y + 16);
      assert.ok(![...boxes.values()].some(covers), `n${id}`);
      assert.ok(places.every((other) => other === place || Math.abs(other.x - place.x) >= 14 || Math.abs(other.y - place.y) >= 13));
    }
  }
});
