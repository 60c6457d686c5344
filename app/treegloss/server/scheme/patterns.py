"""The patterns that a project keeps. A renaming cannot tell what a label in one means, so it names them."""

import re
from typing import NamedTuple

from sqlalchemy.orm import Session

from treegloss.server.platform import Access, Signal
from treegloss.server.scheme.rules import checks


class KeptPattern(NamedTuple):
    noun: str
    name: str
    text: str

    def names(self, label: str) -> bool:
        """Whether it has a label, alone or as in ``NP-SBJ``."""
        return bool(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", self.text))


@Signal
def kept_elsewhere(session: Session, project_id: int) -> list[KeptPattern]:
    """The patterns that higher features keep are asked for."""
    return []


def of_checks(access: Access) -> list[KeptPattern]:
    return [KeptPattern("check", one.message, one.pattern) for one in checks.stored(access.project)]


def kept(access: Access) -> list[KeptPattern]:
    """All of them, for a manager."""
    from treegloss.server.rewriting import saved  # Every command imports this module.

    rules = [KeptPattern("saved rule", one.name, one.rules) for one in saved.listed(access)]
    with access.read() as session:
        others = [one for some in kept_elsewhere(session, access.project.id) for one in some]
    return [*of_checks(access), *rules, *others]
