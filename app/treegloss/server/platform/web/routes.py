"""Declaring a feature's routes. Each says who may use it, and its view's signature says what it needs.

Parameters named ``body`` and ``query`` get the JSON and the query string, checked as their models. Others get
what their type names: the ``Access`` to the project, the ``User`` who is signed in, or a service of the site.
The return type is the model of the answer, or None if there is no answer.
"""

from collections.abc import Callable
from functools import partialmethod, wraps
from inspect import signature
from types import UnionType
from typing import Any, TypeVar, get_args

from apiflask import APIBlueprint
from flask import Response, abort, current_app, g
from flask_login import current_user
from pydantic import BaseModel, TypeAdapter, create_model
from pydantic.alias_generators import to_pascal

from treegloss.server.platform.answers import Answer
from treegloss.server.platform.features import Services, supply
from treegloss.server.platform.permissions import Access, Permission
from treegloss.server.platform.tables import Json, User
from treegloss.server.platform.web.files import FILE

View = TypeVar("View", bound=Callable[..., Any])


class Routes:
    """A blueprint. With a ``task``, its routes do not exist in a project of another kind."""

    prefix = ""

    def __init__(self, blueprint: APIBlueprint, task: str | None) -> None:
        self.blueprint = blueprint

        @blueprint.before_request
        def check() -> None:
            if task and g.access.project.task != task:
                abort(404)

    def _route(
        self,
        methods: list[str],
        path: str | tuple[str, ...],
        needs: Permission | str,
        *,
        status: int = 200,
        key: str = "",
        file: str = "",
        others: dict[int, Json] | None = None,
        upload: Json | None = None,
        prefix: str | None = None,
    ) -> Callable[[View], View]:
        """The path of a route that needs a permission in a project continues that project's.

        With a ``key``, the answer is a model of one field, whose type and value the view returns.
        A ``file`` is answered in one of these media types. ``others`` describes further statuses.
        An ``upload`` is the schema of a form that may be large.
        """
        in_project = isinstance(needs, Permission) and needs is not Permission.ADMINISTER
        base = (self.prefix if prefix is None else prefix) + "/projects/<int:project_id>" * in_project

        def add(view: View) -> View:
            declared, bp = signature(view), self.blueprint
            returned = declared.return_annotation
            model = _answer_model(f"{bp.name}_{view.__name__}", returned, key)
            if isinstance(self, Api) and not (model or returned is None or (file and returned is Response)):
                raise TypeError(f"The view {view.__name__} must return a Pydantic model, a file or None.")
            code = 204 if returned is None else status
            adapter = TypeAdapter[Any](model) if model else None

            @wraps(view)
            def call(project_id: int | None = None, **arguments: Any) -> Any:
                result = supply(view, _services(), **arguments)
                if adapter and not isinstance(result, Response):
                    answer = adapter.validate_python({key: result}) if key else result
                    return Response(adapter.dump_json(answer), code, mimetype="application/json")
                return ("", code) if returned is None else result

            route: Any = call
            for name, location in (("body", "json"), ("query", "query")):
                if name in declared.parameters:
                    route = bp.input(declared.parameters[name].annotation, location, arg_name=name)(route)
            if file:
                content = {type: {"schema": FILE} for type in file.split()}
                responses: Any = {200: {"description": "A file", "content": content}, **(others or {})}
                route = bp.doc(responses=responses)(route)
            elif code != 200:
                route = bp.doc(responses=[code])(route)
            route.needs, route.upload = needs, upload
            route.answer, route.success = model, code
            for one in [path] if isinstance(path, str) else reversed(path):
                bp.route(base + one, methods=methods)(route)
            return view

        return add

    get = partialmethod(_route, ["GET"])
    post = partialmethod(_route, ["POST"])


class Api(Routes):
    """Routes of the JSON API, which /openapi.json describes. Their endpoints are ``NAME_api.VIEW``."""

    prefix = "/api"

    def __init__(self, name: str, task: str | None = None) -> None:
        super().__init__(APIBlueprint(f"{name}_api", __name__, tag=name.title()), task)

    put = partialmethod(Routes._route, ["PUT"])
    patch = partialmethod(Routes._route, ["PATCH"])
    delete = partialmethod(Routes._route, ["DELETE"])


class Pages(Routes):
    """Pages that are rendered on the server. Their endpoints are ``NAME.VIEW``."""

    def __init__(self, name: str, task: str | None = None) -> None:
        super().__init__(APIBlueprint(name, __name__, enable_openapi=False), task)

    form = partialmethod(Routes._route, ["GET", "POST"])

    def template_global(self, function: View) -> View:
        """Offer a function to every template, so that a lower feature's page can show a part of this one."""

        @wraps(function)
        def call(**arguments: Any) -> Any:
            return supply(function, _services(), **arguments)

        self.blueprint.add_app_template_global(call)
        return function


def _answer_model(name: str, returned: Any, key: str) -> type[BaseModel] | None:
    if key and returned not in (Any, Json, list[Json]):
        field: Json = {key: (returned, ...)}
        return create_model(to_pascal(name), __base__=Answer, **field)
    kinds = get_args(returned) if isinstance(returned, UnionType) else [returned]
    return next((kind for kind in kinds if isinstance(kind, type(BaseModel))), None)


def _services() -> Services:
    user = current_user.user if current_user.is_authenticated else None
    return {**current_app.extensions["treegloss"], Access: g.get("access"), User: user}
