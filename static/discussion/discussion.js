// The threads of a sentence, on a page without an editor.

import { apiError } from "../workspace/core/saving/api.js";
import { fill, h } from "../workspace/core/view/dom.js";
import { Threads } from "../workspace/core/panels/threads.js";
import { all } from "../platform/dom.js";
import { connect } from "../platform/project-api.js";

const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** @param {HTMLElement} element */
async function discuss(element) {
  const { api, storage } = connect(element);
  const id = Number(element.dataset.discussion);
  const problem = h("p", { class: "notice danger", role: "alert", hidden: true });
  /** What is sent again keeps its id, in case only the answer was lost. */
  let attempt = { what: "", id: "" };

  /** @param {Promise<import("../platform/openapi.js").Discussion>} answer */
  async function show(answer) {
    try {
      threads.show({ id, ...(await answer) });
      return (problem.hidden = true);
    } catch (error) {
      problem.textContent = apiError(error).message;
      return (problem.hidden = false);
    }
  }

  /** @param {"comments" | "flag"} action @param {object} body */
  async function send(action, body) {
    const what = action + JSON.stringify(body);
    if (attempt.what !== what) attempt = { what, id: newId() };
    const isStored = await show(api.post(`/items/${id}/${action}`, { id: attempt.id, time: Date.now(), ...body }));
    if (isStored) attempt.what = "";
    return isStored;
  }

  const threads = new Threads({ api, storage, send, writable: element.dataset.writable === "true" });
  const isLoaded = await show(api.get(`/items/${id}/comments`));
  fill(element, isLoaded && threads.element, problem);
  const wanted = /^#comment-(\d+)$/.exec(location.hash);
  if (wanted) threads.reveal(Number(wanted[1]));
}

all("[data-discussion]").forEach(discuss);
