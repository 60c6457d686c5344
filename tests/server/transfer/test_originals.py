"""Documents go back to their own format as they came, but for what was edited."""

import io
import zipfile

import pytest
from sqlalchemy import select
from tests.support import releasing
from tests.support.editor import Editor
from tests.support.teams import user_id
from tests.support.updating import Manager

from treegloss.formats import Reading
from treegloss.formats.verbatim.output import RELAID
from treegloss.glosses.sentence import Sentence
from treegloss.server.accounts import accounts
from treegloss.server.activity import erasure
from treegloss.server.corpus import deletion, documents, originals
from treegloss.server.corpus.tables import KeptOriginal
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.platform.tables import Blob
from treegloss.server.releases.tables import ReleaseOriginal
from treegloss.server.transfer import exports, imports
from treegloss.server.transfer.archive import packing, unpacking
from treegloss.server.transfer.exports import verbatim
from treegloss.server.transfer.uploads import Given

TREES = [
    "( (IP-MAT (NP-SBJ (N owls))\r\n\t  (V hoot)) (ID A,1))",
    "( (CODE <P_2>))\r\n\r\n( (IP-MAT (NP-SBJ *pro*)\r\n\t  (V rains)\r\n\t  (ADV hard)) (ID A,2))",
    "( (IP-MAT (NP-SBJ (N mice))\r\n\t  (V hide)) (ID A,3))",
]
PSD = "\ufeff" + "\r\n\r\n".join(TREES)
GLOSSED = (
    "\\_sh v3.0  400  Text\n\n\\id tale\n\\author ann\n\n"
    "\\ref 1\n\\tx evler    geldi\n\\mb ev -ler  gel  -di\n\\ge house -PL come -PST\n"
    "\\nt\n\\ft The houses\ncame.\n\n"
    "\\ref 2\n\\tx ann\n\\mb ann\n\\ge mother\n\\ft Mother."
)


def load(site, access, text, name="tale.psd", purpose="finished", **more):
    data = text.encode() if isinstance(text, str) else text
    return imports.load(access, site.cache, io.BytesIO(data), name, purpose, **more)


def download(site, access, format=None, **more):
    """The name, the content and the warnings."""
    request = exports.Request(format=format or exports.own_format(access).name, **more)
    with exports.prepared(access, site.models, request) as export:
        return export.name, b"".join(export.chunks()), export.warnings


@pytest.fixture
def meg(site, editor, make_project):
    project = make_project()
    manager = Manager(site, editor("meg", project).client, project)
    load(site, manager.access, PSD)
    return manager


def psd(meg, **more):
    _, data, warnings = download(meg.site, meg.access, "psd", **more)
    assert not warnings
    return data.decode()


def opened(meg, name):
    return meg.open({"id": meg.item(name).id})


def test_an_unedited_file_is_copied_without_being_read(meg, monkeypatch):
    monkeypatch.setattr(verbatim, "allotted", None)
    assert psd(meg) == PSD


def test_a_download_can_be_in_our_own_layout(meg):
    assert psd(meg, options={"layout": "afresh"}).startswith("( (IP-MAT\n    (NP-SBJ (N owls))\n")


def test_accepting_changes_nothing_and_a_change_is_undone_to_the_byte(meg):
    Editor.accept(meg, opened(meg, "A,2"), next=False)
    assert psd(meg) == PSD
    change = meg.apply(meg.rewrite("ADV=word\n\nrelabel word Q"))
    assert psd(meg) == PSD.replace("(ADV hard)", "(Q hard)")
    meg.undo(change)
    assert psd(meg) == PSD


def test_sentences_are_moved_deleted_chosen_and_split(meg):
    assert psd(meg, items=[meg.item("A,3").id]) == "\ufeff" + TREES[2]
    meg.act("move", opened(meg, "A,3"), 204)
    assert psd(meg) == "\ufeff" + "\r\n\r\n".join([TREES[2], *TREES[:2]])
    meg.act("delete", opened(meg, "A,2"), 204, base=meg.item("A,2").revision_id, confirmed=True)
    assert psd(meg) == "\ufeff" + "\r\n\r\n".join([TREES[2], TREES[0]])
    ann = permissions.enter(meg.site.db, accounts.named(meg.site.db, "ann"), meg.id)
    releasing.replace(meg.site, ann, ["owls hoot"], ["owls", "hoot"])
    text = psd(meg)
    assert text.startswith("\ufeff" + TREES[2]) and "\n" not in text.replace("\r\n", "")
    assert [(tree.id, *tree.words) for tree in Reading(text, "f")][1:] == [
        ("A,1.1", "owls"),
        ("A,1.2", "hoot"),
    ]


def test_notes_are_added_in_the_files_layout(meg):
    assert psd(meg, details=True).count("( (METADATA (annotation_status accepted))") == 3
    assert psd(meg, details=True).count("(V hide)) (ID A,3))") == 1


def test_mixed_statuses_are_no_edit(site, access, make_project):
    meg = access("meg", make_project())
    load(site, meg, PSD, purpose="trees")
    tree = list(Reading(edited := PSD.replace("(V hide)", "(VB hide)"), "f"))[-1]
    releasing.accept(site, meg, "mice hide", tree)
    assert download(site, meg, selection="everything")[1:] == (edited.encode(), [])
    for format, options in ("jsonl", {}), ("psd", {"layout": "afresh"}):
        data = download(site, meg, format, selection="everything", options=options)[1]
        assert data.count(b"annotation_status") == 3


def test_several_files_follow_each_other_or_stay_apart(site, meg):
    other = "( (IP (N cats)\n      (V nap)) (ID B,1))\n"
    load(site, meg.access, other, "other.gld")
    assert psd(meg) == PSD + "\r\n\r\n" + other.replace("\n", "\r\n")
    archive = zipfile.ZipFile(io.BytesIO(download(site, meg.access, separate=True)[1]))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == {
        "tale.psd": PSD,
        "other.gld": other,
    }
    load(site, meg.access, "(S (N dogs) (V dig))", "third.mrg")
    text = psd(meg)
    assert text.startswith(PSD) and list(Reading(text, "f"))[-1].words == ("dogs", "dig")


def test_files_that_became_one_document_each_get_their_edits(site, access, make_project):
    meg, texts = access("meg", make_project()), ["(S  (N owls) (V hoot))\n", "(S\n (N mice)\n (V hide))\n"]
    files = [Given(f"{n}.mrg", io.BytesIO(text.encode())) for n, text in enumerate(texts)]
    imports.load_all(meg, site.cache, files, imports.Choices(purpose="finished", merge=True))
    assert download(site, meg)[1].decode() == "".join(texts)
    (tree,) = Reading("(X (N mice) (V hide))", "f", "penn")
    releasing.accept(site, meg, "mice hide", tree)
    assert download(site, meg)[1:] == ((texts[0] + texts[1].replace("S", "X")).encode(), [])


@pytest.mark.both_databases
def test_analyses_that_an_import_left_out_do_not_come_back(site, access, make_glossing):
    meg = access("meg", make_glossing())
    load(site, meg, GLOSSED, "tale.txt", "sentences")
    name, data, _ = download(site, meg, selection="everything")
    assert name.endswith(".txt") and b"PST" not in data and b"\\ft The houses\ncame." in data


def test_an_update_brings_its_file_and_takes_it_back(meg):
    newer = PSD.replace("\t  ", "    ").replace("(V hide)", "(VB hide)")
    change = meg.apply(meg.update(newer, "tale.psd"))
    assert psd(meg) == newer
    meg.undo(change)
    assert psd(meg) == PSD


def test_an_update_of_some_sentences_goes_into_the_old_file(meg):
    meg.apply(meg.update("( (IP-MAT (NP-SBJ (N mice)) (VB hide)) (ID A,3))\n" + TREES[0], "part.psd"))
    assert psd(meg) == PSD.replace("(V hide)", "(VB hide)")


@pytest.mark.both_databases
def test_a_release_keeps_the_file_but_not_what_it_never_had(site, meg):
    whole = releasing.release(site, meg.access, "1")
    meg.act("delete", opened(meg, "A,3"), 204, base=meg.item("A,3").revision_id, confirmed=True)
    part = releasing.release(site, meg.access, "2")
    expected = {whole: PSD, part: "\ufeff" + "\r\n\r\n".join(TREES[:2])}
    (document,) = documents.visible(meg.access)
    for _ in "before", "after":
        for id, text in expected.items():
            assert releasing.written(site, meg.access, id, "psd") == (text.encode(), [])
        deletion.purge_document(site.db, document.id)
    rows = site.db.scalars(select(ReleaseOriginal).order_by(ReleaseOriginal.id))
    kept = [originals.Kept(row.blob_id, row.files, "") for row in rows]
    assert [next(one.opened(site.db)).data.decode() for one in kept] == list(expected.values())


def test_the_file_travels_in_an_archive_and_goes_with_its_document(site, meg):
    packing.write(meg.access, file := io.BytesIO())
    choices = unpacking.Choices(name="Copy", match_names=True)
    copy = permissions.enter(
        site.db, OPERATOR, unpacking.load(site.db, site.cache, file, "a.zip", choices)["project"]
    )
    assert download(site, copy)[1].decode() == PSD
    blob_ids = site.db.scalars(select(KeptOriginal.blob_id))
    for document in (*documents.visible(copy), *documents.visible(meg.access)):
        deletion.purge_document(site.db, document.id)
    assert len(blob_ids) == 2 and not site.db.scalars(select(Blob.id).where(Blob.id.in_(blob_ids)))


def test_an_erased_name_leaves_the_file_and_so_does_their_work(site, access, make_glossing, make_project):
    meg, trees = access("meg", make_glossing()), access("meg", make_project())
    load(site, meg, GLOSSED, "tale.txt")
    load(site, trees, PSD, annotator=user_id(site, "ann"))
    release = releasing.release(site, meg, "1")
    erasure.erase(site.db, site.cache, OPERATOR, user_id(site, "ann"))
    cleared = GLOSSED.replace("\\author ann", "\\author [erased]").encode()
    assert download(site, meg)[1] == releasing.written(site, meg, release, "toolbox")[0] == cleared
    (row,) = site.db.scalars(select(KeptOriginal))
    assert next(originals.Kept(row.blob_id, row.files, "").opened(site.db)).data == cleared


def test_a_layout_that_cannot_hold_an_edit_gives_way(site, access, make_glossing):
    meg = access("meg", make_glossing())
    load(site, meg, "id,sentence\ns1,ev\n", "words.csv", "sentences", format="gloss-sentences")
    sentence = Sentence.plain(["ev"], "A house")
    releasing.accept(site, meg, "ev", sentence)
    _, data, warnings = download(site, meg, "gloss-sentences")
    assert b"A house" in data and warnings == [RELAID.what]
