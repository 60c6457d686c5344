// Playing a sentence or a segment from its recording, once or in a loop, and at a chosen speed.

import { one } from "../platform/dom.js";

const audio = /** @type {HTMLAudioElement} */ (one("#sound"));
const loop = /** @type {HTMLInputElement} */ (one("#loop"));
const speed = /** @type {HTMLSelectElement} */ (one("#speed"));

/** The button of what is playing. @type {HTMLElement | null} */
let playing = null;
let timer = 0;

export function stop() {
  clearTimeout(timer);
  audio.pause();
  playing?.setAttribute("aria-pressed", "false");
  playing = null;
}

/** @param {string} message */
function fail(message) {
  stop();
  Object.assign(one("#player-fault"), { textContent: message, hidden: false });
}

/** A sentence without times plays on from where the recording stopped. @param {HTMLElement} button */
export function play(button) {
  const { sound = "", start } = button.dataset;
  stop();
  one("#player-fault").hidden = true;
  if (audio.getAttribute("src") !== sound || audio.error) audio.src = sound;
  if (start) audio.currentTime = Number(start);
  audio.playbackRate = Number(speed.value);
  playing = button;
  button.setAttribute("aria-pressed", "true");
  audio.play().catch((error) => error.name === "AbortError" || fail("The recording could not be fetched or played."));
}

/** @param {HTMLElement} button */
export const toggle = (button) => (button === playing ? stop() : play(button));

/** Browsers report the time only a few times a second, which would let the next words through. */
function watch() {
  clearTimeout(timer);
  if (!playing) return;
  const [start, end] = [Number(playing.dataset.start ?? 0), Number(playing.dataset.end ?? Infinity)];
  if (start >= audio.duration) return fail("The recording ends before this begins.");
  const left = (end - audio.currentTime) / audio.playbackRate;
  if (left <= 0 || audio.ended) return loop.checked && start < end ? play(playing) : stop();
  if (left < Infinity) timer = window.setTimeout(watch, left * 1000);
}

if (audio) {
  for (const type of ["playing", "timeupdate", "ended"]) audio.addEventListener(type, watch);
  speed.addEventListener("change", () => (audio.playbackRate = Number(speed.value)));
  document.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.sound) toggle(target);
  });
}
