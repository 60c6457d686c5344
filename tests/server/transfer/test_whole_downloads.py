"""A download has the whole finished corpus or says what it lacks, and FLEx deletes nothing on its account."""

import io
from itertools import combinations

import pytest
from click.testing import CliRunner
from lxml import etree
from tests.server.transfer.test_exporting import accept, back, written
from tests.support import action, seed_trees
from tests.support.editor import phrase
from tests.support.reviews import add_versions
from tests.support.sites import as_file
from tests.support.teams import add_reference, plan, user_id

from treegloss.cli import main
from treegloss.formats.glosses.flextext import items
from treegloss.server.adjudication import review
from treegloss.server.corpus import documents
from treegloss.server.corpus.lifecycle import versions
from treegloss.server.discussion import comments
from treegloss.server.platform.events import Stamp
from treegloss.server.transfer import imports
from treegloss.server.workspace import annotation


def stamp():
    return Stamp(action()["id"])


def left_out(site, access, **fields):
    return {one.kind.name: len(one.names) for one in written(site, access, "jsonl", **fields)[1].omissions}


def test_every_way_to_download_starts_with_the_seed(site, access, editor, make_project):
    project = make_project(seed=seed_trees(3), sentences=["a b"], name="Fables")
    accept(site, access("ann", project), "X")
    meg = editor("meg", project)
    assert 'value="all" checked' in meg.client.get(f"/projects/{project}/download").text
    url = meg.call("POST", "/exports", {"format": "jsonl"})["url"]
    site.jobs.drain(("quick",))
    job = meg.client.get(url).json
    assert ("with 4 sentences" in job["message"], job["omissions"], job["losses"]) == (True, [], [])

    def run(*more):
        return CliRunner().invoke(
            main, ["export", "Fables", "--to", "jsonl", "--data", str(site.folder), *more]
        )

    assert (len(run().stdout.splitlines()), run("--check").stdout) == (4, "Nothing is lost.\n")
    assert run("--check", "--select", "accepted").stdout == "Left out: 3 sentences of the seed\n"
    assert "Left out: 3 sentences of the seed" in run("--select", "accepted").stderr


@pytest.mark.both_databases
def test_a_download_counts_all_that_it_leaves_out(site, access, editor, make_project):
    project = make_project(seed=seed_trees(2), sentences=["both", "done", "put off", "begun", "left"])
    ann, meg = access("ann", project), access("meg", project)
    add_versions(site, project, ann=[phrase(["both"], "A")], bob=[phrase(["both"], "B")])
    accept(site, ann, "X")
    annotation.skip(
        ann, annotation.lease_next(ann), annotation.Skip(**stamp()._asdict(), reason="", next=False)
    )
    editor("ann", project).draft(editor("ann", project).next(), {"tree": phrase(["begun"], "X").to_json()})
    imports.load(meg, site.cache, as_file([phrase(["given"], "X")]), "check.jsonl", "trees")
    imports.load(meg, site.cache, as_file([phrase(["old"], "X")]), "old.jsonl", "finished")
    documents.change(meg, documents.visible(meg, references=True)[-1].id, archived=True)
    add_reference(site, project, seed_trees(5)[2:])
    apart = {"REFERENCES": 3, "ARCHIVED": 1}
    unfinished = {"REVIEW": 1, "SKIPPED": 1, "OPEN": 3}

    assert left_out(site, meg) == unfinished | apart
    assert left_out(site, meg, selection="accepted") == {"SEED": 2} | unfinished | apart
    assert (
        left_out(site, meg, selection="everything")
        == {"VERSIONS": 1, "BARE": 4, "UNCHECKED": 1, "DRAFTS": 1} | apart
    )
    assert "BARE" not in left_out(site, meg, guess=True)
    assert left_out(site, meg, document=1) == {"ELSEWHERE": 6} | apart
    assert left_out(site, meg, items=[1]) == {"UNCHOSEN": 7} | apart
    bobs = left_out(site, meg, annotator=user_id(site, "bob"))
    assert (bobs["OTHERS"], bobs["ACCEPTED"], "REVIEW" in bobs) == (1, 1, False)

    imports.load(
        meg,
        site.cache,
        as_file([phrase(["done"], "Y")]),
        "b.jsonl",
        "finished",
        annotator=user_id(site, "bob"),
    )
    assert left_out(site, meg)["FURTHER"] == 1
    review.send_back(meg, 3, stamp(), [user_id(site, "bob")], "Why?")
    assert left_out(site, meg, selection="versions")["RETURNED"] == 1


def test_a_download_lacks_no_versions_that_are_only_asked_for(site, access, make_project):
    meg = access("meg", project := make_project(sentences=["done"]))
    accept(site, access("ann", project), "X")
    assert versions.ask_again(meg, [1]) == 1 and left_out(site, meg) == {}


def test_the_notes_have_the_annotators_threads_once_their_blind_work_has_ended(site, access, make_project):
    project = make_project(sentences=["a b"])
    plan(site, project, share=100)
    ann, bob, meg, res = (access(name, project) for name in ("ann", "bob", "meg", "res"))

    def notes(reader, **fields):
        return [dict(tree.meta).get("discussion") for tree in back(site, reader, details=True, **fields)]

    comments.add(ann, annotation.lease_next(ann), stamp(), "I made it an NP")
    accept(site, ann, "NP")
    assert notes(meg, selection="everything") == notes(res, selection="everything") == [None]
    comments.add(bob, annotation.lease_next(bob), stamp(), "A clause?")
    item = accept(site, bob, "S")
    annotation.accept(
        meg,
        site.models,
        item,
        annotation.Accept(
            **stamp()._asdict(), base=None, analysis=phrase(["a", "b"], "S").to_json(), next=False
        ),
    )
    comments.add(meg, item, stamp(), "A clause.")
    assert notes(meg) == ["ann: I made it an NP | bob: A clause? | meg: A clause."]
    assert notes(meg, selection="versions") == ["ann: I made it an NP", "bob: A clause?"]


STORY = {"p1": ["ev", "at", "su"], "p2": ["kedi"], "p3": ["göz", "el"]}


def flextext(paragraphs):
    def phrase(word):
        morph = (
            f'<morph><item type="txt" lang="tr">{word}</item><item type="gls" lang="en">thing</item></morph>'
        )
        inner = f'<item type="txt" lang="tr">{word}</item><morphemes>{morph}</morphemes>'
        return f'<phrase guid="s-{word}"><words><word guid="w-{word}">{inner}</word></words></phrase>'

    body = "".join(
        f'<paragraph guid="{guid}"><phrases>{"".join(map(phrase, words))}</phrases></paragraph>'
        for guid, words in paragraphs.items()
    )
    text = f'<item type="title" lang="en">Story</item><paragraphs>{body}</paragraphs>'
    return io.BytesIO(f'<document><interlinear-text guid="t">{text}</interlinear-text></document>'.encode())


def merged(data):
    """The story in FLEx after a merge, which refills each paragraph that it finds by the guid of a phrase."""
    story = dict(STORY)
    for paragraph in etree.fromstring(data).iterfind("interlinear-text[@guid='t']//paragraph"):
        words = [phrase.get("guid").removeprefix("s-") for phrase in paragraph.iter("phrase")]
        story[next(guid for guid, known in STORY.items() if words[0] in known)] = words
    return story


@pytest.mark.parametrize("knows_sizes", [True, False], ids=["new", "imported by 0.2"])
def test_no_choice_of_sentences_makes_flex_delete_others(
    site, access, make_glossing, knows_sizes, monkeypatch
):
    meg = access("meg", make_glossing())
    with monkeypatch.context() as patch:
        if not knows_sizes:
            patch.setattr(items, "SIZE", "#unknown")
        imports.load(meg, site.cache, flextext(STORY), "story.flextext", "glosses")
    whole = [{1, 2, 3}, {4}, {5, 6}]
    for chosen in (set(some) for size in range(1, 7) for some in combinations(range(1, 7), size)):
        data, export = written(site, meg, "flextext", items=list(chosen))
        can_merge = all(paragraph <= chosen or not paragraph & chosen for paragraph in whole)
        assert merged(data) == STORY
        assert (b'guid="t"' in data, b'guid="s-' in data) == (can_merge, can_merge)
        assert any("“Story” as new" in warning for warning in export.warnings) != can_merge


def test_flex_merges_no_paragraph_that_is_doubled_or_came_in_part(site, access, make_glossing):
    meg = access("meg", make_glossing(sentences=["ev", "at", "kedi", "göz", "el"]))
    for name in ("ann", "bob"):
        imports.load(
            meg, site.cache, flextext(STORY), f"{name}.flextext", "finished", annotator=user_id(site, name)
        )
    stray = documents.visible(meg, references=True)[1]
    assert [sentence.forms for sentence in back(site, meg, document=stray.id)] == [("su",)]
    for fields in ({}, {"document": stray.id}, {"document": 1}, {"selection": "versions"}):
        assert merged(written(site, meg, "flextext", **fields)[0]) == STORY
