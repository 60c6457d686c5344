/** The threads on one sentence, with a box to write in. The editors and the history page share this. */

import { button, fill, h, refill, rewrite, when } from "../view/dom.js";
import { composing, keyName } from "../input/keys.js";
import { Mentions } from "./mentions.js";

/**
 * @import {CommentOut, Readers} from "../../../platform/openapi.js"
 * @import {Api} from "../saving/api.js"
 * @typedef {{text: string, tokens: number[], morpheme?: number}} Anchor
 * @typedef {Omit<CommentOut, "anchor"> & {anchor: any}} Comment whose `anchor` is whatever a client sent
 * @typedef {{id: number, comments: Comment[], flagged: boolean, is_blind?: boolean, readers: Readers}} Subject
 * @typedef {object} Host
 * @property {Api} api
 * @property {import("../saving/storage.js").Storage} storage
 * @property {boolean} writable
 * @property {(action: "comments" | "flag", body: object) => Promise<boolean>} send
 * @property {() => Anchor[]} [anchors] what a new thread can be about, the narrowest first
 * @property {(anchor: Anchor) => void} [visit]
 * @property {() => void} [rest] takes the focus when something is sent
 */

/** @type {Record<string, string>} */
const KINDS = {
  doubt: "flagged it",
  resolved: "resolved it",
  reopened: "reopened it",
  skip: "skipped it",
  returned: "sent it back",
};

/** Who will see a new thread. @param {Subject} subject */
function audience({ is_blind, readers: { now, later } }) {
  const listed = (/** @type {string[]} */ names) => new Intl.ListFormat("en-GB").format(names);
  const others = is_blind
    ? "This sentence is blind: its other annotators see no thread until all have finished."
    : "All members can read it.";
  if (now.length) return `A question goes to ${listed(now)}${is_blind ? "" : ", or to whom you mention"}. ${others}`;
  if (later.length) return `A question reaches ${listed(later)} only after their own blind work on it. ${others}`;
  return `No adjudicator or manager but you would be told. ${others}`;
}

/** A text box whose content outlasts a reload. */
class Box {
  #key = "";

  /** @param {Host} host @param {string} label @param {() => void} submit */
  constructor({ api, storage }, label, submit) {
    this.storage = storage;
    const placeholder = "Enter sends, Shift+Enter breaks the line, @ mentions somebody";
    this.input = h("textarea", { rows: "3", dir: "auto", maxlength: "5000", "aria-label": label, placeholder });
    this.mentions = new Mentions(this.input, async () => (await api.get("/people")).names);
    this.input.addEventListener("input", () => storage.set(this.#key, this.input.value));
    this.input.addEventListener("keydown", (event) => {
      if (keyName(event) !== "Enter" || composing(event)) return;
      event.preventDefault();
      submit();
    });
    this.element = h("div", { class: "writing" }, this.input, this.mentions.element);
  }

  get text() {
    return this.input.value.trim();
  }

  /** @param {string} key */
  turnTo(key) {
    if (key === this.#key) return;
    this.#key = key;
    this.input.value = this.storage.get(key) ?? "";
    this.mentions.close();
  }

  /** The text stays until it is stored, and so does what is typed meanwhile. @param {Promise<boolean>} sending */
  async clearAfter(sending) {
    const [key, sent] = [this.#key, this.input.value];
    if (!(await sending)) return false;
    const now = key === this.#key ? this.input.value : (this.storage.get(key) ?? "");
    const left = now.startsWith(sent) ? now.slice(sent.length) : now;
    if (left) this.storage.set(key, left);
    else this.storage.remove(key);
    if (key === this.#key) rewrite(this.input, left);
    return !left;
  }
}

export class Threads {
  #list = h("ol", { class: "comments" });
  #about = h("select", { "aria-label": "What the comment is about" });
  #audience = h("small", { class: "muted" });
  #flag = button("Flag", () => this.#open("flag", { flagged: true }));
  #unflag = button("Remove the flag", () => this.#open("flag", { flagged: false }));
  /** @type {Subject | null} */
  #subject = null;
  /** @type {CommentOut[] | undefined} */
  #drawn;
  /** The thread that is being answered. @type {number | null} */
  #answering = null;
  /** Resolved threads that have been unfolded. @type {Set<number>} */
  #unfolded = new Set();
  /** That thread's element, which stays in its place so that no new comment disturbs the writing. */
  #writing = h("li");

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    const comment = () => this.box.text && this.#open("comments", {});
    /** @type {Box} */
    this.box = new Box(host, "Comment", comment);
    /** @type {Box} */
    this.replyBox = new Box(host, "Reply", () => this.replyBox.text && this.#answer(this.#answering));
    const buttons = h("div", { class: "row" }, button("Comment", comment, { class: "primary" }), this.#flag, this.#unflag);
    const form = h("div", { class: "new-thread", hidden: !host.writable }, this.box.element, this.#about, buttons, this.#audience);
    this.element = h("div", { class: "discussion" }, this.#list, form);
  }

  /** @param {Subject} subject */
  show(subject) {
    if (subject.id !== this.#subject?.id) this.#answering = null;
    this.#subject = subject;
    this.box.turnTo(`comment:${subject.id}`);
    if (subject.comments !== this.#drawn) this.#draw();
    const anchors = this.host.anchors?.() ?? [];
    const choices = [...anchors, { text: "the whole sentence" }].map(({ text }) => `About ${text}`);
    if (choices.join("") !== this.#about.textContent) fill(this.#about, choices.map((text) => h("option", {}, text)));
    this.#about.hidden = !anchors.length;
    refill(this.#audience, audience(subject));
    this.#unflag.hidden = !subject.flagged;
    this.#flag.hidden = subject.flagged;
  }

  /** Unfold the thread of a comment, and bring that into view. @param {number} id */
  reveal(id) {
    this.#unfolded.add(this.#drawn?.find((comment) => comment.id === id)?.parent ?? id);
    this.#draw();
    const element = this.#list.querySelector(`[data-comment="${id}"]`);
    element?.classList.add("wanted");
    element?.scrollIntoView({ block: "center" });
  }

  #draw() {
    const comments = (this.#drawn = this.#subject?.comments ?? []);
    const threads = comments
      .filter(({ parent }) => !parent)
      .map((first) => this.#thread(first, comments.filter(({ parent }) => parent === first.id)));
    const at = threads.indexOf(this.#writing);
    if (at < 0 || !this.#writing.isConnected)
      return fill(this.#list, threads.length ? threads : h("li", { class: "empty" }, "Nothing on this sentence yet."));
    for (const other of [...this.#list.children]) if (other !== this.#writing) other.remove();
    this.#writing.before(...threads.slice(0, at));
    this.#writing.after(...threads.slice(at + 1));
  }

  /** @param {Comment} first @param {Comment[]} replies */
  #thread(first, replies) {
    const { id, resolved } = first;
    const comments = [first, ...replies].map((one) => this.#comment(one));
    if (this.#answering === id && this.#writing.isConnected) {
      for (const old of this.#writing.querySelectorAll(".comment")) old.remove();
      this.#writing.prepend(...comments);
      return this.#writing;
    }
    const quiet = { class: "quiet small" };
    const toggle = button(resolved ? "Reopen" : "Resolve", () => this.#answer(id, !resolved), quiet);
    const actions =
      this.#answering === id
        ? [
            this.replyBox.element,
            button("Send", () => this.replyBox.text && this.#answer(id), { class: "primary small" }),
            toggle,
            button("Cancel", () => this.#beginAnswer(null), quiet),
          ]
        : [button("Reply", () => this.#beginAnswer(id), quiet), toggle];
    const content = [...comments, this.host.writable && h("div", { class: "answer" }, actions)];
    if (this.#answering === id) return (this.#writing = h("li", { class: first.kind }, content));
    if (!resolved) return h("li", { class: first.kind }, content);
    const ontoggle = (/** @type {ToggleEvent} */ event) => this.#unfolded[event.newState === "open" ? "add" : "delete"](id);
    const gist = h("bdi", {}, first.text || first.anchor?.text || `${first.user} ${KINDS[first.kind] ?? ""}`);
    const summary = h("summary", {}, h("span", { class: "badge ok" }, "Resolved"), " ", gist);
    return h("li", { class: "settled" }, h("details", { open: this.#unfolded.has(id), ontoggle }, summary, content));
  }

  /** @param {Comment} comment */
  #comment({ id, parent, user, time, kind, text, anchor }) {
    const { visit } = this.host;
    const place = anchor?.text && h("bdi", {}, String(anchor.text));
    const canVisit = visit && Array.isArray(anchor?.tokens);
    return h(
      "div",
      { class: parent ? "comment reply" : "comment", "data-comment": id },
      h("p", { class: "byline" }, h("strong", {}, h("bdi", {}, user)), ` ${KINDS[kind] ?? ""} · `, h("time", { datetime: time }, when(time))),
      place && h("p", { class: "anchor" }, "On ", canVisit ? button(place, () => visit(anchor), { title: "Go there" }) : place),
      text && h("p", { dir: "auto", class: "text" }, text),
    );
  }

  /** @param {number | null} id */
  #beginAnswer(id) {
    this.#answering = id;
    this.#writing.remove();
    if (id) this.replyBox.turnTo(`reply:${id}`);
    this.#draw();
    id ? this.replyBox.input.focus() : this.host.rest?.();
  }

  /** @param {number | null} parent @param {boolean} [resolved] */
  async #answer(parent, resolved) {
    const isWriting = parent === this.#answering;
    const sending = this.host.send("comments", { parent, resolved, text: isWriting ? this.replyBox.text : "" });
    this.host.rest?.();
    if (!isWriting || !(await this.replyBox.clearAfter(sending)) || parent !== this.#answering) return;
    this.#answering = null;
    this.#draw();
  }

  /** @param {"comments" | "flag"} action @param {object} more */
  #open(action, more) {
    const anchor = this.host.anchors?.()[this.#about.selectedIndex] ?? null;
    this.box.clearAfter(this.host.send(action, { text: this.box.text, anchor, ...more }));
    this.host.rest?.();
  }
}
