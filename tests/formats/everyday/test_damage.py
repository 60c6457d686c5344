from contextlib import suppress
from random import Random

import pytest
from tests.formats.everyday import test_interlinear_lines, test_latex_examples, test_timed, test_word_rows
from tests.formats.everyday.test_square_brackets import PAPER
from tests.support.damage import damaged
from tests.support.interlinear import edited
from tests.support.own_files import opened

from treegloss.formats import GLOSSES, FormatError, Reading, render
from treegloss.formats.verbatim.revising import revised
from treegloss.formats.writing import Writer

FILES = [
    ("latex-examples", test_latex_examples.PAPER),
    ("latex-examples", test_latex_examples.EXPEX + test_latex_examples.LINGUEX),
    ("interlinear", test_interlinear_lines.HANDOUT),
    ("words-csv", test_word_rows.TABLES["ids"]),
    ("words-csv", test_word_rows.TABLES["morphemes of words"]),
    ("gloss-vtt", test_timed.VTT),
    ("textgrid", render(opened(test_interlinear_lines.HANDOUT, "interlinear")[0], "textgrid").text),
    ("latex-trees", PAPER),
]


@pytest.mark.parametrize(("format", "text"), FILES, ids=[format for format, _ in FILES])
def test_a_damaged_file_gives_a_clear_error_or_sentences_that_can_be_put_back(format, text):
    random, written = Random(0), 0
    for number in range(12):
        with suppress(FormatError):
            reading = Reading(damaged(text.encode(), random), "file", format, None)
            values = [edited(one, number) if reading.kind == GLOSSES else one for one in reading]
            wanted = values[number % 2 :]
            if wanted and (made := revised(reading.original("file"), wanted, Writer(reading.format))):
                written += 1
                assert len(
                    list(Reading(made.data, "copy", format, None, reading.original("file").roles))
                ) == len(wanted)
    assert written
