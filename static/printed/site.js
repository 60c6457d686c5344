/**
 * What every page of a published site does: it remembers the switches, and plays sentences.
 * This is no module, since a page on a disk cannot load one.
 */

(() => {
  "use strict";

  /** Some browsers give a page on a disk no storage. @param {(storage: Storage) => void} use */
  function withStorage(use) {
    try {
      use(localStorage);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
    }
  }

  const site = document.querySelector(".home")?.textContent;
  for (const box of document.querySelectorAll("input[id^=show-]")) {
    if (!(box instanceof HTMLInputElement)) continue;
    const key = JSON.stringify(["treegloss", site, box.id, box.value]);
    withStorage((storage) => (box.checked = (storage.getItem(key) ?? String(box.checked)) === "true"));
    box.addEventListener("change", () => withStorage((storage) => storage.setItem(key, String(box.checked))));
  }

  for (const form of document.querySelectorAll("form")) form.hidden = false;
  const finder = document.querySelector(".contents form");
  finder?.addEventListener("submit", (event) => {
    event.preventDefault();
    const q = finder.querySelector("input")?.value ?? "";
    location.href = `${finder.getAttribute("action")}:${new URLSearchParams({ q })}`;
  });

  const player = new Audio();
  /** @type {Element | null} */
  let playing = null;

  /** @param {HTMLAnchorElement | null} link */
  function play(link) {
    playing?.classList.remove("playing");
    player.pause();
    playing = link;
    if (!link) return;
    link.classList.add("playing");
    player.src = link.href;
    player.play().catch(() => playing === link && play(null));
  }

  player.addEventListener("ended", () => play(null));
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a.play");
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    play(link === playing ? null : link);
  });
})();
