// The sentences and words that a new text would have, as it is typed. Only the latest answer is shown.

import { one } from "../platform/dom.js";
import { connect } from "../platform/project-api.js";
import { counted, fill, h } from "../workspace/core/view/dom.js";

const PAUSE = 300;
const { api } = connect(one("[data-project]"));
const [form, list, state] = [/** @type {HTMLFormElement} */ (one("#new-text")), one("#preview"), one("#preview-state")];
const hint = state.textContent;
let [asked, timer] = ["", 0];

async function show() {
  const { text, layout, language } = Object.fromEntries(new FormData(form));
  const question = JSON.stringify([text, layout, language]);
  if (question === asked) return;
  asked = question;
  /** @type {import("../platform/openapi.js").CutSentence[]} */
  let sentences = [];
  let said = hint;
  try {
    if (String(text).trim()) {
      ({ sentences } = await api.post("/texts/preview", { text, layout, language }));
      said = counted(sentences.length, "sentence");
    }
  } catch (error) {
    said = /** @type {Error} */ (error).message;
  }
  if (question !== asked) return;
  state.textContent = said;
  list.hidden = !sentences.length;
  fill(
    list,
    sentences.map(({ words, translation }) =>
      h("li", {}, h("div", { dir: "auto" }, words.map((word) => h("span", {}, word))), translation && h("p", { dir: "auto" }, `‘${translation}’`)),
    ),
  );
}

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = window.setTimeout(show, PAUSE);
});
show();
