"""What the models of the API's answers are made of. Use cases return them, to routes and pages alike."""

from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, PlainSerializer
from typing_extensions import TypedDict

T = TypeVar("T")

OMITTED: Any = Field(default=None, exclude_if=lambda value: value is None)
"""The default of a field whose key is left out of the JSON while it has no value."""


class Answer(BaseModel):
    """An answer of the API or a part of one, which can also be read from a row of the database."""

    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)


class Named(Answer):
    id: int
    name: str


@cache
def _with_keys(kind: Any) -> Any:
    if get_origin(kind) in (list, tuple):
        return get_origin(kind)[tuple(map(_with_keys, get_args(kind)))]
    if not hasattr(kind, "_fields"):
        return kind
    fields = {name: _with_keys(hint) for name, hint in get_type_hints(kind).items()}
    shape = TypedDict(kind.__name__, fields)  # type: ignore[misc]
    return Annotated[Any, PlainSerializer(kind._asdict, return_type=shape)]


Keyed = Annotated[T, GetPydanticSchema(lambda kind, handler: handler(_with_keys(kind)))]
"""A named tuple, such as a tree, that is written as a JSON object and not as a list, like those inside it.

It needs no model of its own, and is neither copied nor checked again.
"""
