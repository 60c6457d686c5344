"""The table of formats, and how one is chosen."""

import re
from pathlib import PurePath

from treegloss.formats import cgel, discbracket, export, jsonl, penn, psd, sentences
from treegloss.formats.base import Format, FormatError

FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT for module in (export, jsonl, cgel, discbracket, psd, penn, sentences)
}
"""In the order in which they are tried on an input."""

_HEAD = 2**16
_FOREIGN = {
    "XML or HTML": r"\A\s*<(?:\?xml|!DOCTYPE|(?:corpus|subcorpus|alpino_ds|treebank|html|TEI)[\s>]|s id=)",
    "CoNLL": r"^1(?:\t[^\t\n]+){9}$",
    "glossed text": r"^\\[a-z_]+ .*\n\\[a-z_]+ ",
    "RTF or PDF": r"\A(?:\{\\rtf|%PDF)",
}


def named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise FormatError(f"There is no format “{name}”. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def _by_extension(file: str) -> Format | None:
    extension = PurePath(file).suffix.lower()
    return next((format for format in FORMATS.values() if extension in format.extensions), None)


def format_for(file: str, override: str | None = None) -> Format:
    """The format of an output, from its extension."""
    format = named(override) if override else _by_extension(file)
    if format is None:
        extensions = ", ".join(format.extensions[0] for format in FORMATS.values())
        raise FormatError(
            f"The extension names no format. Use one of {extensions}, or choose a format.", file
        )
    return format


def recognise(text: str, file: str) -> Format:
    """The format of an input, from its content. The extension decides only what the content leaves open."""
    head = text[:_HEAD]
    format = next(format for format in FORMATS.values() if format.recognises(head))
    suggested = _by_extension(file)
    if format is sentences.FORMAT:
        for kind, pattern in _FOREIGN.items():
            if re.search(pattern, head, re.MULTILINE):
                titles = ", ".join(format.title for format in FORMATS.values())
                raise FormatError(f"This looks like {kind}. Convert it to one of: {titles}.", file)
        if suggested and head.lstrip().startswith(("(", "{", "#", "%%")):
            return suggested
    return psd.FORMAT if format is penn.FORMAT and suggested is psd.FORMAT else format
