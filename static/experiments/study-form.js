// The form of a study: shows only the fields that apply, adds up the design, and fills in the paper's.

import { all, one } from "../platform/dom.js";

const form = /** @type {HTMLFormElement} */ (one("#study"));

function update() {
  const data = new FormData(form);
  const number = (/** @type {string} */ name) => Number(data.get(name));
  const count = (/** @type {string} */ name) => data.getAll(name).length;
  const task = data.get("labels") === "trees" ? "trees" : "glosses";
  const [suggests, withholds] = ["true", "false"].map((level) => Number(data.getAll("suggestions").includes(level)));
  const assistance = task === "trees" ? count("navigation") * count("reprediction") : 1;
  const conditions = count("selections") * (suggests * assistance + withholds);

  const given = (/** @type {string} */ part) =>
    all("[data-sentences]", form)
      .filter((select) => data.get(select.id) === part)
      .reduce((sum, select) => sum + Number(select.dataset.sentences), 0);
  const drawn = given("seed") ? 0 : number("seed_size");
  const heldOut = given("test") ? 0 : Math.round((given("pool") * number("test_share")) / 100);
  const needed = number("rounds") * number("batch_size");
  /** @type {Record<string, number>} */
  const counts = {
    conditions,
    batches: conditions * number("rounds"),
    sentences: conditions * needed,
    seed: given("seed") + drawn,
    pool: Math.max(0, given("pool") - drawn - heldOut),
    test: given("test") + heldOut,
  };

  for (const cell of all("[data-count]", form)) cell.textContent = counts[cell.dataset.count ?? ""].toLocaleString("en");
  for (const part of all("[data-task]", form)) part.hidden = part.dataset.task !== task;
  for (const part of all("[data-assistance]", form)) part.hidden = task !== "trees" || !suggests;
  for (const part of all("[data-unless]", form)) part.hidden = given(part.dataset.unless ?? "") > 0;
  one("[data-short]", form).hidden = counts.pool >= needed;
}

/** @param {Record<string, unknown>} preset */
function fillIn(preset) {
  for (const [name, wanted] of Object.entries(preset)) {
    for (const input of /** @type {HTMLInputElement[]} */ (all(`[name=${name}], [name^=${name}-]`, form))) {
      if (["checkbox", "radio"].includes(input.type)) input.checked = [wanted].flat().map(String).includes(input.value);
      else input.value = String(wanted);
    }
  }
  update();
}

const preset = one("[data-preset]", form);
preset.addEventListener("click", () => fillIn(JSON.parse(preset.dataset.preset ?? "")));
form.addEventListener("input", update);
update();
