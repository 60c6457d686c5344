/** The workspace shell: all of an editor's page that is the same for trees and glosses. */

import { Api, ApiError, apiError } from "./saving/api.js";
import { pageCommands, sentenceCommands } from "./input/commands.js";
import { CommentsPanel } from "./panels/comments.js";
import { toast } from "./view/dialog.js";
import { byId, update } from "./view/dom.js";
import { Glance } from "./input/glance.js";
import { GuidelinesPanel } from "./panels/guidelines.js";
import { followHits } from "./view/hits.js";
import { Keymap } from "./input/keymap.js";
import { keyCaption } from "./input/keys.js";
import { EventLog } from "./saving/log.js";
import { Queue } from "./saving/queue.js";
import { Sidebar } from "./panels/sidebar.js";
import { signInPrompt } from "./saving/sign-in.js";
import { Signal } from "./state/signal.js";
import { Player } from "./view/sound.js";
import { watchStatus } from "./view/status.js";
import { Storage } from "./saving/storage.js";
import { absent, study, watchStudy } from "./study.js";
import { Tiers } from "./state/tiers.js";
import { typeahead } from "./input/typeahead.js";

/**
 * @import {Command, Group} from "./input/keymap.js"
 * @import {Anchor} from "./panels/threads.js"
 */
/**
 * What an editor brings to the shell.
 * @typedef {object} Parts
 * @property {import("./state/editor.js").Editor<any, any, any, any>} editor
 * @property {import("./state/predictor.js").Predictor<any>} predictor
 * @property {{commit: () => boolean | Promise<boolean>}[]} typing the places where text is on the screen before it is a
 * step. `commit` makes it one, or else says why not
 * @property {Signal<any>[]} signals of other changes that panels and buttons follow
 * @property {import("./panels/sidebar.js").Panel[]} panels
 * @property {{title: string, anchors: () => Anchor[], visit: (anchor: Anchor) => void}} comments
 * @property {(refs: string[]) => void} select goes to the parts of a search's hit
 * @property {Group[]} groups of commands about the open sentence
 * @property {Command[]} sentences commands that go beside the shell's own on whole sentences
 * @property {Record<string, string[]>} [keys] other keys for the shell's commands, by id
 * @property {{stops: import("./view/tour.js").Stop[], seen: string}} tour `seen` is the setting that notes it
 */

export class Shell {
  /** Anything changed that the bars and panels show. @type {Signal} */
  changed = new Signal();
  /** Asked before an analysis is read off the screen to be accepted. @type {() => Promise<boolean> | boolean} */
  mayAccept = () => true;
  /** @type {Parts | null} */
  #parts = null;

  /** @param {string} home the id of the element that takes the editor's keys */
  constructor(home) {
    const page = byId("workspace");
    const { root = "", project = "", user = "", userName = "", address = "", writable } = page.dataset;
    const csrf = document.querySelector("meta[name=csrf-token]")?.getAttribute("content") ?? "";
    const storage = new Storage(`${root}/${user}/${project}`);
    /** Gives the focus back to the editor. Only what the person has just done may call it. */
    this.rest = () => byId(home).focus({ preventScroll: true });
    this.writable = writable === "true";
    /** The user's preferences, for all projects. */
    this.settings = new Storage(`${root}/${user}`);
    this.tiers = new Tiers(JSON.parse(page.dataset.tiers ?? "[]"), storage);
    this.api = new Api({ root, project, user, csrf });
    this.api.onSignedOut = signInPrompt(this.api, userName);
    this.log = new EventLog(this.api, storage, this.writable);
    /** @type {Queue} */
    this.queue = new Queue(this.api, this.log, storage, address, (go, keeps) => this.#leave(go, keeps));
    this.glance = new Glance(page);
    /** @type {Keymap} */
    this.keymap = new Keymap(this, absent);
    this.sidebar = new Sidebar(byId("sidebar"), this.rest);
    /** @type {Player} */
    this.player = new Player(this, `${root}/api/projects/${project}/recordings`);
    if (storage.get("whole-text")) this.queue.onward = "text";
    this.log.watchPage();
    typeahead.watch(page, (item) => this.#reopen(item));
    watchStatus(this);
    watchStudy(this.queue);
    // A request that the user asked for needs no handler of its own: its failure is shown here.
    addEventListener("unhandledrejection", (event) => {
      if (!(event.reason instanceof ApiError)) return;
      event.preventDefault();
      toast(event.reason.message, "refusal");
    });
  }

  /** Whether this person may change the open item. */
  get editable() {
    const { item } = this.queue;
    return this.writable && item !== null && item.status !== "replaced" && !item.locked;
  }

  /** @param {Parts} parts */
  assemble(parts) {
    const { queue, keymap, sidebar } = this;
    const { groups, panels, sentences, keys, tour } = (this.#parts = parts);
    const all = [...panels, new CommentsPanel(this, parts.comments), new GuidelinesPanel(queue)];
    sidebar.furnish(all.filter(({ id }) => !absent.has(id)));
    if (this.settings.get("sidebar") === false) sidebar.toggle();
    for (const command of groups.flatMap((group) => group.commands)) {
      const { enabled } = command;
      command.enabled = () => queue.item !== null && enabled?.() !== false;
    }
    const keyed = (/** @type {Command} */ command) => ({ ...command, keys: keys?.[command.id] ?? command.keys });
    keymap.add(
      ...groups,
      { title: "Sentences", commands: [...sentences, ...sentenceCommands(this).map(keyed)] },
      { title: "Page", commands: pageCommands(this, tour).map(keyed) },
    );
    this.#connect(parts);
    followHits(this, parts.select);
  }

  async start() {
    await this.queue.openAddress();
    const isNew = this.writable && !this.settings.get(this.#parts?.tour.seen ?? "");
    if (this.queue.item?.review === null && isNew) this.keymap.run("tour");
  }

  /** @param {string} name @param {unknown} value */
  prefer(name, value) {
    this.settings.set(name, value);
    this.log.record("setting", { name, value });
  }

  /** @param {boolean} whole whether to go through the text in order, and not through the queue */
  followText(whole) {
    const { queue } = this;
    queue.leaveList();
    if (queue.onward === "review" || whole === (queue.onward === "text")) return;
    queue.onward = whole ? "text" : true;
    queue.storage.set("whole-text", whole);
    this.log.record("setting", { name: "whole-text", value: whole });
    queue.changed.send();
  }

  /**
   * Have the keys wait for something that needs the server. If it fails, say so and drop them.
   * @param {() => Promise<boolean | void>} work
   * @returns {Promise<boolean>} whether it went through
   */
  async wait(work) {
    const failure = (/** @type {unknown} */ error) => (toast(apiError(error).message, "refusal"), false);
    const done = (await typeahead.during(work().catch(failure))) !== false;
    if (!done) typeahead.drop();
    return done;
  }

  /** Make steps of all that has been typed. Resolves to whether the draft is now what is on the screen. */
  async settle() {
    await typeahead.ended();
    for (const place of this.#parts?.typing ?? []) if (!(await place.commit())) return false;
    return true;
  }

  /**
   * Store what is on the screen, and go on.
   * @param {() => {analysis: object, note?: object, remarks?: string[]}} read `note` is for the log
   * @returns {Promise<boolean>} whether it is stored
   */
  async accept(read) {
    const { editor, predictor } = /** @type {Parts} */ (this.#parts);
    const release = predictor.hold();
    try {
      if (!(await this.settle())) return false;
      if (this.glance.unseen) {
        toast("Your last step has brought new guesses. Look at them, and accept again.", "refusal");
        return (typeahead.drop(), false);
      }
      if (!(await this.mayAccept())) return false;
      const { analysis, note, remarks = [] } = read();
      if (!(await this.queue.accept(analysis, { steps: editor.steps.length, ...note }))) return false;
      toast(`${["Accepted", ...remarks].join(", ")}. ${keyCaption(this.keymap.get("back").keys[0])} goes back to it.`);
      return true;
    } finally {
      release();
    }
  }

  /** Go back to a sentence in which the person had begun to write while it was being left. @param {number} item */
  async #reopen(item) {
    if (!study && (await this.queue.open(item))) toast("This is the sentence that you clicked in. What you add is a draft until you accept it.");
  }

  /** @param {() => Promise<boolean>} go opens another sentence @param {boolean} keeps whether the draft stays */
  async #leave(go, keeps) {
    const { queue } = this;
    if (keeps && !(await this.settle())) return false;
    const [left, focused] = [queue.item, /** @type {HTMLElement} */ (document.activeElement)];
    this.rest();
    const home = document.activeElement;
    const going = go();
    if (left) this.glance.expect(going.then(() => queue.item?.id !== left.id));
    const done = await this.wait(async () => {
      // Whoever stays goes on writing where they were.
      if (!(await going) && document.activeElement === home) focused.focus({ preventScroll: true });
      return going;
    });
    if (!queue.item && !typeahead.returns) typeahead.drop();
    return done;
  }

  /** @param {Parts} parts */
  #connect({ editor, predictor, signals }) {
    const { queue, sidebar, keymap, glance, log } = this;
    const page = byId("workspace");
    queue.opened.on(() => {
      // The browser's Back works under a dialog too, whose question was about the other sentence.
      for (const dialog of document.querySelectorAll("dialog")) if (dialog.matches(":modal:not(.pause)")) dialog.close();
      if (!queue.item || !queue.draft) return;
      if (document.activeElement === document.body) this.rest();
      editor.load(queue.item.view, queue.draft);
      sidebar.showUrgent();
    });
    const work = () => typeahead.playing || typeahead.active || glance.see();
    addEventListener("input", work);
    editor.refused.on(({ message }) => toast(message, "refusal"));
    editor.changed.on(({ cause, step, unasked }) => {
      if (unasked) return;
      if (step || cause === "load" || cause === "history") toast("");
      if (cause === "step") work();
    });
    sidebar.switched.on(({ id }) => log.record("panel", { panel: id }));
    for (const signal of [editor.changed, predictor.changed, queue.changed, sidebar.switched, ...signals])
      signal.on(() => this.changed.send());
    typeahead.changed.on(() => update(page, "aria-busy", String(typeahead.active)));
    this.changed.on(() => {
      update(page, "data-pending", String(predictor.pending));
      keymap.refresh();
      if (queue.item) sidebar.refresh();
    });
  }
}
