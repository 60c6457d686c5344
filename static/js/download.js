import { all, one } from "./dom.js";
import { JobCard, start } from "./jobs.js";

const form = /** @type {HTMLFormElement} */ (one("#export"));
const format = /** @type {HTMLSelectElement} */ (one("#format"));

function showOptions() {
  for (const field of all("[data-format]")) field.hidden = field.dataset.format !== format.value;
}

format.addEventListener("change", showOptions);
form.addEventListener("change", () => one("#jobs").replaceChildren());
showOptions();

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const fields = new FormData(form);
  const selects = /** @type {HTMLSelectElement[]} */ (all("[data-format]:not([hidden]) select"));
  const card = new JobCard(format.selectedOptions[0].text);
  one("#jobs").replaceChildren(card.element);
  const started = await start(form.action, {
    format: format.value,
    selection: fields.get("selection"),
    document: Number(fields.get("document")) || null,
    options: Object.fromEntries(selects.map((select) => [select.dataset.option, select.value])),
  });
  const job = await card.follow(started);
  if (!job.download) return card.finish(job, "No file");
  const losses = job.warnings.length ? "Please note:" : "Nothing is lost.";
  card.finish(job, "Ready", `${job.message} ${losses}`);
  card.offer(job.warnings.length ? "Download anyway" : "Download", job.download, "button primary");
});
