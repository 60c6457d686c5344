// Having a file written, and showing what it lacks before it is downloaded.

import { h } from "../workspace/core/view/dom.js";
import { all, one } from "../platform/dom.js";
import { JobCard, start } from "../platform/jobs.js";

/** @import {LossOut, OmissionOut} from "../platform/openapi.js" */

const LISTED = 8;

const form = /** @type {HTMLFormElement} */ (one("#export"));
const format = /** @type {HTMLSelectElement} */ (one("#export-format"));
const selections = /** @type {HTMLInputElement[]} */ (all("[name=selection]", form));
let asked = 0;
let isStarting = false;
let isFormatChosen = false;

/** @param {LossOut} loss */
function describe({ what, example, count, sentences }) {
  const title = example ? `${what} (${example})` : what;
  const names = sentences.join(", ") + (count > sentences.length ? ", …" : "");
  if (!count) return h("li", {}, `${title}.`);
  if (count <= LISTED) return h("li", {}, `${title}, in sentence${count > 1 ? "s" : ""} ${names}.`);
  const list = h("p", { class: "names", tabindex: 0 }, names);
  return h("li", {}, title, h("details", {}, h("summary", {}, `In ${count.toLocaleString("en")} sentences`), list));
}

/** @param {OmissionOut} omission */
function describeOmission({ what, count, sentences }) {
  const names = sentences.join(", ") + (count > sentences.length ? ", …" : "");
  const title = what[0].toUpperCase() + what.slice(1);
  return h("li", {}, h("details", {}, h("summary", {}, title), h("p", { class: "names", tabindex: 0 }, names)));
}

/** @param {string} title @param {HTMLElement[]} items @param {string} kind */
const section = (title, items, kind) => (items.length ? [h("div", { class: kind }, h("strong", {}, title), h("ul", {}, ...items))] : []);

/** @param {JobCard} card @param {Parameters<JobCard["follow"]>[0]} started */
async function show(card, started) {
  const job = await card.follow(started);
  if (!job.download) return card.finish(job, "No file");
  const [losses, omissions] = [(job.losses ?? []).map(describe), (job.omissions ?? []).map(describeOmission)];
  card.finish(job, "Ready", losses.length || omissions.length ? job.message : `${job.message} Nothing is lost.`, []);
  if (omissions.length) card.element.classList.remove("ok");
  one("[data-message]", card.element).after(
    ...section("It leaves out:", omissions, "omissions"),
    ...section("In this format:", losses, "losses"),
  );
  const link = card.offer(losses.length ? "Download anyway" : "Download", job.download, "button primary");
  link.addEventListener("click", (event) => {
    event.preventDefault();
    if (event.detail < 2) fetchFile(card, job.url);
  });
  card.element.dataset.isFinished = "";
}

/** The file may have been removed since it was offered, as when a text is restricted. @param {JobCard} card @param {string} url */
async function fetchFile(card, url) {
  const job = await card.follow({ url });
  if (job.download) return location.assign(job.download);
  const gone = new JobCard(one("[data-title]", card.element).textContent ?? "");
  card.element.replaceWith(gone.element);
  gone.finish(job, "No file");
}

const isForPrint = () => format.selectedOptions[0].hasAttribute("data-print");

function showOptions() {
  one("#export-crossings").hidden = !format.selectedOptions[0].hasAttribute("data-flat");
  one("#export-bare").hidden = format.value !== "flextext";
  one("#export-arcs").hidden = format.value !== "conllu";
  for (const part of all("[data-for-print]", form)) part.hidden = !isForPrint();
  for (const part of all("#export-sound", form)) part.hidden = !format.value.startsWith("html");
  for (const box of all("[name=details]", form)) box.toggleAttribute("disabled", isForPrint());
}

/** A document goes back in the format in which it came, until the user chooses one. */
function suggestFormat() {
  const own = form.querySelector("#document :checked")?.getAttribute("data-format");
  if (own && !isFormatChosen) format.value = own;
}

/** Selections that have nothing cannot be chosen. */
async function count() {
  const [ticket, fields] = [++asked, new FormData(form)];
  const filter = ["document", "annotator"].flatMap((name) => (fields.get(name) ? [[name, String(fields.get(name))]] : []));
  const response = await fetch(`${form.dataset.counts}?${new URLSearchParams(filter)}`).catch(() => null);
  const { counts } = response?.ok ? await response.json() : { counts: null };
  if (!counts || ticket !== asked) return;
  for (const radio of selections) {
    radio.disabled = !counts[radio.value];
    one("[data-count]", radio.parentElement ?? form).textContent = counts[radio.value].toLocaleString("en");
  }
  const possible = selections.filter((radio) => !radio.disabled);
  if (possible.length && !possible.some((radio) => radio.checked)) possible[0].checked = true;
  one("button.primary", form).toggleAttribute("disabled", !possible.length);
}

form.addEventListener("change", (event) => {
  isFormatChosen ||= event.target === format;
  suggestFormat();
  showOptions();
  const split = /** @type {HTMLSelectElement | null} */ (form.querySelector("#split"));
  if (event.target === format && isForPrint() && split?.value === "each") split.value = "whole";
  for (const card of all("#exports > [data-is-finished]")) card.remove();
  if (["document", "annotator"].includes(/** @type {HTMLSelectElement} */ (event.target).name)) count();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isStarting) return;
  const fields = new FormData(form);
  const card = new JobCard(format.selectedOptions[0].text);
  one("#exports").replaceChildren(card.element, ...all("#exports > .job:has(progress:not([hidden]))"));
  const body = {
    format: format.value,
    selection: fields.get("selection") ?? undefined,
    split: fields.get("split") ?? undefined,
    items: JSON.parse(form.dataset.items ?? "null"),
    options: { crossings: fields.get("crossings"), arcs: fields.get("arcs") },
    title: fields.get("title"),
    tiers: fields.getAll("tiers"),
    lexicon: fields.get("lexicon") ?? undefined,
    ...Object.fromEntries(["document", "annotator", "text_id"].map((name) => [name, Number(fields.get(name)) || null])),
    ...Object.fromEntries(["guess", "details", "separate", "sound"].map((name) => [name, fields.has(name)])),
  };
  isStarting = true;
  show(card, await start(form.action, body));
  isStarting = false;
});

for (const earlier of all("#exports > [data-job]")) {
  const time = new Date(earlier.dataset.time ?? "").toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const card = new JobCard(`Asked for ${time}`);
  earlier.replaceWith(card.element);
  show(card, { url: earlier.dataset.job ?? "" });
}
suggestFormat();
showOptions();
if (form.dataset.counts) count();
