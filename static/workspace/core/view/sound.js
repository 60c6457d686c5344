/** Playing the open sentence from its document's recording. */

import { toast } from "./dialog.js";
import { byId } from "./dom.js";

export class Player {
  #audio = new Audio();
  #end = Infinity;
  #timer = 0;
  /** @type {HTMLElement | null} */
  #button = null;

  /** @param {import("../shell.js").Shell} shell @param {string} address of the project's recordings */
  constructor(shell, address) {
    this.shell = shell;
    this.address = address;
    const audio = Object.assign(this.#audio, { id: "sound", preload: "metadata", hidden: true });
    byId("workspace").append(audio);
    shell.queue.opened.on(() => this.#prepare());
    for (const type of ["playing", "timeupdate"]) audio.addEventListener(type, () => this.#watch());
    for (const type of ["play", "pause"])
      audio.addEventListener(type, () => this.#button?.setAttribute("aria-pressed", String(!audio.paused)));
  }

  /** @returns {import("../input/keymap.js").Command} */
  command() {
    return {
      id: "play",
      title: "Listen to the sentence, or stop",
      keys: ["Alt+L"],
      aside: true,
      enabled: () => !!this.shell.queue.item?.sound,
      run: () => (this.#audio.paused ? this.#play() : this.#audio.pause()),
    };
  }

  /** The recording is fetched before it is asked for, so that it starts at once. */
  #prepare() {
    const sound = this.shell.queue.item?.sound;
    this.#audio.pause();
    this.#button?.remove();
    if (!sound) return;
    const source = `${this.address}/${sound.recording}`;
    if (this.#audio.getAttribute("src") !== source) this.#audio.src = source;
    if (sound.start !== null) this.#audio.currentTime = sound.start;
    this.#button = this.shell.keymap.button("play", "Listen", { "aria-pressed": "false" });
    byId("navigation").append(this.#button);
  }

  /** A sentence without times plays on from where the recording stopped. */
  async #play() {
    const audio = this.#audio;
    const { start = null, end = null } = this.shell.queue.item?.sound ?? {};
    if (audio.error) audio.load();
    if (start === null) toast("This sentence has no times, so the whole recording plays.");
    else if (start >= audio.duration) return toast("The recording ends before this sentence begins.", "refusal");
    else audio.currentTime = start;
    this.#end = end ?? Infinity;
    this.shell.log.record("view", { action: "play" });
    await audio.play().catch((error) => {
      if (error.name !== "AbortError") toast("The recording could not be fetched or played.", "refusal");
    });
  }

  /** Browsers report the time only a few times a second, which would let the next words through. */
  #watch() {
    const audio = this.#audio;
    const left = this.#end - audio.currentTime;
    clearTimeout(this.#timer);
    if (audio.paused || left === Infinity) return;
    if (left <= 0) audio.pause();
    else this.#timer = window.setTimeout(() => this.#watch(), left * 1000);
  }
}
