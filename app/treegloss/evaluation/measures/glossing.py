"""Train a glosser, gloss with it, and measure it against gold sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean
from time import perf_counter
from typing import Any

from treegloss.evaluation.measures.figures import Correction, calibration_error, effort, times
from treegloss.glosser import Glosser, Suggestion, warm_up
from treegloss.glosses.comparison.scoring import compare, morpheme_error_rate, summarise
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.notation import segmented
from treegloss.glosses.sentence import Entry, Sentence, Word
from treegloss.glosses.spelling import nfc
from treegloss.progress import Progress, quietly


class System:
    """A glosser, trained as a project's is."""

    def __init__(
        self,
        seed: Sequence[Sentence],
        model: str = "ranker",
        word_list: Iterable[Entry | LexicalEntry] = (),
        progress: Progress = quietly,
    ) -> None:
        self.progress = progress
        progress("Loading the glosser", 0)
        warm_up()
        start = perf_counter()
        self.glosser = Glosser.train(dict(enumerate(seed)), model, word_list, progress)
        self.train_s = perf_counter() - start

    def gloss_all(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        """The sentences, with what is empty filled. Glosses that do not fit are somebody's work, and stay."""
        text = self.glosser.read_ahead(sentences)
        for done, sentence in enumerate(sentences):
            self.progress("Glossing", done / len(sentences))
            yield self.glosser.suggest(sentence, text).sentence


def shown(gold: Sentence, unsegmented: bool = False) -> Sentence:
    """All that the model may see: the text, the translations and perhaps the segmentation."""
    if unsegmented:
        return Sentence.plain(gold.line.split())._replace(translations=gold.translations)
    # That a mark has a morpheme can be known only from its gloss.
    words = (
        Word.plain(w.form) if segmented(w.morphemes) == w.form and Word.plain(w.form).punctuation else w
        for w in gold.unglossed().words
    )
    return Sentence(tuple(words), gold.translations)


def _outcomes(gold: Sentence, suggestion: Suggestion) -> Iterator[tuple[float, bool]]:
    """For each gloss suggested in a rightly segmented word, its probability and whether it is right."""
    for wanted, word, rating in zip(gold.words, suggestion.sentence.words, suggestion.words, strict=False):
        if _same_cut(wanted, word):
            for a, b, rated in zip(wanted.morphemes, word.morphemes, rating.glosses, strict=True):
                if a.gloss:
                    yield rated.probability, nfc(a.gloss) == nfc(b.gloss)


def _same_cut(a: Word, b: Word) -> bool:
    return nfc(segmented(a.morphemes)) == nfc(segmented(b.morphemes))


def _mended(gold: Sentence, found: Sentence) -> Sentence | None:
    """The sentence with its first wrong segmentation or gloss put right, and all before it confirmed."""
    words = list(found.words)
    for n, (wanted, word) in enumerate(zip(gold.words, found.words, strict=True)):
        if wanted.morphemes and not _same_cut(wanted, word):
            words[n] = Sentence((wanted,)).unglossed().words[0]
            return found._replace(words=tuple(words))
        morphemes = list(word.morphemes)
        for k, (a, b) in enumerate(zip(wanted.morphemes, word.morphemes, strict=False)):
            morphemes[k] = b.labelled("gloss", a.gloss)
            if a.gloss and nfc(a.gloss) != nfc(b.gloss):
                words[n] = word._replace(morphemes=tuple(morphemes), guessed=False)
                return found._replace(words=tuple(words))
        words[n] = word._replace(morphemes=tuple(morphemes), guessed=False)
    return None


def correct(glosser: Glosser, gold: Sentence, unsegmented: bool = False) -> Correction:
    """Play an annotator who knows the gold glosses and goes from left to right, with re-prediction."""
    given = shown(gold._replace(text=""), unsegmented)
    if len(given.words) != len(gold.words):  # A word has a space in it.
        given = gold.unglossed(not unsegmented)
    found, milliseconds = glosser.suggest(given).sentence, list[float]()
    most = len(gold.words) + sum(1 for _ in gold.morphemes())
    while (mended := _mended(gold, found)) and len(milliseconds) < most:
        start = perf_counter()
        found = glosser.suggest(mended).sentence
        milliseconds.append(1000 * (perf_counter() - start))
    return Correction(len(milliseconds), mended is None, milliseconds)


def evaluate(
    system: System,
    gold: Sequence[Sentence],
    online: bool = False,
    interactive: bool = False,
    unsegmented: bool = False,
    read_ahead: bool = True,
    scores: list[float] | None = None,
) -> dict[str, Any]:
    """Scores and times. With ``online``, the glosser learns each gold sentence after being scored on it.

    Otherwise it first reads the whole text, as ``gloss_all`` does, unless ``read_ahead`` is off. Each
    sentence's share of right morphemes, or else of right tags, is added to any ``scores``.
    """
    glosser, first_key = system.glosser, len(system.glosser)
    known = {
        nfc(" ".join(token.form for token in glosser.archive[key].tokens)) for key in glosser.archive.keys
    }
    text = glosser.read_ahead(shown(s, unsegmented) for s in gold) if read_ahead and not online else None
    counts, unseen = Counter[str](), Counter[str]()
    outcomes: list[tuple[float, bool]] = []
    suggest_ms, learn_ms, corrections, error_rates = [], [], [], []
    for done, sentence in enumerate(gold):
        system.progress("Evaluating", done / len(gold))
        given = shown(sentence, unsegmented)
        start = perf_counter()
        suggestion = glosser.suggest(given, text)
        suggest_ms.append(1000 * (perf_counter() - start))
        score = compare(sentence, suggestion.sentence)
        counts.update(score)
        if scores is not None:
            main = "morpheme" if score["morpheme"] else "pos"
            scores.append(100 * score[f"right_{main}"] / score[main] if score[main] else 100)
        if nfc(" ".join(sentence.forms)) not in known:
            unseen.update(score)
        if (rate := morpheme_error_rate(sentence, suggestion.sentence)) is not None:
            error_rates.append(rate)
        outcomes += _outcomes(sentence, suggestion)
        if interactive:
            corrections.append(correct(glosser, sentence, unsegmented))
        if online:
            start = perf_counter()
            glosser.learn(first_key + done, sentence)
            learn_ms.append(1000 * (perf_counter() - start))

    report: dict[str, Any] = summarise(counts)
    report |= {
        "mer": round(mean(error_rates), 4) if error_rates else None,
        "unseen": summarise(unseen),
        "ece": round(calibration_error(outcomes), 4),
        "model": glosser.model,
    }
    report |= {"train_s": round(system.train_s, 2), "suggest_ms": times(suggest_ms)}
    if not unsegmented:
        report["segmentation"] = report["unseen"]["segmentation"] = None
    if online:
        report["learn_ms"] = times(learn_ms)
    if corrections:
        report |= effort(corrections)
    return report
