"""Dictionaries that go back into the files that they came as."""

import io
import zipfile

import pytest
from tests.support.shared import shared

from treegloss.formats.dictionaries import read_dictionary, write_dictionary
from treegloss.formats.io.packs import zipped
from treegloss.glosses.dictionary import LexicalEntry, Sense

LIFT = """<?xml version='1.0' encoding='UTF-8' ?>
<!-- Exported. -->
<lift version='0.13'>
\t<entry id='kedi'>
\t\t<lexical-unit><form lang='tr'><text>kedi</text></form></lexical-unit>
\t\t<sense id='k1'>
\t\t\t<!-- ask again -->
\t\t\t<gloss lang='en'><text>cat</text></gloss>
\t\t\t<trait name='a' value='&#98;' />
\t\t</sense>
\t</entry>
\t<entry id='su'><lexical-unit><form lang='tr'><text>su</text></form></lexical-unit></entry>
</lift>""".replace("\n", "\r\n")
FILES = {
    "a.lift": {"": LIFT},
    "a.sfm": {"": "\\lx kedi\r\n\\ge cat\r\n\r\n\r\n\\lx  su\r\n"},
    "a.csv": {"": 'Lexeme;Page;English\r\n"kedi";7;cat\r\nsu;8; water\r\n'},
    "a.zip": {
        "entries.csv": 'ID,Language_ID,Headword\n"k",tur,kedi\ns,tur,su\n',
        "senses.csv": 'ID,Description,Entry_ID,Gloss\r\nk1,"a pet",k,cat\r\n',
        "notes.txt": "Notes.",
    },
}


def after(name, change):
    files = FILES[name]
    data = files[""].encode() if "" in files else b"".join(zipped((k, [v]) for k, v in files.items()))
    entries, header, _, format = read_dictionary(data, name, keeps=True)
    written = write_dictionary(change(*entries), format, header)
    if "" in files:
        return {"": written.decode()}
    with zipfile.ZipFile(io.BytesIO(written)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def reglossed(entry):
    (sense,) = entry.senses
    return entry._replace(senses=(sense._replace(glosses=((sense.glosses[0][0], "dog"),)),))


@pytest.mark.parametrize("name", FILES)
def test_nothing_changes_but_the_gloss_that_was_edited(name):
    assert after(name, lambda *entries: entries) == FILES[name]
    wanted = {path: text.replace("cat", "dog") for path, text in FILES[name].items()}
    assert after(name, lambda a, b: [reglossed(a), b]) == wanted


@pytest.mark.parametrize("name", FILES)
def test_entries_are_deleted_and_added(name):
    new = LexicalEntry("ev", morph_type="stem", senses=(Sense((("", "house"),)),))
    text = "".join(after(name, lambda a, b: [b, new]).values())
    assert "house" in text and "kedi" not in text and "cat" not in text
    assert all(line in text for own in FILES[name].values() for line in own.splitlines() if "su" in line)


@pytest.mark.parametrize("name", ["lift/tuwari.lift", "mdf/pem_lex_sb.db"])
def test_a_sample_without_its_last_entry_is_the_same_up_to_there(name):
    data = shared(f"formats/{name}").read_bytes()
    entries, header, _, format = read_dictionary(data, name, keeps=True)
    written = write_dictionary(entries[:-1], format, header)
    assert len(written) < len(data) and data.startswith(written[:-20])
