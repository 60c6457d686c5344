/** What the parts of a tree have on the tiers. */

import { cellOf } from "../../core/state/tiers.js";
import { ROOT } from "./outline.js";

/**
 * @import {Tier, TierHint} from "../../../platform/openapi.js"
 * @import {Outline, Ref} from "./outline.js"
 */

/** The root holds the sentence's tiers. @param {Outline} outline @param {Ref} ref */
export const pairsAt = (outline, ref) => (ref === ROOT ? outline.tree.meta : outline.part(ref).extra);

/** @param {TierHint[]} hints @param {Ref} ref @param {Tier} tier */
export const hintAt = (hints, ref, tier) => hints.find((hint) => hint.ref === ref && hint.name === tier.name);

/** @param {Outline} outline @param {Ref} ref @param {Tier} tier @param {TierHint[]} hints */
export const cellAt = (outline, ref, tier, hints) => cellOf(pairsAt(outline, ref), tier, hintAt(hints, ref, tier));
