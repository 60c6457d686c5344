"""A restricted text stays so whatever happens to it, and is in no output for people to read."""

import io
from itertools import cycle

import pytest
from click.testing import CliRunner
from tests.server.texts.conftest import Writer
from tests.support.editor import Editor, phrase
from tests.support.glossed import glossed
from tests.support.reading import as_reader, output, printed, restrict, secrets, shelf

from treegloss.cli import main
from treegloss.formats import render
from treegloss.formats.dictionaries import read_dictionary
from treegloss.server.corpus import deletion
from treegloss.server.lexicon import dictionaries
from treegloss.server.transfer.archive import packing, unpacking

TALES = {"Open": ["ev gel", "su gel"], "zqtitle": ["zqone gel", "zqtwo zqthree"], "Last": ["ev su"]}
OPEN = {title: lines for title, lines in TALES.items() if title != "zqtitle"}


def sentence(kind, title, line):
    value = phrase(line.split(), "S") if kind == "trees" else glossed(line, line.replace("e", "a"))
    return value._replace(id=line.replace(" ", "_"), meta=(("title", title),) * bool(title))


@pytest.fixture
def tales(site, client, make_project, make_glossing):
    """Makes the manager of a project with the three tales in one document."""

    def make(kind):
        meg = Writer(site, client("meg"), make_project() if kind == "trees" else make_glossing())
        meg.format = "jsonl" if kind == "trees" else "gloss-jsonl"
        meg.told = [sentence(kind, title, line) for title, lines in TALES.items() for line in lines]
        meg.add(meg.told, "finished", format=meg.format)
        site.jobs.drain(("quick",))
        meg.closed = meg.texts()[1]["id"]
        return meg

    return make


def test_the_mark_outlasts_arranging_retitling_updates_and_archives(site, client, tales):
    meg = tales("glosses")
    reader = as_reader(site, client, meg.id)
    assert shelf(reader) == TALES
    Editor(client("ann"), meg.id).call("PUT", f"/texts/{meg.closed}/restriction", {"restricted": True}, 403)
    restrict(meg, meg.closed)

    untitled = sentence("glosses", "", "zqnew zqwords")
    file = render([*meg.told[:3], untitled, *meg.told[3:]], meg.format).text
    meg.apply(meg.update(file, "edited.jsonl", finished=True))
    assert meg.item(untitled.id).is_accepted and shelf(reader) == OPEN

    halves = [
        half for one in meg.read(meg.closed) for half in meg.do("split", one["id"], position=1)["items"]
    ]
    meg.do("move", halves[3], 204, number=1)
    (joined,) = meg.do("join", halves[1])["items"]
    sent = {"text": {"title": "zqtitle"}, "values": {"title": "zqother"}}
    meg.finished(meg.call("POST", f"/documents/{meg.texts()[0]['document']['id']}/texts", sent))
    assert {one["title"] for one in meg.texts() if not one["is_restricted"]} == OPEN.keys()
    assert shelf(reader) == OPEN and not secrets(str(reader.get("/read/lexicon")))

    packing.write(meg.access, archive := io.BytesIO())
    copy = unpacking.load(
        site.db, site.cache, archive, "a.zip", unpacking.Choices(name="Copy", match_names=True)
    )
    assert shelf(Editor(reader.client, copy["project"])) == OPEN

    restrict(meg, joined, False)
    assert shelf(reader) == OPEN | {"zqother": ["zqthree", "zqone", "gel zqtwo"]}


def test_the_lexicon_loses_the_entries_senses_and_examples_that_only_it_has(site, client, tales):
    meg = tales("glosses")
    meg.add([glossed("su", "zqsense")._replace(meta=(("title", "Rite"),))], "finished", "b.jsonl", meg.format)
    written = [
        {"form": form, "gloss": gloss}
        for form, gloss in (("zqone", "zqona"), ("ev", "home"), ("at", "horse"))
    ]
    meg.call("PATCH", "/lexicon/word-list", {"add": written}, 204)
    lines = "lx kel", "ge bald", "xv Zqtwo zqthree!", "xe zqmeant", "xv Kel at.", "xe A bald one.", "cf zqone"
    quoting = "".join(f"\\{line}\n" for line in lines)
    dictionaries.load(meg.access, read_dictionary(quoting.encode(), "d.sfm", "mdf"), "d.sfm")
    site.jobs.drain(("quick",))
    for text in meg.texts()[1::2]:
        restrict(meg, text["id"])
    reader = as_reader(site, client, meg.id)
    found = reader.get("/read/lexicon")
    assert found["letters"] == ["a", "e", "g", "k", "s"] and not reader.get("/read/lexicon?text=zq")["total"]
    entries = {one["marked"]: reader.get(f"/read/lexicon/{one['id']}") for one in found["entries"]}
    assert not secrets(str(entries)) and entries["at"]["total"] == 0
    assert [(one["line"], one["hits"]) for one in entries["gel"]["sentences"]] == [
        ("ev gel", [1]),
        ("su gel", [1]),
    ]
    for format in printed("dictionaries"):
        job, file = output(site, meg, format=format, lexicon="alone")
        assert "horse" in file and "a bald one" in file and not secrets(file)
        assert job["omissions"][0]["sentences"] == ["zqone", "zqtwo", "zqthree"]


@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_no_output_for_people_has_it_whenever_that_was_made(site, tales, kind):
    meg = tales(kind)
    meg.call("POST", "/releases", {"name": "1.0"})
    site.jobs.drain(("quick",))
    released = f"/releases/{meg.get('/releases')['releases'][0]['id']}/exports"
    ways = [("/exports", {"selection": "everything"}), (released, {"split": "each"})]
    asked = list(zip(printed(kind), cycle(ways if kind == "trees" else ways[::-1]), strict=False))
    early = asked[:2] if kind == "trees" else asked[2:]
    waiting = [output(site, meg, path, format=format) for format, (path, _) in early]
    assert all("zqone" in file for _, file in waiting)
    data, _ = output(site, meg, format=meg.format)

    # The release has sentences that are no longer there, under a title that is no longer used.
    meg.do("split", meg.item("zqtwo_zqthree").id, position=1, confirmed=True)
    document = meg.texts()[0]["document"]
    sent = {"text": {"title": "zqtitle"}, "values": {"title": "zqother"}}
    meg.finished(meg.call("POST", f"/documents/{document['id']}/texts", sent))
    restrict(meg, meg.closed)
    assert {meg.client.get(job["download"]).status_code for job, _ in waiting} == {404}
    assert meg.client.get(data["download"], buffered=True).status_code == 200

    for format, (path, more) in asked:
        job, file = output(site, meg, path, format=format, lexicon="whole", **more)
        assert "gel" in file and not secrets(file), (format, path)
        assert job["omissions"][0]["what"].endswith("sentences of restricted texts: “zqother”")
    assert "restricted" in output(site, meg, format="html", text_id=meg.closed)[0]["message"]
    for path in ("/exports", released):
        job, file = output(site, meg, path, format=meg.format)
        assert "zqone" in file and "restricted texts" in job["losses"][0]["what"]

    deletion.delete_document(meg.access, document["id"], document["name"])
    deletion.purge_document(site.db, document["id"])
    job, file = output(site, meg, released, format="latex")
    assert job["omissions"][0]["count"] == 2 and "gel" in file and not secrets(file)


def test_a_treebank_over_the_glosses_inherits_the_mark_whenever_that_is_set(
    site, client, tales, make_project
):
    source, meg = tales("glosses"), Writer(site, client("meg"), make_project())

    def taken():
        return meg.call("POST", "/uploads/glosses", {"project": source.id})

    def closed():
        return [text["title"] for text in meg.texts() if text["is_restricted"]]

    restrict(source, source.closed)
    meg.call(
        "POST", "/uploads/import", taken() | {"purpose": "sentences", "mapping": {"leaves": "morphemes"}}
    )
    site.jobs.drain(("quick",))
    assert closed() == ["zqtitle"]
    job, file = output(site, meg, format="latex", selection="everything")
    assert "gel" in file and not secrets(file)

    restrict(source, source.texts()[0]["id"])
    assert closed() == ["Open", "zqtitle"] and meg.client.get(job["download"]).status_code == 404

    source.add([sentence("glosses", "Rite", "su ev")], "finished", "b.jsonl", source.format)
    restrict(source, source.texts()[-1]["id"])
    meg.apply(meg.preview(meg.call("POST", "/uploads/update", taken())["id"]))
    assert closed() == ["Open", "zqtitle", "Rite"]


def test_the_command_line_writes_one_text_and_tells_what_is_left_out(site, tales, tmp_path):
    meg, file = tales("trees"), tmp_path / "tales.tex"
    restrict(meg, meg.closed)
    command = ["export", meg.access.project.name, "-o", str(file), "--data", str(site.folder)]
    result = CliRunner().invoke(main, command)
    assert "2 sentences of restricted texts: “zqtitle”" in result.output and not secrets(file.read_text())
    assert "Wrote 1 sentence." in CliRunner().invoke(main, [*command, "--text", "Last"]).output
