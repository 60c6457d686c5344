// Starting a background job, and showing how it does.

import { one, pause } from "./dom.js";

const POLL_MS = 300;
const RETRY_MS = 2000;

/**
 * @import {Arrival, ExportState, JobState} from "./openapi.js"
 * @typedef {Omit<JobState, "id"> & Partial<ExportState & Arrival>} Job of any kind, or a failure to start one
 */

const listItem = (/** @type {string} */ textContent) => Object.assign(document.createElement("li"), { textContent });

/** @returns {Job} */
const failure = (/** @type {string} */ message) => (
  { state: "failed", stage: "", fraction: 0, message, warnings: [], url: "", download: null }
);

/**
 * Unlike fetch, XMLHttpRequest tells how much has been sent.
 * @param {string} url
 * @param {FormData | object} body
 * @param {(fraction: number) => void} [onProgress]
 * @returns {Promise<Job>}
 */
export function start(url, body, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", one("meta[name=csrf-token]").getAttribute("content") ?? "");
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onerror = () => resolve(failure("The server could not be reached, or the file could not be read."));
    request.onload = () => {
      const refusal = request.response?.message ?? `The server answered: ${request.status} ${request.statusText}.`;
      resolve(request.status === 200 ? request.response : failure(refusal));
    };
    if (body instanceof FormData) return request.send(body);
    request.setRequestHeader("Content-Type", "application/json");
    request.send(JSON.stringify(body));
  });
}

/**
 * Send files to a form's address, unless they are over its limit.
 * @param {HTMLFormElement} form @param {FormData} body @param {JobCard} card
 */
export async function upload(form, body, card) {
  const limit = Number(form.dataset.limit);
  const large = /** @type {File[]} */ (body.getAll("file")).find((file) => file.size > limit);
  if (large) return failure(`${large.name} is larger than the ${limit / 2 ** 20} MB that this server takes.`);
  return start(form.action, body, (fraction) => card.progress("Uploading", fraction));
}

export class JobCard {
  /** @param {string} title */
  constructor(title) {
    const template = /** @type {HTMLTemplateElement} */ (one("#job"));
    this.element = /** @type {HTMLElement} */ (one(".job", template.content).cloneNode(true));
    one("[data-title]", this.element).textContent = title;
  }

  /**
   * @param {string} stage
   * @param {number} fraction
   */
  progress(stage, fraction = 0) {
    one("[data-stage]", this.element).textContent = fraction ? `${stage}: ${Math.floor(100 * fraction)}%` : stage;
    const bar = one("progress", this.element);
    if (fraction) bar.setAttribute("value", String(fraction));
    else bar.removeAttribute("value");
  }

  /**
   * Show the job until it ends. It outlives a restart of the server, and so does this.
   * @param {Pick<Job, "url"> & Partial<Job>} job
   * @returns {Promise<Job>}
   */
  async follow(job) {
    while (job.state !== "done" && job.state !== "failed") {
      if (job.state) {
        this.progress(job.stage || "Waiting for its turn", job.fraction);
        await pause(POLL_MS);
      }
      try {
        const response = await fetch(job.url);
        if (response.status >= 500) throw new Error(response.statusText);
        const answer = await response.json();
        job = response.ok ? answer : failure(answer.message);
      } catch {
        this.progress("Waiting for the server");
        await pause(RETRY_MS);
      }
    }
    return /** @type {Job} */ (job);
  }

  /**
   * @param {Job} job
   * @param {string} verdict
   * @param {string} message
   * @param {HTMLElement[]} remarks
   */
  finish(job, verdict, message = job.message, remarks = job.warnings.map(listItem)) {
    this.element.classList.add(job.state === "failed" ? "danger" : job.warnings.length ? "warn" : "ok");
    one("[data-stage]", this.element).textContent = verdict;
    one("progress", this.element).hidden = true;
    Object.assign(one("[data-message]", this.element), { hidden: false, textContent: message });
    const list = one("[data-warnings]", this.element);
    list.hidden = !remarks.length;
    list.append(...remarks);
  }

  /**
   * @param {string} textContent
   * @param {string} href
   * @param {string} className
   */
  offer(textContent, href, className = "button") {
    const actions = one("[data-actions]", this.element);
    actions.hidden = false;
    const link = actions.appendChild(Object.assign(document.createElement("a"), { textContent, href, className }));
    this.element.scrollIntoView({ block: "nearest" });
    return link;
  }
}
