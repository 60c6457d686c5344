"""Treegloss's own format, which loses nothing: one JSON object a line, a ``Tree`` or a ``Sentence``.

The first line may also have the ``header`` of the file from which the sentences came.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from treegloss.errors import UserError
from treegloss.formats.base import GLOSSES, Format, Header, Located, Malformed, lines
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.lines import JsonLines
from treegloss.formats.verbatim.splicing import after_heads
from treegloss.glosses.sentence import Sentence
from treegloss.trees.tree import Tree

_OBJECT = re.compile(r'^[ \t\[]*+\{\s*+"\w++"\s*+:.*', re.MULTILINE)


def _recognises(source: Source) -> bool:
    """Whether most lines are objects. A text about JSON may have a few."""
    objects = len(_OBJECT.findall(source.head))
    return bool(objects) and 2 * objects >= len(re.findall(r"\S.*", source.head))


def _recognises_glosses(source: Source) -> object:
    first = _OBJECT.search(source.head) if _recognises(source) else None
    start = first[0].partition(',"header":')[0] if first else ""
    is_tree = re.search(r'(?<!\\)"tokens"\s*:', start)
    return not is_tree and re.search(r'(?<!\\)"(?:words|translations|notes|tiers|unaligned)"\s*:', start)


def decode(line: str, offset: int) -> Any:
    try:
        data = json.loads(line)
        if "\\u" in line:
            json.dumps(data, ensure_ascii=False).encode()  # Half of a surrogate pair is not text.
    except (ValueError, RecursionError) as error:
        detail = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise Malformed(
            offset, f"This is not valid JSON ({detail}). Write one whole object a line."
        ) from error
    return data


def read(source: Source, kind: Any = Tree) -> Located:
    for offset, line in lines(source.text):
        data = decode(line, offset)
        if not isinstance(data, dict):
            raise Malformed(
                offset, "This line is not a JSON object. Write one sentence a line, with no list around."
            )
        if not isinstance(header := data.pop("header", {}), dict):
            raise Malformed(offset, "The header must be a JSON object. Remove it.")
        source.header.update(header | source.header)
        try:
            value = kind.from_json(data)
        except UserError as error:
            raise Malformed(offset, str(error)) from error
        yield offset, value


def _compact(record: Any) -> dict[str, Any]:
    defaults = record._field_defaults
    return {name: value for name, value in record._asdict().items() if value != defaults.get(name)}


def compact(tree: Tree) -> dict[str, Any]:
    """``to_json`` without the fields that say nothing."""
    data = _compact(tree)
    return data | {name: list(map(_compact, data[name])) for name in data.keys() - {"id", "meta"}}


def write(values: Collection[Any], header: Header, to_json: Callable = compact) -> Iterator[str]:
    for number, value in enumerate(values):
        data = to_json(value) | ({"header": header} if header and not number else {})
        yield json.dumps(data, ensure_ascii=False, separators=(",", ":")) + "\n"


FORMAT = Format(
    "jsonl",
    "Treegloss JSON Lines",
    (".jsonl", ".ndjson"),
    _recognises,
    read,
    write,
    lossless=True,
    revise=JsonLines.revise,
    join=after_heads(""),
)
GLOSS_FORMAT = Format(
    "gloss-jsonl",
    "Treegloss JSON Lines",
    FORMAT.extensions,
    _recognises_glosses,
    partial(read, kind=Sentence),
    partial(write, to_json=lambda sentence: sentence.to_json(compact=True)),
    kind=GLOSSES,
    lossless=True,
    revise=JsonLines.revise,
    join=after_heads(""),
)
