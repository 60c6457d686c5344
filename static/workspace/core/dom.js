/** Builders for elements. Strings always become text, never markup. */

/** @typedef {Node | string | number | null | undefined | false} Child */
/** Names that start with `on` are listeners; `false` and `undefined` leave an attribute out. @typedef {Record<string, any>} Attributes */

/** @param {Element} element @param {(Child | Child[])[]} children */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
}

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {(Child | Child[])[]} children */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export const h = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

/** @template {keyof SVGElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {Child | Child[]} content @param {(event: MouseEvent) => unknown} onclick @param {Attributes} attributes */
export const button = (content, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, content);

/** An element of the page's template. @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} probability */
export const percent = (probability) => (probability < 0.005 ? "<1%" : `${Math.round(probability * 100)}%`);

/** @param {string} time ISO 8601 */
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} name @param {Blob} blob */
export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Put a floating element over a rectangle, or under it where there is no room. It stands off to
 * one side, so that what it is about stays in view.
 * @param {HTMLElement} element @param {DOMRect} anchor @param {number} [height] the most that it will need
 */
export function place(element, anchor, height = element.offsetHeight) {
  const margin = 8;
  const width = element.offsetWidth;
  const left = anchor.right + width + margin <= innerWidth ? anchor.right : anchor.left - width;
  const top = anchor.top - height >= margin ? anchor.top - height : anchor.bottom + margin;
  element.style.left = `${Math.max(margin, left)}px`;
  element.style.top = `${Math.max(margin, Math.min(top, innerHeight - height - margin))}px`;
}
