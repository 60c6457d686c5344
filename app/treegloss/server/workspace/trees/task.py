"""Trees as a task. The parser is imported only where it is needed: files are read and written without it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from treegloss import formats
from treegloss.combining.leaves import only_glosses
from treegloss.combining.projection import projected
from treegloss.comparison import Comparison, Merger
from treegloss.errors import UserError
from treegloss.formats.base import GUESSED
from treegloss.formats.citation import Citation
from treegloss.formats.glosses import examples
from treegloss.formats.trees.examples import example
from treegloss.progress import Progress
from treegloss.server.learning.interface import Example, LearningTask, Live, Models, Opened, TaskModel, View
from treegloss.server.platform import Access, Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers
from treegloss.server.projects.settings import TreeSettings
from treegloss.server.projects.tasks import SHARED_PURPOSES, Census, Choice, Imported, Profile
from treegloss.tiers import arcs
from treegloss.tiers.cells import values_in
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import is_translation
from treegloss.trees.carrying import CARRIER
from treegloss.trees.comparison import differences, excerpts
from treegloss.trees.editing.drafts import Draft, check_size
from treegloss.trees.heads import HeadRules
from treegloss.trees.rewriting.texts import with_current_text
from treegloss.trees.searching import SEARCHABLE
from treegloss.trees.tiers import TIERED
from treegloss.trees.tree import Tree

MAX_ENCODER = 500


class TreeTask:
    searchable = SEARCHABLE
    carrier = CARRIER
    tiered = TIERED
    settings_type = TreeSettings
    profile = Profile(
        title="Treebank",
        description="Constituency trees, with function tags and crossing branches.",
        model="parser",
        unit="tree",
        purposes={
            "sentences": Choice(
                "Sentences to annotate",
                "Tags, glosses and translations come along. A tree loses its phrases and tags.",
            ),
            "seed": Choice(
                "Examples to learn from (the seed)",
                "Finished trees. The parser learns your labels and conventions from them.",
            ),
            "trees": Choice(
                "Trees to correct", "Annotators start from these trees. The parser learns each once accepted."
            ),
            **SHARED_PURPOSES,
        },
        settings={},
        trained_with=frozenset(("encoder", "head_rules")),
        workspace="workspace.html",
    )
    measures = differences.MEASURES
    label_tiers = differences.LABEL_TIERS
    undrawn = "lemma", "morph"

    def warm_up(self) -> None:
        from treegloss.parser import warm_up
        from treegloss.server.learning import trees  # noqa: F401
        from treegloss.server.workspace.trees import drafting  # noqa: F401

        warm_up()

    def train(
        self, project: Project, examples: Iterable[Example], progress: Progress, prior: Any = None
    ) -> TaskModel:
        from treegloss.server.learning.trees import TreeModel

        return TreeModel.train(examples, self.head_rules(project), progress, tiers.declared(project))

    def load(self, arrays: Mapping[str, np.ndarray]) -> TaskModel:
        from treegloss.server.learning.trees import TreeModel

        return TreeModel.from_arrays(arrays)

    def check_settings(self, settings: TreeSettings, in_use: TreeSettings | None = None) -> None:
        if len(settings.encoder) > MAX_ENCODER:
            raise UserError(f"The name of an encoder can have at most {MAX_ENCODER} characters.")
        _head_rules(settings)

    def describe_settings(self, project: Project) -> dict[str, str]:
        settings = TreeSettings.from_project(project)
        return {
            "Encoder": settings.encoder,
            "Head rules": settings.head_rules.name if settings.head_rules else "",
        }

    def head_rules(self, project: Project) -> HeadRules | None:
        return _head_rules(TreeSettings.from_project(project))

    def words(self, analysis: Json) -> list[str]:
        return [token["form"] for token in analysis["tokens"]]

    def caption(self, analysis: Json) -> str:
        return next((text for name, text in analysis.get("meta", ()) if is_translation(name)), "")

    def bare(self, analysis: Json) -> Json:
        return only_glosses(Tree.from_json(analysis)).to_json()

    def is_analysed(self, analysis: Json) -> bool:
        return bool(analysis.get("nodes"))

    def morphemes(self, analysis: Json) -> int | None:
        return None

    def canonical(self, analysis: Json) -> Tree:
        return TIERED.unnoted(Tree.from_json(analysis)).canonical()._replace(id="")

    def census(self, analysis: Json) -> Census:
        tokens, nodes, gaps = (analysis.get(name, []) for name in ("tokens", "nodes", "gaps"))
        labelled = {"category": nodes, "function": nodes + tokens + gaps, "pos": tokens}
        labels = [(tier, part.get(tier, "")) for tier, parts in labelled.items() for part in parts]
        return Census({"token": len(tokens), "phrase": len(nodes), "empty element": len(gaps)}, labels)

    def shown(self, data: Json) -> Json:
        return data["draft"]["tree"]

    def compare(self, first: Json, second: Json, declared: Sequence[Tier] = ()) -> Comparison:
        return differences.compare(Tree.from_json(first), Tree.from_json(second), declared)

    def excerpts(self, first: Json, second: Json, compared: Comparison) -> list[tuple[Json, list[str]]]:
        trees, marks = [*map(Tree.from_json, (first, second))], [compared.marks(0), compared.marks(1)]
        return [(tree.to_json(), refs) for tree, refs in excerpts.side_by_side(trees, marks)]

    def is_best_shown_as_words(self, first: Json, second: Json) -> bool:
        def unspelled(tree: Tree) -> Tree:
            tokens = (token._replace(form="", lemma="", extra=()) for token in tree.tokens)
            return tree._replace(tokens=tuple(tokens), meta=())

        old, new = map(Tree.from_json, (first, second))
        return old.words != new.words and unspelled(old) == unspelled(new)

    def merger(self, versions: Sequence[Json], declared: Sequence[Tier] = ()) -> Merger:
        from treegloss.trees.comparison.merging import TreeMerger

        return TreeMerger([Tree.from_json(version) for version in versions], declared)

    def finish(self, access: Access, models: Models, item_id: int, source: Json, analysis: Json) -> Json:
        from treegloss.server.workspace.trees import drafting

        tree, imported = Tree.from_json(analysis), Tree.from_json(source)
        tree = tree._replace(id=tree.id or imported.id, meta=tree.meta or imported.meta)
        check_size(tree)
        drafting.check(access, models, item_id, tree)
        if any(values_in(token.extra, arcs.NUMBER) for token in imported.tokens):  # As CoNLL-U demands.
            tree = with_current_text(imported, tree)
        if any(values_in(token.extra, arcs.ENHANCED) for token in tree.tokens):
            tree = arcs.in_step(TIERED, projected(imported, tree.words), tree)
        return tree.to_json()

    def setup(self, access: Access, models: Models) -> None:
        return None

    def present(self, access: Access, opened: Opened, live: Live) -> Callable[[], View]:
        from treegloss.server.workspace.trees import drafting

        return drafting.present(access, opened, live)

    def value(self, analysis: Json) -> Tree:
        return Tree.from_json(analysis)

    def stored(self, value: Tree) -> Json:
        return value.to_json()

    def redrafted(self, draft: Json, change: Callable[[Tree], Tree]) -> Json:
        old = Draft.from_json(draft)
        return draft if (tree := change(old.tree)) == old.tree else old.with_tree(tree).to_json()

    def example(self, project: Project, value: Tree, citation: Citation) -> examples.Example:
        return example(value, citation)

    def imported(self, project: Project, value: Tree, keep: bool) -> Imported:
        """A sentence as it is stored. One without a tree always keeps what it has on its words."""
        tree = value if keep or not value.nodes else only_glosses(value)._replace(meta=value.meta)
        analysis = tree.to_json()
        return Imported(
            tree.id,
            list(tree.words),
            analysis,
            self.caption(analysis),
            is_analysed=bool(tree.nodes),
            is_whole=tree is value,
        )

    def guessed(self, access: Access, analysis: Json, is_analysed: bool, live: Live) -> Tree:
        from treegloss.server.workspace.trees import drafting

        given = Tree.from_json(analysis)
        if is_analysed:
            return given
        tree = drafting.start(access, Opened(0, list(given.words), analysis, None, None), live).draft.tree
        meta = (*(pair for pair in given.meta if pair[0] != GUESSED), (GUESSED, "yes"))
        return tree._replace(id=given.id, meta=meta)


def _head_rules(settings: TreeSettings) -> HeadRules | None:
    file = settings.head_rules
    return formats.read_head_rules(file.text, file.name) if file else None


TASK: LearningTask = TreeTask()
