/** Ranking and filtering of a picker's choices. */

/** @typedef {{value: string, description?: string, probability?: number, fresh?: boolean}} Option */

/** How the empty value is shown, and found. */
export const NONE = "none";

/**
 * The model's ranking, followed by the rest of the scheme.
 * @param {[string, number][]} ranked @param {{label: string, description: string}[]} scheme
 * @returns {Option[]}
 */
export function rank(ranked, scheme) {
  const descriptions = new Map(scheme.map(({ label, description }) => [label, description]));
  const chances = new Map(ranked);
  const values = new Set([...chances.keys(), ...descriptions.keys()]);
  return [...values].map((value) => ({ value, description: descriptions.get(value), probability: chances.get(value) }));
}

/**
 * The options that fit what was typed: exact matches, then beginnings, parts, and descriptions, each in the given
 * order.
 * @param {Option[]} options @param {string} query
 */
export function filter(options, query) {
  const fold = (/** @type {string} */ text) => text.normalize("NFC").toLowerCase();
  const wanted = fold(query);
  /** @param {Option} option */
  const fit = ({ value, description = "" }) => {
    const shown = fold(value || NONE);
    return [
      value === query,
      shown === wanted,
      shown.startsWith(wanted),
      shown.includes(wanted),
      fold(description).includes(wanted),
    ].indexOf(true);
  };
  return query ? options.filter((option) => fit(option) >= 0).sort((a, b) => fit(a) - fit(b)) : options;
}
