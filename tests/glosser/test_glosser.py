"""The glosser as its users see it."""

import unicodedata
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from tests.support.glossed import demo_sentences, glossed, sentences, spaced
from tests.support.strategies import quick

from treegloss.glosser import MODELS, Glosser
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.morphology import Morphology
from treegloss.glosser.parallel import shared_out
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.notation import items, segmented, with_labels
from treegloss.glosses.scheme.labelling import fitted
from treegloss.glosses.sentence import Entry, Morpheme, Sentence, Word

every_model = pytest.mark.parametrize("model", MODELS)
SEED, HELD = dict(enumerate(demo_sentences()[:55])), demo_sentences()[55:]


@pytest.fixture(scope="module")
def trained():
    return Glosser.train(SEED)


def glosses(glosser, sentence):
    return " ".join(items(glosser.suggest(sentence).sentence))


def cuts(glosser, text):
    return " ".join(
        segmented(w.morphemes) for w in glosser.suggest(Sentence.plain(text.split())).sentence.words
    )


def suggestions(glosser):
    return [glosser.suggest(sentence.unglossed(segmented=False)) for sentence in HELD[:6]]


@every_model
def test_an_empty_project_learns_from_its_first_sentence_and_forgets_it(model):
    glosser, plain = Glosser.train({}, model), Sentence.plain(["evler"])
    assert cuts(glosser, "evler") == "evler"
    glosser.learn(7, glossed("ev-ler", "house-PL", tags="n-sfx"))
    found = glosser.suggest(plain).sentence
    assert (items(found), items(found, "pos"), 7 in glosser) == (["house-PL"], ["n-sfx"], True)
    assert found.confirmed() == plain
    glosser.forget(7)
    assert (len(glosser), glosser.lexicon.entries(), "house" in glosses(glosser, plain)) == (0, [], False)


def test_two_apostrophes_that_write_two_sounds_stay_apart():
    seed = [
        glossed("maʼ", "water"),
        glossed("maʼ", "water"),
        glossed("ev-in", "house-PL"),
        glossed("maʻ", "with"),
    ]
    glosser = Glosser.train(dict(enumerate(seed)))
    assert glosses(glosser, Sentence.plain(["maʼ", "maʻ", "maʻin", "Ma'"])) == "water with with-PL water"


@every_model
def test_a_value_confirmed_in_the_sentence_is_offered_at_once(model):
    for glosser in (Glosser.train({}, model), Glosser.train(SEED, model)):
        first = glossed("martı-cık", "gull-DIM").words[0]
        sentence = Sentence.plain(["martıcık", "ve", "martıcık"], "A gull and a gull.")
        found = glosser.suggest(sentence._replace(words=(first, *sentence.words[1:]))).sentence
        assert (items(found)[2], found.words[2].guessed) == ("gull-DIM", True)


@every_model
def test_case_keeps_words_apart_but_not_at_the_start_of_a_sentence(model):
    glosser = Glosser.train({1: glossed("kAl kal", "art stay")}, model)
    assert glosses(glosser, Sentence.plain(["Kal", "kAl", "kal"])) == "stay art stay"


def test_composed_and_decomposed_letters_are_one_morpheme():
    composed, decomposed = (unicodedata.normalize(form, "pá") for form in ("NFC", "NFD"))
    glosser = Glosser.train({1: glossed(composed, "leaf"), 2: glossed(decomposed, "leaf")})
    assert glosser.lexicon.labels(decomposed) == [("leaf", 2)]
    assert glosser.suggest(glossed(decomposed)).sentence.words[0].morphemes[0][:2] == (decomposed, "leaf")


def test_guesses_are_not_learned(trained):
    glosser = Glosser.train({})
    glosser.learn(1, trained.suggest(HELD[0].unglossed(segmented=False)).sentence)
    assert (glosser.lexicon.entries(), glosser.lexicon.words.rows) == ([], {})


def test_context_and_translation_decide(trained):
    assert glosses(trained, glossed("geçen yaz", translation="last summer")) == "last summer"
    assert (
        glosses(trained, glossed("mektup yaz-dı-m", translation="I wrote a letter."))
        == "letter write-PST-1SG"
    )
    assert (
        glosses(trained, glossed("ev-de tekne var", translation="There is a boat in the house."))
        == "house-LOC boat EXIST"
    )


def test_new_words_are_segmented_with_alternatives(trained):
    assert cuts(trained, "okuldan, kapıda") == "okul-dan kapı-da"
    (best, _), *others = trained.segmentations(glossed("evde"), 0)
    assert best == "ev-de"
    assert others


def test_boundary_types_and_underlying_forms_carry_over_to_new_words():
    seed = glossed(
        "s<um>ulat bili=ka sulat bake-ed walk-ed rake", text="sumulat bilika sulat baked walked rake"
    )
    assert cuts(Glosser.train({1: seed}), "bumili sulatka raked") == "b<um>ili sulat=ka rake-ed"


@every_model
def test_a_word_list_is_prior_knowledge(model):
    glosser = Glosser.train({}, model, [Entry("ev", "house", "n"), Entry("-ler", "PL"), Entry("=mi", "Q")])
    assert glosses(glosser, Sentence.plain(["evlermi"])) == "house-PL=Q"
    assert glosser.lexicon.complete("H") == [("house", 0)]
    glosser.set_word_list([])
    assert glosser.lexicon.to_json() == Glosser.train({}).lexicon.to_json()


def test_a_guess_tells_where_it_came_from():
    plural = LexicalEntry("lar", 0, "suffix", ("ler",), (Sense((("en", "PL"),)),))
    glosser = Glosser.train({1: glossed("ev", "house")}, word_list=[plural])
    sentence = glossed("ev-ler kedi")._replace(translations=(("", "houses cat"),))
    for one in (glosser, Glosser.from_arrays(glosser.arrays())):
        found = [(r.labels[0][0], r.sources[0]) for word in one.suggest(sentence).words for r in word.glosses]
        assert found == [("house", "corpus"), ("PL", "dictionary"), ("cat", "translation")]


def defined(headword, definition, morph_type="", *allomorphs, pos=""):
    return LexicalEntry(headword, 0, morph_type, allomorphs, (Sense((), pos, (("en", definition),)),))


DICTIONARY = [
    defined("bak", "to watch sth; look at (a picture)", pos="v"),
    defined("kitap", "a book, volume", "stem", "kitab", pos="n"),
    defined("lar", "Plural suffix (with nouns)", "suffix", "ler"),
    defined("ım", "First person singular suffix", "suffix"),
    defined("mi", "Interrogative particle", "enclitic"),
    defined("na", "without", "prefix"),
    defined("um", "Agent voice", "infix"),
]


@every_model
@pytest.mark.parametrize(
    ("word", "translation", "gloss"),
    [("bak", "", "watch"), ("bak", "Look at it!", "look.at"), ("kitab-lar-ım", "", "book-PL-1SG")],
)
def test_definitions_give_short_glosses(model, word, translation, gloss):
    sentence = glossed(word)._replace(translations=(("", translation),))
    assert glosses(Glosser.train({}, model, DICTIONARY), sentence) == gloss


def test_allomorphs_and_morph_types_guide_the_segmenter():
    glosser = Glosser.train({}, word_list=DICTIONARY)
    assert cuts(glosser, "kitabım nakitaplarmi bumak") == "kitab-ım na-kitap-lar=mi b<um>ak"
    assert cuts(glosser, "lar na") == "lar na"


def test_a_tag_is_that_of_the_sense():
    listed = [Entry("yaz", "write", "v"), Entry("yaz", "summer", "n")]
    glosser = Glosser.train({1: glossed("yaz yaz git", "summer summer go", tags="n n v")}, word_list=listed)
    assert items(glosser.suggest(glossed("yaz yaz", "write summer")).sentence, "pos") == ["v", "n"]


def test_the_tags_of_a_dictionary_become_those_of_the_corpus():
    listed = [Entry(form, form, "Noun") for form in ("ev", "su")] + [
        Entry(f, f, "Verb") for f in ("git", "gel")
    ]
    glosser = Glosser.train({1: glossed("ev git", "ev git", tags="n v")}, word_list=listed)
    assert items(glosser.suggest(glossed("gel su")).sentence, "pos") == ["v", "n"]


def test_a_long_gloss_is_shortened_unless_the_corpus_uses_such_glosses():
    glosser = Glosser.train({}, word_list=[Entry("git", "to go"), Entry("gel", "to come")])
    assert glosses(glosser, glossed("gel")) == "come"
    glosser.learn(1, Sentence((Word("git", (Morpheme("git", "to go"),)),)))
    assert next(glosser.suggest(glossed("gel")).sentence.morphemes()).gloss == "to come"


def test_the_corpus_outranks_the_dictionary():
    glosser = Glosser.train({1: glossed("bak", "see")}, word_list=DICTIONARY)
    rating = glosser.suggest(glossed("bak")).words[0].glosses[0]
    assert rating.labels[0][0] == "see"
    assert dict(zip(dict(rating.labels), rating.sources, strict=True))["watch"] == "dictionary"
    assert glosses(glosser, glossed("kitap kitap", "tome ***")) == "tome tome"


def test_a_list_that_misleads_loses_its_say():
    forms = [first + second for first in "bdfg" for second in ("ala", "ere", "ili", "oro", "ulu")]
    glosser = Glosser.train({}, word_list=[Entry(form, f"wrong.{form}") for form in forms])
    sentences = [glossed(form, form[::-1])._replace(translations=(("", form[::-1]),)) for form in forms]
    assert glosses(glosser, sentences[-1].unglossed()) == "wrong.gulu"
    for key, sentence in enumerate(sentences[:-1]):
        glosser.learn(key, sentence)
    assert glosses(glosser, sentences[-1].unglossed()) == "ulug"


def test_a_list_of_another_language_changes_no_guess(trained):
    short = [first + second for first in "adeiklmsuy" for second in ("", *"adeilmnruv")]
    glosser = Glosser.train(SEED, word_list=[Entry(form, f"other.{form}") for form in short])
    assert [one.sentence for one in suggestions(glosser)] == [one.sentence for one in suggestions(trained)]


def test_a_list_that_repeats_the_corpus_changes_no_suggestion(trained):
    repeats = {Entry(m.form, m.gloss, m.pos) for sentence in SEED.values() for m in sentence.morphemes()}
    assert suggestions(Glosser.train(SEED, word_list=sorted(repeats))) == suggestions(trained)


def test_the_lexicon_lists_by_frequency(trained):
    assert trained.lexicon.labels("yaz") == [("summer", 2), ("write", 2)]
    assert trained.lexicon.labels("Ev", "pos")[0][0] == "n"
    assert trained.lexicon.complete("kopek", "form") == [("köpek", 1)]
    counts = [count for _, count in trained.lexicon.complete("")]
    assert counts == sorted(counts, reverse=True)


@every_model
def test_plain_tagging_guesses_no_glosses(model):
    glosser = Glosser.train({key: fitted(sentence, "pos") for key, sentence in SEED.items()}, model)
    suggestion = glosser.suggest(glossed("çok yeni"))
    assert [m.gloss for m in suggestion.sentence.morphemes()] == ["", ""]
    assert suggestion.sentence.words[0].morphemes[0].pos == "adv"
    assert suggestion.entropy > glosser.suggest(glossed("çok çok")).entropy


@quick
@given(sentence=sentences(spaced))
def test_any_sentence_keeps_its_confirmed_values_and_gets_proper_ratings(trained, sentence):
    suggestion = trained.suggest(sentence)
    assert suggestion.sentence.check().confirmed() == sentence.confirmed()
    for word, rated in zip(suggestion.sentence.words, suggestion.words, strict=True):
        assert len(rated.glosses) == len(rated.pos) == len(word.morphemes)
        for rating in (rated.segmentations, *rated.glosses, *rated.pos):
            shares = [share for _, share in rating.labels]
            assert shares == sorted(shares, reverse=True)
            assert sum(shares) < 1 + 1e-6


def test_suggesting_changes_nothing(trained):
    before = {name: array.copy() for name, array in trained.arrays().items()}
    suggestions(trained)
    assert all(np.array_equal(array, before[name]) for name, array in trained.arrays().items())


@every_model
def test_a_snapshot_and_a_replay_equal_the_original(model, tmp_path):
    original = Glosser.train(dict(list(SEED.items())[:25]), model, [Entry("sepet", "basket")])
    original.learn(100, SEED[30])
    original.forget(3)
    for name, array in original.arrays().items():
        np.save(tmp_path / f"{name}.npy", array, allow_pickle=False)
    copy = Glosser.from_arrays({path.stem: np.load(path, mmap_mode="c") for path in tmp_path.iterdir()})
    for glosser in (original, copy):
        for key in range(31, 37):
            glosser.learn(key, SEED[key])
        glosser.forget(5)
    assert suggestions(copy) == suggestions(original)
    assert copy.wants_refit


def test_forgetting_takes_back_every_count():
    def counts(glosser):
        tables = [tagger.scorer.table[:-1] for tagger in glosser.taggers.values()]
        tallies = (
            vars(glosser.lexicon.morphology)
            | vars(glosser.lexicon.tiers["gloss"])
            | vars(glosser.lexicon.agreement)
            | {"alike": glosser.lexicon.alike}
        )
        return (
            glosser.lexicon.to_json(),
            [sorted(table[table[:, 1] != 0].tolist()) for table in tables],
            {name: getattr(tally, "rows", tally) for name, tally in tallies.items()},
        )

    listed = [Entry(m.form, m.gloss, m.pos) for m in HELD[0].morphemes()]
    glosser = Glosser.train(dict(list(SEED.items())[:10]), word_list=listed)
    before = counts(glosser)

    @quick
    @given(sentences(spaced))
    def check(sentence):
        glosser.learn(100, HELD[0])
        glosser.learn(100, sentence)
        glosser.forget(100)
        assert counts(glosser) == before

    check()


def test_a_correction_changes_the_guesses_after_it():
    pairs = [("x-M", "y.M"), ("x-F", "y.F")] * 10
    glosser = Glosser.train({n: glossed("a-b c", " ".join(pair)) for n, pair in enumerate(pairs)})
    bare = glossed("a-b c")
    for first, second in pairs[:2]:
        assert (
            glosses(glosser, bare._replace(words=(with_labels(bare.words[0], first), bare.words[1])))
            == f"{first} {second}"
        )


@every_model
def test_a_very_long_sentence_still_gets_what_is_known(model):
    glosser = Glosser.train({1: glossed("ev-ler", "house-PL", tags="n-sfx")}, model)
    found = glosser.suggest(Sentence.plain(["evler", "yeni"] * 200, "new houses")).sentence
    assert items(found)[-2] == "house-PL"
    glosser.learn(2, found.accepted())
    assert glosser.lexicon.labels("ev")[0] == ("house", 201)


def test_reading_ahead_finds_the_word_that_the_translations_share(trained):
    translations = (
        "The old gull rests.",
        "A gull and a boat.",
        "Fishermen chase every gull.",
        "Storms scare that gull.",
    )
    text = [glossed(f"martı {n}", translation=translation) for n, translation in enumerate(translations)]
    text += [sentence.unglossed() for sentence in HELD]
    ahead = trained.read_ahead(text)
    for sentence in text[:4]:
        alone, informed = (
            dict(trained.suggest(sentence, known).words[0].glosses[0].labels) for known in (None, ahead)
        )
        assert informed["gull"] == max(informed.values()) > 2 * alone["gull"]


def test_two_new_morphemes_do_not_take_one_word_of_the_translation():
    example = TrainingExample.from_sentence(glossed("zuk mip", translation="stone river"))
    alone = [[("stone", 0.8), ("river", 0.1)], [("stone", 0.45), ("river", 0.35)]]
    shared = shared_out(example, alone, [0, 1])
    assert [ranking[0][0] for ranking in shared] == ["stone", "river"]
    assert all(sum(share for _, share in ranking) < 1 for ranking in shared)


def test_an_affix_is_glossed_by_what_stands_before_its_stem_in_the_translation():
    def said(first, second, glosses=""):
        return glossed("gel-i git-i", glosses, translation=f"{first} came, and {second} went")

    people = [("she", "F"), ("they", "PL")]
    seed = [said(a, b, f"came-{x} went-{y}") for a, x in people for b, y in people] * 10
    glosser = Glosser.train(dict(enumerate(seed)))
    assert glosses(glosser, said("she", "they")) == "came-F went-PL"
    assert glosses(glosser, said("they", "she")) == "came-PL went-F"


def test_a_known_stem_is_found_when_it_changes_as_others_have():
    cuts = {"burnu": "burun-u", "oglu": "ogul-u", "omuz": "omuz", "kolu": "kol-u"}
    morphology = Morphology()
    for word, cut in cuts.items():
        morphology.count(word, cut, 1)
    assert morphology.search("omzu", 1)[0].segmentation == "omuz-u"


def test_a_search_follows_what_is_counted_and_taken_back():
    morphology = Morphology()
    morphology.count("evler", "ev-ler", 1)
    before = morphology.search("evde", 8)
    morphology.count("elde", "el-de", 1)
    assert morphology.search("evde", 8) != before
    morphology.count("elde", "el-de", -1)
    assert morphology.search("evde", 8) == before


def test_an_uncut_word_with_question_marks_is_not_taken_as_analysed():
    seed = [glossed("ev-ler", "house-PL"), glossed("at-lar at-ler ev-de", "horse-PL horse-PL house-LOC")]
    glosser = Glosser.train(dict(enumerate([*seed, glossed("atde", "???")])))
    assert glosser.lexicon.segmentations("atde") == [] and glosser.lexicon.labels("atde") == [("???", 1)]


def test_entries_that_repeat_the_corpus_do_not_vouch_for_foreign_ones(trained):
    repeats = [Entry(m.form, m.gloss, m.pos) for sentence in SEED.values() for m in sentence.morphemes()]
    new = [Entry(m.form, m.gloss) for sentence in HELD for m in sentence.morphemes()]
    foreign = [Entry("".join(letters), "thing") for letters in permutations("qwxoj", 3)]
    glosser, word = Glosser.from_arrays(trained.arrays()), Sentence.plain(["woxqoj"])
    glosser.set_word_list(repeats + foreign)
    assert glosser.suggest(word).sentence == trained.suggest(word).sentence
    glosser.set_word_list(repeats + new)
    assert not glosser.lexicon.agreement.is_foreign


def test_a_recent_choice_weighs_more_than_an_old_one():
    for first, second in (("ERG", "POSS"), ("POSS", "ERG")):
        runs = ([first] * 10 + [second] * 10) * 3
        glosser = Glosser.train({key: glossed("r", gloss) for key, gloss in enumerate(runs)})
        assert dict(glosser.suggest(glossed("r")).words[0].glosses[0].labels)[second] > 0.6


@every_model
def test_a_new_stem_gets_a_class_as_its_combined_label(model):
    glosser = Glosser.train({key: fitted(sentence, "combined") for key, sentence in SEED.items()}, model)
    assert glosses(glosser, glossed("tekne-de")) == "n-LOC"
