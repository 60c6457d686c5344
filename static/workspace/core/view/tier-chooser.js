/** The dialog in which a person shows, hides and orders tiers. */

import { keyOf } from "../state/tiers.js";
import { openDialog } from "./dialog.js";
import { button, byId, fill, h } from "./dom.js";

/** @import {Tier} from "../../../platform/openapi.js" */

const HOLDERS = /** @type {const} */ ([
  ["word", "Words"],
  ["morpheme", "Morphemes"],
  ["node", "Nodes"],
  ["sentence", "The sentence"],
]);

/** @param {import("../shell.js").Shell} shell */
export function chooseTiers({ tiers, queue, log }) {
  log.record("panel", { panel: "tiers" });
  const groups = h("div", { class: "tier-groups" });

  /** @param {Tier} tier */
  function row(tier) {
    /** @param {string} sign @param {string} way @param {-1 | 1} step */
    const mover = (sign, way, step) => {
      const id = `${way} ${keyOf(tier)}`;
      const move = () => {
        tiers.move(tier, step);
        list();
        [...groups.querySelectorAll("button")].find(({ dataset }) => dataset.id === id)?.focus();
      };
      return button(sign, move, { class: "small", "aria-label": `Move ${tier.title} ${way}`, "data-id": id });
    };
    const box = h("input", { type: "checkbox", checked: tiers.isShown(tier), onchange: () => tiers.show(tier, box.checked) });
    return h("li", {}, h("label", {}, box, h("bdi", {}, tier.title)), mover("↑", "up", -1), mover("↓", "down", 1));
  }

  function list() {
    const present = HOLDERS.filter(([holder]) => tiers.of(holder).length);
    const sections = present.map(([holder, title]) => h("section", {}, h("h3", {}, title), h("ul", {}, tiers.of(holder).map(row))));
    fill(groups, sections.length ? sections : h("p", {}, "This project has no tiers yet."));
  }

  list();
  const manages = "manages" in byId("workspace").dataset;
  const link = manages && h("a", { href: queue.pageOf("tiers"), target: "_blank" }, "Add or rename tiers");
  openDialog("Tiers", [groups, h("p", { class: "muted" }, "This browser remembers your choice for this project. ", link)]);
}
