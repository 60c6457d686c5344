// The page of a preview. Each tick is stored at once, and nothing leaves the page before that is done.

import { all, one, pause } from "../platform/dom.js";
import { connect } from "../platform/project-api.js";
import { apiError } from "../workspace/core/saving/api.js";

/** @import {PreviewOut, Ticking} from "../platform/openapi.js" */

const POLL_MS = 400;

const form = /** @type {HTMLFormElement} */ (one("#preview"));
const { api } = connect(form);
const { id, verdict = "", page, shown } = form.dataset;
const isBusy = "busy" in form.dataset;
const path = /** @type {const} */ (`/changes/previews/${Number(id)}`);
const counted = (/** @type {number} */ count) => `${count.toLocaleString("en")} sentence${count === 1 ? "" : "s"}`;

/** Resolves to whether every tick so far has been stored. */
let stored = Promise.resolve(true);
let unanswered = 0;

/** @param {PreviewOut} preview */
function show({ groups, can_apply }) {
  const ticked = groups.reduce((sum, group) => sum + group.ticked, 0);
  one("[name=ticked]").setAttribute("value", String(ticked));
  one("[data-apply]").textContent = ticked ? `Apply to ${counted(ticked)}` : "Apply";
  // A page that was made while the preview was computed lacks some of it, and is about to be loaded anew.
  one("[data-apply]").toggleAttribute("disabled", !can_apply || isBusy);
  for (const found of all("[data-found]")) found.textContent = counted(groups[0]?.sentences ?? 0);
}

/** @param {Ticking} ticking @param {() => void} takeBack what puts the page right if it cannot be stored */
function send(ticking, takeBack) {
  unanswered++;
  stored = stored.then(async (earlier) => {
    try {
      show(await api.call("PATCH", path, ticking));
      one("[data-failure]").hidden = earlier;
      return earlier;
    } catch (error) {
      takeBack();
      const textContent = `That tick could not be stored. ${apiError(error).message}`;
      Object.assign(one("[data-failure]"), { textContent, hidden: false });
      return false;
    } finally {
      if (!--unanswered) stored = Promise.resolve(true);
    }
  });
  return stored;
}

document.addEventListener("change", ({ target }) => {
  const box = /** @type {HTMLInputElement} */ (target);
  const { checked, value, name } = box;
  send(name === "hidden" ? { hidden: checked } : { ticks: { [value]: checked } }, () => (box.checked = !checked));
});

// A tick that was set before this script had loaded would not be stored.
for (const box of all("[name=tick], [name=hidden]")) box.removeAttribute("disabled");
for (const standIn of all("[data-stand-in]")) standIn.remove();

for (const button of all("[data-tick-all]")) {
  button.addEventListener("click", async () => {
    if (await send({ groups: { [verdict]: button.dataset.tickAll === "true" } }, () => {})) location.reload();
  });
}

document.addEventListener(
  "click",
  (event) => {
    const control = /** @type {Element} */ (event.target).closest("a[href], [data-apply]");
    if (!unanswered || !(control instanceof HTMLElement)) return;
    event.preventDefault();
    stored.then((isStored) => isStored && control.click());
  },
  { capture: true },
);

// A page that comes back from the browser's memory may have ticks that are no longer the stored ones.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

/** Count along while the preview is computed, and load the page anew when it has more to show. */
async function follow() {
  for (;;) {
    await pause(POLL_MS);
    const now = await api.get(`${path}?page=${page}&verdict=${verdict}`).catch(() => null);
    if (!now) continue;
    show(now);
    one("progress").setAttribute("value", String(now.fraction));
    if (now.complete || now.problem || now.proposals.length > Number(shown)) return stored.then(() => location.reload());
  }
}

if (isBusy) follow();
