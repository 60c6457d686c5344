"""Previews, purposes, sets of files, files that come again, and other people's versions."""

import io
import threading
import zipfile

import pytest
from sqlalchemy import select
from tests.support import action, downloads, seed_trees, wait_for
from tests.support.editor import phrase
from tests.support.shared import shared
from tests.support.sites import as_file
from tests.support.teams import user_id

from treegloss.errors import UserError
from treegloss.formats import Reading, render
from treegloss.server.corpus import documents, progress, queries
from treegloss.server.corpus.tables import Document, Item, Revision
from treegloss.server.platform import events
from treegloss.server.platform.tables import Blob, Job
from treegloss.server.transfer import imports, uploads
from treegloss.server.transfer.imports import intake, matching, storing
from treegloss.server.transfer.uploads import Given
from treegloss.server.workspace import annotation


@pytest.fixture
def meg(access, make_project):
    return access("meg", make_project())


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("__", "/").replace("_", "."), content)
    return file


def named(text, category="X", name=None):
    return phrase(text.split(), category)._replace(id=name or text.replace(" ", "-"))


def credit(site, meg, name, trees):
    return imports.load(
        meg, site.cache, as_file(trees), f"{name}.jsonl", "finished", annotator=user_id(site, name)
    )


def exported(site, meg, selection, **more):
    return list(Reading(downloads.render(site, meg, "jsonl", selection, **more)[0], "out.jsonl"))


def categories(trees):
    return [tree.nodes[0].category for tree in trees]


def rows(site, *tables):
    with site.db.read() as session:
        return [session.query(table).count() for table in tables]


def test_a_preview_follows_the_mapping_and_the_import_gives_what_it_showed(site, editor, make_glossing):
    meg = editor("meg", make_glossing())
    table = "Text;Gloss;Col\nkedi-ler uyu-du;cat-PL sleep-PST;The cats slept.\n"
    sent = meg.client.post(f"{meg.base}/uploads", data={"file": (io.BytesIO(table.encode()), "t.csv")}).json
    guessed = meg.call("POST", "/uploads/preview", sent)
    assert (guessed["purpose"], guessed["problem"], guessed["counts"]["morphemes"]) == ("seed", None, 4)
    assert "translations" not in guessed["sentences"][0]["analysis"]
    chosen = sent | {"purpose": "seed", "mapping": {"Col": "translation"}}
    (shown,) = meg.call("POST", "/uploads/preview", chosen)["sentences"]
    assert shown["analysis"]["translations"][0][1] == "The cats slept." and rows(site, Document) == [0]
    assert "cannot be" in meg.call("POST", "/uploads/preview", sent | {"mapping": {"Col": "x"}})["problem"]
    job = meg.call("POST", "/uploads/import", chosen)
    site.jobs.run(job["id"])
    assert meg.get(f"/imports/{job['id']}")["documents"] == [1]
    assert rows(site, Blob) == [1], "The upload is gone, and the document's own copy stays."
    assert meg.get("/items/1")["analysis"] == shown["analysis"]
    meg.call("POST", "/uploads/preview", sent, status=404)


def test_a_preview_reads_for_a_moment_only_and_still_knows_a_file_again(site, meg):
    files = [Given("s.txt", io.BytesIO("".join(f"word {n}\n" for n in range(60)).encode()))]
    shown = imports.preview(meg, site.cache, files, intake.Choices(purpose=""), seconds=0)
    assert (shown.purpose, shown.counts["sentences"]) == ("sentences", 5) and 0 < shown.fraction < 0.2
    imports.load_all(meg, site.cache, files, intake.Choices(purpose="sentences"))
    assert (
        "already, as s.txt"
        in imports.preview(meg, site.cache, files, intake.Choices(purpose=""), seconds=0).problem
    )


def test_uploads_of_another_project_are_out_of_reach(meg, access, make_project):
    upload = uploads.add(meg, io.BytesIO(b"a b"), "s.txt")
    with pytest.raises(UserError, match="no longer here"):
        uploads.opened(access("meg", make_project()), [upload.id])


def test_a_zip_becomes_documents_all_or_nothing(site, meg):
    good = {"c__10_mrg": "(S (X ten))", "c__2_mrg": "(S (X two))", "c__README": "About this."}
    with pytest.raises(UserError, match=r"c\.zip/c/3\.mrg, line 1"):
        imports.load(meg, site.cache, zipped(**good, c__3_mrg="(S (X three)"), "c.zip", "seed")
    assert rows(site, Document, Item) == [0, 0]
    assert "as 2 documents" in imports.load(meg, site.cache, zipped(**good), "c.zip", "seed")["message"]
    assert [one.name for one in documents.visible(meg, references=True)] == ["2.mrg", "10.mrg"]
    assert [tree.words for tree in exported(site, meg, "all")] == [("two",), ("ten",)]


def test_a_failure_while_storing_leaves_nothing(site, meg):
    def fail(stage, fraction):
        if stage == "Storing sentences" and fraction == 1:
            raise UserError("Stopped")

    with pytest.raises(UserError, match="Stopped"):
        imports.load(
            meg, site.cache, zipped(a_mrg="(S (X a))", b_mrg="(S (X b))"), "c.zip", "seed", progress=fail
        )
    assert rows(site, Document, Item, Revision) == [0, 0, 0]


def test_the_same_file_is_noticed_however_it_is_saved(site, meg):
    text = render(seed_trees(4), "export").text
    imports.load(meg, site.cache, io.BytesIO(text.encode()), "first.export", "seed")
    before = exported(site, meg, "everything")
    for file in (io.BytesIO(text.replace("\n", "\r\n").encode("utf-16")), zipped(copy_export=text)):
        with pytest.raises(matching.AlreadyImported, match=r"as first\.export"):
            imports.load(meg, site.cache, file, "again", "trees")
    result = imports.load(
        meg, site.cache, zipped(copy_export=text, new_mrg="(S (X new))"), "both.zip", "seed"
    )
    assert result["sentences"] == 1 and "copy.export is passed over" in result["warnings"][0]
    changed = [phrase(tree.words, "OTHER") for tree in before]
    assert (
        "same words as"
        in imports.load(meg, site.cache, as_file(changed), "changed.jsonl", "trees")["warnings"][0]
    )
    assert exported(site, meg, "all")[:4] == before


def test_of_two_imports_of_one_file_at_once_the_later_leaves_nothing(site, meg):
    trees, overtaken = [named("a b"), named("c d")], []

    def overtake(stage, fraction):
        with site.db.read() as session:
            is_storing = session.scalar(select(Document.id)) is not None
        if is_storing and not overtaken:
            overtaken.append(imports.load(meg, site.cache, as_file(trees), "first.jsonl", "seed"))

    with pytest.raises(matching.AlreadyImported, match=r"as first\.jsonl"):
        imports.load(meg, site.cache, as_file(trees), "second.jsonl", "seed", progress=overtake)
    assert [tree.id for tree in exported(site, meg, "all")] == ["a-b", "c-d"]
    assert len(site.db.scalars(select(Item.id))) == 2 and len(site.db.scalars(select(Document.id))) == 1


def test_each_purpose_has_its_place(site, meg):
    for purpose in ("sentences", "seed", "finished", "trees", "reference"):
        imports.load(meg, site.cache, as_file([named(purpose)]), f"{purpose}.jsonl", purpose)
    found = {
        name: [t.id for t in exported(site, meg, name)] for name in ("accepted", "all", "open", "reference")
    }
    assert found == {
        "accepted": ["finished"],
        "all": ["seed", "finished"],
        "open": ["sentences", "trees"],
        "reference": ["reference"],
    }
    with site.db.read() as session:
        assert [one["id"] for *_, one in session.execute(queries.accepted(meg.project.id))] == found["all"]
    with pytest.raises(UserError, match="only to a member"):
        credit(site, meg, "out", [named("a")])


def test_a_second_members_file_becomes_a_second_version(site, meg):
    first = [named("in spite of it", "A", "s1"), named("yes", "A", "s2"), named("only mine", "A", "s3")]
    credit(site, meg, "ann", first)
    second = [named("Yes", "B", "other"), phrase(["in spite", "of", "it", "!"], "B")._replace(id="s1")]
    result = credit(site, meg, "bob", [*second, named("only his", "B", "s3")])
    assert (result["versions"], result["sentences"]) == (2, 1)
    assert progress.totals(progress.documents(meg)).review == 2
    assert categories(exported(site, meg, "versions")) == ["A", "B", "A", "B"]
    theirs = exported(site, meg, "accepted", annotator=user_id(site, "ann"))
    assert [tree.nodes for tree in theirs] == [tree.nodes for tree in first]
    with pytest.raises(matching.AlreadyImported, match="stays as it is"):
        credit(site, meg, "bob", [named("Yes", "C", "other")])
    assert categories(exported(site, meg, "versions")) == ["A", "B", "A", "B"]


def test_a_sentence_that_recurs_by_chance_is_no_version(site, meg):
    credit(site, meg, "ann", [named(text) for text in ("yes", "a b", "c d")])
    assert credit(site, meg, "bob", [named(text) for text in ("yes", "e f", "g h")])["versions"] == 0


def test_work_done_elsewhere_finishes_open_sentences(site, meg):
    imports.load(meg, site.cache, io.BytesIO(b"a b\nc d\n"), "s.txt", "sentences")
    assert credit(site, meg, "ann", [named("c d")])["documents"] == []
    assert [tree.id for tree in exported(site, meg, "accepted", annotator=user_id(site, "ann"))] == ["2"]


def test_a_file_that_names_its_annotators_brings_their_versions(site, meg):
    trees = [named("a b", who.upper())._replace(meta=(("annotator", who),)) for who in ("Ann", "bob")]
    imports.load(meg, site.cache, as_file(trees), "both.jsonl", "finished")
    assert categories(exported(site, meg, "versions", annotator=user_id(site, "bob"))) == ["BOB"]


def test_versions_that_were_cut_off_are_finished_by_the_same_import(site, meg, monkeypatch):
    monkeypatch.setattr(storing, "VERSIONS_AT_ONCE", 4)
    monkeypatch.setattr(storing, "VERSIONS_A_BATCH", 2)
    credit(site, meg, "ann", [named(f"w {n}", "A") for n in range(5)])
    file = as_file([named(f"w {n}", "B") for n in range(5)])
    job_id = imports.submit(meg, file, "b.jsonl", "finished", annotator=user_id(site, "bob")).id

    def die(stage, fraction):
        if stage == "Adding versions":
            raise SystemExit

    with pytest.raises(SystemExit):
        site.jobs.run(job_id, die)
    site.jobs.resume()
    site.jobs.run(job_id)
    assert categories(exported(site, meg, "versions")) == ["A", "B"] * 5


def test_the_two_annotators_of_cgelbank_are_matched_despite_their_tokens(site, meg):
    for number, name in ((1, "ann"), (2, "bob")):
        files = [Given("a.cgel", shared(f"data/agreement/annotator-{number}.cgel"))]
        result = imports.load_all(
            meg, site.cache, files, intake.Choices(purpose="finished", annotator=user_id(site, name))
        )
    assert (result["versions"], result["sentences"]) == (50, 0)


def test_five_people_save_during_an_import_and_the_training_after_it(site, access, make_project):
    """The import is small enough for every run. ``benchmarks.server.serving`` has one of 30 MB."""
    project = make_project(sentences=[f"word {n}" for n in range(5)])
    meg, stop, saved, errors = access("meg", project), threading.Event(), [], []

    during = set()

    def work(number, name):
        own, base = access(name, project), None
        try:
            while not stop.wait(0.05):
                stamp = events.Stamp(action()["id"])
                base, _ = annotation.accept(
                    own,
                    site.models,
                    number,
                    annotation.Accept(
                        **stamp._asdict(), base=base, analysis=named("word").to_json(), next=False
                    ),
                )
                saved.append(number)
        except Exception as error:
            errors.append(error)

    def await_saves(stage, fraction):
        if (stage, fraction) == ("Storing sentences", 0.5):
            start = len(saved)
            wait_for(lambda: errors or set(saved[start:]) == {1, 2, 3, 4, 5})
            during.update(saved[start:])

    people = [
        threading.Thread(target=work, args=pair)
        for pair in enumerate(("ann", "bob", "meg", "admin", "ann"), 1)
    ]
    for person in people:
        person.start()
    try:
        file = io.BytesIO("".join(f"(S (X a{n}))\n" for n in range(1000)).encode())
        imports.load(meg, site.cache, file, "s.mrg", "seed", progress=await_saves)
        with site.db.read() as session:
            training = session.scalar(select(Job.id).filter_by(kind="train"))
        site.jobs.run(training)
    finally:
        stop.set()
        for person in people:
            person.join()
    assert not errors and during == {1, 2, 3, 4, 5}
    assert annotation.progress_summary(meg).model.trained_at and rows(site, Revision) == [1000 + len(saved)]
