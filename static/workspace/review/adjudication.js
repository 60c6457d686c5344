/** Going through the disputes between a sentence's versions, in any editor. No DOM here. */

import { apiError } from "../core/api.js";
import { Signal } from "../core/signal.js";

/**
 * @typedef {{text: string, marks: string[], excerpt: object, excerpt_marks: string[], like: number}} Side `like` is
 * the first version that has the same there
 * @typedef {{title: string, subject: string, sides: Side[]}} Dispute
 * @typedef {{id: number, user: string, user_id: number | null, time: string, analysis: object}} Version
 * @typedef {{versions: Version[], disputes: Dispute[], waiting: number}} Review
 * @typedef {{follows: number[], places: string[]}} Standing
 */
/**
 * What an editor must offer.
 * @typedef {object} Host
 * @property {{history: import("../core/history.js").History<any>, changed: Signal<any>}} editor
 * @property {() => object} draft what is on the screen
 * @property {() => boolean} completes whether the model is to fill in what is still open
 * @property {(answer: any, step: {type: string} & Record<string, unknown>) => void} adopt makes a step of the server's answer, even an empty one
 * @property {(places: string[]) => void} go moves the cursor
 * @property {(open: string[][], current: string[]) => void} mark
 * @property {(places: string[]) => boolean} isAt whether the cursor is on one of them
 * @property {(action: () => unknown) => unknown} settled does something once all typing is in the draft
 */

export class Adjudication {
  /** The number of the dispute in view. */
  current = 0;
  /** How the draft stands in each dispute. It may lag behind the draft. @type {Standing[]} */
  standings = [];
  /** @type {Signal} */
  changed = new Signal();
  /** Keys are carried out in the order in which they came, however slow the server is. @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #ticket = 0;
  #taking = false;
  /** Whether the cursor is to go to the current dispute once its places are known. */
  #following = false;

  /** @param {import("../core/shell.js").Shell} shell @param {Host} host */
  constructor(shell, host) {
    this.shell = shell;
    this.host = host;
    host.editor.changed.on(({ cause }) => {
      if (cause === "load") this.#begin();
      else if (cause === "step" || (cause === "rewrite" && !this.#taking)) this.#noteEdit();
      if (this.review && cause !== "preview") this.#compare();
      this.changed.send();
    });
  }

  /** @returns {Review | null} */
  get review() {
    return this.shell.queue.item?.review ?? null;
  }

  get disputes() {
    return this.review?.disputes ?? [];
  }

  /** The disputes that are still to be decided. Each decision is noted on its step, so undo takes it back. */
  get open() {
    if (this.shell.queue.item?.status !== "review") return [];
    const decided = new Set(this.host.editor.history.entries.done.flatMap((entry) => entry.decides ?? []));
    return [...this.disputes.keys()].filter((n) => !decided.has(this.#name(n)));
  }

  /** @template T @param {() => T} action @returns {Promise<Awaited<T> | undefined>} */
  inTurn(action) {
    const { item } = this.shell.queue;
    const result = this.#turn.then(() => (this.shell.queue.item === item ? action() : undefined));
    this.#turn = result.catch(() => {});
    return /** @type {any} */ (result);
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
    return this.inTurn(() => this.go((this.current + by + this.disputes.length) % this.disputes.length));
  }

  /**
   * Settle the current dispute, and go to the next that is open.
   * @param {number | null} version null keeps what the draft has
   * @param {boolean} rest whether to settle all that are open
   */
  take(version, rest = false) {
    return this.inTurn(async () => {
      const { host, shell } = this;
      const disputes = rest && this.open.length ? this.open : rest ? [...this.disputes.keys()] : [this.current];
      const { history } = host.editor;
      let answer, last;
      do {
        last = history.entries.done.at(-1);
        answer = await this.#ask("take", { disputes, version, complete: host.completes() }, false);
      } while (history === host.editor.history && last !== history.entries.done.at(-1));
      if (history !== host.editor.history || !shell.editable) return;
      this.#taking = true;
      host.adopt(answer, { type: "take", disputes, version });
      this.#taking = false;
      this.#decide(disputes);
      this.current = this.open.find((n) => n > this.current) ?? this.open[0] ?? this.current;
      host.go(this.standings[this.current]?.places ?? []);
      this.#following = true;
      this.changed.send();
    });
  }

  /** A decision made about other versions than today's does not count. @param {number} number */
  #name(number) {
    return `${this.review?.versions.map(({ id }) => id)}:${number}`;
  }

  /** @param {number[]} numbers */
  #decide(numbers) {
    const { history } = this.host.editor;
    const last = history.entries.done.at(-1);
    if (!last) return;
    last.decides = [...new Set([...(last.decides ?? []), ...numbers.map((n) => this.#name(n))])];
    this.shell.queue.draft?.store({ ...history.present, history: history.entries });
  }

  /** An edit made at a dispute decides it. */
  #noteEdit() {
    const edited = [this.current, ...this.open].find((n) => this.host.isAt(this.standings[n]?.places ?? []));
    if (edited === undefined) return;
    this.current = edited;
    this.#decide([edited]);
  }

  /** An address may end in a version's id and one of its places, such as #12:n5. */
  #begin() {
    const [id, place] = location.hash.slice(1).split(/:|%3A/);
    const side = this.review?.versions.findIndex((version) => String(version.id) === id) ?? -1;
    const isMeant = (/** @type {string} */ mark) => [place, place?.split(".")[0]].includes(mark.split(":")[0]);
    const meant = this.disputes.findIndex(({ sides }) => sides[side]?.marks.some(isMeant));
    this.standings = [];
    this.current = meant >= 0 ? meant : (this.open[0] ?? 0);
    this.#following = true;
  }

  /** @param {string} action @param {object} body @param {boolean} background */
  #ask(action, body, background) {
    const { api, queue } = this.shell;
    const sent = { draft: this.host.draft(), versions: this.review?.versions.map(({ id }) => id), ...body };
    return api.call("POST", `/items/${queue.item?.id}/versions/${action}`, sent, { background });
  }

  async #compare() {
    const ticket = ++this.#ticket;
    const answer = this.disputes.length > 0 && (await this.#ask("compare", {}, true).catch(apiError));
    if (ticket !== this.#ticket || !answer.standings) return;
    this.standings = answer.standings;
    if (this.#following) this.host.go(this.standings[this.current]?.places ?? []);
    this.#following = false;
    this.changed.send();
  }
}
