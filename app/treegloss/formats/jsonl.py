"""Treegloss's own format, which loses nothing: one JSON object a line, a ``Tree`` or a ``Sentence``."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from treegloss.errors import UserError
from treegloss.formats.base import GLOSSES, Format, Located, Malformed, Warn, lines
from treegloss.glosses.sentence import Sentence
from treegloss.trees.tree import Tree


def recognises(head: str) -> object:
    return re.search(r'^[ \t\[]*+\{\s*+"\w++"\s*+:', head, re.MULTILINE)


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


def read(text: str, warn: Warn, kind: Any = Tree) -> Located:
    for offset, line in lines(text):
        data = decode(line, offset)
        if not isinstance(data, dict):
            raise Malformed(
                offset, "This line is not a JSON object. Write one sentence a line, with no list around."
            )
        try:
            value = kind.from_json(data)
        except UserError as error:
            raise Malformed(offset, str(error)) from error
        yield offset, value


def _compact(record: Any) -> dict[str, Any]:
    defaults = record._field_defaults
    return {name: value for name, value in record._asdict().items() if value != defaults.get(name)}


def write(trees: Sequence[Tree]) -> Iterator[str]:
    for tree in trees:
        data = _compact(tree)
        data |= {name: list(map(_compact, data[name])) for name in data.keys() - {"id", "meta"}}
        yield _line(data)


def _line(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")) + "\n"


def _recognises_glosses(head: str) -> object:
    first = next((line for _, line in lines(head) if recognises(line)), "")
    return re.search(r'(?<!\\)"(?:words|translations)"\s*:', first)


FORMAT = Format("jsonl", "Treegloss JSON Lines", (".jsonl", ".ndjson"), recognises, read, write)
GLOSS_FORMAT = Format(
    "gloss-jsonl",
    "Treegloss JSON Lines",
    FORMAT.extensions,
    _recognises_glosses,
    partial(read, kind=Sentence),
    lambda sentences: (_line(sentence.to_json(compact=True)) for sentence in sentences),
    kind=GLOSSES,
)
