/** Whether the person can have seen what is on the screen. */

import { typeahead } from "./typeahead.js";

/** Two presses within so many milliseconds are one double click, or one bouncing key. */
export const DOUBLE = 500;
/** Nobody reacts sooner to what appears, so an earlier key was meant for what was there before. */
const REACTION = 250;

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Glance {
  #turn = 0;

  /** @param {HTMLElement} page shows the state as `data-unseen` */
  constructor(page) {
    this.page = page;
  }

  get unseen() {
    return this.page.hasAttribute("data-unseen");
  }

  /** Something new is to be shown. @param {Promise<boolean> | true} shown whether it came */
  async expect(shown) {
    const turn = ++this.#turn;
    const double = sleep(DOUBLE);
    this.page.toggleAttribute("data-unseen", true);
    if (await shown) {
      await Promise.all([double, new Promise(requestAnimationFrame).then(() => sleep(REACTION))]);
      // A key that was pressed too early stays so, however late it is played.
      await typeahead.caughtUp();
    }
    if (turn === this.#turn) this.see();
  }

  /** Whoever works on it has seen it. */
  see() {
    this.page.toggleAttribute("data-unseen", false);
  }
}
