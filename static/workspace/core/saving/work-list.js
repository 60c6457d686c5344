/** The search or the batch of hits that an editor follows. It is in the address, so it outlasts a reload and Back. */

import { apiError } from "./api.js";

/** @import {OpenedItem, Place, Served} from "../../../platform/openapi.js" */

export class WorkList {
  /** Where the open item stands in it; null if the server has not said. @type {Place | null} */
  place = null;
  /** Once the list has ended, the item that was left last. @type {number | undefined} */
  last;
  /** What came with the item that is about to open. @type {Place | null} */
  #coming = null;
  #parameters;

  /** The list that an address names, if any. @param {string} query */
  static named(query) {
    const parameters = new URLSearchParams(query);
    return parameters.get("q") || parameters.get("batch") ? new WorkList(parameters) : null;
  }

  /** @param {URLSearchParams} parameters */
  constructor(parameters) {
    this.last = Number(parameters.get("after")) || undefined;
    this.#parameters = Object.fromEntries([...parameters].filter(([name, value]) => value && name !== "after"));
  }

  get isBatch() {
    return "batch" in this.#parameters;
  }

  /** Its part of the editor's address. */
  get query() {
    return `?${new URLSearchParams({ ...this.#parameters, ...(this.last && { after: String(this.last) }) })}`;
  }

  /** What the API takes for it. */
  toJSON() {
    return this.#parameters;
  }

  /** Note the place that an answer has brought along. @param {Partial<Served>} answer @returns its item */
  take({ item = null, place = null }) {
    this.#coming = place ?? this.#coming;
    return item;
  }

  /**
   * Find the place of an item before it opens. It opens all the same if that fails, since the last may be accepted.
   * @param {import("./api.js").Api} api @param {OpenedItem | null} item @param {OpenedItem | null} left
   */
  async arrive(api, item, left) {
    const brought = this.#coming;
    this.#coming = null;
    this.last = item ? undefined : (left?.id ?? this.last);
    const path = /** @type {const} */ (`/items/${item?.id}/hits?${String(new URLSearchParams(this.#parameters))}`);
    this.place = brought ?? (item && (await api.get(path).catch((error) => (apiError(error), null))));
  }
}
