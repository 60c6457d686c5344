/** Adds adjudication to a workspace: its panel, its commands, and a last look before accepting. */

import { confirmAction, toast } from "../core/dialog.js";
import { byId, counted } from "../core/dom.js";
import { keyCaption } from "../core/keymap.js";
import { Adjudication } from "./adjudication.js";
import { VersionsPanel } from "./panel.js";
import { sendBack } from "./send-back.js";

/**
 * @import {Shell} from "../core/shell.js"
 * @import {Command} from "../core/keymap.js"
 * @import {Sidebar} from "../core/sidebar.js"
 * @typedef {{digit: string, next: string, back: string, rest: string, whole: string, send: string}} Keys `digit` is
 * what is held with a version's number
 */

/** As long as the question is on the screen. */
const QUESTION_MS = 6500;

/**
 * Call it before the editor's own commands are added: while there are disputes, these keys come first.
 * @param {Shell} shell @param {Sidebar} sidebar @param {import("./adjudication.js").Host} host @param {Keys} keys
 */
export function attachReview(shell, sidebar, host, keys) {
  const page = byId("workspace");
  if (!page.dataset.review) return;
  const adjudication = new Adjudication(shell, host);
  const panel = new VersionsPanel(adjudication);
  const mayDecide = page.dataset.review !== "watching";
  if (page.dataset.review === "adjudicating") shell.queue.onward = "review";
  page.classList.toggle("adjudicating", shell.queue.onward === "review");
  shell.keymap.add({ title: "Adjudicate", commands: commands(adjudication, panel, sidebar, keys, mayDecide) });

  shell.queue.opened.on(() => {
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
  shell.mayAccept = async () => {
    const open = await adjudication.inTurn(() => adjudication.open.length);
    const text = `${counted(open ?? 0, "difference")} between the versions will be settled as the draft has it now.`;
    return open === 0 || (open !== undefined && confirmAction("Accept with differences undecided?", text, "Accept"));
  };
}

/**
 * @param {Adjudication} adjudication @param {VersionsPanel} panel @param {Sidebar} sidebar @param {Keys} keys
 * @param {boolean} mayDecide
 * @returns {Command[]}
 */
function commands(adjudication, panel, sidebar, keys, mayDecide) {
  const { shell, host } = adjudication;
  const disputed = () => adjudication.disputes.length > 0;
  const deciding = () => mayDecide && disputed() && shell.editable;
  const shown = (/** @type {() => unknown} */ action) => () => host.settled(() => (sidebar.show(panel.id), action()));
  const hasAuthor = () => {
    const { status, revision, review } = shell.queue.item ?? {};
    return status === "review" || (status === "accepted" && !review && Boolean(revision?.user));
  };
  let askedForRest = 0;
  const forRest = () => shell.keymap.previous === "take-rest" && performance.now() - askedForRest < QUESTION_MS;
  const takes = [...Array(9).keys()].map((n) => ({
    id: `take-${n}`,
    title: n ? "" : "Take that version here",
    keys: [`${keys.digit}${n + 1}`],
    caption: `${keyCaption(`${keys.digit}1`)} 2 …`,
    enabled: () => deciding() && n < (adjudication.review?.versions.length ?? 0),
    run: () => {
      const rest = forRest();
      if (rest) toast("");
      shown(() => adjudication.take(n, rest))();
    },
  }));
  return [
    {
      id: "dispute",
      title: "To the next difference",
      keys: [keys.next, "F8"],
      enabled: disputed,
      run: shown(() => adjudication.step(1)),
    },
    {
      id: "dispute-back",
      title: "To the previous difference",
      keys: [keys.back, "Shift+F8"],
      enabled: disputed,
      run: shown(() => adjudication.step(-1)),
    },
    ...takes,
    {
      id: "keep",
      title: "Keep what the draft has here",
      keys: [`${keys.digit}0`],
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
      enabled: disputed,
      run: shown(() => ((panel.whole = !panel.whole), panel.update())),
    },
    {
      id: "send-back",
      title: "Send back, with a comment",
      keys: [keys.send],
      enabled: () => mayDecide && shell.editable && hasAuthor(),
      run: () => host.settled(() => adjudication.inTurn(() => sendBack(shell))),
    },
  ];
}
