"""A project's checks, and the violations of all its rules."""

from typing import Literal

from treegloss.search.checks import Check
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.answers import Keyed
from treegloss.server.platform.web import Api, Body
from treegloss.server.scheme import schemes
from treegloss.server.scheme.rules import checks, counts

api = Api("rules")

SECONDS = 10


class NewCheck(Body):
    pattern: str
    message: str
    severity: Literal["warning", "error"] = "warning"


class NewChecks(Body):
    checks: list[NewCheck]


@api.get("/rules", Permission.VIEW, key="rules")
def list_rules(access: Access, models: Models, cache: Cache) -> list[counts.CountedRule]:
    """Every rule with its pattern, and how often the annotated sentences break it."""
    scheme = schemes.overview(access, models).scheme if access.project.task == "trees" else None
    return counts.counted(access, cache, scheme, SECONDS)


@api.get("/checks", Permission.VIEW, key="checks")
def list_checks(access: Access) -> list[Keyed[Check]]:
    """The rules that are patterns with a message."""
    return list(checks.stored(access.project))


@api.put("/checks", Permission.MANAGE, key="checks")
def replace_checks(access: Access, body: NewChecks) -> list[Keyed[Check]]:
    """Replace all checks."""
    checks.replace_all(access, [Check(**check.model_dump()) for check in body.checks])
    return list_checks(access.renewed())
