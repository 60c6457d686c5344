/** For pages that call their project's API: an element's data attributes say where and as whom. */

import { Api } from "../workspace/core/saving/api.js";
import { Storage } from "../workspace/core/saving/storage.js";

/** @param {HTMLElement} element */
export function connect({ dataset: { root = "", project = "", user = "" } }) {
  const csrf = document.querySelector("meta[name=csrf-token]")?.getAttribute("content") ?? "";
  return { api: new Api({ root, project, user, csrf }), storage: new Storage(`${root}/${user}/${project}`) };
}
