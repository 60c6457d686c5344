"""A small dictionary in LIFT and in MDF, and ways to compare what is written of them."""

import io
import json
import logging
import zipfile
from functools import cache

from click.testing import CliRunner
from lxml import etree
from pycldf import Dataset
from tests.support.shared import shared

from treegloss.cli import main
from treegloss.formats.dictionaries import write_dictionary
from treegloss.glosses.dictionary import LexicalEntry

CLDF = "cldf-dictionary"
LIFT = """<?xml version="1.0" encoding="UTF-8"?>
<lift version="0.13" producer="A test">
<header><ranges><range id="status" href="file:///tr.lift-ranges"/></ranges></header>
<entry id="yüz1" guid="00000000-0000-4000-8000-000000000001" order="1" dateModified="2020-01-01T00:00:00Z">
<lexical-unit><form lang="tr"><text>yüz</text></form><form lang="tr-fonipa"><text>jyz</text></form>
</lexical-unit>
<citation><form lang="tr"><text>yüzmek</text></form></citation>
<trait name="morph-type" value="stem"/>
<sense id="s1" order="0"><grammatical-info value="Verb"><trait name="class" value="A"/></grammatical-info>
<gloss lang="de"><text>schwimmen</text></gloss><gloss lang="en"><text>swim</text></gloss>
<definition><form lang="en"><text>move in <span class="emphasis">water</span></text></form></definition>
<example source="p. 3"><form lang="tr"><text>Ali yüzdü.</text></form>
<translation><form lang="en"><text>Ali swam.</text></form></translation></example>
<subsense id="s2"><gloss lang="en"><text>float</text></gloss></subsense>
</sense>
<note><form lang="en"><text>Common.</text></form></note>
<sense id="s3" order="1"><gloss lang="en"><text>skin</text></gloss>
<reversal type="en"><form lang="en"><text>flay</text></form></reversal></sense>
</entry>
<entry id="gone" dateDeleted="2020-01-01T00:00:00Z"/>
<entry id="ler"><lexical-unit><form lang="tr"><text>-ler</text></form></lexical-unit>
<trait name="morph-type" value="suffix"/>
<variant><form lang="tr"><text>-lar</text></form><trait name="environment" value="/ a _"/></variant>
<sense><gloss lang="en"><text>PL</text></gloss></sense></entry>
</lift>
"""
MDF = """\\_sh v3.0  400  MDF 4.0

\\lx yüz
\\hm 1
\\lc yüzmek
\\ps v
\\sn 1
\\ge swim ; bathe
\\gn schwimmen
\\de move in
  water
\\xv Ali yüzdü.
\\xe Ali swam.
\\nt Of people.
\\se yüzücü
\\ps n
\\ge swimmer
\\sn 2
\\ge skin
\\re flay ; peel
\\dt 01/Jan/2020

\\lx
\\ge lost

\\lx -ler
\\ps sfx
\\re *
\\ge PL
\\va -lar
\\ve After a
\\zz private
\\nt Common.

\\lx geldi
\\a gitti
\\u git -di
\\ge came
\\ps v
\\ge arrived
\\ps vi"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def said(entry):
    senses = [(dict(s.glosses), s.pos, dict(s.definitions), set(s.reversals)) for s in entry.senses]
    return entry.marked, entry.homograph, entry.morph_type, set(entry.allomorphs), entry.note, senses


def elements(data):
    """Each child of the root, without comments and the spaces between elements."""
    root = etree.fromstring(data, etree.XMLParser(remove_comments=True))
    children = (etree.tostring(child, with_tail=False).decode() for child in root)
    return [dict(root.attrib), *(etree.canonicalize(child, strip_text=True) for child in children)]


@cache
def schema():
    return etree.RelaxNG(file=str(shared("formats/lift/lift-0.13.rng")))


def rewritten(dictionary, entries=None, format=None):
    """The file, from entries and a header that have been through JSON, as they are in a database."""
    stored = json.dumps([[e.to_json() for e in entries or dictionary.entries], dictionary.header])
    found, header = json.loads(stored)
    return write_dictionary(list(map(LexicalEntry.from_json, found)), format or dictionary.format, header)


def with_sense(entry, number, **changes):
    senses = list(entry.senses)
    senses[number] = senses[number]._replace(**changes)
    return entry._replace(senses=tuple(senses))


def validated(data, folder, caplog):
    zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
    dataset = Dataset.from_metadata(next(folder.glob("*.json")))
    assert dataset.validate(log=logging.getLogger("cldf")) and not caplog.records
    return dataset
