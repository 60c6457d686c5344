"""Sentences that a search or the lexicon has found, as examples to be copied into a paper."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel, Field, RootModel

from treegloss.errors import NotFound
from treegloss.formats.citation import Citation, cited
from treegloss.formats.glosses.examples import Example, together
from treegloss.server.corpus.lifecycle import copies
from treegloss.server.corpus.search import finding, segments
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Access
from treegloss.server.platform.answers import Keyed
from treegloss.server.projects.tasks import task_named

GONE = "A sentence is no longer there to be copied. Load the page again."


class Copied(BaseModel):
    items: str = Field(pattern=r"^[0-9]{1,9}(,[0-9]{1,9}){0,99}$", description="Up to 100 ids, with commas")

    @property
    def ids(self) -> list[int]:
        return list(dict.fromkeys(map(int, self.items.split(","))))


class WrittenExample(RootModel[Keyed[Example]]):
    """Sentences as examples for a paper, in each notation."""


def copied(access: Access, item_ids: Sequence[int]) -> WrittenExample:
    """The analyses that a search shows this person of these sentences, in reading order."""
    task, found = task_named(access.project.task), []
    with access.read() as session:
        keys = finding.searched_keys(session, access, Item.id.in_(item_ids)).tolist()
        stored = dict(segments.stored(session, keys))
        sentences = {key: copies.original(session, one.item) for key, one in stored.items()}
    if set(item_ids) - {sentence.id for sentence in sentences.values()}:
        raise NotFound(GONE)
    for key in keys:
        sentence, value = sentences[key], task.value(stored[key].analysis)
        remark = "a version, to be adjudicated" if stored[key].item is not sentence else "not finished"
        remark = "" if sentence.is_accepted else remark
        found.append((value, cited(value.meta, sentence.name, sentence.document.name, remark)))
    return written(access, found)


def written(access: Access, analyses: Iterable[tuple[Any, Citation]]) -> WrittenExample:
    """Analyses as examples, no two of which have one label."""
    task, found, seen = task_named(access.project.task), [], Counter[str]()
    for value, citation in analyses:
        seen[citation.label] += 1
        if (count := seen[citation.label]) > 1:
            citation = citation._replace(label=f"{citation.label}.{count}")
        found.append(task.example(access.project, value, citation))
    return WrittenExample(together(found))
