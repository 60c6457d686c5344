/** The bars of buttons above and below an editor. */

import { byId, fill, h, refill, svg } from "./dom.js";

/** @import {Keymap} from "../input/keymap.js" */

/** Paths on a square of 16, by command. */
const ICONS = {
  before: "M10 3L5 8l5 5",
  after: "M6 3l5 5-5 5",
  undo: "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  outline: "M2 3h9M5 6.5h9M8 10h6M5 13.5h7",
  "zoom-out": "M3 8h10",
  "zoom-in": "M3 8h10M8 3v10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  export: "M8 2v8M4.5 7L8 10.5 11.5 7M2.5 13.5h11",
  pause: "M5.5 3v10M10.5 3v10",
  sidebar: "M2 3h12v10H2zM10 3v10",
};

/** @param {Keymap} keymap @param {(keyof typeof ICONS)[]} ids */
export const icons = (keymap, ...ids) =>
  ids.map((id) => {
    const element = keymap.button(id, "", { class: "icon quiet", "aria-label": keymap.get(id).title });
    fill(element, svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[id] })));
    return element;
  });

/** @param {import("../shell.js").Shell} shell @param {HTMLElement[]} tools the editor's own */
export function fillBar({ keymap, writable }, ...tools) {
  fill(byId("navigation"), icons(keymap, "before", "after"), keymap.button("earlier", "Earlier"));
  fill(byId("tools"), icons(keymap, "undo", "redo"), tools, keymap.button("help", "Keys"));
  fill(
    byId("finish"),
    writable && [
      ...icons(keymap, "pause"),
      keymap.button("skip", "Skip"),
      keymap.button("accept", "Accept", { class: "command primary" }),
    ],
  );
}

/**
 * @param {Keymap} keymap @param {Record<string, string>[]} clusters the buttons' texts, by command
 * @returns {(doubts: number, later?: number) => void} shows a count on the first button, and that more come later
 */
export function fillActions(keymap, clusters) {
  const buttons = clusters.map((texts) => Object.entries(texts).map(([id, text]) => keymap.button(id, text)));
  fill(
    byId("actions"),
    buttons.map((cluster) => h("div", { class: "cluster" }, cluster)),
  );
  const count = h("span", { class: "count" });
  byId("actions").querySelector("kbd")?.before(count);
  return (doubts, later = 0) => {
    refill(count, later ? `${doubts}+` : doubts);
    count.classList.toggle("some", doubts > 0);
  };
}
