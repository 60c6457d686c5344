// The sending of every form that posts. The page stays until the server has taken the form, so a refusal
// costs nothing that was typed or chosen. No post enters the browser's history, so a reload repeats none.

import { all, localiseTimes, one } from "./dom.js";

/** @typedef {{code: string, message: string}} Refusal */

const UNREACHABLE = "The server did not answer, so this may not be saved. What you typed is still here: try again.";
const session = one("meta[name=session]").dataset;

/** @type {Set<HTMLFormElement>} */
const unsaved = new Set();
/** From a form's submission until it is refused or the next page is shown. */
let isSending = false;

/** @param {HTMLFormElement} form @param {HTMLElement | null} button @param {Record<string, string>} more */
function post(form, button, more) {
  const fields = new FormData(form, button);
  for (const [name, value] of Object.entries(more)) fields.set(name, value);
  // Attributes are read by name, because a field called "action" hides the form's property of that name.
  const hasFiles = form.getAttribute("enctype") === "multipart/form-data";
  return fetch(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href, {
    method: "POST",
    headers: { "X-Requested-With": "form", ...(session.user && { "X-User-Id": session.user }) },
    body: hasFiles ? fields : new URLSearchParams([...fields].map(([name, value]) => [name, String(value)])),
  });
}

/**
 * Post a form, and post it again if the server only needs a confirmation or a fresh token.
 * @param {HTMLFormElement} form @param {HTMLElement | null} button @param {Record<string, string>} more
 * @returns {Promise<Response | Refusal | null>} null if the person does not confirm
 */
async function deliver(form, button, more = {}) {
  const response = await post(form, button, more);
  if (response.ok) return response;
  const other = { code: "", message: `The server answered: ${response.status} ${response.statusText}.` };
  const refusal = /** @type {Refusal} */ (await response.json().catch(() => other));
  if (refusal.code === "unconfirmed") {
    return confirm(refusal.message) ? deliver(form, button, { ...more, confirmed: refusal.message }) : null;
  }
  if (refusal.code !== "csrf" || more.csrf_token) return refusal;
  const { csrf } = await (await fetch(session.url ?? "")).json();
  return deliver(form, button, { ...more, csrf_token: csrf });
}

/** It takes the place of whatever the page said of an earlier form. @param {Refusal} refusal */
function refuse({ code, message }) {
  const notice = Object.assign(document.createElement("p"), { className: "notice danger refusal", textContent: message });
  notice.setAttribute("role", "alert");
  if (code === "signed_out") {
    const link = { href: session.signIn, target: "_blank", textContent: "Sign in in a new tab" };
    notice.append(" ", Object.assign(document.createElement("a"), link), ", and then send this form again.");
  }
  for (const old of all("main > .notice:is(.flashed, .refusal)")) old.remove();
  one("main").prepend(notice);
}

/** @param {string} address */
function go(address) {
  const isSamePage = new URL(address, location.href).href.split("#")[0] === location.href.split("#")[0];
  // To the same page, a browser may keep its place, below the message; and with a fragment it loads nothing.
  if (isSamePage) scrollTo(0, 0);
  location.assign(address);
  if (isSamePage && address.includes("#")) location.reload();
}

/** An answer with a link or a token, which cannot be fetched again, is shown in place. @param {string} html */
function show(html) {
  const main = one("main", new DOMParser().parseFromString(html, "text/html"));
  one("main").replaceWith(main);
  localiseTimes(main);
  scrollTo(0, 0);
  main.querySelector("button")?.focus({ preventScroll: true });
}

/** A recording may take minutes to send. @param {HTMLFormElement} form */
function showUploading(form) {
  if (!all("[type=file]", form).some((input) => /** @type {HTMLInputElement} */ (input).files?.length)) return null;
  const line = Object.assign(document.createElement("label"), { className: "row muted", textContent: "Uploading…" });
  form.appendChild(line).append(document.createElement("progress"));
  return line;
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button @param {string} [question] */
async function send(form, button, question) {
  isSending = true;
  form.setAttribute("aria-busy", "true");
  const uploading = showUploading(form);
  try {
    const answer = !question || confirm(question) ? await deliver(form, button) : null;
    if (answer instanceof Response) {
      unsaved.delete(form);
      const next = answer.headers.get("Location");
      if (next) return go(next);
      show(await answer.text());
    } else if (answer?.code === "signed_out" && !form.querySelector("input:not([type=hidden]), select, textarea")) {
      return location.reload();
    } else if (answer) refuse(answer);
  } catch {
    refuse({ code: "", message: UNREACHABLE });
  } finally {
    uploading?.remove();
    form.removeAttribute("aria-busy");
  }
  // Choosing the same file again must count as a change.
  if ("submitOnChange" in form.dataset) form.reset();
  isSending = false;
}

// These listen on the document, so they also serve forms in the parts of a page that refresh themselves.
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (!isSending) send(form, event.submitter, question);
});

// The second click of a double click may come after the answer, and land on a button of the next page.
document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  if (event.detail > 1 && button?.type === "submit" && button.form) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  const control = /** @type {HTMLInputElement} */ (target);
  if (control.matches("form[data-submit-on-change] :is(select, [type=file])")) control.form?.requestSubmit();
});

document.addEventListener("input", ({ target }) => {
  const { form } = /** @type {HTMLInputElement} */ (target);
  if (!form || !("guarded" in form.dataset)) return;
  unsaved.add(form);
  one("[data-unsaved]", form).hidden = false;
});

addEventListener("beforeunload", (event) => {
  if (!unsaved.size) return;
  event.preventDefault();
  isSending = false; // The person may choose to stay.
});
addEventListener("pageshow", ({ persisted }) => persisted && (isSending = false));
