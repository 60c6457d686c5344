"""A glossing project as the source of a treebank's sentences. Its glosses become an upload like any other."""

from collections import Counter
from collections.abc import Iterator, Sequence

from more_itertools import sliced
from sqlalchemy import select

from treegloss.errors import NotFound, UserError
from treegloss.formats import GLOSSES, TREES, jsonl, over_glosses
from treegloss.formats.io import packs
from treegloss.server.corpus.tables import CONFIDENTIAL, Item
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.projects import projects, tiers
from treegloss.server.transfer import exports, uploads
from treegloss.server.transfer.exports import selections
from treegloss.server.transfer.exports.selections import ExportRow, Selection
from treegloss.server.transfer.exports.sources import BATCH, Corpus
from treegloss.server.transfer.imports import inherited
from treegloss.server.transfer.tables import Upload


def offered(access: Access) -> list[Access]:
    """The glossing projects whose data this manager of a treebank may download."""
    access.require(Permission.MANAGE)
    others = projects.open_to(access.db, access.actor) if access.project.task == TREES else ()
    return [
        other
        for other in others
        if other.project.task == GLOSSES and other.can(Permission.EXPORT) and not other.is_closed
    ]


def take(access: Access, cache: Cache, project_id: int) -> Upload:
    """Keep a copy of what is accepted there, a file for each text, to be imported or to update from.

    A sentence that people are glossing blind is left out, since they may be members of the treebank.
    """
    if not (other := next((one for one in offered(access) if one.project.id == project_id), None)):
        raise NotFound("There is no such glossing project whose data you may download into this project.")
    entries = selections.entries(other, Selection()) if selections.counts(other, Selection())["all"] else []
    with other.read() as session:
        corpus = Corpus(session, project_id)
        blind = set(
            session.scalars(
                select(Item.id).filter_by(project_id=project_id).where(Item.status.in_(CONFIDENTIAL))
            )
        )
    if not (entries := [entry for entry in entries if entry.item_id not in blind]):
        raise UserError(f"{other.project.name} has no accepted sentence to take. Accept some there first.")
    inherited.follow(access, other)
    files, used = [], Counter[str]()
    for stem, rows in exports.by_document(corpus, entries):
        used[stem.casefold()] += 1
        number = f" ({used[stem.casefold()]})" * (used[stem.casefold()] > 1)
        files.append((f"Glosses of {stem}{number}", _lines(other, corpus, rows)))
    with cache.file() as file:
        file.writelines(packs.zipped(files))
        file.seek(0)
        return uploads.add(access, file, other.project.name)


def _lines(access: Access, corpus: Corpus, entries: Sequence[ExportRow]) -> Iterator[str]:
    header = {over_glosses.DECLARED: [tier._asdict() for tier in tiers.declared(access.project)]}
    for number, batch in enumerate(sliced(entries, BATCH)):
        with access.read() as session:
            found = corpus.analyses(session, batch)
        named = [found[entry.item_id][0] | {"id": entry.name} for entry in batch if entry.item_id in found]
        yield from jsonl.write(named, {} if number else header, dict)
