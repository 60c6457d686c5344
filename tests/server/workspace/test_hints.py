"""Suggested and stale values on the tiers, through the API."""

import io

from sqlalchemy import select
from tests.support import teams
from tests.support.changes import Changer
from tests.support.editor import base, phrase
from tests.support.glosses import glossed

from treegloss.formats import Output
from treegloss.glosses import tiers as gloss_tiers
from treegloss.glosses.sentence import Sentence
from treegloss.server.platform.tables import Job
from treegloss.server.projects import tiers
from treegloss.server.transfer import imports
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import declared
from treegloss.trees import tiers as tree_tiers

WORD_GLOSS = declared("word", "word gloss")


def word_glossed(sentence, *values):
    return gloss_tiers.filled(sentence, WORD_GLOSS, {f"w{n}": [text] for n, text in enumerate(values)})


SEED = [word_glossed(glossed("ev-ler yan-dı", "house-PL burn-PST"), "houses", "burned")]


def suggested(view):
    return {hint["ref"]: hint["suggested"] for hint in view["hints"] if hint["suggested"]}


def stale(view):
    return [hint["ref"] for hint in view["hints"] if hint["is_stale"]]


def accept(user, item, sentence):
    return user.act("accept", item, base=base(item), analysis=sentence.to_json())["item"]


def test_values_are_suggested_and_learned_but_never_stored_unseen(make_glossing, editor):
    ann = editor("ann", make_glossing(seed=SEED, sentences=["Evler kedi", "kedi"]))
    item = ann.next()
    assert suggested(item["view"]) == {"w0": ["houses"]}
    assert "houses" not in str(item["view"]["sentence"])
    done = gloss_tiers.filled(glossed("Ev-ler kedi", "house-PL cat"), WORD_GLOSS, {"w1": ["a cat"]})
    assert suggested(accept(ann, item, done)["view"]) == {"w0": ["a cat"]}
    assert Sentence.from_json(ann.open(item)["analysis"]).words == done.words


def test_nothing_is_suggested_without_help_or_from_blind_work(site, make_glossing, editor):
    unhelped = editor("ann", make_glossing(seed=SEED, sentences=["evler"], condition="no-suggest"))
    body = {"sentence": glossed("ev-ler", "house-PL").to_json()}
    view = unhelped.call("POST", f"/items/{unhelped.next()['id']}/glosses/analyse", body)
    assert view["hints"] and not suggested(view)

    project = make_glossing(seed=SEED, sentences=["kedi", "kedi geldi"])
    teams.plan(site, project, people=2, share=100)
    ann, bob = editor("ann", project), editor("bob", project)
    following = accept(ann, ann.next(), word_glossed(glossed("kedi", "cat"), "a cat"))
    assert suggested(following["view"]) == {"w0": ["a cat"]}
    body = {"sentence": glossed("kedi", "cat").to_json()}
    assert not suggested(bob.call("POST", f"/items/{bob.next()['id']}/glosses/analyse", body))


def test_a_value_is_stale_from_an_edit_until_it_is_confirmed(make_glossing, editor):
    ann = editor("ann", make_glossing(glosses=SEED))
    item = ann.next()
    edited = word_glossed(glossed("o ev-ler yan-dı", "the home-PL burn-PST"), "", "houses", "burned")
    view = ann.call("POST", f"/items/{item['id']}/glosses/analyse", {"sentence": edited.to_json()})
    assert (stale(item["view"]), stale(view)) == ([], ["w1"])
    accept(ann, item, edited)
    item = ann.open(item)
    assert stale(item["view"]) == ["w1"] and "w1" not in suggested(item["view"])
    note = Tier("word", "_for:word gloss", "")
    accept(ann, item, gloss_tiers.filled(edited, note, {"w1": [view["hints"][1]["basis"]]}))
    item = ann.open(item)
    assert not stale(item["view"]) and "_for" not in str(item["analysis"])


def test_an_adjudicator_sees_stale_only_what_no_version_has(site, make_glossing, editor):
    project = make_glossing(seed=SEED, sentences=["evler yandı"])
    teams.plan(site, project, people=2, share=100)
    other = word_glossed(glossed("ev-ler yan-dı", "home-PL burn-PST"), "homes", "burned")
    for name, version in (("ann", SEED[0]), ("bob", other)):
        user = editor(name, project)
        accept(user, item := user.next(), version)
    meg, found = editor("meg", project), []
    for sentence in (other, SEED[0], word_glossed(other, "houses")):
        body = {"sentence": sentence.to_json()}
        found.append(stale(meg.call("POST", f"/items/{item['id']}/glosses/analyse", body)))
    assert found == [[], [], ["w0"]]


def test_a_change_marks_what_it_leaves_stale_and_its_undoing_does_not(site, make_glossing, client):
    manager = Changer(site, client("meg"), make_glossing(glosses=SEED))
    item = manager.next()
    change = manager.apply(manager.reanalyse(gloss="house", new_gloss="home"))
    assert stale(manager.open(item)["view"]) == ["w0"]
    manager.undo(change)
    assert manager.open(item)["analysis"] == item["analysis"]


def test_a_tier_that_comes_to_follow_is_learned_by_a_refit(site, make_project, editor):
    spelling = Tier("word", "spelling", "Spelling")
    seed = tree_tiers.filled(phrase(["colour", "it"], "S"), spelling, {"t0": ["color"]})
    project = make_project(seed=[seed], sentences=["it is", "my colour"])
    with site.db.write() as session:
        tiers.store(session, project, [spelling._replace(follows="form")])
    ann = editor("ann", project)
    item = ann.accept(ann.next())["item"]
    site.jobs.run(site.db.scalar(select(Job.id).filter_by(kind="upkeep", state="queued")))
    site.jobs.drain(("slow",), ("training",))
    assert suggested(ann.open(item)["view"]) == {"t1": ["color"]}


def test_a_tier_is_declared_in_the_language_that_its_file_gives(site, make_glossing, access):
    russian, project = Tier("word", "перевод", "Перевод", "ru"), make_glossing()
    with Output([gloss_tiers.filled(SEED[0], russian, {"w0": ["дома"]})], "eaf", tiers=[russian]) as output:
        file = io.BytesIO(b"".join(output.chunks()))
    imports.load(access("meg", project), site.cache, file, "a.eaf", "glosses")
    assert russian in tiers.declared(access("meg", project).project)
