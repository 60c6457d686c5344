"""What one format of dictionaries keeps of another's entries, and of random edits."""

import random

import pytest
from lxml import etree
from tests.support.dictionaries import (
    CLDF,
    LIFT,
    MDF,
    rewritten,
    said,
    schema,
    validated,
    with_sense,
)

from treegloss.formats.dictionaries import dictionary_losses, read_dictionary
from treegloss.glosses.dictionary import LexicalEntry, Sense


def random_edit(entries, random):
    """Some entries after one of the things that a lexicon does to them."""
    at, word = random.randrange(len(entries)), f"w{random.randrange(10**6)}"
    entry, other = entries[at], random.choice(entries)
    number = random.randrange(len(entry.senses) or 1)
    texts = random.choice([(), (("en", word),), (("en", f"<{word}> & \\x"), ("de", "ß"))])
    choices = [
        [entry._replace(headword=word)],
        [entry._replace(homograph=random.randrange(3))],
        [entry._replace(morph_type=random.choice(["stem", "root", "prefix", "enclitic", "bound stem"]))],
        [entry._replace(allomorphs=(*entry.allomorphs[random.randrange(2) :], word))],
        [entry._replace(allomorphs=())],
        [entry._replace(note=random.choice(["", word, f"{word}\n\\lx more"]))],
        [entry._replace(senses=entry.senses[::-1])],
        [entry._replace(senses=entry.senses[1:])],
        [entry._replace(senses=(*entry.senses, Sense((("en", word),), random.choice(["", "n"]))))],
        [entry._replace(senses=entry.senses + other.senses, extra=entry.extra + other.extra)],
        [entry._replace(senses=entry.senses[:1]), entry._replace(homograph=9, senses=entry.senses[1:])],
        [entry, LexicalEntry(word, 0, "suffix", ("a",), (Sense(texts, "sfx", texts),), "A note")],
        [entry] * (len(entries) == 1),
    ]
    if entry.senses:
        changes = [
            {"glosses": texts},
            {"definitions": texts},
            {"reversals": texts},
            {"pos": word},
            {"pos": ""},
        ]
        choices += [[with_sense(entry, number, **change)] for change in changes]
    return [*entries[:at], *random.choice(choices), *entries[at + 1 :]]


def plain(value):
    """A value with all its parts in order, since subsenses and subentries follow their parents."""
    if isinstance(value, dict | set | list):
        return sorted(map(repr, map(plain, value.items() if isinstance(value, dict) else value)))
    return tuple(map(plain, value)) if isinstance(value, tuple) else value


@pytest.mark.parametrize("target", ["lift", "mdf", CLDF])
@pytest.mark.parametrize("origin", ["lift", "mdf", CLDF])
def test_whatever_is_edited_is_read_back(origin, target, seeds=range(25)):
    dictionary = read_dictionary(MDF, "tr.db", mapping={"national": "de"})
    if origin != "mdf":
        dictionary = read_dictionary(rewritten(read_dictionary(LIFT, "tr.lift"), format=origin), "tr")
    for seed in seeds:
        entries, chance = dictionary.entries, random.Random(seed)
        for _ in range(1 + seed % 8):
            entries = random_edit(entries, chance)
        written = rewritten(dictionary, entries, target)
        found = read_dictionary(written, "out", mapping={"national": "de"} if target == "mdf" else None)
        assert plain(list(map(said, found.entries))) == plain(list(map(said, entries))), seed
        if target == "lift":
            root = etree.fromstring(written)
            ids = root.xpath("//entry/@id | //entry/@guid | //sense/@id | //subsense/@id")
            assert len(ids) == len(set(ids)), seed


def test_other_formats_get_the_further_fields_or_name_them_as_lost(tmp_path, caplog):
    lift, mdf = read_dictionary(LIFT, "tr.lift"), read_dictionary(MDF, "tr.db", mapping={"national": "de"})
    written = rewritten(lift, format="mdf")
    assert "\\gn schwimmen\n" in written.decode() and "\\xv Ali yüzdü.\n\\xe Ali swam.\n" in written.decode()
    assert "“class” is left out or changed, in 1 entry: yüz" in dictionary_losses(
        lift.entries, written, "mdf"
    )
    dataset = validated(rewritten(mdf, format=CLDF), tmp_path, caplog)
    assert [row["Description"] for row in dataset["SenseTable"]][:2] == ["move in water", "skin"]
    root = etree.fromstring(written := rewritten(mdf, format="lift"))
    assert root.xpath("//example/translation//text/text()") == ["Ali swam."]
    assert set(root.xpath("//entry//field/@type")) == set(root.xpath("header//field/@tag"))
    assert not dictionary_losses(mdf.entries, written, "lift") and schema().validate(root)
