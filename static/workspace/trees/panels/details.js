/** Everything about the part at the cursor, each value a click away from being changed. */

import { button, counted, h, percent, refill } from "../../core/view/dom.js";
import { assistance } from "../../core/study.js";
import { answerLink } from "../commands/checking.js";
import { fieldName, optionsFor, setLabel, valueOf } from "../commands/labelling.js";
import { pickLink } from "../commands/shaping.js";
import { editTier, enter } from "../commands/tiering.js";
import { isGuessed } from "../model/edges.js";
import { question } from "../model/links.js";
import { ROOT, isGap, isNode, isToken } from "../model/outline.js";
import { STATES } from "../model/tiers.js";
import { told } from "../model/unseen.js";
import { statesOf } from "../view/states.js";
import { Precedents } from "./precedents.js";

/**
 * @import {UncertainLink} from "../../../platform/openapi.js"
 * @import {Child} from "../../core/view/dom.js"
 * @import {Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 */

const CHIPS = 3;
const LEGEND = {
  doubtful: assistance.suggestions ? "The model is uncertain" : "It needs a label",
  locked: "Set or confirmed by you",
  ...(assistance.reprediction && { unseen: "Changed by the model, and not yet seen", "unseen loss": "Here the model took something away" }),
};

/** @param {string} name @param {Child[]} content */
const field = (name, ...content) => [h("dt", {}, name), h("dd", {}, content)];

/** A long list of features goes on in the next line between two of them. @param {string} text */
const breakable = (text) => text.split(/(?<=\|)/).flatMap((piece, n) => (n ? [h("wbr"), piece] : [piece]));

export class DetailsPanel {
  id = "details";
  title = "Details";
  #body = h("div", { class: "stack" });

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
    this.precedents = new Precedents(workspace);
    this.element = h("div", { class: "stack details" }, this.#body, this.precedents.element);
  }

  update() {
    const { cursor } = this.workspace;
    const [ref, ...others] = cursor.targets;
    refill(this.#body, others.length ? this.#selection() : ref === ROOT ? this.#sentence() : this.#part(ref));
    this.precedents.update();
  }

  /** @param {Record<string, string | false>} texts by command */
  #buttons(texts) {
    const { keymap } = this.workspace.shell;
    return h(
      "div",
      { class: "more" },
      Object.entries(texts).map(([id, text]) => text && keymap.button(id, text)),
    );
  }

  /** @param {import("../model/tiers.js").Warning} violation */
  #violation({ ref, severity, message, stale }) {
    const { workspace } = this;
    const { cursor, shell } = workspace;
    const attributes = { class: "small", "data-for": ref, disabled: !workspace.editable };
    const keep = stale && button("Keep it", () => (shell.rest(), enter(workspace, ref, stale.tier, stale.text)), attributes);
    const show =
      cursor.ref !== ref &&
      button("Show", () => (cursor.go(ref), shell.rest()), { class: "small", "data-for": ref });
    return h(
      "p",
      { class: `notice ${severity === "error" ? "danger" : "warn"}` },
      h("b", {}, severity === "error" ? "Error: " : "Warning: "),
      message,
      " ",
      show,
      " ",
      keep,
    );
  }

  /** @param {Ref} ref */
  #changes(ref) {
    const { editor } = this.workspace;
    const sentences = told(editor.outline, editor.unseenAt(ref));
    return sentences.length > 0 && h("p", { class: "notice change" }, h("b", {}, "Changed by the model: "), sentences);
  }

  /**
   * A gap is locked whole, so whether it is there and what its antecedent is are answered at once.
   * @param {Ref} ref
   */
  #questions(ref) {
    const { workspace } = this;
    const { editor, shell } = workspace;
    const links = editor.linksAt(ref);
    /** @param {string} name @param {UncertainLink} link @param {boolean} yes */
    const reply = (name, link, yes) =>
      button(name, () => (shell.rest(), answerLink(workspace, link, yes)), { class: "small", "data-for": JSON.stringify(link), disabled: !workspace.editable });
    /** @param {UncertainLink} link */
    const asked = (link) =>
      h("p", {}, question(editor.outline, link), " ", h("small", {}, percent(link.p), !link.is_present && ", left out"));
    /** @param {UncertainLink[]} own @param {Child[]} replies */
    const notice = (own, ...replies) => h("div", { class: "notice warn stack tight" }, own.map(asked), h("div", { class: "row" }, replies));
    const [empty, antecedent] = ["empty", "antecedent"].map((kind) => links.find((link) => link.kind === kind));
    if (!empty || !antecedent) return links.map((link) => notice([link], reply("Yes", link, true), reply("No", link, false)));
    const replies = [reply("Yes to both", empty, true), reply("No element", empty, false), reply("Change antecedent", antecedent, false)];
    return [notice([empty, antecedent], ...replies)];
  }

  #sentence() {
    const { editor } = this.workspace;
    const [count, later] = [editor.marks.leads.length, editor.marks.later.length];
    const legend = {
      leading: later > 0 && "Uncertain, and settles most",
      minor: later > 0 && `Uncertain too: ${later} more, for later`,
      ...LEGEND,
      ...(later > 0 && { doubtful: "" }),
      "link-doubtful": editor.view.links.length > 0 && "An edge or empty element is uncertain",
      untagged: editor.draft.tree.tokens.some(({ pos }) => !pos) && "A word without a tag",
      kept: editor.origin && "As it came, and locked",
    };
    return [
      h("h2", {}, count ? `${counted(count, "place")} to look at${later ? " first" : ""}` : "Nothing is left to look at"),
      h(
        "p",
        { class: "hint" },
        "Click a node or word, or move with the arrows, to see its alternatives and precedents here.",
      ),
      this.#changes(ROOT),
      ...this.#questions(ROOT),
      ...editor.outline.subtree().flatMap((ref) => editor.violations(ref).map((one) => this.#violation(one))),
      h(
        "ul",
        { class: "legend" },
        Object.entries(legend).map(([state, text]) => text && h("li", {}, h("span", { class: `sample ${state}` }, "NP"), text)),
      ),
      this.#buttons({
        doubt: "Next to check",
        jump: "Go to a node",
        decide: "Answer questions",
        trees: "Other trees",
        release: "Unlock all",
        flag: "Flag",
        "join-sentences": "Join with next",
        back: "Go back",
        "sentence-tiers": "Edit tiers",
        tiers: "Show tiers",
      }),
      h("dl", { class: "tiers" }, this.#tiers(ROOT)),
      this.#inflection(),
    ];
  }

  /** The tiers that a part has a value on, and the chosen ones that it could have one on. @param {Ref} ref */
  #tiers(ref) {
    const { workspace } = this;
    const { editor, shell } = workspace;
    const { tiers } = editor;
    return tiers.editable(ref).flatMap((tier) => {
      const { text, state } = tiers.cell(ref, tier);
      if (!tiers.isShown(tier) && (!text || state === "suggested")) return [];
      const badge = state !== "given" && h("span", { class: "badge warn", title: STATES[state] }, state);
      const content = h("span", {}, h("bdi", { lang: tier.language || undefined }, breakable(text || "none")), badge);
      const edit = button(content, () => (shell.rest(), editTier(workspace, ref, tier)), {
        class: `command value ${text ? "" : "muted"}`,
        "aria-label": `${tier.title}: ${text || "none"}`,
        "data-for": `${ref} ${JSON.stringify(tier)}`,
        disabled: !workspace.editable,
      });
      return [h("dt", { title: tier.title }, tier.title), h("dd", {}, edit)];
    });
  }

  /** Lemmas and morphology are accepted with the tree, whether or not the drawing shows them. */
  #inflection() {
    const { editor, cursor, shell } = this.workspace;
    const rows = editor.draft.tree.tokens.flatMap(({ form, lemma, morph }, n) => {
      const doubts = [this.#doubt(`t${n}`, "lemma"), this.#doubt(`t${n}`, "morph")];
      if (!doubts.some(Boolean) && !morph && ["", form.toLowerCase()].includes(lemma.toLowerCase())) return [];
      const go = () => (cursor.go(`t${n}`), shell.rest());
      const cells = [button(form, go, { class: "quiet command", "data-for": `t${n}` }), [lemma, doubts[0]], [...breakable(morph), doubts[1]]];
      return [h("tr", {}, cells.map((cell) => h("td", { dir: "auto" }, cell)))];
    });
    const head = h("tr", {}, ["Word", "Lemma", "Morphology"].map((title) => h("th", {}, title)));
    return rows.length > 0 && h("table", { class: "inflection" }, h("thead", {}, head), h("tbody", {}, rows));
  }

  /** @param {Ref} ref @param {"lemma" | "morph"} name */
  #doubt(ref, name) {
    const { editor } = this.workspace;
    const attributes = { class: "badge warn", title: "The model is uncertain of this" };
    return editor.doubts(ref)[name] && h("span", attributes, percent(editor.view.ratings[ref][name] ?? 0));
  }

  #selection() {
    const { editor, cursor } = this.workspace;
    return [
      h("h2", {}, `${cursor.selection.length} selected`),
      h("p", { class: "words", dir: "auto" }, editor.outline.words(editor.outline.spanOfAll(cursor.selection))),
      this.#buttons({ group: "Group", move: "Move", function: "Function", "dash-tag": "Dash tag", escape: "Clear" }),
    ];
  }

  /** @param {Ref} ref */
  #part(ref) {
    const { editor, shell } = this.workspace;
    const part = editor.outline.part(ref);
    const words = editor.outline.words(editor.outline.span(ref));
    /** @param {string} id of the command @param {string | undefined} text @param {Child} [badge] */
    const value = (id, text, badge) => {
      const attributes = { class: `command value ${text ? "" : "muted"}` };
      return shell.keymap.button(id, h("span", {}, h("bdi", {}, breakable(text || "none")), badge), attributes);
    };
    const fields = [
      ...this.#choices(ref, "label"),
      ...this.#choices(ref, "function"),
      ...(isToken(ref) ? field("Lemma", value("lemma", part.lemma, this.#doubt(ref, "lemma"))) : []),
      ...(isToken(ref) ? field("Morphology", value("morph", part.morph, this.#doubt(ref, "morph"))) : []),
      ...(part.coindex ? field("Co-index", value("index", part.coindex)) : []),
      ...this.#links(ref),
      ...this.#tiers(ref),
    ];
    const token = isToken(ref);
    const more = {
      ...{
        respell: !isNode(ref) && "Respell",
        split: token && "Split",
        merge: token && "Merge",
        "split-sentence": token && "New sentence",
      },
      "slide-left": isGap(ref) && "Move left",
      "slide-right": isGap(ref) && "Move right",
      reparse: isNode(ref) && "Parse again",
      fold: isNode(ref) && "Fold",
      link: "Second parent",
      coindex: "Co-index",
      "dash-tag": "Dash tag",
      "gap-before": "Gap before",
      gap: "Gap after",
      release: "Unlock",
      "part-tiers": "Edit tiers",
    };
    return [
      h("h2", { class: "words", dir: "auto", title: words }, words || "An empty element"),
      h("dl", { "data-for": ref }, fields),
      this.#changes(ref),
      ...this.#questions(ref),
      ...editor.violations(ref).map((violation) => this.#violation(violation)),
      this.#buttons(more),
    ];
  }

  /**
   * The present value and its likeliest rivals.
   * @param {Ref} ref
   * @param {"label" | "function"} name
   */
  #choices(ref, name) {
    const { workspace } = this;
    const { editor, shell } = workspace;
    const current = valueOf(workspace, ref, name);
    const states = statesOf(editor, ref, false);
    const locked = name === "label" ? states.locked && !states.kept : states["function-locked"] && !states["function-kept"];
    const options = optionsFor(workspace, ref, name);
    const rivals = options
      .filter(({ value, probability = 0 }) => value !== current && probability >= 0.005)
      .slice(0, CHIPS - 1);
    const chips = [options.find(({ value }) => value === current) ?? { value: current }, ...rivals].map(
      ({ value, probability, description }, n) => {
        const set = () => (shell.rest(), setLabel(workspace, [ref], name, value));
        const attributes = {
          class: `chip ${n ? "" : locked ? "locked" : "current"}`,
          title: description,
          disabled: !workspace.editable,
        };
        return button(
          [h("bdi", {}, value || "none"), probability !== undefined && h("small", {}, percent(probability))],
          set,
          attributes,
        );
      },
    );
    return field(
      fieldName(ref, name),
      h("span", { class: "chips" }, chips),
      shell.keymap.button(name, "", { "aria-label": `Other ${fieldName(ref, name)}` }),
    );
  }

  /** @param {Ref} ref */
  #links(ref) {
    const { workspace } = this;
    const { editor, shell } = workspace;
    const edges = editor.draft.tree.secondary.filter((edge) => edge.child === ref || edge.parent === ref);
    return edges.flatMap(({ child, parent, function: role }) => {
      const other = editor.outline.describe(child === ref ? parent : child);
      const disabled = !workspace.editable;
      const change = button(role || "none", () => (shell.rest(), pickLink(workspace, child, parent)), {
        class: "chip",
        "data-for": child + parent,
        disabled,
      });
      const unlink = () => (shell.rest(), editor.apply({ type: "unlink", child, parent }));
      const remove = button("×", unlink, {
        class: "quiet icon",
        "aria-label": `Delete the secondary edge with ${other}`,
        disabled,
      });
      const keep = () => (shell.rest(), editor.apply({ type: "link", child, parent, function: role }));
      const confirm = button("Keep", keep, { class: "small", title: "The model has guessed this edge", disabled });
      return field(
        child === ref ? "Also under" : "Also over",
        change,
        ...(isGuessed(editor.draft, { child, parent }) ? [confirm] : []),
        h("bdi", { class: "description", title: other }, other),
        remove,
      );
    });
  }
}
