// The editor of guidelines: a preview while typing, text that outlasts the tab, and no silent overwrite.

import { apiError } from "../workspace/core/saving/api.js";
import { one } from "../platform/dom.js";
import { connect } from "../platform/project-api.js";

const PREVIEW_DELAY = 300;
const KEY = "guidelines";

const form = one("#guidelines");
const box = /** @type {HTMLTextAreaElement} */ (one("textarea", form));
const { api, storage } = connect(form);
const original = { base: Number(form.dataset.base), text: box.value };
let { base } = original;
let newest = base;
let timer = 0;

/** @param {string} message */
function complain(message) {
  Object.assign(one("#problem"), { textContent: message, hidden: !message });
}

async function preview() {
  const text = box.value;
  try {
    const { html } = await api.post("/guidelines/preview", { text });
    // The server has made this from Markdown, with no raw HTML.
    if (text === box.value) one("#preview").innerHTML = html;
    complain("");
  } catch (error) {
    complain(apiError(error).message);
  }
}

function changed() {
  one("[data-unsaved]").hidden = box.value === original.text;
  box.value === original.text ? storage.remove(KEY) : storage.set(KEY, { base, text: box.value });
  clearTimeout(timer);
  timer = window.setTimeout(preview, PREVIEW_DELAY);
}

async function save() {
  try {
    await api.call("PUT", "/guidelines", { base, text: box.value });
    storage.remove(KEY);
    location.assign(form.dataset.done ?? "");
  } catch (error) {
    const { code, message, detail } = apiError(error);
    if (code !== "stale") return complain(message);
    newest = detail.version;
    one("#conflict-message").textContent = message;
    one("#their-changes").textContent = detail.changes;
    one("#conflict").hidden = false;
    one("#conflict").scrollIntoView({ block: "nearest" });
  }
}

const kept = storage.get(KEY);
if (kept && kept.text !== original.text) {
  [base, box.value] = [kept.base, kept.text];
  one("#kept").hidden = false;
  changed();
}
box.addEventListener("input", changed);
form.addEventListener("submit", (event) => (event.preventDefault(), save()));
one("#insist").addEventListener("click", () => ((base = newest), save()));
for (const button of form.querySelectorAll("[data-discard]")) {
  button.addEventListener("click", (event) => {
    if (box.value !== original.text && !confirm("Discard your unsaved changes?")) return event.preventDefault();
    storage.remove(KEY);
  });
}
