"""Entries follow the accepted sentences, and come through archives."""

import io

import pytest
from tests.support import lexicon, teams
from tests.support.editor import base
from tests.support.glosses import glossed

from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.usage import Usage
from treegloss.server.activity import erasure
from treegloss.server.lexicon import entries
from treegloss.server.platform import OPERATOR
from treegloss.server.transfer.archive import packing, unpacking

SEED = [glossed("a-ev a", "3-house ERG", "pfx-n post"), glossed("a ev-ler", "be house-PL", "vi n-sfx")]
MADE = {"a1": ["ERG"], "a2": ["be"], "a-": ["3"], "ev": ["house"], "-ler": ["PL"]}
HOME = LexicalEntry("ev", senses=(Sense((("en", "home"),), "n"),))


@pytest.mark.both_databases
def test_a_new_gloss_makes_its_sense_and_a_correction_takes_it_back(site, make_glossing, editor):
    project = make_glossing(SEED, ["evde"])
    assert lexicon.glosses(site, project) == MADE
    ann, ids = editor("ann", project), lexicon.ids(site, project)
    ann.accept(item := ann.next(), glossed("ev-de", "hoem-LOC", "n-sfx"), next=False)
    assert lexicon.glosses(site, project) == MADE | {"ev": ["house", "hoem"], "-de": ["LOC"]}
    item = ann.open(item)
    ann.act("accept", item, base=base(item), analysis=glossed("evde", "home").to_json(), next=False)
    assert lexicon.glosses(site, project) == MADE | {"evde": ["home"]}
    assert lexicon.ids(site, project).items() >= ids.items()
    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, "ann"))
    site.jobs.drain(("quick",), ("lexicon",))
    assert lexicon.glosses(site, project) == MADE


def test_blind_work_makes_no_entry_until_it_is_disclosed(site, make_glossing, editor):
    project = make_glossing(SEED, ["su"])
    teams.plan(site, project, share=100)
    for name, gloss, known in (("ann", "water", {}), ("bob", "river", {"su": ["water", "river"]})):
        person = editor(name, project)
        person.accept(person.next(), glossed("su", gloss), next=False)
        assert lexicon.glosses(site, project) == MADE | known


@pytest.mark.both_databases
def test_writing_entries_and_undoing_it(site, make_glossing, access):
    meg = access("meg", project := make_glossing(SEED))
    ids = lexicon.ids(site, project)
    with meg.write() as session:
        (added,) = entries.replace(session, meg, {ids["ev"]: HOME}, [LexicalEntry("su")], job_id=1)
        assert entries.look_up(session, project, ["Ev"]).link(Usage("ev", gloss="house")) == (ids["ev"], 1)
    assert lexicon.glosses(site, project) == MADE | {"ev": ["home", "house"], "su": []}
    with meg.write() as session:
        assert entries.undo(session, meg, 1, 2) == (2, 0)
    assert lexicon.glosses(site, project) == MADE
    with meg.write() as session:
        assert entries.undo(session, meg, 2, 3) == (2, 0)
    assert lexicon.ids(site, project) == ids | {"su": added}


def test_an_archive_keeps_the_entries(site, make_glossing, access):
    meg = access("meg", project := make_glossing(SEED))
    with meg.write() as session:
        entries.replace(session, meg, {lexicon.ids(site, project)["ev"]: HOME})
    packing.write(meg, file := io.BytesIO())
    copy = unpacking.load(site.db, site.cache, file, "new.zip", unpacking.Choices(name="Copy"))["project"]
    site.jobs.drain(("quick",), ("lexicon",))
    lexicon.check(site, copy)
    assert [*lexicon.listed(site, copy).values()] == [*lexicon.listed(site, project).values()]
