/** Modal dialogs and passing messages. */

import { button, byId, fill, h } from "./dom.js";

const GAP = 6;

/**
 * It is removed when it closes. `closed` resolves to what `close` was given, or to "" on Escape.
 * @param {string} title @param {import("./dom.js").Child[]} content @param {string} [kind] a class
 */
export function openDialog(title, content, kind = "") {
  /** @type {(value: string) => void} */
  let resolve;
  /** @type {Promise<string>} */
  const closed = new Promise((settle) => (resolve = settle));
  const close = (value = "") => {
    element.close();
    element.remove();
    resolve(value);
  };
  const cross = button("×", () => close(), { class: "quiet close", "aria-label": "Close" });
  const element = h(
    "dialog",
    { class: `sheet ${kind}`, "aria-label": title, onclose: () => close() },
    h("h2", {}, title),
    content,
    cross,
  );
  document.body.append(element);
  element.showModal();
  return { element, closed, close };
}

/**
 * Resolves to whether the user agreed.
 * @param {string} title
 * @param {string} text
 * @param {string} action
 */
export async function confirmAction(title, text, action) {
  const agree = button(action, () => dialog.close("yes"), { class: "primary", autofocus: true });
  const dialog = openDialog(title, [
    h("p", {}, text),
    h(
      "div",
      { class: "row" },
      agree,
      button("Cancel", () => dialog.close()),
    ),
  ]);
  // Shift+Enter, pressed twice, is no answer to the question that it has raised.
  dialog.element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey)) event.preventDefault();
  });
  return (await dialog.closed) === "yes";
}

/** Move an element to below or above a pop-up that would hide it. @param {HTMLElement} element @param {Element | null} popUp */
function keepClear(element, popUp) {
  element.style.translate = "";
  if (!popUp) return;
  const [own, other] = [element, popUp].map((one) => one.getBoundingClientRect());
  if (own.right <= other.left || other.right <= own.left || own.bottom <= other.top || other.bottom <= own.top) return;
  const fitsBelow = other.bottom + GAP + own.height <= innerHeight;
  element.style.translate = `0 ${fitsBelow ? other.bottom + GAP - own.top : other.top - GAP - own.bottom}px`;
}

let timer = 0;

/**
 * Say something over the editor for a few seconds. An empty text clears it.
 * @param {string} text
 * @param {"" | "refusal"} kind
 * @param {boolean} adds whether what was said last stays
 */
export function toast(text, kind = "", adds = false) {
  const holder = byId("toast");
  fill(holder, adds && holder.lastChild?.textContent !== text && holder.lastChild, text && h("p", { class: `toast ${kind}` }, text));
  keepClear(holder, document.querySelector(".picker"));
  clearTimeout(timer);
  timer = window.setTimeout(() => fill(holder), 3000 + 50 * text.length);
}
