"""The questions that participants get: at the start, after each batch, and at the end."""

from collections.abc import Iterator, Sequence

from treegloss.errors import UserError
from treegloss.evaluation.design import Design, Question
from treegloss.server.experiments.tables import Participant

MAX_ANSWER = 2000
SEPARATOR = "|"


def asked(design: Design, occasion: str) -> list[Question]:
    """The questions of an occasion, which is ``start``, ``end``, or the number of a batch."""
    return [one for one in design.questions if one.when == ("batch" if occasion.isdigit() else occasion)]


def due(design: Design, participant: Participant, done: int) -> tuple[str, list[Question]] | None:
    """The first occasion that is unanswered after so many batches, with its questions."""
    is_counted = done > design.practice_rounds * len(design.conditions(0))
    for occasion in ("start", *[str(done)] * is_counted, *["end"] * (done == design.batches)):
        if occasion not in (participant.answers or {}) and (questions := asked(design, occasion)):
            return occasion, questions
    return None


def store(
    participant: Participant, occasion: str, questions: Sequence[Question], answers: Sequence[str]
) -> None:
    if len(answers) != len(questions):
        raise UserError("Give one answer for each question, and an empty one to pass over it.")
    for question, answer in zip(questions, answers, strict=True):
        if answer and question.choices and answer not in question.choices:
            raise UserError(f"“{question.text}” takes one of: {', '.join(question.choices)}.")
        if len(answer) > MAX_ANSWER or "\0" in answer:
            raise UserError(f"An answer is plain text of at most {MAX_ANSWER:,} characters.")
    participant.answers = (participant.answers or {}) | {occasion: [answer.strip() for answer in answers]}


def given(design: Design, participant: Participant) -> Iterator[tuple[str, Question, str]]:
    """A participant's answers, each after its occasion and its question."""
    for occasion, answers in (participant.answers or {}).items():
        for question, answer in zip(asked(design, occasion), answers, strict=False):
            if answer:
                yield occasion, question, answer


def from_lines(text: str, when: str) -> list[dict[str, object]]:
    """The questions in a field of the form.

    >>> from_lines("How hard was it? | easy | hard\\n\\nWhy?", "end")
    [{'text': 'How hard was it?', 'choices': ['easy', 'hard'], 'when': 'end'}, {'text': 'Why?', 'choices': [], 'when': 'end'}]
    """  # noqa: E501
    rows = ([part.strip() for part in line.split(SEPARATOR) if part.strip()] for line in text.splitlines())
    return [{"text": row[0], "choices": list(dict.fromkeys(row[1:])), "when": when} for row in rows if row]
