/** The lines that belong to the whole sentence: its transcription above the grid, and its tiers below. */

import { direction } from "../../core/view/direction.js";
import { button, byId, fill, h, refill, rewrite, update } from "../../core/view/dom.js";
import { equal } from "../../core/state/patch.js";
import { SEPARATOR, keyOf, translationTier } from "../../core/state/tiers.js";
import { prompt } from "../../core/view/picker.js";
import { editTextTier } from "../../core/view/text-tier.js";
import { study } from "../../core/study.js";
import { typeahead } from "../../core/input/typeahead.js";
import { textLine } from "../model/sentence.js";
import { languageOf, lineOf, withLine } from "../model/tiers.js";
import { TierLine, area, titled } from "./tier-line.js";

/** @import {Tier} from "../../../platform/openapi.js" @import {LabelTier} from "../model/sentence.js" */

/** Milliseconds without typing after which a line becomes a step. */
const PAUSE = 500;

export class Lines {
  #unaligned = h("div", { class: "lines" });
  #unentered = h("div", { class: "unentered", role: "status" });
  #problems = h("div", { class: "problems", role: "status" });
  #tiers = h("div", { class: "lines" });
  /** Those that are shown, by their tiers' keys. @type {Map<string, TierLine>} */
  #lines = new Map();
  #timer = 0;
  /** The step that the field with the focus has made, which further typing completes. @type {unknown} */
  #step;
  /** The draft's unaligned lines that the fields stand for. @type {unknown} */
  #shown;
  /** The transcription as the draft last had it. */
  #line = "";

  /** @param {import("../workspace.js").Workspace} workspace */
  constructor({ editor, typist, shell }) {
    this.editor = editor;
    this.shell = shell;
    this.typist = typist;
    this.text = this.#area("Transcription", "", "text", (key) => {
      if (key === "Escape") (this.text.value = this.#line), this.text.dispatchEvent(new Event("input"));
      shell.rest();
    });
    this.text.dataset.waits = "";
    // The person has not finished with it while a dialog or another window has the focus.
    const isLeft = () => document.hasFocus() && !document.querySelector("dialog[open]");
    this.text.addEventListener("blur", () => isLeft() && this.#transcribe());
    this.text.disabled = study !== null;
    fill(byId("transcription"), titled("Text", this.text), this.#unentered);
    fill(byId("lines"), this.#problems, this.#unaligned, this.#tiers);
    for (const holder of [this.text, byId("lines")]) holder.addEventListener("focusin", () => typist.commit());
    byId("lines").addEventListener("input", ({ target }) => {
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#flush(), PAUSE);
      if (target instanceof HTMLSelectElement) this.#flush();
    });
    byId("lines").addEventListener("focusout", () => {
      this.#flush();
      this.#step = undefined;
    });
    addEventListener("pagehide", () => this.#flush(), true);
    editor.changed.on(({ cause, step }) => this.#show(cause === "load", step?.type === "transcribe"));
  }

  /** Make steps of all that has been typed here. */
  commit() {
    this.#flush();
    return this.#transcribe();
  }

  #flush() {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = 0;
    const { editor } = this;
    const [lines, { draft }] = [this.#read(), editor];
    editor.apply({ type: "lines", lines }, { joined: this.#step !== undefined && this.#step === editor.steps.at(-1) });
    if (editor.draft !== draft) this.#step = editor.steps.at(-1);
  }

  /** Put back a transcription that was typed but not entered. @param {string} line */
  resume(line) {
    this.text.value = line;
    this.#showUnentered();
  }

  /** Whether the transcription in the field is not yet the draft's. */
  get unsent() {
    return this.text.value.trim() !== this.#line.trim();
  }

  /** Go to a tier's line, even if it was hidden. @param {Tier} wanted @param {boolean} fresh whether to a further value */
  focus(wanted, fresh = false) {
    const { tiers } = this.shell;
    const tier = this.editor.arrangement.meet(wanted);
    this.#flush();
    if (!tiers.isShown(tier)) tiers.show(tier, true);
    this.#showTiers(false);
    this.#lines.get(keyOf(tier))?.focus(fresh);
  }

  /** Go to the first translation on show that the sentence has, or else to the first that it could have. */
  translate() {
    const { arrangement, draft } = this.editor;
    const shown = arrangement.translations.filter((tier) => this.shell.tiers.isShown(tier));
    const given = shown.find((tier) => lineOf(draft.sentence, tier).length);
    this.focus(given ?? shown[0] ?? arrangement.translations[0] ?? translationTier(""));
  }

  addTranslation() {
    this.#askLanguage("", byId("lines"), (tier) => this.focus(tier, true));
  }

  /** @param {string} value @param {Element} anchor @param {(tier: Tier) => void} done */
  #askLanguage(value, anchor, done) {
    const { item } = this.shell.queue;
    const question = { title: "Language of the translation", hint: "A code such as en, ru or pt-BR.", value };
    prompt({ ...question, anchor: anchor.getBoundingClientRect() }, (language) => {
      if (language === null || this.shell.queue.item !== item) return;
      done(this.editor.arrangement.meet(translationTier(language.trim())));
    }).select();
  }

  /** Give a translation another language. @param {Tier} from @param {Element} anchor */
  #relabel(from, anchor) {
    this.#askLanguage(languageOf(from) ?? "", anchor, (to) => {
      const { sentence } = this.editor.draft;
      if (keyOf(to) === keyOf(from)) return;
      const [old, language] = [languageOf(from), languageOf(to) ?? ""];
      const translations = sentence.translations.map(([own, text]) => /** @type {[string, string]} */ ([own === old ? language : own, text]));
      this.editor.apply({ type: "lines", lines: { translations } });
      this.focus(to);
    });
  }

  /** The parts of the sentence that have been typed in. */
  #read() {
    const { sentence } = this.editor.draft;
    const loose = [...this.#unaligned.querySelectorAll("textarea")].map(
      ({ dataset, value }) => /** @type {[LabelTier, string]} */ ([dataset.tier, value.trim()]),
    );
    const unaligned = (this.#shown = loose.filter(([, text]) => text));
    const lines = equal(unaligned, sentence.unaligned) ? {} : { unaligned };
    for (const line of this.#lines.values()) {
      const values = line.take();
      if (values) Object.assign(lines, withLine({ ...sentence, ...lines }, line.tier, values));
    }
    return lines;
  }

  async #transcribe() {
    const step = { type: /** @type {const} */ ("transcribe"), text: this.text.value.trim() };
    const isEntered = !this.unsent || (await this.#rewrite(step));
    this.#showUnentered();
    return isEntered;
  }

  /**
   * A half-typed label comes first, while its word is still there. The click that has caused this waits for both.
   * @param {import("../editor.js").Rewriting} step
   */
  #rewrite(step) {
    return typeahead.during(Promise.resolve(this.typist.commit()).then((done) => done && this.editor.rewrite(step)));
  }

  #showUnentered() {
    const act = (/** @type {string} */ text, /** @type {() => unknown} */ action) =>
      button(text, () => (action(), this.shell.rest()), { class: "small" });
    const restore = () => (this.resume(this.#line), this.text.dispatchEvent(new Event("input")));
    const choices = [act("Enter it", () => this.#transcribe()), " ", act("Restore the old one", restore)];
    refill(this.#unentered, this.unsent && h("p", {}, "This transcription is not in the grid yet. ", choices));
  }

  /** @param {boolean} loaded @param {boolean} transcribed */
  #show(loaded, transcribed) {
    const { editor } = this;
    const { sentence } = editor.draft;
    const isTyped = this.unsent && !loaded && !transcribed;
    this.#line = textLine(sentence);
    if (!isTyped && (loaded || this.unsent)) rewrite(this.text, this.#line);
    update(this.text, "dir", this.#line ? direction([this.#line]) : "auto");
    this.text.readOnly = !this.shell.editable;
    if (!isTyped) this.#showUnentered();
    const loose = /** @type {[LabelTier, string][]} */ (sentence.unaligned);
    if (loaded || !equal(this.#shown, loose)) fill(this.#unaligned, loose.map(([tier, line]) => this.#loose(tier, line)));
    this.#shown = loose;
    this.#showTiers(loaded);
    refill(
      this.#problems,
      editor.problems.map(({ kind, message }) => h("p", { class: kind === "warning" && kind, dir: "auto" }, message)),
    );
  }

  /** A line that stays as it is keeps its elements, and so the focus. @param {boolean} loaded */
  #showTiers(loaded) {
    const { shell, editor } = this;
    const valueOf = (/** @type {Tier} */ tier) => lineOf(editor.draft.sentence, tier).join(SEPARATOR);
    const lines = shell.tiers.shown("sentence").map((tier) => {
      const old = this.#lines.get(keyOf(tier));
      const ask = (/** @type {Element} */ anchor) =>
        tier.level === "text" ? editTextTier(shell, tier, anchor.getBoundingClientRect(), valueOf) : this.#relabel(tier, anchor);
      return old?.tier === tier ? old : new TierLine(tier, shell, ask);
    });
    this.#lines = new Map(lines.map((line) => [keyOf(line.tier), line]));
    for (const line of lines) line.show(lineOf(editor.draft.sentence, line.tier), loaded);
    const [elements, { children }] = [lines.map(({ element }) => element), this.#tiers];
    if (elements.length !== children.length || elements.some((element, n) => element !== children[n]))
      this.#tiers.replaceChildren(...elements);
  }

  /** @param {string} name @param {string} value @param {string} kind @param {(key: string) => void} leave */
  #area(name, value, kind, leave) {
    return area(value, { class: kind, "aria-label": name, readonly: !this.shell.editable, spellcheck: "false" }, leave);
  }

  /** An imported line with more or fewer items than there are words. @param {LabelTier} tier @param {string} line */
  #loose(tier, line) {
    const { editor, shell } = this;
    const align = () => void (editor.shell.editable && this.#rewrite({ type: "align", tier, text: field.value }));
    const field = this.#area(`${editor.title(tier)} line that does not fit`, line, "text loose", (key) => {
      shell.rest();
      if (key === "Enter") align();
    });
    field.dataset.tier = tier;
    const remove = () => {
      const unaligned = editor.draft.sentence.unaligned.filter(([name]) => name !== tier);
      shell.rest();
      editor.apply({ type: "lines", lines: { unaligned } });
    };
    const attributes = { class: "small", hidden: !shell.editable };
    const spread = button("Align", () => (shell.rest(), align()), attributes);
    return titled(editor.title(tier), field, spread, button("Remove", remove, attributes));
  }
}
