"""The tables of formats, and how one is chosen."""

from collections.abc import Collection
from pathlib import PurePath

from treegloss.formats import foreign, jsonl
from treegloss.formats.base import DICTIONARIES, GLOSSES, TREES, Format, FormatError, IsDictionary, OtherKind
from treegloss.formats.dictionaries import cldf as cldf_dictionary
from treegloss.formats.dictionaries import lift, mdf, wordlist
from treegloss.formats.glosses import (
    cldf,
    displayed,
    eaf,
    flextext,
    gloss_conll,
    gloss_sentences,
    gloss_tables,
    markers,
    toolbox,
    word_rows,
    xigt,
)
from treegloss.formats.io.markup import check_start
from treegloss.formats.io.source import Source
from treegloss.formats.plain import evidence, sentences
from treegloss.formats.printed import site
from treegloss.formats.printed.paper import latex, word
from treegloss.formats.timed import subtitles, textgrid_writing
from treegloss.formats.trees import activedop, alpino, cgel, conll, negra, tiger
from treegloss.formats.trees.brackets import discbracket, penn, psd, square_writing

FORMATS: dict[str, Format] = {
    format.name: format
    for format in (
        activedop.FORMAT,
        tiger.FORMAT,
        alpino.FORMAT,
        alpino.FILES_FORMAT,
        jsonl.FORMAT,
        negra.FORMAT,
        negra.VERSION_3,
        conll.FORMAT,
        cgel.FORMAT,
        discbracket.FORMAT,
        psd.FORMAT,
        penn.FORMAT,
        square_writing.FORMAT,
        square_writing.LATEX_FORMAT,
        *subtitles.formats(TREES),
        sentences.FORMAT,
        sentences.TEXT_FORMAT,
        sentences.CSV_FORMAT,
        sentences.XLSX_FORMAT,
    )
}
"""The formats of trees, in the order in which they are tried on an input."""

GLOSS_FORMATS: dict[str, Format] = {
    format.name: format
    for format in (
        flextext.FORMAT,
        eaf.FORMAT,
        xigt.FORMAT,
        jsonl.GLOSS_FORMAT,
        displayed.LATEX_FORMAT,
        textgrid_writing.FORMAT,
        *subtitles.formats(GLOSSES),
        toolbox.FORMAT,
        markers.FORMAT,
        gloss_conll.FORMAT,
        cldf.FORMAT,
        *word_rows.FORMATS,
        gloss_tables.CSV_FORMAT,
        gloss_tables.TSV_FORMAT,
        gloss_tables.XLSX_FORMAT,
        displayed.LINES_FORMAT,
        gloss_sentences.FORMAT,
    )
}

DICTIONARY_FORMATS: dict[str, Format] = {
    format.name: format for format in (lift.FORMAT, mdf.FORMAT, cldf_dictionary.FORMAT, wordlist.FORMAT)
}

PRINTED: list[Format] = [
    *site.FORMATS,
    *word.FORMATS,
    *latex.FORMATS,
]
"""The formats that are written for people, and never read. One name may serve several kinds."""

_TABLES = {
    TREES: FORMATS,
    GLOSSES: GLOSS_FORMATS,
    DICTIONARIES: DICTIONARY_FORMATS,
    None: FORMATS | GLOSS_FORMATS,
}
CONTENTS = {TREES: "trees", GLOSSES: "glossed text", DICTIONARIES: "a dictionary"}


def _printed(kind: str | None) -> list[Format]:
    return [format for format in PRINTED if format.kind == (kind or TREES)]


def named(name: str, kind: str | None = TREES) -> Format:
    """The format of a name. For glosses, ``jsonl``, ``sentences`` and the like do for the longer names."""
    table = _TABLES[kind] | {one.name: one for one in _printed(kind)}
    if not (format := table.get(name.lower()) or table.get(f"gloss-{name.lower()}")):
        if name.lower() in (*_TABLES[None], *DICTIONARY_FORMATS, *(one.name for one in PRINTED)):
            raise FormatError(
                f"“{name}” cannot hold {CONTENTS[kind or TREES]}. Choose from {', '.join(table)}."
            )
        raise FormatError(f"There is no format “{name}”. Choose from {', '.join(table)}.")
    return format


def writable(kind: str | None = TREES, used: Collection[str] = ()) -> list[Format]:
    """The formats that can be written and read back, in the order in which to offer them.

    Some are only offered if their names are among those ``used`` by the inputs.
    """
    formats = (f for f in _TABLES[kind].values() if f.write and (f.is_offered or f.name in used))
    return sorted(formats, key=lambda format: (format.kind != TREES, format is not negra.FORMAT))


def offered(kind: str | None = TREES, used: Collection[str] = ()) -> list[Format]:
    """All the formats of an output."""
    return [*writable(kind, used), *_printed(kind)]


def _by_extension(file: str, formats: list[Format], origin: Format | None = None) -> Format | None:
    """The format with the longest extension that fits; then ``origin``, then the one that lists it first."""
    name = PurePath(file).name.lower()
    fits = [
        ((-len(extension), format is not origin, n), format)
        for format in formats
        for n, extension in enumerate(format.extensions)
        if name.endswith(extension)
    ]
    return min(fits, key=lambda fit: fit[0])[1] if fits else None


def format_for(
    file: str, override: str | None = None, kind: str = TREES, origin: Format | None = None
) -> Format:
    """The format of an output, from its extension. Of several that share one, ``origin`` comes first."""
    formats = offered(kind)
    if (override or "").lower() == site.NAME and (page := _by_extension(file, [named(site.PAGE_NAME, kind)])):
        return page
    taken = {extension for format in formats for extension in format.extensions}
    further = [
        f for f in _TABLES[kind].values() if f.write and (f is origin or taken.isdisjoint(f.extensions))
    ]
    format = named(override, kind) if override else _by_extension(file, [*formats, *further], origin)
    if format is None:
        extensions = ", ".join(dict.fromkeys(format.extensions[0] for format in formats))
        cause = f"The extension names no format for {CONTENTS[kind]}."
        raise FormatError(f"{cause} Use one of {extensions}, or choose a format.", file)
    if not format.write:
        names = ", ".join(format.name for format in formats)
        raise FormatError(f"{format.title} is read, but not written. Choose from {names}.", file)
    return format


def dictionary_format(source: Source) -> Format | None:
    """The format of a file that has the marks of a dictionary. A word list has none."""
    return next((format for format in DICTIONARY_FORMATS.values() if format.recognises(source)), None)


def is_only_dictionary(source: Source) -> bool:
    """Whether a file is a dictionary with no glossed text to read in it, as a CLDF dataset may have."""
    return bool(dictionary_format(source)) and not cldf_dictionary.has_examples(source)


def refuse_dictionary(source: Source, kind: str | None) -> None:
    if is_only_dictionary(source) and (format := dictionary_format(source)):
        what = f"a dictionary ({format.title}), not {CONTENTS[kind] if kind else 'a text'}"
        raise IsDictionary(f"This file is {what}. It belongs in a glossing project's lexicon.", source.name)


def identify(source: Source, kind: str | None = TREES) -> Format | None:
    """The format whose marks a file has. It is of another kind only if none of this kind fits."""
    formats = [
        f for f in (*GLOSS_FORMATS.values(), *FORMATS.values()) if f.kind == kind or not f.only_on_request
    ]
    # Sentences that are yet to be annotated suit either kind.
    formats = [format for format in formats if format.analysed or kind in (None, format.kind)]
    if foreign.declared(source):
        formats = [f for f in formats if f.owns_folder or f is activedop.FORMAT or "latex" in f.name]
    # A dataset's description and an XML file may have what looks like a tree in them, in JSON or brackets.
    is_xml = source.head.lstrip().startswith("<?xml")
    later = [f.name for f in formats if kind == TREES != f.kind and not (is_xml or f.owns_folder)]
    # A table has no marks but the names of its columns, which any other file may happen to have.
    formats.sort(
        key=lambda f: (f.name in later, f.is_unmarked or f is sentences.XLSX_FORMAT, "latex" not in f.name)
    )
    found = next((format for format in formats if format.recognises(source)), None)
    if found is jsonl.FORMAT and jsonl.GLOSS_FORMAT.recognises(source):
        return jsonl.GLOSS_FORMAT
    return psd.FORMAT if found is penn.FORMAT and _by_extension(source.name, [psd.FORMAT]) else found


def refusal(source: Source, kind: str | None = TREES) -> str:
    """Why a file that no reader claims is not sentences, and what to do. Nothing if it is sentences."""
    if other := foreign.declared(source) or foreign.other_xml(source):
        return str(other)
    if (other := evidence.seeming(source.head)) and not sentences.has_header(source):
        choice = f"choose the format “{named('sentences', kind).title}” (--from sentences)"
        return f"{other} If these are sentences after all, {choice}."
    return ""


def of_kind(format: Format, kind: str | None, file: str) -> Format:
    if kind and format.kind != kind:
        cause = f"This file has {CONTENTS[format.kind]} ({format.title}), not {CONTENTS[kind]}."
        raise OtherKind(cause, file)
    return format


def recognise(source: Source, kind: str | None = TREES) -> Format:
    """The format of an input, from its content. The extension decides only what the content leaves open."""
    if format := identify(source, kind):
        return of_kind(format, kind, source.name)
    if not foreign.declared(source):
        if foreign.other_xml(source):
            check_start(source)
        else:
            unshared = [f for f in _TABLES[kind].values() if not {".txt", ".csv", ".tsv"} & {*f.extensions}]
            suggested = _by_extension(source.name, unshared)
            if suggested and source.head.lstrip().startswith(("(", "{", "#", "%%", "<")):
                return suggested
    if cause := refusal(source, kind):
        raise FormatError(cause, source.name)
    return named("sentences", kind)
