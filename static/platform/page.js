// Small behaviours that any page asks for with data attributes.

import { all, localiseTimes, pause } from "./dom.js";

const BUSY_MS = 1000;
const IDLE_MS = 5000;

/**
 * Keep an element's content as the server renders it.
 * @param {HTMLElement} element
 */
async function keepFresh(element) {
  let shown = "";
  for (;;) {
    await pause(element.querySelector("[data-busy]") ? BUSY_MS : IDLE_MS);
    if (document.hidden) continue;
    const html = await fetch(element.dataset.refresh ?? "", { redirect: "manual" })
      .then((response) => (response.ok ? response.text() : shown))
      .catch(() => shown);
    if (html === shown) continue;
    element.innerHTML = shown = html;
    localiseTimes(element);
    all("a[data-follow]", element).forEach((link) => link.click());
  }
}

/** Load the page anew once the server no longer answers with a stand-in for it. */
async function awaitPage() {
  for (;;) {
    await pause(BUSY_MS);
    if (document.hidden) continue;
    const html = await fetch(location.href).then((response) => (response.ok ? response.text() : ""), () => "");
    const answer = new DOMParser().parseFromString(html, "text/html");
    if (html && !answer.querySelector("[data-stand-in]")) return location.reload();
  }
}

/** @param {HTMLElement} button */
async function copy(button) {
  const input = /** @type {HTMLInputElement} */ (document.getElementById(button.dataset.copy ?? ""));
  input.select();
  // Without HTTPS or permission there is no clipboard, and the selection has to do.
  const isCopied = await navigator.clipboard?.writeText(input.value).then(() => true, () => false);
  button.textContent = isCopied ? "Copied" : "Press Ctrl-C";
}

localiseTimes(document);
all("[data-refresh]").forEach(keepFresh);
if (document.querySelector("[data-stand-in]")) awaitPage();
for (const picture of /** @type {HTMLImageElement[]} */ (all(".awaited img"))) {
  const arrived = () => picture.parentElement?.querySelector("progress")?.remove();
  if (picture.complete) arrived();
  for (const type of ["load", "error"]) picture.addEventListener(type, arrived);
}
document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.copy) copy(target);
});
