/** JSON in the browser's own storage, apart for each user and project. */
export class Storage {
  /** @param {string} scope */
  constructor(scope) {
    this.prefix = `treegloss:${scope}:`;
  }

  /** @param {string} key @returns {any} null if there is nothing */
  get(key) {
    return JSON.parse(localStorage.getItem(this.prefix + key) ?? "null");
  }

  /** @param {string} key @param {unknown} value @returns {boolean} false if the storage is full */
  set(key, value) {
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  /** @param {string} key */
  remove(key) {
    localStorage.removeItem(this.prefix + key);
  }

  /** @param {string} start */
  keys(start) {
    const own = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix + start));
    return own.map((key) => key.slice(this.prefix.length));
  }
}
