import assert from "node:assert/strict";
import { test } from "node:test";

import { layOutLines } from "../../static/workspace/trees/layout/lines.js";
import { Outline } from "../../static/workspace/trees/model/outline.js";
import { dominates, draftFrom, generator, randomDraft, refsOf, spanOf } from "./random.js";

const measure = (text) => 7 * text.length;
const room = 700;

function* layouts() {
  for (let seed = 0; seed < 300; seed++) {
    const random = generator(seed);
    const { tree } = randomDraft(random, 1 + random.below(20));
    const outline = new Outline(tree);
    const folded = new Set(seed % 3 ? [] : random.some(tree.nodes).map(({ id }) => `n${id}`));
    yield { seed, tree, outline, folded, layout: layOutLines(outline, { measure, room, folded }) };
  }
}

test("every part that no fold hides is there once, and each node begins a line, under its parent and further in", () => {
  for (const { seed, tree, outline, folded, layout } of layouts()) {
    const isHidden = (ref) => [...folded].some((node) => node !== ref && dominates(tree, node, ref));
    const shown = ["n0", ...refsOf(tree).filter((ref) => !isHidden(ref))];
    assert.deepEqual(layout.lines.flatMap(({ refs }) => refs).sort(), shown.sort(), `seed ${seed}`);
    for (const { refs } of layout.lines) assert.ok(refs.slice(1).every((ref) => ref[0] !== "n"));
    const attached = shown.filter((ref) => ref !== "n0" && !outline.isLoose(ref));
    assert.deepEqual(layout.branches.map(({ ref }) => ref).sort(), attached);
    for (const ref of attached) {
      const [own, parent] = [ref, outline.parent(ref)].map((one) => layout.entries.get(one));
      assert.ok(own.from > parent.from && own.box.y >= parent.box.y, `seed ${seed}`);
    }
  }
});

test("no two parts overlap, and a line is broken before it is too long", () => {
  for (const { seed, layout } of layouts()) {
    const entries = [...layout.entries.values()];
    for (const a of entries)
      for (const b of entries)
        assert.ok(a === b || a.to <= b.from || b.to <= a.from || a.bottom <= b.box.top || b.bottom <= a.box.top, `seed ${seed}`);
    for (const { refs } of layout.lines) assert.ok(refs.length === 1 || layout.entries.get(refs.at(-1)).to <= room);
  }
});

test("just the discontinuous nodes are marked, and have a crossing branch", () => {
  let count = 0;
  for (const { seed, tree, outline, folded, layout } of layouts()) {
    for (const [ref, { pieces }] of layout.entries) {
      const span = spanOf(tree, ref);
      const interrupts = (n) => span[0] < n && n < span.at(-1) && !span.includes(n) && !outline.isLoose(`t${n}`);
      const isBroken = [...tree.tokens.keys()].some(interrupts);
      assert.equal(pieces.some((piece) => piece.class === "crossing"), isBroken, `seed ${seed}`);
      const crosses = layout.branches.some((branch) => branch.crosses && outline.parent(branch.ref) === ref);
      assert.equal(crosses, isBroken && !folded.has(ref), `seed ${seed}`);
      count += isBroken;
    }
  }
  assert.ok(count > 50);
});

test("the outline from right to left is the mirror image", () => {
  for (const { outline, folded, layout } of layouts()) {
    const { entries } = layOutLines(outline, { measure, room, folded, rtl: true });
    for (const [ref, { box, pieces }] of layout.entries) {
      assert.deepEqual([entries.get(ref).box.x, entries.get(ref).box.y], [-box.x, box.y]);
      assert.deepEqual(entries.get(ref).pieces.map(({ x }) => -x), pieces.map(({ x }) => x));
    }
  }
});

test("words stand beside their labels, loose punctuation after its word, and a fold keeps both ends", () => {
  const written = (brackets, options) => {
    const outline = new Outline(draftFrom(brackets).tree);
    const { lines, entries } = layOutLines(outline, { measure, room, ...options });
    const text = (ref) => [outline.label(ref), ...entries.get(ref).pieces.map((piece) => piece.text)].join(" ");
    return lines.map(({ refs }) => refs.map(text).join(" | "));
  };
  assert.deepEqual(written("(S (VP 0=up 3=woke) (NP 1=she)) 2=,"), [
    "ROOT",
    "S",
    "VP discontinuous: 1, 4 | x up 1 | x woke 4",
    "NP | x she 2 | x , 3",
  ]);
  const [, line] = written(`(S first ${"word ".repeat(60)} last)`, { folded: new Set(["n1"]) });
  assert.match(line, /^S first (word )+… (word )+last$/);
  assert.ok(measure(line) < room);
});
