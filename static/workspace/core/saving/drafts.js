/** Keeps one item's draft: in the browser at once, and on the server soon after. */

import { apiError } from "./api.js";
import { equal } from "../state/patch.js";
import { Signal } from "../state/signal.js";

/**
 * @import {OpenedItem} from "../../../platform/openapi.js"
 * @import {Api} from "./api.js"
 * @import {Storage} from "./storage.js"
 * @typedef {"untouched" | "saving" | "saved" | "offline" | "signed_out" | "draft_conflict" | "stale" | "revised" |
 * "failed"} SaveState
 */

const DELAY = 400;
const RETRY = 3000;

export class DraftKeeper {
  /** @type {Signal} */
  changed = new Signal();
  /** @type {SaveState} */
  state = "untouched";
  /** What the server said when the state is a conflict or a failure. @type {{message: string, detail: any, code?: string} | null} */
  problem = null;
  /** Whether the browser holds what the server lacks. */
  backedUp = true;
  #unsent = false;
  #timer = 0;
  /** @type {Promise<void>} */
  #turn = Promise.resolve();

  /** @param {Api} api @param {Storage} storage @param {OpenedItem} item @param {import("./log.js").EventLog} log */
  constructor(api, storage, item, log) {
    const { tab } = log;
    this.log = log;
    this.api = api;
    this.storage = storage;
    this.tab = tab;
    this.path = /** @type {const} */ (`/items/${item.id}/draft`);
    this.key = `draft:${item.id}`;
    const local = storage.get(this.key);
    const kept = local ?? item.draft;
    /** The editor's own data, or null if nothing was changed yet. */
    this.data = kept?.data ?? null;
    /** @type {number | null} */
    this.base = kept ? kept.base : (item.revision?.id ?? null);
    /** The latest change to many sentences that `data` has been through. @type {number | null} */
    this.change = local ? (local.change ?? null) : item.change;
    /** @type {number} */
    this.serial = kept?.serial ?? 0;
    /** The mark of the copy that an earlier page left, whose last save may have arrived unanswered. */
    this.inherited = local?.data?.mark ?? "";
    /** Whether `data` is newer than what the server knew when it sent the item. */
    this.recovered = Boolean(local);
    if (local) this.#keep(local.data);
    else if (item.draft) this.state = "saved";
    if (!local && item.draft?.stale) this.#report("stale", { message: "", detail: { revision: item.revision } });
  }

  get unsent() {
    return this.#unsent;
  }

  /** Each state of a draft gets a mark, which names its page and sorts by age. @param {object} data */
  store(data) {
    this.#keep({ ...data, mark: this.log.stamp().id });
  }

  /** @param {unknown} data */
  #keep(data) {
    this.data = data;
    this.#unsent = true;
    this.backUp();
    if (this.state === "untouched" || this.state === "saved") this.#report("saving");
    this.#schedule(DELAY);
  }

  /** Resolves when the server has the draft, or has failed to take it. */
  flush() {
    clearTimeout(this.#timer);
    return (this.#turn = this.#turn.then(() => this.#send()));
  }

  /** Send nothing more for now; resolves when no request is under way. */
  async pause() {
    await this.#turn;
    clearTimeout(this.#timer);
  }

  /** What the pause was for has failed, and the server may or may not have the draft any more. */
  resume() {
    if (this.data) this.#keep(this.data);
  }

  /** The work is accepted or given up. */
  forget() {
    clearTimeout(this.#timer);
    this.#unsent = false;
    // The copy may be that of another tab, which the server does not have.
    if (this.storage.get(this.key)?.data?.mark === this.data?.mark) this.storage.remove(this.key);
  }

  /** Settle a conflict in favour of this draft. */
  insist() {
    const { draft, revision } = this.problem?.detail ?? {};
    if (draft) this.serial = draft.serial;
    if (revision) this.base = revision.id;
    this.#unsent = this.data !== null;
    this.backUp();
    this.#report(this.#unsent ? "saving" : "untouched");
    return this.flush();
  }

  /** @param {import("./api.js").ApiError} error */
  fail(error) {
    const known = ["signed_out", "draft_conflict", "stale", "revised"].includes(error.code);
    this.#report(known ? /** @type {SaveState} */ (error.code) : error.passing ? "offline" : "failed", error);
  }

  /** Tabs share one copy, so a tab renews its own before it closes. */
  backUp() {
    const { base, serial, change, data } = this;
    if (this.#unsent) this.backedUp = this.storage.set(this.key, { base, serial, change, data });
  }

  /** Whether a draft on the server is only this one, or an earlier state of it. @param {any} data */
  #descendsFrom(data) {
    const { mark = "" } = data;
    const isOlder = mark !== "" && mark.split("-")[0] === this.inherited.split("-")[0] && mark <= this.inherited;
    return isOlder || equal(data, this.data);
  }

  /** @param {number} delay */
  #schedule(delay) {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.flush(), delay);
  }

  /** @returns {Promise<void>} */
  async #send() {
    if (!this.#unsent || this.state === "draft_conflict") return;
    const { base, serial, change, data, tab } = this;
    try {
      const answer = await this.log.along((events) =>
        this.api.call("PUT", this.path, { base, serial, change, tab, data, events }, { background: true }),
      );
      this.serial = answer.serial;
    } catch (caught) {
      const error = apiError(caught);
      if (error.code === "draft_conflict" && this.#descendsFrom(error.detail.draft.data)) {
        this.serial = error.detail.draft.serial;
        return this.#send();
      }
      // The server has then stored the draft as the change left it.
      if (error.code === "revised" && this.data === data) this.forget();
      this.fail(error);
      return void (error.passing && this.#schedule(RETRY));
    }
    if (!this.#unsent) return;
    if (this.data === data) this.forget();
    else this.backUp();
    this.#report(this.#unsent ? "saving" : "saved");
  }

  /** @param {SaveState} state @param {{message: string, detail: any} | null} problem */
  #report(state, problem = null) {
    this.state = state;
    this.problem = problem;
    this.changed.send();
  }
}
