"""The models of the API's answers, and of a project's settings."""

import json
from typing import Any

import pytest
from flask import Response
from tests.support import seed_trees
from tests.support.glosses import demo_seed

from treegloss.errors import UserError
from treegloss.glosses.sentence import Sentence
from treegloss.server.platform import Json
from treegloss.server.platform.answers import OMITTED, Answer, Keyed
from treegloss.server.platform.tables import Project
from treegloss.server.platform.web import PUBLIC, Api
from treegloss.server.projects import projects
from treegloss.server.projects.settings import GlossSettings, TreeSettings
from treegloss.server.projects.tasks import TASKS
from treegloss.trees.tree import Tree


@pytest.mark.parametrize(
    ("returned", "key"),
    [(Json, ""), (Any, ""), (Response, ""), (list[Answer], ""), (Json, "rows"), (list[Json], "rows")],
)
def test_a_route_without_a_model_is_refused(returned, key):
    def view() -> returned: ...

    with pytest.raises(TypeError, match="view must return a Pydantic model"):
        Api("new").get("/new", PUBLIC, key=key)(view)


def test_the_document_names_the_model_of_every_answer(app):
    spec = app.test_client().get("/openapi.json").json
    for path, operations in spec["paths"].items():
        for operation in operations.values():
            status = min(operation["responses"])
            content = operation["responses"][status].get("content", {})
            assert bool(content) == (status != "204"), path
            assert "application/json" not in content or "$ref" in content["application/json"]["schema"], path
    schemas = spec["components"]["schemas"]
    assert [name for name in schemas if "__" in name] == [], "Two models have one name."
    assert {kind["$ref"].rpartition("/")[2] for kind in schemas["View"]["anyOf"]} == {"TreeView", "GlossView"}
    assert schemas["Token"]["properties"]["parent"]["type"] == "integer"


def test_named_tuples_are_written_as_the_library_writes_them():
    class Both(Answer):
        trees: Keyed[list[Tree]]
        sentences: list[Keyed[Sentence]]
        note: str | None = OMITTED

    given = {"trees": list(seed_trees(20)), "sentences": list(demo_seed(20))}
    expected = {name: [one.to_json() for one in values] for name, values in given.items()}
    assert json.loads(Both(**given).model_dump_json(warnings="error")) == json.loads(json.dumps(expected))


def test_stored_settings_load_with_keys_missing_or_added():
    stored = {"order": "random", "head_rules": {"name": "a.rules", "text": ""}, "selected_by": "random"}
    settings = TreeSettings.from_project(Project(settings=stored))
    assert (settings.order, settings.encoder, settings.head_rules.name) == ("random", "", "a.rules")
    assert settings.model_dump() == TreeSettings().model_dump() | stored
    assert GlossSettings.from_project(Project(settings={})).labels == "both"


@pytest.mark.parametrize("task", TASKS)
def test_the_default_of_a_setting_is_its_first_choice(task):
    defaults = projects.defaults(task)
    assert all(defaults[name] == next(iter(one.choices)) for name, one in projects.choices(task).items())


def test_a_setting_of_the_wrong_type_is_refused():
    with pytest.raises(UserError, match="The setting “head_rules” is wrong"):
        projects.parse_settings("trees", {"head_rules": "NP"})
