/** Going through the disputes between a sentence's versions, in any editor. No DOM here. */

import { Query } from "../core/state/query.js";
import { Signal } from "../core/state/signal.js";

/** @import {ReviewOut, Standing} from "../../platform/openapi.js" */

/**
 * What an editor must offer.
 * @typedef {object} Host
 * @property {import("../core/state/editor.js").Editor<any, any, any, any>} editor
 * @property {() => object} draft what is on the screen
 * @property {() => boolean} completes whether the model is to fill in what is still open
 * @property {(places: string[]) => void} go moves the cursor
 * @property {(open: string[][], current: string[]) => void} mark
 * @property {(places: string[], step: any) => boolean} isAt whether the step was taken at one of them
 */

export class Adjudication {
  /** The number of the dispute in view. */
  current = 0;
  /** How the draft stands in each dispute. It may lag behind the draft. @type {Standing[]} */
  standings = [];
  /** @type {Signal} */
  changed = new Signal();
  /** @type {Query<{standings: Standing[]}>} */
  #comparing = new Query((answer) => {
    this.standings = answer?.standings ?? this.standings;
    this.changed.send();
  });

  /** @param {import("../core/shell.js").Shell} shell @param {Host} host */
  constructor(shell, host) {
    this.shell = shell;
    this.host = host;
    shell.queue.opened.on(() => this.#comparing.drop());
    host.editor.changed.on(({ cause, step, patch, unasked }) => {
      if (step && !unasked && step.type !== "take" && patch?.length) this.#noteEdit(step);
      if (this.disputes.length && cause !== "display") this.#comparing.ask(() => this.#ask("compare", {}, true));
      if (cause === "load") this.#begin();
      this.changed.send();
    });
  }

  /** @returns {ReviewOut | null} */
  get review() {
    return this.shell.queue.item?.review ?? null;
  }

  get disputes() {
    return this.review?.disputes ?? [];
  }

  /** The disputes that are still to be decided. Each decision is noted on its step, so undo takes it back. */
  get open() {
    if (this.shell.queue.item?.status !== "review") return [];
    const decided = new Set(this.host.editor.steps.flatMap((entry) => entry.decides ?? []));
    return [...this.disputes.keys()].filter((n) => !decided.has(this.#name(n)));
  }

  /** @param {number} number */
  go(number) {
    this.current = number;
    this.shell.log.record("select", { dispute: number, input: this.shell.keymap.input });
    this.host.go(this.standings[number]?.places ?? []);
    this.changed.send();
  }

  /** @param {number} by 1 or -1 */
  step(by) {
    this.go((this.current + by + this.disputes.length) % this.disputes.length);
  }

  /**
   * Settle the current dispute, and go to the next that is open.
   * @param {number | null} version null keeps what the draft has
   * @param {boolean} rest whether to settle all that are open
   */
  async take(version, rest = false) {
    const { host, shell } = this;
    const disputes = rest && this.open.length ? this.open : rest ? [...this.disputes.keys()] : [this.current];
    await shell.wait(async () => {
      const { view } = await this.#ask("take", { disputes, version, complete: host.completes() }, false);
      const decides = disputes.map((n) => this.#name(n));
      host.editor.adopt(view, { step: { type: "take", disputes, version }, decides });
      this.current = this.open.find((n) => n > this.current) ?? this.open[0] ?? this.current;
      await this.#arrive();
    });
  }

  /** Go to the current dispute as soon as its places are known. The keys have to wait for that. */
  async #arrive() {
    await this.#comparing.settled;
    this.host.go(this.standings[this.current]?.places ?? []);
    this.changed.send();
  }

  /** A decision made about other versions than today's does not count. @param {number} number */
  #name(number) {
    return `${this.review?.versions.map(({ id }) => id)}:${number}`;
  }

  /** An edit made at a dispute decides it. @param {{type: string}} step */
  #noteEdit(step) {
    const edited = [this.current, ...this.open].find((n) => this.host.isAt(this.standings[n]?.places ?? [], step));
    if (edited === undefined) return;
    this.current = edited;
    this.host.editor.decide([this.#name(edited)]);
  }

  /** An address may end in a version's id and one of its places, such as #12:n5. */
  #begin() {
    const [id, place] = location.hash.slice(1).split(/:|%3A/);
    const side = this.review?.versions.findIndex((version) => String(version.id) === id) ?? -1;
    const isMeant = (/** @type {string} */ mark) => [place, place?.split(".")[0]].includes(mark.split(":")[0]);
    const meant = this.disputes.findIndex(({ sides }) => sides[side]?.marks.some(isMeant));
    this.standings = [];
    this.current = meant >= 0 ? meant : (this.open[0] ?? 0);
    if (this.disputes.length) this.shell.wait(() => this.#arrive());
  }

  /** @template {string} Action @param {Action} action @param {object} body @param {boolean} background */
  #ask(action, body, background) {
    const { api, queue } = this.shell;
    const sent = { draft: this.host.draft(), versions: this.review?.versions.map(({ id }) => id), ...body };
    return api.call("POST", `/items/${queue.item?.id}/versions/${action}`, sent, { background });
  }
}
