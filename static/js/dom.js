/**
 * @param {string} selector
 * @param {ParentNode} scope
 */
export const all = (selector, scope = document) => /** @type {HTMLElement[]} */ ([...scope.querySelectorAll(selector)]);

/**
 * @param {string} selector
 * @param {ParentNode} scope
 */
export const one = (selector, scope = document) => /** @type {HTMLElement} */ (scope.querySelector(selector));

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
