/** What the parts of a tree have on the tiers, what of it is shown, and the step that changes it. */

import { Refusal } from "../../core/state/refusal.js";
import { NOTE, cellOf, entered, isTierName, plainTier, tiersNamed, translationTier, valuesIn } from "../../core/state/tiers.js";
import { HEAD, RELATION, arcsOf, checkHead } from "./arcs.js";
import { Outline, ROOT, isNode, isToken, numberOf } from "./outline.js";
import { holdWithGaps } from "./structure.js";

/**
 * @import {Tier, TierHint, Tree, TreeDraft, TreeView, Violation} from "../../../platform/openapi.js"
 * @import {Tiers} from "../../core/state/tiers.js"
 * @import {Ref} from "./outline.js"
 * @typedef {ReturnType<typeof cellOf> & {tier: Tier}} Cell
 * @typedef {Violation & {stale?: Cell}} Warning
 */

const SHOWN = { is_shown: true };

/** These are chosen like tiers, but are not stored as tiers. */
export const LEMMA = plainTier("word", "_lemma", "Lemma");
const CASE = plainTier("word", "_case", "Case, with the tag", SHOWN);
const MORPHOLOGY = plainTier("word", "_morph", "Morphology, with the tag");
const ARCS = plainTier("word", "_arcs", "Dependency arcs", SHOWN);
const NOTES = [NOTE, plainTier("word", NOTE.name, NOTE.title, SHOWN), plainTier("node", NOTE.name, NOTE.title, SHOWN)];

/**
 * Add the tree editor's own choices to the project's tiers, and those that anybody can begin: notes and a translation.
 * The project declares one of these when a tree that has it is accepted.
 * @param {Tiers} tiers
 */
export function includeOwn(tiers) {
  const hasArcs = tiers.of("word").some(({ name }) => name === HEAD);
  tiers.include([CASE, MORPHOLOGY, ...(hasArcs ? [ARCS] : []), LEMMA]);
  if (!tiers.of("sentence").some(isTranslation)) tiers.add(translationTier(""));
  for (const tier of NOTES) tiers.add(tier);
}

/** @param {Tier} tier */
const isStored = ({ name }) => isTierName(name);
/** @param {Tier} tier */
export const isTranslation = ({ name }) => /^(translation($|-)|text_[a-z]{2,3}($|-))/.test(name);

/** A translation in quotation marks, unless it has its own. @param {string} text */
export const quoted = (text) => (/^[‘“„«"'`].*[’”“»"'][.!?]?$/s.test(text) ? text : `‘${text}’`);

/** The root holds the sentence's tiers. @param {Ref} ref */
export const holderAt = (ref) => (ref === ROOT ? "sentence" : isNode(ref) ? "node" : "word");
/** @param {Outline} outline @param {Ref} ref */
export const pairsAt = (outline, ref) => (ref === ROOT ? outline.tree.meta : outline.part(ref).extra);

/** All that a hint can depend on. Once that has changed, it is about other words. @param {Tree} tree @param {TierHint} hint */
function basisOf({ tokens }, { ref, basis }) {
  if (!ref) return tokens.map(({ form }) => form).join(" ");
  const { form = "", extra = [] } = tokens[numberOf(ref)] ?? {};
  return form.normalize() === basis ? form : JSON.stringify([form, valuesIn(extra, "gloss")]);
}

/** What a cell's state means. */
export const STATES = { given: "", suggested: "Suggested", stale: "Given before the words were changed" };

/**
 * A morphology in few letters: of Case=Nom|Poss=Yes, that is Nom.Poss.
 * Only a feature that is named so is the case: a bare “nom” means other things in some tag sets.
 * @param {string} morph @param {boolean} caseOnly
 */
export function abridged(morph, caseOnly) {
  const features = morph.split("|").map((feature) => feature.split("="));
  if (!features.every((feature) => feature.length === 2)) return caseOnly ? "" : morph;
  const wanted = features.filter(([name]) => !caseOnly || name.toLowerCase() === "case");
  return wanted.map(([name, value]) => (value === "Yes" ? name : value)).join(".");
}

/** How much of a value stands beside a node's label. */
export const NODE_LETTERS = 16;
const NOTE_LETTERS = { lemma: 24, morph: 16 };

/** @typedef {{name: "lemma" | "morph", text: string}} Note a hidden value that is shown beside its word */

/** A long value cut short. Glosses get more room than prose. @param {string} text @param {number} [letters] */
export function clipped(text, letters = /\S \S+ \S/.test(text) ? 26 : 60) {
  const all = [...text];
  return all.length > letters ? `${all.slice(0, letters - 1).join("").trimEnd()}…` : text;
}

/** What one person sees of the tiers of one tree. Every view of the tree asks this. */
export class ShownTiers {
  #outline;
  #tiers;
  #view;
  /** @type {Map<string, TierHint>} */
  #hints;
  #shown;

  /**
   * @param {Outline} outline @param {Tiers} tiers
   * @param {Pick<TreeView, "draft" | "hints" | "conventions">} view it may be about an earlier draft
   */
  constructor(outline, tiers, view) {
    this.#outline = outline;
    this.#tiers = tiers;
    this.#view = view;
    const current = view.hints.filter((hint) => basisOf(view.draft.tree, hint) === basisOf(outline.tree, hint));
    this.#hints = new Map(current.map((hint) => [`${hint.ref || ROOT} ${hint.name}`, hint]));
    this.#shown = { sentence: tiers.shown("sentence"), node: tiers.shown("node"), word: tiers.shown("word") };
    const lines = this.#shown.word.filter((tier) => isStored(tier) || tier === LEMMA);
    /** The lines under the words: the chosen tiers on which this sentence has anything. */
    this.rows = lines.filter((tier) => outline.leaves().some((leaf) => this.cell(leaf, tier).text));
    this.arcs = this.#shown.word.includes(ARCS) ? arcsOf(outline.tree) : [];
    const all = current.length ? [ROOT, ...outline.leaves()].flatMap((ref) => this.cells(ref).map((cell) => ({ ref, ...cell }))) : [];
    /** The suggested and stale values that are on show, each with its word, or the root for the sentence. */
    this.unsettled = all.filter(({ state }) => state !== "given");
    /** A stale value is marked and visited like a warning of the scheme. @type {Warning[]} */
    this.warnings = this.unsettled.flatMap(({ ref, ...cell }) => {
      const words = ref === ROOT ? "the sentence" : outline.quote(outline.span(ref), null);
      const message = `“${clipped(cell.text)}” (${cell.tier.title}) may no longer suit ${words}, which has changed.`;
      return cell.state === "stale" ? [{ ref, severity: /** @type {const} */ ("warning"), message, stale: cell }] : [];
    });
  }

  /** The same without suggestions, which are for no file. */
  get given() {
    return new ShownTiers(this.#outline, this.#tiers, { ...this.#view, hints: [] });
  }

  /** @param {Ref} ref @param {Tier} tier */
  hint(ref, tier) {
    return this.#hints.get(`${ref} ${tier.name}`);
  }

  /** @param {Ref} ref @param {Tier} tier @returns {Cell} */
  cell(ref, tier) {
    if (tier === LEMMA) return { tier, text: this.#outline.part(ref).lemma ?? "", state: "given" };
    return { tier, ...cellOf(pairsAt(this.#outline, ref), tier, this.hint(ref, tier)) };
  }

  /** What a word, a node or the sentence has on the chosen tiers. @param {Ref} ref */
  cells(ref) {
    const holder = holderAt(ref);
    const tiers = holder === "word" ? this.rows : this.#shown[holder];
    return tiers.map((tier) => this.cell(ref, tier)).filter(({ text }) => text);
  }

  /** What follows a part's label: a word's case or morphology, or a node's values. @param {Ref} ref */
  suffix(ref, isWhole = false) {
    if (ref === ROOT) return "";
    if (isNode(ref)) return this.cells(ref).map((cell) => ` ${isWhole ? cell.text : clipped(cell.text, NODE_LETTERS)}`).join(",");
    const { morph = "" } = this.#outline.part(ref);
    const [all, some] = [MORPHOLOGY, CASE].map((tier) => this.#shown.word.includes(tier));
    if (!morph || !(all || some)) return "";
    // These corpora write the case into the tag, and hardly anything else.
    if (this.#view.conventions.suffix === "morph") return `-${morph}`;
    const text = abridged(morph, !all);
    return text && `.${text}`;
  }

  /** Those of a word's lemma and morphology that are not on show whole. @param {Ref} ref @returns {Note[]} */
  hidden(ref) {
    const { lemma = "", morph = "" } = this.#outline.part(ref);
    const short = abridged(morph, false);
    /** @type {Note[]} */
    const notes = this.rows.includes(LEMMA) ? [] : [{ name: "lemma", text: clipped(lemma, NOTE_LETTERS.lemma) || "no lemma" }];
    const isShown = morph && [morph, short].includes(this.suffix(ref).slice(1));
    return isShown ? notes : [...notes, { name: "morph", text: clipped(short, NOTE_LETTERS.morph) || "no morphology" }];
  }

  /** All the tiers that a part can have, the chosen ones first. A field that is not declared yet is one too. @param {Ref} ref */
  editable(ref) {
    const holder = holderAt(ref);
    const declared = this.#tiers.of(holder).filter(isStored);
    const others = tiersNamed(holder, pairsAt(this.#outline, ref)).filter(({ name }) => !declared.some((tier) => tier.name === name));
    // A word's number in CoNLL-U follows from its place.
    const all = [...declared, ...others.filter(({ name }) => !(isToken(ref) && name === "id"))];
    const fitting = all.filter(({ name }) => holder !== "word" || isToken(ref) || ![HEAD, RELATION].includes(name));
    return [...fitting.filter((tier) => this.isShown(tier)), ...fitting.filter((tier) => !this.isShown(tier))];
  }

  /** @param {Tier} tier */
  isShown(tier) {
    return this.#tiers.isShown(tier);
  }

  /** The tree with the suggestions that are on show, as accepting stores it. @returns {Tree} */
  get accepted() {
    const outline = new Outline(structuredClone(this.#outline.tree));
    for (const { ref, tier, text, state } of this.unsettled)
      if (state === "suggested") put(outline, ref, tier, text, this.hint(ref, tier));
    return outline.tree;
  }
}

/** @param {Outline} outline @param {Ref} ref @param {Tier} tier @param {string} text @param {TierHint} [hint] */
function put(outline, ref, tier, text, hint) {
  const pairs = entered(pairsAt(outline, ref), tier, text, hint);
  if (ref === ROOT) outline.tree.meta = pairs;
  else outline.part(ref).extra = pairs;
}

/**
 * Give a part, or on the root the sentence, a value on a tier. A node or gap that has one is held, so that it stays.
 * @param {TreeDraft} draft
 * @param {{ref: Ref, name: string, text: string, repeated?: boolean, hint?: TierHint}} step `hint` has the basis that the value is for
 */
export function setTier(draft, { ref, name, text, repeated = false, hint }) {
  const outline = new Outline(draft.tree);
  if (!outline.has(ref)) throw new Refusal("That part is no longer in the tree.");
  if (name === HEAD && isToken(ref) && text) checkHead(draft.tree, ref, text);
  const before = JSON.stringify(pairsAt(outline, ref));
  put(outline, ref, plainTier(holderAt(ref), name, name, { is_repeated: repeated }), text, hint);
  if (ref !== ROOT && JSON.stringify(pairsAt(outline, ref)) !== before) holdWithGaps(draft, outline, ref);
}
