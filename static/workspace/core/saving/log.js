/** The event log. Events wait in the browser's storage until the server has them; their ids make a resend harmless. */

import { apiError } from "./api.js";

/** @typedef {{id: string, time: number, tab: string}} Stamp */

const DELAY = 1000;
const RETRY = 4000;
const HEARTBEAT = 10_000;
/** Characters in one request: browsers let no more than 64 kB outlive a page. */
const BATCH = 20_000;

const randomId = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");

export class EventLog {
  tab = randomId();
  /** The item and model version that events are about. @type {{item: number | null, model?: string}} */
  subject = { item: null };
  #count = 0;
  /** Whether the tab is out of view, or the user has turned to another of this site's. */
  #away = document.hidden;
  #paused = false;
  #lastTime = 0;
  #timer = 0;
  /** @type {Promise<void> | null} */
  #sending = null;
  /** Unsent events as JSON, by their key in the storage. @type {Map<string, string>} */
  #outbox = new Map();

  /** @param {import("./api.js").Api} api @param {import("./storage.js").Storage} storage @param {boolean} enabled */
  constructor(api, storage, enabled) {
    this.api = api;
    this.storage = storage;
    this.enabled = enabled;
    const left = storage.keys("event:").map((key) => ({ key, event: storage.get(key) }));
    for (const { key, event } of left.sort((a, b) => a.event.time - b.event.time || a.key.localeCompare(b.key))) {
      this.#outbox.set(key, JSON.stringify(event));
    }
    this.#schedule(DELAY);
  }

  /** Ids sort in the order in which one tab made them. @returns {Stamp} */
  stamp() {
    return { id: `${this.tab}-${String(++this.#count).padStart(7, "0")}`, time: Date.now(), tab: this.tab };
  }

  /** @param {string} type @param {Record<string, unknown>} data */
  record(type, data = {}) {
    if (!this.enabled) return;
    const event = { ...this.stamp(), ...this.subject, type, data };
    this.#lastTime = event.time;
    this.#outbox.set(`event:${event.id}`, JSON.stringify(event));
    this.storage.set(`event:${event.id}`, event);
    this.#schedule(DELAY);
    if (type === "pause" || type === "resume") this.#paused = type === "pause";
    // Each sentence's events must tell by themselves when the clock stood still.
    if (type === "open" && this.#away) this.record("hide");
    if (type === "open" && this.#paused) this.record("pause");
  }

  /**
   * Have a request take along the oldest events that the server still lacks, as many as fit.
   * @template T @param {(events: unknown[]) => Promise<T>} send
   */
  async along(send) {
    const batch = this.#batch();
    const answer = await send(batch.map(([, text]) => JSON.parse(text)));
    this.#drop(batch);
    return answer;
  }

  /** Record when the page is hidden, shown and left, and that someone is still at it between other events. */
  watchPage() {
    // Two windows can be in view at once, but only the one that was used last is worked in.
    const others = new BroadcastChannel("treegloss:attention");
    const leave = (data = {}) => {
      if (!this.#away) this.record("hide", data);
      this.#away = true;
    };
    const arrive = () => {
      if (!this.#away || document.hidden) return;
      this.#away = false;
      this.record("show");
      others.postMessage(null);
    };
    others.onmessage = () => leave({ reason: "other-tab" });
    if (!this.#away) others.postMessage(null);
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) leave();
      else arrive();
      this.flush();
    });
    addEventListener("pagehide", () => {
      this.record("close");
      this.#sending = null;
      this.flush();
    });
    addEventListener("online", () => this.flush());
    const beat = () => {
      arrive();
      if (!this.#paused && Math.abs(Date.now() - this.#lastTime) > HEARTBEAT) this.record("activity");
    };
    for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) {
      addEventListener(type, beat, { capture: true, passive: true });
    }
  }

  flush() {
    this.#sending ??= this.#send().finally(() => (this.#sending = null));
    return this.#sending;
  }

  /** @param {number} delay */
  #schedule(delay) {
    this.#timer ||= window.setTimeout(() => {
      this.#timer = 0;
      this.flush();
    }, delay);
  }

  #batch() {
    let size = 0;
    return [...this.#outbox].filter(([, text], n) => (size += text.length) < BATCH || n === 0);
  }

  async #send() {
    while (this.#outbox.size) {
      const batch = this.#batch();
      const events = batch.map(([, text]) => JSON.parse(text));
      try {
        await this.api.call(
          "POST",
          "/events",
          { events },
          { background: true, keepalive: document.hidden && batch[0][1].length < BATCH },
        );
      } catch (error) {
        if (apiError(error).code !== "too_large") return this.#schedule(RETRY);
      }
      this.#drop(batch);
    }
  }

  /** @param {string[][]} batch */
  #drop(batch) {
    for (const [key] of batch) {
      this.#outbox.delete(key);
      this.storage.remove(key);
    }
  }
}
