"""Updating a project from a file: what is proposed, what is applied, and what undoing leaves."""

import io
import random
import re
import shutil
from datetime import timedelta
from functools import partial
from unicodedata import normalize

import pytest
from sqlalchemy import func, select
from tests.support.changes import keys
from tests.support.editor import base, phrase
from tests.support.glosses import glossed
from tests.support.reviews import add_versions
from tests.support.sites import as_file
from tests.support.teams import user_id
from tests.support.updating import Manager, Project
from tests.support.workspace import clause

from treegloss.formats import render
from treegloss.formats.base import STATUS
from treegloss.server.activity import erasure
from treegloss.server.changes import history, previews
from treegloss.server.corpus import deletion
from treegloss.server.corpus.lifecycle import copies, revising
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.platform.tables import User
from treegloss.server.releases import downloads as releases
from treegloss.server.releases import freezing
from treegloss.server.site import Site
from treegloss.server.transfer import imports, updates, uploads
from treegloss.server.transfer.archive import packing, unpacking
from treegloss.server.transfer.updates import staging
from treegloss.server.transfer.updates.change import Update
from treegloss.server.workspace import replacing
from treegloss.trees.tree import ROOT, Node, Tree

NOUNS = ("cat", "horse", "elephant", "bird", "crocodile")
TREES = [clause(noun, "saw", noun + "s", f"s{n}") for n, noun in enumerate(NOUNS, 1)]


@pytest.fixture
def meg(site, client, make_project):
    return Manager(site, client("meg"), make_project())


def relabelled(tree, category):
    return tree._replace(nodes=(tree.nodes[0]._replace(category=category), *tree.nodes[1:]))


def bare(trees):
    return [Tree.flat(tree.words, tree.id) for tree in trees]


@pytest.mark.both_databases
def test_changed_new_and_missing_sentences_land_together_and_are_undone_together(site, meg):
    lemmas = [t._replace(tokens=tuple(w._replace(lemma=w.form.upper()) for w in t.tokens)) for t in TREES]
    meg.add(lemmas, "finished", annotator=user_id(site, "ann"))
    meg.act("comments", {"id": meg.item("s2").id}, text="Look here")
    before, old = meg.text("jsonl"), meg.text("penn")
    first, between = phrase(["at", "first"], "PP"), phrase(["in", "between"], "PP")
    edited = [
        first,
        TREES[0],
        between,
        relabelled(TREES[1], "Q"),
        clause("elefant", "saw", "elephants"),
        TREES[4],
    ]
    file = render([tree._replace(id="") for tree in edited], "penn").text

    preview = meg.update(file.replace("\n", "\r\n").encode("utf-16"))
    assert meg.verdicts(preview) == {"changed": "s2 s3", "new": "1 2", "missing": "s4"}
    assert meg.text("jsonl") == before and "Missing: 1" in meg.page(preview)
    again = meg.update(file)
    meg.tick(preview, groups={"missing": True})
    change = meg.apply(preview)
    assert change["message"] == "Changed 2 sentences. Added 2 sentences and removed 1 sentence."
    assert meg.rows() == [
        "1 accepted",
        "s1 accepted ann",
        "2 accepted",
        *(f"s{n} accepted ann" for n in "235"),
    ]
    after = meg.text("jsonl")
    assert after.count("HORSE") == 2 and "ELEPHANT" in after and "elefant" in after
    assert meg.get(f"/items/{meg.item('s2').id}/history")["revisions"][0]["by"] == "meg"
    assert "Look here" in meg.text(details=True)

    # Neither a preview from before, nor the same file, nor an old download brings anything.
    assert "Passed over 2 new sentences" in meg.apply(again)["message"]
    assert meg.verdicts(meg.update(file)) == {}
    assert meg.verdicts(meg.update(old)) == {"missing": "1 2", "removed": "s4"}
    assert meg.text("jsonl") == after

    undoing = meg.undo(change)
    assert meg.text("jsonl") == before
    assert meg.verdicts(meg.update(file)).keys() == {"changed", "new", "missing"}
    redoing = meg.undo(undoing)
    assert meg.text("jsonl") == after
    meg.accept("bob", "2", "X")
    assert [one["name"] for one in meg.undo(redoing)["edited"]] == ["2"]
    assert meg.rows()[:3] == ["s1 accepted ann", "2 accepted bob", "s2 accepted ann"]


def test_a_download_has_no_stale_marks_and_takes_none_away_when_it_comes_back(meg):
    tree = TREES[0]
    first = tree.tokens[0]._replace(extra=(("gloss", "x"),))
    meg.add([tree._replace(tokens=(first, *tree.tokens[1:]))], "finished")
    meg.save("meg", tree._replace(tokens=(first._replace(form=f"{first.form}e"), *tree.tokens[1:])))
    files = meg.text("export"), meg.text("jsonl")
    assert all("_for" not in file and not meg.verdicts(meg.update(file)) for file in files)
    meg.apply(meg.update(files[1].replace('"NP"', '"DP"')))
    stored = str(meg.open({"id": meg.item("s1").id})["analysis"])
    assert "DP" in stored and "_for:gloss" in stored


def test_what_changed_on_both_sides_is_a_conflict_unless_the_file_knew_of_ours(meg):
    meg.add(bare(TREES), "sentences")
    for name in ("s1", "s2", "s3", "s4"):
        meg.accept("ann", name, "NP")
    never_left = render([phrase(TREES[0].words, "VP")._replace(id="s1")], "export").text
    assert meg.verdicts(meg.update(never_left))["conflict"] == "s1"

    download = meg.text(selection="all")
    assert meg.verdicts(meg.update(download.replace("NP", "DP"))) == {"changed": "s1 s2 s3 s4"}
    meg.accept("bob", "s2", "AP")
    meg.accept("bob", "s3", "AP")
    meg.text()  # A later download is not the one that was edited.
    preview = meg.update(download.replace("NP", "DP", 2))
    assert meg.verdicts(preview) == {"conflict": "s2", "changed": "s1"}
    assert preview["proposals"][0]["before"] and preview["proposals"][0]["after"]
    assert not preview["proposals"][0]["ticks"][0]["ticked"]
    meg.tick(preview, ticks={keys(preview)[0]: True})
    change = meg.apply(preview)
    assert meg.rows()[:3] == ["s1 accepted ann", "s2 accepted", "s3 accepted bob"]
    meg.undo(change)
    assert meg.rows()[:3] == ["s1 accepted ann", "s2 accepted bob", "s3 accepted bob"]


def test_a_laptops_copy_merges_back_twice_without_duplicates(site, meg, tmp_path, _site_with_users):
    meg.add(bare(TREES), "sentences")
    meg.add([phrase(["already", "there"], "AP")], "finished", "old.jsonl")
    packing.write(meg.access, archive := io.BytesIO())
    elsewhere = Site(shutil.copytree(_site_with_users(None).folder, tmp_path / "laptop"))
    choices = unpacking.Choices(match_names=True)
    laptop = Project(
        elsewhere, unpacking.load(elsewhere.db, elsewhere.cache, archive, "a.zip", choices)["project"]
    )
    for name in ("s1", "s2", "s3"):
        laptop.accept("bob", name, "VP")
    laptop.add([phrase(["the", "dog", "sleeps"], "S")], "finished", "field.jsonl")
    meg.accept("ann", "s3", "NP")
    meg.accept("ann", "s4", "NP")
    meg.add([phrase(["the", "cow", "sleeps"], "S")], "finished", "office.jsonl")
    before = meg.text()

    preview = meg.update(laptop.text(details=True))
    assert meg.verdicts(preview) == {"conflict": "s3", "finished": "s1 s2", "new": "7"}
    change = meg.apply(preview)
    ours = ["s3 accepted ann", "s4 accepted ann"]
    rest = ["6 accepted", "7 accepted", "7 accepted"]
    assert meg.rows() == ["s1 accepted bob", "s2 accepted bob", *ours, "s5 open", *rest]
    undoing = meg.undo(change)
    assert meg.text() == before and meg.rows()[:2] == ["s1 open", "s2 open"]
    meg.undo(undoing)

    laptop.accept("ann", "s2", "XP")
    laptop.accept("bob", "s5", "VP")
    preview = meg.update(laptop.text(selection="all", details=True))
    assert meg.verdicts(preview) == {"conflict": "s3", "changed": "s2", "finished": "s5", "missing": "s4"}
    assert "perhaps after the file" in meg.group(preview, "missing")["proposals"][0]["note"]
    meg.apply(preview)
    assert meg.rows() == ["s1 accepted bob", "s2 accepted ann", *ours, "s5 accepted bob", *rest]
    assert meg.text().count("dog") == meg.text().count("cow") == 1

    # An update can still be undone where the project has moved to.
    packing.write(meg.access, archive := io.BytesIO())
    choices = unpacking.Choices(name="Moved", match_names=True)
    moved = Project(
        elsewhere, unpacking.load(elsewhere.db, elsewhere.cache, archive, "b.zip", choices)["project"]
    )
    elsewhere.jobs.run(history.undo(moved.access, history.listed(moved.access)[0][0].id).id)
    assert moved.rows() == ["s1 accepted bob", "s2 accepted bob", *ours, "s5 open", *rest]
    elsewhere.close()


def test_guesses_drafts_blind_work_and_rough_trees_are_not_taken_for_finished(site, meg, editor):
    meg.add(bare(TREES[:4]), "sentences")
    meg.add([TREES[4]], "trees", "rough.jsonl")
    add_versions(site, meg.id, ann=[phrase(TREES[0].words, "SECRET")], bob=[phrase(TREES[0].words, "NP")])
    ann = editor("ann", meg.id)
    opened = ann.open({"id": meg.item("s2").id})
    ann.draft(opened, opened["view"]["draft"])
    guess = (("guessed", "yes"),)
    trees = [*TREES[:2], TREES[2]._replace(meta=guess), TREES[3], relabelled(TREES[4], "Q")]
    file = as_file([*trees, clause("owl", "ate", "mouse", "s6")._replace(meta=guess)]).read()

    preview = meg.update(file)
    found = {"conflict": "s2", "changed": "s5", "finished": "s4", "new": "s6", "kept": "s1"}
    assert meg.verdicts(preview) == found and "SECRET" not in str(meg.group(preview, "kept"))
    change = meg.apply(preview)
    assert meg.rows() == ["s1 review", "s2 open", "s3 open", "s4 accepted", "s5 open", "s6 open"]
    assert not meg.item("s6").is_analysed
    meg.apply(meg.update(file, finished=True, annotator=user_id(site, "bob")))
    assert meg.rows()[4] == "s5 accepted bob"
    meg.undo(change)
    reopened = ann.open({"id": meg.item("s4").id})
    assert base(reopened) and reopened["view"]["draft"]["locks"] == opened["view"]["draft"]["locks"]


def test_an_update_that_is_cut_off_leaves_nothing(site, meg, monkeypatch):
    meg.add(TREES[:2], "finished")
    assert "no sentence of edited" in meg.update(as_file(TREES[2:]).read(), status=422)["message"]
    before = meg.text()
    preview = meg.update(as_file([relabelled(TREES[0], "Q"), *TREES[1:]]).read())
    with monkeypatch.context() as patch:
        patch.setattr(revising, "_tell", lambda *given: 1 / 0)
        site.jobs.run(meg.call("POST", f"/changes/previews/{preview['id']}/apply")["id"])
    assert meg.text() == before
    staging.remove_left_over(site.db)
    assert [site.db.scalar(select(func.count()).select_from(table)) for table in (Item, Document)] == [2, 1]
    assert meg.apply(preview)["message"] == "Changed 1 sentence. Added 3 sentences."


def test_a_format_without_phrases_changes_tags_and_a_bare_sentence_takes_no_tree_away(meg):
    meg.add(TREES[:2], "finished")
    before = meg.text()
    assert meg.verdicts(
        meg.update(as_file([Tree.flat(["the", "cat", "saw", "a", "cats"], "s1"), TREES[1]]).read())
    ) == {"kept": "s1"}
    meg.apply(meg.update(meg.text("conllu").replace("\tV\t", "\tVERB\t")))
    assert meg.text() == before.replace("\tV\t", "\tVERB\t") != before


def test_sentences_that_share_only_their_ids_are_conflicts(meg):
    meg.add(TREES, "finished")
    other = clause("owl", "ate", "mouse", "s2")
    assert meg.verdicts(meg.update(as_file([TREES[0], other, *TREES[2:]]).read())) == {"conflict": "s2"}
    greek = meg.text().translate(str.maketrans("aehtcw", "αεητκω")).replace("ωord", "word")
    assert meg.verdicts(meg.update(greek)) == {"conflict": "s1 s2 s3 s4 s5"}


def test_glosses_keep_what_the_file_lacks_and_a_further_file_becomes_a_document(site, client, make_glossing):
    meg = Manager(site, client("meg"), make_glossing())
    cats, dogs = (
        glossed("kedi-ler", "cat-PL", "n-sfx", "Cats."),
        glossed("köpek-ler", "dog-PL", "n-sfx", "Dogs."),
    )
    meg.add([cats, dogs._replace(notes=("Heard once",))], "finished", format="gloss-jsonl")
    before = meg.text("gloss-jsonl")
    files = {
        "a.txt": "\\t kediler\n\\m kedi-ler\n\\g cat-PL\n\n\\t köpekler\n\\m köpek-ler\n\\g hound-PL\n",
        "b.txt": "\\t evler\n\\m ev-ler\n\\g house-PL\n",
    }
    sent = [(io.BytesIO(text.encode()), name) for name, text in files.items()]
    given = meg.client.post(f"{meg.base}/uploads", data={"file": sent}).json
    assert meg.call("POST", "/uploads/preview", given)["updates"] == ["text.jsonl"]
    preview = meg.call("POST", "/uploads/update", given)
    assert meg.verdicts(preview) == {"changed": "2", "new": "3"}
    change = meg.apply(preview)
    assert meg.text("gloss-jsonl").startswith(before.replace('"dog"', '"hound"'))
    assert [one["name"] for one in meg.get("/documents")["documents"]] == ["text.jsonl", "b.txt"]
    undoing = meg.undo(change)
    assert meg.text("gloss-jsonl") == before and len(meg.get("/documents")["documents"]) == 1
    assert [one.name for one in deletion.deleted_documents(meg.access)] == ["b.txt"]
    redoing = meg.undo(undoing)
    assert "house" in meg.text("gloss-jsonl") and not deletion.deleted_documents(meg.access)
    meg.undo(redoing)
    with meg.access.write() as session:
        session.scalar(select(Document).filter_by(name="b.txt")).deleted_at -= timedelta(days=365)
    deletion.purge(site.db)
    assert site.db.scalars(select(Document.name).where(Document.name != "")) == ["text.jsonl"]


def test_a_release_is_dated_by_when_it_was_made(site, meg):
    meg.add(bare(TREES), "sentences")
    for tree in TREES:
        meg.accept("ann", tree.id, "NP")
    made = freezing.make(meg.access, site.cache, freezing.NewRelease(name="One"))
    meg.accept("bob", "s1", "AP")
    meg.text()
    request = releases.ReleaseRequest(format="export")
    with releases.prepared(meg.access, site.models, made["release"], request) as export:
        file = b"".join(export.chunks())
    assert meg.verdicts(meg.update(file.replace(b"NP", b"DP", 2))) == {"conflict": "s1", "changed": "s2"}


def test_accepting_a_rough_tree_as_it_stands_is_work_that_an_older_file_does_not_overwrite(meg):
    meg.add([phrase(tree.words, "NP")._replace(id=tree.id) for tree in TREES[:2]], "trees")
    meg.text()
    for name in ("s1", "s2"):
        meg.accept("ann", name, "NP")
    corrected = phrase(TREES[0].words, "DP")._replace(id="s1")
    assert meg.verdicts(meg.update(as_file([corrected]).read()))["conflict"] == "s1"
    assert meg.verdicts(meg.update(meg.text().replace("NP", "DP"))) == {"changed": "s1 s2"}
    unfinished = phrase(TREES[1].words, "NP")._replace(id="s2", meta=((STATUS, "open"),))
    assert meg.verdicts(meg.update(as_file([corrected, unfinished]).read())) == {"conflict": "s1"}


def test_work_that_began_after_the_preview_or_the_update_is_left_alone(meg, editor):
    meg.add(bare(TREES[:4]), "sentences")
    ann = editor("ann", meg.id)

    def begin_draft(name):
        opened = ann.open({"id": meg.item(name).id})
        ann.draft(opened, opened["view"]["draft"])

    preview = meg.update(as_file([phrase(t.words, "NP")._replace(id=t.id) for t in TREES[:4]]).read())
    begin_draft("s1")
    change = meg.apply(preview)
    assert [one["name"] for one in change["edited"]] == ["s1"]
    begin_draft("s2")
    meg.accept("bob", "s3", "NP")
    assert [one["name"] for one in meg.undo(change)["edited"]] == ["s2", "s3"]
    assert meg.rows() == ["s1 open", "s2 accepted", "s3 accepted bob", "s4 open"]


def test_a_conflict_with_a_draft_can_be_ticked_and_is_not_credited_to_whom_it_overrules(meg, editor):
    meg.add(TREES[:1], "finished")
    meg.accept("bob", "s1", "NP")
    ann = editor("ann", meg.id)
    opened = ann.open({"id": meg.item("s1").id})
    ann.draft(opened, opened["view"]["draft"])
    preview = meg.update(as_file([relabelled(TREES[0], "Q")]).read())
    assert all(said in preview["proposals"][0]["note"] for said in ("changed here too", "a draft"))
    meg.tick(preview, groups={"conflict": True})
    meg.apply(preview)
    assert meg.rows() == ["s1 accepted"]


def test_undoing_a_change_to_a_reopened_sentence_keeps_its_author(meg):
    meg.add(bare(TREES[:1]), "sentences")
    meg.accept("ann", "s1", "NP")
    meg.act("withdraw", {"id": meg.item("s1").id}, base=meg.item("s1").revision_id)
    preview = meg.update(meg.text().replace("NP", "DP"))
    meg.tick(preview, groups={"conflict": True})
    meg.undo(meg.apply(preview))
    assert meg.rows() == ["s1 open ann"]


def test_removed_sentences_come_back_beside_their_twins_and_without_erased_work(site, meg):
    meg.add([*bare(TREES[:3]), *bare([TREES[0]._replace(id="twin")])], "sentences")
    for who, name in (("bob", "s1"), ("ann", "s2")):
        meg.accept(who, name, "NP")
    preview = meg.update(as_file(bare([TREES[2], TREES[0]._replace(id="twin")])).read())
    meg.tick(preview, groups={"missing": True})
    change = meg.apply(preview)
    erasure.erase(site.db, site.cache, OPERATOR, user_id(site, "ann"))
    meg.undo(change)
    assert meg.rows() == ["s1 accepted bob", "s2 open", "s3 open", "twin open"]


def test_undoing_spares_the_sentences_that_have_the_ids_of_purged_ones(site, meg):
    meg.add(TREES[:1], "finished")
    change = meg.apply(meg.update(as_file(TREES[:2]).read()))
    deletion.purge_document(site.db, meg.item("s1").document_id)
    meg.add(TREES[2:], "finished")
    meg.undo(change)
    assert meg.rows() == ["s3 accepted", "s4 accepted", "s5 accepted"]


def test_a_new_sentence_follows_all_parts_of_one_that_was_split_here(meg):
    meg.add(bare(TREES[::2]), "sentences")
    preview = meg.update(as_file(bare(TREES[:3])).read())
    words = TREES[0].words
    halves = [replacing.Part(Tree.flat(some).to_json(), {}) for some in (words[:2], words[2:])]
    ann = permissions.enter(meg.site.db, meg.site.db.scalar(select(User).filter_by(name="ann")), meg.id)
    with ann.write() as session:
        replacing.replace(session, ann, [session.get(Item, meg.item("s1").id)], halves)
    meg.apply(preview)
    assert meg.rows() == [f"{name} open" for name in ("s1.1", "s1.2", "s2", "s3", "s5")]


def test_what_a_file_without_ids_has_split_is_not_added_beside_the_whole(meg):
    long = phrase(["in", "the", "morning", "it", "rained", "and", "by", "evening", "all", "was", "dry"], "S")
    meg.add([TREES[0], long._replace(id="s2")], "finished")
    halves = phrase(long.words[:5], "S"), phrase(long.words[5:], "S")
    preview = meg.update(as_file([TREES[0], *halves, TREES[4]]).read())
    new = meg.group(preview, "new")["proposals"]
    assert [one["ticks"][0]["ticked"] for one in new] == [False, False, True]


def test_guesses_that_a_download_could_not_mark_are_not_accepted_unasked(site, meg):
    meg.add(TREES[:2], "finished")
    meg.add(bare(TREES[2:3]), "sentences", "rest.jsonl")
    file = meg.text("penn", "all", guess=True)
    assert meg.verdicts(meg.update(file)) == {"conflict": "s3"}
    assert meg.verdicts(meg.update(file, finished=True)) == {"finished": "s3"}


def test_blind_work_does_not_start_from_an_unfinished_analysis_that_an_update_brought(site, meg):
    meg.add(bare(TREES[:1]), "sentences")
    meg.apply(meg.update(as_file([TREES[0]._replace(meta=((STATUS, "open"),))]).read()))
    with site.db.read() as session:
        start = copies.start(session, meg.access, session.get(Item, meg.item("s1").id))
    assert not (start.revision or start.is_analysed or start.source.get("nodes"))


def test_a_file_in_another_unicode_composition_has_only_its_edits(meg):
    meg.add([clause(noun, "sá", "tré", f"s{n}") for n, noun in enumerate(("kýr", "mús"))], "finished")
    before = meg.text()
    file = normalize("NFD", before.replace("NP", "DP", 1))
    sent = meg.client.post(f"{meg.base}/uploads", data={"file": (io.BytesIO(file.encode()), "a")}).json
    assert meg.call("POST", "/uploads/preview", sent)["updates"] == ["text.jsonl"]
    preview = meg.update(file)
    assert meg.verdicts(preview) == {"changed": "s0"}
    meg.apply(preview)
    assert meg.text() == before.replace("NP", "DP", 1) != before


def test_the_preview_advances_while_the_file_is_read(site, meg, monkeypatch):
    meg.add(TREES, "finished")
    monkeypatch.setattr(imports.intake, "BATCH", 2)
    upload = uploads.add(meg.access, as_file(TREES), "a.jsonl")
    preview = updates.begin(meg.access, site.cache, [upload.id], updates.Choices(), waits=False)
    steps = list(Update(meg.access, preview.params).steps(site.cache, preview))
    assert not steps[0].found and 0 < steps[0].fraction <= steps[1].fraction < steps[-1].fraction


def test_no_new_sentence_goes_into_a_document_that_was_deleted_after_the_preview(site, meg):
    meg.add(TREES, "finished")
    preview = meg.update(render([*TREES, phrase(["a", "new", "one"], "NP")._replace(id="new")], "jsonl").text)
    (document,) = meg.get("/documents")["documents"]
    meg.call("DELETE", f"/documents/{document['id']}?name={document['name']}")
    before = meg.rows()
    site.jobs.run(job := meg.call("POST", f"/changes/previews/{preview['id']}/apply")["id"])
    assert "has been deleted" in meg.get(f"/changes/{job}")["message"] and meg.rows() == before


def stacked(name, labels):
    """One of the sentences under a chain of phrases, the lowest first."""
    tree = next(tree for tree in TREES if tree.id == name)
    nodes = [Node(id=n, category=one, parent=n + 1) for n, one in enumerate(labels, 1)]
    nodes[-1] = nodes[-1]._replace(parent=ROOT)
    return Tree(tuple(token._replace(parent=1) for token in tree.tokens), tuple(nodes), id=name).check()


@pytest.mark.parametrize(
    ("first", "here", "there", "conflicts"),
    [
        ("A A", "B B", "C C", "s1 s2"),  # The file lacks the label that was given here.
        ("- -", "B B", "C C", "s1 s2"),
        ("A A", "B B", "B C", "s2"),  # Both sides made one correction alike.
        ("AB A", "A A", "AC A", "s1"),  # The file relabels a phrase that was removed here.
    ],
)
def test_a_later_download_does_not_hide_work_that_the_file_may_not_know(meg, first, here, there, conflicts):
    def trees(labels):
        pairs = zip(TREES, labels.split(), strict=False)
        return [bare([tree])[0] if some == "-" else stacked(tree.id, some) for tree, some in pairs]

    meg.add(trees(first), "sentences" if "-" in first else "finished")
    meg.text()
    for tree in trees(here):
        meg.save("ann", tree)
    meg.text()
    assert meg.verdicts(meg.update(as_file(trees(there)).read())) == {"conflict": conflicts}


@pytest.mark.parametrize("seed", range(4))
def test_no_file_overwrites_unasked_what_was_done_here_after_its_download(meg, seed):
    chance, ours = random.Random(seed), {tree.id: "AB" for tree in TREES[:4]}
    meg.add([stacked(*one) for one in ours.items()], "finished")
    copies, disputed = [dict(ours)], 0
    for _ in range(4):
        label = chance.choice("ABC")
        for name in chance.sample(sorted(ours), chance.randint(1, 3)):
            was = ours[name]
            ours[name] = chance.choice([label + was[1:], was[0] + label, was[0], copies[0][name]])
            meg.save("ann", stacked(name, ours[name]))
        meg.text()
        copies.append(dict(ours))
    for copy in copies:
        old = chance.choice("ABC")
        edit = partial(re.sub, chance.choice([old, "^.", ".$"]), "X")
        theirs = {name: edit(was) if chance.random() < 0.8 else was for name, was in copy.items()}
        found = meg.verdicts(meg.update(as_file([stacked(*one) for one in theirs.items()]).read()))
        assert all(ours[name] == copy[name] for name in found.get("changed", "").split())
        disputed += len(found.get("conflict", "").split())
    assert disputed


def test_a_sentence_that_is_newer_here_is_not_called_unchanged(meg):
    meg.add(TREES, "finished")
    file = meg.text()
    meg.accept("ann", "s2", "NP")
    groups = meg.update(file)["groups"]
    assert [(one["title"], one["sentences"]) for one in groups] == [("Newer here", 1), ("Unchanged", 4)]


@pytest.mark.parametrize("names", [("s1.1", "s1.2"), ("", "")])
def test_what_was_joined_here_and_split_in_the_file_is_not_added_again(meg, names):
    meg.add(bare(TREES[:3]), "sentences")
    words = TREES[0].words
    whole = replacing.Part(Tree.flat([*words, *TREES[1].words]).to_json(), {})
    ann = permissions.enter(meg.site.db, meg.site.db.scalar(select(User).filter_by(name="ann")), meg.id)
    with ann.write() as session:
        replacing.replace(session, ann, [session.get(Item, meg.item(n).id) for n in ("s1", "s2")], [whole])
    halves = Tree.flat(words[:2], names[0]), Tree.flat(words[2:], names[1])
    preview = meg.update(as_file([*halves, *bare(TREES[1:4])]).read())
    assert [one["ticks"][0]["ticked"] for one in meg.group(preview, "new")["proposals"]] == [
        False,
        False,
        True,
    ]


def test_a_preview_that_is_cut_off_goes_on_with_each_sentence_once(site, meg, monkeypatch):
    meg.add(TREES[1:], "finished")
    monkeypatch.setattr(updates.judging, "BATCH", 2)
    upload = uploads.add(meg.access, as_file([relabelled(tree, "Q") for tree in TREES]), "a.jsonl")
    preview = updates.begin(meg.access, site.cache, [upload.id], updates.Choices(), waits=False)
    change = Update(meg.access, preview.params)

    def cut_off(message, fraction):
        if fraction > 0.7:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        previews.compute(meg.access, site.cache, change, preview, cut_off)
    for name in ("s2", "s5"):
        meg.accept("ann", name, "NP")
    previews.compute(meg.access, site.cache, change, previews.get(meg.access, preview.id))
    assert meg.verdicts(meg.preview(preview.id)) == {"conflict": "s5", "changed": "s2 s3 s4", "new": "s1"}


def test_the_first_page_has_only_what_the_rest_of_the_file_cannot_alter(site, meg, monkeypatch):
    def with_lemmas(tree):
        return tree._replace(tokens=tuple(token._replace(lemma="x") for token in tree.tokens))

    last = with_lemmas(clause("owl", "ate", "mouse", "s6"))
    meg.add([TREES[0], with_lemmas(TREES[1]), *TREES[2:], last], "finished")
    meg.accept("ann", "s3", "NP")
    file = as_file([relabelled(TREES[0], "Q"), TREES[1], relabelled(TREES[2], "Q"), *TREES[3:], last])
    monkeypatch.setattr(updates.change, "BEGINNING_SECONDS", 0)
    upload = uploads.add(meg.access, file, "a.jsonl")
    preview = updates.begin(meg.access, site.cache, [upload.id], updates.Choices(), waits=False)
    first = meg.get(f"/changes/previews/{preview.id}")
    assert not first["complete"] and meg.verdicts(first) == {"changed": "s1"}
    whole = meg.preview(preview.id)
    assert meg.verdicts(whole) == {"conflict": "s3", "changed": "s1 s2"}
    assert sum(group["sentences"] for group in whole["groups"]) == 6
