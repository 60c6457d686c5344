"""Glossed sentences for tests."""

from functools import cache

from treegloss import demo
from treegloss.formats import GLOSSES, read_file
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.notation import parse, surface, with_labels
from treegloss.glosses.sentence import Sentence, Word
from treegloss.server.lexicon import entries
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers


def glossed(morphemes, glosses="", pos="", translation=""):
    words = [Word(surface(parse(text)), parse(text)) for text in morphemes.split()]
    for tier, line in (("gloss", glosses), ("pos", pos)):
        if line:
            words = [with_labels(word, text, tier) for word, text in zip(words, line.split(), strict=True)]
    return Sentence.plain((), translation)._replace(words=tuple(words))


def segmented(morphemes, translation=""):
    return glossed(morphemes, translation=translation)


def declare(site, project_id, *declared):
    """Give a project these tiers, in place of any with their names."""
    with site.db.write() as session:
        old = tiers.declared(session.get_one(Project, project_id))
        tiers.store(session, project_id, {tier.key: tier for tier in (*old, *declared)}.values())


@cache
def _demo():
    return tuple(read_file(demo.GLOSSED, kind=GLOSSES))


def demo_seed(count=None):
    return list(_demo()[:count])


def homophones(site, project_id):
    """Give a project a small dictionary in two languages, with two pairs of homophones."""

    def entry(headword, number, morph_type, gloss, russian, pos, *definition):
        sense = Sense((("en", gloss), ("ru", russian)), pos, tuple(("en", text) for text in definition))
        return LexicalEntry(headword, number, morph_type, senses=(sense,))

    written = [
        entry("yaz", 1, "stem", "summer", "лето", "n"),
        entry("yaz", 2, "stem", "write", "писать", "v"),
        entry("bank", 1, "stem", "bank", "банк", "n"),
        entry("bank", 2, "stem", "bank", "берег", "n"),
        entry("kuş", 0, "stem", "bird", "птица", "n", "An animal that flies."),
        entry("na", 0, "prefix", "NEG", "не", "pfx"),
        entry("lar", 0, "suffix", "PL", "МН", "sfx"),
    ]
    access = permissions.enter(site.db, OPERATOR, project_id)
    with access.write() as session:
        entries.replace(session, access, {}, written)
    site.jobs.drain(("quick",))
