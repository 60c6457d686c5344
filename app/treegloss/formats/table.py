"""The tables of formats, and how one is chosen."""

import re
from pathlib import PurePath

from treegloss.formats import cgel, discbracket, export, gloss_sentences, jsonl, markers, penn, psd, sentences
from treegloss.formats.base import GLOSSES, TREES, Format, FormatError

FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT for module in (export, jsonl, cgel, discbracket, psd, penn, sentences)
}
"""Of trees, in the order in which they are tried on an input."""

GLOSS_FORMATS: dict[str, Format] = {
    format.name: format for format in (markers.FORMAT, jsonl.GLOSS_FORMAT, gloss_sentences.FORMAT)
}

_TABLES = {TREES: FORMATS, GLOSSES: GLOSS_FORMATS, None: FORMATS | GLOSS_FORMATS}
_CONTENTS = {TREES: "trees", GLOSSES: "glossed text"}
_HEAD = 2**16
_FOREIGN = {
    "XML or HTML": r"\A\s*<(?:\?xml|!DOCTYPE|(?:corpus|subcorpus|alpino_ds|treebank|html|TEI)[\s>]|s id=)",
    "CoNLL": r"^1(?:\t[^\t\n]+){9}$",
    "glossed text with no \\t line": r"^\\[a-z_]+ .*\n\\[a-z_]+ ",
    "RTF or PDF": r"\A(?:\{\\rtf|%PDF)",
}


def named(name: str, kind: str | None = TREES) -> Format:
    """Among the formats of glosses, ``jsonl`` and ``sentences`` will do for the longer names."""
    table = _TABLES[kind]
    if not (format := table.get(name.lower()) or table.get(f"gloss-{name.lower()}")):
        if name.lower() in _TABLES[None]:
            raise FormatError(
                f"“{name}” cannot hold {_CONTENTS[kind or TREES]}. Choose from {', '.join(table)}."
            )
        raise FormatError(f"There is no format “{name}”. Choose from {', '.join(table)}.")
    return format


def _by_extension(file: str, kind: str | None) -> Format | None:
    extension = PurePath(file).suffix.lower()
    return next((format for format in _TABLES[kind].values() if extension in format.extensions), None)


def format_for(file: str, override: str | None = None, kind: str = TREES) -> Format:
    """The format of an output, from its extension."""
    format = named(override, kind) if override else _by_extension(file, kind)
    if format is None:
        extensions = ", ".join(format.extensions[0] for format in _TABLES[kind].values())
        cause = f"The extension names no format for {_CONTENTS[kind]}."
        raise FormatError(f"{cause} Use one of {extensions}, or choose a format.", file)
    return format


def recognise(text: str, file: str, kind: str | None = TREES) -> Format:
    """The format of an input, from its content. The extension decides only what the content leaves open."""
    head = text[:_HEAD]
    analysed = [format for format in (*GLOSS_FORMATS.values(), *FORMATS.values()) if format.analysed]
    format = next((format for format in analysed if format.recognises(head)), None)
    suggested = _by_extension(file, kind)
    if format is None:
        for content, pattern in _FOREIGN.items():
            if re.search(pattern, head, re.MULTILINE):
                titles = ", ".join(dict.fromkeys(format.title for format in _TABLES[kind].values()))
                raise FormatError(f"This looks like {content}. Convert it to one of: {titles}.", file)
        if suggested and suggested is not markers.FORMAT and head.lstrip().startswith(("(", "{", "#", "%%")):
            return suggested
        return named("sentences", kind)
    if kind and format.kind != kind:
        cause = f"This file has {_CONTENTS[format.kind]} ({format.title}), not {_CONTENTS[kind]}."
        raise FormatError(cause, file)
    return psd.FORMAT if format is penn.FORMAT and suggested is psd.FORMAT else format
