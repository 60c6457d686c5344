/** The project's guidelines, beside the editor. */

import { fill, h } from "../view/dom.js";
import { Query } from "../state/query.js";

/** @import {Guidelines as Shown} from "../../../platform/openapi.js" */

const FRESH_FOR = 60_000;

export class GuidelinesPanel {
  id = "guidelines";
  title = "Guidelines";
  #text = h("div", { class: "prose" }, h("p", { class: "empty" }, "Loading…"));
  #search = h("input", { type: "search", dir: "auto", placeholder: "Find", "aria-label": "Find in the guidelines" });
  #contents = h("select", { "aria-label": "Go to a section" });
  #tools = h("div", { class: "guide-tools", hidden: true }, this.#search, this.#contents);
  #nothing = h("p", { class: "empty", hidden: true }, "No section has these words.");
  /** @type {Query<Shown>} */
  #query = new Query((guidelines) => {
    if (guidelines && guidelines.version !== this.#version) this.#show(guidelines);
    if (this.#version < 0) fill(this.#text, h("p", { class: "empty" }, "The guidelines could not be loaded."));
  });
  #version = -1;
  #scrolled = 0;

  /** @param {import("../saving/queue.js").Queue} queue */
  constructor(queue) {
    this.api = queue.api;
    const whole = h("a", { href: queue.pageOf("guidelines"), target: "_blank" }, "Open on a page of their own");
    this.element = h("div", { class: "stack" }, this.#tools, this.#text, this.#nothing, h("p", { class: "hint" }, whole));
    this.#search.addEventListener("input", () => this.#filter());
    this.#contents.addEventListener("change", () => this.#goTo(this.#contents.value));
    // Following such a link would add to the browser's history, and so open the sentence again.
    this.#text.addEventListener("click", (event) => {
      const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
      if (!link) return;
      event.preventDefault();
      this.#goTo(link.getAttribute("href")?.slice(1) ?? "");
    });
  }

  focus() {
    (this.#tools.hidden ? this.element.parentElement : this.#search)?.focus({ preventScroll: true });
  }

  leave() {
    this.#scrolled = this.element.parentElement?.scrollTop ?? 0;
  }

  update() {
    if (this.#scrolled) this.element.parentElement?.scrollTo(0, this.#scrolled);
    this.#scrolled = 0;
    const ask = () => this.api.call("GET", "/guidelines", undefined, { background: true });
    this.#query.follow([Math.floor(performance.now() / FRESH_FOR)], ask);
  }

  /** @param {Shown} guidelines */
  #show({ version, html, headings }) {
    this.#version = version;
    // The server has made this from Markdown, with no raw HTML.
    this.#text.innerHTML = html;
    if (!html) fill(this.#text, h("p", { class: "empty" }, "This project has no guidelines yet. A manager can write them."));
    const options = headings.map(({ level, title, anchor }) => h("option", { value: anchor }, "\u2003".repeat(level - 1) + title));
    fill(this.#contents, h("option", { value: "" }, "Contents"), options);
    this.#tools.hidden = !headings.length;
    this.#filter();
  }

  /** Keep the sections that have all the words. */
  #filter() {
    const words = this.#search.value.normalize().toLowerCase().split(/\s+/);
    /** @type {HTMLElement[][]} */
    const sections = [[]];
    for (const block of /** @type {HTMLCollectionOf<HTMLElement>} */ (this.#text.children)) {
      if (block instanceof HTMLHeadingElement) sections.push([]);
      sections.at(-1)?.push(block);
    }
    for (const blocks of sections) {
      const text = blocks.map((block) => block.textContent).join(" ").normalize().toLowerCase();
      const isFound = words.every((word) => text.includes(word));
      for (const block of blocks) block.hidden = !isFound;
    }
    this.#nothing.hidden = sections.flat().some((block) => !block.hidden);
  }

  /** @param {string} anchor */
  #goTo(anchor) {
    this.#search.value = this.#contents.value = "";
    this.#filter();
    document.getElementById(anchor)?.scrollIntoView();
  }
}
