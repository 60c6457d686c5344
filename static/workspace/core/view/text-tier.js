/** Editing a tier of the text. All its sentences hold the value, so that is a change, which only a manager makes. */

import { ApiError } from "../saving/api.js";
import { toast } from "./dialog.js";
import { byId } from "./dom.js";
import { pick, prompt } from "./picker.js";

/** @import {Tier} from "../../../platform/openapi.js" @import {Shell} from "../shell.js" */

/** Milliseconds between two looks at the change, and how many of these the keys wait for. */
const [INTERVAL, LOOKS] = [200, 50];

export const mayEditTexts = () => "manages" in byId("workspace").dataset;
export const FOR_MANAGERS = "A manager can change this for the whole text.";

/**
 * @param {Shell} shell @param {Tier} tier @param {DOMRect} anchor
 * @param {(tier: Tier) => string} valueOf in the open sentence. Its values tell which of the document's texts it is of
 */
export function editTextTier(shell, tier, anchor, valueOf) {
  if (!mayEditTexts()) return toast(FOR_MANAGERS, "refusal");
  const [{ item }, value, title] = [shell.queue, valueOf(tier), `${tier.title} of the whole text`];
  /** @param {string | null} given */
  const done = async (given) => {
    if (given === null || given.trim() === value || !item || shell.queue.item !== item || !(await shell.settle())) return;
    const own = shell.tiers.of("sentence").filter(({ level }) => level === "text");
    const body = { text: Object.fromEntries(own.map((one) => [one.name, valueOf(one)])), values: { [tier.name]: given } };
    if ((await shell.wait(() => change(shell, item.document.id, body))) && (await shell.queue.open(item.id)))
      toast(`${tier.title} has changed in all sentences of the text. The list of changes can undo that.`);
  };
  const options = ["", ...tier.values].map((one) => ({ value: one }));
  if (tier.values.length) return pick({ title, anchor, options, current: value, noun: "" }, done);
  const input = prompt({ title, anchor, value, wide: true, hint: "Enter changes it in all sentences of the text." }, done);
  input.setSelectionRange(value.length, value.length);
}

/** @param {Shell} shell @param {number} document @param {object} body @returns {Promise<boolean>} whether it is done */
async function change({ api, queue }, document, body) {
  await queue.draft?.flush();
  let job = await api.post(`/documents/${document}/texts`, body);
  for (let look = 0; look < LOOKS && ["queued", "running"].includes(job.state); look++) {
    await new Promise((resolve) => setTimeout(resolve, INTERVAL));
    job = await api.get(`/changes/${job.id}`);
  }
  if (job.state === "failed") throw new ApiError("failed", job.message);
  if (job.state !== "done") toast("The change is under way. This sentence shows it when it is next opened.");
  return job.state === "done";
}
