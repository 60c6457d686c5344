"""A project's checks. This part of its scheme never follows the trees, and glosses have it too."""

from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any

from treegloss.errors import NotFound, UserError
from treegloss.formats.schemes import read_scheme
from treegloss.search import checks
from treegloss.search.checks import Check, Violation
from treegloss.search.conditions import HeadRules
from treegloss.server.changes.patterns import KeptPattern
from treegloss.server.platform import Access, Permission, events
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named


class Broken(UserError):
    """An analysis breaks rules whose severity is "error"."""

    def __init__(self, errors: list[Violation]) -> None:
        more = f" There are {len(errors)} errors in all." if len(errors) > 1 else ""
        super().__init__(f"{errors[0].message}{more}")
        self.detail = {"violations": [error._asdict() for error in errors]}


def stored(project: Project) -> tuple[Check, ...]:
    return checks.from_json((project.scheme or {}).get("checks", ()))


def kept_patterns(project: Project) -> list[KeptPattern]:
    return [KeptPattern("check", one.message, one.pattern) for one in stored(project)]


def key_of(check: Check) -> str:
    """What names a check for as long as nobody changes it."""
    return sha256(repr(tuple(check)).encode()).hexdigest()[:16]


def named(project: Project, key: str) -> Check:
    for check in stored(project):
        if key_of(check) == key:
            return check
    raise NotFound("This check has been changed or removed since you opened the rules.")


def head_rules(project: Project) -> HeadRules | None:
    """The project's head rules, which are read only if a check may ask for heads."""
    is_asked = any("#" in check.pattern for check in stored(project))
    return task_named(project.task).head_rules(project) if is_asked else None


def violations(project: Project, value: Any) -> list[Violation]:
    if not (kept := stored(project)):
        return []
    return checks.violations(kept, tiers.searchable(project), [value], checks.SECONDS)[0]


def refuse_errors(found: Iterable[Violation]) -> None:
    if errors := [violation for violation in found if violation.severity == "error"]:
        raise Broken(errors)


def save(access: Access, key: str, check: Check | None) -> None:
    """Add a check or, given its key, replace or remove it."""

    def changed(project: Project) -> list[Check]:
        found, new = list(stored(project)), [check] if check else []
        at = found.index(named(project, key)) if key else len(found)
        return found[:at] + new + found[at + 1 :]

    _change(access, changed)


def add_from_scheme(access: Access, content: bytes, name: str) -> int:
    """Add the checks of a scheme's file, and tell how many were new."""
    scheme, _ = read_scheme(content, name, task_named(access.project.task).searchable)
    if not scheme.checks:
        raise UserError(f"{name} has no list “checks”.")
    return _change(access, lambda project: [*stored(project), *scheme.checks])


def replace_all(access: Access, new: Iterable[Check]) -> None:
    _change(access, lambda project: new)


def _change(access: Access, changed: Callable[[Project], Iterable[Check]]) -> int:
    """Store what a function makes of the latest checks, and tell how many are new."""
    with access.write(Permission.MANAGE) as session:
        project = session.get_one(Project, access.project.id)
        old, new = stored(project), checks.from_json(check._asdict() for check in changed(project))
        checks.validate(new, task_named(project.task).searchable)
        if new != old:
            rows = {"checks": [check._asdict() for check in new]}
            project.scheme = (project.scheme or {}) | rows
            events.record(session, access, "settings", data={"changed": rows})
    return len(set(new) - set(old))
