/** The client of a project's JSON API. It renews the CSRF token and the sign-in by itself. */

/**
 * @typedef {{id: number, user: string, time: string, kind: string}} Revision
 * @typedef {{base: number | null, serial: number, data: any, time: string, stale: boolean}} StoredDraft
 * @typedef {Revision & {parent: number | null, text: string, anchor: any, resolved: boolean}} Comment
 * @typedef {{id: number, words: string[], status: string}} Neighbour
 * @typedef {object} Item
 * @property {number} id
 * @property {string} name
 * @property {{id: number, name: string}} document
 * @property {string[]} words
 * @property {"open" | "skipped" | "review" | "accepted" | "replaced"} status
 * @property {string | null} locked why this user cannot change it
 * @property {string | null} withdrawal what withdrawing would take away, if there is anything
 * @property {boolean} is_blind whether several people annotate it, and do not see each other's work
 * @property {boolean} is_standing whether an analysis of it stays accepted until it is adjudicated
 * @property {{now: string[], later: string[]}} readers who would be told of a question
 * @property {boolean} is_practice
 * @property {import("./sound.js").Sound | null} sound
 * @property {boolean} flagged
 * @property {Revision | null} revision
 * @property {any} analysis
 * @property {StoredDraft | null} draft
 * @property {any} view
 * @property {import("../review/adjudication.js").Review | null} review its versions, if the user may see any
 * @property {string} model
 * @property {string | null} held_by
 * @property {string | null} problem why the model could make nothing of it
 * @property {number | null} replaced_by
 * @property {{before: Neighbour[], after: Neighbour[]}} context
 * @property {Comment[]} comments
 */

const TIMEOUT = 30_000;

export class ApiError extends Error {
  /** @param {string} code @param {string} message @param {any} [detail] */
  constructor(code, message, detail) {
    super(message);
    this.code = code;
    this.detail = detail;
  }

  /** Whether the same request may well succeed later. */
  get passing() {
    return ["offline", "signed_out", "busy", "rate_limited"].includes(this.code);
  }
}

/** Narrow a caught value: anything but an answer from the API is a fault, and is thrown on. @param {unknown} error */
export function apiError(error) {
  if (error instanceof ApiError) return error;
  throw error;
}

export class Api {
  /**
   * Asked when the sign-in has expired; resolves to whether the user is back.
   * @type {(background: boolean) => Promise<boolean>}
   */
  onSignedOut = async () => false;
  /** Told when a study has closed the batch that is being worked on. */
  onClosed = () => {};

  /** @param {{root: string, project: string, user: string, csrf: string}} page */
  constructor({ root, project, user, csrf }) {
    this.session = `${root}/api/session`;
    this.base = `${root}/api/projects/${project}`;
    this.user = user;
    this.csrf = csrf;
  }

  /** @param {string} path */
  get(path) {
    return this.call("GET", path);
  }

  /** @param {string} path @param {unknown} body */
  post(path, body) {
    return this.call("POST", path, body);
  }

  /**
   * @param {string} method @param {string} path @param {unknown} [body]
   * @param {{background?: boolean, keepalive?: boolean}} [options] `background`: the user did not ask for it
   * @returns {Promise<any>}
   */
  async call(method, path, body, { background = false, keepalive = false } = {}) {
    const send = () => this.#send(method, this.base + path, body, keepalive);
    try {
      return await send();
    } catch (error) {
      const { code } = apiError(error);
      if (code !== "csrf" && code !== "signed_out") throw error;
    }
    if ((await this.renew()) || (await this.onSignedOut(background))) return send();
    throw new ApiError("signed_out", "You are signed out. Your work is kept in this browser until you sign in again.");
  }

  /**
   * Fetch a fresh token, or sign in. Resolves to whether the page's user is signed in.
   * @param {{name: string, password: string}} [credentials]
   */
  async renew(credentials) {
    let session = await this.#send("GET", this.session);
    this.csrf = session.csrf;
    if (credentials) session = await this.#send("POST", this.session, credentials);
    this.csrf = session.csrf;
    return String(session.user?.id) === this.user;
  }

  /** @param {string} method @param {string} url @param {unknown} [body] */
  async #send(method, url, body, keepalive = false) {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": this.csrf, "X-User-Id": this.user };
    const request = { method, headers, body: JSON.stringify(body), keepalive, signal: AbortSignal.timeout(TIMEOUT) };
    let response, answer;
    try {
      response = await fetch(url, request);
      answer = response.status === 204 ? null : await response.json();
    } catch {
      throw new ApiError(
        "offline",
        "The server cannot be reached. Your work is kept in this browser; try again in a moment.",
      );
    }
    if (answer?.code === "batch_closed") this.onClosed();
    if (!response.ok) throw new ApiError(answer.code, answer.message, answer.detail);
    return answer;
  }
}
