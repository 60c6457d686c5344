/** The dialog in which a person shows, hides and orders tiers. */

import { equal } from "../state/patch.js";
import { keyOf } from "../state/tiers.js";
import { study } from "../study.js";
import { openDialog } from "./dialog.js";
import { button, byId, fill, h } from "./dom.js";

/**
 * @import {Tier} from "../../../platform/openapi.js"
 * @typedef {[readonly import("../state/tiers.js").Holder[], string]} Group kinds of part that are ordered together, and a title
 */

/** @type {Group[]} */
const GROUPS = [
  [["word"], "Words"],
  [["morpheme"], "Morphemes"],
  [["node"], "Nodes"],
  [["sentence"], "The sentence"],
];

/** @param {import("../shell.js").Shell} shell @param {Group[]} groups */
export function chooseTiers({ tiers, queue, log, api }, groups = GROUPS) {
  log.record("panel", { panel: "tiers" });
  const lists = h("div", { class: "tier-groups" });
  const before = structuredClone(tiers.choice);

  /** @param {Tier} tier @param {Group[0]} holders */
  function row(tier, holders) {
    const key = keyOf(tier);
    /** @param {string} sign @param {string} way @param {-1 | 1} step */
    const mover = (sign, way, step) =>
      button(sign, () => (tiers.move(tier, step, holders), list()), {
        class: "small",
        tabindex: "-1",
        "aria-label": `Move ${tier.title} ${way}`,
        "data-id": `${way} ${key}`,
      });
    const isFixed = tiers.fixed.has(tier);
    const box = h("input", {
      type: "checkbox",
      checked: tiers.isShown(tier),
      "aria-disabled": isFixed && "true",
      "data-id": key,
      onclick: (/** @type {Event} */ event) => (isFixed ? event.preventDefault() : tiers.show(tier, box.checked)),
    });
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      const step = event.key === "ArrowUp" ? -1 : 1;
      if (!["ArrowUp", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      const boxes = [...lists.querySelectorAll("input")];
      if (!event.shiftKey) return boxes[boxes.indexOf(box) + step]?.focus();
      tiers.move(tier, step, holders);
      list();
    };
    const level = (holders.length > 1 || tier.level === "text") && `of the ${tier.level}`;
    const about = h("small", { class: "muted" }, isFixed ? "always shown" : level);
    return h("li", { onkeydown }, h("label", {}, box, h("bdi", {}, tier.title)), about, mover("↑", "up", -1), mover("↓", "down", 1));
  }

  function list() {
    const focused = document.activeElement?.getAttribute("data-id");
    const sections = groups
      .filter(([holders]) => tiers.of(...holders).length)
      .map(([holders, title]) => h("section", {}, h("h3", {}, title), h("ul", {}, tiers.of(...holders).map((tier) => row(tier, holders)))));
    fill(lists, sections.length ? sections : h("p", {}, "This project has no tiers yet."));
    if (focused) /** @type {HTMLElement | null} */ (lists.querySelector(`[data-id="${CSS.escape(focused)}"]`))?.focus();
  }

  /** A manager may have declared others since the page was loaded. Without the server, the old ones still serve. */
  async function catchUp() {
    const found = !study && (await api.call("GET", "/tiers", undefined, { background: true }).catch(() => null));
    if (found && element.open && tiers.declare(found.tiers)) list();
  }

  list();
  const manages = "manages" in byId("workspace").dataset;
  const { element, closed, close } = openDialog("Tiers", [
    lists,
    h("p", { class: "muted" }, "Space shows or hides a line, and Shift with ↑ or ↓ moves it. This browser remembers your choice."),
    h(
      "div",
      { class: "row" },
      button("Done", () => close(), { class: "primary" }),
      button("As the project has them", () => (tiers.reset(), list())),
      manages && h("a", { href: queue.pageOf("tiers"), target: "_blank" }, "Add or rename tiers"),
    ),
  ]);
  catchUp();
  addEventListener("focus", catchUp);
  closed.then(() => {
    removeEventListener("focus", catchUp);
    if (!equal(before, tiers.choice)) log.record("setting", { name: "tiers", value: tiers.choice });
  });
}
