/** Tabs beside the editor. Only the panel in view is kept up to date. */

import { button, fill, h, refill } from "../view/dom.js";
import { Signal } from "../state/signal.js";

/**
 * @typedef {object} Panel
 * @property {string} id
 * @property {string} title
 * @property {HTMLElement} element
 * @property {() => void} update
 * @property {() => void} [focus]
 * @property {() => void} [leave]
 * @property {() => number} [count] shown on its tab
 * @property {() => boolean} [isUrgent] whether it is to be shown when a sentence opens
 */

export class Sidebar {
  /** @type {Signal<Panel>} */
  switched = new Signal();
  /** @type {Panel[]} */
  panels = [];
  /** @type {HTMLButtonElement[]} */
  tabs = [];
  active = this.panels[0];
  #frame = 0;
  #putAway = false;
  /** @type {Panel | null} */
  #leading = null;

  /** @param {HTMLElement} element @param {() => void} rest gives the focus back to the editor */
  constructor(element, rest) {
    this.element = element;
    this.rest = rest;
    this.body = h("div", { id: "panel", role: "tabpanel", tabindex: "0" });
    fill(element, h("div", { role: "tablist", "aria-label": "Panels", onkeydown: this.#arrow }), this.body);
    this.body.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && rest());
  }

  /** @param {Panel[]} panels */
  furnish(panels) {
    this.panels = panels;
    this.tabs = panels.map(this.#tab);
    fill(/** @type {Element} */ (this.element.firstElementChild), this.tabs);
    if (!panels.includes(this.active)) this.active = panels[0];
    this.#mount();
  }

  /** Whether a panel is in view. @param {string} id */
  shows(id) {
    return this.active.id === id && !this.element.hidden;
  }

  /** @param {string} id @param {boolean} focus whether the keys go to the panel, if it takes any, or to the editor */
  show(id, focus = true) {
    const panel = this.panels.find((other) => other.id === id) ?? this.active;
    const fresh = panel !== this.active || this.element.hidden;
    this.element.hidden = false;
    if (fresh) {
      this.active.leave?.();
      this.active = panel;
      this.#mount();
      this.switched.send(panel);
    }
    panel.update();
    if (focus) panel.focus ? panel.focus() : this.rest();
  }

  /** Put a panel before all others, and show it; or, with null, take it away again. @param {Panel | null} panel */
  lead(panel) {
    if (!panel && !this.#leading) return;
    this.furnish([...(panel ? [panel] : []), ...this.panels.filter((other) => other !== this.#leading)]);
    this.#leading = panel;
    this.show(this.panels[0].id, false);
    if (!panel) this.element.hidden = this.#putAway;
  }

  /** Return to the first panel, and to the editor. A sidebar that was put away is put away again. */
  home() {
    this.show(this.panels[0].id);
    this.element.hidden = this.#putAway;
  }

  showUrgent() {
    const urgent = this.panels.find((panel) => panel.isUrgent?.());
    if (urgent) this.show(urgent.id, false);
  }

  /** @returns {boolean} whether it is open now */
  toggle() {
    const open = Boolean(this.element.hidden);
    if (open) this.show(this.active.id, false);
    else if (this.element.contains(document.activeElement)) this.rest();
    this.element.hidden = this.#putAway = !open;
    if (!open) this.active.leave?.();
    return open;
  }

  /** Update the panel once, however many changes come before the next frame. */
  refresh() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (!this.element.hidden) this.active.update();
      this.panels.forEach(({ title }, n) => {
        const count = this.panels[n].count?.();
        refill(this.tabs[n], title, count ? h("span", { class: "tab-count" }, count) : null);
      });
    });
  }

  /** @param {Panel} panel @returns {HTMLButtonElement} */
  #tab = ({ id, title }) =>
    button(title, (event) => this.show(id, event.detail > 0), {
      role: "tab",
      id: `tab-${id}`,
      "aria-controls": "panel",
      class: "tab",
    });

  /** @param {KeyboardEvent} event */
  #arrow = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const next = (this.panels.indexOf(this.active) + by + this.panels.length) % this.panels.length;
    this.show(this.panels[next].id, false);
    this.tabs[next].focus();
  };

  #mount() {
    this.tabs.forEach((tab, n) => {
      tab.setAttribute("aria-selected", String(this.panels[n] === this.active));
      tab.tabIndex = this.panels[n] === this.active ? 0 : -1;
    });
    this.body.setAttribute("aria-labelledby", `tab-${this.active.id}`);
    this.element.dataset.panel = this.active.id;
    if (this.body.firstChild !== this.active.element) fill(this.body, this.active.element);
  }
}
