/** The panel of comments and doubts on the open item. */

import { button, h, refill, when } from "./dom.js";
import { composing, keyName } from "./keymap.js";

/** @type {Record<string, string>} */
const KINDS = { doubt: "flagged a doubt", resolved: "resolved the doubt", skip: "skipped it" };

export class CommentsPanel {
  id = "comments";
  title = "Notes";
  #list = h("ol", { class: "comments" });
  #text = h("textarea", {
    rows: "3",
    dir: "auto",
    "aria-label": "Comment",
    placeholder: "Enter sends, Shift+Enter breaks the line",
  });
  #attach = h("input", { type: "checkbox", checked: true });
  #about = h("bdi");
  #scope = h("label", { class: "check" }, this.#attach, this.#about);
  #flag = button("", () => this.#send("flag"));
  #key = "";

  /**
   * @param {import("./queue.js").Queue} queue
   * @param {() => {text: string} | null} anchor what is selected in the editor, to be stored with a comment
   * @param {() => void} rest
   */
  constructor(queue, anchor, rest) {
    this.queue = queue;
    this.anchor = anchor;
    this.rest = rest;
    this.#text.addEventListener("input", () => queue.storage.set(this.#key, this.#text.value));
    this.#text.addEventListener("keydown", (event) => {
      if (keyName(event) !== "Enter" || composing(event)) return;
      event.preventDefault();
      this.#send("comments");
    });
    const form = h(
      "div",
      { class: "stack", hidden: !queue.log.enabled },
      this.#text,
      this.#scope,
      h(
        "div",
        { class: "row" },
        button("Comment", () => this.#send("comments"), { class: "primary" }),
        this.#flag,
      ),
    );
    this.element = h("div", { class: "stack" }, this.#list, form);
  }

  focus() {
    this.#text.focus();
  }

  update() {
    const { item, storage } = this.queue;
    if (this.#key !== `comment:${item?.id}`) {
      this.#key = `comment:${item?.id}`;
      this.#text.value = storage.get(this.#key) ?? "";
    }
    const entries = (item?.comments ?? []).map(({ user, time, kind, text, anchor }) =>
      h(
        "li",
        { class: kind },
        h(
          "p",
          { class: "byline" },
          h("strong", {}, user),
          ` ${KINDS[kind] ?? ""} · `,
          h("time", { datetime: time }, when(time)),
        ),
        anchor?.text && h("p", { class: "muted" }, "On ", h("bdi", {}, String(anchor.text))),
        text && h("p", { dir: "auto", class: "text" }, text),
      ),
    );
    refill(
      this.#list,
      entries.length
        ? entries
        : h("li", { class: "empty" }, "Nothing on this sentence yet. Colleagues see what you write here."),
    );
    this.#scope.hidden = !this.anchor();
    this.#about.textContent = `About ${this.anchor()?.text}`;
    this.#flag.textContent = item?.flagged ? "Resolve the doubt" : "Flag a doubt";
  }

  /** @param {"comments" | "flag"} action */
  async #send(action) {
    const text = this.#text.value.trim();
    const key = this.#key;
    if (!text && action === "comments") return;
    const flag = action === "flag" ? { flagged: !this.queue.item?.flagged } : {};
    if (!(await this.queue.remark(action, { text, anchor: this.#attach.checked ? this.anchor() : null, ...flag })))
      return;
    this.queue.storage.remove(key);
    if (key === this.#key) this.#text.value = "";
    this.rest();
  }
}
