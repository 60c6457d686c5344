"""What the glossing workspace asks about a sentence. None of it changes anything."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, Field

from treegloss.errors import UserError
from treegloss.formats.base import MAX_SENTENCE_PARTS, MAX_SENTENCE_TOKENS, MAX_TOKEN_LENGTH
from treegloss.glosser import Glosser, Lexicon, Rating, WordRating, shortlist
from treegloss.glosses import searching
from treegloss.glosses.editing import rewriting
from treegloss.glosses.lexicon.usage import prefixes
from treegloss.glosses.notation import parse, segmented
from treegloss.glosses.scheme import leipzig
from treegloss.glosses.scheme.labelling import Labelling, whole
from treegloss.glosses.sentence import LABEL_TIERS, LabelTier, Sentence, Word
from treegloss.glosses.spelling import folded
from treegloss.search.checks import Violation
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.learning import personal
from treegloss.server.learning.interface import Live, Models, Opened
from treegloss.server.lexicon import abbreviations
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.projects import assistance
from treegloss.server.projects.settings import GlossSettings
from treegloss.server.scheme.rules import checks
from treegloss.server.workspace.glosses import senses
from treegloss.server.workspace.glosses.answers import (
    CellRating,
    CompletedLabel,
    GlossSetup,
    GlossView,
    Option,
    Problem,
    TierOut,
    WordCells,
)
from treegloss.server.workspace.hints import hints

OPTIONS = 12
PROBABLE = 0.5
MAX_TEXT = 100_000


class GlossEdit(BaseModel):
    type: Literal["transcribe", "respell", "align"]
    text: str = Field(max_length=MAX_TEXT)
    word: int = Field(default=0, description="Counted from 0")
    tier: LabelTier = "gloss"

    def applied(self, sentence: Sentence) -> Sentence:
        match self.type:
            case "respell":
                return rewriting.respell(sentence, self.word, self.text)
            case "align":
                return rewriting.align(sentence, self.tier, self.text)
        _check_size(Sentence.plain(self.text.split()))
        return rewriting.transcribe(sentence, self.text)


def labelling(access: Access) -> Labelling:
    return GlossSettings.from_project(access.project).labelling


def setup(access: Access, models: Models) -> GlossSetup:
    return GlossSetup(
        condition="suggest" if assistance.allowed(access.project).suggestions else "no-suggest",
        **GlossSettings.from_project(access.project).model_dump(include={"model", "labels"}),
        tiers=[TierOut(name=name, title=title) for name, title in labelling(access).tiers.items()],
        segmenting=labelling(access).segmenting,
        abbreviations=abbreviations.listed(access, models),
        can_add_abbreviations=access.can(Permission.ANNOTATE),
    )


def received(data: Json) -> Sentence:
    """A sentence from a browser, held to the limits of an imported one."""
    return _check_size(Sentence.from_json(data))


def _check_size(sentence: Sentence) -> Sentence:
    morphemes = list(sentence.morphemes())
    if len(sentence.words) > MAX_SENTENCE_TOKENS or len(morphemes) > MAX_SENTENCE_PARTS:
        raise UserError(
            f"A sentence can have at most {MAX_SENTENCE_TOKENS:,} words and {MAX_SENTENCE_PARTS:,} morphemes."
        )
    if any(
        len(text) > MAX_TOKEN_LENGTH for text in (*sentence.forms, *(t for m in morphemes for t in m[:3]))
    ):
        raise UserError(f"A word, a gloss or a tag can have at most {MAX_TOKEN_LENGTH:,} characters.")
    return sentence


def present(access: Access, opened: Opened, live: Live) -> Callable[[], GlossView]:
    """The view of an item. Drafts are stored unchecked, and a broken one must not keep it from opening."""
    sentence = Sentence.from_json(opened.analysis or opened.source)
    if isinstance(opened.draft, dict):
        with suppress(UserError):
            sentence = received(opened.draft.get("sentence", {}))
    return _view(
        access, opened.item_id, live, sentence, opened.draft["blanks"] if opened.is_partial else None
    )


def analyse(access: Access, models: Models, item_id: int, data: Json, edit: GlossEdit | None) -> GlossView:
    with access.read() as session:
        blind.item(session, access, item_id)
    sentence = received(data)
    if edit:
        sentence = _check_size(edit.applied(sentence.confirmed()).check())
    with personal.model(access, models, sentence.forms) as live:
        checked = _view(access, item_id, live, sentence)
    return checked()


def complete(
    access: Access, models: Models, tier: LabelTier | Literal["form"], prefix: str, form: str
) -> list[CompletedLabel]:
    """A morpheme's own labels, then the project's, and then abbreviations that are not in use yet."""
    start = folded(prefix)
    with personal.model(access, models) as live:
        lexicon, known = live.model.glosser.lexicon, abbreviations.known_to(access, live)
        own = dict(lexicon.labels(form, tier)) if form and tier != "form" else {}
        others = dict(lexicon.complete(prefix, tier, OPTIONS))
    counts = {label: count for label, count in own.items() if folded(label).startswith(start)}
    for label, count in (*others.items(), *((label, 0) for label in known if tier == "gloss")):
        if folded(label).startswith(start):
            counts.setdefault(label, count)
    return [
        CompletedLabel(
            label=label, count=count, own=label in own, meaning=known.get(label, "") * (tier == "gloss")
        )
        for label, count in list(counts.items())[:OPTIONS]
    ]


def guessed(access: Access, live: Live, sentence: Sentence) -> Sentence:
    """A sentence with the glosser's guesses wherever nothing is confirmed."""
    shown = labelling(access)
    sentence = live.model.glosser.suggest(_confirmed(sentence, shown))[0]
    return sentence._replace(words=tuple(_only(word, shown) for word in sentence.words))


def _confirmed(sentence: Sentence, shown: Labelling) -> Sentence:
    confirmed = sentence.confirmed()
    return confirmed if shown.segmenting else confirmed._replace(words=tuple(map(whole, confirmed.words)))


def _view(
    access: Access, item_id: int, live: Live, sentence: Sentence, blanks: list[str] | None = None
) -> Callable[[], GlossView]:
    """The function that checks a sentence and gives its view, once the model is free for others."""
    glosser, shown = live.model.glosser, labelling(access)
    confirmed = _confirmed(sentence, shown)
    ratings: Sequence[WordRating | None]
    if assistance.allowed(access.project).suggestions:
        sentence, ratings, entropy = glosser.suggest(confirmed)
        words = map(_without_long_shots, sentence.words, ratings)
        sentence = sentence._replace(words=tuple(_only(word, shown) for word in words))
    else:
        sentence = confirmed._replace(words=tuple(whole(word, guessed=True) for word in confirmed.words))
        ratings, entropy = [None] * len(sentence.words), None
    known = set(abbreviations.known_to(access, live))
    view = GlossView(
        sentence=sentence,
        words=[_cells(glosser, shown, *pair) for pair in zip(sentence.words, ratings, strict=True)],
        problems=[],
        has_pos=glosser.lexicon.has("pos") or any(m.pos for m in sentence.morphemes()),
        entropy=entropy,
        model=live.version,
        blanks=blanks,
    )
    hinted = hints(access, item_id, live, sentence)
    written_as = senses.corpus_tags(glosser.lexicon) if "pos" in shown.tiers else None

    def finished() -> GlossView:
        words, problems = view.words, _problems(access, known, confirmed, sentence)
        if "gloss" in shown.tiers:
            found = senses.Senses(access, sentence, written_as)
            words = [
                found.added(own, word.morphemes) for own, word in zip(words, sentence.words, strict=True)
            ]
        return view.model_copy(update={"words": words, "problems": problems, "hints": hinted()})

    return finished


def _without_long_shots(word: Word, rating: WordRating) -> Word:
    """A word without the guesses from the translation that are probably wrong. They remain choices."""
    morphemes = list(word.morphemes)
    for at, rated in enumerate(rating.glosses):
        if morphemes[at].gloss_guessed and rated.sources[0] == "translation" and rated.probability < PROBABLE:
            morphemes[at] = morphemes[at].labelled("gloss", "")
    return word._replace(morphemes=tuple(morphemes))


def _only(word: Word, shown: Labelling) -> Word:
    """A word without guesses in the tiers that are not shown, where nobody could check them."""
    for tier in LABEL_TIERS:
        if tier not in shown.tiers:
            word = word._replace(morphemes=tuple(m.labelled(tier, m.known(tier)) for m in word.morphemes))
    return word


def _cells(glosser: Glosser, shown: Labelling, word: Word, rating: WordRating | None) -> WordCells:
    lexicon = glosser.lexicon
    seen = lexicon.segmentations(word.form) if word.morphemes and shown.segmenting else []
    seen = [(lexicon.as_typed(word.form, cut), count) for cut, count in seen]
    cuts = rating.segmentations if rating else None
    if cuts and not word.guessed:
        cuts = cuts._replace(
            labels=[*cuts.labels, *((cut, 0.0) for cut, _ in seen if cut not in dict(cuts.labels))][:OPTIONS]
        )
    cells: dict[str, list[CellRating]] = {"gloss": [], "pos": []}
    for tier in shown.tiers:
        ratings = rating and (rating.glosses if tier == "gloss" else rating.pos)
        for at, morpheme in enumerate(word.morphemes):
            cells[tier].append(_cell(lexicon.labels(morpheme.form, tier), ratings[at] if ratings else None))
    notation, before = segmented(word.morphemes), prefixes(word.morphemes)
    segmentation = _cell(seen, cuts)
    for option in segmentation["options"]:
        _describe_cut(lexicon, shown, option)
    return WordCells(notation=notation, segmentation=segmentation, prefixes=before, **cells)


def _describe_cut(lexicon: Lexicon, shown: Labelling, option: Option) -> None:
    """Say where a segmentation comes from, and by its morphemes' likeliest labels which are prefixes."""
    parts = parse(option["label"])
    known = [(lexicon.labels(part.form, shown.main) or [("", 0)])[0] for part in parts]
    if option["count"] or all(count for _, count in known):
        option["source"] = "corpus"
    else:
        option["source"] = "dictionary" if all(label for label, _ in known) else ""
    if len(parts) > 1:
        labelled = [part.labelled(shown.main, label) for part, (label, _) in zip(parts, known, strict=True)]
        option["prefixes"] = prefixes(labelled)


def _cell(seen: list[tuple[str, int]], rating: Rating | None) -> CellRating:
    if rating is None:
        ranked: list[Option] = [{"label": label, "p": None, "count": count} for label, count in seen]
        return {"p": None, "options": ranked, "short": len(ranked)}
    counts = dict(seen)
    ranked = [{"label": label, "p": round(p, 4), "count": counts.get(label, 0)} for label, p in rating.labels]
    for option, source in zip(ranked, rating.sources, strict=False):
        option["source"] = source
    return {"p": round(rating.probability, 4), "options": ranked, "short": len(shortlist(rating.labels))}


def check(access: Access, sentence: Sentence) -> None:
    """Refuse a sentence that breaks a check whose severity is "error"."""
    checks.refuse_errors(_violations(access, sentence))


def _violations(access: Access, sentence: Sentence) -> Iterator[Violation]:
    """The violations of the project's checks, each with the word that it is about."""
    for violation in checks.violations(access.project, sentence):
        word, _ = searching.place(violation.ref)
        about = "" if word is None else f"“{sentence.forms[word]}”: "
        yield violation._replace(message=about + violation.message)


def _problems(access: Access, known: set[str], confirmed: Sentence, shown: Sentence) -> list[Problem]:
    """The problems of what is confirmed, which guesses must not hide, and those of all that is shown by
    the list of abbreviations and the checks.
    """
    is_abbreviated = GlossSettings.from_project(access.project).labels != "combined"
    found = [Problem.model_validate(problem) for problem in leipzig.problems(confirmed)]
    for problem in leipzig.problems(shown, known) if is_abbreviated else ():
        if problem.kind == "abbreviation" and problem.word is not None and problem.morpheme is not None:
            gloss = shown.words[problem.word].morphemes[problem.morpheme].gloss
            found.append(Problem(**problem._asdict(), labels=leipzig.unknown_abbreviations(gloss, known)))
    for ref, severity, message in _violations(access, shown.accepted()):
        word, morpheme = searching.place(ref)
        found.append(Problem(kind=severity, message=message, word=word, morpheme=morpheme))
    return sorted(found, key=lambda problem: -1 if problem.word is None else problem.word)
