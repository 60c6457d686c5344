"""What goes out: every sample as it came in, selections, guesses, and nothing of blind work."""

import io
import json
import zipfile

import pytest
from tests.support import action, seed_trees
from tests.support.editor import phrase
from tests.support.shared import SHARED, shared
from tests.support.sites import as_file
from tests.support.teams import plan, user_id

from treegloss.errors import UserError
from treegloss.formats import GLOSSES, TREES, Reading, read_file
from treegloss.glosses.notation import parse, with_labels
from treegloss.glosses.sentence import Sentence, Word
from treegloss.services import annotation, exports, imports, outputs, projects
from treegloss.services.archive import packing
from treegloss.services.site import Site
from treegloss.services.uploads import Given

EXPECTED = SHARED / "formats/expected.json"
SAMPLES = sorted(json.loads(EXPECTED.read_text())) if EXPECTED.exists() else ["expected.json"]


def written(access, format, **fields):
    with exports.prepared(access, exports.Request(format=format, **fields)) as export:
        return b"".join(export.chunks()), export


def back(access, **fields):
    return list(Reading(written(access, "jsonl", **fields)[0], "out", kind=access.project.task))


def accept(access, category):
    item = annotation.open_item(access, annotation.next_item(access))
    tree = phrase(item["words"], category).to_json()
    annotation.accept(access, item["id"], annotation.Stamp(action()["id"]), None, tree, move_on=False)
    return item["id"]


@pytest.fixture(scope="module")
def one_site(tmp_path_factory):
    site = Site.open(tmp_path_factory.mktemp("samples"))
    yield site
    site.close()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_comes_back_as_it_went_in(one_site, name):
    path = shared(f"formats/{name}")
    original = read_file(path, kind=None)
    values, format = list(original), original.format
    access = projects.create(one_site, None, name[-80:], task=format.kind)
    choices = imports.Choices(purpose="finished" if format.analysed else "sentences")
    imports.load_all(access, [Given(path.name, path)], choices)
    is_written = format.write and not name.startswith("activedop/ewt")  # Its tagged lists are only read.
    data, export = written(access, format.name if is_written else "jsonl", selection="everything")
    again = Reading(data, f"{path.stem}{export.name[export.name.rindex('.') :]}", kind=format.kind)
    returned = list(again)
    if not is_written:
        returned = [new._replace(id=old.id and new.id) for old, new in zip(values, returned, strict=True)]
    if format.kind == TREES:
        values, returned = ([tree.canonical() for tree in trees] for trees in (values, returned))
    assert returned == values and again.header.keys() == original.header.keys()
    assert [loss for loss in export.warnings if "share an id" not in loss] == []


def test_one_file_tells_accepted_skipped_and_untouched_apart(access, make_project):
    project = make_project(sentences=["kept", "skipped", "left"])
    ann, meg = access("ann", project), access("meg", project)
    accept(ann, "X")
    annotation.skip(ann, annotation.next_item(ann), annotation.Stamp("s"), "Too\nhard", move_on=False)
    assert [dict(tree.meta) for tree in back(meg, selection="everything", details=True)] == [
        {"annotation_status": "accepted", "annotator": "ann"},
        {"annotation_status": "skipped", "discussion": "ann: Too hard"},
        {"annotation_status": "open"},
    ]
    assert [tree.meta for tree in back(meg)] == [()]
    assert [tree.words for tree in back(meg, items=[3, 1])] == [("kept",), ("left",)]
    assert exports.selections.counts(meg, exports.selections.Filter())["everything"] == 3


def test_guessed_trees_are_marked_and_do_not_come_back_as_finished(access, make_project):
    seed = seed_trees(12)
    meg = access("meg", make_project(seed=seed, sentences=["done", " ".join(seed[0].words)]))
    accept(meg, "X")
    done, guess = back(meg, selection="accepted", guess=True)
    assert "guessed" not in dict(done.meta) and dict(guess.meta)["guessed"] == "yes" and guess.nodes
    assert any("guess" in loss for loss in written(meg, "penn", guess=True)[1].warnings)
    other = access("meg", make_project())
    imports.load(other, as_file([done, guess]), "both.jsonl", "finished")
    assert [tree.words for tree in back(other)] == [("done",)]
    accept(other, "Y")
    assert "guessed" not in dict(back(other)[1].meta)
    with pytest.raises(UserError, match="nothing to go on"):
        back(access("meg", make_project(sentences=["a"])), guess=True)


def test_guessed_glosses_are_marked(access, make_glossing):
    seed = Sentence((with_labels(Word("kediler", parse("kedi-ler")), "cat-PL"),))
    meg = access("meg", make_glossing(seed=[seed], sentences=["kediler"]))
    (guess,) = Reading(written(meg, "markers", selection="accepted", guess=True)[0], "out.txt", kind=GLOSSES)
    assert [(m.gloss, m.gloss_guessed) for m in guess.morphemes()] == [("cat", True), ("PL", True)]


def test_blind_work_reaches_nobody_who_may_yet_annotate_it(site, access, make_project):
    project = make_project(sentences=["a b", "c d"])
    plan(site, project, share=100)
    ann, meg, res = (access(name, project) for name in ("ann", "meg", "res"))
    accept(ann, "SECRET")
    annotation.next_item(meg)
    asked = [{"selection": name} for name in exports.SELECTIONS] + [{"items": list(range(9))}]
    for fields in [*asked, *(one | {"annotator": ann.user_id} for one in asked)]:
        try:
            assert b"SECRET" not in written(meg, "jsonl", details=True, **fields)[0]
        except UserError as error:
            assert "nothing to write" in str(error)
    with pytest.raises(UserError, match="blind work"):
        packing.submit(meg)
    job_id = exports.submit(res, "jsonl", "versions")
    site.jobs.run(job_id)
    assert b"SECRET" in b"".join(outputs.content(res, exports.KINDS, job_id)[1])
    with pytest.raises(UserError, match="no such file"):
        outputs.content(meg, exports.KINDS, job_id)
    accept(meg, "MINE")
    assert [dict(tree.meta)["annotator"] for tree in back(meg, selection="versions")] == ["ann", "meg"]
    adjudicated = phrase(["a", "b"], "FINAL").to_json()
    annotation.accept(meg, 1, annotation.Stamp("a"), None, adjudicated, move_on=False)
    for fields, category in (({}, "FINAL"), ({"annotator": user_id(site, "ann")}, "SECRET")):
        assert [tree.nodes[0].category for tree in back(meg, **fields)] == [category]
    assert back(meg, selection="adjudicated") == back(meg)


def test_each_document_can_have_a_file_of_its_own(access, make_project):
    meg = access("meg", make_project())
    for name, text in (("../a.mrg", "(S (X one))"), ("../a.ptb", "(S (X two))")):
        imports.load(meg, io.BytesIO(text.encode()), name, "finished")
    archive = zipfile.ZipFile(io.BytesIO(written(meg, "penn", separate=True)[0]))
    found = {name: next(iter(Reading(archive.read(name), name))).words for name in archive.namelist()}
    assert found == {"a.mrg": ("one",), "a (2).mrg": ("two",)}
    assert [tree.words for tree in back(meg, document=exports.documents(meg)[1].id)] == [("two",)]
