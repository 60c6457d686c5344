"""Files that Treegloss does not read: what each says that it is, and how its content can come in."""

import re
from typing import NamedTuple

from treegloss.formats.io.markup import root_name
from treegloss.formats.io.source import Source
from treegloss.formats.io.workbooks import is_workbook


class Foreign(NamedTuple):
    what: str
    way_in: str

    def __str__(self) -> str:
        return f"This looks like {self.what}, which cannot be read here. {self.way_in}"


AS_TEXT = "Copy its sentences alone into a plain text file."
AS_TABLE = (
    "Put it into a spreadsheet, a sentence a row, under the headings Text, Morphemes, Gloss and Translation."
)
_SAVED = (
    "Save it as plain text (.txt) in UTF-8. If it has glossed examples, copy those into a spreadsheet "
    "instead, one a row, under the headings Text, Gloss and Translation."
)
_THROUGH_ELAN = "Open it in ELAN with File > Import, and save it as .eaf."
_AS_XLSX = "Save it as .xlsx."

CODE = Foreign("a program's source code", AS_TEXT)
_WORD = Foreign("a Word document", _SAVED)
_HTML = Foreign("a web page (HTML)", "Open it in a browser, and copy its sentences into a plain text file.")
_EXMARALDA = Foreign("an EXMARaLDA transcription", "Export it from the Partitur-Editor as an ELAN file.")
_PANGLOSS = Foreign("Pangloss XML", AS_TABLE)
_TEI = Foreign("TEI", "Convert it to CoNLL-U, or copy its sentences without the tags into a plain text file.")
_RECORDING = Foreign("a recording", "Upload it together with the file that has its sentences.")
_PICTURE = Foreign("a picture", "Type its sentences into a plain text file.")

_STARTS = {
    rb"\s*%PDF-": Foreign("a PDF", AS_TEXT),
    rb"\s*\{\\rtf": Foreign("an RTF document", _SAVED),
    rb"\xd0\xcf\x11\xe0": Foreign(
        "an old or encrypted Office file", "Save it as .xlsx, or as plain text (.txt) in UTF-8."
    ),
    rb"SQLite format 3\0": Foreign("a database, but not Active DOP's", "Export its sentences as CSV."),
    rb"Rar!\x1a|7z\xbc\xaf": Foreign("a RAR or 7z archive", "Pack its files as a zip."),
    rb"RIFF....(?:WAVE|AVI )|ID3[\2-\4]|fLaC[\0\x80]|OggS\0|\0...ftyp": _RECORDING,
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": _PICTURE,
}
_PACKAGES = {
    b"word/document": _WORD,
    b"opendocument.text": Foreign("an OpenDocument text", _SAVED),
    b"opendocument.spreadsheet": Foreign("an OpenDocument spreadsheet", _AS_XLSX),
    b"xl/workbook.bin": Foreign("a binary Excel workbook", _AS_XLSX),
    b"application/epub": Foreign("an e-book", AS_TEXT),
    b"": Foreign("an office document", AS_TEXT),
}
"""Documents that are zip files, by a name in them."""
_ROOTS = {
    "html": _HTML,
    "tei": _TEI,
    "tei.2": _TEI,
    "teicorpus": _TEI,
    "basic-transcription": _EXMARALDA,
    "segmented-transcription": _EXMARALDA,
    "trans": Foreign("a Transcriber file", _THROUGH_ELAN),
    "folia": Foreign("FoLiA", "Make plain text of it with folia2txt, of the FoLiA tools."),
    "languageproject": Foreign("a FieldWorks project", "In FLEx, export its texts as FLExText."),
    "chat": Foreign("TalkBank XML", f"Take its CHAT file instead. {_THROUGH_ELAN}"),
    "worddocument": _WORD,
    "workbook": Foreign("a spreadsheet in XML", _AS_XLSX),
}
_MARKS = {
    r"(?i)\A\s*+<!DOCTYPE html": _HTML,
    r"\A\s*+@(?:UTF8|Begin)\s|^@Participants:\t": Foreign("a CHAT transcript", _THROUGH_ELAN),
    r"\A\\id \w{3}\b(?s:.*?)^\\c 1\s(?s:.{0,2000}?)^\\v 1\b": Foreign("Scripture in USFM", AS_TEXT),
    r"^[ \t]*+\\(?:documentclass[\[{]|usepackage[\[{]|begin\{|(?:sub)*+section\*?\{|glll?\s.*\\\\)": Foreign(
        "LaTeX of another kind", f"{AS_TEXT[:-1]}, or write its examples with gb4e, expex or linguex."
    ),
    r"\A#! ?/|\A<\?php|^(?:from [\w.]++ import [\w(*]|#include [<\"]|(?:def|function) \w++\(.*[:{(]$)": CODE,
    r"^import (?:.* from [\"']|[\w.]++;)|^export (?:function|class|const) \w++ ?[({=]": CODE,
}
_JSON = re.compile(
    r'\s*+(?:\[\s*+)*+(?:\{\s*+"[^"\n]*+"\s*+:|(?<=[\[\s])"[^"\n]*+"\s*+(?:,\s*+"|\]\s*+[,\]]))'
)
_OWN_JSON = re.compile(
    r'(?m)^[ \t\[]*+\{.*?"(?:(?:tokens|words)"\s*+:\s*+\[\s*+[^"\s]'
    r'|(?:translations|notes|tiers|unaligned)"\s*+:\s*+\[)'
)


def declared(source: Source) -> Foreign | None:
    """What a file is by its own signature, whatever else it holds, as a web page may hold a tree."""
    start, head = source.start, source.head
    if found := next((one for magic, one in _STARTS.items() if re.match(magic, start, re.DOTALL)), None):
        return found
    if start.startswith(b"PK\3\4") and not is_workbook(source):
        return next(one for name, one in _PACKAGES.items() if name in source.data)
    root = root_name(source)
    if root in ("TEXT", "WORDLIST") and "<FORM" in head:
        return _PANGLOSS
    if root:
        return _ROOTS.get(root.lower())
    if head.lstrip()[:1] in ("{", "[") and _JSON.match(head) and not _OWN_JSON.search(head):
        return Foreign("JSON of another program", AS_TABLE)
    return next((one for marks, one in _MARKS.items() if re.search(marks, head, re.MULTILINE)), None)


def other_xml(source: Source) -> Foreign | None:
    """What a file is that no reader claims, if it is XML. A sentence may start with ``<laughs>``."""
    root, head = root_name(source), source.head.lstrip()
    if re.search(r"(?m)^<(?:\?xml|!DOCTYPE|alpino_ds)\b", head[:1000]) or (
        root and re.match(r"<[^>]*+>\s*+(?:<|\Z)", head) and re.search("</|/>", head)
    ):
        what = f"XML of another kind (<{root[:40]}>)" if root else "XML of another kind"
        return Foreign(what, "Copy its sentences without the tags into a plain text file.")
    return None
