"""Glossing as a task. Only confirmed values are ever stored: guesses are made anew when a sentence opens."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from treegloss.comparison import Comparison, Merger
from treegloss.errors import UserError
from treegloss.formats.citation import Citation
from treegloss.formats.glosses import examples
from treegloss.formats.glosses.interlinear.fields import shown
from treegloss.glosses import filling
from treegloss.glosses.carrying import CARRIER
from treegloss.glosses.comparison import differences
from treegloss.glosses.scheme.labelling import LABELLINGS, fitted
from treegloss.glosses.scheme.leipzig import problems
from treegloss.glosses.searching import SEARCHABLE
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.tiers import TIERED
from treegloss.progress import Progress
from treegloss.server.learning.interface import Example, LearningTask, Live, Models, Opened, TaskModel, View
from treegloss.server.platform import Access, Json
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers
from treegloss.server.projects.settings import GlossSettings
from treegloss.server.projects.tasks import SHARED_PURPOSES, Census, Choice, Imported, Profile, Setting
from treegloss.tiers.declaration import Tier

_LABELS = {
    "both": Choice("Glosses and POS", "A gloss for each morpheme, and a tag where you want one."),
    "gloss": Choice("Glosses alone", "Imported tags are kept, but not shown."),
    "pos": Choice("POS alone", "One tag a word. Morphemes and glosses are not imported."),
    "combined": Choice("Combined label", "For studies: the gloss if grammatical, and otherwise the tag."),
}
_MODELS = {
    "ranker": Choice("Words in context", "The best: it uses context, the translation and similar forms."),
    "maxent": Choice("Maximum entropy", "For studies: two morphemes on either side, and spelling."),
    "unigram": Choice("Unigram", "For studies: the most frequent label of each morpheme."),
}
_CONDITIONS = {
    "suggest": Choice("On", "The model fills in its best guess, and ranks the alternatives."),
    "no-suggest": Choice("Off", "Nothing is filled in. A morpheme's earlier labels are listed."),
}


class GlossTask:
    searchable = SEARCHABLE
    carrier = CARRIER
    tiered = TIERED
    settings_type = GlossSettings
    profile = Profile(
        title="Glossed text",
        description="Interlinear text: morphemes, glosses, parts of speech and translations.",
        model="glosser",
        unit="glossed sentence",
        purposes={
            "sentences": Choice("Sentences to gloss", "New text. Any glosses in the file are left out."),
            "seed": Choice(
                "Examples to learn from (the seed)",
                "Glossed already. The glosser learns from it at once.",
            ),
            "glosses": Choice("Glosses to check", "Partly or roughly glossed. You go through it."),
            **SHARED_PURPOSES,
        },
        settings={
            "labels": Setting("What is labelled", _LABELS),
            "model": Setting("Model", _MODELS),
            "condition": Setting("Suggestions", _CONDITIONS),
        },
        trained_with=frozenset(("model", "gloss_languages")),
        workspace="glossing.html",
    )
    undrawn = ()
    measures = differences.MEASURES
    label_tiers = differences.LABEL_TIERS

    def warm_up(self) -> None:
        from treegloss.glosser import warm_up
        from treegloss.server.learning import glosses  # noqa: F401
        from treegloss.server.workspace.glosses import drafting  # noqa: F401

        warm_up()

    def train(
        self, project: Project, examples: Iterable[Example], progress: Progress, prior: Any = None
    ) -> TaskModel:
        from treegloss.glosser.wordlist import in_language
        from treegloss.server.learning.glosses import GlossModel

        settings = GlossSettings.from_project(project)
        entries = in_language(prior or (), *settings.languages.glosses)
        return GlossModel.train(examples, settings.model, entries, progress, tiers.declared(project))

    def load(self, arrays: Mapping[str, np.ndarray]) -> TaskModel:
        from treegloss.server.learning.glosses import GlossModel

        return GlossModel.from_arrays(arrays)

    def check_settings(self, settings: GlossSettings, in_use: GlossSettings | None = None) -> None:
        names = (in_use or settings).labels, settings.labels
        if names[0] != names[1] and any(LABELLINGS[name].converts for name in names):
            old, new = (_LABELS[name].title for name in names)
            raise UserError(
                f"This project's files were imported for “{old}”, and do not suit “{new}”. "
                "Make a new project for that."
            )

    def describe_settings(self, project: Project) -> dict[str, str]:
        return {}

    def head_rules(self, project: Project) -> None:
        return None

    def words(self, analysis: Json) -> list[str]:
        return [word["form"] for word in analysis["words"]]

    def caption(self, analysis: Json) -> str:
        return next((text for _, text in analysis.get("translations", ())), "")

    def bare(self, analysis: Json) -> Json:
        return Sentence.from_json(analysis).unglossed().to_json(compact=True)

    def is_analysed(self, analysis: Json) -> bool:
        parts = (part for word in analysis["words"] for part in (word, *word.get("morphemes", ())))
        return bool(analysis.get("unaligned")) or any(part.get("gloss") or part.get("pos") for part in parts)

    def morphemes(self, analysis: Json) -> int | None:
        words = (word for word in analysis["words"] if not word.get("punctuation"))
        return sum(len(word.get("morphemes", ())) or 1 for word in words)

    def canonical(self, analysis: Json) -> Sentence:
        return TIERED.unnoted(Sentence.from_json(analysis))._replace(id="")

    def census(self, analysis: Json) -> Census:
        words = analysis["words"]
        parts = [*words, *(morpheme for word in words for morpheme in word.get("morphemes", ()))]
        counts = {"token": len(words), "word": sum(not word.get("punctuation") for word in words)}
        labels = [(str(tier), part.get(tier, "")) for tier in self.label_tiers for part in parts]
        return Census(counts | {"morpheme": self.morphemes(analysis) or 0}, labels)

    def shown(self, data: Json) -> Json:
        from treegloss.server.workspace.glosses.shown import with_guesses

        return with_guesses(data.get("draft", data)["sentence"], data.get("guessed", []))

    def compare(self, first: Json, second: Json, declared: Sequence[Tier] = ()) -> Comparison:
        return differences.compare(Sentence.from_json(first), Sentence.from_json(second), declared)

    def excerpts(self, first: Json, second: Json, compared: Comparison) -> list[tuple[Json, list[str]]]:
        return [(first, compared.marks(0)), (second, compared.marks(1))]

    def is_best_shown_as_words(self, first: Json, second: Json) -> bool:
        return False

    def merger(self, versions: Sequence[Json], declared: Sequence[Tier] = ()) -> Merger:
        from treegloss.glosses.comparison.merging import GlossMerger
        from treegloss.server.workspace.glosses import drafting

        return GlossMerger([Sentence.from_json(version) for version in versions], drafting.received, declared)

    def finish(self, access: Access, models: Models, item_id: int, source: Json, analysis: Json) -> Json:
        from treegloss.server.workspace.glosses import drafting

        sentence = filling.unnoted(drafting.received(analysis).confirmed())
        imported = Sentence.from_json(source)
        kept = {name: getattr(imported, name) for name in ("tiers", "meta") if name not in analysis}
        if not sentence.meta and shown(imported.meta) != imported.meta:
            # Clearing values leaves the bookkeeping of a file. A client that sends none has cleared nothing.
            kept["meta"] = imported.meta
        sentence = sentence._replace(id=sentence.id or imported.id, **kept)
        drafting.check(access, sentence)
        return sentence.to_json(compact=True)

    def setup(self, access: Access, models: Models) -> Answer:
        from treegloss.server.workspace.glosses import drafting

        return drafting.setup(access, models)

    def present(self, access: Access, opened: Opened, live: Live) -> Callable[[], View]:
        from treegloss.server.workspace.glosses import drafting

        return drafting.present(access, opened, live)

    def value(self, analysis: Json) -> Sentence:
        return Sentence.from_json(analysis)

    def stored(self, value: Sentence) -> Json:
        return value.to_json(compact=True)

    def redrafted(self, draft: Json, change: Callable[[Sentence], Sentence]) -> Json:
        new = change(old := Sentence.from_json(draft.get("sentence", {})))
        return draft if new == old else {"sentence": new.to_json(), "blanks": draft.get("blanks", [])}

    def example(self, project: Project, value: Sentence, citation: Citation) -> examples.Example:
        return examples.example(value, [GlossSettings.from_project(project).labelling.main], citation)

    def imported(self, project: Project, value: Sentence, keep: bool) -> Imported:
        settings = GlossSettings.from_project(project)
        sentence = fitted(value, settings.labels)
        if not keep:
            sentence = sentence.unglossed(extra=True)
        analysis = sentence.to_json(compact=True)
        is_analysed = self.is_analysed(analysis)
        notes = ("Values marked as guesses were left out. The glosser makes its own.",) * value.has_guesses
        forms, is_flagged = list(sentence.forms), bool(problems(sentence))
        is_whole = sentence == value or sentence == value.confirmed()
        return Imported(
            sentence.id, forms, analysis, self.caption(analysis), is_flagged, is_analysed, notes, is_whole
        )

    def guessed(self, access: Access, analysis: Json, is_analysed: bool, live: Live) -> Sentence:
        from treegloss.server.workspace.glosses import drafting

        return drafting.guessed(access, live, Sentence.from_json(analysis))


TASK: LearningTask = GlossTask()
