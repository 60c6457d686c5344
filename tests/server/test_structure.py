"""The rules of the server's layout that import-linter cannot check."""

import ast
import pkgutil
from graphlib import TopologicalSorter
from inspect import Parameter, signature
from pathlib import Path

import grimp
import pytest

from treegloss import server
from treegloss.progress import Progress
from treegloss.server.accounts import accounts
from treegloss.server.platform import permissions
from treegloss.server.platform.features import CHORES, KINDS, MENU
from treegloss.server.platform.permissions import Access, Permission
from treegloss.server.platform.tables import Job, User
from treegloss.server.site import FEATURES

SOURCE = Path(server.__file__).parent


def nodes():
    """Each node of the features' syntax trees, with the name of its feature."""
    for feature in FEATURES:
        for path in (SOURCE / feature).rglob("*.py"):
            yield from ((feature, node) for node in ast.walk(ast.parse(path.read_text())))


def unsupplied(function, given):
    parameters = signature(function).parameters.values()
    return {p.name for p in parameters if p.default is Parameter.empty and p.annotation not in given}


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for types alone, count too."""
    graph = grimp.build_graph("treegloss", cache_dir=None)
    modules = [name for name in graph.modules if name.startswith(("treegloss.server", "treegloss.cli"))]
    TopologicalSorter({name: graph.find_modules_directly_imported_by(name) for name in modules}).prepare()


def test_no_feature_names_a_module_in_a_string():
    texts = (node.value for _, node in nodes() if isinstance(node, ast.Constant))
    assert [text for text in texts if str(text).startswith("treegloss.server")] == []


def test_no_feature_names_a_kind_of_job_of_a_higher_one():
    """An event's type, or a word such as "round", may be spelled like a kind: only its uses as one count."""
    owners = {name: kind.function.split(".")[2] for name, kind in KINDS.items()}
    named = {
        (feature, part.value)
        for feature, node in nodes()
        if isinstance(node, ast.Call | ast.Compare)
        and ast.unparse(node).startswith(("jobs.", "Job.kind", "job.kind", "select(Job"))
        for part in ast.walk(node)
        if isinstance(part, ast.Constant) and part.value in owners
    }
    assert ("learning", "train") in named
    assert [(by, kind) for by, kind in named if FEATURES.index(by) < FEATURES.index(owners[kind])] == []


def test_every_job_chore_and_route_gets_all_that_it_asks_for(site, app):
    for kind in KINDS.values():
        assert not unsupplied(pkgutil.resolve_name(kind.function), {*site.services, Access, Job, Progress})
    for chore in CHORES:
        assert not unsupplied(pkgutil.resolve_name(chore), site.services)
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("static", "openapi.spec"):
            given = {*site.services, User, *[Access] * ("project_id" in rule.arguments)}
            missing = unsupplied(app.view_functions[rule.endpoint], given)
            assert missing <= {"body", "query", *rule.arguments}, rule
    assert {endpoint for page in MENU for endpoint in (page.endpoint, *page.also)} <= set(app.view_functions)


def test_a_missing_user_is_granted_nothing(site, make_project):
    project = permissions.enter(site.db, permissions.OPERATOR, make_project()).project
    for attempt in (
        lambda: Access(site.db, None, project).require(Permission.VIEW),
        lambda: permissions.enter(site.db, None, project.id),
        lambda: accounts.create(site.db, None, "mallory", None, admin=True),
    ):
        with pytest.raises(AttributeError):
            attempt()
