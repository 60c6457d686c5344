/** Adds adjudication to a workspace: its panel, its commands, and a last look before accepting. */

import { confirmAction, toast } from "../core/view/dialog.js";
import { byId, counted } from "../core/view/dom.js";
import { keyCaption } from "../core/input/keys.js";
import { Adjudication } from "./adjudication.js";
import { VersionsPanel } from "./panel.js";
import { sendBack } from "./send-back.js";

/**
 * @import {Shell} from "../core/shell.js"
 * @import {Command} from "../core/input/keymap.js"
 * @typedef {{digit: string, next: string, back: string, rest: string, whole: string, send: string}} Keys `digit` is
 * what is held with a version's number
 */

/** As long as the question is on the screen. */
const QUESTION_MS = 6500;

/**
 * Call it before the editor's own commands are added: while there are disputes, those do without these keys.
 * @param {Shell} shell @param {import("./adjudication.js").Host} host @param {Keys} keys
 */
export function attachReview(shell, host, keys) {
  const { keymap, sidebar, queue } = shell;
  const page = byId("workspace");
  if (!page.dataset.review) return;
  const adjudication = new Adjudication(shell, host);
  const panel = new VersionsPanel(adjudication, keys.digit);
  const mayDecide = page.dataset.review !== "watching";
  if (page.dataset.review === "adjudicating") queue.onward = "review";
  page.classList.toggle("adjudicating", queue.onward === "review");
  if (!mayDecide) for (const id of ["take-version", "keep", "take-rest", "send-back"]) keymap.absent.add(id);
  const hasAuthor = () => {
    const { status, revision, review } = queue.item ?? {};
    return status === "review" || (status === "accepted" && !review && Boolean(revision?.user));
  };
  const sending = {
    id: "send-back",
    title: "Send back, with a comment",
    keys: [keys.send],
    vouches: true,
    enabled: () => shell.editable && hasAuthor(),
    run: () => sendBack(shell),
  };
  const when = () => adjudication.disputes.length > 0 && !keymap.grab;
  keymap.add({ title: "Adjudicate", when, commands: commands(adjudication, panel, keys) });
  keymap.add({ title: "Review", commands: [sending] });

  queue.opened.on(() => {
    page.classList.toggle("comparing", adjudication.review !== null);
    page.classList.toggle("disputing", adjudication.disputes.length > 0);
    // The editor is to find its room as it will be, and the panel the editor with the new sentence.
    queueMicrotask(() => sidebar.lead(adjudication.review && panel));
  });
  adjudication.changed.on(() => {
    const { standings, open, current, review } = adjudication;
    const places = (/** @type {number} */ n) => standings[n]?.places ?? [];
    host.mark(open.map(places), open.includes(current) ? places(current) : []);
    page.dataset.undecided = review ? String(open.length) : "";
    sidebar.refresh();
  });
  shell.mayAccept = () => {
    const { length } = adjudication.open;
    const text = `${counted(length, "difference")} between the versions will be settled as the draft has it now.`;
    return length === 0 || confirmAction("Accept with differences undecided?", text, "Accept");
  };
}

/**
 * @param {Adjudication} adjudication @param {VersionsPanel} panel @param {Keys} keys
 * @returns {Command[]}
 */
function commands(adjudication, panel, keys) {
  const { shell } = adjudication;
  const deciding = () => shell.editable;
  const shown = (/** @type {() => unknown} */ action) => async () =>
    (await shell.settle()) && (shell.sidebar.show(panel.id), action());
  let askedForRest = 0;
  const forRest = () => shell.keymap.previous === "take-rest" && performance.now() - askedForRest < QUESTION_MS;
  /** @param {string} key */
  function take(key) {
    const [version, rest] = [Number(key.slice(keys.digit.length)) - 1, forRest()];
    if (!adjudication.review?.versions[version]) return toast(`There is no version ${version + 1}.`, "refusal");
    shown(() => adjudication.take(version, rest))();
  }
  return [
    {
      id: "dispute",
      title: "To the next difference",
      keys: [keys.next, "F8"],
      repeats: true,
      run: shown(() => adjudication.step(1)),
    },
    {
      id: "dispute-back",
      title: "To the previous difference",
      keys: [keys.back, "Shift+F8"],
      repeats: true,
      run: shown(() => adjudication.step(-1)),
    },
    {
      id: "take-version",
      title: "Take that version here",
      keys: [..."123456789"].map((digit) => keys.digit + digit),
      caption: `${keyCaption(`${keys.digit}1`)} 2 …`,
      vouches: true,
      enabled: deciding,
      run: take,
    },
    {
      id: "keep",
      title: "Keep what the draft has here",
      keys: [`${keys.digit}0`],
      vouches: true,
      enabled: deciding,
      run: shown(() => adjudication.take(null)),
    },
    {
      id: "take-rest",
      title: "Take one version for all that is open",
      keys: [keys.rest],
      enabled: deciding,
      run: () => {
        askedForRest = performance.now();
        toast("Which version settles all that is open? Press its key, or its button.");
      },
    },
    {
      id: "whole-versions",
      title: "Show the versions whole, or one difference",
      keys: [keys.whole],
      run: shown(() => ((panel.whole = !panel.whole), panel.update())),
    },
  ];
}
