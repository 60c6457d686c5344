// The lexicon's pages work without this. It searches as one types, and counts what is ticked.

import { all, one } from "../platform/dom.js";

const TYPING_MS = 120;

/** @param {string} selector */
const inputs = (selector) => /** @type {HTMLInputElement[]} */ (all(selector));

/** @param {HTMLElement} element */
function searchAsTyped(element) {
  const form = /** @type {HTMLFormElement} */ (element);
  const results = `#${form.dataset.search}`;
  let timer = 0;
  let latest = "";
  async function search() {
    const fields = [...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
    const url = (latest = `${location.pathname}?${new URLSearchParams(fields)}`);
    const html = await fetch(url).then((response) => response.text(), () => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").querySelector(results);
    if (url !== latest || !fresh) return;
    one(results).replaceWith(fresh);
    history.replaceState(null, "", url);
  }
  const [box] = inputs("[type=search]");
  if (box.value !== box.defaultValue) search();
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = window.setTimeout(search, TYPING_MS);
  });
}

/** @param {HTMLInputElement} every */
function countTicks(every) {
  const boxes = inputs("[name=ticked]");
  function count() {
    const ticked = boxes.filter((box) => box.checked).length;
    one("[data-ticked]").textContent = ticked.toLocaleString("en");
    for (const button of all("[data-needs-ticks]")) button.toggleAttribute("disabled", !ticked);
    Object.assign(every, { checked: ticked === boxes.length, indeterminate: ticked > 0 && ticked < boxes.length });
  }
  every.addEventListener("change", () => boxes.forEach((box) => (box.checked = every.checked)));
  every.form?.addEventListener("change", count);
  count();
}

all("[data-search]").forEach(searchAsTyped);
inputs("[data-tick-all]").forEach(countTicks);

for (const meaning of inputs("[name=meaning]")) {
  const listed = /** @type {HTMLInputElement} */ (one("[name=listed]", meaning.closest("tr") ?? document));
  meaning.addEventListener("input", () => (listed.checked = true));
}
