/**
 * The search of a published site. It ignores case, accents and kinds of apostrophe, as the server's does.
 *
 * The address keeps what is sought, so that Back returns to the hits: `#search:q=text`, or `#search:e12` for the
 * sentences of an entry.
 */

(() => {
  "use strict";

  /**
   * @typedef {[address: string, text: string, source: string, lines: string[], entries: number[], shown: number]} Item
   * A sentence or an entry. Its first `shown` lines always stand in a hit, and the others where they match.
   */
  /** @type {{entries: Item[], sentences: Item[]}} */
  const index = Reflect.get(window, "searchIndex");
  const section = /** @type {HTMLElement} */ (document.getElementById("search"));
  const [field, whole] = section.querySelectorAll("input");
  const status = /** @type {HTMLElement} */ (section.querySelector("[role=status]"));
  const hits = /** @type {HTMLElement} */ (document.getElementById("hits"));
  const isSingle = document.body.matches(".single");
  const AT_A_TIME = 50;
  /** Accents and vowel points, but not the vowel signs of Indic scripts, which are letters to their readers. */
  const ACCENTS = /[\u0300-\u036f\u0483-\u0487\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670\u1ab0-\u1aff\u1dc0-\u1dff]/g;

  /** @param {string} text */
  const folded = (text) =>
    text.replace(/[’ʼ‘ʻꞌ`´′]/g, "'").toUpperCase().toLowerCase().normalize("NFD").replace(ACCENTS, "").replaceAll("ς", "σ");

  /** @type {Map<Item, string>} */
  const foldedItems = new Map();

  /** @param {Item} item */
  function searched(item) {
    if (!foldedItems.has(item)) foldedItems.set(item, folded([item[1], ...item[3]].join("\n")));
    return foldedItems.get(item) ?? "";
  }

  /** @param {string} tag @param {object} properties @param {(Node | string)[]} children */
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  /** A text with its matches marked. @param {string} text @param {RegExp | null} pattern */
  function marked(text, pattern) {
    if (!pattern) return [text];
    /** Where each character of the folded text begins in the text. @type {number[]} */
    const starts = [];
    let plain = "";
    for (const { 0: letter, index: at } of text.matchAll(/./gsu)) {
      plain += folded(letter);
      while (starts.length < plain.length) starts.push(at);
    }
    /** @type {(Node | string)[]} */
    const pieces = [];
    let done = 0;
    for (const match of plain.matchAll(pattern)) {
      const [start, end] = [Math.max(starts[match.index], done), starts[match.index + match[0].length] ?? text.length];
      pieces.push(text.slice(done, start), element("mark", {}, text.slice(start, end)));
      done = end;
    }
    return [...pieces, text.slice(done)];
  }

  /** @param {Item} item @param {RegExp | null} pattern */
  function hit([address, text, source, lines, , shown], pattern) {
    const matches = (/** @type {string} */ line) => pattern && folded(line).search(pattern) >= 0;
    const usual = lines.slice(0, shown);
    const further = [text, ...usual].some(matches) ? [] : lines.filter(matches);
    const line = (/** @type {string} */ one, /** @type {string} */ className) =>
      element("span", { className }, element("bdi", {}, ...marked(one, pattern)));
    const parts = [line(text, "form"), ...[...usual, ...further].filter(Boolean).map((one) => line(one, ""))];
    return element("li", {}, element("a", { href: address }, ...parts, element("small", {}, element("bdi", {}, source))));
  }

  /** @param {string} title @param {Item[]} items @param {RegExp | null} pattern @param {number} first */
  function list(title, items, pattern, first) {
    if (!items.length) return [];
    const shown = element("ol", {});
    const more = element("button", { type: "button", onclick: () => add(AT_A_TIME) }, "Show more");
    /** @param {number} count */
    function add(count) {
      const start = shown.children.length;
      shown.append(...items.slice(start, start + count).map((item) => hit(item, pattern)));
      more.hidden = shown.children.length === items.length;
    }
    add(first);
    return [element("h2", {}, title), shown, more];
  }

  /** @param {Item[]} entries @param {Item[]} sentences @param {RegExp | null} pattern */
  function show(entries, sentences, pattern) {
    const counts = [
      entries.length && `${entries.length.toLocaleString("en")} ${entries.length === 1 ? "entry" : "entries"}`,
      sentences.length && `${sentences.length.toLocaleString("en")} sentence${sentences.length === 1 ? "" : "s"}`,
    ];
    status.textContent = counts.filter(Boolean).join(" and ") || "Nothing was found.";
    const first = sentences.length ? 5 : AT_A_TIME;
    hits.replaceChildren(...list("Entries", entries, pattern, first), ...list("Sentences", sentences, pattern, AT_A_TIME));
  }

  function search() {
    const sought = folded(field.value).trim();
    if (!sought) {
      status.textContent = "Case and accents do not matter.";
      return hits.replaceChildren();
    }
    const literal = sought.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, " +");
    const word = new RegExp(`(?<![\\p{L}\\p{M}])${literal}(?![\\p{L}\\p{M}])`, "gu");
    const pattern = whole.checked ? word : new RegExp(literal, "gu");
    const found = (/** @type {Item[]} */ items) => items.filter((item) => searched(item).search(pattern) >= 0);
    // Headwords come first, and then the entries that have it as a whole word.
    const rank = (/** @type {Item} */ item) => Math.min(searched(item).search(word) >>> 0, 2 ** 20);
    show(found(index.entries).sort((a, b) => rank(a) - rank(b)), found(index.sentences), pattern);
  }

  const address = () => `#search:${new URLSearchParams({ q: field.value, ...(whole.checked && { whole: "1" }) })}`;

  function follow() {
    const asked = location.hash.match(/^#search:(.*)/)?.[1];
    const entry = asked?.match(/^e(\d+)$/);
    if (entry && index.entries[Number(entry[1])]) {
      const number = Number(entry[1]);
      field.value = "";
      show([index.entries[number]], index.sentences.filter((item) => item[4].includes(number)), null);
    } else if (asked !== undefined || !hits.children.length) {
      const parameters = new URLSearchParams(asked);
      [field.value, whole.checked] = [parameters.get("q") ?? "", parameters.has("whole")];
      search();
    }
    if (asked !== undefined && isSingle) section.scrollIntoView();
    if (location.hash === "#search" || (!location.hash && !isSingle)) field.focus();
  }

  section.addEventListener("input", () => {
    history.replaceState(null, "", address());
    search();
  });
  section.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", follow);
  follow();
})();
