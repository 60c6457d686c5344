"""A treebank over glossed files and glossing projects, and later glosses as an update."""

from functools import partialmethod

import conllu
import pytest
from tests.support.glosses import glossed
from tests.support.reviews import add_versions
from tests.support.teams import give_role
from tests.support.updating import Manager, Project

from treegloss.errors import UserError
from treegloss.formats import Reading, render
from treegloss.formats.trees import conll
from treegloss.server import demo
from treegloss.server.projects import projects, tiers
from treegloss.tiers.declaration import Tier
from treegloss.trees.tree import Node, Token, Tree

LINES = (
    ("ev-de kal-dı", "house-LOC stay-PST", "She stayed at home."),
    ("kedi uyu-yor", "cat sleep-PROG", "The cat sleeps."),
    ("çocuk-lar gel-di", "child-PL come-PST", "The children came."),
)
TEXT = [glossed(m, g, translation=t)._replace(id=f"s{n}") for n, (m, g, t) in enumerate(LINES, 1)]
FILE = render(TEXT, "markers").text


class Builder(Manager):
    def trees(self):
        return {tree.id: tree for tree in Reading(self.text("jsonl").encode(), "trees.jsonl")}

    def build(self, name, gloss=None):
        """Put a clause over the leaves, headed by the last, and perhaps give the first another gloss."""
        tree = self.trees()[name]
        first, *rest = (token._replace(parent=1, pos="X") for token in tree.tokens)
        rest[-1] = rest[-1]._replace(function="hd")
        extra = tuple((key, gloss if gloss and key == "gloss" else value) for key, value in first.extra)
        tokens = first._replace(extra=extra), *rest
        meta = tuple(pair for pair in tree.meta if pair[0] != "annotation_status")
        self.save("ann", tree._replace(tokens=tokens, nodes=(Node(1, "S"),), meta=meta))

    def glosses(self):
        trees = self.trees().values()
        return [" ".join(dict(token.extra).get("gloss", "?") for token in tree.tokens) for tree in trees]

    def take(self, project_id, status=200):
        return self.call("POST", "/uploads/glosses", {"project": project_id}, status)


class Source(Project):
    add = partialmethod(Project.add, format="gloss-jsonl")


@pytest.fixture
def meg(site, client, make_project):
    return Builder(site, client("meg"), make_project())


def test_later_glosses_come_in_under_the_trees_and_can_be_undone(meg):
    with pytest.raises(UserError, match="has no trees"):
        meg.add(TEXT, "seed", "text.txt", "markers")
    meg.add(TEXT, "sentences", "text.txt", "markers")
    assert meg.glosses() == [line[1] for line in LINES]
    meg.build("s1"), meg.build("s2", "kitten")
    assert meg.verdicts(meg.update(FILE)) == {}

    before = meg.text("jsonl")
    later = FILE.replace("PST", "PAST").replace("at home", "in").replace("cat sleep-", "tom sleep-")
    preview = meg.update(later)
    assert meg.verdicts(preview) == {"conflict": "s2", "changed": "s1 s3"}
    change = meg.apply(preview)
    assert meg.glosses() == ["house-LOC stay-PAST", "kitten sleep-PROG", "child-PL come-PAST"]
    first = meg.trees()["s1"]
    assert first.nodes and first.tokens[0].pos == "X" and dict(first.meta)["translation"] == "She stayed in."
    assert meg.rows() == ["s1 accepted ann", "s2 accepted ann", "s3 open"]
    assert meg.verdicts(meg.update(later)) == {"conflict": "s2"}
    assert meg.verdicts(meg.update(FILE)) == {"conflict": "s1 s3"}
    meg.undo(change)
    assert meg.text("jsonl") == before


def test_an_update_has_the_leaves_that_the_import_chose(meg):
    meg.add(TEXT, "sentences", "text.txt", "markers", mapping={"leaves": "morphemes"})
    meg.build("s1")
    resegmented = glossed("ev-ler-de kal-dı", "house-PL-LOC stay-PST", translation=LINES[0][2])
    meg.apply(meg.update(render([resegmented._replace(id="s1"), *TEXT[1:]], "markers").text))
    leaves = [(token.form, token.parent) for token in meg.trees()["s1"].tokens]
    assert leaves == [(form, 1) for form in ("ev", "-ler", "-de", "kal", "-dı")]


def test_a_download_of_dependencies_has_the_glosses_and_brings_nothing_back(meg):
    meg.add(TEXT, "sentences", "text.txt", "markers")
    meg.build("s1")
    text = meg.text("conllu")
    built, *waiting = conllu.parse(text)
    assert [(word["head"], word["misc"]["MGloss"]) for word in built] == [(2, "house-LOC"), (0, "stay-PST")]
    assert {word["head"] for sentence in waiting for word in sentence} == {None}
    assert meg.verdicts(meg.update(text)) == {}


def test_an_update_does_not_change_the_kind_of_leaves_unasked(meg):
    meg.add(TEXT[:1], "sentences", "words.txt", "markers")
    meg.add(TEXT[1:], "sentences", "morphemes.txt", "markers", mapping={"leaves": "morphemes"})
    first = render(TEXT[:1], "markers").text
    assert meg.verdicts(meg.update(first)) == {"conflict": "s1"}
    assert meg.verdicts(meg.update(first, mapping={"leaves": "words"})) == {}
    assert meg.verdicts(meg.update(first, mapping={"leaves": "morphemes"})) == {"changed": "s1"}


@pytest.mark.parametrize("note", [(), (("derived_arcs", "all"),)])
def test_arcs_that_a_download_derived_take_none_away(meg, note):
    def sentence(id, *words):
        pairs = ((("id", str(n)), ("head", str(n - 1)), ("deprel", "own")) for n in (1, 2))
        return Tree(tuple(Token(word, "X", extra=next(pairs)) for word in words), id=id, meta=note)

    meg.add([sentence("s1", "Dogs", "bark"), sentence("s2", "Cats", "purr")._replace(meta=())], "sentences")
    meg.build("s1")
    before = meg.trees()["s1"]
    text = render(meg.trees().values(), conll.with_options(conll.FORMAT, None, "derived")).text
    assert meg.verdicts(meg.update(text)) == {}
    meg.apply(meg.update(text.replace("Dogs\t_", "Dogs\tdog")))
    first, second = before.tokens
    assert meg.trees()["s1"].tokens == (first._replace(lemma="dog"), second)


@pytest.mark.both_databases
def test_a_glossing_project_gives_its_accepted_work_and_nothing_blind(site, meg, make_glossing):
    source = Source(site, make_glossing())
    source.add(TEXT[:1], "finished")
    source.add([glossed("a", "SECRET")._replace(id="key")], "reference", "key.jsonl")
    source.add(TEXT[1:], "glosses", "rough.jsonl")
    add_versions(site, source.id, ann=[TEXT[1]])
    job = meg.call("POST", "/uploads/import", meg.take(source.id) | {"purpose": "sentences"})
    site.jobs.run(job["id"])
    assert meg.glosses() == [LINES[0][1]]

    source.add([glossed("var", "EXIST")._replace(id="s4")], "finished", "more.jsonl")
    preview = meg.preview(meg.call("POST", "/uploads/update", meg.take(source.id))["id"])
    assert meg.verdicts(preview) == {"new": "s4"}
    meg.apply(preview)
    assert meg.rows() == ["s1 open", "s4 open"]


def test_only_somebody_who_may_download_a_glossing_project_can_take_it(site, meg, make_glossing):
    source = Source(site, make_glossing(name="Fieldwork"))
    assert "no accepted sentence" in meg.take(source.id, 422)["message"]
    source.add(TEXT, "finished")
    assert "Fieldwork</option>" in meg.client.get(f"{meg.url}/upload").text
    give_role(site, source.id, "meg", "annotator")
    assert "Fieldwork</option>" not in meg.client.get(f"{meg.url}/upload").text
    meg.take(source.id, 404), meg.take(meg.id, 404)


def test_the_demo_has_marked_trees_over_its_glosses(site, client):
    demo.ensure(site.db, site.cache)
    source, treebank = (projects.named(site.db, one.name).project for one in demo.DEMOS[1:])
    admin = Builder(site, client("admin"), treebank.id)
    built = [tree for tree in admin.trees().values() if tree.nodes]
    assert len(built) == 20 and all(("comment", "model-labelled") in tree.meta for tree in built)
    tags = {tag["label"] for tag in treebank.scheme["tags"]}
    assert {token.pos for tree in admin.trees().values() for token in tree.tokens} <= {*tags, ""}
    assert all("translation" in dict(tree.meta) and tree.tokens[0].extra for tree in admin.trees().values())

    def update(**choices):
        return admin.preview(admin.call("POST", "/uploads/update", admin.take(source.id) | choices)["id"])

    assert admin.verdicts(update()) == {}
    conflicts = admin.verdicts(update(mapping={"leaves": "morphemes"}))["conflict"]
    assert conflicts.split() == [tree.id for tree in built]


def test_tiers_keep_their_declarations_in_an_import_and_in_an_update(site, meg, make_glossing):
    def with_headword(sentence):
        word = sentence.words[0]
        first = word.morphemes[0]._replace(extra=(("cf", "ev"),))
        return sentence._replace(words=(word._replace(morphemes=(first, *word.morphemes[1:])),))

    source = Source(site, make_glossing())
    genre = Tier("text", "genre", "Kind of text", values=("tale", "song"), is_metadata=True)
    with site.db.write() as session:
        tiers.add(session, source.id, [genre])
    source.add([with_headword(TEXT[0])], "finished")
    site.jobs.run(meg.call("POST", "/uploads/import", meg.take(source.id) | {"purpose": "sentences"})["id"])
    source.add([TEXT[1]._replace(meta=(("genre", "tale"),))], "finished", "more.jsonl")
    meg.apply(meg.preview(meg.call("POST", "/uploads/update", meg.take(source.id))["id"]))
    found = {one["name"]: (one["level"], one["title"], one["values"]) for one in meg.get("/tiers")["tiers"]}
    assert (found["cf"], found["genre"]) == (
        ("word", "Headword", []),
        ("text", genre.title, ["tale", "song"]),
    )


def test_a_sentence_that_only_an_update_has_touched_is_not_told_as_corrected(site, meg):
    meg.add(TEXT[:1], "sentences", "text.txt", "markers")
    meg.apply(meg.update(render(TEXT[:1], "markers").text.replace("PST", "PAST")))
    job = meg.call("POST", "/exports", {"format": "jsonl", "selection": "everything"})
    site.jobs.run(job["id"])
    assert "only what came with the words" in str(meg.get(f"/exports/{job['id']}"))
