// A list of labels: finding one.

import { all, one } from "../platform/dom.js";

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

all("form[data-guarded]").forEach(enhance);
