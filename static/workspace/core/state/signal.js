/** Listeners to one kind of change. @template [T=void] */
export class Signal {
  /** @type {((value: T) => void)[]} */
  #listeners = [];

  /** @param {(value: T) => void} listener */
  on(listener) {
    this.#listeners.push(listener);
  }

  /** @param {T} value */
  send(value) {
    for (const listener of this.#listeners) listener(value);
  }
}
