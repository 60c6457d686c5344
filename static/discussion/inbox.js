// Keeps the count in the top bar fresh on pages that stay open for hours.

import { one } from "../platform/dom.js";

const EVERY_MS = 60_000;

const badge = one("[data-unread]");

async function refresh() {
  if (document.hidden) return;
  const answer = await fetch(badge.dataset.unread ?? "")
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (!answer) return;
  badge.hidden = !answer.unread;
  one("span", badge).textContent = answer.unread;
}

setInterval(refresh, EVERY_MS);
document.addEventListener("visibilitychange", refresh);
