/**
 * What is wrong with a tree under any scheme: a dangling index, an empty category, or a secondary edge to a part's own
 * parent. A file may have such flaws, but no step adds one. `treegloss.trees.flaws` is the same for the server.
 */

import { Outline, ROOT, isGap } from "./outline.js";

/**
 * @import {SecondaryEdge, Tree} from "../../../platform/openapi.js"
 * @import {Ref} from "./outline.js"
 * @typedef {{kind: "index" | "category" | "edge", name: string, ref: Ref}} Flaw `name` is the index, or the edge's
 * function
 */

/** The indices in a co-index. That of a gapped clause follows an equals sign, as in 1=2. @param {string} coindex */
export const indexNames = (coindex) => coindex.split("=").filter(Boolean);

/**
 * A co-index with some indices renamed or, for an empty name, taken out.
 * @param {string} coindex @param {Map<string, string>} names
 */
export function reindexed(coindex, names) {
  const [own, ...gapped] = coindex.split("=").map((name) => names.get(name) ?? name);
  return [own, ...gapped.filter(Boolean)].join("=");
}

/** The parts that have each index. @param {Outline} outline */
export function sharing(outline) {
  /** @type {Map<string, Ref[]>} */
  const found = new Map();
  for (const ref of outline.subtree()) {
    for (const name of new Set(indexNames(outline.part(ref).coindex))) found.set(name, [...(found.get(name) ?? []), ref]);
  }
  return found;
}

/**
 * An index that is not taken: `like` itself if possible, or else one of its style.
 * @param {string} like @param {string[]} taken
 */
export function unusedIndex(like, taken) {
  const numbers = [...taken, ""].map((_, n) => String(n + 1));
  const letters = /^\d+$/.test(like) ? "" : "xyzwvutsrqponmlkjihgfedcba";
  return [like, ...letters, ...numbers].find((name) => !taken.includes(name)) ?? "";
}

/** @param {Outline} outline @param {SecondaryEdge} edge */
const isIdle = (outline, { child, parent }) => child !== ROOT && [child, outline.parent(child)].includes(parent);

/** @param {Outline} outline @returns {Flaw[]} */
export function flaws(outline) {
  /** @param {Flaw["kind"]} kind @param {string} name @param {Ref} ref */
  const flaw = (kind, name, ref) => ({ kind, name, ref });
  const { nodes, secondary } = outline.tree;
  return [
    ...nodes.filter(({ category }) => !category).map(({ id }) => flaw("category", "", `n${id}`)),
    ...[...sharing(outline)].filter(([, refs]) => refs.length === 1).map(([name, [ref]]) => flaw("index", name, ref)),
    ...secondary.filter((edge) => isIdle(outline, edge)).map((edge) => flaw("edge", edge.function, edge.child)),
  ];
}

/** The flaws that the tree did not have before. @param {Outline} outline @param {Outline} before */
function added(outline, before) {
  const known = flaws(before);
  return flaws(outline).filter(({ kind, name }) => {
    const at = known.findIndex((other) => other.kind === kind && other.name === name);
    return at < 0 || !known.splice(at, 1);
  });
}

/**
 * The flaws for which an edit is refused: an empty category, and a new index on one part alone.
 * @param {Outline} outline @param {Outline} before
 */
export const unmendable = (outline, before) =>
  added(outline, before).filter(({ kind, name }) => kind === "category" || (kind === "index" && !sharing(before).has(name)));

/** The indices that have an antecedent: a part that is neither a gap nor a gapped clause. @param {Outline} outline */
const bound = (outline) =>
  outline.subtree().flatMap((ref) => (isGap(ref) ? [] : outline.part(ref).coindex.split("=", 1)));

/**
 * Take out of an edited tree, in place, the indices and secondary edges that the edit has left pointless.
 * @param {Tree} tree @param {Outline} before
 */
export function mend(tree, before) {
  const outline = new Outline(tree);
  const [fresh, still] = [added(outline, before), bound(outline)];
  const loose = fresh.filter(({ kind }) => kind === "index").map(({ name }) => name);
  const gone = new Map([...loose, ...bound(before).filter((name) => !still.includes(name))].map((name) => [name, ""]));
  const isFresh = (/** @type {SecondaryEdge} */ edge) =>
    fresh.some(({ kind, name, ref }) => kind === "edge" && ref === edge.child && name === edge.function);
  tree.secondary = tree.secondary.filter((edge) => !(isIdle(outline, edge) && isFresh(edge)));
  for (const part of [...tree.tokens, ...tree.nodes, ...tree.gaps]) part.coindex = reindexed(part.coindex, gone);
}
