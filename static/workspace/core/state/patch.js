/** Differences between JSON values. A patch holds both sides, so it can be played in either direction. */

/**
 * One difference. With `at`, `old` and `new` are the stretches of a list that start there; without,
 * they are the values at `path`, and a side that is left out has no such key.
 * @typedef {{path: (string | number)[], at?: number, old?: any, new?: any}} Change
 * @typedef {Change[]} Patch
 */

/** @param {unknown} value @returns {value is Record<string, any>} */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Whether there is no difference. @param {unknown} a @param {unknown} b @returns {boolean} */
export function equal(a, b) {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((one, n) => equal(one, b[n]));
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key in a) if (!equal(a[key], b[key])) return false;
  for (const key in b) if (!(key in a) && b[key] !== undefined) return false;
  return true;
}

/**
 * @param {any} before @param {any} after @param {(string | number)[]} path
 * @returns {Patch}
 */
export function diff(before, after, path = []) {
  if (equal(before, after)) return [];
  if (isRecord(before) && isRecord(after)) {
    return Object.keys({ ...before, ...after }).flatMap((key) => diff(before[key], after[key], [...path, key]));
  }
  if (!Array.isArray(before) || !Array.isArray(after)) return [{ path, old: before, new: after }];
  if (before.length === after.length) return before.flatMap((old, n) => diff(old, after[n], [...path, n]));
  const shortest = Math.min(before.length, after.length);
  let at = 0;
  let tail = 0;
  while (at < shortest && equal(before[at], after[at])) at++;
  while (at + tail < shortest && equal(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  return [{ path, at, old: before.slice(at, before.length - tail), new: after.slice(at, after.length - tail) }];
}

/** @param {Patch} patch @returns {Patch} */
export const invert = (patch) => patch.map((change) => ({ ...change, old: change.new, new: change.old }));

/** @template T @param {T} value @param {Patch} patch @returns {T} a patched copy */
export function applyPatch(value, patch) {
  const top = { value: structuredClone(value) };
  for (const change of structuredClone(patch)) {
    const path = ["value", ...change.path];
    const key = /** @type {string | number} */ (path.pop());
    const holder = path.reduce((part, name) => part[name], /** @type {any} */ (top));
    if (change.at !== undefined) holder[key].splice(change.at, change.old.length, ...change.new);
    else if (change.new === undefined) delete holder[key];
    else holder[key] = change.new;
  }
  return top.value;
}
