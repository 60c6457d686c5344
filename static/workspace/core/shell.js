/** What every editor's page has: the API, the log, the queue, the keys, and the commands about whole sentences. */

import { Api, ApiError } from "./api.js";
import { confirmAction, toast } from "./dialog.js";
import { byId } from "./dom.js";
import { showEarlier } from "./earlier.js";
import { showHelp } from "./help.js";
import { Keymap } from "./keymap.js";
import { EventLog } from "./log.js";
import { PAUSE_KEYS, pause } from "./pause.js";
import { pick } from "./picker.js";
import { Queue } from "./queue.js";
import { signInPrompt } from "./sign-in.js";
import { Player } from "./sound.js";
import { watchStatus } from "./status.js";
import { Storage } from "./storage.js";
import { absent, watchStudy } from "./study.js";
import { startTour } from "./tour.js";

const SKIP_REASONS = [
  "",
  "Too hard for now",
  "Needs discussion",
  "Not a sentence",
  "Wrongly split or tokenised",
  "Duplicate",
];

export class Shell {
  /** Asked before an analysis is read off the screen to be accepted. @type {() => Promise<boolean> | boolean} */
  mayAccept = () => true;

  /** @param {() => void} rest gives the focus back to the editor */
  constructor(rest) {
    const { root = "", project = "", user = "", userName = "", address = "", writable } = byId("workspace").dataset;
    const csrf = document.querySelector("meta[name=csrf-token]")?.getAttribute("content") ?? "";
    const storage = new Storage(`${root}/${user}/${project}`);
    this.writable = writable === "true";
    /** The user's preferences, for all projects. */
    this.settings = new Storage(`${root}/${user}`);
    this.api = new Api({ root, project, user, csrf });
    this.api.onSignedOut = signInPrompt(this.api, userName);
    this.log = new EventLog(this.api, storage, this.writable);
    this.queue = new Queue(this.api, this.log, storage, address);
    this.keymap = new Keymap(rest, absent);
    this.player = new Player(this, `${root}/api/projects/${project}/recordings`);
    this.log.watchPage();
    watchStatus(this.queue);
    watchStudy(this.queue);
    // A request that the user asked for needs no handler of its own: its failure is shown here.
    addEventListener("unhandledrejection", (event) => {
      if (!(event.reason instanceof ApiError)) return;
      event.preventDefault();
      toast(event.reason.message, "refusal");
    });
  }

  /** Whether the open item may be changed now. */
  get editable() {
    const { item, busy } = this.queue;
    return this.writable && !busy && item !== null && item.status !== "replaced" && !item.locked;
  }

  /** @param {string} name @param {unknown} value */
  prefer(name, value) {
    this.settings.set(name, value);
    this.log.record("setting", { name, value });
  }

  /** @returns {import("./keymap.js").Command[]} */
  commands() {
    const { queue } = this;
    const enabled = () => this.editable;
    const neighbour = (/** @type {number} */ by) =>
      (by < 0 ? queue.item?.context.before.at(-1) : queue.item?.context.after[0])?.id;
    const open = (/** @type {number | undefined} */ id) => id && queue.open(id);
    return [
      { id: "skip", title: "Skip, with a reason", keys: ["s"], enabled, run: () => this.#skip() },
      {
        id: "flag",
        title: "Flag a doubt, or resolve it",
        keys: ["!"],
        enabled,
        run: () => queue.remark("flag", { flagged: !queue.item?.flagged }),
      },
      {
        id: "back",
        title: "Back to the sentence you left",
        keys: ["Shift+H"],
        enabled: () => queue.trail.length > 0,
        run: () => open(queue.trail.at(-1)),
      },
      { id: "pause", title: "Pause the clock", keys: PAUSE_KEYS, enabled: () => this.writable, run: () => pause(this) },
      this.player.command(),
      { id: "earlier", title: "Your earlier sentences", keys: ["h"], run: () => this.#earlier() },
      {
        id: "history",
        title: "History of this sentence",
        keys: ["Shift+K"],
        enabled: () => queue.item !== null,
        run: () => window.open(queue.pageOf(`sentences/${queue.item?.id}/history`)),
      },
      {
        id: "before",
        title: "Previous sentence of the text",
        keys: ["["],
        enabled: () => !!neighbour(-1),
        run: () => open(neighbour(-1)),
      },
      {
        id: "after",
        title: "Next sentence of the text",
        keys: ["]"],
        enabled: () => !!neighbour(1),
        run: () => open(neighbour(1)),
      },
      {
        id: "resume",
        title: "Return to your queue",
        keys: ["Shift+Q"],
        enabled: () => this.writable,
        run: () => queue.next(),
      },
      {
        id: "discard",
        title: "Discard the draft",
        keys: [],
        enabled: () => enabled() && queue.draft?.data,
        run: () => this.#discard(),
      },
      {
        id: "withdraw",
        title: "Withdraw the accepted analysis",
        keys: [],
        enabled: () => enabled() && queue.item?.status === "accepted",
        run: () => this.#withdraw(),
      },
    ];
  }

  /**
   * @param {string[]} keys @param {import("./tour.js").Stop[]} stops @param {string} seen the setting that notes a
   * tour
   */
  guidance(keys, stops, seen) {
    const help = () => (this.log.record("panel", { panel: "help" }), showHelp(this.keymap));
    const tour = () => startTour(stops, (count) => (this.prefer(seen, count), this.keymap.rest()));
    return [
      { id: "help", title: "Keys and commands", keys, run: help },
      { id: "tour", title: "Take the tour", keys: [], run: tour },
    ];
  }

  #earlier() {
    this.log.record("panel", { panel: "earlier" });
    return showEarlier(this.queue);
  }

  #skip() {
    const anchor = byId("finish");
    const options = SKIP_REASONS.map((value) => ({ value }));
    pick({ title: "Reason to skip", anchor, options, noun: "reason" }, async (reason) => {
      const skipped = this.queue.item?.id;
      if (reason === null || !(await this.queue.skip(reason))) return;
      toast(
        this.queue.item?.id === skipped
          ? "Skipped, but no other sentence is waiting for you."
          : "Skipped. It will come back later.",
      );
    });
  }

  async #discard() {
    const text = "Your changes to this sentence since it was last accepted will be lost, with their undo history.";
    if (await confirmAction("Discard the draft?", text, "Discard")) this.queue.discard(true);
  }

  async #withdraw() {
    const text = "The sentence will be open again and the model will forget it. The analysis stays in its history.";
    if (await confirmAction("Withdraw the analysis?", text, "Withdraw")) this.queue.finish("withdraw", {});
  }
}
