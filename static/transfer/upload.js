// Uploading files, showing what importing them would give, and importing them.

import { all, one } from "../platform/dom.js";
import { JobCard, start, upload } from "../platform/jobs.js";
import { showMapping, showPreview } from "./preview.js";

const CREDITED = ["finished", "update"];

const chooser = /** @type {HTMLFormElement} */ (one("#upload"));
const input = /** @type {HTMLInputElement} */ (one("#file"));
const form = /** @type {HTMLFormElement} */ (one("#import"));
const control = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/**
 * The files whose preview is on show, and the roles that the user has changed.
 * @type {{uploads: number[], name: string, isProject: boolean, mapping: Record<string, string>} | null}
 */
let waiting = null;
let isSending = false;
let asked = 0;

/** @param {string} title */
function newCard(title) {
  const card = new JobCard(title);
  one("#jobs").prepend(card.element);
  return card;
}

function choices() {
  const purpose = control("purpose").value;
  return {
    uploads: waiting?.uploads,
    mapping: waiting?.mapping,
    purpose,
    format: control("format").value || null,
    annotator: (CREDITED.includes(purpose) && Number(control("annotator").value)) || null,
    ...(purpose === "update" && { finished: control("finished").checked }),
    merge: control("merge").checked,
  };
}

/** @param {typeof waiting} files */
function consider(files) {
  waiting = files;
  asked += 1;
  one("#choosing").hidden = files !== null;
  form.hidden = files === null;
  if (!files) return input.focus();
  one("#names").textContent = files.name;
  one("#naming-format").hidden = files.isProject;
  one("#updating strong").textContent = files.isProject ? "Update from these glosses" : "Update from this file";
  showPreview(null);
  showMapping([]);
  refresh();
}

/** Only the answer to the latest question is shown. */
async function refresh() {
  const ticket = ++asked;
  form.setAttribute("aria-busy", "true");
  const purpose = control("purpose").value;
  const isUpdate = purpose === "update";
  one("#credit").hidden = !CREDITED.includes(purpose);
  one("#annotator-hint").hidden = isUpdate;
  one("#annotator option").textContent = isUpdate ? "As the file says, if it does" : "Nobody's in this project";
  one("#finishing").hidden = !isUpdate;
  one("button.primary", form).textContent = isUpdate ? "See what would change" : "Import";
  one("button.primary", form).toggleAttribute("disabled", true);
  /** @type {any} */
  const answer = await start(`${chooser.action}/preview`, { ...choices(), finished: undefined });
  if (ticket !== asked) return;
  /** @type {Partial<import("../platform/openapi.js").ImportPreview>} */
  const preview = answer.state === "failed" ? { problem: answer.message } : answer;
  const isDictionary = Boolean(preview.dictionary) && !preview.sentences?.length;
  // A table is only guessed to be a word list, so its format can still be chosen.
  one("aside", form).hidden = isDictionary && preview.format !== "word-list";
  one("#purposes").hidden = isDictionary;
  if (isDictionary) one("#credit").hidden = one("#finishing").hidden = true;
  if (isDictionary) one("button.primary", form).textContent = "Import";
  one("#updating").hidden = !(isUpdate || preview.updates?.length);
  if (!purpose && preview.updates?.length) {
    control("purpose").value = "update";
    return refresh();
  }
  form.removeAttribute("aria-busy");
  control("purpose").value = preview.purpose ?? control("purpose").value;
  one("button.primary", form).toggleAttribute("disabled", preview.problem !== null);
  one("#merging").hidden = (preview.counts?.files ?? 0) <= 1;
  const isRecognised = preview.title && !control("format").value;
  one("#format option").textContent = isRecognised ? `${preview.title} (recognised)` : "Recognise from the content";
  showPreview(preview);
  if (preview.mapping?.length || !Object.keys(waiting?.mapping ?? {}).length) showMapping(preview.mapping ?? []);
}

/** @param {File[]} files */
async function send(files) {
  if (isSending || !files.length) return;
  const name = files.length > 1 ? `${files[0].name} and ${files.length - 1} more` : files[0].name;
  const card = newCard(name);
  const uploads = [];
  isSending = true;
  for (const batch of batches(files)) {
    const body = new FormData();
    for (const file of batch) body.append("file", file);
    /** @type {any} */
    const answer = await upload(chooser, body, card);
    if (!answer.uploads) {
      isSending = false;
      return card.finish(answer, "Nothing was imported");
    }
    uploads.push(...answer.uploads);
  }
  isSending = false;
  arrived(card, uploads, name);
}

/** A glossing project's sentences become an upload on the server. @param {HTMLOptionElement} project */
async function take({ value, text }) {
  if (isSending) return;
  const card = newCard(text);
  isSending = true;
  /** @type {any} */
  const answer = await start(`${chooser.action}/glosses`, { project: Number(value) });
  isSending = false;
  if (answer.uploads) arrived(card, answer.uploads, text, true);
  else card.finish(answer, "Nothing was imported");
}

/** @param {JobCard} card @param {number[]} uploads @param {string} name */
function arrived(card, uploads, name, isProject = false) {
  card.element.remove();
  form.reset();
  control("purpose").value = form.dataset.purpose ?? "";
  consider({ uploads, name, isProject, mapping: {} });
}

/** Small files travel together, and large ones alone. @param {File[]} files */
function batches(files) {
  /** @type {File[][]} */
  const found = [];
  let room = 0;
  for (const file of files) {
    const size = Math.max(file.size, 2 ** 12);
    if (size > room) (found.push([]), (room = 2 ** 19));
    found[found.length - 1].push(file);
    room -= size;
  }
  return found;
}

/** @param {JobCard} card @param {Parameters<JobCard["follow"]>[0]} started */
async function follow(card, started) {
  const job = await card.follow(started);
  card.finish(job, job.state === "done" ? "Done" : "Nothing was imported");
  return job.state === "done";
}

/** Go on to the preview of the change, or say why there is none. @param {object} body */
async function update(body) {
  one("button.primary", form).toggleAttribute("disabled", true);
  /** @type {any} */
  const answer = await start(`${chooser.action}/update`, body);
  one("button.primary", form).toggleAttribute("disabled", false);
  if (answer.state === "failed") Object.assign(one("#problem"), { textContent: answer.message, hidden: false });
  else location.assign(`${form.dataset.previews}/${answer.id}`);
}

input.addEventListener("change", () => {
  send([...(input.files ?? [])]);
  input.value = "";
});
document.querySelector("#glosses")?.addEventListener("submit", (event) => {
  event.preventDefault();
  take(/** @type {HTMLSelectElement} */ (one("#glossing-project")).selectedOptions[0]);
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (!waiting) send([...(event.dataTransfer?.files ?? [])]);
});
addEventListener("beforeunload", (event) => isSending && event.preventDefault());

form.addEventListener("change", (event) => {
  const { name, value, dataset } = /** @type {HTMLSelectElement} */ (event.target);
  if (!waiting) return;
  // Another format has other fields, and so may another sheet or tier of the same file.
  if (name === "format") waiting.mapping = {};
  // Nobody has said what a table is for that was taken for a word list.
  if (one("#purposes").hidden)
    for (const radio of form.querySelectorAll("input[type=radio]"))
      Object.assign(radio, { checked: radio.getAttribute("value") === form.dataset.purpose });
  if (dataset.isOption) for (const { dataset } of all("#mapping select")) delete waiting.mapping[dataset.field ?? ""];
  if (dataset.field !== undefined) waiting.mapping[dataset.field] = value;
  refresh();
});

one("#questions").addEventListener("click", (event) => {
  const roles = /** @type {HTMLElement} */ (event.target).closest("button")?.dataset.roles;
  if (!waiting || !roles) return;
  Object.assign(waiting.mapping, JSON.parse(roles));
  one("#names").focus();
  refresh();
});

one("#cancel").addEventListener("click", () => {
  start(`${chooser.action}/discard`, { uploads: waiting?.uploads });
  consider(null);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [files, body] = [waiting, choices()];
  if (body.purpose === "update") return update(body);
  const card = newCard(files?.name ?? "");
  consider(null);
  if (await follow(card, await start(`${chooser.action}/import`, body)))
    return card.offer("To the overview", one("#jobs").dataset.overview ?? "");
  card.offer("Back to the preview", "#").addEventListener("click", (event) => {
    event.preventDefault();
    consider(files);
  });
});

for (const earlier of all("[data-job]")) {
  const card = new JobCard(earlier.dataset.name ?? "");
  earlier.replaceWith(card.element);
  follow(card, { url: earlier.dataset.job ?? "" });
}

// Files may have been chosen while this script was still on its way.
if (input.files?.length) input.dispatchEvent(new Event("change"));
