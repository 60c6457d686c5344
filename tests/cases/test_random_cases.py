"""Seeded random input for both languages, beyond the cases in the files."""

import json
import random
import subprocess
from pathlib import Path

from treegloss.glosses.notation import parse, resegmented, segmented, with_labels
from treegloss.glosses.sentence import Sentence, Word
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.editing.lock_closure import LockClosure
from treegloss.trees.flaws import flaws

NOTATION = """
import { parse, segmented, withGloss } from "./static/workspace/glosses/model/notation.js";
import { applyStep } from "./static/workspace/glosses/model/steps.js";
const answer = ([bare, text, gloss, cut]) => {
  const word = withGloss({ ...bare, morphemes: parse(text) }, gloss);
  const draft = { sentence: { words: [word] }, blanks: [] };
  const { words } = applyStep(draft, { type: "segment", word: 0, text: cut }, [word]).sentence;
  return [segmented(parse(text)), word, words[0]];
};
"""
STEPS = """
import { generator, randomDraft, randomStep } from "./tests/js/random.js";
import { Refusal } from "./static/workspace/core/state/refusal.js";
import { applyStep } from "./static/workspace/trees/model/steps.js";
const answer = (seed) => {
  const random = generator(seed);
  let draft = randomDraft(random);
  if (seed % 2) draft = applyStep(draft, { type: "confirm", refs: ["n0"] }).draft;
  return Array.from({ length: 12 }).flatMap(() => {
    try {
      const step = randomStep(random, draft);
      return [[step.type, (draft = applyStep(draft, step).draft)]];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return [];
    }
  });
};
"""
ANSWERING = """
import { json } from "node:stream/consumers";
console.log(JSON.stringify((await json(process.stdin)).map(answer)));
"""


def in_the_browser(script, cases):
    command, root = ["node", "--input-type=module", "-e", script + ANSWERING], Path(__file__).parents[2]
    run = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True, cwd=root)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def as_json(word):
    return Sentence((word,)).to_json()["words"][0]


def test_any_notation_is_read_glossed_and_cut_again_alike():
    rng = random.Random(5)
    pieces = [*"ab𝒳á∅-=~<>\\*", "<um>", "\\-", "***", "-a", "-b"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(3000)]
    marks = str.maketrans("ab-=", "XY=-")
    cases = [
        (text, rng.choice([text, text.translate(marks), rng.choice(texts)]), "a" + rng.choice(texts))
        for text in texts
    ]
    answers = in_the_browser(NOTATION, [(as_json(Word("w")), *case) for case in cases])
    for (text, gloss, cut), answer in zip(cases, answers, strict=True):
        word = with_labels(Word("w", parse(text)), gloss)
        expected = [segmented(parse(text)), as_json(word), as_json(resegmented(word, cut))]
        assert answer == expected, (text, gloss, cut)


def test_the_server_finds_no_flaw_in_what_steps_make_and_can_meet_what_they_require():
    required = 0
    for seed, walk in enumerate(in_the_browser(STEPS, list(range(400)))):
        for step, data in walk:
            draft = Draft.from_json(data)
            assert flaws(draft.tree) == [], seed
            if step == "require" and not draft.tree.secondary:  # An edge is never given up unasked.
                required += 1
                LockClosure(draft).constraints()
    assert required > 50
