"""What goes out: every sample as it came in, selections, guesses, and nothing of blind work."""

import io
import json
import zipfile

import pytest
from tests.support import action, downloads, seed_trees
from tests.support.editor import phrase
from tests.support.shared import SHARED, shared
from tests.support.sites import as_file
from tests.support.teams import plan, user_id

from treegloss.errors import UserError
from treegloss.formats import GLOSSES, TREES, Reading, read_file
from treegloss.glosses.notation import parse, with_labels
from treegloss.glosses.sentence import Sentence, Word
from treegloss.server.corpus import documents
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer import exports, imports, outputs
from treegloss.server.transfer.archive import packing
from treegloss.server.transfer.exports import selections
from treegloss.server.transfer.imports import intake
from treegloss.server.transfer.uploads import Given
from treegloss.server.workspace import annotation

EXPECTED = SHARED / "formats/expected.json"
SAMPLES = sorted(json.loads(EXPECTED.read_text())) if EXPECTED.exists() else ["expected.json"]


def written(site, access, format, **fields):
    with exports.prepared(access, site.models, exports.Request(format=format, **fields)) as export:
        return b"".join(export.chunks()), export


def back(site, access, **fields):
    return list(Reading(written(site, access, "jsonl", **fields)[0], "out", kind=access.project.task))


def accept(site, access, category):
    item = annotation.open_item(access, site.models, annotation.lease_next(access))
    tree = phrase(item.words, category).to_json()
    annotation.accept(
        access, site.models, item.id, annotation.Accept(**action(), base=None, analysis=tree, next=False)
    )
    return item.id


@pytest.fixture(scope="module")
def one_site(tmp_path_factory):
    site = Site.open(tmp_path_factory.mktemp("samples"))
    yield site
    site.close()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_comes_back_as_it_went_in(site, one_site, name):
    path = shared(f"formats/{name}")
    original = read_file(path, kind=None)
    values, format = list(original), original.format
    access = projects.create(one_site.db, OPERATOR, name[-80:], task=format.kind)
    choices = intake.Choices(purpose="finished" if format.analysed else "sentences")
    imports.load_all(access, site.cache, [Given(path.name, path)], choices)
    is_written = format.write and not name.startswith("activedop/ewt")  # Its tagged lists are only read.
    data, export = written(site, access, format.name if is_written else "jsonl", selection="everything")
    again = Reading(data, f"{path.stem}{export.name[export.name.rindex('.') :]}", kind=format.kind)
    returned = list(again)
    if not is_written:
        returned = [new._replace(id=old.id and new.id) for old, new in zip(values, returned, strict=True)]
    if format.kind == TREES:
        values, returned = ([tree.canonical() for tree in trees] for trees in (values, returned))
    assert returned == values and again.header.keys() == original.header.keys()
    assert [loss for loss in export.warnings if "share an id" not in loss] == []


def test_one_file_tells_accepted_skipped_and_untouched_apart(site, access, make_project):
    project = make_project(sentences=["kept", "skipped", "left"])
    ann, meg = access("ann", project), access("meg", project)
    accept(site, ann, "X")
    annotation.skip(
        ann, annotation.lease_next(ann), annotation.Skip(**action(), reason="Too\nhard", next=False)
    )
    assert [dict(tree.meta) for tree in back(site, meg, selection="everything", details=True)] == [
        {"annotation_status": "accepted", "annotator": "ann"},
        {"annotation_status": "skipped", "discussion": "ann: Too hard"},
        {"annotation_status": "open"},
    ]
    assert [tree.meta for tree in back(site, meg)] == [()]
    assert [tree.words for tree in back(site, meg, items=[3, 1])] == [("kept",), ("left",)]
    assert exports.selections.counts(meg, exports.selections.ExportFilter())["everything"] == 3


def test_guessed_trees_are_marked_and_do_not_come_back_as_finished(site, access, make_project):
    seed = seed_trees(12)
    meg = access("meg", make_project(seed=seed, sentences=["done", " ".join(seed[0].words)]))
    accept(site, meg, "X")
    done, guess = back(site, meg, selection="accepted", guess=True)
    assert "guessed" not in dict(done.meta) and dict(guess.meta)["guessed"] == "yes" and guess.nodes
    assert any("guess" in loss for loss in written(site, meg, "penn", guess=True)[1].warnings)
    other = access("meg", make_project())
    imports.load(other, site.cache, as_file([done, guess]), "both.jsonl", "finished")
    assert [tree.words for tree in back(site, other)] == [("done",)]
    accept(site, other, "Y")
    assert "guessed" not in dict(back(site, other)[1].meta)
    with pytest.raises(UserError, match="nothing to go on"):
        back(site, access("meg", make_project(sentences=["a"])), guess=True)


def test_guessed_glosses_are_marked(site, access, make_glossing):
    seed = Sentence((with_labels(Word("kediler", parse("kedi-ler")), "cat-PL"),))
    meg = access("meg", make_glossing(seed=[seed], sentences=["kediler"]))
    (guess,) = Reading(
        written(site, meg, "markers", selection="accepted", guess=True)[0], "out.txt", kind=GLOSSES
    )
    assert [(m.gloss, m.gloss_guessed) for m in guess.morphemes()] == [("cat", True), ("PL", True)]


def test_blind_work_reaches_nobody_who_may_yet_annotate_it(site, access, make_project):
    project = make_project(sentences=["a b", "c d"])
    plan(site, project, share=100)
    ann, meg, res = (access(name, project) for name in ("ann", "meg", "res"))
    accept(site, ann, "SECRET")
    annotation.lease_next(meg)
    asked = [{"selection": name} for name in selections.SELECTIONS] + [{"items": list(range(9))}]
    for fields in [*asked, *(one | {"annotator": ann.user_id} for one in asked)]:
        try:
            assert b"SECRET" not in written(site, meg, "jsonl", details=True, **fields)[0]
        except UserError as error:
            assert "nothing to write" in str(error)
    with pytest.raises(UserError, match="blind work"):
        packing.submit(meg)
    job_id = exports.submit(res, exports.Request(format="jsonl", selection="versions")).id
    site.jobs.run(job_id)
    assert b"SECRET" in b"".join(outputs.content(res, exports.KINDS, job_id)[1])
    with pytest.raises(UserError, match="no such file"):
        outputs.content(meg, exports.KINDS, job_id)
    accept(site, meg, "MINE")
    assert [dict(tree.meta)["annotator"] for tree in back(site, meg, selection="versions")] == ["ann", "meg"]
    adjudicated = phrase(["a", "b"], "FINAL").to_json()
    annotation.accept(
        meg, site.models, 1, annotation.Accept(**action(), base=None, analysis=adjudicated, next=False)
    )
    for fields, category in (({}, "FINAL"), ({"annotator": user_id(site, "ann")}, "SECRET")):
        assert [tree.nodes[0].category for tree in back(site, meg, **fields)] == [category]
    assert back(site, meg, selection="adjudicated") == back(site, meg)


def test_each_document_can_have_a_file_of_its_own(site, access, make_project):
    meg = access("meg", make_project())
    for name, text in (("../a.mrg", "(S (X one))"), ("../A.mrg", "(S (X two))")):
        imports.load(meg, site.cache, io.BytesIO(text.encode()), name, "finished")
    archive = zipfile.ZipFile(io.BytesIO(written(site, meg, "penn", separate=True)[0]))
    found = {name: next(iter(Reading(archive.read(name), name))).words for name in archive.namelist()}
    assert found == {"a.mrg": ("one",), "A (2).mrg": ("two",)}
    assert [
        tree.words for tree in back(site, meg, document=documents.visible(meg, references=True)[1].id)
    ] == [("two",)]


def test_a_header_that_one_file_cannot_hold_is_reported(site, access, make_project):
    meg = access("meg", make_project())
    for number, editor in enumerate(("first", "second"), 1):
        table = f"#FORMAT 3\n#BOT EDITOR\n1\t{editor}\tIn full\n#EOT EDITOR\n"
        sentence = f"#BOS {number} 1 0 0\n{editor}\tX\t--\t--\t0\n#EOS {number}\n"
        imports.load(meg, site.cache, io.BytesIO((table + sentence).encode()), f"{editor}.export", "seed")
    text, count, warnings = downloads.render(site, meg, "export")
    assert count == 2 and "1\tfirst\tIn full" in text
    assert any("different headers" in warning for warning in warnings)
