"""A release is the accepted sentences of one moment, whole or not at all, and stays as it was."""

import io
import json
import re
import zipfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlalchemy import func, select, update
from tests.server.transfer.test_whole_downloads import STORY, flextext, merged
from tests.support import downloads, seed_trees, sites, teams
from tests.support.glosses import demo_seed, glossed
from tests.support.releasing import accept, item, read, release, replace, tree, written

from treegloss import formats
from treegloss.cli import main
from treegloss.errors import UserError
from treegloss.formats.trees.brackets import textview
from treegloss.server.activity import erasure
from treegloss.server.assignment import batches
from treegloss.server.changes import applying
from treegloss.server.corpus import deletion as document_deletion
from treegloss.server.corpus import documents
from treegloss.server.corpus.lifecycle.blind import Locked
from treegloss.server.platform import OPERATOR, now
from treegloss.server.platform.database import copying
from treegloss.server.platform.tables import Base, Job
from treegloss.server.projects import deletion as project_deletion
from treegloss.server.projects import projects
from treegloss.server.releases import deletion, differences, freezing, reading, releases, report, statistics
from treegloss.server.releases.tables import Release
from treegloss.server.site import DATABASE_FILE, Site
from treegloss.server.transfer import imports
from treegloss.server.transfer.archive import packing, unpacking


def rows(site):
    """How many rows the tables of releases have."""
    tables = [one for name, one in Base.metadata.tables.items() if name.startswith(("release", "placement"))]
    return {table.name: site.db.scalar(select(func.count()).select_from(table)) for table in tables}


def purge(site, access, document):
    document_deletion.delete_document(access, document.id, document.name)
    document_deletion.purge_document(site.db, document.id)


def expire(site, access, release_id):
    deletion.delete(access, release_id, releases.described(access, release_id).name)
    with access.write() as session:
        session.execute(update(Release).filter_by(id=release_id).values(deleted_at=now() - timedelta(31)))
    deletion.purge(site.db)


def undated(data, losses):
    """An ELAN file tells when it was written."""
    return re.sub(rb'DATE="[^"]*"', b"", data), losses


def files(site, access):
    """The first release in each text format, with its losses, and each split of each document."""
    id, kinds = releases.listed(access)[-1].id, formats.writable(access.project.task)
    found = {one.name: undated(*written(site, access, id, one.name)) for one in kinds if not one.binary}
    each = zipfile.ZipFile(
        io.BytesIO(written(site, access, id, kinds[0].name, split="each", separate=True)[0])
    )
    return found | {name: each.read(name) for name in each.namelist()}


@pytest.mark.parametrize("task", ["trees", "glosses"])
def test_a_release_stays_the_same_whatever_happens_and_wherever_it_goes(site, access, task, tmp_path):
    if task == "trees":
        meg = access("meg", sites.make_project(site, [tree("a b"), tree("c d")], ["still open"]))
        text = formats.render([one._replace(id="") for one in seed_trees(3)], "penn").text
        imports.load(meg, site.cache, io.BytesIO(text.encode()), "penn.mrg", "finished")
        header = "#FORMAT 4\n#BOT ORIGIN\n1\tA newspaper\n#EOT ORIGIN\n"
        text = header + formats.render(seed_trees(5)[3:], "export").text.partition("\n")[2]
        imports.load(meg, site.cache, io.BytesIO(text.encode()), "negra.export", "finished")
    else:
        meg = access("meg", sites.make_glossing(site, [glossed("a b", "A B"), *demo_seed(3)], ["still open"]))
        imports.load(meg, site.cache, flextext(STORY), "story.flextext", "finished")
    meg = access("meg", meg.project.id)  # It has the tiers that the imports declared.
    release(site, meg, "1.0", dev=25, test=25)
    before = files(site, meg)
    for format in (one.name for one in formats.writable(task) if not one.binary):
        text, _, losses = downloads.render(site, meg, format)
        assert before[format] == undated(text.encode(), losses), format
    assert {name.partition("/")[0] for name in before} >= {"train", "dev", "test", "README.txt"}

    if task == "trees":
        accept(site, meg, "a b", tree("a b", "NP"))
        replace(site, meg, ["c d"], ["c", "d"])
        site.jobs.run(applying.submit(meg, "rename", {"kind": "tags", "old": "X", "new": "RENAMED"}).id)
        assert "RENAMED" in downloads.render(site, meg, "jsonl")[0]
    else:
        accept(site, meg, "a b", glossed("a b", "X Y"))
        projects.configure(meg, {"labels": "gloss"})
    first, *others = documents.visible(meg)
    documents.change(meg, first.id, "Renamed")
    documents.reorder(meg, [one.id for one in (*others, first)])
    release(site, meg, "1.1")
    documents.change(meg, first.id, archived=True)
    for document in others:
        purge(site, meg, document)
    assert files(site, meg) == before

    (tmp_path / "other").mkdir()
    copying.save(site.db, tmp_path / "other" / DATABASE_FILE)
    packing.write(meg, archive := io.BytesIO())
    with closing(Site.open(tmp_path / "other")) as other:
        restored = projects.named(other.db, meg.project.name)
        assert files(other, restored) == before
        projects.configure(restored, {}, name="Restored")
        unpacking.load(other.db, other.cache, archive, "archive.zip")
        arrived = projects.named(other.db, meg.project.name)
        assert files(other, arrived) == before
        documents.change(arrived, [*documents.listed(arrived)][-1], archived=False)
        later = releases.described(arrived, release(other, arrived, "1.2"))
        assert later.previous.name == "1.1" and later.differences.keys() == {"removed"}


def test_an_archive_of_version_2_opens_and_can_be_released(site):
    with (Path(__file__).parents[2] / "releases/version-2.treegloss.zip").open("rb") as file:
        unpacking.load(site.db, site.cache, file, "old.zip")
    access = projects.named(site.db, "Trees")
    assert downloads.render(site, access, "jsonl", "versions")[1] == 3
    assert len(read(site, access, release(site, access, "1.0"))) == 9


def test_flex_can_merge_no_part_of_a_release_that_would_delete_sentences(
    site, access, make_glossing, monkeypatch
):
    meg = access("meg", make_glossing())
    with monkeypatch.context() as patch:  # As release 0.2 imported it, without the sizes of its paragraphs.
        patch.setattr("treegloss.formats.glosses.flextext.items.SIZE", "#unknown")
        imports.load(meg, site.cache, flextext(STORY), "story.flextext", "glosses")
    words = [word for some in STORY.values() for word in some]
    for name, accepted in (("part", words[:1]), ("all", words[1:])):
        for word in accepted:
            accept(site, meg, word, glossed(word, "thing"))
        release(site, meg, name, dev=33, test=33)
    whole, part = releases.listed(meg)
    assert b'guid="t"' in written(site, meg, whole.id, "flextext")[0]
    for id, split in ((part.id, "whole"), *((whole.id, split) for split in whole.counts)):
        assert merged(written(site, meg, id, "flextext", split=split)[0]) == STORY


def test_only_accepted_work_gets_in_and_no_answer_gets_out(site, access, editor, make_project):
    project = make_project(
        seed=[tree("the seed")], sentences=["done", "blind", "drafted"], trees=[tree("rough")]
    )
    meg, ann = access("meg", project), editor("ann", project)
    teams.add_reference(site, project, [tree("known answer")])
    first = release(site, meg, "0")
    accept(site, access("bob", project), "done", tree("done", "SECRET"))
    people = [teams.user_id(site, name) for name in ("ann", "meg")]
    batches.create(meg, batches.Order(name="Again", users=people, again=True, people=3))
    batches.create(meg, batches.Order(name="Pair", users=people, share=100, size=1))
    ann.accept(ann.next(), tree("blind", "BLIND"), next=False)
    assert item(meg, "done").is_standing and item(meg, "blind").status == "blind"
    ann.draft(ann.open({"id": item(meg, "drafted").id}), {"tree": tree("drafted", "DRAFT").to_json()})

    id, res = release(site, meg, "1", seed=False), access("res", project)
    assert [(one.words, one.nodes[0].category) for one in read(site, res, id)] == [(("done",), "SECRET")]
    assert {"1 sentence of the seed", "2 sentences still to do"} < set(releases.described(res, id).omissions)
    with pytest.raises(Locked):
        written(site, meg, id)
    assert len(read(site, meg, first)) == 1
    seen = [differences.listed(one, id, "new", 1).sentences[0] for one in (res, meg)]
    assert [(bool(one.after), one.is_hidden) for one in seen] == [(True, False), (False, True)]
    assert (
        "SECRET" not in editor("meg", project).client.get(f"/projects/{project}/releases/{id}/changes").text
    )


def test_a_changed_tree_is_folded_to_the_part_that_changed(site, access, editor, make_project):
    words = "a b c d e f g h i j k l m n o p"
    before, after = (
        textview.from_text(
            f"(ROOT (S (VP {' '.join(f'(X {word})' for word in words.split()[:-2])})"
            f" (PP (PP (PP ({category} (X o) (X p)))))))"
        )
        for category in ("NP", "DP")
    )
    project = make_project(seed=[before])
    meg = access("meg", project)
    release(site, meg, "1")
    accept(site, meg, words, after)
    second = release(site, meg, "2")
    page = editor("meg", project).client.get(f"/projects/{project}/releases/{second}/changes").text
    assert words in page and page.count("data-excerpt") == 2
    assert '"DP"' in page and '"g"' not in page


def test_statistics_and_changes_in_the_api_the_pages_and_the_report(site, access, editor, make_project):
    project = make_project(seed=[tree(text) for text in ("a b", "c d", "e f", "g h i")], name="Fables")
    meg, api = access("meg", project), editor("meg", project)
    imports.load(meg, site.cache, sites.as_file([tree("again")]), "again.jsonl", "finished")
    job = api.call("POST", "/releases", {"name": "1.0", "dev": 0, "test": 40})
    for body in (
        {"name": " 1.0"},
        {"name": ""},
        {"name": "x", "dev": 60, "test": 41},
        {"name": "x", "dev": -1},
    ):
        api.call("POST", "/releases", body, 422)
    assert api.get("/releases")["releases"] == []
    site.jobs.drain(("quick",))
    first = api.get(f"/releases/{api.client.get(job['url']).json['release']}")
    assert {split: one["sentence"] for split, one in first["counts"].items()} == {"train": 3, "test": 2}
    assert [sum(n["token"] for n in one["counts"].values()) for one in first["documents"]] == [9, 1]
    labels = {
        tier["tier"]: [(one["label"], one["total"]) for one in tier["labels"]] for tier in first["tiers"]
    }
    assert labels == {"category": [("S", 5)], "pos": [("X", 10)]}

    accept(site, meg, "a b", tree("a b", "NP"))
    accept(site, meg, "c d", tree("c d").renumbered({1: 7}))
    replace(site, meg, ["e f"], ["e", "f"])
    purge(site, meg, documents.visible(meg)[1])
    imports.load(meg, site.cache, sites.as_file([tree("again")._replace(id="1")]), "again.jsonl", "finished")
    page = api.client.post(
        f"/projects/{project}/releases", data={"name": "1.1", "notes": "Less\r\nbad", "seed": "1"}
    )
    assert "Waiting for its turn" in api.client.get(page.location).text
    site.jobs.drain(("quick",))
    assert "is made, with 6 sentences" in api.client.get(page.location).text
    second = api.get("/releases")["releases"][0]
    assert (second["test"], second["differences"]) == (40, {"changed": 1, "new": 2, "removed": 1})
    assert rows(site)["release_analyses"] == 5 + 5  # Only “g h i” is stored as it was.
    here = f"/releases/{second['id']}"
    (changed,) = api.get(f"{here}/changes?kind=changed")["sentences"]
    assert changed["differences"][0]["description"].startswith("S → NP")
    assert api.client.get(f"/projects/{project}{here}/changes").text.count("<drawn-analysis") == 5
    assert "2 new" in api.client.get(f"/projects/{project}{here}").text
    text = api.get(f"{here}/report").decode()
    assert text.startswith("Fables, release 1.1\n") and "\nLess\nbad\n" in text
    assert ["Whole", "6", "10", "6"] in map(str.split, text.splitlines())
    assert text.partition("Removed since release 1.0\n")[2].endswith(")  e f\n")

    res = editor("res", project)
    url = res.call("POST", f"{here}/exports", {"format": "conllu", "split": "test"})["url"]
    res.call("POST", f"{here}/exports", {"format": "conllu", "split": "dev"}, 422)
    site.jobs.drain(("quick",))
    done = res.client.get(url).json
    assert (
        done["losses"]
        and "Fables_1.1_test" in res.client.get(done["download"]).headers["Content-Disposition"]
    )
    assert api.client.get(done["download"]).status_code == 404


def test_a_split_is_the_same_alone_and_in_the_zip(site, access, make_project):
    """A whole file without ids goes back without them, but a part of it needs them."""
    meg = access("meg", make_project(seed=[tree("a"), tree("b")]))
    id = release(site, meg, "1", dev=0, test=50)
    inside = zipfile.ZipFile(io.BytesIO(written(site, meg, id, split="each")[0])).read("test.jsonl")
    assert inside == written(site, meg, id, split="test")[0] and b"seed-" in inside


def test_glossed_text_is_counted_by_morphemes(site, access, make_glossing):
    meg = access("meg", make_glossing([glossed("ev-ler at-lar", "house-PL horse-PL")]))
    found = statistics.of_release(meg, release(site, meg, "1"))
    assert found.counts == {"train": {"sentence": 1, "token": 2, "word": 2, "morpheme": 4}}
    assert [(one.label, one.total) for one in found.tiers[0].labels] == [
        ("PL", 2),
        ("horse", 1),
        ("house", 1),
    ]


def test_edits_and_kills_while_it_is_made_leave_a_whole_release_or_none(
    site, access, make_project, monkeypatch
):
    meg = access("meg", make_project(seed=[tree(f"w{n}") for n in range(5)]))
    monkeypatch.setattr(reading, "BATCH", 2)
    job, states = freezing.submit(meg, freezing.NewRelease(name="1.0")), []

    def keep_state(stage, fraction):
        """A copy of the database is what a kill would leave."""
        if stage == "Storing the release":
            states.append(site.folder.parent / f"killed {len(states)}")
            states[-1].mkdir()
            copying.save(site.db, states[-1] / DATABASE_FILE)
            accept(site, meg, "w4", tree("w4", f"LATER{len(states)}"))

    site.jobs.run(job.id, keep_state)
    (made,) = releases.listed(meg)
    assert len(states) == 3 and [one.nodes[0].category for one in read(site, meg, made.id)] == ["S"] * 5
    whole = rows(site)
    assert (
        freezing.run(meg, site.cache, site.db.scalar(select(Job).filter_by(id=job.id)), None)["release"]
        == made.id
    )
    for folder in states[0], states[2]:
        with closing(Site.open(folder)) as killed:
            again = projects.named(killed.db, meg.project.name)
            assert releases.listed(again) == [] and rows(killed)["release_sentences"]
            if folder == states[0]:
                deletion.purge(killed.db)
                assert not any(rows(killed).values())
            killed.jobs.resume()
            killed.jobs.run(job.id)
            assert rows(killed) == whole and releases.listed(again)[0].counts == made.counts


@pytest.mark.both_databases
def test_erasure_takes_the_name_and_says_so_but_leaves_the_sentences(site, access, client, make_project):
    project = make_project(name="Fables")
    meg, ann = access("meg", project), teams.user_id(site, "ann")
    imports.load(meg, site.cache, sites.as_file([tree("others")]), "others.jsonl", "finished")
    untouched = release(site, meg, "0")
    text = "#FORMAT 4\n#BOT EDITOR\n1\tann\n#EOT EDITOR\n" + formats.render([tree("x y")], "export").text
    imports.load(meg, site.cache, io.BytesIO(text.encode()), "of ann.export", "finished", annotator=ann)
    signed = tree("ann sleeps")._replace(meta=(("annotator", "Ann"),))
    imports.load(meg, site.cache, sites.as_file([signed]), "more.jsonl", "finished", annotator=ann)
    id = release(site, meg, "1", notes="Thanks to Ann.")
    assert written(site, meg, id)[0].lower().count(b'ann"') == 3
    prepared = (
        client("meg").post(f"/api/projects/{project}/releases/{id}/exports", json={"format": "jsonl"}).json
    )
    site.jobs.drain(("quick",))
    told = "Release 1 of Fables keeps their annotations, without their name."
    assert told in client("admin").get(f"/accounts/{ann}/erase").text
    page = client("meg").get(f"/projects/{project}/documents/{documents.visible(meg)[0].id}/edit").text
    assert "Releases 0 and 1 keep its accepted sentences." in page

    def erase(stage, fraction):
        if fraction:
            erasure.erase(site.db, site.cache, OPERATOR, ann)

    with pytest.raises(UserError, match="erased while"):
        freezing.make(meg, site.cache, freezing.NewRelease(name="2"), erase)
    assert downloads.render(site, meg, "jsonl")[1] == 1 and rows(site)["releases"] == 2
    assert [one.words for one in read(site, meg, id)] == [("others",), ("x", "y"), ("ann", "sleeps")]
    assert written(site, meg, id)[0].lower().count(b'ann"') == 1
    text = "".join(report.written(meg, id))
    assert text.count("[erased]") == 4 and "name was replaced" in text and "ann." not in text.lower()
    assert releases.described(meg, untouched).amended_at is None
    assert client("meg").get(prepared["url"]).status_code == 404


@pytest.mark.both_databases
def test_deleting_releases_takes_their_sentences_and_keeps_the_splits(site, access, editor, make_project):
    project = make_project(seed=[tree("a"), tree("b")])
    meg, api = access("meg", project), editor("meg", project)
    imports.load(meg, site.cache, sites.as_file([tree("withdrawn")]), "private.jsonl", "finished")
    first = release(site, meg, "1", dev=0, test=100)
    purge(site, meg, documents.visible(meg)[1])
    second = release(site, meg, "2")
    api.call("DELETE", f"/releases/{first}?name=2", status=422)
    site.jobs.run(file := api.call("POST", f"/releases/{first}/exports", {"format": "jsonl"})["id"])
    api.get(f"/release-exports/{file}/file")
    api.call("DELETE", f"/releases/{first}?name=1")
    api.get(f"/releases/{first}", 404)
    api.get(f"/release-exports/{file}/file", 404)
    api.call("POST", f"/deleted-releases/{first}/undo")
    assert len(read(site, meg, first)) == 3 and "withdrawn" in "".join(report.written(meg, second))
    api.call("DELETE", "/release-splits", status=422)

    expire(site, meg, first)
    api.call("POST", f"/deleted-releases/{first}/undo", status=404)
    assert rows(site)["release_analyses"] == len(read(site, meg, second)) == 2
    assert "withdrawn" not in "".join(report.written(meg, second))
    assert "has gone with release" in api.client.get(f"/projects/{project}/releases/{second}/changes").text
    expire(site, meg, second)
    third = release(site, meg, "1", dev=0, test=0)
    assert releases.described(meg, third).counts.keys() == {"test"}
    api.call("DELETE", f"/releases/{third}?name=1")
    assert "Forget the splits" in api.client.get(f"/projects/{project}/releases").text
    api.call("DELETE", "/release-splits", status=204)
    assert not any(rows(site).values())
    assert releases.described(meg, release(site, meg, "1", dev=0, test=0)).counts.keys() == {"train"}
    project_deletion.purge_project(site.db, site.cache, project)
    assert not any(rows(site).values())


def test_the_command(site, make_project, tmp_path):
    make_project(seed=seed_trees(4), sentences=["a b"], name="Fables")

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, ["release", *map(str, arguments), "--data", str(site.folder)])
        assert result.exit_code == status, result.output
        return result.output

    assert "nothing to release" in run("add", "Fables", "1.0", "--no-seed", status=1)
    assert "1 sentence still to do" in run("add", "Fables", "1.0", "--dev", 25, "--test", 25)
    assert json.loads(run("show", "Fables", "1.0", "--json"))["counts"]["train"]["sentence"] == 2
    run("export", "Fables", "1.0", "--split", "each", "--to", "export", "-o", tmp_path / "out.zip")
    names = zipfile.ZipFile(tmp_path / "out.zip").namelist()
    assert names == ["README.txt", "train.export", "dev.export", "test.export"]
    assert "Choose from: 1.0" in run("export", "Fables", "2.0", status=1)
    run("delete", "Fables", "1.0")
    assert "1.0" not in run("list", "Fables")
