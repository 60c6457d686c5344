/** Seeded random drafts and steps, and a slow, independent statement of what a sound draft is. */

import assert from "node:assert/strict";

export function generator(seed) {
  let state = seed * 2654435761 + 1;
  const below = (n) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * n);
  state %= 2147483647;
  return { below, of: (list) => list[below(list.length)], some: (list) => list.filter(() => below(3) === 0) };
}

const hanging = { function: "", parent: 0, coindex: "", get extra() { return []; } };

/** A draft from brackets such as "(S (NP the cat) sat)". `0=word` gives a position, for crossing branches. */
export function draftFrom(brackets) {
  const tree = { tokens: [], nodes: [], gaps: [], secondary: [], meta: [] };
  const open = [0];
  for (const piece of brackets.match(/\([^\s()]+|\)|[^\s()]+/g)) {
    const parent = open.at(-1);
    if (piece === ")") open.pop();
    else if (piece[0] === "(")
      open.push(tree.nodes.push({ ...hanging, id: tree.nodes.length + 1, category: piece.slice(1), parent }));
    else {
      const [, position = tree.tokens.length, form] = /^(?:(\d+)=)?(.*)/.exec(piece);
      tree.tokens[position] = { ...hanging, form, pos: "x", lemma: "", morph: "", parent };
    }
  }
  return { tree, locks: {}, required: [], blocked: [] };
}

export const refsOf = ({ tokens, nodes, gaps }) => [
  ...tokens.map((_, n) => `t${n}`),
  ...nodes.map(({ id }) => `n${id}`),
  ...gaps.map(({ id }) => `g${id}`),
];

export const partOf = (tree, ref) =>
  ref[0] === "t"
    ? tree.tokens[ref.slice(1)]
    : [...tree.nodes, ...tree.gaps].find(({ id }) => id === Number(ref.slice(1)));

export function dominates(tree, top, ref) {
  for (let depth = 0; ref !== "n0" && ref !== top; depth++) {
    assert.ok(depth < 200, "no cycle");
    ref = `n${partOf(tree, ref).parent}`;
  }
  return ref === top;
}

export const spanOf = (tree, ref) => tree.tokens.map((_, n) => n).filter((n) => dominates(tree, ref, `t${n}`));

/** Any tree: crossing branches, unary chains, gaps, punctuation at the root and secondary edges. */
export function randomDraft(random, size = 1 + random.below(9)) {
  const words = Array.from({ length: size }, (_, n) => (random.below(8) ? "w".repeat(1 + random.below(9)) + n : ","));
  const draft = draftFrom(words.join(" "));
  const { tree } = draft;
  const positions = Array.from({ length: random.below(3) }, () => random.below(size + 1)).sort((a, b) => a - b);
  tree.gaps = positions.map((position, n) => ({ ...hanging, id: 100 + n, position, form: "", pos: "GAP" }));
  let tops = [...tree.tokens.filter(({ form }) => form !== ","), ...tree.gaps];
  for (let id = 1; tops.length && id <= size; id++) {
    const at = random.below(tops.length);
    const children = random.below(4) ? tops.slice(at, at + 1 + random.below(3)) : [tops[at], ...random.some(tops)];
    const node = {
      ...hanging,
      id,
      category: random.of(["NP", "VP", "Coordination"]),
      function: random.of(["", "hd", "obj1"]),
    };
    for (const child of children) child.parent = id;
    tree.nodes.push(node);
    tops = tops.flatMap((part) => (part === children[0] ? [node] : children.includes(part) ? [] : [part]));
  }
  const [child, second] = [random.below(size), random.of(tree.nodes)?.id];
  if (second && second !== tree.tokens[child].parent)
    tree.secondary.push({ child: `t${child}`, parent: `n${second}`, function: "su" });
  for (const [n, gap] of tree.gaps.entries()) {
    const antecedent = random.of([...tree.nodes, ...tree.tokens]);
    gap.coindex = antecedent.coindex ||= String(n + 1);
  }
  const [full, gapped] = random.some(tree.nodes).filter(({ coindex }) => !coindex);
  if (gapped) [full.coindex, gapped.coindex] = ["7", "=7"];
  return draft;
}

export function randomStep(random, draft) {
  const { tree } = draft;
  const all = refsOf(tree);
  const [ref, other, token] = [random.of(all), random.of(all), `t${random.below(tree.tokens.length)}`];
  const refs = [...new Set([ref, ...(random.below(2) ? random.some(all) : [])])];
  const node = random.of(["n0", ...all.filter((one) => one[0] === "n")]);
  const tokens = [...new Set([Number(token.slice(1)), ...random.some(spanOf(tree, "n0"))])].sort((a, b) => a - b);
  const constraint = random.below(3)
    ? { tokens, label: "NP", kind: "node" }
    : { tokens: tokens.slice(0, 1), label: random.of(["x", "NP"]), kind: "pos" };
  const values = ["NP", "<b>", "1", ""];
  return random.of([
    { type: "set", refs, field: random.of(["label", "function", "lemma", "coindex"]), value: random.of(values) },
    { type: "group", refs, ...random.of([{ guess: "NP" }, { label: { value: "VP" } }, {}]) },
    { type: "move", refs, parent: node },
    {
      type: "remove",
      refs: random.below(4)
        ? refs
            .filter((one) => one[0] !== "t")
            .concat(node)
            .slice(0, 2)
        : refs,
    },
    { type: "setTier", ref: random.of([ref, "n0"]), name: random.of(["note", "head"]), text: random.of(values) },
    { type: "agree", refs },
    { type: "confirm", refs },
    { type: "release", refs },
    { type: "require", constraint },
    { type: "block", constraint },
    { type: "lift", constraint: draft.blocked[0] ?? constraint },
    { type: "link", child: ref, parent: node, function: "su" },
    { type: "unlink", child: ref, parent: node, ...tree.secondary[0] },
    { type: "coindex", refs: [ref, other] },
    { type: "reindex", old: "1", name: random.of(["2", "x"]) },
    { type: "respell", ref: token, forms: ["a", "b", "c"].slice(random.below(3)) },
    { type: "merge", ref: token, form: "a b" },
    { type: "addGap", ref, side: random.of(["before", "after"]), form: "*", pos: "-NONE-", ...random.of([{}, { category: "NP", function: "su" }]) },
    { type: "slideGap", ref: tree.gaps.length ? `g${random.of(tree.gaps).id}` : ref, by: random.of([-1, 1]) },
  ]);
}

/** The tree is well formed, and some tree can meet all that the draft asks for. */
export function assertSound({ tree, locks, required, blocked }) {
  const refs = refsOf(tree);
  const ids = [...tree.nodes, ...tree.gaps].map(({ id }) => id);
  assert.equal(new Set(ids).size, ids.length, "ids differ");
  for (const ref of refs) assert.ok(dominates(tree, "n0", ref));
  for (const { id } of tree.nodes)
    assert.ok(
      refs.some((ref) => partOf(tree, ref).parent === id),
      "no node is childless",
    );
  assert.ok(
    tree.nodes.every(({ category }) => category),
    "every node has a category",
  );
  const indices = refs.flatMap((ref) => [...new Set(partOf(tree, ref).coindex.match(/[^=]+/g))]);
  for (const index of indices) assert.ok(indices.indexOf(index) < indices.lastIndexOf(index), `${index} has a partner`);
  for (const { child, parent } of tree.secondary)
    assert.ok(![child, `n${partOf(tree, child).parent}`].includes(parent), "an edge leads to a second parent");
  const places = [0, ...tree.gaps.map(({ position }) => position), tree.tokens.length];
  assert.deepEqual(
    places,
    places.toSorted((a, b) => a - b),
    "gaps are in order",
  );
  for (const ref of [...Object.keys(locks), ...tree.secondary.flatMap((edge) => [edge.child, edge.parent])]) {
    assert.ok(ref === "n0" || refs.includes(ref), `${ref} exists`);
  }
  for (const { tokens, kind } of [...required, ...blocked]) {
    assert.ok(
      tokens.length && tokens.every((n) => n < tree.tokens.length + (kind === "gap")),
      "constraints are in range",
    );
  }
  const spans = [...Object.keys(locks).map((ref) => spanOf(tree, ref)), ...required.map(({ tokens }) => tokens)];
  for (const a of spans) {
    for (const b of spans)
      assert.ok([0, a.length, b.length].includes(a.filter((n) => b.includes(n)).length), "held spans nest");
  }
  for (const [ref, fields] of Object.entries(locks)) {
    const { category, pos } = partOf(tree, ref);
    const [kind, label] = fields.includes("category") ? ["node", category] : fields.includes("pos") ? ["pos", pos] : [];
    const same = (one) => one.kind === kind && String(one.tokens) === String(spanOf(tree, ref));
    assert.ok(!blocked.some((one) => same(one) && one.label === label), "nothing is both locked and blocked");
    assert.ok(kind !== "pos" || !required.some((one) => same(one) && one.label !== label), "a token has one tag");
  }
}
