/** The client of a project's JSON API. It renews the CSRF token and the sign-in by itself. */

/** @import {Answers} from "../../../platform/openapi.js" */

/**
 * A route as the pattern of its paths.
 * @template {string} Route
 * @typedef {Route extends `${infer Start}{${string}}${infer Rest}` ? `${Start}${number}${Pattern<Rest>}` : Route} Pattern
 */
/**
 * @template {string} Call
 * @typedef {{[R in keyof Answers]: Call extends `${Pattern<R>}${"" | `?${string}`}` ? Answers[R] : never}} Matches
 */
/**
 * The answer to a method and a path, such as "GET /progress". It is unknown if no route answers that with JSON.
 * @template {string} Call
 * @typedef {Matches<Call>[keyof Answers] extends never ? unknown : Matches<Call>[keyof Answers]} Answer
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

  /** @template {string} Path @param {Path} path */
  get(path) {
    return this.call("GET", path);
  }

  /** @template {string} Path @param {Path} path @param {unknown} body */
  post(path, body) {
    return this.call("POST", path, body);
  }

  /**
   * @template {string} Method
   * @template {string} Path
   * @param {Method} method @param {Path} path @param {unknown} [body]
   * @param {{background?: boolean, keepalive?: boolean}} [options] `background`: the user did not ask for it
   * @returns {Promise<Answer<`${Method} ${Path}`>>}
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
