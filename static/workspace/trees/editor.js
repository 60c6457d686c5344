/** What the editor's state means for a tree: its steps, and the outline and preview that are drawn. No DOM here. */

import { Editor } from "../core/state/editor.js";
import { NO_CONVENTIONS } from "./model/conventions.js";
import { differences } from "./model/differences.js";
import { edits } from "./model/edits.js";
import { isOpen } from "./model/links.js";
import { doubts, marks } from "./model/marks.js";
import { Outline, isToken } from "./model/outline.js";
import { applyStep } from "./model/steps.js";
import { ShownTiers, includeOwn } from "./model/tiers.js";
import { forgetChanges, noteChanges, unseenChanges } from "./model/unseen.js";

/**
 * @import {Tree, TreeDraft, TreeView} from "../../platform/openapi.js"
 * @import {Ref} from "./model/outline.js"
 * @import {Differences} from "./model/differences.js"
 * @import {Unseen} from "./model/unseen.js"
 * @typedef {import("./model/steps.js").Step} Step
 * @typedef {{tree: Tree, caption: string, take: () => Promise<boolean>}} Other a tree to show in the draft's place
 * @typedef {Step | {type: "text", text: string} | {type: "take"}} AnyStep the server works out the last two
 */

/** The log has its own event types for these steps. @type {Record<string, string>} */
const CONSTRAINT_EVENTS = { require: "require", block: "block", lift: "release", release: "release" };

/** @param {Partial<TreeDraft>} data @returns {TreeDraft} */
const draftOf = ({
  tree = { tokens: [], nodes: [], gaps: [], secondary: [], id: "", meta: [] },
  locks = {},
  required = [],
  blocked = [],
  guessed,
}) => ({ tree, locks, required, blocked, ...(guessed && { guessed }) });

/** The parts that a step is about. @param {Outline} outline @param {AnyStep} step @returns {Ref[]} */
function touched(outline, step) {
  if (step.type === "confirm") return step.refs.flatMap((ref) => outline.subtree(ref));
  return "refs" in step ? step.refs : "ref" in step ? [step.ref] : "child" in step ? [step.child] : [];
}

/** Whether a step tells the parser anything about nodes, tags or functions. @param {AnyStep} step */
const bindsStructure = (step) =>
  step.type === "set"
    ? step.field === "label" || step.field === "function"
    : ["group", "move", "remove", "agree", "confirm", "release"].includes(step.type) ||
      ("constraint" in step && step.constraint.kind !== "gap");

/** @extends {Editor<TreeDraft, TreeView, AnyStep, Differences>} */
export class TreeEditor extends Editor {
  outline = new Outline(this.draft.tree);
  /** @type {(Other & {outline: Outline, marked: Differences}) | null} */
  preview = null;
  /** What the sentence came with: its stored tree, or else the tags of its file. @type {Outline | null} */
  origin = null;
  /** How the draft differs from that. @type {ReturnType<typeof edits>} */
  edits = new Map();
  /** @type {ReturnType<typeof marks>} */
  marks = { leads: [], later: [] };
  /** What re-prediction has changed, and the person has not seen. @type {Unseen[]} */
  unseen = [];
  /** Those of them that the cursor found where it is. @type {Unseen[]} */
  #inSight = [];
  /** While the model's tree is being taken, the one that the person saw before it. @type {Outline | null} */
  #seenLast = null;
  /** @type {TreeView["links"]} */
  #links = [];
  /** The last edit of the structure that no prediction has followed. @type {{edited: number[], released: boolean} | null} */
  lastEdit = null;
  /** @type {ShownTiers | null} */
  #tiers = null;

  /** @param {import("../core/shell.js").Shell} shell */
  constructor(shell) {
    const draft = draftOf({});
    const nothing = { changed: [], ratings: {}, violations: [], entropy: 0, text: "", conventions: NO_CONVENTIONS };
    super(shell, draft, { draft, ...nothing, hints: [], links: [] });
    includeOwn(shell.tiers);
    shell.tiers.changed.on(() => shell.queue.item && this.announce({ cause: "display" }));
  }

  /** The tree on the screen. */
  get shown() {
    return this.preview?.outline ?? this.outline;
  }

  /** What is shown of its tiers. */
  get tiers() {
    return (this.#tiers ??= new ShownTiers(this.shown, this.shell.tiers, this.view));
  }

  /**
   * Ask the server something about the draft.
   * @template {string} Action
   * @param {Action} action
   * @param {object} [body]
   * @param {boolean} [background]
   */
  ask(action, body = {}, background = false) {
    const path = /** @type {const} */ (`/items/${this.shell.queue.item?.id}/tree/${action}`);
    return this.shell.api.call("POST", path, { draft: this.draft, ...body }, { background });
  }

  /** @param {Ref} ref */
  doubts(ref) {
    return { ...doubts(this.draft, this.outline, ref, this.view.ratings[ref]), link: this.linksAt(ref).length > 0 };
  }

  /** The uncertain links that a part bears the mark of. @param {Ref} ref */
  linksAt(ref) {
    return this.#links.filter((link) => link.ref === ref);
  }

  /** What breaks the scheme, and the stale values. @returns {import("./model/tiers.js").Warning[]} */
  get #violations() {
    return [...this.view.violations, ...this.tiers.warnings];
  }

  /** @param {Ref} ref */
  violations(ref) {
    return this.#violations.filter((violation) => violation.ref === ref);
  }

  /** @param {Ref} ref */
  unseenAt(ref) {
    return this.unseen.filter(({ at }) => at === ref);
  }

  /**
   * The cursor has moved, so the changes where it was have been seen.
   * @param {Ref | null} ref where it is now, unless it is only passing
   */
  lookAt(ref) {
    if (this.#see(this.#inSight)) this.announce({ cause: "display" });
    this.#inSight = ref && !this.preview ? this.unseenAt(ref) : [];
  }

  /** @param {Unseen[]} changes @returns {boolean} whether any was unseen */
  #see(changes) {
    if (!this.isOpen || !changes.some((one) => this.unseen.some(({ noted }) => noted === one.noted))) return false;
    forgetChanges(this.steps, changes);
    this.store();
    return true;
  }

  /** Take a prediction, and mark what it changes. @param {TreeView} view @param {{joined: boolean, note: object}} options */
  adoptPrediction(view, options) {
    this.lastEdit = null;
    this.#adoptOver(this.outline, view, { ...options, event: "repredict" });
  }

  /** Take one of the best trees, and mark the links that it gets only now. @param {Tree} shown @param {TreeView} view @param {object} note */
  adoptPick(shown, view, note) {
    this.#adoptOver(new Outline({ ...shown, tokens: view.draft.tree.tokens }), view, { event: "pick", note });
  }

  /** @param {Outline} seen @param {TreeView} view @param {{event: string, joined?: boolean, note: object}} options */
  #adoptOver(seen, view, options) {
    this.#seenLast = seen;
    this.adopt(view, options);
    this.#seenLast = null;
  }

  /**
   * Whoever works on a part has seen it.
   * @protected @param {import("../core/state/editor.js").Change<AnyStep, Differences>} change @param {object} [note]
   */
  announce(change, note) {
    const { step, patch, focus } = change;
    if (step) {
      const refs = touched(this.outline, step);
      this.#see(refs.flatMap((ref) => this.unseenAt(ref)));
      const edited = focus && step.type !== "remove" ? new Outline(this.draft.tree).span(focus) : this.outline.spanOfAll(refs);
      if (bindsStructure(step))
        this.lastEdit = { edited: "constraint" in step ? step.constraint.tokens : edited, released: ["release", "lift"].includes(step.type) };
    } else if (this.#seenLast && patch?.length) {
      noteChanges(this.steps, this.#seenLast, new Outline(this.draft.tree));
      if (this.steps.at(-1)?.unseen) this.store();
    }
    super.announce(change, note);
  }

  /**
   * A word's lemma and morphology, where they bear a mark and their tier is hidden.
   * @param {Ref} ref
   */
  notes(ref) {
    if (this.preview || !isToken(ref)) return [];
    return this.tiers.hidden(ref).filter(({ name }) => this.isMarked(ref, name));
  }

  /** Whether a word's value is uncertain, or has changed unseen. @param {Ref} ref @param {"lemma" | "morph"} name */
  isMarked(ref, name) {
    return this.doubts(ref)[name] || this.unseenAt(ref).some(({ kind }) => kind === name);
  }

  /** Whether a part is doubtful or breaks the scheme. @param {Ref} ref */
  needsAttention(ref) {
    return Object.values(this.doubts(ref)).includes(true) || this.violations(ref).length > 0;
  }

  /** @param {Other | null} other null to return to the draft */
  show(other) {
    if (!other && !this.preview) return;
    const outline = other && new Outline(other.tree);
    this.preview = outline && { ...other, outline, marked: differences(this.outline, outline) };
    this.announce({ cause: "display" });
  }

  /** @param {TreeView} view */
  draftOf(view) {
    return draftOf(view.draft);
  }

  /** @param {Partial<TreeDraft>} data */
  restore(data) {
    return draftOf(data);
  }

  /** @param {TreeDraft} draft @param {AnyStep} step */
  reduce(draft, step) {
    return applyStep(draft, /** @type {Step} */ (step));
  }

  /** @param {AnyStep} step */
  eventOf(step) {
    return CONSTRAINT_EVENTS[step.type] ?? "edit";
  }

  /** @param {string} cause */
  derive(cause) {
    this.#tiers = null;
    const before = this.outline;
    if (cause === "load" || cause === "history") this.lastEdit = null;
    if (cause === "load") {
      const { item } = this.shell.queue;
      const tree = !item?.review && (/** @type {Tree | null} */ (item?.analysis) ?? this.view.given);
      this.origin = tree ? new Outline(tree) : null;
    }
    if (cause !== "model" && cause !== "display") {
      this.outline = new Outline(this.draft.tree);
      this.edits = this.origin ? edits(this.draft, this.outline, this.origin) : new Map();
      this.preview = null;
    }
    this.#links = this.view.links.filter((link) => isOpen(this.draft, this.outline, link));
    this.unseen = unseenChanges(this.steps, this.outline);
    const changed = this.unseen.map(({ at }) => at);
    this.marks = marks(this.draft, this.outline, { ...this.view, violations: this.#violations, links: this.#links }, changed);
    return cause === "adopt" || cause === "history" ? differences(before, this.outline) : undefined;
  }
}
