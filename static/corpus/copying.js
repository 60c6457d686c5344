// Copies search hits and the lexicon's examples. They are fetched when the menu opens, and copied by the click in it.

import { all, one } from "../platform/dom.js";
import { connect } from "../platform/project-api.js";
import { apiError } from "../workspace/core/saving/api.js";
import { EXAMPLE_FORMATS, REFUSED, putOnClipboard } from "../workspace/core/view/clipboard.js";
import { fill, h } from "../workspace/core/view/dom.js";

const menu = one("#copy-examples");
const [title, forms, status] = ["h2", ".forms", "[role=status]"].map((part) => one(part, menu));
const { api } = connect(menu);
let asked = 0;

/** A button's own sentence; else the ticked ones, or all on the page. @param {HTMLElement} button */
function sentencesOf(button) {
  if (button.dataset.example) return [button.dataset.example];
  const ticked = all("[data-tick]:checked");
  return [...new Set((ticked.length ? ticked : all("[data-tick]")).map((box) => box.dataset.tick))];
}

/** @param {import("../platform/openapi.js").WrittenExample} [example] without one, the buttons wait */
function offer(example) {
  const buttons = EXAMPLE_FORMATS.map(({ value, description, key }) => {
    const button = h("button", { type: "button", title: description, disabled: !example }, value);
    if (example) button.onclick = () => (status.textContent = putOnClipboard(example, key) || REFUSED);
    return button;
  });
  fill(forms, ...buttons);
  if (example) buttons[0].focus();
}

/** @param {HTMLElement} button */
async function prepare(button) {
  const [items, turn] = [sentencesOf(button), ++asked];
  title.textContent = `Copy ${items.length === 1 ? "the example" : `${items.length} examples`} for`;
  status.textContent = "";
  offer();
  try {
    const example = await api.get(`${"forReaders" in menu.dataset ? "/read" : ""}/examples?items=${items.join()}`);
    if (turn === asked) offer(example);
  } catch (error) {
    if (turn === asked) status.textContent = apiError(error).message;
  }
}

for (const button of all("[popovertarget=copy-examples]")) button.addEventListener("click", () => prepare(button));
