"""The attributes of each morpheme of a sentence, and the contexts that the models make of them."""

from functools import lru_cache

import numpy as np

from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.scorer import Template, hashed
from treegloss.glosses.notation import parse
from treegloss.glosses.spelling import core, folded, uncapitalised
from treegloss.numerics.kernels import Array

(
    LABEL, GLOSS, ENDING, CUE, FORM, WORD, SURFACE, PLACE, LEFT, RIGHT, STEM, SHAPE,
    START_1, START_2, START_3, START_4, END_1, END_2, END_3, END_4, FIRST, LAST,
    MARK, WORD_BEFORE, WORD_AFTER, STEM_BEFORE, STEM_2_BEFORE, STEM_AFTER, LAST_BEFORE, LAST_AFTER,
    COUNTERPART, COUNTERPART_END, ONE_BEFORE, ONE_AFTER, TWO_BEFORE, ITS_MARK, CLAUSE_START, CLAUSE_END,
    NEXT_CLAUSE, COLUMNS,
) = range(40)  # fmt: skip
"""Columns of the attributes. LEFT and RIGHT are the neighbours within the word, STEM, FIRST and LAST are its
morphemes, and MARK is the punctuation after it. BEFORE and AFTER speak of the neighbouring words. Where the
translation has the gloss, ENDING is how it ends there, and CUE is the word before it.
From COUNTERPART on, they speak of the translation's word that stands for the morpheme's word."""

_EDGE = hashed(" ")


def _shape(form: str) -> str:
    return f"{form[:1].isupper()} {any(map(str.isdigit, form))} {form.isalnum()}"


@lru_cache(maxsize=2**15)
def _within(word: str, segmentation: str) -> Array:
    morphemes = parse(segmentation)
    forms = [" ", *(m.form for m in morphemes), " "]
    stem = max(range(len(morphemes)), key=lambda n: len(morphemes[n].form))
    rows = []
    for n, (form, _, _, boundary, *_) in enumerate(morphemes):
        place = f"{boundary} {max(-2, min(2, n - stem))} {n == len(morphemes) - 1}"
        texts = [
            form,
            uncapitalised(segmentation),
            folded(word),
            place,
            forms[n],
            forms[n + 2],
            forms[stem + 1],
        ]
        texts += [_shape(form) + str(word[:1].isupper()), *(form[:k] for k in range(1, 5))]
        texts += [*(form[-k:] for k in range(1, 5)), forms[1], forms[-2]]
        rows.append([0] * FORM + [*map(hashed, texts)] + [0] * (COLUMNS - MARK))
    return np.array(rows, np.int64)


def marks_after(example: TrainingExample) -> list[str]:
    """For each token, the punctuation that follows it, whether that clings to it or stands apart."""
    marks, following = [], "\n"
    for token in reversed(example.tokens):
        word = core(token.form)
        marks.append(token.form.rpartition(word)[2][:1] or following)
        following = token.form[:1] if token.segmentation is None else ""
    return marks[::-1]


def attributes(example: TrainingExample) -> Array:
    """A row for each morpheme, of which there must be one. Copy it to fill the columns of the models."""
    if example.attributes is not None:
        return example.attributes
    words = [
        (_within(core(token.form), token.segmentation), hashed(mark))
        for token, mark in zip(example.tokens, marks_after(example), strict=True)
        if token.segmentation
    ]
    edge = [(_EDGE,) * 3]
    own = (
        edge * 2 + [(rows.item(0, WORD), rows.item(0, STEM), rows.item(-1, FORM)) for rows, _ in words] + edge
    )
    around = [
        (mark, before[0], after[0], before[1], second[1], after[1], before[2], after[2])
        for (_, mark), second, before, after in zip(words, own, own[1:], own[3:], strict=False)
    ]
    table = np.concatenate([rows for rows, _ in words])
    table[:, MARK:COUNTERPART] = np.array(around, np.int64).repeat([len(rows) for rows, _ in words], axis=0)
    example.attributes = table
    return table


def templates(*specifications: tuple[int | tuple[int, int], ...]) -> list[Template]:
    """Templates, each from parts: a column of the item itself, or a column and a neighbour's offset."""
    return [
        tuple(part if isinstance(part, tuple) else (part, 0) for part in parts) for parts in specifications
    ]


PREVIOUS, NEXT = (LABEL, -1), (LABEL, 1)

GLOSS_COUNTED = templates(
    (), (PLACE,), (RIGHT, PLACE), (LEFT, PLACE), (PREVIOUS,), (FORM,),
    (FORM, WORD), (FORM, SURFACE), (FORM, LEFT), (FORM, RIGHT),
    (FORM, PREVIOUS), (FORM, WORD_BEFORE), (FORM, WORD_AFTER),
)  # fmt: skip
GLOSS_TEMPLATES = GLOSS_COUNTED + templates(
    (NEXT,), (FORM, NEXT), (FORM, PLACE), (FORM, MARK, RIGHT), (MARK, PLACE), (FORM, SHAPE), (STEM,),
    (FORM, (FORM, -2)), (FORM, (FORM, 2)), ((LABEL, -2),), (PREVIOUS, (LABEL, -2)), (FORM, LEFT, RIGHT),
    (STEM_BEFORE,), (STEM_2_BEFORE,), (STEM_AFTER,), (FORM, LAST_BEFORE), (FORM, LAST_AFTER),
    (END_2, PLACE), (START_2, PLACE), (FORM, FIRST), (FORM, LAST),
    *((column,) for column in range(COUNTERPART, COLUMNS)),
)  # fmt: skip

TAG_COUNTED = templates(
    (), (PLACE,), (RIGHT, PLACE), (LEFT, PLACE), (PREVIOUS,), (FORM,),
    (GLOSS,), (FORM, GLOSS), (FORM, GLOSS, WORD),
)  # fmt: skip
TAG_TEMPLATES = TAG_COUNTED + templates(
    (NEXT,), (FORM, PREVIOUS), (FORM, NEXT), (PREVIOUS, (LABEL, -2)), ((FORM, -1),), ((FORM, 1),),
    ((GLOSS, -1),), ((GLOSS, 1),), (SHAPE,), (END_1,), (END_2,), (END_3,), (START_2,),
    (ENDING,), (CUE,),
)  # fmt: skip

MAXENT_TEMPLATES = templates(
    (), (FORM,), ((FORM, -1),), ((FORM, -2),), ((FORM, 1),), ((FORM, 2),), (SHAPE,),
    *((column,) for column in range(START_1, END_4 + 1)),
)  # fmt: skip
"""The morpheme, two on either side, and Ratnaparkhi's features of its spelling."""
