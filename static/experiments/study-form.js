// The form of a study: shows only the fields that apply, has the server add up the design, and fills in the paper's.

import { all, one } from "../platform/dom.js";

const DELAY = 200;
const form = /** @type {HTMLFormElement} */ (one("#study"));
const outlook = one("[data-outlook]", form);
let timer = 0;

function update() {
  const data = new FormData(form);
  const task = data.get("labels") === "trees" ? "trees" : "glosses";
  const suggests = data.getAll("suggestions").includes("true");
  const hide = (/** @type {string} */ selector, /** @type {(part: HTMLElement) => boolean} */ isHidden) =>
    all(selector, form).forEach((part) => (part.hidden = isHidden(part)));
  hide("[data-task]", (part) => part.dataset.task !== task);
  hide("[data-assistance]", () => task !== "trees" || !suggests);
  hide("[data-with-suggestions]", () => !suggests);
  hide("[data-if-separate]", () => data.get("material") !== "separate");
  hide("[data-unless]", (part) => all("[data-document]", form).some((select) => data.get(select.id) === part.dataset.unless));
  hide("[data-between] label", (label) => {
    const factor = label.querySelector("input")?.value ?? "";
    const levels = all(`[name=${factor === "selection" ? "selections" : factor}]:checked`, form);
    return levels.length < 2 || levels[0].closest("[hidden]") !== null;
  });
  hide("[data-between]", (part) => !part.querySelector("label:not([hidden])"));
  clearTimeout(timer);
  const own = (timer = window.setTimeout(async () => {
    const answer = await fetch(outlook.dataset.outlook ?? "", { method: "POST", body: data, redirect: "manual" }).catch(() => null);
    const html = answer?.ok ? await answer.text() : "";
    if (own === timer) outlook.innerHTML = html;
  }, DELAY));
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
// After Back, the browser restores the fields later than this script runs, and without an input event.
addEventListener("pageshow", update);
update();
