/** The versions side by side: of one dispute, or whole. */

import { behead, draw } from "../../platform/analysis.js";
import { button, counted, fill, h, refill, when } from "../core/view/dom.js";

/**
 * @import {DisputeOut, SideOut, VersionOut} from "../../platform/openapi.js"
 * @import {Adjudication} from "./adjudication.js"
 */

/** A drawing shrinks as far as this before the sides are put one above the other. */
const SMALLEST = 0.62;
/** To have all sides in view at once, it shrinks further. */
const TINIEST = 0.52;
/** The height of a card without its drawing. */
const FRAME = 66;

/** Scroll a whole tree to the dispute in view, with its words. @param {Element} drawing */
function centre(drawing) {
  const part = (drawing.querySelector('[data-mark="differs"]') ?? drawing).getBoundingClientRect();
  const frame = drawing.getBoundingClientRect();
  drawing.scrollBy((part.left + part.right - frame.left - frame.right) / 2, part.top - frame.top - frame.height / 4);
}

export class VersionsPanel {
  id = "versions";
  title = "Versions";
  /** Whether whole sentences are shown. */
  whole = false;
  #steps = h("div", { class: "steps", role: "group", "aria-label": "Differences" });
  #head = h("header");
  #subject = h("h2", { "aria-live": "polite" });
  #sides = h("div", { class: "sides" });
  #verdict = h("p", { class: "verdict hint", role: "status" });
  #overview = h("div", { class: "overview" });
  #foot = h("footer");
  element = h("div", { class: "versions" }, this.#head, this.#subject, this.#sides, this.#foot);
  /** What the sides were drawn from. @type {unknown[]} */
  #drawn = [];
  /** @type {{element: HTMLElement, versions: number[], state: HTMLElement}[]} */
  #cards = [];

  /** @param {Adjudication} adjudication @param {string} digit what is held with a version's number */
  constructor(adjudication, digit) {
    this.digit = digit;
    this.adjudication = adjudication;
  }

  update() {
    const { review, current, open, disputes, standings } = this.adjudication;
    if (!review) return;
    const whole = this.whole || !disputes.length;
    const source = [review, current, whole];
    if (source.some((value, n) => value !== this.#drawn[n])) this.#build(whole);
    this.#drawn = source;
    for (const list of [this.#steps, this.#overview]) {
      [...list.children].forEach((step, n) => {
        step.classList.toggle("decided", !open.includes(n));
        step.setAttribute("aria-current", n === current ? "step" : "false");
      });
    }
    for (const { element, versions, state } of this.#cards) {
      const followed = standings[current]?.follows.includes(versions[0]) ?? false;
      const chosen = followed && !open.includes(current);
      element.classList.toggle("followed", followed);
      element.classList.toggle("chosen", chosen);
      state.className = chosen ? "badge ok" : "badge";
      state.textContent = chosen ? "Chosen" : "In the draft";
      state.hidden = !followed;
    }
    refill(this.#verdict, this.#remarks());
  }

  #remarks() {
    const { review, current, open, disputes, standings, shell } = this.adjudication;
    const isWaiting = shell.queue.item?.status === "review";
    const own = standings[current]?.follows.length === 0;
    const said = [
      own && (isWaiting ? "The draft differs from every version here." : "The result differs from every version here."),
      isWaiting && shell.editable && !open.length && disputes.length > 0 && "All is decided: accept the sentence.",
      !disputes.length && (review?.versions.length === 1 ? "There is only one version." : "There is nothing to decide."),
    ];
    return said.filter(Boolean).join(" ");
  }

  /** @param {boolean} whole */
  #build(whole) {
    const { review, current, disputes, shell } = this.adjudication;
    const { keymap } = shell;
    const dispute = disputes[current];
    const choose = (/** @type {number} */ n) => () => (shell.rest(), this.adjudication.go(n));
    fill(
      this.#steps,
      disputes.map(({ title, subject }, n) => button(n + 1, choose(n), { title: `${title} ${subject}` })),
    );
    const line = (/** @type {DisputeOut} */ { title, subject, sides }, /** @type {number} */ n) => [
      h("span", {}, n + 1),
      h("span", {}, `${title} `, h("bdi", { class: "muted" }, subject)),
      h("bdi", {}, [...new Set(sides.map(({ text }) => text))].join("  /  ")),
    ];
    const lines = disputes.map((one, n) => button(line(one, n), choose(n), { class: "quiet", tabindex: -1 }));
    fill(this.#overview, lines.length > 1 && lines);
    fill(
      this.#head,
      dispute && [this.#steps, keymap.button("dispute-back", "Previous"), keymap.button("dispute", "Next")],
    );
    fill(
      this.#subject,
      dispute
        ? [dispute.title, h("bdi", { class: "muted", title: dispute.subject }, dispute.subject)]
        : review && review.versions.length > 1
          ? "The versions are identical"
          : "One version",
    );
    const waiting = shell.queue.onward === "review" && review?.waiting;
    fill(
      this.#foot,
      dispute && shell.writable && keymap.button("keep", "Keep the draft"),
      dispute && keymap.button("whole-versions", whole ? "This difference" : "Whole sentence"),
      h("span", { class: "muted far" }, waiting ? `${counted(waiting, "sentence")} waiting` : ""),
      keymap.can("send-back") && keymap.button("send-back", "Send back"),
    );
    this.element.classList.toggle("whole", whole);
    this.#cards = this.#groups(whole).map((versions) => this.#card(versions, whole));
    fill(
      this.#sides,
      this.#cards.map(({ element }) => element),
      this.#verdict,
      this.#overview,
    );
    this.#sides.scrollTop = 0;
    this.#steps.children[current]?.scrollIntoView({ block: "nearest" });
    this.#fit(whole);
  }

  /** Share the panel's height among the rows of cards, and bring the dispute into view in each. @param {boolean} whole */
  #fit(whole) {
    const rows = new Set(this.#cards.map(({ element }) => element.offsetTop)).size;
    for (const { element } of this.#cards) {
      const picture = element.querySelector("svg");
      const least = whole ? 0 : Number(picture?.getAttribute("height")) * TINIEST;
      const caption = element.querySelector("p")?.offsetHeight ?? 0;
      element.style.setProperty("--room", `${Math.max(least, this.#sides.clientHeight / rows - FRAME - caption)}px`);
      if (picture) picture.style.minWidth = `${Number(picture.getAttribute("width")) * (whole ? SMALLEST : TINIEST)}px`;
      if (picture && whole) requestAnimationFrame(() => centre(/** @type {Element} */ (picture.parentElement)));
    }
  }

  /** Versions that would look the same share a card. @param {boolean} whole */
  #groups(whole) {
    const { review, disputes, current } = this.adjudication;
    const shown = whole ? disputes : [disputes[current]];
    const look = (/** @type {number} */ n) => String(shown.map(({ sides }) => sides[n].like));
    /** @type {Map<string, number[]>} */
    const groups = new Map();
    for (const n of review?.versions.keys() ?? []) groups.set(look(n), [...(groups.get(look(n)) ?? []), n]);
    return [...groups.values()];
  }

  /** @param {number[]} versions @param {boolean} whole */
  #card(versions, whole) {
    const { review, disputes, current, shell } = this.adjudication;
    const [n] = versions;
    const authors = /** @type {VersionOut[]} */ (versions.map((one) => review?.versions[one]));
    /** @type {SideOut | undefined} */
    const side = disputes[current]?.sides[n];
    const state = h("span", { hidden: true });
    const drawing = h("div");
    const title = authors.map(({ user, time }) => `${user}, ${when(time)}`).join("\n");
    const take = side && shell.keymap.button("take-version", "Take", { class: "command outlined far" }, this.digit + (n + 1));
    const element = h(
      "section",
      { class: "side", "data-version": n },
      h("header", {}, h("strong", { title }, authors.map(({ user }) => user).join(", ")), state, take),
      side && !whole && (!side.excerpt_marks.length || side.text.length < 40) && h("p", { dir: "auto" }, side.text),
      drawing,
    );
    if (whole || !side) {
      const others = disputes.flatMap(({ sides }) => sides[n].marks);
      draw(drawing, authors[0].analysis, { doubt: others, differs: side?.marks ?? [] });
    } else if (Object.keys(side.excerpt).length) {
      draw(drawing, side.excerpt, { differs: side.excerpt_marks });
      const picture = drawing.querySelector("svg");
      if (picture) behead(picture);
      const needs = Number(picture?.getAttribute("width")) * SMALLEST;
      element.style.setProperty("--needs", `${Math.max(230, needs + 20)}px`);
    }
    return { element, versions, state };
  }
}
