"""The patterns that a project keeps. A renaming cannot tell what a label in one means, so it names them."""

import re
from typing import NamedTuple

from sqlalchemy.orm import Session

from treegloss.server.platform import Signal


class KeptPattern(NamedTuple):
    noun: str
    name: str
    text: str

    def names(self, label: str) -> bool:
        """Whether it has a label, alone or as in ``NP-SBJ``."""
        return bool(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", self.text))


@Signal
def asked_for(session: Session, project_id: int) -> list[KeptPattern]:
    """A change wants to know the patterns that each feature keeps."""
    return []
