/** Signing in again without leaving the page. */

import { apiError } from "./api.js";
import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";

/**
 * A handler for `Api.onSignedOut`. Once the user has put the dialog away, background requests do not bring it back.
 * @param {import("./api.js").Api} api @param {string} name
 */
export function signInPrompt(api, name) {
  /** @type {Promise<boolean> | null} */
  let asking = null;
  let declined = false;

  async function ask() {
    const password = h("input", {
      type: "password",
      autocomplete: "current-password",
      required: true,
      autofocus: true,
    });
    const problem = h("p", { class: "problem", role: "alert" });
    /** @param {{name: string, password: string}} [credentials] */
    async function attempt(credentials) {
      try {
        if (await api.renew(credentials)) dialog.close("yes");
        else problem.textContent = `You are not signed in as ${name} yet.`;
      } catch (error) {
        problem.textContent = apiError(error).message;
      }
    }
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      attempt({ name, password: password.value });
    };
    const dialog = openDialog("Sign in again", [
      h("p", {}, "Your sign-in has expired. Your work is kept, and will be saved as soon as you are back."),
      h(
        "form",
        { onsubmit },
        h("label", { class: "field" }, `Password for ${name}`, password),
        problem,
        h(
          "div",
          { class: "row" },
          h("button", { class: "primary" }, "Sign in"),
          button("I signed in in another tab", () => attempt()),
        ),
      ),
    ]);
    declined = !(await dialog.closed);
    asking = null;
    return !declined;
  }

  return async (/** @type {boolean} */ background) => (background && declined ? false : (asking ??= ask()));
}
