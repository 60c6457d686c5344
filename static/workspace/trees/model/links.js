/** The empty elements, antecedents and secondary edges that the model is uncertain of, whether the tree has them or not. */

import { isGuessed } from "./edges.js";
import { indexNames, sharing } from "./flaws.js";
import { isLocked } from "./locks.js";
import { isGap, sameSpan } from "./outline.js";

/**
 * @import {TreeDraft, UncertainLink} from "../../../platform/openapi.js"
 * @import {Outline, Ref} from "./outline.js"
 * @import {Step} from "./steps.js"
 */

/**
 * Whether the question about a link still stands. The view that asked it may be about an earlier draft.
 * @param {TreeDraft} draft @param {Outline} outline @param {UncertainLink} link
 */
export function isOpen(draft, outline, { ref, edge, position, is_present }) {
  if (!outline.has(ref)) return false;
  if (is_present) return edge ? isGuessed(draft, edge) : !isLocked(draft, ref, "gap");
  if (!edge) {
    const isFilled = draft.tree.gaps.some((gap) => gap.position === position && isLocked(draft, `g${gap.id}`, "gap"));
    return !isFilled && !draft.blocked.some(({ kind, tokens }) => kind === "gap" && tokens[0] === position);
  }
  const { child, parent } = edge;
  const isBlocked = draft.blocked.some(
    (one) => one.kind === "edge" && sameSpan(one.tokens, outline.span(child)) && sameSpan(one.parent ?? [], outline.span(parent)),
  );
  const isJoined = outline.parent(child) === parent || draft.tree.secondary.some((one) => one.child === child && one.parent === parent);
  return outline.has(parent) && !isBlocked && !isJoined;
}

/** @param {Outline} outline @param {Ref} gap */
export function antecedentOf(outline, gap) {
  const others = (sharing(outline).get(indexNames(outline.part(gap).coindex)[0]) ?? []).filter((ref) => ref !== gap);
  return others.find((ref) => !isGap(ref)) ?? others.at(0);
}

/** @param {Outline} outline @param {UncertainLink} link */
export function question(outline, { kind, ref, edge, position = 0, is_present }) {
  if (edge) return `Is it also ${edge.function ? `${edge.function} of` : "in"} ${outline.describe(edge.parent)}?`;
  if (kind === "antecedent") {
    const antecedent = antecedentOf(outline, ref);
    return antecedent ? `Is ${outline.describe(antecedent)} its antecedent?` : "Is it right that it has no antecedent?";
  }
  if (is_present) return "Is there such an empty element here?";
  const next = outline.tree.tokens[position ?? 0];
  return `Does it have an empty element ${next ? `before “${next.form}”` : "at the end"}?`;
}

/**
 * The step that answers a link's question. There is none where the person has yet to choose an element or an antecedent.
 * @param {UncertainLink} link @param {boolean} yes @returns {Step | null}
 */
export function answer({ kind, ref, edge, position, is_present }, yes) {
  if (edge) return yes ? { type: "link", ...edge } : { type: "unlink", child: edge.child, parent: edge.parent };
  if (!is_present) return yes ? null : { type: "block", constraint: { tokens: [position ?? 0], label: null, kind: "gap" } };
  if (yes) return { type: "agree", refs: [ref] };
  return kind === "empty" ? { type: "remove", refs: [ref] } : null;
}
