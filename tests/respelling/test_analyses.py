"""Words change together with their morphemes, their line and their tiers, and nothing else does."""

import random

import pytest
from tests.support.glosses import glossed
from tests.support.tiers import tree

from treegloss.glosses.notation import parse, segmented, surface
from treegloss.glosses.sentence import Sentence, Word
from treegloss.respelling import rules
from treegloss.respelling.analyses import SPELLING, Respelling
from treegloss.respelling.speller import Speller
from treegloss.respelling.words import Doubt


def respelled(analysis, text, tiers=(), **options):
    return Respelling(Speller(rules.parse(text), **options), SPELLING | set(tiers)).analysis(analysis)


@pytest.mark.parametrize(
    ("text", "options", "old", "new", "doubts"),
    [
        ("ng > ŋ", {}, "Angang, an-gang", "Aŋaŋ, aŋ-aŋ", {Doubt.CROSSES}),
        ("ng > ŋ", {"within_morphemes": True}, "angang an-gang", "angaŋ an-gaŋ", set()),
        ("n > m", {"letters": ["ng"]}, "angan an-gan", "angam an-gam", set()),
        ("n > m", {"letters": ["ng"], "within_morphemes": True}, "anga an-ga", "amga am-ga", set()),
        ("ts > c", {}, "kats kat-s", "kac kat-s", {Doubt.CROSSES, Doubt.VANISHES}),
        ("s > sh\nu > oo", {}, "sumulat s<um>ulat", "shoomoolat sh<oom>oolat", set()),
        ("#h >", {}, "Hinagis h<in>agis", "Inagis <in>agis", set()),
        ("h# >", {}, "bahah bah-ah", "baha bah-a", set()),
        ("h >", {}, "h h", "h h", {Doubt.VANISHES}),
        ("e > i\nø > ö", {}, "tøse t-e-Ø-se", "tösi t-i-Ø-si", set()),
        ("a > e", {}, "atdanla at-DAn-lA", "etdenle et-DEn-lE", set()),
        ("k > c", {}, "Nay-ka Nay-ka", "Nay-ca Nay-ca", set()),
        ("#kaxito# > kassitu", {}, "Kaxito kaxi-to", "Kassitu kassi-tu", set()),
        ("#tose# > tosi", {}, "tose t-a-se", "tosi t-a-se", {Doubt.UNSPELLED}),
    ],
)
def test_morphemes_follow_their_word(text, options, old, new, doubts):
    form, morphemes = old.split()
    sentence, found = respelled(Sentence((Word(form, parse(morphemes)),)), text, **options)
    (word,) = sentence.check().words
    assert (f"{word.form} {segmented(word.morphemes)}", found) == (new, doubts)


def test_morphemes_go_on_spelling_their_word_and_keep_their_glosses():
    chance = random.Random(2)

    def text(shortest=1):
        return "".join(chance.choices("ngaá", k=chance.randint(shortest, 3)))

    for _ in range(500):
        given = {chance.choice(["{}", "{}", "#{}", "{}#"]).format(text()): text(0) for _ in range(3)}
        lines = "\n".join(f"{old} > {new}" for old, new in given.items())
        old = glossed(f"{text()}-{text()}<{text()}>{text(0)}={text()}", "A-<B>c=D")
        new, doubts = respelled(old, lines, letters=["ng"])
        (word,) = new.check().words
        assert [(m.gloss, bool(m.form)) for m in word.morphemes] == [(gloss, True) for gloss in "AcBD"]
        if Doubt.VANISHES not in doubts:
            wanted = Speller(rules.parse(lines), ["ng"]).text(old.line)
            assert word.form == surface(word.morphemes) == wanted, (lines, old)


def test_the_line_and_the_headwords_change_and_other_tiers_only_if_asked():
    old = glossed("kan-ka ka", "kill-K kin", translation="kin")
    first = old.words[0]
    stem, suffix = (
        m._replace(extra=(("cf", cf), ("gls-de", "k")))
        for m, cf in zip(first.morphemes, ("*kan", "-ka"), strict=True)
    )
    first = first._replace(morphemes=(stem, suffix), extra=(("txt-x", "kan"), ("_for:txt-x", "kana")))
    old = old._replace(words=(first, old.words[1], Word.plain("!")), text="kanka—ka!", tiers=(("po", "ka"),))
    old = old._replace(meta=(("_for:translation", "kanka—ka! Ko."),))
    new, _ = respelled(old, "#k > c\n! > ǃ", ["sentence:po"])
    assert (new.text, new.tiers, new.translations) == ("canka—ca!", (("po", "ca"),), old.translations)
    assert [m.extra for m in new.words[0].morphemes] == [
        (("cf", cf), ("gls-de", "k")) for cf in ("*can", "-ka")
    ]
    assert new.meta == (("_for:translation", "canka—kaǃ Co."),)
    assert new.words[0].extra == (("txt-x", "kan"), ("_for:txt-x", "cana"))


def test_a_tree_keeps_all_but_its_spelling():
    def made(text, line, lemma, *pieces):
        first = text.split()[0]
        extra = [("morphemes", "-".join(pieces)), ("gloss", "can-NEG"), *(("subt", one) for one in pieces)]
        extra += [("before", f"1-2\t{line.split()[0]}\t_\tnn")]
        one = tree(text, [("text", line), ("text_en", "cannot")], "a note", **{first: extra})
        return one._replace(tokens=(one.tokens[0]._replace(lemma=lemma), *one.tokens[1:]))

    old = made("Cannot o -on", "Cannoto on", "can", "can", "not")
    new, _ = respelled(old, "nn > nd\nc > k\n#on > un")
    assert new == made("Kandot o -on", "Kandoto un", "kan", "kan", "dot")
