"""The sentence that the workspace showed, guesses included, from what it logged."""

from treegloss.glosses.notation import parse
from treegloss.glosses.sentence import LABEL_TIERS, Morpheme, Sentence
from treegloss.server.platform import Json


def with_guesses(confirmed: Json, guessed: list[Json]) -> Json:
    """A sentence with logged guesses. One may be out of date, and never hides a confirmed value."""
    sentence = Sentence.from_json(confirmed)
    words = list(sentence.words)
    for cell in sorted(guessed, key=lambda cell: cell["row"] in LABEL_TIERS):
        if cell["word"] >= len(words) or (word := words[cell["word"]]).punctuation:
            continue
        parts, at, row = list(word.morphemes or [Morpheme(word.form)]), cell["part"], cell["row"]
        if row == "morphemes" and not word.morphemes:
            words[cell["word"]] = word._replace(morphemes=parse(cell["value"]), guessed=True)
        elif row in LABEL_TIERS and at < len(parts) and not parts[at].known(row):
            parts[at] = parts[at].labelled(row, cell["value"], guessed=True)
            words[cell["word"]] = word._replace(morphemes=tuple(parts))
    return sentence._replace(words=tuple(words)).to_json(compact=True)
