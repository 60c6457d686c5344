/** Which lines a person sees, and in what order: the grid's own, and the project's tiers. No DOM here. */

import { NOTE, keyOf, plainTier, translationTier } from "../core/state/tiers.js";
import { WORD_CLASS, languageOf, tiersIn } from "./model/tiers.js";

/**
 * @import {GlossSetup, Sentence, Tier} from "../../platform/openapi.js"
 * @import {Row} from "./model/cells.js"
 */

/** The kinds of part whose lines stand in the grid, in any order. */
export const IN_THE_GRID = /** @type {const} */ (["morpheme", "word"]);

export class Arrangement {
  /** The grid's own lines, with their rows. @type {Map<Tier, Row>} */
  #own;
  /** @type {Tier | undefined} */
  #tags;

  /** @param {import("../core/state/tiers.js").Tiers} tiers @param {GlossSetup} setup */
  constructor(tiers, { segmenting, tiers: labels }) {
    this.tiers = tiers;
    const lines = [...(segmenting ? [{ name: /** @type {Row} */ ("morphemes"), title: "Morphemes" }] : []), ...labels];
    this.#own = new Map(lines.map(({ name, title }) => [plainTier("morpheme", `_${name}`, title), name]));
    const own = [...this.#own.keys()];
    this.#tags = labels.length > 1 ? own.at(-1) : undefined;
    tiers.include(own);
    // Accepting confirms the guesses in these lines, so nobody can hide them.
    for (const tier of own) if (tier !== this.#tags) tiers.fixed.add(tier);
    if (this.#tags) tiers.add(WORD_CLASS);
    if (!this.translations.length) this.meet(translationTier(""));
    this.meet(NOTE);
  }

  get translations() {
    return this.tiers.of("sentence").filter((tier) => languageOf(tier) !== null);
  }

  /** The rows of the grid under the words, each with its tier. @returns {Map<Row, Tier>} */
  get rows() {
    const shown = this.tiers.of(...IN_THE_GRID).filter((tier) => this.tiers.isShown(tier));
    return new Map(shown.map((tier) => [this.#own.get(tier) ?? /** @type {Row} */ (keyOf(tier)), tier]));
  }

  /** Know of a tier, even if the project does not yet. @param {Tier} tier @returns {Tier} as it is declared */
  meet(tier) {
    const isTranslation = languageOf(tier) !== null;
    const next = this.tiers.of("sentence").find((other) => isTranslation && languageOf(other) === null);
    return this.tiers.add(tier, next);
  }

  /** No value of a sentence is out of reach. @param {Sentence} sentence */
  meetAll(sentence) {
    for (const tier of tiersIn(sentence)) this.meet(tier);
  }

  /** From now on, tags are shown to whoever has not hidden them. */
  expectTags() {
    if (this.#tags) this.#tags.is_shown = true;
  }

  showTags() {
    this.expectTags();
    if (this.#tags && !this.tiers.isShown(this.#tags)) this.tiers.show(this.#tags, true);
    else this.tiers.changed.send();
  }
}
