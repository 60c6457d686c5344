/** What the editor's state means for a tree: its steps, and the outline and preview that are drawn. No DOM here. */

import { Editor } from "../core/state/editor.js";
import { NO_CONVENTIONS } from "./model/conventions.js";
import { differences } from "./model/differences.js";
import { edits } from "./model/edits.js";
import { doubts, marks } from "./model/marks.js";
import { Outline } from "./model/outline.js";
import { applyStep } from "./model/steps.js";
import { ShownTiers, includeOwn } from "./model/tiers.js";

/**
 * @import {Tree, TreeDraft, TreeView} from "../../platform/openapi.js"
 * @import {Ref} from "./model/outline.js"
 * @import {Differences} from "./model/differences.js"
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
  /** @type {ShownTiers | null} */
  #tiers = null;

  /** @param {import("../core/shell.js").Shell} shell */
  constructor(shell) {
    const draft = draftOf({});
    const nothing = { changed: [], ratings: {}, violations: [], entropy: 0, text: "", conventions: NO_CONVENTIONS };
    super(shell, draft, { draft, ...nothing, hints: [] });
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
    return doubts(this.draft, this.outline, ref, this.view.ratings[ref]);
  }

  /** What breaks the scheme, and the stale values. @returns {import("./model/tiers.js").Warning[]} */
  get #violations() {
    return [...this.view.violations, ...this.tiers.warnings];
  }

  /** @param {Ref} ref */
  violations(ref) {
    return this.#violations.filter((violation) => violation.ref === ref);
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
    this.marks = marks(this.draft, this.outline, { ...this.view, violations: this.#violations });
    return cause === "adopt" || cause === "history" ? differences(before, this.outline) : undefined;
  }
}
