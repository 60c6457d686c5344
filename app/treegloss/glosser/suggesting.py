"""From a partly confirmed sentence to a suggestion: first the segmentations, then glosses, then tags."""

from collections.abc import Mapping, Sequence

from treegloss.glosser.advisers import Adviser, advised
from treegloss.glosser.examples import Habits, Token, TrainingExample
from treegloss.glosser.lexicon import Lexicon, has_apostrophe
from treegloss.glosser.parallel import ParallelText, shared_out
from treegloss.glosser.result import SHOWN, Ranking, Rating, Source, Suggestion, WordRating, entropy, mixed
from treegloss.glosser.segmenter import Segmenter
from treegloss.glosser.taggers import Ranker, Tagger
from treegloss.glosses.notation import parse, segmented
from treegloss.glosses.scheme.labelling import whole
from treegloss.glosses.sentence import LABEL_TIERS, LabelTier, Morpheme, Sentence, Word
from treegloss.glosses.spelling import core, nfc, uncapitalised
from treegloss.numerics.tallies import ranked

_UNCERTAIN = 0.1  # A second gloss this likely has a say in the tag.


def _segment(example: TrainingExample, segmenter: Segmenter) -> dict[int, Ranking]:
    """Rankings for the unsegmented words, led by any segmentation given elsewhere in the sentence."""
    positions = [n for n, token in enumerate(example.tokens) if token.segmentation == ""]
    rankings = dict(zip(positions, segmenter.rank(example, positions), strict=True)) if positions else {}
    given = {
        uncapitalised(core(t.form)): t.segmentation for t in example.tokens if t.segmentation and positions
    }
    for position, ranking in rankings.items():
        if nearby := given.get(uncapitalised(core(example.tokens[position].form))):
            rankings[position] = mixed([(nearby, 1.0)], ranking, 0.8, 0.2)
    return rankings


def _as_known(example: TrainingExample, lexicon: Lexicon) -> TrainingExample:
    """The sentence with the apostrophes under which the lexicon has its words and morphemes."""

    def known(token: Token) -> Token:
        if not has_apostrophe(token.form + (token.segmentation or "")):
            return token
        form = token.form.replace(core(token.form), lexicon.usual_apostrophes(core(token.form)))
        if not token.segmentation:
            return token._replace(form=form)
        morphemes = [m._replace(form=lexicon.usual_apostrophes(m.form)) for m in parse(token.segmentation)]
        return token._replace(form=form, segmentation=segmented(morphemes))

    return (
        TrainingExample(list(map(known, example.tokens)), example.text) if lexicon.spellings.rows else example
    )


def _as_typed(cuts: Ranking, word: Word, lexicon: Lexicon) -> Ranking:
    return [(lexicon.as_typed(word.form, cut), share) for cut, share in cuts]


def alternatives(sentence: Sentence, position: int, segmenter: Segmenter) -> Ranking:
    """The segmentations that a word has had, and after them those that a search finds."""
    example = _as_known(TrainingExample.from_sentence(sentence), segmenter.lexicon)
    token = example.tokens[position]
    if token.segmentation is None:
        return []
    (ranking,) = segmenter.rank(example, [position])
    if segmenter.lexicon.segmentations(token.form):
        rest, seen = 1 - sum(probability for _, probability in ranking), dict(ranking)
        (fresh,) = segmenter.rank(example, [position], afresh=True)
        ranking = ranked({cut: max(rest, 0) * probability for cut, probability in fresh} | seen)
    return _as_typed(ranking, sentence.words[position], segmenter.lexicon)[:SHOWN]


def _tags(example: TrainingExample, tagger: Tagger, glosses: Sequence[Ranking]) -> list[Ranking]:
    """Tags under the best glosses and, where those are uncertain, mixed with those under the second best."""
    known = example.labels["gloss"]
    tops = [
        [(gloss, 1.0)] if gloss else ranking[:2] or [("", 1.0)]
        for gloss, ranking in zip(known, glosses, strict=True)
    ]
    tops = [top if top[-1][1] > _UNCERTAIN else top[:1] for top in tops]
    rankings = tagger.rank(example, [top[0][0] for top in tops])
    if isinstance(tagger, Ranker) and any(len(top) > 1 for top in tops):
        seconds = tagger.rank(example, [top[-1][0] for top in tops])
        for n, top in enumerate(tops):
            if len(top) > 1:
                share = top[1][1] / (top[0][1] + top[1][1])
                rankings[n] = mixed(rankings[n], seconds[n], 1 - share, share)
    return rankings


def _filled(value: str, ranking: Ranking, is_open: bool) -> tuple[str, bool, Rating]:
    """The value to show, whether it is a guess, and its rating."""
    if value or not ranking or not is_open:
        return value, False, Rating(float(bool(value)), ranking[:SHOWN])
    return ranking[0][0], True, Rating(ranking[0][1], ranking[:SHOWN])


def _sourced(
    rating: Rating, advice: Ranking, form: str, tier: LabelTier, example: TrainingExample, lexicon: Lexicon
) -> Rating:
    """The rating with the source of each label."""
    if not rating.labels:
        return rating
    own, listed, labels = lexicon.seen(form, tier), dict(advice), lexicon.tiers[tier]

    def source(label: str, probability: float) -> Source:
        if label in own:
            return "corpus"
        if label in lexicon.word_list.labels(form, tier) or 2 * listed.get(label, 0) > probability:
            return "dictionary"
        if tier == "gloss" and example.translation.match(label).strength > 0.5:
            return "translation"
        return "corpus" if label in labels.tokens or label in example.labels[tier] else ""

    return rating._replace(sources=tuple(source(*rated) for rated in rating.labels))


def segmented_example(sentence: Sentence, segmenter: Segmenter) -> tuple[TrainingExample, dict[int, Ranking]]:
    """The example with every word segmented, and the alternatives where the segmentation is a guess."""
    example = _as_known(TrainingExample.from_sentence(sentence), segmenter.lexicon)
    if cuts := _segment(example, segmenter):
        for n in cuts:
            if sentence.words[n].gloss:  # It was given for the word as it stands.
                uncut = segmented(whole(sentence.words[n]).morphemes)
                cuts[n] = [(uncut, dict(cuts[n]).get(uncut, 0.0)), *(c for c in cuts[n] if c[0] != uncut)]
        tokens = [token.cut(cuts[n][0][0]) if n in cuts else token for n, token in enumerate(example.tokens)]
        example = _as_known(TrainingExample(tokens, example.text), segmenter.lexicon)
    return example, cuts


def suggest(
    sentence: Sentence,
    segmenter: Segmenter,
    taggers: Mapping[LabelTier, Tagger],
    advisers: Mapping[LabelTier, Adviser],
    text: ParallelText | None,
    recent: Sequence[Habits],
) -> Suggestion:
    sentence, lexicon = sentence.confirmed(), segmenter.lexicon
    example, cuts = segmented_example(sentence, segmenter)
    example.recent = recent

    nothing: list[Ranking] = [[] for _ in example.forms]
    has = {tier: lexicon.has(tier) or any(labels) for tier, labels in example.labels.items()}
    glossing = has["gloss"] or not has["pos"]  # A project that has tags alone is a POS-tagging project.
    glosses = taggers["gloss"].rank(example, ()) if example.forms and glossing else nothing
    if text and isinstance(taggers["gloss"], Ranker) and not example.long:
        glosses = [
            ranking if lexicon.seen(form) else text.weigh(example, form, ranking)
            for form, ranking in zip(example.forms, glosses, strict=True)
        ]
    new = [
        n for n, form in enumerate(example.forms) if not (example.labels["gloss"][n] or lexicon.seen(form))
    ]
    if (
        len(new) > 1
        and example.text
        and isinstance(taggers["gloss"], Ranker)
        and glossing
        and not example.long
    ):
        glosses = shared_out(example, glosses, new)
    advice = {"gloss": advisers["gloss"].rank(example, example.labels["gloss"])}
    glosses = list(map(advised, glosses, advice["gloss"]))
    tags = _tags(example, taggers["pos"], glosses) if example.forms and has["pos"] else nothing
    best = [
        known or (ranking[0][0] if ranking else "")
        for known, ranking in zip(example.labels["gloss"], glosses, strict=True)
    ]
    advice["pos"] = advisers["pos"].rank(example, best)
    tags = list(map(advised, tags, advice["pos"]))

    main, known = (glosses, example.labels["gloss"]) if glossing else (tags, example.labels["pos"])
    bits = sum(entropy(ranking) for ranking, value in zip(main, known, strict=True) if not value)
    bits += sum(map(entropy, cuts.values()))

    words, ratings = [], []
    rankings = zip(glosses, tags, advice["gloss"], advice["pos"], strict=True)
    for position, (word, token) in enumerate(zip(sentence.words, example.tokens, strict=True)):
        if token.segmentation is None:
            words.append(word)
            ratings.append(WordRating(Rating(1.0, [])))
            continue
        ranking = _as_typed(cuts.get(position, []), word, lexicon) or [(nfc(segmented(word.morphemes)), 1.0)]
        # A guess would hide what was given for the word or the line as a whole.
        is_open = {
            tier: not (word.is_undivided(tier) or tier in dict(sentence.unaligned)) for tier in LABEL_TIERS
        }
        morphemes, gloss_ratings, tag_ratings = [], [], []
        for m in word.morphemes or parse(ranking[0][0]):
            for_gloss, for_tag, listed_glosses, listed_tags = next(rankings)
            gloss, gloss_guessed, gloss_rating = _filled(m.gloss, for_gloss, is_open["gloss"])
            tag, tag_guessed, tag_rating = _filled(m.pos, for_tag, is_open["pos"])
            morphemes.append(Morpheme(m.form, gloss, tag, *m[3:6], gloss_guessed, tag_guessed, m.extra))
            gloss_ratings.append(_sourced(gloss_rating, listed_glosses, m.form, "gloss", example, lexicon))
            tag_ratings.append(_sourced(tag_rating, listed_tags, m.form, "pos", example, lexicon))
        words.append(word._replace(morphemes=tuple(morphemes), guessed=position in cuts))
        ratings.append(
            WordRating(Rating(ranking[0][1], ranking[:SHOWN]), tuple(gloss_ratings), tuple(tag_ratings))
        )
    return Suggestion(
        sentence._replace(words=tuple(words)), tuple(ratings), bits / max(1, len(example.forms))
    )
