// What the probe knows of glosses.

const rowOf = (key) => key.replace(/^\d+:\d+:/, "");
const onTiers = (start, pairs) => Object.entries(Object.groupBy(pairs, ([name]) => name)).map(([name, own]) => [start + name, own.map(([, value]) => value).join(" | ")]);

/** The cells' values by their keys, without boundaries and backslashes. */
function cellsOf({ words }, rows) {
  const cells = words.flatMap(({ form, gloss, pos, extra, morphemes, punctuation }, n) => {
    const labels = morphemes.flatMap((part, k) => [...["gloss", "pos"].map((row) => [`${n}:${k}:${row}`, part[row]]), ...onTiers(`${n}:${k}:morpheme:`, part.extra)]);
    const cut = morphemes.map((part) => part.form).join("");
    return [[`${n}:0:text`, form], ...onTiers(`${n}:0:word:`, [...extra, ["_pos", pos]]), ...(punctuation ? [] : [[`${n}:0:morphemes`, letters(cut)], ...labels, [`${n}:0:gloss`, gloss.replace(/\\([-=~<>\\])/g, "$1")]])];
  });
  return Object.fromEntries(cells.filter(([key, value]) => value && rows.includes(rowOf(key))));
}

/** An infix is drawn inside its host. */
const letters = (text) => [...text.replace(/[<>]/g, "")].sort().join("");
const rowsOnScreen = () => all("#row-titles > :first-child > span").map(({ dataset }) => dataset.row);

function cellsOnScreen(selector) {
  const cells = {};
  for (const { dataset, textContent } of all(`#grid .rows .cell${selector}`)) cells[dataset.cell] = (cells[dataset.cell] ?? "") + textContent;
  const read = ([key, text]) => [key, rowOf(key) === "morphemes" ? letters(text) : text];
  return Object.fromEntries(Object.entries(cells).map(read).filter(([, text]) => text));
}

const filled = (selector, within) => all(selector, within).map(({ value }) => value.trim()).filter(Boolean);
const linesShown = () => all("#lines [data-tier^=sentence]").map((line) => [line.dataset.tier.replace("sentence:", ""), line]);
const linesOnScreen = () => [
  one("#transcription textarea").value.trim(),
  filled("#lines .loose"),
  ...linesShown().map(([, line]) => filled("textarea, select", line)),
];
function linesOf({ text, words, translations, notes, tiers, meta, unaligned }) {
  const named = translations.map(([language, line]) => [language ? `translation-${language}` : "translation", line]);
  const pairs = [...named, ...notes.map((note) => ["note", note]), ...tiers, ...meta];
  const values = linesShown().map(([shown]) => pairs.filter(([name]) => name === shown).map(([, value]) => value));
  return [text || words.map(({ form }) => form).join(" "), unaligned.map(([, line]) => line), ...values];
}
const GIVEN = ":is(.confirmed, .stale, .plain)";
const normal = (cells) => JSON.parse(JSON.stringify(cells).normalize());

const kind = {
  mayLoseKeys: ["choose"],

  screen: () => ({ guesses: cellsOnScreen(":is(.guess, .doubt)") }),

  /** The other lines come and go. */
  restorable: () =>
    ["text", "morphemes", "gloss"].flatMap((name) => all(`#grid .rows > .row-${name}`)).map((row) => [row.textContent, Boolean(row.querySelector(".guess, .doubt"))]),

  isTyping: ({ typist, lines }) => typist.begun || lines.unsent,

  checkScreen(rule, { editor }) {
    expectSame(rule, normal(cellsOnScreen(GIVEN)), normal(cellsOf(editor.draft.sentence, rowsOnScreen())));
  },

  checkStored(rule, sentence, pressedOn) {
    const stored = normal(cellsOf(sentence, rowsOnScreen()));
    const [shown, confirmed] = ["", GIVEN].map((of) => normal(cellsOnScreen(of)));
    // A word that nobody has cut or labelled is stored without morphemes.
    for (const key in shown) if (key.endsWith("morphemes") && !stored[key] && !confirmed[key]) delete shown[key];
    if (json(stored) !== json(confirmed)) expectSame(rule, stored, shown);
    for (const [key, value] of Object.entries(normal(pressedOn?.guesses ?? {}))) if (stored[key]) expectSame(rule, stored[key], value);
    expectSame(rule, linesOf(sentence), linesOnScreen());
    if (one("#cursor.begun")) fault(rule, "A cell is still being typed in.");
  },

  checkOpened() {},

  /** A cut that has been undone does not stay as a guess. */
  checkUndone(rule, before, { sentence }) {
    sentence.words.forEach(({ morphemes }, n) => {
      const cut = before.sentence.words[n]?.morphemes ?? [];
      const wasGuessed = probe.workspace.editor.view.sentence.words[n]?.guessed;
      const isCut = all(`[data-cell="${n}:0:morphemes"]`).length > 1;
      if (!morphemes.length && cut.length > 1 && !wasGuessed && isCut) fault(rule, `Word ${n} is still cut.`);
    });
  },

  /** A step on one word leaves the others and the lines alone, and the draft never holds a guess. */
  checkStep({ before, draft: { sentence }, step }) {
    if (/guessed":true/.test(json(sentence))) fault("The draft holds no guess", json(sentence));
    const rest = ({ words, ...lines }) => (step.type === "lines" ? words : [lines, words.with(step.word, null)]);
    if (!/transcribe|respell|align|take/.test(step.type)) expectSame("A step changes nothing else", rest(sentence), rest(before.sentence));
  },

  unmet({ editor }) {
    const from = one(".unentered *, #transcription :focus") ? 1 : 0;
    return { lines: json(linesOnScreen().slice(from)) !== json(linesOf(editor.draft.sentence).slice(from)), concordance: one("#sidebar:not([hidden]) .concordance[aria-busy]") };
  },

  facts: ({ typist, editor, lines }) => ({
    cursor: typist.cell,
    typing: typist.begun,
    unentered: lines.unsent,
    words: editor.cells.words,
    rows: editor.cells.rows,
  }),
};
