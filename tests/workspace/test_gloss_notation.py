"""The page reads and writes glosses as the server does."""

import json
import random
import subprocess
from pathlib import Path

from treegloss.glosses.notation import parse, segmented, with_labels
from treegloss.glosses.sentence import Sentence, Word

MODULE = Path(__file__).parents[2] / "static/workspace/glosses/model/notation.js"
SCRIPT = """
import { json } from "node:stream/consumers";
const { parse, segmented, withGloss } = await import(process.argv[1]);
const answers = (await json(process.stdin)).map(([word, text, gloss]) =>
    [segmented(parse(text)), withGloss({ ...word, morphemes: parse(text) }, gloss)]);
console.log(JSON.stringify(answers));
"""


def as_json(word):
    return Sentence((word,)).to_json()["words"][0]


def test_notation_agrees_with_the_server():
    rng = random.Random(5)
    pieces = [*"ab𝒳á∅-=~<>\\", "<um>", "\\-"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(3000)]
    marks = str.maketrans("ab-=", "XY=-")
    cases = [(text, rng.choice([text, text.translate(marks), rng.choice(texts)])) for text in texts]
    given = json.dumps([(as_json(Word("w")), *case) for case in cases])
    command = ["node", "--input-type=module", "-e", SCRIPT, MODULE.as_uri()]
    answers = json.loads(
        subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout
    )
    for (text, gloss), answer in zip(cases, answers, strict=True):
        assert answer == [segmented(parse(text)), as_json(with_labels(Word("w", parse(text)), gloss))], (
            text,
            gloss,
        )
