"""Glossing through the API: the queue, the grid's calls, files and settings."""

import io
import json
import unicodedata

import pytest
from sqlalchemy import select
from tests.support import downloads
from tests.support.editor import base
from tests.support.glosses import demo_seed, glossed, segmented

from treegloss.errors import UserError
from treegloss.formats import GLOSS_FORMATS, GLOSSES, Reading
from treegloss.glosses.notation import items
from treegloss.glosses.sentence import Sentence, Word
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Event, Job
from treegloss.server.projects import projects
from treegloss.server.transfer import imports

SEED = [
    glossed("ev-ler yan-dı", "house-PL burn-PST", "N-SUF V-SUF", "The houses burned."),
    glossed("kedi gel-di", "cat come-PST", "N V-SUF", "The cat came."),
    glossed("kedi-ler ev-de", "cat-PL house-LOC", "N-SUF N-SUF", "The cats are at home."),
]


def shown(view):
    return Sentence.from_json(view["sentence"])


def analyse(user, item, sentence=None, status=200, **edit):
    body = {"sentence": sentence.to_json() if sentence else item["view"]["sentence"], "edit": edit or None}
    return user.call("POST", f"/items/{item['id']}/glosses/analyse", body, status)


def accept(user, item, sentence, **fields):
    return user.act("accept", item, base=base(item), analysis=sentence.to_json(), **fields)["item"]


def analyses(user, form):
    found = user.get(f"/glosses/concordance?form={form}")["analyses"]
    return [(entry["gloss"], entry["count"]) for entry in found]


def load(site, access, text, purpose):
    return imports.load(access, site.cache, io.BytesIO(text.encode()), "file.txt", purpose)


@pytest.mark.parametrize("model", ["ranker", "maxent", "unigram"])
def test_each_model_suggests_and_learns_from_the_last_sentence(make_glossing, editor, site, model):
    project = make_glossing(seed=SEED, sentences=["evler zib", "zib geldi"], model=model)
    ann = editor("ann", project)
    item = ann.next()
    word = shown(item["view"]).words[0]
    assert word.guessed and [(m.gloss, m.gloss_guessed) for m in word.morphemes] == [
        ("house", True),
        ("PL", True),
    ]
    cell = item["view"]["words"][0]["gloss"][1]
    assert cell["options"][0] == {"label": "PL", "p": cell["p"], "count": 2, "source": "corpus", "sense": 0}
    assert cell["short"] >= 1
    following = accept(ann, item, glossed("ev-ler zib", "house-PL zebra"))
    assert items(shown(following["view"])) == ["zebra", "come-PST"]
    with site.models.use(project) as live:
        assert live.model.glosser.model == model


def test_guesses_are_never_stored_learned_or_exported(site, make_glossing, editor, access):
    project = make_glossing(seed=SEED, sentences=["kedi evler geldi"])
    ann, meg = editor("ann", project), access("meg", project)
    item = ann.next()
    first, *rest = shown(item["view"]).words
    partly = shown(item["view"])._replace(words=(first.accepted(), *rest))
    ann.draft(item, {"sentence": partly.to_json()})
    assert [word.has_guesses for word in shown(ann.open(item)["view"]).words] == [False, True, True]
    assert (
        analyses(ann, "kedi") == [("cat", 2)]
        and "cat" not in downloads.render(site, meg, "markers", "open")[0]
    )

    accept(ann, item, partly)
    assert analyses(ann, "kedi") == [("cat", 3)] and analyses(ann, "ev") == [("house", 2)]
    for format in (format for format in GLOSS_FORMATS.values() if format.write and not format.binary):
        text = downloads.render(site, meg, format.name, "accepted")[0]
        assert ("cat" in text) == format.analysed and "house" not in text and "ev-ler" not in text
    again = ann.open(item)
    assert "house" not in json.dumps(again["analysis"])
    assert [word.has_guesses for word in shown(again["view"]).words] == [False, True, True]


def test_guesses_in_a_file_are_left_out(site, make_glossing, editor, access):
    project = make_glossing()
    sentence = glossed("a b", "one two")
    guess = sentence.words[1]._replace(
        morphemes=(sentence.words[1].morphemes[0].labelled("gloss", "two", True),)
    )
    text = json.dumps(sentence._replace(words=(sentence.words[0], guess)).to_json())
    assert "guesses were left out" in load(site, access("meg", project), text, "seed")["warnings"][-1]
    assert [analyses(editor("ann", project), form) for form in "ab"] == [[("one", 1)], []]


def test_no_suggest_sends_no_prediction(make_glossing, editor, site):
    seed = [*SEED, glossed("de", "also"), glossed("de", "also")]
    project = make_glossing(seed=seed, sentences=[segmented("zib-de"), "evler"], condition="no-suggest")
    ann = editor("ann", project)
    item = ann.next()
    for view in (item["view"], analyse(ann, item)):
        assert items(shown(view)) == items(shown(view), "pos") == ["***"] and view["entropy"] is None
        unknown, known = view["words"][0]["gloss"]
        assert unknown == {"p": None, "options": [], "short": 0, "senses": []}
        assert [tuple(option.values()) for option in known["options"]] == [
            ("also", None, 2, 0),
            ("LOC", None, 1, 1),
        ]
    view = accept(ann, item, shown(item["view"]))["view"]
    assert view["words"][0]["notation"] == "evler" and not shown(view).confirmed().words[0].morphemes
    seen = {"label": "ev-ler", "p": None, "count": 1, "source": "corpus", "prefixes": [False, False]}
    assert view["words"][0]["segmentation"]["options"] == [seen]
    with site.db.read() as session:
        assert session.scalar(select(Event.condition).filter_by(type="accept")) == "no-suggest"


def test_a_hidden_tier_gets_no_guesses(make_glossing, editor):
    view = editor("ann", make_glossing(seed=SEED, sentences=["evler"], labels="gloss")).next()["view"]
    assert (items(shown(view)), items(shown(view), "pos"), view["words"][0]["pos"]) == (
        ["house-PL"],
        ["***"],
        [],
    )


def test_plain_tagging_takes_a_word_as_one_morpheme(make_glossing, editor):
    ann = editor("ann", make_glossing(seed=SEED, sentences=["kedi evler well-known"], labels="pos"))
    item = ann.next()
    sentence = shown(item["view"])
    assert [m.form for m in sentence.morphemes()] == list(sentence.forms)
    assert [m.pos for m in sentence.morphemes()][:2] == ["N", "N-SUF"] and set(items(sentence)) == {"***"}
    assert ann.get("/glosses/concordance?form=kedi&gloss=N")["total"] == 1


def test_the_combined_label(make_glossing, editor):
    ann = editor("ann", make_glossing(seed=SEED, sentences=["evler geldi"], labels="combined"))
    assert items(shown(ann.next()["view"])) == ["N-PL", "V-PST"]
    assert ann.get("/glosses/setup")["tiers"] == [{"name": "gloss", "title": "Label"}]


def test_settings(make_glossing, access, site):
    project = make_glossing(seed=SEED)
    projects.configure(access("meg", project), {"condition": "no-suggest", "labels": "gloss"})
    with site.db.read() as session:
        assert not session.scalars(select(Job)).all()
    projects.configure(access("meg", project), {"model": "unigram"})
    site.jobs.drain()
    with site.models.use(project) as live:
        assert (live.model.glosser.model, len(live.model.glosser)) == ("unigram", 3)
    for change, message in (
        ({"labels": "pos"}, "do not suit “POS alone”"),
        ({"model": "oracle"}, "Choose from ranker, maxent, unigram"),
        ({"encoder": "x"}, "has no setting “encoder”"),
    ):
        with pytest.raises(UserError, match=message):
            projects.configure(access("meg", project), change)


def test_the_most_uncertain_sentence_comes_first(make_glossing, editor):
    known = demo_seed()[0].unglossed()
    project = make_glossing(seed=demo_seed(20), sentences=[known, "xqwz vrpt", known], order="uncertainty")
    assert editor("ann", project).next()["words"] == ["xqwz", "vrpt"]


def test_case_and_composition(make_glossing, editor):
    seed = [
        glossed("kAl kal", "stone stay"),
        glossed(unicodedata.normalize("NFD", "á"), "ah"),
        glossed("á", "ah"),
    ]
    ann = editor("ann", make_glossing(seed=seed, sentences=["Kal kAl"]))
    assert items(shown(ann.next()["view"])) == ["stay", "stone"]
    assert [analyses(ann, form) for form in ("Kal", "kAl", "á")] == [
        [("stay", 1)],
        [("stone", 1)],
        [("ah", 2)],
    ]
    assert len(ann.get("/glosses/concordance?form=á")["lines"]) == 2


def test_resegmenting_and_a_new_word_twice(make_glossing, editor):
    ann = editor("ann", make_glossing(seed=[*SEED, glossed("ta-mik", "go-PST")], sentences=["tamik zib zib"]))
    item = ann.next()
    view = analyse(ann, item, glossed("ta-mi-k zi=b", "go-***-*** zebra=Q"))
    assert items(shown(view).confirmed())[0] == "go-***-***" and analyses(ann, "mik") == [("PST", 1)]
    view = analyse(ann, item, shown(view), type="transcribe", text="tamik zib zib")
    assert items(shown(view))[2] == "zebra=Q" and shown(view).words[2].has_guesses


def test_editing_the_text_keeps_the_other_analyses(make_glossing, editor):
    ann = editor("ann", make_glossing(sentences=["x"]))
    item, sentence = ann.next(), glossed("ev-ler kAl yan-dı", "house-PL stone burn-PST", translation="Fire!")

    def edited(**edit):
        return items(shown(analyse(ann, item, sentence, **edit)).confirmed())

    assert edited(type="transcribe", text="Yandı, new evler kal .") == [
        "burn-PST",
        "***",
        "house-PL",
        "stone",
        ".",
    ]
    sentence = sentence._replace(words=(*sentence.words[:2], sentence.words[2]._replace(form="yadnı")))
    assert edited(type="respell", word=2, text="yandı")[2] == "burn-PST"
    assert edited(type="respell", word=1, text="") == ["house-PL", "burn-PST"]
    assert edited(type="respell", word=0, text="o evler") == ["***", "house-PL", "stone", "burn-PST"]
    assert "no word 8" in analyse(ann, item, sentence, 422, type="respell", word=7, text="")["message"]
    assert (
        "at most 2,000" in analyse(ann, item, sentence, 422, type="transcribe", text="a " * 2001)["message"]
    )
    accept(ann, item, sentence)
    assert (ann.open(item)["words"], ann.open(item)["caption"]) == (["evler", "kAl", "yadnı"], "Fire!")


def test_a_guess_never_hides_what_was_given_for_a_whole_word_or_line(site, make_glossing, editor, access):
    words = Word("evler", gloss="home=PL"), Word("kedi", gloss="puss"), Word("geldi", pos="VERB")
    unaligned = Sentence.plain(["kedi", "geldi"])._replace(unaligned=(("gloss", "one two three"),))
    project = make_glossing(seed=SEED, glosses=[Sentence(words), unaligned])
    view = editor("ann", project).next()["view"]
    assert [problem["message"] for problem in view["problems"]] == [
        "“home=PL” has 2 parts, but “evler” is not segmented."
    ]
    assert [word["notation"] for word in view["words"]] == ["evler", "kedi", "gel-di"]
    assert "ev-ler" in [option["label"] for option in view["words"][0]["segmentation"]["options"]]
    text = downloads.render(site, access("meg", project), "markers", "open", guess=True)[0]
    first, second = Reading(text, "out.txt", kind=GLOSSES)
    assert (items(first), items(first, "pos")[2]) == (["home=PL", "puss", "come-PST"], "VERB")
    assert items(second) == ["one", "two", "three"]


@pytest.mark.parametrize("model", ["ranker", "maxent", "unigram"])
def test_look_alike_apostrophes_find_the_same_analysis_and_stay_as_typed(make_glossing, editor, model):
    seed = [*SEED, glossed("k'ax", "pain"), glossed("k'ax-de", "pain-LOC")]
    ann = editor("ann", make_glossing(seed=seed, sentences=["k’ax kʼax k’axde kʼaxler"], model=model))
    item = ann.next()
    view = item["view"]
    assert items(shown(view)) == ["pain", "pain", "pain-LOC", "pain-PL"]
    assert [word["notation"] for word in view["words"]] == ["k’ax", "kʼax", "k’ax-de", "kʼax-ler"]
    assert view["words"][2]["segmentation"]["options"][0] | {"p": 0} == {
        "source": "corpus",
        "prefixes": [False, False],
        "label": "k’ax-de",
        "p": 0,
        "count": 1,
    }
    assert view["words"][0]["gloss"][0]["options"][0]["count"] == 2 and analyses(ann, "k’ax") == [("pain", 2)]
    accept(ann, item, shown(view).accepted())
    assert [m.form for m in Sentence.from_json(ann.open(item)["analysis"]).morphemes()][:2] == [
        "k’ax",
        "kʼax",
    ]


def test_faulty_records_are_flagged_and_can_be_mended(site, make_glossing, editor, access):
    project = make_glossing(seed=SEED)
    text = "\\t a b c d\n\\m a b c d\n\\g one two four\n\\l First.\n\n"
    text += "\\l Only a translation.\n\n\\t e\n\\m e\n\\g five\n"
    assert len(load(site, access("meg", project), text, "glosses")["warnings"]) == 2
    ann = editor("ann", project)
    item = ann.next()
    assert item["flagged"] and [problem["kind"] for problem in item["view"]["problems"]] == ["words"]
    assert not any(m.known("gloss") for m in shown(item["view"]).morphemes())
    assert (
        "4 words, but has 3" in analyse(ann, item, status=422, type="align", text="one two four")["message"]
    )
    view = analyse(ann, item, type="align", text="one two *** four")
    assert view["problems"] == [] and items(shown(view).confirmed()) == ["one", "two", "***", "four"]
    bare = accept(ann, item, shown(view))
    assert (bare["flagged"], bare["words"], bare["caption"]) == (True, [], "Only a translation.")
    assert not accept(ann, bare, shown(analyse(ann, bare, type="transcribe", text="f g")))["flagged"]
    assert not ann.open(item)["flagged"]
    assert "Only a translation." in downloads.render(site, access("meg", project), "markers")[0]


def test_boundary_types_survive_and_are_checked(site, make_glossing, editor, access):
    project = make_glossing(sentences=["x"])
    ann = editor("ann", project)
    sentence = glossed(r"su~sulat s<um>ulat a=b go-∅ vis\-à", "IPFV~write <AV>write one-two go-3SG face")
    item = ann.next()
    problems = analyse(ann, item, sentence)["problems"]
    assert [(p["kind"], p["word"], p.get("labels")) for p in problems] == [
        ("abbreviation", 1, ["AV"]),
        ("boundary", 2, None),
    ]
    assert (
        "AV"
        in ann.call("POST", "/glosses/abbreviations", {"label": "AV", "meaning": "actor voice"})[
            "abbreviations"
        ]
    )
    misfit = analyse(ann, item, glossed("a b a=b", "one two one"))
    assert [(p["kind"], p["word"]) for p in misfit["problems"]][:1] == [("morphemes", 2)]
    accept(ann, item, sentence)
    (back,) = Reading(downloads.render(site, access("meg", project), "markers")[0], "out.txt", kind=GLOSSES)
    assert back.words == sentence.words


def test_completion(make_glossing, editor):
    ann = editor("ann", make_glossing(seed=[*SEED, glossed("dı", "pear")]))

    def complete(query):
        return [(o["label"], o["count"], o["own"]) for o in ann.get(f"/glosses/complete?{query}")["options"]]

    assert complete("prefix=p&form=dı")[:4] == [
        ("PST", 1, True),
        ("pear", 1, True),
        ("PL", 2, False),
        ("P", 0, False),
    ]
    assert complete("tier=form&prefix=KE") == [("kedi", 2, False)]
    assert complete("tier=pos&prefix=s") == [("SUF", 5, False)]


def test_the_concordance_follows_the_annotations(make_glossing, editor):
    ann = editor("ann", make_glossing(seed=SEED, sentences=["evde ev"]))
    item = ann.next()
    accept(ann, item, glossed("ev-de ev", "home-LOC house"))
    found = ann.get("/glosses/concordance?form=ev&offset=1")
    assert (found["total"], [line["hits"] for line in found["lines"]]) == (3, [[[1, 0]], [[0, 0], [1, 0]]])
    assert found["lines"][0]["words"][1] == {
        "form": "evde",
        "morphemes": "ev-de",
        "gloss": "house-LOC",
        "pos": "N-SUF",
        "prefixes": [False, False],
    }
    assert [line["hits"] for line in ann.get("/glosses/concordance?form=ev&gloss=home")["lines"]] == [
        [[0, 0]]
    ]
    ann.act("withdraw", item, base=base(ann.open(item)))
    assert ann.get("/glosses/concordance?form=ev")["total"] == 2


def test_a_text_in_order(make_glossing, editor):
    project = make_glossing(seed=SEED, sentences=list("abcde"), order="random")
    ann = editor("ann", project)
    text = ann.get("/glosses/texts")["texts"][1]
    first = ann.open({"id": text["first_open"]})
    second = accept(ann, first, glossed("a", "one"), next="text")
    third = ann.act("skip", second, next="text")["item"]
    assert third["words"] == ["c"] and editor("bob", project).open(third)["held_by"] == "ann"

    def passage(query):
        found = ann.get(f"/glosses/texts/{text['id']}?{query}")
        return found["offset"], "".join(
            line["words"][0]["gloss"] or line["words"][0]["form"] for line in found["lines"]
        )

    here = third["id"]
    found = map(passage, ("", f"around={here}&limit=3", f"after={here}", f"before={here}"))
    assert list(found) == [(0, "onebcde"), (1, "bcd"), (3, "de"), (0, "oneb")]
    assert ann.act("skip", {"id": here + 2}, next="text")["item"] is None
    editor("ann", make_glossing()).get(f"/glosses/texts/{text['id']}", 404)


def test_an_example_marks_its_guesses(make_glossing, editor):
    ann = editor("ann", make_glossing(seed=SEED, sentences=[segmented("ev-ler", "Houses")]))
    found = ann.call("POST", "/glosses/example", {"sentence": ann.next()["view"]["sentence"]})
    assert (found["guesses"], found["text"]) == (2, "evler\nev-ler\nhouse?-PL?\n‘Houses’\n")


def test_a_broken_draft_does_not_keep_the_sentence_shut(make_glossing, editor):
    ann = editor("ann", make_glossing(sentences=["a"]))
    item = ann.next()
    for data in ([1], {"sentence": 3}, {"sentence": {"words": [{"form": ""}]}}):
        ann.draft(item, data)
        assert shown(ann.open(item)["view"]).forms == ("a",) and not ann.open(item)["problem"]


def test_each_kind_has_only_its_own_routes_and_files(make_glossing, make_project, editor, site):
    glossing, trees = make_glossing(), make_project()
    editor("ann", glossing).get("/scheme", 404)
    editor("ann", trees).get("/glosses/setup", 404)
    with pytest.raises(UserError, match="has trees"):
        load(site, permissions.enter(site.db, OPERATOR, glossing), "(S (N cats) (V purr))", "seed")
