"""The menu: a project's sections, each with its pages, and the pages of the server."""

import math
from itertools import groupby
from typing import NamedTuple

from flask import current_app, g, request, url_for
from flask_login import current_user

from treegloss.server.platform.features import MENU, Page
from treegloss.server.platform.permissions import Permission
from treegloss.server.platform.web import guard


class Link(NamedTuple):
    title: str
    url: str
    is_current: bool


SECTIONS = (
    *("Overview", "Annotate", "Texts", "Sentences", "Search", "Scheme", "Lexicon"),
    *("Review", "Research", "Data", "Manage"),
)
SERVER_SECTIONS = ("Projects", "Accounts", "Status")


def menu() -> dict[str, list[Link]]:
    """The sections that this person may open, and the pages of the current one.

    The readers' pages are a menu of their own, which the others see only while they are on one of those.
    """
    titles = SECTIONS if "access" in g else SERVER_SECTIONS
    pages = [page for title in titles for page in sorted(MENU) if page.section == title and _may_open(page)]
    current = max(filter(_closeness, reversed(pages)), key=_closeness, default=None)
    is_reading = _is_for_readers(current) if current else all(map(_is_for_readers, pages))
    pages = [page for page in pages if _is_for_readers(page) == is_reading]
    sections = {title: list(some) for title, some in groupby(pages, lambda page: page.section)}
    here = sections[current.section] if current else []
    return {
        "sections": [
            Link(title if len(some) > 1 else some[0].title, url_for(some[0].endpoint), some is here)
            for title, some in sections.items()
        ],
        "pages": [Link(page.title, url_for(page.endpoint), page is current) for page in here],
    }


def _needs(page: Page) -> Permission | str | None:
    return page.needs or guard.needs(current_app, page.endpoint)


def _is_for_readers(page: Page) -> bool:
    return _needs(page) is Permission.READ


def _may_open(page: Page) -> bool:
    needed = _needs(page)
    if "access" not in g:
        return needed != Permission.ADMINISTER or current_user.is_admin
    is_allowed = not isinstance(needed, Permission) or g.access.can(needed)
    return is_allowed and page.task in (None, g.access.project.task)


def _closeness(page: Page) -> float:
    """Infinite for the page itself, and otherwise the length of its address, if this one continues that."""
    if request.endpoint in (page.endpoint, *page.also):
        return math.inf
    own = min((rule.rule for rule in current_app.url_map.iter_rules(page.endpoint)), key=len)
    is_root = own.endswith("<int:project_id>")
    return len(own) if not is_root and str(request.url_rule).startswith(f"{own}/") else 0
