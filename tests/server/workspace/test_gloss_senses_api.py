"""The senses that the glossing workspace is offered."""

import io
import json

import pytest
from tests.server.workspace.test_gloss_api import accept, analyse, shown
from tests.support import teams
from tests.support.glosses import glossed, homophones

from treegloss.errors import UserError
from treegloss.glosses.comparison.merging import GlossMerger
from treegloss.glosses.notation import items
from treegloss.glosses.sentence import Sentence
from treegloss.server.transfer import imports

FLEXTEXT = """<document version="2"><interlinear-text><paragraphs><paragraph><phrases><phrase><words><word>
<item type="txt" lang="tr">ev</item><morphemes><morph><item type="txt" lang="tr">ev</item>
<item type="gls" lang="en">house</item><item type="gls" lang="ru">дом</item></morph></morphemes>
</word></words></phrase></phrases></paragraph></paragraphs></interlinear-text></document>"""


def senses(view):
    return [(one["gloss"], one["count"]) for one in view["words"][0]["gloss"][0]["senses"]]


def test_blind_work_gives_no_sense_and_no_count(site, make_glossing, editor):
    project = make_glossing(sentences=["yaz zuk", "yaz"])
    homophones(site, project)
    teams.plan(site, project, people=2, share=100)
    ann, bob = editor("ann", project), editor("bob", project)
    item = bob.next()
    before = analyse(bob, item)
    accept(ann, ann.next(), glossed("yaz zuk", "write secret", "hidden hidden"))
    site.jobs.drain(("quick",))
    after = analyse(bob, item)
    assert after["words"] == before["words"] and senses(after) == [("summer", 0), ("write", 0)]
    assert "secret" not in json.dumps(bob.open(item))


@pytest.mark.parametrize(
    ("languages", "gloss"), [("en, ru", "bird"), ("ru, en", "птица"), ("pt, en, ru", "")]
)
def test_a_dictionary_gives_the_gloss_line_only_its_language(site, make_glossing, editor, languages, gloss):
    project = make_glossing(sentences=["kuş"], gloss_languages=languages)
    homophones(site, project)
    view = editor("ann", project).next()["view"]
    assert senses(view) == [(gloss, 0)]
    assert {"bird", "птица"} & set(items(shown(view))) == {gloss} - {""}


def test_a_text_does_not_put_a_further_language_on_the_gloss_line(site, make_glossing, editor, access):
    project = make_glossing(sentences=["ev"], gloss_languages="ru, en")

    def load(purpose, **mapping):
        file = io.BytesIO(FLEXTEXT.encode())
        imports.load(access("meg", project), site.cache, file, "a.flextext", purpose, mapping=mapping)

    for purpose in ("seed", "sentences"):
        with pytest.raises(UserError, match=r"glosses are in English \(en\)"):
            load(purpose, **{"morph gls (en)": "gloss", "morph gls (ru)": "keep"})
    load("seed")
    site.jobs.drain(("quick",))
    assert items(shown(editor("ann", project).next()["view"])) == ["дом"]


def test_a_version_that_is_taken_ends_what_a_sense_filled_in():
    def version(gloss, pos="n", **extra):
        sentence = glossed("bank", gloss, pos)
        notes = tuple(("_filled", name) for name in extra.pop("filled", ()))
        morpheme = sentence.words[0].morphemes[0]._replace(extra=(*extra.items(), *notes))
        return sentence._replace(words=(sentence.words[0]._replace(morphemes=(morpheme,)),))

    merger = GlossMerger([version("bench", hn="3"), version("shore", "v")])
    draft = {"sentence": version("bank", cf="bank", hn="2", filled=("pos", "cf", "hn")).to_json()}

    def taken(dispute, side):
        return Sentence.from_json(merger.take(draft, dispute, side)["sentence"])

    assert taken(0, 1) == version("shore", "v")
    assert taken(1, 0) == version("bank", cf="bank", hn="3", filled=("pos", "cf"))
    assert taken(0, None) == taken(1, None) == Sentence.from_json(draft["sentence"])
