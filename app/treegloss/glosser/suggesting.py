"""From a partly confirmed sentence to a suggestion: first the segmentations, then glosses, then tags."""

from collections.abc import Iterator, Mapping, Sequence
from math import log2

from treegloss.glosser.lessons import Habits, Lesson
from treegloss.glosser.parallel import ParallelText
from treegloss.glosser.result import Ranking, Rating, Suggestion, WordRating
from treegloss.glosser.segmenter import Segmenter
from treegloss.glosser.taggers import Ranker, Tagger
from treegloss.glosser.tallies import ranked
from treegloss.glosses.notation import parse
from treegloss.glosses.sentence import Morpheme, Sentence, Tier
from treegloss.glosses.spelling import core, uncapitalised

SHOWN = 12
"""Alternatives for one value."""
_DOUBT = 0.1  # A second gloss this likely has a say in the tag.


def _entropy(ranking: Ranking) -> float:
    """What is not listed counts as the most that the listed values leave room for: many, each no likelier."""
    rest = 1 - sum(probability for _, probability in ranking)
    bits = -sum(probability * log2(probability) for _, probability in ranking if probability > 0)
    return bits - rest * log2(rest / SHOWN) if rest > 1e-9 else bits


def _segment(lesson: Lesson, segmenter: Segmenter) -> dict[int, Ranking]:
    """A word that is segmented elsewhere in the sentence is first offered that segmentation."""
    positions = [n for n, token in enumerate(lesson.tokens) if token.segmentation == ""]
    rankings = dict(zip(positions, segmenter.rank(lesson, positions), strict=True)) if positions else {}
    given = {
        uncapitalised(core(t.form)): t.segmentation for t in lesson.tokens if t.segmentation and positions
    }
    for position, ranking in rankings.items():
        if nearby := given.get(uncapitalised(core(lesson.tokens[position].form))):
            rankings[position] = _mixed([(nearby, 1.0)], ranking, 0.2)
    return rankings


def _mixed(first: Ranking, second: Ranking, share: float) -> Ranking:
    shares = {label: (1 - share) * probability for label, probability in first}
    for label, probability in second:
        shares[label] = shares.get(label, 0) + share * probability
    return ranked(shares)


def alternatives(lesson: Lesson, position: int, segmenter: Segmenter) -> Ranking:
    """The segmentations that a word has had, and after them those that a search finds."""
    token = lesson.tokens[position]
    if token.segmentation is None:
        return []
    (ranking,) = segmenter.rank(lesson, [position])
    if segmenter.lexicon.segmentations(token.form):
        rest, seen = 1 - sum(probability for _, probability in ranking), dict(ranking)
        (fresh,) = segmenter.rank(lesson, [position], afresh=True)
        ranking = ranked({cut: max(rest, 0) * probability for cut, probability in fresh} | seen)
    return ranking[:SHOWN]


def _tags(lesson: Lesson, tagger: Tagger, glosses: Sequence[Ranking]) -> list[Ranking]:
    """Under the best glosses and, where those are in doubt, mixed with the tags under the second best."""
    known = lesson.labels["gloss"]
    tops = [
        [(gloss, 1.0)] if gloss else ranking[:2] or [("", 1.0)]
        for gloss, ranking in zip(known, glosses, strict=True)
    ]
    tops = [top if top[-1][1] > _DOUBT else top[:1] for top in tops]
    rankings = tagger.rank(lesson, [top[0][0] for top in tops])
    if isinstance(tagger, Ranker) and any(len(top) > 1 for top in tops):
        seconds = tagger.rank(lesson, [top[-1][0] for top in tops])
        for n, top in enumerate(tops):
            if len(top) > 1:
                rankings[n] = _mixed(rankings[n], seconds[n], top[1][1] / (top[0][1] + top[1][1]))
    return rankings


def _filled(value: str, ranking: Ranking) -> tuple[str, bool, Rating]:
    """The value to show, whether it is a guess, and its rating."""
    if value or not ranking:
        return value, False, Rating(float(bool(value)), ranking[:SHOWN])
    return ranking[0][0], True, Rating(ranking[0][1], ranking[:SHOWN])


def segmented_lesson(sentence: Sentence, segmenter: Segmenter) -> tuple[Lesson, dict[int, Ranking]]:
    """With every word segmented, and the alternatives for those whose segmentation is a guess."""
    lesson = Lesson.of(sentence)
    if cuts := _segment(lesson, segmenter):
        tokens = [token.cut(cuts[n][0][0]) if n in cuts else token for n, token in enumerate(lesson.tokens)]
        lesson = Lesson(tokens, lesson.text)
    return lesson, cuts


def suggest(
    sentence: Sentence,
    segmenter: Segmenter,
    taggers: Mapping[Tier, Tagger],
    text: ParallelText | None,
    recent: Sequence[Habits],
) -> Suggestion:
    sentence, lexicon = sentence.confirmed(), segmenter.lexicon
    lesson, cuts = segmented_lesson(sentence, segmenter)
    lesson.recent = recent

    nothing: list[Ranking] = [[] for _ in lesson.forms]
    has = {tier: lexicon.has(tier) or any(labels) for tier, labels in lesson.labels.items()}
    glossing = has["gloss"] or not has["pos"]  # A project that has tags alone is a POS-tagging project.
    glosses = taggers["gloss"].rank(lesson, ()) if lesson.forms and glossing else nothing
    if text and isinstance(taggers["gloss"], Ranker) and not lesson.long:
        glosses = [
            ranking if lexicon.labels(form) else text.weigh(lesson, form, ranking)
            for form, ranking in zip(lesson.forms, glosses, strict=True)
        ]
    tags = _tags(lesson, taggers["pos"], glosses) if lesson.forms and has["pos"] else nothing

    main, known = (glosses, lesson.labels["gloss"]) if glossing else (tags, lesson.labels["pos"])
    bits = sum(_entropy(ranking) for ranking, value in zip(main, known, strict=True) if not value)
    bits += sum(map(_entropy, cuts.values()))

    words, ratings = [], []
    rankings: Iterator[tuple[Ranking, Ranking]] = zip(glosses, tags, strict=True)
    for position, (word, token) in enumerate(zip(sentence.words, lesson.tokens, strict=True)):
        if token.segmentation is None:
            words.append(word)
            ratings.append(WordRating(Rating(1.0, [])))
            continue
        morphemes, gloss_ratings, tag_ratings = [], [], []
        for m in word.morphemes or parse(token.segmentation):
            for_gloss, for_tag = next(rankings)
            gloss, gloss_guessed, gloss_rating = _filled(m.gloss, for_gloss)
            tag, tag_guessed, tag_rating = _filled(m.pos, for_tag)
            morphemes.append(Morpheme(m.form, gloss, tag, *m[3:6], gloss_guessed, tag_guessed, m.extra))
            gloss_ratings.append(gloss_rating)
            tag_ratings.append(tag_rating)
        ranking = cuts.get(position, [(token.segmentation, 1.0)])
        words.append(word._replace(morphemes=tuple(morphemes), guessed=position in cuts))
        ratings.append(
            WordRating(Rating(ranking[0][1], ranking[:SHOWN]), tuple(gloss_ratings), tuple(tag_ratings))
        )
    return Suggestion(sentence._replace(words=tuple(words)), tuple(ratings), bits / max(1, len(lesson.forms)))
