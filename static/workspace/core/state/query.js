/** A question to the server that follows the state: only the latest counts, and it outlasts an outage. */

import { apiError } from "../saving/api.js";

/** @import {ApiError} from "../saving/api.js" */

const RETRY = 2000;

/**
 * One request is under way at a time, and the next is for whatever has been asked by then.
 * @template Answer
 */
export class Query {
  /** Whether the first answer to the latest question is still to come. */
  pending = false;
  /** Resolves when no request is under way. @type {Promise<void>} */
  settled = Promise.resolve();
  /** @type {((retried: boolean) => Promise<Answer>) | null} */
  #request = null;
  /** @type {unknown[]} */
  #basis = [];
  #running = false;
  #timer = 0;

  /**
   * @param {(answer: Answer | null, error: ApiError | null) => void} receive
   * @param {number} delay the milliseconds to wait before asking, in case the question changes
   */
  constructor(receive, delay = 0) {
    this.receive = receive;
    this.delay = delay;
    addEventListener("online", () => this.retry());
  }

  /** @param {(retried: boolean) => Promise<Answer>} request */
  ask(request) {
    this.#request = request;
    this.pending = true;
    this.#start();
  }

  /**
   * Ask, unless the latest question had the same basis.
   * @param {unknown[]} basis @param {() => Promise<Answer>} request
   * @returns {boolean} whether it was asked
   */
  follow(basis, request) {
    if (basis.every((part, n) => part === this.#basis[n])) return false;
    this.#basis = basis;
    this.ask(request);
    return true;
  }

  /** Ask at once what has failed, and was to be asked later. */
  retry() {
    if (this.#request) this.#start();
  }

  /** No answer is wanted any more. */
  drop() {
    this.#request = null;
    this.#basis = [];
    this.pending = false;
  }

  #start() {
    if (!this.#running) this.settled = this.#run();
  }

  async #run() {
    this.#running = true;
    try {
      do {
        // Steps that are taken together make one question.
        await (this.delay && new Promise((resolve) => setTimeout(resolve, this.delay)));
        if (this.#request) await this.#send(this.#request);
      } while (this.pending);
    } finally {
      this.#running = false;
    }
  }

  /** @param {(retried: boolean) => Promise<Answer>} request */
  async #send(request) {
    clearTimeout(this.#timer);
    let [answer, error] = /** @type {[Answer | null, ApiError | null]} */ ([null, null]);
    try {
      answer = await request(!this.pending);
    } catch (caught) {
      error = apiError(caught);
    }
    if (request !== this.#request) return;
    this.pending = false;
    if (error?.passing) this.#timer = window.setTimeout(() => this.retry(), RETRY);
    else this.#request = null;
    this.receive(answer, error);
  }
}
