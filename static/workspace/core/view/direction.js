/** Whether most letters are of a script that runs right to left. @param {string[]} words */
export function isRightToLeft(words) {
  const letters = words.join("").match(/\p{L}/gu) ?? [];
  const scripts = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
  return letters.filter((letter) => scripts.test(letter)).length * 2 > letters.length;
}

/** @param {string[]} words */
export const direction = (words) => (isRightToLeft(words) ? "rtl" : "ltr");
