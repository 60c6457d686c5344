/**
 * Words as the Leipzig Glossing Rules write them, so that typing needs no server. `tests/cases/notation.json` holds
 * this to `treegloss.glosses.notation`, which reads and writes files.
 */

import { INFIX, labelled, morpheme } from "./sentence.js";

/** @import {Morpheme, Word} from "../../../platform/openapi.js" */

export const MISSING = "***";
const PIECE = /\\([-=~<>\\])|<((?:\\[-=~<>\\]|\\(?![-=~<>\\])|[^<>\\])*)>|([-=~])|(.)/gsu;

/** @param {string} text */
export function escaped(text, infix = false) {
  const safe = text.replace(/[-=~<]|\\(?=[-=~<>\\]|$)/g, "\\$&");
  return infix ? safe.replaceAll(">", "\\>") : safe;
}

/** As it is printed, for people to read. @param {string} notation */
export const unescaped = (notation) => notation.replace(/\\([-=~<>\\])/g, "$1");

/** An infix follows its host. @param {string} text @returns {Morpheme[]} */
export function parse(text) {
  let host = morpheme("");
  const parts = [host];
  for (const [, literal, infix, mark, letter] of text.matchAll(PIECE)) {
    if (infix !== undefined) parts.push(morpheme(unescaped(infix), INFIX, [...host.form].length));
    else if (mark) parts.push((host = morpheme("", mark)));
    else host.form += literal ?? letter;
  }
  return parts;
}

/** The positions of each host and its infixes. @param {Morpheme[]} parts */
export function hosts(parts) {
  /** @type {number[][]} */
  const groups = [];
  parts.forEach(({ boundary }, n) => (boundary === INFIX ? groups[groups.length - 1].push(n) : groups.push([n])));
  return groups;
}

/** A host with its infixes in place, and without its boundary. @param {Morpheme[]} parts @param {number[]} group */
export function spelled(parts, [host, ...infixes]) {
  const letters = [...parts[host].form];
  const cuts = [0, ...infixes.map((n) => parts[n].at), letters.length];
  const stretch = (/** @type {number} */ k) => escaped(letters.slice(cuts[k], cuts[k + 1]).join(""));
  return stretch(0) + infixes.map((n, k) => `<${escaped(parts[n].form, true)}>${stretch(k + 1)}`).join("");
}

/** The inverse of `parse`. @param {Morpheme[]} parts */
export const segmented = (parts) =>
  hosts(parts)
    .map((group) => parts[group[0]].boundary + spelled(parts, group))
    .join("");

/** @param {Morpheme} host @param {Morpheme} infix */
const usualSide = (host, infix) => (2 * infix.at <= [...host.form].length ? "<" : ">");

/** A host and its infixes in the order of their glosses. @param {Morpheme[]} parts @param {number[]} group */
export function glossOrder(parts, [host, ...infixes]) {
  const before = (/** @type {number} */ n) => (parts[n].gloss_boundary || usualSide(parts[host], parts[n])) === "<";
  return [...infixes.filter(before), host, ...infixes.filter((n) => !before(n))];
}

/** The word's gloss up to a morpheme, with the mark that comes before it. @param {Word} word @param {number} end */
export function glossBefore({ morphemes }, end) {
  let text = "";
  for (const group of hosts(morphemes)) {
    text += morphemes[group[0]].gloss_boundary || morphemes[group[0]].boundary;
    for (const n of glossOrder(morphemes, group)) {
      if (n === end) return text;
      const gloss = escaped(morphemes[n].gloss || MISSING, n !== group[0]);
      text += n === group[0] ? gloss : `<${gloss}>`;
    }
  }
  return text;
}

/**
 * Divide a gloss among the morphemes. One that does not fit stays with the word, undivided.
 * @param {Word} word @param {string} text @returns {Word}
 */
export function withGloss(word, text) {
  const bare = { ...word, gloss: "", morphemes: word.morphemes.map((part) => labelled(part, "gloss", "")) };
  if (text === MISSING || (word.punctuation && text === word.form)) return bare;
  const given = parse(text);
  const [own, groups] = [hosts(word.morphemes), hosts(given)];
  const inside = (/** @type {number[]} */ [host, ...infixes]) =>
    infixes.some((n) => given[n].at > 0 && given[n].at < [...given[host].form].length);
  if (JSON.stringify(own) !== JSON.stringify(groups) || groups.some(inside)) return { ...bare, gloss: text };
  const morphemes = own.flatMap((group) =>
    group.map((n) => {
      const [part, { form, boundary, at }] = [word.morphemes[n], given[n]];
      const mark = boundary === INFIX ? (at ? ">" : "<") : boundary;
      const usual = boundary === INFIX ? usualSide(word.morphemes[group[0]], part) : part.boundary;
      return { ...labelled(part, "gloss", form === MISSING ? "" : form), gloss_boundary: mark === usual ? "" : mark };
    }),
  );
  return { ...word, gloss: "", morphemes };
}

/** The parts of a label, and the marks between them. @param {string} label */
export const labelParts = (label) => label.split(/([-.:;,_\\/>()[\]+=~<\s])/);

/**
 * The pieces of a gloss, each with whether it is a grammatical label. “I” is taken for the English pronoun.
 * @param {string} gloss @returns {[string, boolean][]}
 */
export const smallCapitals = (gloss) =>
  gloss
    .normalize("NFC")
    .split(/([^\p{L}\p{N}\u0300-\u036f])/u)
    .filter(Boolean)
    .map((piece) => [piece, piece !== "I" && /\p{Uppercase}/u.test(piece) && !/\p{Lowercase}/u.test(piece)]);
