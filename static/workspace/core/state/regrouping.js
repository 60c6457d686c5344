/**
 * What becomes of the words' values when words are joined, split, added, moved or removed.
 * The server does the same in `tiers/regrouping.py`. Both pass `tests/cases/regrouping.json`.
 */

import { valuesIn, withValues } from "./tiers.js";

/** @import {Pairs} from "./tiers.js" */

const ARC = ["head", "deprel", "deps"];
const NUMBER = ["id", "_id"];
/** CoNLL-U's whole lines of multiword tokens and empty nodes. */
const LINES = ["before", "after", "_before", "_after"];
const SEVERAL = ["subt", "subp", ...LINES];
const DEPS = 8;

/**
 * The pairs of each new word, given the places of the old words whose values it takes.
 * Dependency heads go on naming the same words. One whose word is gone is left empty.
 * @param {Pairs[]} old @param {number[][]} sources @returns {Pairs[]}
 */
export function regrouped(old, sources) {
  const numberName = NUMBER.find((name) => areNumbers(old.flatMap((pairs) => valuesIn(pairs, name))));
  const numbers = old.map((pairs, at) => (numberName ? valuesIn(pairs, numberName).join("") : `${at + 1}`));
  const moved = new Map(numbers.map((number) => [number, ""]));
  sources.forEach((group, place) => group.forEach((at) => numbers[at] && moved.set(numbers[at], `${place + 1}`)));
  return sources.map((group, place) => {
    const inside = group.map((at) => numbers[at]);
    const top = group.find((at) => !valuesIn(old[at], "head").some((head) => inside.includes(head))) ?? group[0];
    const pairs = renumbered(joined(group.map((at) => old[at].filter(([name]) => !ARC.includes(name) || at === top))), moved);
    return numberName ? withValues(pairs, numberName, [`${place + 1}`]) : pairs;
  });
}

/** Whether these are the numbers that words had in a CoNLL-U file. @param {string[]} ids */
const areNumbers = (ids) => ids[0] === "1" && ids.every((id, at) => /^\d{1,6}$/.test(id) && (!at || +id > +ids[at - 1]));

/** All the values of some words. Of bookkeeping, that of the first word to have any stays. @param {Pairs[]} words @returns {Pairs} */
function joined(words) {
  if (words.length === 1) return words[0];
  return [...new Set(words.flat().map(([name]) => name))].flatMap((name) => {
    const own = words.map((pairs) => valuesIn(pairs, name)).filter((values) => values.length);
    let values = own.flat();
    if (!SEVERAL.includes(name) && (name.startsWith("_") || NUMBER.includes(name))) values = own[0];
    else if (!SEVERAL.includes(name) && values.length === own.length)
      values = [[...new Set(values.filter(Boolean))].join(name === "misc" ? "|" : " ")];
    return withValues([], name, values);
  });
}

/** @param {Pairs} pairs @param {Map<string, string>} moved @returns {Pairs} */
function renumbered(pairs, moved) {
  /** That of a word, of an empty node after one (3.1), or of a range (3-4). @param {string} text */
  function number(text) {
    const [, word, mark, rest] = /^([^-.]*)([-.]?)(.*)$/s.exec(text) ?? [];
    const [first, last] = [moved.get(word), mark === "-" ? moved.get(rest) : rest];
    if (!word || first === undefined || last === undefined) return text;
    return first && (mark !== "-" || +first < +last) ? first + mark + last : "";
  }
  /** @param {string} text */
  function deps(text) {
    const arcs = text.split("|").map((arc) => arc.split(":"));
    return arcs.flatMap(([head, ...relation]) => (number(head) ? [[number(head), ...relation].join(":")] : [])).join("|");
  }
  /** @param {string} text */
  function line(text) {
    const cells = text.split("\t");
    if (cells.length <= DEPS) return text;
    [cells[0], cells[DEPS]] = [number(cells[0]), deps(cells[DEPS]) || "_"];
    return cells[0] && cells.join("\t");
  }
  return pairs.flatMap(([name, value]) => {
    const text = name === "head" ? number(value) : name === "deps" ? deps(value) : LINES.includes(name) ? line(value) : value;
    return text || !value ? withValues([], name, [text]) : [];
  });
}
