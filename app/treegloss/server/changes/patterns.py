"""The patterns that a project keeps. A change cannot tell what a label in one means, so it names them."""

import re
from typing import NamedTuple

from sqlalchemy.orm import Session

from treegloss.search.conditions import TIER
from treegloss.search.quoting import quoted
from treegloss.server.platform import Access, Signal
from treegloss.tiers.declaration import Tier


class KeptPattern(NamedTuple):
    noun: str
    name: str
    text: str
    fields: tuple[str, ...] = ()
    """Where a search looks and what it counts by, which may be the ids of tiers."""

    def names(self, label: str) -> bool:
        """Whether it has a label, alone or as in ``NP-SBJ``."""
        return bool(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", self.text))

    def calls_tier(self, name: str, any_case: bool = False) -> bool:
        """Whether it has ``tier.NAME``, with or without quotes."""
        forms = rf"{re.escape(name)}(?![\w-])|.{re.escape(quoted(name)[1:-1])}[\"”]"
        return bool(re.search(rf"{re.escape(TIER)}(?:{forms})", self.text, re.IGNORECASE * any_case))

    def asks_for(self, tier: Tier) -> bool:
        return tier.id in self.fields or self.calls_tier(tier.name) or self.calls_tier(tier.title, True)


@Signal
def asked_for(session: Session, project_id: int) -> list[KeptPattern]:
    """A change wants to know the patterns that each feature keeps."""
    return []


def kept(access: Access) -> list[KeptPattern]:
    with access.read() as session:
        return [one for found in asked_for(session, access.project.id) for one in found]
