"""How the words of the sentences in the index are analysed."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache

from more_itertools import sliced
from pydantic_core import from_json, to_json
from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from treegloss.glosses.scheme.consistency import Analysis
from treegloss.glosses.sentence import Morpheme, Word
from treegloss.glosses.spelling import core
from treegloss.server.lexicon import rows
from treegloss.server.lexicon.tables import WordAnalysis
from treegloss.server.platform import Json

MAX_BYTES = 2000
"""A word whose columns have more is left out, because PostgreSQL limits what an index holds."""


@lru_cache(maxsize=2**15)
def _columns(stored: bytes) -> Json | None:
    given = from_json(stored)
    word = Word(**given | {"morphemes": tuple(Morpheme(**one) for one in given["morphemes"])}).confirmed()
    cut, *labels = Analysis.from_word(word)
    found = {"word": core(word.form), "cut": cut, "labels": to_json(labels).decode()}
    return found if cut and not word.punctuation and len(to_json(found)) <= MAX_BYTES else None


def read(analysis: Json) -> list[Json]:
    """The columns for each segmented word of a sentence."""
    found = (_columns(to_json(word)) for word in analysis["words"] if word.get("morphemes"))
    return [one | {"number": number} for number, one in enumerate(found) if one]


def revisions(session: Session, project_id: int) -> set[int]:
    return set(session.scalars(select(WordAnalysis.revision_id).filter_by(project_id=project_id).distinct()))


def add(session: Session, project_id: int, found: Mapping[int, list[Json]]) -> None:
    """Take in what was ``read``, by revision."""
    remove(session, found)
    new = [one | {"revision_id": id, "project_id": project_id} for id, some in found.items() for one in some]
    if new:
        session.connection().execute(insert(WordAnalysis), new)


def remove(session: Session, revision_ids: Collection[int]) -> None:
    for some in sliced(list(revision_ids), rows.BATCH):
        session.connection().execute(delete(WordAnalysis).where(WordAnalysis.revision_id.in_(some)))


def cut_differently(session: Session, project_id: int) -> dict[str, dict[Analysis, int]]:
    """The words that are segmented in several ways, each with the uses of its analyses."""
    word, cut, labels = WordAnalysis.word, WordAnalysis.cut, WordAnalysis.labels
    ours = select(word).filter_by(project_id=project_id).group_by(word)
    several = session.scalars(ours.having(func.count(cut.distinct()) > 1)).all()
    counted = ours.add_columns(cut, labels, func.count()).group_by(cut, labels)
    found: dict[str, dict[Analysis, int]] = defaultdict(dict)
    for form, notation, stored, uses in rows.among(session, counted, word, several):
        found[form][Analysis(notation, *map(tuple, from_json(stored)))] = uses
    return found
