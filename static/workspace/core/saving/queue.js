/** Which item is open, and the ways to leave it: accept, skip, or go to another. */

import { apiError } from "./api.js";
import { DraftKeeper } from "./drafts.js";
import { equal } from "../state/patch.js";
import { Signal } from "../state/signal.js";
import { WorkList } from "./work-list.js";

/**
 * @import {OpenedItem, Served} from "../../../platform/openapi.js"
 * @import {Api} from "./api.js"
 * @import {EventLog, Stamp} from "./log.js"
 * @import {Storage} from "./storage.js"
 */

export class Queue {
  /** Null when nothing is left to do. @type {OpenedItem | null} */
  item = null;
  /** @type {DraftKeeper | null} */
  draft = null;
  /** Whether the open item is being left. It takes no edits meanwhile. */
  busy = false;
  /** What follows an accept or a skip: the next of the queue, the text or the review. @type {true | "text" | "review"} */
  onward = true;
  /** The search or the batch of hits that the address names. It goes before `onward`. @type {WorkList | null} */
  list = null;
  /** The items that were left in this tab, the latest last. @type {number[]} */
  trail = [];
  /** Why the last attempt to leave failed. @type {import("./api.js").ApiError | null} */
  refusal = null;
  /** The item whose accept got no answer, while it stays open. @type {number | null} */
  unaccepted = null;
  /** How many actions the server has taken. */
  acts = 0;
  /** @type {Signal} */
  opened = new Signal();
  /** Saving, flags or `busy` changed. @type {Signal} */
  changed = new Signal();
  /** @type {Signal<import("./api.js").ApiError>} */
  failed = new Signal();
  /** @type {{what: string, stamp: Stamp} | null} */
  #attempt = null;

  /**
   * @param {Api} api
   * @param {EventLog} log
   * @param {Storage} storage
   * @param {string} address the page's path, without an item
   * @param {(go: () => Promise<boolean>, keeps: boolean) => Promise<boolean>} leave does what the page has to around
   * `go`, or refuses; `keeps` is false if the draft is being given up
   */
  constructor(api, log, storage, address, leave) {
    this.leave = leave;
    this.api = api;
    this.log = log;
    this.storage = storage;
    this.address = address;
    addEventListener("popstate", () => this.openAddress());
    addEventListener("online", () => this.busy || this.draft?.flush());
    document.addEventListener("visibilitychange", () => this.busy || this.draft?.flush());
    addEventListener("pagehide", () => this.draft?.backUp());
    addEventListener("beforeunload", (event) => this.draft?.unsent && !this.draft.backedUp && event.preventDefault());
  }

  /** The address of another page of the project. @param {string} path */
  pageOf(path) {
    return this.address.replace(/[^/]+$/, path);
  }

  async openAddress() {
    const [id, { list }] = [Number(location.pathname.slice(this.address.length + 1)), this];
    this.list = WorkList.named(location.search);
    if ((await (id ? this.open(id) : this.next(this.list?.last))) || !this.item) return;
    this.list = list;
    this.#setAddress("replaceState");
    this.changed.send();
  }

  /** Stay on the sentence, and follow the work list no further. */
  leaveList() {
    if (!this.list) return;
    this.list = null;
    history.pushState(null, "", location.pathname);
    this.changed.send();
  }

  /** @param {number} id */
  open(id) {
    return this.#go(async () => {
      await this.draft?.flush();
      return this.api.get(`/items/${id}`);
    });
  }

  /** @param {number} [after] in a work list, the item to go on from */
  next(after = this.item?.id) {
    return this.#go(async () => {
      await this.draft?.flush();
      if (this.list) return this.list.take(await this.api.post("/hits/next", { list: this.list, after, logs_open: true }));
      return (await this.api.post(this.onward === "review" ? "/review/next" : "/next", { logs_open: true })).item;
    });
  }

  /** @param {unknown} analysis @param {Record<string, unknown>} data for the log */
  async accept(analysis, data) {
    const { model } = this.log.subject;
    const practice = this.item?.is_practice && this.pageOf(`practice/${this.item.id}`);
    const next = !practice && (this.list ?? this.onward);
    const versions = this.item?.review?.versions.map(({ id }) => id) ?? [];
    const { data: draft, change } = this.draft ?? {};
    const done = await this.finish("accept", { analysis, data, draft, change, model, next, versions });
    if (!done && this.refusal?.passing) this.unaccepted = this.item?.id ?? null;
    if (!done) this.changed.send();
    if (done && practice) location.replace(practice);
    return done;
  }

  /** @param {string} reason */
  skip(reason) {
    return this.#go(async () => {
      await this.draft?.flush();
      return (await this.#act("skip", { reason, next: this.list ?? this.onward })).item;
    });
  }

  /**
   * An action that uses up the draft and answers with the item to open.
   * @param {"accept" | "tree/split" | "tree/join" | "withdraw" | "send-back"} action
   * @param {object} body
   */
  finish(action, body) {
    return this.#go(async () => {
      // The server may keep the draft, unless it is accepted.
      if (action !== "accept") await this.draft?.flush();
      await this.draft?.pause();
      try {
        const answer = await this.#act(action, { ...body, base: this.draft?.base, serial: this.draft?.serial });
        this.draft?.forget();
        return answer.item;
      } catch (error) {
        const { code } = apiError(error);
        if (["stale", "draft_conflict", "revised"].includes(code)) this.draft?.fail(apiError(error));
        if (!["stale", "draft_conflict"].includes(code)) this.draft?.flush();
        throw error;
      }
    });
  }

  /** Give up the draft, and open the item as the server has it. @param {boolean} everywhere on the server too */
  discard(everywhere) {
    return this.#go(async () => {
      const path = /** @type {const} */ (`/items/${this.item?.id}`);
      await this.draft?.pause();
      try {
        if (everywhere) await this.api.call("DELETE", `${path}/draft`);
        const item = await this.api.get(path);
        this.log.record("discard");
        this.draft?.forget();
        return item;
      } catch (error) {
        this.draft?.resume();
        throw error;
      }
    }, false);
  }

  /** Fetch what has been said on the open item meanwhile. */
  async fetchComments() {
    const { item, acts } = this;
    if (!item) return;
    const found = await this.api.call("GET", `/items/${item.id}/comments`, undefined, { background: true });
    if (acts !== this.acts || equal({ ...item, ...found }, item)) return;
    Object.assign(item, found);
    this.changed.send();
  }

  /**
   * Add a comment or set the flag.
   * @param {"comments" | "flag"} action
   * @param {object} body
   * @returns {Promise<boolean>} whether it is stored
   */
  async remark(action, body) {
    const { item } = this;
    try {
      Object.assign(item ?? {}, await this.#act(action, body));
      this.changed.send();
      return true;
    } catch (error) {
      this.failed.send(apiError(error));
      return false;
    }
  }

  /**
   * An action that is tried again keeps its id, in case only the answer was lost.
   * @template {string} Action
   * @param {Action} action
   * @param {object} body
   */
  async #act(action, body) {
    const path = /** @type {const} */ (`/items/${this.item?.id}/${action}`);
    const what = path + JSON.stringify(body);
    if (this.#attempt?.what !== what) this.#attempt = { what, stamp: this.log.stamp() };
    // The events go along, so that the sentence's summary is whole when it is accepted. Getting them twice is harmless.
    const { stamp } = this.#attempt;
    const answer = await this.log.along((events) =>
      this.api.post(path, { ...stamp, ...body, events, logs_open: true }),
    );
    this.list?.take(/** @type {Served} */ (answer));
    this.acts++;
    this.#attempt = null;
    return answer;
  }

  /** @param {() => Promise<OpenedItem | null>} fetchItem @returns {Promise<boolean>} whether it went through */
  async #go(fetchItem, keeps = true) {
    const done = !this.busy && (await this.leave(() => this.#turn(fetchItem), keeps));
    // The browser's Back has changed the address already.
    if (!done && this.item) this.#setAddress("pushState");
    return done;
  }

  /** @param {() => Promise<OpenedItem | null>} fetchItem */
  async #turn(fetchItem) {
    if (this.busy) return false;
    this.busy = true;
    this.changed.send();
    let item;
    try {
      this.refusal = null;
      item = await fetchItem();
      await this.list?.arrive(this.api, item, this.item);
    } catch (error) {
      this.failed.send((this.refusal = apiError(error)));
    } finally {
      this.busy = false;
    }
    if (item !== undefined) this.#show(item);
    this.changed.send();
    return item !== undefined;
  }

  /** @param {OpenedItem | null} item */
  #show(item) {
    const left = this.item;
    if (left && left.id !== item?.id) {
      this.log.record("close");
      if (this.trail.at(-1) === item?.id) this.trail.pop();
      else this.trail.push(left.id);
    }
    this.draft?.pause();
    this.draft?.backUp();
    this.item = item;
    this.unaccepted = null;
    this.log.subject = { item: item?.id ?? null, model: item?.model };
    this.draft = item && new DraftKeeper(this.api, this.storage, item, this.log);
    this.draft?.changed.on(() => this.changed.send());
    this.#setAddress(left ? "pushState" : "replaceState");
    this.opened.send();
  }

  /** @param {"pushState" | "replaceState"} how */
  #setAddress(how) {
    const address = this.item ? `${this.address}/${this.item.id}` : this.address;
    const query = this.list?.query ?? "";
    if (location.pathname !== address) history[how](null, "", address + query);
    else if (location.search !== query) history.replaceState(null, "", address + query + location.hash);
  }
}
