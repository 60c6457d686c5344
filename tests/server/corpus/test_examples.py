"""Copying what a search or the lexicon has found."""

from tests.support import teams
from tests.support.editor import phrase
from tests.support.glosses import glossed
from tests.support.reading import as_reader, restrict


def copied(editor, *items, status=200, path="/examples"):
    return editor.get(f"{path}?items={','.join(map(str, items))}", status)


def test_each_form_has_the_label_and_the_source(make_glossing, editor):
    meta = ("title", "The Fox"), ("speaker", "Ayşe & Co"), ("start", "3.5"), ("end", "65")
    seed = [glossed("ev-ler", "house-PL")._replace(meta=meta, id=id) for id in ("7", "8")]
    found = copied(editor("ann", make_glossing(seed)), 2, 1)
    source = "(The Fox, 7; Ayşe & Co; 0:03.5–1:05.0)"
    assert found["text"].startswith(f"(the-fox-7)\nevler\nev-ler\nhouse-PL\n{source}\n\n(the-fox-8)")
    assert source.replace("&", "&amp;") in found["html"] and "(the-fox-8)" in found["html"]
    for latex in (found["gb4e"], found["expex"]):
        assert r"\ex\label{ex:the-fox-7}" in latex and source.replace("&", r"\&") in latex


def test_only_what_a_search_shows_is_copied(site, make_project, editor):
    project = make_project(sentences=["the dog"])
    ann, bob, meg = (editor(name, project) for name in ("ann", "bob", "meg"))
    teams.plan(site, project, share=100)
    item = ann.next()
    ann.accept(item, phrase(item["words"], "First"), next=False)
    for person in (bob, meg):
        text = copied(person, item["id"])["text"]
        assert "First" not in text and "not finished" in text
    copied(bob, item["id"] + 1, status=404)  # The row of Ann's own copy.
    bob.accept(bob.next(), phrase(item["words"], "Second"), next=False)
    both = copied(meg, item["id"])["gb4e"]
    assert "First" in both and "Second" in both and both.count("a version") == 2 and ".2}" in both
    copied(editor("ann", make_project(sentences=["a"])), item["id"], status=404)
    teams.add_reference(site, project, [phrase(["hidden"], "Answer")])
    copied(meg, item["id"] + 4, status=404)


def test_a_reader_copies_only_accepted_work_outside_restricted_texts(site, client, make_glossing, editor):
    def told(title):
        return glossed("ev-ler", "house-PL")._replace(id="code", meta=(("title", title), ("speaker", "Ayşe")))

    project = make_glossing([told("Open"), told("Closed")], sentences=["unfinished"])
    restrict(editor("meg", project), 2)
    reader = as_reader(site, client, project)
    text = copied(reader, 1, path="/read/examples")["text"]
    assert text == "(open-1)\nevler\nev-ler\nhouse-PL\n(Open, 1; Ayşe)\n"
    for item in (2, 3):
        copied(reader, 1, item, status=404, path="/read/examples")
    copied(reader, 1, status=403)
