import assert from "node:assert/strict";
import { test } from "node:test";
import { likeliest } from "../../static/workspace/glosses/model/choices.js";
import { overlay } from "../../static/workspace/glosses/model/guesses.js";
import { parse } from "../../static/workspace/glosses/model/notation.js";
import { EMPTY, labelled, morpheme, withoutGuesses } from "../../static/workspace/glosses/model/sentence.js";
import { applyStep, movedBlanks, survivors } from "../../static/workspace/glosses/model/steps.js";

const spellings = (length) => (length ? spellings(length - 1).flatMap((s) => [...`abc`].map((c) => s + c)) : [""]);
const subsequences = (text) => [...text].reduce((found, c) => found.flatMap((s) => [s, s + c]), [""]);

test("resegmenting keeps as many morphemes as can be kept in order", () => {
  const all = [1, 2, 3].flatMap(spellings);
  for (const a of all) {
    for (const b of all) {
      const old = [...a].map((form) => morpheme(form));
      const kept = survivors(old, parse([...b].join("-")));
      const places = kept.filter(Boolean).map((part) => old.indexOf(part));
      const common = subsequences(a).filter((s) => subsequences(b).includes(s));
      assert.equal(places.length, Math.max(...common.map((s) => s.length)), `${a} ${b}`);
      assert.ok(places.every((place, n) => n === 0 || place > places[n - 1]));
      assert.ok(kept.every((part, n) => !part || part.form === b[n]));
    }
  }
});

test("after any steps, an old answer changes nothing confirmed and the draft holds no guess", () => {
  const word = { form: "abc", morphemes: [], guessed: false, punctuation: false, gloss: "", pos: "", extra: [] };
  const guess = (text) => ({
    word: { ...word, guessed: true, morphemes: parse(text).map((part) => labelled(part, "gloss", "old", true)) },
    gloss: [],
    pos: [],
    prefixes: [],
    problems: [],
  });
  const steps = [
    { type: "label", part: 0, tier: "gloss", value: "X" },
    { type: "label", part: 0, tier: "gloss", value: "" },
    { type: "label", part: 0, tier: "pos", value: "n" },
    { type: "segment", text: "a-b=c" },
    { type: "segment", text: "a<b>c" },
    { type: "segment", text: "" },
    { type: "gloss", text: "X-Y" },
    { type: "confirm", outdated: null },
    { type: "release" },
  ];
  function walk(draft, depth) {
    for (const text of ["abc", "a-bc"]) {
      const words = overlay(draft, [guess(text)], ["gloss", "pos"]).map((shown) => shown.word);
      assert.deepEqual(withoutGuesses({ ...draft.sentence, words }), draft.sentence);
      if (depth) for (const step of steps) walk(applyStep(draft, { ...step, word: 0 }, words), depth - 1);
    }
  }
  walk({ sentence: { ...EMPTY, words: [word] }, blanks: [] }, 2);
});

test("only a label that the morpheme has had completes by itself", () => {
  const own = Object.entries({ goat: 3, "1SG.ABS": 2, "1SG": 1, going: 0, él: 1, ella: 1, NEG: 0 });
  const taken = (typed) =>
    likeliest(
      own.map(([label, count]) => ({ label, count })),
      typed,
    );
  const typed = ["g", "goi", "goat", "1", "1sg", "1SG", "el", "éll", "", "ne", "neg"];
  assert.deepEqual(typed.map(taken), ["goat", null, null, "1SG.ABS", "1SG", null, "él", null, null, null, "NEG"]);
});

test("a cell that was emptied on purpose stays so when its word is cut again, respelled or moved", () => {
  const word = (text) => ({ form: text.replaceAll("-", ""), morphemes: parse(text), gloss: "" });
  const sentence = (text) => ({ ...EMPTY, words: text.split(" ").map(word) });
  const draft = { sentence: sentence("o ev-ler"), blanks: ["1:1:gloss"] };
  assert.deepEqual(applyStep(draft, { type: "segment", word: 1, text: "e-v-ler" }, draft.sentence.words).blanks, ["1:2:gloss"]);
  const respelled = sentence("bir o ev-ler");
  respelled.words[2].form = "évler";
  assert.deepEqual([movedBlanks(draft, respelled), movedBlanks(draft, sentence("o"))], [["2:1:gloss"], []]);
});
