/** The list of sentences that the user has accepted or skipped. */

import { openDialog } from "./dialog.js";
import { button, fill, h, when } from "./dom.js";

/** @import {Visit, Visits} from "../../../platform/openapi.js" */

/** @param {import("../shell.js").Shell} shell */
export function showEarlier(shell) {
  shell.log.record("panel", { panel: "earlier" });
  return shell.wait(async () => show(shell.queue, await shell.api.get("/history")));
}

/** @param {import("../saving/queue.js").Queue} queue @param {Visits} page */
function show(queue, page) {
  const list = h("ul", { class: "earlier" });
  const more = h("p");

  /** @param {Visit} visit */
  function row({ id, words, status, flagged, time }) {
    const open = () => {
      dialog.close();
      queue.open(id);
    };
    const content = [
      h("span", { class: "words", dir: "auto" }, words.join(" ")),
      flagged && h("span", { class: "badge warn" }, "flagged"),
      h("span", { class: `badge ${status === "accepted" ? "ok" : ""}` }, status),
      h("time", { class: "muted", datetime: time }, when(time)),
    ];
    return h("li", {}, button(content, open, { class: "quiet" }));
  }

  function append() {
    list.append(...page.items.map(row));
    const older = async () => {
      fill(more);
      page = await queue.api.get(`/history?before=${page.before}`).catch(() => ({ ...page, items: [] }));
      append();
    };
    fill(
      more,
      page.before
        ? button("Show older", older)
        : !list.children.length && "The sentences that you accept or skip will be listed here.",
    );
  }

  list.addEventListener("keydown", (event) => {
    const line = document.activeElement?.parentElement;
    const next = { ArrowDown: line?.nextElementSibling, ArrowUp: line?.previousElementSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.querySelector("button")?.focus();
  });
  append();
  const dialog = openDialog("Your earlier sentences", [list, more], "wide");
}
