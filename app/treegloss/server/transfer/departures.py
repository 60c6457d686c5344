"""The moments at which a project's sentences left in a download or an archive.

A file that comes back was made from the corpus as it stood at one of them, or from its first files.
"""

import logging
from datetime import datetime
from typing import NamedTuple

from sqlalchemy.orm import Session

from treegloss.server.platform import Access, resources
from treegloss.server.platform.database import outages

log = logging.getLogger(__name__)

NAME = "departures"
KEPT = 1000


class Departure(NamedTuple):
    time: float
    """In seconds since 1970."""
    is_archive: bool
    hides_guesses: bool = False
    """Whether the file had guesses that its format cannot mark."""


def listed(session: Session, project_id: int) -> list[Departure]:
    """The earliest first."""
    return sorted(Departure(*one) for one in resources.get(session, project_id, NAME) or ())


def record(access: Access, moment: datetime, is_archive: bool = False, hides_guesses: bool = False) -> None:
    """Note a moment just before the sentences were read. A full disk must not keep them from leaving."""
    new = Departure(moment.timestamp(), is_archive, hides_guesses)
    try:
        with access.write() as session:
            found = [*(one for one in listed(session, access.project.id) if one != new), new]
            resources.put(session, access.project.id, NAME, [list(one) for one in found[-KEPT:]])
    except Exception as error:
        if not outages.describe(error):
            raise
        log.warning("A download of project %s could not be noted: %s", access.project.id, error)
