"""Texts and their lexicon, against a model of FLEx's importer."""

from hypothesis import given
from hypothesis import strategies as st
from tests.support.flex import Flex, held
from tests.support.glossed import glossed
from tests.support.strategies import quick

from treegloss.formats import render
from treegloss.formats.glosses.flextext.fitting import titled
from treegloss.formats.glosses.flextext.package import Package
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.sentence import Morpheme, Sentence, Word

SYSTEMS = {"#vernacular": "tr", "#analysis": "en"}


def sent(flex, sentences, entries=(), originals=()):
    package = Package(SYSTEMS)
    fitted = [package.fitted(titled(one, "Story", SYSTEMS), "1") for one in sentences]
    losses = package.complete(entries, originals)
    flex.import_lift(package.lift({}))
    flex.import_texts("".join(package.flextext(fitted, {})).encode())
    return losses


def some(*values):
    return st.sampled_from(values)


def tiers(**choices):
    named = {name.replace("_", "-").replace("whole", "word gloss"): one for name, one in choices.items()}
    return st.fixed_dictionaries({}, optional=named).map(lambda found: tuple(found.items()))


FORMS, GLOSSES, RUSSIAN, TAGS = (
    some("a", "é", "ev"),
    some("go", "café", "PL"),
    some("й", "б"),
    some("", "n", "v"),
)
MORPHEMES = st.builds(
    Morpheme,
    FORMS,
    GLOSSES | st.just(""),
    TAGS,
    some("-", "=", "~"),
    gloss_guessed=st.just(False),
    pos_guessed=st.just(False),
    extra=tiers(gls_ru=RUSSIAN, cf=some("a", "-a", "é"), hn=some("1", "2")),
)
WORDS = st.builds(
    lambda form, parts, extra: Word(form, (parts[0]._replace(boundary=""), *parts[1:]), extra=extra),
    some("eva", "Eva"),
    st.lists(MORPHEMES, min_size=1, max_size=2),
    tiers(whole=some("went"), gls_ru=RUSSIAN),
)
SENSES = st.builds(Sense, tiers(en=GLOSSES, ru=RUSSIAN), TAGS)
ENTRIES = st.builds(
    LexicalEntry,
    FORMS,
    some(0, 1, 2),
    some("", "stem", "suffix", "bound root"),
    st.lists(FORMS, max_size=1).map(tuple),
    st.lists(SENSES, max_size=3).map(tuple),
)


@quick
@given(st.lists(WORDS, min_size=1, max_size=8), st.lists(ENTRIES, max_size=4))
def test_flex_shows_every_morpheme_with_every_gloss(words, entries):
    sent(flex := Flex(), [Sentence(tuple(words))], entries)
    for word, (_, analysis) in zip(words, flex.phrases[0].words, strict=True):
        for m, (form, sense) in zip(word.morphemes, analysis.morphs, strict=True):
            own = {"en": m.gloss, "ru": dict(m.extra).get("gls-ru")}
            wanted = {code: held(gloss) for code, gloss in own.items() if gloss}
            assert form.strip("-=*") == held(m.form)
            assert wanted.items() <= (sense["glosses"] if sense else {}).items()


def test_the_model_drops_the_glosses_of_a_flextext_alone():
    flex = Flex().import_texts(render([glossed("ev-ler", "house-PL")] * 2, "flextext").text.encode())
    assert flex.shown("und") == [[[]], [[("ev", ""), ("-ler", "")]]]


def test_an_infix_and_a_morpheme_without_a_form_keep_their_glosses():
    null = Word("ka", (Morpheme("ka", "you"), Morpheme("", "NOM", boundary="-")))
    sent(flex := Flex(), [glossed("s<um>ulat", "<AV>write", text="sumulat"), Sentence((null,))])
    assert flex.shown("en") == [[[("-um-", "AV"), ("sulat", "write")]], [[("ka", "you"), ("-∅", "NOM")]]]


def test_a_later_download_changes_no_gloss_of_an_earlier_one():
    house, home = glossed("ev", "house"), glossed("ev", "home")
    sent(flex := Flex(), [house, home])
    sent(flex, [home, house])
    assert [words[0][0][1] for words in flex.shown("en")] == ["house", "home", "home", "house"]
    assert len(flex.entries) == 1
