// Writing a project's archive.

import { all, one } from "../platform/dom.js";
import { JobCard, start } from "../platform/jobs.js";

/** @param {Date} time @param {Parameters<JobCard["follow"]>[0]} started */
async function showArchive(time, started) {
  const card = new JobCard(`Archive of ${time.toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`);
  one("#jobs").replaceChildren(card.element);
  const job = await card.follow(started);
  card.finish(job, job.download ? "Ready" : "No archive");
  if (job.download) card.offer("Download", job.download, "button primary");
}

for (const { dataset } of all("[data-job]")) showArchive(new Date(dataset.time ?? ""), { url: dataset.job ?? "" });

const form = /** @type {HTMLFormElement} */ (one("#pack"));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  one("button", form).toggleAttribute("disabled", true);
  await showArchive(new Date(), await start(form.action, {}));
  one("button", form).toggleAttribute("disabled", false);
});
