/** Returning a sentence to its authors. */

import { openDialog, toast } from "../core/view/dialog.js";
import { button, h } from "../core/view/dom.js";

/** @param {import("../core/shell.js").Shell} shell */
export function sendBack({ queue }) {
  const { review, revision } = queue.item ?? {};
  const authors = review?.versions.filter(({ can_go_back }) => can_go_back) ?? [];
  const gone = review?.versions.filter(({ can_go_back }) => !can_go_back).map(({ user }) => user) ?? [];
  const boxes = authors.map(({ user_id }) => h("input", { type: "checkbox", value: user_id, checked: true }));
  const text = h("textarea", { id: "reason", rows: 4, maxlength: 5000, required: true, autofocus: true, dir: "auto" });
  const problem = h("p", { class: "notice danger", role: "alert", hidden: true });

  /** @param {Event} event */
  async function send(event) {
    event.preventDefault();
    if (queue.busy) return;
    const users = review ? boxes.filter((box) => box.checked).map((box) => Number(box.value)) : null;
    problem.textContent = users?.length === 0 ? "Choose at least one person." : "";
    problem.hidden = !problem.textContent;
    if (!problem.hidden) return;
    if (!(await queue.finish("send-back", { text: text.value, users, next: Boolean(review) }))) {
      problem.textContent = queue.refusal?.message ?? "";
      problem.hidden = false;
      return;
    }
    dialog.close();
    toast(review ? "Sent back. It returns here once it is accepted again." : "Sent back.");
  }

  const form = h(
    "form",
    { class: "send-back", onsubmit: send },
    review
      ? h(
          "fieldset",
          {},
          h("legend", {}, "To"),
          boxes.map((box, n) => h("label", { class: "check" }, box, h("bdi", {}, authors[n].user))),
        )
      : h("p", {}, "To ", h("bdi", {}, revision?.user)),
    h("div", { class: "field" }, h("label", { for: "reason" }, "Comment"), text),
    gone.length > 0 && h("p", { class: "hint" }, `It cannot go back to ${gone.join(" or ")}.`),
    h(
      "p",
      { class: "hint" },
      review
        ? "Each gets their own version back, and does not see the others. Your decisions on this sentence so far are dropped."
        : "The analysis leaves the downloads and the model until it is accepted again.",
    ),
    problem,
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, "Send back"),
      button("Cancel", () => dialog.close()),
    ),
  );
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  const dialog = openDialog("Send the sentence back", [form]);
}
