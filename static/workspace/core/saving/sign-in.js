/** Signing in again without leaving the page. */

import { apiError } from "./api.js";
import { openDialog } from "../view/dialog.js";
import { button, h } from "../view/dom.js";

/** @import {Api} from "./api.js" */

/** @param {Api} api @param {string} name @param {() => void} done */
export function signInForm(api, name, done) {
  const password = h("input", { type: "password", autocomplete: "current-password", required: true });
  const problem = h("p", { class: "problem", role: "alert" });
  /** @param {{name: string, password: string}} [credentials] */
  async function attempt(credentials) {
    try {
      if (await api.renew(credentials)) done();
      else problem.textContent = `You are not signed in as ${name} yet.`;
    } catch (error) {
      problem.textContent = apiError(error).message;
    }
  }
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt({ name, password: password.value });
  };
  const buttons = [h("button", { class: "primary" }, "Sign in"), button("I signed in in another tab", () => attempt())];
  return h(
    "form",
    { class: "sign-in", onsubmit },
    h("label", { class: "field" }, `Password for ${name}`, password),
    problem,
    h("div", { class: "row" }, buttons),
  );
}

/**
 * A handler for `Api.onSignedOut`. A request that the user did not make opens no dialog, which would take their keys.
 * @param {Api} api @param {string} name
 */
export function signInPrompt(api, name) {
  /** @type {Promise<boolean> | null} */
  let asking = null;

  async function ask() {
    const dialog = openDialog("Sign in again", [
      h("p", {}, "Your sign-in has expired. Your work is kept, and will be saved as soon as you are back."),
      signInForm(api, name, () => dialog.close("yes")),
    ]);
    const isBack = Boolean(await dialog.closed);
    asking = null;
    return isBack;
  }

  return async (/** @type {boolean} */ background) => !background && (asking ??= ask());
}
