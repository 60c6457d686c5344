"""What is known of the participants: their attributes, and what they answered."""

from collections import defaultdict
from collections.abc import Iterator

from treegloss.evaluation.reports.report import Cell, Table
from treegloss.server.experiments.studies import questionnaires
from treegloss.server.experiments.studies.report.record import Record


def attributes(record: Record) -> dict[str, dict[str, str]]:
    """By name and then by person: those that the researcher gave, and the choices made at the start."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    spellings: dict[tuple[str, str], str] = {}  # "Expert" and "expert" are one group.
    for person, one in record.people.items():
        for name, value in (one.attributes or {}).items():
            found[name][person] = spellings.setdefault((name, value.casefold()), value)
        for occasion, question, answer in questionnaires.given(record.design, one):
            if occasion == "start" and question.choices:
                found[question.text][person] = answer
    return found


def tables(record: Record) -> Iterator[Table]:
    design = record.design
    if known := attributes(record):
        rows: list[list[Cell]] = [
            [p, *(values.get(p, "") for values in known.values())] for p in record.people
        ]
        yield Table("participants", "Participants", ["Annotator", *known], rows, is_folded=True)
    if design.questions:
        rows = []
        for person, one in record.people.items():
            for occasion, question, answer in questionnaires.given(design, one):
                round, condition = (
                    design.step(one.number, int(occasion) - 1) if occasion.isdigit() else (0, None)
                )
                when = f"After round {round - design.practice_rounds}" if condition else f"At the {occasion}"
                rows.append([person, when, condition.name if condition else "", question.text, answer])
        header = ["Annotator", "When", "Condition", "Question", "Answer"]
        yield Table("questionnaires", "Questionnaires", header, rows, "" if rows else "No answers yet.", True)
