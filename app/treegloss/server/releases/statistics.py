"""How much a release has, by split, document and label. It is counted once, when the release is made."""

from collections import Counter, defaultdict

from pydantic import Field
from sqlalchemy import select

from treegloss.server.platform import Access
from treegloss.server.platform.answers import Answer
from treegloss.server.projects.tasks import Census, task_named
from treegloss.server.releases import releases
from treegloss.server.releases.splits import TITLES
from treegloss.server.releases.tables import BySplit, ReleaseDocument, Split


class Tally:
    def __init__(self) -> None:
        self._parts: dict[int, dict[Split, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self._labels: dict[Split, Counter[tuple[str, str]]] = {split: Counter() for split in TITLES}

    def add(self, document_id: int, split: Split, census: Census) -> None:
        self._parts[document_id][split].update({"sentence": 1} | census.parts)
        self._labels[split].update(census.labels)

    def of_document(self, document_id: int) -> BySplit:
        found = self._parts[document_id]
        return {split: dict(found[split]) for split in TITLES if split in found}

    def totals(self) -> BySplit:
        found: dict[Split, Counter[str]] = defaultdict(Counter)
        for document in self._parts.values():
            for split, counts in document.items():
                found[split].update(counts)
        return {split: dict(found[split]) for split in TITLES if split in found}

    def labels(self) -> dict[str, dict[str, dict[Split, int]]]:
        found: dict[str, dict[str, dict[Split, int]]] = defaultdict(lambda: defaultdict(dict))
        for split, counts in self._labels.items():
            for (tier, label), count in counts.items():
                if label:
                    found[tier][label][split] = count
        return found


class DocumentCounts(Answer):
    name: str
    counts: BySplit

    def total(self, noun: str) -> int:
        return sum(counts.get(noun, 0) for counts in self.counts.values())


class LabelCounts(Answer):
    label: str
    total: int
    counts: dict[Split, int]


class TierCounts(Answer):
    tier: str
    title: str
    labels: list[LabelCounts] = Field(description="The most frequent first")


class Statistics(releases.ReleaseOut):
    documents: list[DocumentCounts]
    tiers: list[TierCounts]

    def nouns(self) -> list[str]:
        """What is counted, as far as the release has any."""
        return [noun for noun in next(iter(self.counts.values()), {}) if self.total(noun)]


def of_release(access: Access, release_id: int) -> Statistics:
    with access.read() as session:
        release = releases.get(session, access, release_id)
        own = select(ReleaseDocument).filter_by(release_id=release.id).order_by(ReleaseDocument.id)
        documents = [DocumentCounts.model_validate(document) for document in session.scalars(own)]
        tiers = []
        for tier, title in task_named(access.project.task).label_tiers.items():
            labels = [
                LabelCounts(label=label, total=sum(counts.values()), counts=counts)
                for label, counts in release.labels.get(tier, {}).items()
            ]
            labels.sort(key=lambda one: (-one.total, one.label))
            tiers += [TierCounts(tier=tier, title=title, labels=labels)] if labels else []
        return Statistics(**dict(releases.describe(session, release)), documents=documents, tiers=tiers)
