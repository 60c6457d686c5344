/** The names of keys, and their captions. */

import { h } from "../view/dom.js";

const MAC = /Mac|iPhone|iPad/.test(navigator.platform);
/** @type {Record<string, string>} */
const CAPS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Delete: "Del",
  Mod: MAC ? "⌘" : "Ctrl",
};

/**
 * The key as commands name it. Under a non-Latin layout, letters go by their place on the keyboard.
 * @param {KeyboardEvent} event
 */
export function keyName(event) {
  const foreign = /^[\p{L}\p{M}]+$/u.test(event.key) && !/^[a-z]+$/i.test(event.key) && /^Key/.test(event.code);
  const key = foreign ? event.code.slice(3) : event.key === " " ? "Space" : event.key;
  const letter = /^[a-z]$/i.test(key);
  const altGraph = event.getModifierState("AltGraph") || (event.altKey && key.length === 1 && !letter);
  const modifiers = [
    (event.ctrlKey || event.metaKey) && !altGraph && "Mod",
    event.altKey && !altGraph && "Alt",
    event.shiftKey && (letter || key.length > 1) && "Shift",
  ].filter(Boolean);
  return [...modifiers, letter ? key[modifiers.length ? "toUpperCase" : "toLowerCase"]() : key].join("+");
}

/**
 * The key in an editor whose letters are text. Option types accents on a Mac, so Control stands for Alt there.
 * @param {KeyboardEvent} event
 */
export function typistKeyName(event) {
  if (/^Digit/.test(event.code) && keyName(event).startsWith("Mod+")) return `Mod+${event.code.slice(5)}`;
  if (!MAC || !/^Key/.test(event.code)) return keyName(event);
  return event.altKey ? event.key : event.ctrlKey ? keyName(event).replace("Mod", "Alt") : keyName(event);
}

/** Safari ends a composition before it reports the key that ended it. @param {KeyboardEvent} event */
export const composing = (event) => event.isComposing || event.keyCode === 229;

/** @param {string} key */
export const keyCaption = (key) =>
  (MAC ? key.replace(/^Alt(?=\+[A-Z]$)/, "Control") : key)
    .split(/\+(?=.)/)
    .map((part) => CAPS[part] ?? (part.length > 1 ? part : part.toUpperCase()))
    .join("+");

/** @param {string} key */
export const kbd = (key) => h("kbd", {}, keyCaption(key));

/** @param {Element | null} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export const isTextField = (element) => element?.matches("textarea, input:not([type=checkbox])") ?? false;
