// Taking in a project's archive: first its people are shown, and the administrator says who is who.

import { h } from "../workspace/core/view/dom.js";
import { all, one } from "../platform/dom.js";
import { JobCard, start, upload } from "../platform/jobs.js";

/** @import {KeptArchive, Person} from "../platform/openapi.js" */

const chooser = /** @type {HTMLFormElement} */ (one("#choose"));
const form = /** @type {HTMLFormElement} */ (one("#unpack"));
const file = /** @type {HTMLInputElement} */ (one("#file"));
const name = /** @type {HTMLInputElement} */ (one("#name"));
const menus = () => /** @type {HTMLSelectElement[]} */ (all("#people select"));

/** @param {string} title */
function newCard(title) {
  const card = new JobCard(title);
  one("#jobs").replaceChildren(card.element);
  return card;
}

/** @param {Person} person */
function row(person) {
  const fresh = person.namesake ? "A new account, under another name" : `A new account, ${person.new_name}`;
  const menu = h("select", { "aria-label": `Account of ${person.name}` }, h("option", { value: "" }, fresh));
  menu.append(/** @type {HTMLTemplateElement} */ (one("#accounts")).content.cloneNode(true));
  Object.assign(menu.dataset, { person: person.name, namesake: person.namesake ?? "" });
  const who = h("th", { scope: "row" }, h("bdi", {}, person.name));
  if (person.namesake) who.append(h("small", {}, "Has a namesake here"));
  const role = person.role ? person.role[0].toUpperCase() + person.role.slice(1) : "Not a member";
  return h("tr", {}, who, h("td", {}, role), h("td", {}, menu));
}

/** @param {KeptArchive} preview @param {string} fileName */
function show(preview, fileName) {
  const time = new Date(preview.created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  form.dataset.upload = String(preview.upload);
  one("#archive-name").textContent = fileName;
  one("#archive-facts").textContent = `Written ${time}, by Treegloss ${preview.release}`;
  name.value = preview.name;
  one("#name-taken").hidden = !preview.is_name_taken;
  one("#people").hidden = !preview.people.length;
  one("#people tbody").replaceChildren(...preview.people.map(row));
  one("#match-names").hidden = !preview.people.some((person) => person.namesake);
  one("#jobs").replaceChildren();
  [chooser.hidden, form.hidden] = [true, false];
  name.focus();
}

async function preview() {
  const [body, fileName] = [new FormData(chooser), file.files?.[0]?.name];
  if (!fileName) return;
  const card = newCard(fileName);
  file.disabled = true;
  const answer = await upload(chooser, body, card);
  chooser.reset();
  file.disabled = false;
  if (answer.state === "failed") card.finish(answer, "Nothing was imported");
  else show(/** @type {any} */ (answer), fileName);
}

file.addEventListener("change", preview);
name.addEventListener("input", () => (one("#name-taken").hidden = true));
one("#match-names").addEventListener("click", () => {
  for (const menu of menus()) menu.value = menu.dataset.namesake || menu.value;
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(form);
  body.set("upload", form.dataset.upload ?? "");
  body.set("people", JSON.stringify(Object.fromEntries(menus().map((menu) => [menu.dataset.person, menu.value]))));
  const card = newCard(name.value);
  form.hidden = true;
  const started = await start(form.action, body);
  const job = await card.follow(started);
  card.finish(job, job.page ? "Done" : "Nothing was imported");
  if (job.page) return card.offer("Open the project", job.page, "button primary");
  // Refused choices can be mended. A job that has failed has used the archive up.
  (started.url ? chooser : form).hidden = false;
  card.element.scrollIntoView({ block: "nearest" });
});

// A file may have been chosen while this script was still on its way.
preview();
