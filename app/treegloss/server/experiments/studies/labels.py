"""What a study can ask for in each kind of project, and the project's analyses as the study has them."""

from treegloss.evaluation.design import Design
from treegloss.glosses.scheme.labelling import LABELLINGS, fitted
from treegloss.glosses.sentence import Sentence, Word
from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects.settings import GlossSettings, Settings, TreeSettings
from treegloss.server.projects.tasks import Choice, Setting, task_named
from treegloss.trees.scheme import LABEL_KINDS
from treegloss.trees.tree import Tree

KINDS = {
    "trees": Choice("Trees", "Phrases, functions and tags."),
    "both": Choice("Glosses and POS", "A gloss and a tag for each morpheme."),
    "gloss": Choice("Glosses", "A gloss for each morpheme."),
    "pos": Choice("POS tags", "One tag a word, and nothing else."),
    "combined": Choice("Combined label", "The gloss if grammatical, else the tag. The file needs both."),
}
INSTRUCTIONS = {
    "trees": "Give each sentence its tree: the phrases, their functions, and a tag for each word.",
    "both": "Give each morpheme a gloss and a part of speech.",
    "gloss": "Give each morpheme a gloss.",
    "pos": "Give each word its part of speech.",
    "combined": "Give each morpheme one label: its gloss if it is grammatical, such as PL, "
    "and otherwise its part of speech. Stems are not translated.",
}
_PARSERS = {
    "plain": Choice("DOP parser", "Is retrained in seconds, so that nobody waits between batches."),
    "guided": Choice(
        "Parser with the built-in network", "More accurate, but each retraining can take minutes."
    ),
    "encoder": Choice(
        "Parser with the encoder", "The most accurate, and as slow. The project must have an encoder."
    ),
}


def choices(project: Project) -> Setting:
    """The kinds of annotation on offer, the project's own first. A converted one converts to no other."""
    if project.task == "trees":
        names = ["trees", "pos"]
    else:
        own = GlossSettings.from_project(project).labels
        names = [own] if LABELLINGS[own].converts else [own, *LABELLINGS]
    return Setting("What is annotated", {name: KINDS[name] for name in names})


def task_of(labels: str) -> str:
    return "trees" if labels == "trees" else "glosses"


def models(labels: str) -> Setting:
    if labels == "trees":
        return Setting("Model", _PARSERS)
    return task_named("glosses").profile.settings["model"]


def unit(labels: str) -> str:
    """What sentences are measured in, as the log's summaries name it."""
    return "tokens" if labels in ("trees", "pos") else "morphemes"


def settings(project: Project, design: Design) -> Settings:
    """The task's settings for an arm."""
    if design.labels == "trees":
        return TreeSettings(head_rules=TreeSettings.from_project(project).head_rules)
    return GlossSettings(labels=design.labels, model=design.model)


def converted(project: Project, labels: str, analysis: Json) -> Json:
    """An analysis without ids, notes and further lines, which could mark a repeat or give the answer away."""
    if project.task == "glosses":
        sentence = Sentence.from_json(analysis)._replace(id="", notes=(), tiers=(), meta=())
    elif labels == "trees":
        # Lemmas and morphology are not asked for. Guesses at them would be extra work only with suggestions.
        tree = Tree.from_json(analysis)
        tokens = tuple(token._replace(lemma="", morph="") for token in tree.tokens)
        return tree._replace(id="", meta=(), tokens=tokens).to_json()
    else:
        tokens = Tree.from_json(analysis).tokens
        sentence = Sentence(tuple(Word.plain(token.form)._replace(pos=token.pos) for token in tokens))
    return fitted(sentence, labels).to_json(compact=True)


def is_annotated(labels: str, analysis: Json) -> bool:
    if labels == "trees":
        return bool(analysis["nodes"])
    main = LABELLINGS[labels].main
    return any(morpheme.get(main) for word in analysis["words"] for morpheme in word.get("morphemes", ()))


def scheme(project: Project) -> Json | None:
    """What a manager has written down. Lists are sorted, since their order tells the corpus's frequencies.

    Checks are left out. One may ask for what ``converted`` takes away, and then nothing could be accepted.
    """
    if not project.scheme:
        return project.scheme
    return {
        part: sorted(listed, key=lambda entry: entry["label"]) if part in LABEL_KINDS else listed
        for part, listed in project.scheme.items()
        if part != "checks"
    }
