/** Going through a work list: the bar that names it, the hit that is selected, and the page that follows its end. */

import { byId, counted, fill, h } from "./dom.js";

/**
 * @import {Place} from "../../../platform/openapi.js"
 * @import {Queue} from "../saving/queue.js"
 * @import {Shell} from "../shell.js"
 */

/** The address of the search, or of the page of batches. @param {Queue} queue */
function origin(queue) {
  const { list } = queue;
  return queue.pageOf(list?.isBatch ? "search/lists" : `search?${new URLSearchParams(list?.toJSON())}`);
}

/** @param {Place} place @param {boolean} isBatch */
function progress({ total, left, hits }, isBatch) {
  const [done, all] = [total - left, total].map((count) => count.toLocaleString("en"));
  if (isBatch) return `${done} of ${all} done`;
  return hits.length ? `Sentence ${done} of ${all}` : `${counted(left, "sentence")} to come`;
}

/** @param {Place} place */
const omissions = ({ passed, unindexed }) =>
  [
    passed && `Passed over ${counted(passed, "sentence")} that you cannot change now.`,
    unindexed && `${counted(unindexed, "sentence")} could not be searched yet.`,
  ]
    .filter(Boolean)
    .join(" ");

/** @param {Shell} shell @param {number} current the number of the hit that was selected last */
function bar({ queue, keymap }, current) {
  const { list, item } = queue;
  if (!list || !item) return [];
  const { place, isBatch } = list;
  const { q = "", value } = place?.query ?? list.toJSON();
  const text = value ? `${q}, only “${value}”` : String(q);
  const problem = place ? place.problem : "The server has not said where this sentence stands in the list.";
  const count = place?.hits.length ?? 0;
  return [
    h("span", { class: "muted" }, isBatch ? "Your batch" : "Search"),
    h("a", { href: origin(queue), title: text, dir: "auto" }, place?.name ?? h("code", {}, text || "Work lists")),
    ...(place && !problem
      ? [
          h("progress", { max: place.total || 1, value: place.total - place.left, "aria-label": "Sentences gone through" }),
          h("span", { role: "status" }, progress(place, isBatch)),
          h("span", { class: "muted" }, count > 1 ? `Hit ${current + 1} of ${count} here` : count ? "" : "No hit here"),
          h("span", { class: "muted" }, omissions(place)),
        ]
      : [h("span", { class: "problem" }, problem)]),
    h(
      "div",
      { class: "cluster" },
      count > 1 && keymap.button("hit", "Next hit here"),
      keymap.button("pass", "Next sentence"),
      keymap.button("unfollow", "Leave the list"),
    ),
  ];
}

/** @param {Shell} shell */
function ending({ queue, keymap, writable }) {
  const { list, item } = queue;
  if (!list?.place || item) return [];
  const { place, isBatch } = list;
  const heading = !isBatch ? "No hit is left after this" : place.left ? "No other sentence is free" : "This batch is done";
  const tally = isBatch ? progress(place, true) : `The search now finds ${counted(place.total, "sentence")}`;
  return [
    h("h2", {}, place.problem ? "This list cannot be followed" : heading),
    h("p", { class: "muted" }, place.problem ?? `${tally}. ${omissions(place)}`.trim()),
    h("a", { class: "button primary", href: origin(queue) }, isBatch ? "Back to the work lists" : "Back to the search"),
    h("div", { class: "row" }, keymap.button("back"), writable && keymap.button("resume")),
  ];
}

/**
 * Call it once the editor loads each sentence that opens.
 * @param {Shell} shell @param {import("../shell.js").Parts["select"]} select
 */
export function followHits(shell, select) {
  const { queue, keymap } = shell;
  const hits = () => queue.list?.place?.hits ?? [];
  let current = 0;
  /** What is on the screen. Buttons are made anew only when that changes, so that no click is lost. */
  let shown = "";

  function show() {
    const state = JSON.stringify([queue.list, queue.list?.place, queue.item?.id, current]);
    if (state === shown || queue.busy) return;
    shown = state;
    fill(byId("hits"), bar(shell, current));
    fill(byId("hits-end"), ending(shell));
  }

  function nextHit() {
    current = (current + 1) % hits().length;
    select(hits()[current]);
    show();
  }

  const commands = [
    { id: "hit", title: "To the next hit in this sentence", keys: ["F4"], repeats: true, enabled: () => hits().length > 0, run: nextHit },
    { id: "pass", title: "To the next sentence, without accepting", keys: ["Alt+I"], run: () => queue.next() },
    { id: "unfollow", title: "Leave the list", keys: [], run: () => queue.leaveList() },
  ];
  keymap.add({ title: "Work list", when: () => Boolean(queue.list && queue.item), commands });
  queue.changed.on(show);
  queue.opened.on(() => {
    current = 0;
    show();
    if (hits().length) select(hits()[0]);
    byId("hits-end").querySelector("a")?.focus();
  });
}
