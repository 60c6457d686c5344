/** The sentences before and after the open one, a line each. */

import { direction } from "./direction.js";
import { button, byId, fill, h } from "./dom.js";

/** @import {ItemSummary} from "../../../platform/openapi.js" */

/** @param {import("../shell.js").Shell} shell */
export function showNeighbours({ queue: { item }, keymap }) {
  if (!item) return;
  /** @param {string} id @param {ItemSummary | undefined} neighbour @param {string} none */
  const show = (id, neighbour, none) => {
    const text = neighbour && (neighbour.words.join(" ") || "…");
    byId(id).dir = direction((neighbour ?? item).words);
    fill(byId(id), text ? button(text, () => keymap.click(id), { title: text, class: "plain" }) : h("i", {}, none));
  };
  show("before", item.context.before.at(-1), "Beginning of the text");
  show("after", item.context.after[0], "End of the text");
}
