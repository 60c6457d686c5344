"""What a feature registers with the site, and how the site hands its routes and jobs what they need."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from typing import Any, NamedTuple

from treegloss.server.platform.permissions import Permission

Services = Mapping[Any, Any]
"""What a route, a job or a chore can ask for, by its type."""


class Kind(NamedTuple):
    """A kind of job."""

    function: str
    """``module:name`` in its feature. It may return a result with a ``message``."""
    lane: str = "quick"
    routine: bool = False
    """Routine work is asked for again and again: one waiting job serves, and a finished one is not kept."""
    turn: str = ""
    """A project's jobs of one lane run one after another if they have the same, and else side by side."""
    can_wait: bool = False
    """Whether only a server's worker runs it, because it goes on for hours and nobody waits for it."""
    title: str = ""
    """What Status calls it, if its name does not say that."""


class Page(NamedTuple):
    """An entry of the menu."""

    section: str
    place: int
    """Among the pages of its section, whichever features they are from."""
    title: str
    endpoint: str
    also: tuple[str, ...] = ()
    """The endpoints that belong to it, although their addresses do not continue its own."""
    task: str | None = None
    needs: Permission | None = None
    """What it is of no use without, although its route lets others in."""


KINDS: dict[str, Kind] = {}
"""By the names under which jobs are stored."""
CHORES: list[str] = []
"""The functions that a worker calls every ten minutes."""
ROUTES: list[str] = []
MENU: list[Page] = []


def register(
    module: str,
    routes: Sequence[str] = ("api", "pages"),
    jobs: Mapping[str, Kind] = {},
    chores: Sequence[str] = (),
    menu: Sequence[Page] = (),
) -> None:
    """Add the feature whose ``feature.py`` is this module, with its ``tables.py``.

    Routes, jobs and chores are named within the feature, and imported only when they are needed.
    """
    package = module.rpartition(".")[0]
    if find_spec(f"{package}.tables"):
        import_module(f"{package}.tables")
    ROUTES.extend(f"{package}.{name}" for name in routes)
    KINDS.update({name: kind._replace(function=f"{package}.{kind.function}") for name, kind in jobs.items()})
    CHORES.extend(f"{package}.{name}" for name in chores)
    MENU.extend(menu)


def supply(function: Callable[..., Any], services: Services, **arguments: Any) -> Any:
    """Call a function with these arguments, and with each service whose type one of its parameters has."""
    wanted = {name: services[type] for name, type in _types(function).items() if type in services}
    return function(**wanted, **arguments)


@cache
def _types(function: Callable[..., Any]) -> dict[str, Any]:
    return {name: parameter.annotation for name, parameter in signature(function).parameters.items()}
