/** Builders for elements. Strings always become text, never markup. */

/** @typedef {Node | string | number | null | undefined | false} Child */
/**
 * Names that start with `on` are listeners; `false` and `undefined` leave an attribute out.
 * @typedef {Record<string, any>} Attributes
 */

/**
 * Replace an element's content. If that had the focus, its like among the new gets it.
 * @param {Element} element @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  const focused = document.activeElement;
  const hadFocus = focused && focused !== element && element.contains(focused);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
  if (!hadFocus) return;
  const alike = /** @type {HTMLElement[]} */ ([...element.querySelectorAll(focused.localName)]);
  alike.find((other) => other.textContent === focused.textContent)?.focus({ preventScroll: true });
}

/**
 * Fill, unless that would change nothing to see: the old elements then keep their focus and any click under way.
 * @param {Element} element @param {(Child | Child[])[]} children
 */
export function refill(element, ...children) {
  const copy = /** @type {Element} */ (element.cloneNode());
  fill(copy, ...children);
  if (!copy.isEqualNode(element)) fill(element, [...copy.childNodes]);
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

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const h = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {Child | Child[]} content @param {(event: MouseEvent) => unknown} onclick @param {Attributes} attributes */
export const button = (content, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, content);

/**
 * Set an attribute only if it differs, which spares the browser a layout.
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
export function update(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/**
 * Give a field another text, and leave its caret at the same place in what has stayed.
 * @param {HTMLInputElement | HTMLTextAreaElement} field @param {string} text
 */
export function rewrite(field, text) {
  const old = field.value;
  if (old === text) return;
  let [start, tail] = [0, 0];
  const most = Math.min(old.length, text.length);
  while (start < most && old[start] === text[start]) start++;
  while (start + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  field.setRangeText(text.slice(start, text.length - tail), start, old.length - tail, "preserve");
}

/** An element of the page's template. @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} probability */
export const percent = (probability) => (probability < 0.005 ? "<1%" : `${Math.round(probability * 100)}%`);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} time ISO 8601 */
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} name @param {Blob} blob */
export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Put a floating element under a control, like a menu, or beside a rectangle that has to stay in view.
 * @param {HTMLElement} element @param {HTMLElement | DOMRect} anchor
 */
export function place(element, anchor) {
  const margin = 8;
  const { offsetWidth: width, offsetHeight: height } = element;
  const menu = anchor instanceof HTMLElement;
  const { left, right, top, bottom } = menu ? anchor.getBoundingClientRect() : anchor;
  const x = menu ? right - width : right + width + margin <= innerWidth ? right : left - width;
  const y = !menu && top - height >= margin ? top - height : bottom + margin;
  element.style.left = `${Math.max(margin, x)}px`;
  element.style.top = `${Math.max(margin, Math.min(y, innerHeight - height - margin))}px`;
}
