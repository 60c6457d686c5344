/** Putting an example on the clipboard, in one of the forms that a paper can take. */

/** @import {WrittenExample} from "../../../platform/openapi.js" */

export const EXAMPLE_FORMATS = /** @type {const} */ ([
  { value: "Word processor", description: "formatted text", key: "html" },
  { value: "gb4e", description: "LaTeX, with \\usepackage{gb4e}", key: "gb4e" },
  { value: "expex", description: "LaTeX, with \\usepackage{expex}", key: "expex" },
  { value: "Plain text", description: "with tabs", key: "text" },
]);

export const REFUSED = "The browser refused to copy. Try again.";

/**
 * By way of a copy event, because the newer clipboard interface is missing on a server without HTTPS.
 * Browsers allow it only during a key press or a click, so the example must have been fetched before.
 * @param {WrittenExample} example @param {(typeof EXAMPLE_FORMATS)[number]["key"]} format
 * @returns {string} what to tell the user; empty if the browser refused
 */
export function putOnClipboard(example, format) {
  /** @param {ClipboardEvent} event */
  const write = (event) => {
    event.preventDefault();
    if (format === "html") event.clipboardData?.setData("text/html", example.html);
    event.clipboardData?.setData("text/plain", example[format === "html" ? "text" : format]);
  };
  document.addEventListener("copy", write);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", write);
  const guesses = example.guesses ? " What is still a guess is marked with “?”." : "";
  const needs = example.needs && ["gb4e", "expex"].includes(format) ? ` Your paper needs ${example.needs}` : "";
  return isCopied ? `Copied.${guesses}${needs}` : "";
}
