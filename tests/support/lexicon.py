"""Looking at a project's entries, and holding them to its sentences."""

from collections import Counter

from sqlalchemy import select

from treegloss.glosses.lexicon.linking import Linker, homographs
from treegloss.glosses.lexicon.usage import usages_in
from treegloss.glosses.notation import segmented
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.spelling import core
from treegloss.server.corpus import queries
from treegloss.server.lexicon import entries
from treegloss.server.lexicon.tables import UsageRow, WordAnalysis, usage_from


def name(entry):
    return f"{entry.marked}{entry.homograph or ''}"


def listed(site, project_id):
    with site.db.read() as session:
        return entries.listed(session, project_id)


def ids(site, project_id):
    return {name(entry): id for id, entry in listed(site, project_id).items()}


def glosses(site, project_id):
    """Each entry's glosses, by its headword with marks and number."""
    check(site, project_id)
    return {name(one): [sense.gloss for sense in one.senses] for one in listed(site, project_id).values()}


def check(site, project_id):
    """The index has just the morphemes that everybody may see, each under an entry that it suits."""
    with site.db.read() as session:
        known = [Sentence.from_json(row[2]) for row in session.execute(queries.accepted(project_id))]
        rows = session.scalars(select(UsageRow).filter_by(project_id=project_id)).all()
        words = select(WordAnalysis.word, WordAnalysis.cut).filter_by(project_id=project_id)
        analysed = Counter(map(tuple, session.execute(words)))
        found, written = entries.listed(session, project_id), entries.written(session, project_id)
    assert {usage_from(row.value): row.uses for row in rows} == Counter(
        usage for sentence in known for *_, usage in usages_in(sentence)
    )
    assert analysed == Counter(
        (core(word.form), segmented(word.morphemes)) for one in known for word in one.words if word.morphemes
    )
    for row in rows:
        assert Linker({0: found[row.entry_id]}).link(usage_from(row.value)), (row.value, found[row.entry_id])
    assert found.keys() == written.keys() | {row.entry_id for row in rows}
    taken = Counter((homographs(entry), entry.homograph or 1) for entry in found.values())
    assert all(
        taken[homographs(one), one.homograph or 1] == 1 for id, one in found.items() if id not in written
    )
