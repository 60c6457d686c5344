// The pages of a scheme: finding a label, and counting a rule's violations.

import { all, one, pause } from "../platform/dom.js";

const REST_MS = 500;

/** @param {HTMLElement} form */
function enhance(form) {
  const find = /** @type {HTMLInputElement} */ (one("[data-find]", form));
  find.addEventListener("input", () => {
    for (const row of form.querySelectorAll("tbody tr")) {
      const description = row.querySelector("input[name=description]");
      const text = description instanceof HTMLInputElement ? description.value : one("td", row).textContent;
      const found = `${one(".scheme-label", row).textContent} ${text}`.toLowerCase().includes(find.value.toLowerCase());
      row.toggleAttribute("hidden", !found);
    }
  });
}

/** The server's rendering of a count, or nothing. @param {string} address */
const counted = (address) =>
  fetch(address, { redirect: "manual" }).then((response) => (response.ok ? response.text() : ""), () => "");

/** Tell what a pattern finds, whenever the typing rests. @param {HTMLTextAreaElement} field */
function tryOut(field) {
  const show = async () => {
    const q = field.value;
    await pause(REST_MS);
    if (q !== field.value) return;
    const html = q.trim() && (await counted(`${field.dataset.tried}?${new URLSearchParams({ q, typed: "" })}`));
    if (q === field.value) one("#tried").innerHTML = html;
  };
  field.addEventListener("input", show);
  show();
}

all("form[data-guarded]").forEach(enhance);
/** @type {HTMLTextAreaElement[]} */ (all("[data-tried]")).forEach(tryOut);
// One at a time, so that a long list of rules takes no more of the server than one search does.
for (const cell of all("[data-count]")) {
  const html = await counted(cell.dataset.count ?? "");
  if (html) cell.innerHTML = html;
  else one("a", cell).textContent = "Search";
}
