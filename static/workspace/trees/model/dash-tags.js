/** The dash tags of a function or morphology, such as MAT and SPE in IP-MAT-SPE. */

/** @param {string} value */
export const dashTags = (value) => value.split("-").filter(Boolean);

/**
 * A value with one more tag, in the place where the treebank would have it: as in a known value with just these tags,
 * or else where it agrees with most of the known ones. Failing that it comes last.
 * @param {string} value @param {string} tag @param {string[]} known the commonest first
 */
export function withTag(value, tag, known) {
  const tags = dashTags(value);
  if (tags.includes(tag)) return value;
  const ways = [...tags, tag].map((_, n) => tags.toSpliced(tags.length - n, 0, tag));
  const seen = known.find((other) => ways.some((way) => way.join("-") === other));
  if (seen) return seen;
  const rows = known.map(dashTags).filter((row) => row.includes(tag));
  /** @param {string[]} way */
  const agreement = (way) => {
    const isBefore = (/** @type {string[]} */ row, /** @type {string} */ other) => row.indexOf(other) < row.indexOf(tag);
    return rows.flatMap((row) => tags.filter((other) => row.includes(other) && isBefore(row, other) === isBefore(way, other))).length;
  };
  return ways.reduce((best, way) => (agreement(way) > agreement(best) ? way : best)).join("-");
}

/** @param {string} value @param {string} tag */
export const withoutTag = (value, tag) =>
  dashTags(value)
    .filter((other) => other !== tag)
    .join("-");
