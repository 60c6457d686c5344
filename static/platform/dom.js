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

/** Put the server's times in the reader's time zone. @param {ParentNode} scope */
export function localiseTimes(scope) {
  for (const element of scope.querySelectorAll("time")) {
    const time = new Date(element.dateTime);
    const isToday = time.toDateString() === new Date().toDateString();
    element.title = time.toLocaleString();
    element.textContent = isToday
      ? `today ${time.toLocaleTimeString([], { timeStyle: "short" })}`
      : time.toLocaleString([], { dateStyle: "medium", timeStyle: "exact" in element.dataset ? "short" : undefined });
  }
}
