/** The tree as the server sends it, and an index for walking it. */

/** @import {Constraint, Gap, Node, Token, Tree} from "../../../platform/openapi.js" */

/**
 * `t3` is token 3, `n5` node 5, `g7` gap 7, and `n0` the implicit root.
 * @typedef {string} Ref
 * @typedef {Pick<Token, "function" | "parent" | "coindex" | "extra">} Hanging
 * @typedef {Hanging & Partial<Token & Node & Gap>} Part
 */

export const ROOT = "n0";
/** By id. A map finds a string much faster if it has not just been put together. @type {Ref[]} */
const NODE_REFS = [];

/** @param {Ref} ref */
export const isNode = (ref) => ref[0] === "n";
/** @param {Ref} ref */
export const isToken = (ref) => ref[0] === "t";
/** @param {Ref} ref */
export const isGap = (ref) => ref[0] === "g";
/** The id of a node or gap, or the position of a token. @param {Ref} ref */
export const numberOf = (ref) => Number(ref.slice(1));

/** @param {number[]} a @param {number[]} b both in order */
export const sameSpan = (a, b) => a.length === b.length && a.every((position, n) => position === b[n]);

/**
 * Whether two token sets overlap with neither inside the other.
 * @param {number[]} a
 * @param {number[]} b
 */
export function crosses(a, b) {
  const shared = a.filter((position) => b.includes(position)).length;
  return shared > 0 && shared < a.length && shared < b.length;
}

/** An id that no node or gap has. @param {Tree} tree */
export const freshId = (tree) => Math.max(0, ...[...tree.nodes, ...tree.gaps].map((part) => part.id)) + 1;

/** Its parts are the tree's own objects. Build a new outline after changing the tree's shape. */
export class Outline {
  /** @type {Map<Ref, Part>} */
  #parts = new Map();
  /** @type {Map<Ref, Ref[]>} */
  #children = new Map([[ROOT, []]]);
  /** @type {Map<Ref, Ref[]>} */
  #leaves = new Map([[ROOT, []]]);
  /** @type {Map<Ref, number[]>} */
  #spans = new Map();

  /** @param {Tree} tree */
  constructor(tree) {
    this.tree = tree;
    for (const node of tree.nodes) this.#parts.set(`n${node.id}`, node);
    const gaps = [...tree.gaps];
    for (let position = 0; position <= tree.tokens.length; position++) {
      while (gaps[0]?.position === position) this.#addLeaf(`g${gaps[0].id}`, /** @type {Gap} */ (gaps.shift()));
      if (position < tree.tokens.length) this.#addLeaf(`t${position}`, tree.tokens[position]);
    }
  }

  /**
   * Leaves come in surface order, so children end up ordered by their first leaf.
   * @param {Ref} leaf
   * @param {Part} part
   */
  #addLeaf(leaf, part) {
    this.#parts.set(leaf, part);
    for (let ref = leaf; ; ref = this.parent(ref)) {
      const known = this.#leaves.get(ref);
      if (known) known.push(leaf);
      else {
        this.#leaves.set(ref, [leaf]);
        if (!this.#children.get(this.parent(ref))?.push(ref)) this.#children.set(this.parent(ref), [ref]);
      }
      if (ref === ROOT) return;
    }
  }

  /** @param {Ref} ref */
  has(ref) {
    return this.#leaves.has(ref);
  }

  /** @param {Ref} ref @returns {Part} */
  part(ref) {
    return this.#parts.get(ref) ?? { category: "ROOT", function: "", parent: 0, coindex: "", extra: [] };
  }

  /** The root is its own parent. @param {Ref} ref */
  parent(ref) {
    const id = this.#parts.get(ref)?.parent ?? 0;
    return (NODE_REFS[id] ??= `n${id}`);
  }

  /** @param {Ref} ref */
  children(ref) {
    return this.#children.get(ref) ?? [];
  }

  /** Tokens and gaps, in surface order. @param {Ref} ref */
  leaves(ref = ROOT) {
    return this.#leaves.get(ref) ?? [];
  }

  /** Token positions. @param {Ref} ref */
  span(ref) {
    const span = this.#spans.get(ref) ?? this.leaves(ref).filter(isToken).map(numberOf);
    this.#spans.set(ref, span);
    return span;
  }

  /** The token positions under any of the parts. @param {Ref[]} refs */
  spanOfAll(refs) {
    return [...new Set(refs.flatMap((ref) => this.span(ref)))].sort((a, b) => a - b);
  }

  /** From the parent up to the root. @param {Ref} ref */
  ancestors(ref) {
    const found = [];
    while (ref !== ROOT) found.push((ref = this.parent(ref)));
    return found;
  }

  /**
   * A part and all below it, each parent before its children.
   * @param {Ref} ref
   * @returns {Ref[]}
   */
  subtree(ref = ROOT) {
    /** @type {Ref[]} */
    const found = [];
    const visit = (/** @type {Ref} */ part) => (found.push(part), this.children(part).forEach(visit));
    visit(ref);
    return found;
  }

  /** The category or POS tag. @param {Ref} ref */
  label(ref) {
    const part = this.part(ref);
    return part.category ?? part.pos ?? "";
  }

  /** Punctuation that the treebank leaves outside the phrases. @param {Ref} ref */
  isLoose(ref) {
    const { form = "", parent } = this.part(ref);
    return isToken(ref) && parent === 0 && this.tree.nodes.length > 0 && /^[\p{P}`´]+$/u.test(form);
  }

  /** The words at these positions, with an ellipsis where others intervene. @param {number[]} span */
  words(span) {
    const word = (/** @type {number} */ position, /** @type {number} */ n) => {
      const skipped = n ? this.tree.tokens.slice(span[n - 1] + 1, position) : [];
      const loose = skipped.every((_, k) => this.isLoose(`t${span[n - 1] + 1 + k}`));
      const between = loose ? skipped.map((token) => token.form) : ["…"];
      return [...between, this.tree.tokens[position].form];
    };
    return span.flatMap(word).join(" ");
  }

  /**
   * Such as: NP “the man”.
   * @param {number[]} span
   * @param {string | null} label
   */
  quote(span, label) {
    const words = this.words(span).split(" ");
    const short = words.length > 8 ? [...words.slice(0, 4), "…", ...words.slice(-3)] : words;
    return `${label ?? ""} “${short.join(" ").replace(/…( …)+/, "…")}”`.trim();
  }

  /** @param {Ref} ref */
  describe(ref) {
    if (ref === ROOT) return "the root";
    const span = this.span(ref);
    return span.length ? this.quote(span, this.label(ref)) : `empty ${this.label(ref) || "element"}`;
  }

  /** The parts that are what the constraint describes. @param {Constraint} constraint */
  matching({ tokens, label, kind }) {
    const first = `t${tokens[0]}`;
    if (kind === "gap" || kind === "edge" || !this.has(first)) return [];
    const refs = kind === "pos" ? [first] : this.ancestors(first).slice(0, -1);
    return refs.filter((ref) => sameSpan(this.span(ref), tokens) && (label === null || this.label(ref) === label));
  }
}
