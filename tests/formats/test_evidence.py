"""Nothing is read by accident: what is refused by name, and what is sentences all the same."""

import io
import zipfile

import pytest

from treegloss.formats import GLOSSES, TREES, FormatError, Reading


def packed(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


DOCX = packed({"[Content_Types].xml": "<Types/>", "word/document.xml": "<document/>"})
CHAT = "@UTF8\n@Begin\n@Participants:\tCHI Child\n*CHI:\tmore milk .\n%mor:\tqn|more n|milk .\n@End\n"
DECLARED = {
    "Pangloss": '<?xml version="1.0"?>\n<TEXT id="t"><S><FORM>su</FORM></S></TEXT>',
    "TEI": '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><p>It rains.</p></text></TEI>',
    "Word": DOCX,
    "OpenDocument text": packed({"mimetype": "application/vnd.oasis.opendocument.text"}),
    "OpenDocument spreadsheet": packed({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}),
    "RTF": "{\\rtf1\\ansi\n\\pard It rains.\n\\par It pours.\n}",
    "PDF": b"%PDF-1.7\n\0\x81",
    "web page": "<!doctype html>\n<title>Trees</title><pre>\n(S (NP (N cats)) (V sleep))\n</pre>",
    "CHAT": CHAT,
    "EXMARaLDA": "<!-- (c) -->\n<basic-transcription><head/></basic-transcription>",
    "Transcriber": '<?xml version="1.0"?>\n<!DOCTYPE Trans SYSTEM "trans-14.dtd">\n<Trans></Trans>',
    "FoLiA": '<FoLiA xmlns="http://ilk.uvt.nl/folia"><text/></FoLiA>',
    "JSON": '[\n  {"id": 1, "text": "It rains."}\n]',
    "JSON of": '{"tokens": ["It", "rains"]}\n',
    "USFM": "\\id GEN\n\\c 1\n\\p\n\\v 1 It rains.\n\\v 2 It pours.\n",
    "LaTeX": "\\documentclass{article}\n\\begin{document}\n\\noindent It rains.\n\\par\n\\end{document}\n",
    "XML of another kind (<story>)": "<story>\n<line>It rains.</line>\n</story>",
    "source code": 'from rain import form, gloss, text\n\nTREE = """\n(S (NP (N cats)))\n"""\n',
    "recording": b"RIFF\0\0\0\0WAVEfmt ",
}
SEEMING = [
    ("time codes", "[00:01] It rains.\n[00:04] It pours.\n"),
    ("time codes", "00:00:01.200 A: It rains.\n00:00:04.000 B: It pours.\n"),
    ("time codes", "0:01\nIt rains.\n0:04\nIt pours.\n"),
    ("time codes", "0.50\t1.25\tIt rains.\n1.25\t3.00\tIt pours.\n"),
    ("source code", 'if (wet) {\n  say("It rains.");\n}\n'),
    ("source code", 'rain <- read.csv("rain.csv")\nsummary(rain)\n'),
    ("settings", "title: rain\nlines:\n  - text: wet\n"),
    ("markup", "# Rain\n\nIt **rains**.\nIt pours.\n\n## Sun\nSee [this](sun.md).\n"),
    ("tags", "<s id=1>It rains.</s>\n<s id=2>It pours.</s>\n"),
    ("brackets", "{S {NP it} {VP rains}}\n"),
    ("brackets", "nsubj(rains-2, It-1)\nroot(ROOT-0, rains-2)\n"),
    ("interlinear", "ev-ler gel-di\nhouse-PL come-PST\nEvler geldi.\nsu iç-ti\nSu içti.\nBir.\nİki.\n"),
    ("a word a line", "It PRP B-NP\nrains VBZ B-VP\n. . O\n"),
    ("a word a line", "1\tIt\tit\tPRP\t2\tSBJ\n2\trains\train\tVBZ\t0\tROOT\n"),
    ("tagged words", "It_PRP rains_VBZ ._.\n"),
    ("numbers", "0.1 17 4\n12 5.5 9\n"),
]
PROSE = [
    "[laughs] It rains.\n[inaudible] (I think) it pours [sic].",
    "<laughs> It rains.\nIs a < b > c?",
    "10:30 is too late.\nCome at 9:15, or at 12:00:30.\nNo.",
    "(1) It rains.\n(2) It pours (a lot).",
    "1:10\tIt rains.\n1:11\tIt pours.",
    "A: It rains.\nB: So the anti-NATO march is off.",
    '"Rain," she said.\n"Yes": that was all.',
    "ev-ler gel-di\nkedi=m uyu-du\ns<um>ulat siya",
    "ni3 hao3\nma55 ta21 ʈʂʰɯ˧",
    "雨が降る。\n«إنها تمطر» (٣:١٥)\nฝนตก [หัวเราะ]",
    "IT RAINS\nIT POURS\nOH NO",
    "It rains.\n(She (the cat) left.)\nIt pours.",
    "It rains.\nEach has a form, gloss, and so on.\nIt pours.\nNo.",
    'It rains.\n{"rain": 1} is what it said.\nIt pours.',
    "rain\nsun\nwind",
    "See http://a.example/rain for more.\nimport duties rose;\nreturn it",
    "start,end,text\n00:00:01.0,00:00:02.0,It rains\n00:00:02.0,00:00:03.0,It pours",
]


def refusal(data, kind=TREES, name="f.txt"):
    with pytest.raises(FormatError) as caught:
        list(Reading(data, name, kind=kind))
    return caught.value


@pytest.mark.parametrize(("what", "data"), DECLARED.items(), ids=list(DECLARED))
def test_a_file_of_another_program_is_refused_by_name_also_in_an_archive(what, data):
    for kind in (TREES, GLOSSES, None):
        cause = refusal(data, kind).cause
        assert what in cause.partition("which cannot be read here")[0] and len(cause) < 260
    assert refusal(packed({"a.dat": data}), name="z.zip").cause == cause
    reading = Reading(packed({"a.txt": data, "b.txt": "It rains ."}), "z.zip")
    assert [tree.words for tree in reading] == [("It", "rains", ".")]
    assert reading.warnings == [f"z.zip/a.txt: A file was left out. {cause}"]


@pytest.mark.parametrize(("what", "text"), SEEMING)
def test_lines_that_are_no_sentences_are_read_only_on_request(what, text):
    cause = refusal(text, None).cause
    assert what in cause and "--from sentences" in cause
    assert refusal(packed({"a.txt": text, "b.txt": text}), name="z.zip").cause == cause
    assert list(Reading(text, "f.txt", "sentences"))
    assert list(Reading(packed({"a.txt": text}), "z.zip", "sentences"))


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_read_whatever_it_has_in_it(text):
    for kind in (TREES, GLOSSES):
        reading = Reading(text, "f.txt", kind=kind)
        assert len(list(reading)) >= text.count("\n") and not reading.format.analysed


def test_the_spreadsheet_that_a_refusal_asks_for_is_read():
    headings = refusal(DECLARED["Pangloss"]).cause.partition("headings ")[2].rstrip(".")
    table = headings.replace(" and", ",") + "\nevler,ev-ler,house-PL,houses\n"
    (sentence,) = Reading(table, "f.csv", kind=GLOSSES)
    assert [(m.form, m.gloss) for m in sentence.morphemes()] == [("ev", "house"), ("ler", "PL")]


def test_a_pdf_in_an_archive_is_named():
    assert "a PDF" in refusal(packed({"story.pdf": DECLARED["PDF"]}), name="z.zip").cause


def test_a_stray_byte_in_utf8_is_found_and_spoils_no_other_letter():
    error = refusal("\\t été à Orléans\r\n\\l gepr".encode() + b"\xfcft\r\n", GLOSSES)
    assert (error.line, "after “\\l gepr”" in error.cause) == (2, True)


def test_tiger_xml_is_recognised_after_a_long_head():
    body = '<s id="s1"><graph root="t"><terminals><t id="t" word="rain"/></terminals></graph></s>'
    text = f"<corpus><head>{'<frame/>' * 9000}</head><body>{body}</body></corpus>"
    assert [tree.words for tree in Reading(text, "f.xml")] == [("rain",)]
