/** The list of sentences that the user has accepted or skipped. */

import { openDialog } from "./dialog.js";
import { button, fill, h, when } from "./dom.js";

/** @typedef {{id: number, words: string[], status: string, flagged: boolean, time: string}} Visit */

/** @param {import("./queue.js").Queue} queue */
export async function showEarlier(queue) {
  const list = h("ul", { class: "earlier" });
  const more = h("p");
  let page = await queue.api.get("/history");

  /** @param {Visit} visit */
  function row({ id, words, status, flagged, time }) {
    const open = () => {
      dialog.close();
      queue.open(id);
    };
    const content = [
      h("span", { class: "words", dir: "auto" }, words.join(" ")),
      flagged && h("span", { class: "badge warn" }, "doubt"),
      h("span", { class: `badge ${status === "accepted" ? "ok" : ""}` }, status),
      h("time", { class: "muted", datetime: time }, when(time)),
    ];
    return h("li", {}, button(content, open, { class: "quiet" }));
  }

  function append() {
    list.append(...page.items.map(row));
    const older = async () => {
      page = await queue.api.get(`/history?before=${encodeURIComponent(page.before)}`);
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
