"""A dictionary's examples and citation forms are respelled in the records that its writers use."""

import io

import pytest

from treegloss.formats.dictionaries import read_dictionary, write_dictionary
from treegloss.formats.dictionaries.respelling import respelled
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.regrouping import joined

MDF = """\\_sh v3.0  400  MDF 4.0

\\lx kan
\\lc Fan
\\ps n
\\ge fox
\\xv Fi fv:Fan.
\\xe A fox.
\\se kanu
\\ps n
\\ge cub
"""
LIFT = """<lift version="0.13"><entry id="a">
<lexical-unit><form lang="x"><text>kan</text></form></lexical-unit>
<citation><form lang="x"><text>Fan</text></form><form lang="x-fonipa"><text>fan</text></form></citation>
<sense id="b"><example><form lang="x"><text>Fi <span class="b">Fan</span> Fo</text></form>
<translation><form lang="en"><text>A fox.</text></form></translation></example>
<subsense id="c"><gloss lang="en"><text>cub</text></gloss></subsense></sense>
</entry></lift>"""


@pytest.mark.parametrize(("text", "name"), [(MDF, "words.sfm"), (LIFT, "words.lift")], ids=["mdf", "lift"])
def test_only_what_is_in_the_language_changes(text, name):
    read = read_dictionary(io.BytesIO(text.encode()), name)
    new = [*respelled(read.entries, lambda text: text.replace("F", "V").replace("f", "v")).values()]
    before, after = (write_dictionary(entries, read.format, read.header) for entries in (read.entries, new))
    assert after == before.replace(b"MDF", b"MD?").replace(b"F", b"V").replace(b"MD?", b"MDF").replace(
        b"UTV", b"UTF"
    )
    assert ("citation form", "Van") in new[0].extra


def written(read, entries):
    new = respelled(entries, lambda text: text.replace("f", "v")).values()
    return write_dictionary(list(new), read.format, read.header).decode()


def test_what_a_merge_brought_changes_too_and_a_whole_word_with_its_parts():
    read = read_dictionary("\\lx a\n\\ge x\n\\xv fa\n\n\\lx e\n\\a fet\n\\u fe -t\n\\ge x\n\\xv fe\n", "a.db")
    assert "\\a vet\n\\u ve -t\n" in written(read, read.entries)
    assert "f" not in written(read, [joined(Linker(dict(enumerate(read.entries))), 1, 0).entries[0]])


def test_lift_keeps_other_languages_and_gets_a_new_time():
    text = LIFT.replace("Fan", "fan").replace('class="b"', 'lang="en"')
    read = read_dictionary(text.replace('id="a"', 'dateModified="2001-01-01"'), "a.lift")
    found = written(read, read.entries)
    assert (found.count(">van<"), found.count(">fan<")) == (1, 2) and "2001-" not in found
