import { all, one } from "./dom.js";
import { JobCard, failure, start } from "./jobs.js";

const form = /** @type {HTMLFormElement} */ (one("#upload"));
const input = /** @type {HTMLInputElement} */ (one("#file"));
const limit = Number(form.dataset.limit);
let unsent = 0;

/**
 * @param {JobCard} card
 * @param {Parameters<JobCard["follow"]>[0]} started
 */
async function show(card, started) {
  const job = await card.follow(started);
  card.finish(job, job.state === "done" ? "Done" : "Nothing was imported");
  return job.state === "done";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(form);
  const files = [...(input.files ?? [])];
  const cards = files.map((file) => new JobCard(file.name));
  one("#jobs").prepend(...cards.map((card) => card.element));
  input.value = "";
  unsent += files.length;
  const imports = [];
  // One after the other, so that the files are imported in the order given.
  for (const [index, file] of files.entries()) {
    const card = cards[index];
    body.set("file", file);
    const job = file.size > limit
      ? failure(`The file is larger than ${limit / 2 ** 20} MB. Split it up.`)
      : await start(form.action, body, (fraction) => card.progress("Uploading", fraction));
    unsent -= 1;
    imports.push(show(card, job));
  }
  const last = (await Promise.all(imports)).lastIndexOf(true);
  cards[last]?.offer("To the overview", form.dataset.overview ?? "");
});

addEventListener("beforeunload", (event) => unsent && event.preventDefault());

for (const earlier of all("[data-job]")) {
  const card = new JobCard(earlier.dataset.name ?? "");
  earlier.replaceWith(card.element);
  show(card, { url: earlier.dataset.job ?? "" });
}
