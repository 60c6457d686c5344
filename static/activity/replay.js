// Plays back one person's work on a sentence.

import { button, byId, fill, h } from "../workspace/core/view/dom.js";
import { draw, mark } from "../platform/analysis.js";

/**
 * @import {Replay, ReplayStep} from "../platform/openapi.js"
 * @typedef {ReplayStep & {data: Record<string, any>}} Step whose `data` depends on its type
 */

/** @type {Record<string, string>} */
const TITLES = {
  serve: "Handed out",
  suggest: "Suggested",
  open: "Opened",
  close: "Left",
  hide: "Turned away",
  show: "Came back",
  pause: "Paused",
  resume: "Went on",
  select: "Moved",
  picker: "Opened a list",
  edit: "Edited",
  confirm: "Confirmed",
  require: "Required a constituent",
  block: "Blocked a constituent",
  release: "Released a constraint",
  refusal: "Refused",
  repredict: "The model",
  undo: "Undid",
  redo: "Redid",
  answer: "Answered",
  preview: "Previewed a tree",
  pick: "Took a tree",
  reparse: "Parsed again",
  panel: "Opened a panel",
  view: "Changed the view",
  setting: "Changed a setting",
  download: "Saved a copy",
  discard: "Discarded the draft",
  comment: "Commented",
  flag: "Changed the flag",
  skip: "Skipped",
  accept: "Accepted",
  withdraw: "Withdrew",
};
const MINOR = ["select", "picker", "preview", "panel", "view", "setting", "download", "serve", "close"];

/** @param {number} seconds */
function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** @param {Step} step @param {number} most how many changes to name */
function describe({ type, data, changes }, most) {
  const more = changes.length > most ? `, and ${changes.length - most} more` : "";
  const answer = type === "answer" && (data.yes === null ? "a step back" : data.yes ? "yes" : "no");
  const kept = data.step?.value ? `kept ${data.step.value}` : data.step?.type;
  const said = data.message ?? data.text ?? data.reason ?? data.panel ?? (type === "edit" && kept);
  const detail = changes.slice(0, most).join("; ") + more || answer || said;
  return `${TITLES[type] ?? type}${detail ? `: ${detail}` : ""}`;
}

/** The parts that a move or an edit was about. @param {Step} step @returns {string[]} */
function pointedAt({ data }) {
  if (typeof data.word === "number") {
    return [["gloss", "pos"].includes(data.row) ? `w${data.word}.${data.part}:${data.row}` : `w${data.word}`];
  }
  return [data.ref, data.selection, data.refs, data.step?.ref, data.step?.refs].flat().filter(Boolean);
}

/** @param {Step[]} all */
function present(all) {
  const [picture, play] = [byId("picture"), byId("play")];
  const [place, speed, everything] = ["place", "speed", "everything"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
  let steps = all;
  let at = 0;
  let timer = 0;
  /** @type {object | null | undefined} */
  let drawn;

  /** @param {number} to */
  function show(to) {
    at = Math.max(0, Math.min(steps.length - 1, to));
    const step = steps[at];
    const until = all.slice(0, all.indexOf(step) + 1).reverse();
    const analysis = [...until, ...all].find((one) => one.analysis)?.analysis;
    const marks = { hit: pointedAt(step), differs: step.marks };
    if (analysis && analysis !== drawn) draw(picture, analysis, marks);
    else mark(picture, marks);
    drawn = analysis;
    place.value = String(at);
    fill(byId("caption"), describe(step, 6));
    fill(byId("clock"), `${clock(step.active)} active · ${clock(step.elapsed)} in all`);
    byId("steps").querySelector("[aria-current]")?.removeAttribute("aria-current");
    const entry = byId("steps").querySelectorAll("button")[at];
    entry.setAttribute("aria-current", "step");
    entry.scrollIntoView({ block: "nearest" });
  }

  function stop() {
    clearTimeout(timer);
    timer = 0;
    play.textContent = "Play";
  }

  /** Time in which the person was away is passed over. */
  function advance() {
    if (at === steps.length - 1) return stop();
    const wait = (1000 * (steps[at + 1].active - steps[at].active)) / Number(speed.value);
    timer = window.setTimeout(() => (show(at + 1), advance()), Math.max(wait, 60));
    play.textContent = "Stop";
  }

  function toggle() {
    if (timer) return stop();
    if (at === steps.length - 1) show(0);
    advance();
  }

  const go = (/** @type {number} */ to) => (stop(), show(to));

  function list() {
    const current = all.indexOf(steps[at]);
    const major = all.filter(({ type }) => !MINOR.includes(type));
    steps = everything.checked || !major.length ? all : major;
    place.max = String(steps.length - 1);
    const entries = steps.map((step, n) => {
      const text = [h("span", { class: "number" }, clock(step.active)), h("span", {}, describe(step, 1))];
      return h("li", {}, button(text, () => go(n), { class: step.is_action ? "quiet" : "quiet minor" }));
    });
    fill(byId("steps"), entries);
    go(steps.filter((step) => all.indexOf(step) < current).length);
  }

  play.addEventListener("click", toggle);
  byId("back").addEventListener("click", () => go(at - 1));
  byId("forward").addEventListener("click", () => go(at + 1));
  place.addEventListener("input", () => go(Number(place.value)));
  everything.addEventListener("change", list);
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.altKey || event.ctrlKey || event.metaKey || target.closest("select, [type=range]")) return;
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: steps.length }[event.key];
    if (to !== undefined) go(to);
    else if (event.key === " " && !target.closest("button, input, a")) toggle();
    else return;
    event.preventDefault();
  });
  list();
}

try {
  /** @type {Partial<Replay> & {message?: string}} */
  const answer = await (await fetch(byId("replay").dataset.url ?? "")).json();
  if (answer.steps?.length) present(answer.steps);
  else fill(byId("caption"), answer.message ?? "No steps were recorded.");
  if (answer.is_complete === false) {
    byId("replay").before(h("p", { class: "notice warn" }, "This work is very long, and only its beginning is shown."));
  }
} catch (error) {
  fill(byId("caption"), "The steps could not be loaded. Reload the page to try again.");
  throw error;
}
