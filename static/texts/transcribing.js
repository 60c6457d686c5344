// Typing what is said in each empty segment. Nothing is saved before Enter, and nothing typed is cleared.

import { all, one } from "../platform/dom.js";
import { connect } from "../platform/project-api.js";
import { play, stop, toggle } from "./listening.js";

const { api } = connect(one("[data-project]"));
const list = one("#segments");
const inputs = /** @type {HTMLInputElement[]} */ (all("input[data-segment]"));
const unsaved = new Set();

/** @param {HTMLElement} input */
const button = (input) => /** @type {HTMLElement | null} */ (input.closest("li")?.querySelector(".play"));

/** @param {HTMLElement} input */
const statusOf = (input) => one("[role=status]", input.parentElement ?? list);

/** @param {HTMLInputElement} input */
async function save(input) {
  const status = statusOf(input);
  const { segment } = input.dataset;
  input.readOnly = true;
  status.textContent = "Saving…";
  try {
    // The same text again is a resend, and another one is refused if the first has arrived.
    if (input.dataset.sent !== input.value) input.dataset.attempt = String(Number(input.dataset.attempt ?? 0) + 1);
    input.dataset.sent = input.value;
    const id = `${list.dataset.token}-${inputs.indexOf(input)}-${input.dataset.attempt}`;
    await api.post(`/documents/${list.dataset.document}/segments`, { id, segment, text: input.value });
    unsaved.delete(input);
    Object.assign(status, { textContent: "Saved", className: "" });
  } catch (error) {
    input.readOnly = false;
    Object.assign(status, { textContent: `Not saved. ${/** @type {Error} */ (error).message}`, className: "notice danger" });
  }
}

for (const [place, input] of inputs.entries()) {
  input.addEventListener("input", () => {
    if (input.value.trim()) unsaved.add(input);
    else unsaved.delete(input);
    Object.assign(statusOf(input), { textContent: unsaved.has(input) ? "Not saved yet. Enter saves it." : "", className: "" });
  });
  input.addEventListener("keydown", (event) => {
    const own = button(input);
    if (event.altKey && event.code === "KeyL" && own) {
      event.preventDefault();
      toggle(own);
    } else if (event.key === "Enter" && !event.isComposing) {
      if (input.value.trim() && !input.readOnly) save(input);
      const next = inputs.slice(place + 1).find((other) => !other.readOnly);
      const sound = next && button(next);
      next?.focus();
      if (sound) play(sound);
      else if (own) stop();
    }
  });
}

inputs[0]?.focus();
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
