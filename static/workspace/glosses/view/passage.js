/** The text around the open sentence: a line on either side in the queue, or all of it, glossed, in a text. */

import { button, byId, fill, h } from "../../core/view/dom.js";
import { showNeighbours } from "../../core/view/neighbours.js";
import { Query } from "../../core/state/query.js";
import { printed } from "./print.js";

/** @import {LineOut, PassageOut} from "../../../platform/openapi.js" */

const PAGE = 20;

export class Passage {
  /** A continuous stretch of one text. @type {LineOut[]} */
  #lines = [];
  #offset = 0;
  #total = 0;
  /** @type {Query<PassageOut & {side: string}>} */
  #query = new Query((stretch) => stretch && this.#take(stretch));

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor({ editor, shell }) {
    this.editor = editor;
    this.shell = shell;
    const { queue } = shell;
    editor.changed.on(({ cause }) => cause === "load" && this.show());
    queue.changed.on(() => byId("glossing").matches(".whole-text") !== (queue.onward === "text") && this.show());
  }

  /** The open sentence always starts at the same height, so that the eyes need not look for it. */
  show() {
    const { queue } = this.shell;
    const whole = queue.onward === "text";
    byId("glossing").classList.toggle("whole-text", whole);
    showNeighbours(this.shell);
    this.#query.drop();
    if (!whole || !this.#lines.some(({ item }) => item === queue.item?.id)) this.#lines = [];
    this.#draw();
    byId("sheet").scrollTop = 0;
    if (!whole || !queue.item) return;
    byId("current").scrollIntoView({ block: "start" });
    this.#fetch("around", queue.item.id);
  }

  /** @param {"around" | "before" | "after"} side @param {number} id */
  #fetch(side, id) {
    const { api, queue } = this.shell;
    const path = /** @type {const} */ (`/glosses/texts/${queue.item?.document.id}?${side}=${id}&limit=${PAGE}`);
    this.#query.ask(async () => ({ side, ...(await api.call("GET", path, undefined, { background: true })) }));
  }

  /** @param {PassageOut & {side: string}} stretch */
  #take({ side, lines, offset, total }) {
    this.#lines =
      side === "around" ? lines : side === "before" ? [...lines, ...this.#lines] : [...this.#lines, ...lines];
    if (side !== "after") this.#offset = offset;
    this.#total = total;
    const top = () => byId("current").getBoundingClientRect().top;
    const before = top();
    this.#draw();
    byId("sheet").scrollTop += top() - before;
  }

  #draw() {
    const lines = this.#lines;
    const at = lines.findIndex(({ item }) => item === this.shell.queue.item?.id);
    /** @param {"before" | "after"} side @param {LineOut} line */
    const more = (side, { item }) => {
      const load = () => (
        this.shell.rest(),
        this.shell.log.record("view", { action: side }),
        this.#fetch(side, item)
      );
      return button(side === "before" ? "Show earlier sentences" : "Show later sentences", load, {
        class: "quiet small",
      });
    };
    const edge = (/** @type {string} */ text) => h("p", { class: "edge" }, text);
    const ended = this.#offset + lines.length >= this.#total;
    fill(
      byId("earlier"),
      at >= 0 && (this.#offset ? more("before", lines[0]) : edge("Beginning of the text")),
      lines.slice(0, Math.max(at, 0)).map((line) => this.#line(line)),
    );
    fill(
      byId("later"),
      lines.slice(at + 1).map((line) => this.#line(line)),
      at >= 0 && (ended ? edge("End of the text") : more("after", lines[lines.length - 1])),
    );
  }

  /** @param {LineOut} line */
  #line(line) {
    const { item, name, status, flagged, translation, words } = line;
    const called = this.shell.queue.item?.place ? String(this.#offset + this.#lines.indexOf(line) + 1) : name;
    const badges = [
      status !== "open" && h("span", { class: `badge ${status === "accepted" ? "ok" : ""}` }, status),
      flagged && h("span", { class: "badge warn" }, "flagged"),
    ];
    return button(
      [
        h("span", { class: "title" }, h("span", { class: "keeps-end", title: `Id ${name}` }, h("bdi", {}, called)), badges),
        h(
          "span",
          { class: "example" },
          printed(words, this.editor.cells.labels),
          translation && h("bdi", { class: "free" }, translation),
        ),
      ],
      () => this.shell.queue.open(item),
      { class: "sentence", "data-item": item },
    );
  }
}
