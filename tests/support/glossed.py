"""Glossed sentences for tests: written in a line, from the demo, and drawn at random."""

from functools import cache

from hypothesis import strategies as st

from treegloss import demo
from treegloss.formats import GLOSSES, Reading, read_file
from treegloss.glosses.sentence import INFIX, Morpheme, Sentence, Word


def glossed(segmentation, glosses="", translation="", tags="", text=""):
    text = text or segmentation.replace("-", "")
    (sentence,) = Reading(
        f"\\t {text}\n\\m {segmentation}\n\\g {glosses}\n\\p {tags}\n\\l {translation}\n",
        "test",
        kind=GLOSSES,
    )
    return sentence


@cache
def demo_sentences():
    return tuple(read_file(demo.GLOSSED, kind=GLOSSES))


marks = st.sampled_from(["∅", "\\g", "a\\", "<b>", "á", "a\u0301", "🙂", "3SG>1"]) | st.text(
    "ab-=~<>\\.", min_size=1, max_size=3
)
spaced = (
    marks
    | st.just("***")
    | st.text(" a\t\n\r\xa0\u2028\ufeff", min_size=1, max_size=3).map(lambda text: f"a{text}")
)


@st.composite
def words(draw, texts=marks):
    if draw(st.integers(0, 5)) == 0:
        return Word.plain(draw(st.sampled_from([".", "-", "?!", "word"])))
    morphemes, host, at = [], "", 0
    for position in range(draw(st.integers(1, 4))):
        boundary = draw(st.sampled_from(["-", "=", "~", INFIX])) if position else ""
        form = draw(texts)
        if boundary == INFIX:
            at = draw(st.integers(at, len(host)))
        else:
            host, at = form, 0
        morpheme = Morpheme(form, boundary=boundary, at=at)
        for tier in ("gloss", "pos"):
            morpheme = morpheme.labelled(tier, draw(st.just("") | texts), draw(st.booleans()))
        morphemes.append(morpheme)
    return Word("w" + draw(texts), tuple(morphemes), draw(st.booleans()))


def sentences(texts=marks):
    def some(items):
        return st.lists(items, max_size=2).map(tuple)

    names = st.sampled_from(["de", "speaker"])
    return st.builds(
        Sentence,
        st.lists(words(texts), min_size=1, max_size=3).map(tuple),
        translations=some(st.tuples(st.just("") | names, texts)),
        notes=some(texts),
        id=st.just("") | texts,
        text=st.just(""),
        unaligned=st.just(()),
        tiers=some(st.tuples(names, texts)),
        meta=some(st.tuples(names, texts)),
    )


@st.composite
def rich_sentences(draw, texts=spaced):
    """Also with a text line, unaligned lines, labels of whole words and further attributes."""

    def seldom(values, otherwise):
        return draw(values) if draw(st.integers(0, 4)) == 4 else otherwise

    extra = st.tuples(st.tuples(st.sampled_from(["tone", "lemma"]), texts))
    sentence, found = draw(sentences(texts)), []
    for word in sentence.words:
        morphemes = tuple(m._replace(extra=seldom(extra, ())) for m in word.morphemes)
        gloss = "" if any(m.gloss for m in morphemes) else seldom(texts, "")
        found.append(
            word._replace(morphemes=morphemes, gloss=gloss, pos=seldom(texts, ""), extra=seldom(extra, ()))
        )
    unaligned = st.tuples(st.tuples(st.sampled_from(["gloss", "pos"]), st.just("v w x y z")))
    text = st.lists(marks, min_size=1, max_size=3).map(lambda forms: " ".join(f"t{form}" for form in forms))
    return sentence._replace(words=tuple(found), text=seldom(text, ""), unaligned=seldom(unaligned, ()))
