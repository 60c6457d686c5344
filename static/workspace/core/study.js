/** What is different in a batch of a study: some commands and panels are absent, and the batch has an end. */

import { byId } from "./view/dom.js";

/** @typedef {{suggestions: boolean, navigation: boolean, reprediction: boolean}} Aids */

const PAUSE_POLL = 5000;

/** Null outside a study. @type {{home: string, assistance: Aids} | null} */
export const study = JSON.parse(byId("workspace").dataset.study ?? "null");

/** @type {Aids} */
export const assistance = study?.assistance ?? { suggestions: true, navigation: true, reprediction: true };

/**
 * They leave the batch, change the sentence's words, or change the condition. The tour would be timed, and would slow
 * down whichever condition comes first.
 */
const NEVER = [
  ...["earlier", "history", "play", "texts", "whole", "automatic", "split-sentence", "join-sentences"],
  ...["split", "merge", "transcribe", "punctuation", "tour"],
];

/** The ids of the commands and panels that are left out. */
export const absent = new Set([
  ...(study ? NEVER : []),
  ...(assistance.suggestions || !study ? [] : ["agree", "runner-up", "next-label", "next-function", "accept-confirmed"]),
  ...(assistance.navigation ? [] : ["decide", "questions", "trees", "reparse", "fragments", "require", "block"]),
  ...(assistance.reprediction ? [] : ["predict"]),
]);

/**
 * Return to the study's page once the batch is done or closed, with every event sent.
 * @param {import("./saving/queue.js").Queue} queue
 */
export function watchStudy(queue) {
  if (!study) return;
  let isLeaving = false;
  const leave = async () => {
    if (isLeaving) return;
    isLeaving = true;
    await Promise.allSettled([queue.draft?.flush(), queue.log.flush()]);
    location.replace(study.home);
  };
  queue.opened.on(() => queue.item || leave());
  queue.api.onClosed = leave;
  // Only a request tells of a pause, and somebody who is thinking makes none.
  setInterval(() => document.hidden || queue.api.call("GET", "/progress", undefined, { background: true }).catch(() => {}), PAUSE_POLL);
}
