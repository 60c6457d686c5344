"""A project of release 0.2.1 gets its entries from its sentences, FLEx's headwords and its word list.

That release made the files in ``tests/releases/word-list``, of a FLEx text, one more sentence and ``LINES``.
"""

from contextlib import closing
from pathlib import Path

import pytest
from tests.server.platform.test_database import run, unpacked
from tests.support import lexicon

from treegloss.glosses.sentence import Entry
from treegloss.server.lexicon import abbreviations, word_list
from treegloss.server.projects import projects
from treegloss.server.site import DATABASE_FILE, Site

KEPT = Path(__file__).parents[2] / "releases/word-list"
LINES = [
    Entry("ev", "house", "n", note="also home"),
    Entry("ev", "home", "n"),
    Entry("yaz", "write", "v"),
    Entry("yaz", "summer", "n", note="a season"),
    Entry("-lar", "PL", note="back vowels"),
    Entry("su", "", "n", note="no gloss"),
    Entry("*gel", "come", "v"),
    Entry("Ev", "Eve", "np"),
    Entry("kedi", note="only a note"),
    *map(
        Entry,
        ["=mi", "<um>", "ta~", "be-", "-n-", "bir şey", "kedi"],
        ["Q", "AV", "RED", "NEG", "LK", "something", "cat"],
    ),
]


@pytest.mark.parametrize("kind", ["database", "backup", "archive"])
def test_nothing_is_lost_and_homographs_keep_their_senses(kind, tmp_path):
    old, folder = unpacked(KEPT / "backup.sqlite.xz", tmp_path / "old" / DATABASE_FILE), tmp_path / "new"
    if kind == "backup":
        run("restore", old, "--data", folder)
    elif kind == "archive":
        Site.open(folder).close()
        run("archive", "import", KEPT / "story.treegloss.zip", "--data", folder)
    with closing(Site.open(old.parent if kind == "database" else folder)) as site:
        site.jobs.drain(("quick",), ("lexicon",))
        access = projects.named(site.db, "Story")
        found = lexicon.glosses(site, access.project.id)
        assert (found["yaz1"], found["yaz2"], found["ev"]) == (["summer"], ["write"], ["house", "home"])
        by_name = {lexicon.name(one): one for one in lexicon.listed(site, access.project.id).values()}
        assert (by_name["-lAr"].allomorphs, by_name["ev"].morph_type) == (("lar", "ler"), "stem")
        assert found["-lAr"] == ["PL"] and "-lar" not in found
        lines = [Entry("-lAr", "PL", note="-lar: back vowels"), *(one for one in LINES if one.form != "-lar")]
        assert sorted(word_list.lines(access)) == sorted(lines)
        assert not word_list.preview(access, LINES).changed
        labels = {one.label: (one.meaning, one.uses) for one in abbreviations.usage(access)}
        assert (labels["LK"], labels["PL"]) == (("linker", 0), ("plural", 2))
