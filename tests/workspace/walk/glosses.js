// What the probe knows of glosses.

/** The cells' values by their keys, without boundaries and backslashes. */
function cellsOf({ words }, rows) {
  const cells = words.flatMap(({ form, gloss, morphemes, punctuation }, n) => {
    const labels = morphemes.flatMap((part, k) => ["gloss", "pos"].map((row) => [`${n}:${k}:${row}`, part[row]]));
    const cut = morphemes.map((part) => part.form).join("");
    return [[`${n}:0:text`, form], ...(punctuation ? [] : [[`${n}:0:morphemes`, letters(cut)], ...labels, [`${n}:0:gloss`, gloss.replace(/\\([-=~<>\\])/g, "$1")]])];
  });
  return Object.fromEntries(cells.filter(([key, value]) => value && rows.includes(key.split(":")[2])));
}

/** An infix is drawn inside its host. */
const letters = (text) => [...text.replace(/[<>]/g, "")].sort().join("");
const rowsOnScreen = () => all("#row-titles span").map(({ className }) => className.slice(4));

function cellsOnScreen(selector) {
  const cells = {};
  for (const { dataset, textContent } of all(`#grid .rows .cell${selector}`)) cells[dataset.cell] = (cells[dataset.cell] ?? "") + textContent;
  const read = ([key, text]) => [key, key.endsWith("morphemes") ? letters(text) : text];
  return Object.fromEntries(Object.entries(cells).map(read).filter(([, text]) => text));
}

const filled = (selector) => all(selector).map(({ value }) => value.trim()).filter(Boolean);
const linesOnScreen = () => [one("#transcription textarea").value.trim(), ...[".translation", ".note", ".loose"].map((of) => filled(`#lines ${of}`))];
const linesOf = ({ text, words, translations, notes, unaligned }) => [
  text || words.map(({ form }) => form).join(" "),
  translations.map(([, line]) => line),
  notes,
  unaligned.map(([, line]) => line),
];
const normal = (cells) => JSON.parse(JSON.stringify(cells).normalize());

const kind = {
  mayLoseKeys: ["choose"],

  screen: () => ({ guesses: cellsOnScreen(":is(.guess, .doubt)") }),

  /** The line of tags comes and stays. */
  restorable: () => all("#grid .rows > :not(.row-pos)").map((row) => [row.textContent, Boolean(row.querySelector(".guess, .doubt"))]),

  isTyping: ({ typist, lines }) => typist.begun || lines.unsent,

  checkScreen(rule, { editor }) {
    expectSame(rule, normal(cellsOnScreen(":is(.confirmed, .plain)")), normal(cellsOf(editor.draft.sentence, rowsOnScreen())));
  },

  checkStored(rule, sentence, pressedOn) {
    const stored = normal(cellsOf(sentence, rowsOnScreen()));
    const [shown, confirmed] = ["", ":is(.confirmed, .plain)"].map((of) => normal(cellsOnScreen(of)));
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
