/** The panel of threads on the open item, with the way to its history. */

import { apiError } from "../saving/api.js";
import { h } from "../view/dom.js";
import { study } from "../study.js";
import { Threads } from "./threads.js";

/** How often an open panel looks for what colleagues have written, in milliseconds. */
const POLL = 4000;

export class CommentsPanel {
  id = "comments";
  #history = h("a", { target: "_blank" }, "History of this sentence");
  #timer = 0;

  /** @param {import("../shell.js").Shell} shell @param {import("../shell.js").Parts["comments"]} editor */
  constructor({ queue, rest }, { title, ...editor }) {
    this.queue = queue;
    this.title = title;
    const { api, storage, log } = queue;
    const send = (/** @type {"comments" | "flag"} */ action, /** @type {object} */ body) => queue.remark(action, body);
    this.threads = new Threads({ api, storage, writable: log.enabled, send, rest, ...editor });
    this.element = h("div", { class: "stack" }, this.threads.element, !study && h("p", { class: "hint" }, this.#history));
  }

  get #unresolved() {
    return this.queue.item?.comments.filter(({ parent, resolved }) => !parent && !resolved) ?? [];
  }

  count() {
    return this.#unresolved.length;
  }

  /** Whoever gets a sentence back has to read why. */
  isUrgent() {
    return this.queue.item?.status === "open" && this.#unresolved.some(({ kind }) => kind === "returned");
  }

  focus() {
    this.threads.box.input.focus();
  }

  leave() {
    clearInterval(this.#timer);
    this.#timer = 0;
  }

  update() {
    const { item } = this.queue;
    if (!item) return;
    this.threads.show(item);
    this.#history.href = this.queue.pageOf(`sentences/${item.id}/history`);
    if (this.#timer) return;
    const look = () => document.hidden || this.queue.fetchComments().catch(apiError);
    this.#timer = window.setInterval(look, POLL);
    look();
  }
}
