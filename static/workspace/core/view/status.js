/** What the page says about the open item: its name, progress, whether it is saved, and conflicts to settle. */

import { apiError } from "../saving/api.js";
import { toast } from "./dialog.js";
import { button, byId, fill, h, percent, refill, when } from "./dom.js";
import { signInForm } from "../saving/sign-in.js";
import { study } from "../study.js";

/** @import {Queue} from "../saving/queue.js" */

/** @type {Record<import("../saving/drafts.js").SaveState, string>} */
const SAVING = {
  untouched: "",
  saving: "Saving…",
  saved: "Draft saved",
  offline: "Offline: kept in this browser",
  signed_out: "Signed out: kept in this browser",
  draft_conflict: "Not saved: changed in another tab",
  stale: "Out of date",
  revised: "Out of date",
  failed: "Not saved",
};
const BLIND = "Others annotate this sentence too. You do not see each other's work until all have finished.";
const STANDING = "What was accepted before stays in the corpus until this sentence has been adjudicated.";
const BY_PEOPLE = ["import", "accept", "restore", "reinstate", "adjudicate"];
const IN_BULK = "A change to many sentences has made a newer version of this one";
const PROGRESS_DELAY = 300;
const FIRST_TRAINING_POLL = 5000;
const TRAINING_POLL = 30_000;

/** The sentences that were opened before the first model, which has come since. @type {WeakSet<object>} */
const tooEarly = new WeakSet();
/** @param {string} version of the model, which begins with the number of its snapshot */
const isTrained = (version) => !version.startsWith("0.");

/** @param {Queue} queue @param {HTMLElement} signIn @returns {import("./dom.js").Child[]} */
function notice(queue, signIn) {
  const { item, draft } = queue;
  if (!item || !draft) return [];
  const choice = (/** @type {string} */ text, /** @type {() => unknown} */ act) =>
    button(text, act, { class: "small" });
  if (item.status === "replaced" && !item.replaced_by) return ["This sentence has been deleted, or removed by an update from a file."];
  if (item.status === "replaced") {
    return [
      "This sentence has been split or joined.",
      choice("Open what replaced it", () => queue.open(item.replaced_by ?? item.id)),
    ];
  }
  if (draft.state === "draft_conflict") {
    const text = "You have changed this sentence in another tab or browser as well.";
    return [
      text,
      choice("Keep this version", () => queue.draft?.insist()),
      choice("Load the other version", () => queue.discard(false)),
    ];
  }
  if (draft.state === "revised")
    return [`${draft.problem?.message}${draft.data ? " Your draft is kept, with the change made in it." : ""}`, choice("Show it as it is now", () => queue.open(item.id))];
  if (draft.state === "stale") {
    const { user, time, kind } = draft.problem?.detail.revision ?? {};
    const giveUp = () => queue.discard(true);
    if (!kind) return ["This sentence is to be annotated anew since you opened it.", choice("Start afresh", giveUp)];
    const [who, at] = [user ?? "Someone", time ? ` (${when(time)})` : ""];
    const keep = choice("Keep my version", () => queue.draft?.insist());
    if (kind === "withdraw")
      return [`${who} has reopened this sentence${at}. Its comments may say why.`, keep, choice("Discard my changes", giveUp)];
    const what = BY_PEOPLE.includes(kind) ? `${who} saved a newer version of this sentence` : IN_BULK;
    const text = `${what}${at}. Accepting yours would replace it.`;
    return [text, keep, choice("Load the newer version", giveUp)];
  }
  if (draft.state === "signed_out") return ["Your sign-in has expired. Your work is kept in this browser.", signIn];
  if (queue.unaccepted === item.id) return ["This sentence may not have been accepted, because the server did not answer. Accept it again."];
  if (draft.state === "offline" && draft.problem?.code === "busy")
    return [`${draft.problem.message} Your work is kept in this browser, and will be saved by itself.`];
  if (draft.state === "failed")
    return [`The draft could not be saved. ${draft.problem?.message}`, choice("Try again", () => queue.draft?.flush())];
  if (item.locked) return [item.locked];
  if (item.is_practice) return ["Practice: you will see the answer when you accept. Nothing here enters the corpus."];
  if (item.held_by) return [`${item.held_by} is working on this sentence now.`];
  if (tooEarly.has(item) && draft.state === "untouched")
    return ["The model has been trained since you opened this sentence.", choice("Show its suggestion", () => queue.open(item.id))];
  return [item.problem ?? (item.is_standing && item.status === "accepted" && STANDING)];
}

/** @param {Queue} queue @param {HTMLFormElement} signIn */
function showItem(queue, signIn) {
  const { item, draft } = queue;
  const state = draft?.state ?? "untouched";
  const lost = draft?.unsent && !draft.backedUp && state !== "saving";
  refill(byId("saving"), lost ? "Not saved: keep this page open" : SAVING[state]);
  byId("saving").dataset.state = state;
  byId("workspace").dataset.open = String(item?.id ?? "");
  const accepted = item?.status === "accepted" && item.revision;
  // An id such as tale-11 tells the number itself.
  const place = item?.place?.number;
  const number = !place || item.name.endsWith(`-${place}`) ? item?.name : String(place);
  refill(
    byId("item-name"),
    item && [
      h(
        "bdi",
        { class: "name", title: `${item.document.name}, id ${item.name}` },
        h("span", { class: "muted" }, `${item.place?.title ?? item.document.name} · `),
        h("span", { class: "keeps-end" }, h("bdi", {}, number)),
        number !== item.name && h("span", { class: "muted" }, " · id ", h("bdi", {}, item.name)),
      ),
      item.status !== "open" &&
        h(
          "span",
          {
            class: `badge ${accepted ? "ok" : ""}`,
            title: accepted ? `${accepted.user ?? "Imported"}, ${when(accepted.time)}` : undefined,
          },
          item.status === "review" ? "to adjudicate" : item.status,
        ),
      item.is_blind && h("span", { class: "badge accent", title: BLIND }, "blind"),
      item.flagged && h("span", { class: "badge warn" }, "flagged"),
    ],
  );
  const [text, ...choices] = notice(queue, signIn);
  if (choices.includes(signIn) && signIn.isConnected) return;
  signIn.reset();
  refill(byId("notice"), text && h("span", { "data-for": item?.id }, text), choices);
}

/** @param {Queue} queue @returns {Promise<number>} while the model trains, how soon to look again */
async function showProgress(queue) {
  const counts = await queue.api.call("GET", "/progress", undefined, { background: true });
  const { batch, blind, mine, model } = counts;
  const { done, total } = batch ?? { done: counts.total - counts.open - counts.skipped - blind, total: counts.total };
  const text = batch ? `Your batch: ${done} of ${total}` : `${done} of ${total}${blind ? ` · ${mine} by you` : ""}`;
  const { item } = queue;
  if (item && !study && !item.analysis && !item.review && !item.problem && !isTrained(item.model) && isTrained(model.version)) {
    tooEarly.add(item);
    queue.changed.send();
  }
  const { stage, fraction } = model.training ?? {};
  const training = stage && `${stage} ${fraction ? percent(fraction) : ""}`.trim();
  byId("workspace").toggleAttribute("data-empty", !total);
  fill(
    byId("progress"),
    total > 0 && h("progress", { max: total, value: done, "aria-label": "Accepted sentences" }),
    total > 0 && h("span", { title: batch?.name ?? `${mine} by you` }, text),
    training &&
      h(
        "span",
        { class: "badge accent", title: `${training}. Suggestions will improve when the training is done.` },
        "Training",
      ),
    model.problem && h("span", { class: "badge warn", title: model.problem }, "Model problem"),
  );
  return !training ? 0 : model.guides.length ? TRAINING_POLL : FIRST_TRAINING_POLL;
}

/** @param {import("../shell.js").Shell} shell */
export function watchStatus({ queue, api }) {
  const page = byId("workspace").dataset;
  const signIn = signInForm(api, page.userName ?? "", () => queue.draft?.flush());
  let timer = 0;
  let counted = -1;
  /** @param {number} delay */
  function poll(delay) {
    clearTimeout(timer);
    timer = window.setTimeout(
      () => showProgress(queue).then((again) => again && poll(again), apiError),
      delay,
    );
  }
  queue.changed.on(() => showItem(queue, signIn));
  queue.opened.on(() => {
    page.stage = queue.item ? "open" : "finished";
    if (study && !queue.item) clearTimeout(timer); // The batch has closed, and answers no more.
    else if (counted !== queue.acts) poll(queue.item ? PROGRESS_DELAY : 0);
    counted = queue.acts;
  });
  queue.failed.on(({ code, message }) => {
    if (page.stage !== "loading") return !["stale", "revised", "unconfirmed"].includes(code) && toast(message, "refusal");
    page.stage = "failed";
    byId("failure").textContent = message;
  });
}
