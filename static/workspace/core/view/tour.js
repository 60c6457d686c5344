/** A few cards that point at parts of the page. The page stays usable meanwhile. */

import { button, byId, fill, h } from "./dom.js";
import { kbd } from "../input/keys.js";

/**
 * `target` is an element's id. Keys in `text` stand in braces.
 * @typedef {{target: string, title: string, text: string}} Stop
 */

/** @param {Stop[]} stops @param {(seen: number) => void} done */
export function startTour(stops, done) {
  document.querySelector(".tour")?.remove();
  const card = h("aside", { class: "tour", "aria-label": "Tour", "aria-live": "polite" });
  document.body.append(card);

  /** @param {number} n @param {boolean} focus */
  function visit(n, focus) {
    document.querySelector(".toured")?.classList.remove("toured");
    const end = () => {
      byId(stops[n].target).classList.remove("toured");
      card.remove();
      done(n + 1);
    };
    const { target, title, text } = stops[n];
    const last = n === stops.length - 1;
    const onward = button(last ? "Start annotating" : "Next", last ? end : () => visit(n + 1, true), {
      class: "primary small",
    });
    fill(
      card,
      h("h2", {}, title),
      h(
        "p",
        {},
        text.split(/[{}]/).map((piece, k) => (k % 2 ? kbd(piece) : piece)),
      ),
      h(
        "div",
        { class: "row" },
        h("span", { class: "muted" }, `${n + 1} of ${stops.length}`),
        !last && button("Skip the tour", end, { class: "quiet small" }),
        onward,
      ),
    );
    byId(target).classList.add("toured");
    if (focus) onward.focus();
  }
  visit(0, false);
}
