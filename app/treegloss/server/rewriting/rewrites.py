"""Running rewrite rules on a project: a change to its trees and its drafts."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from textwrap import shorten
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import select

from treegloss.errors import NotFound, UserError
from treegloss.server.changes import previews, proposals
from treegloss.server.changes.interface import Link, Outcome, Step, Subject
from treegloss.server.changes.tables import Preview
from treegloss.server.changes.transformation import Transformation
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.trees.editing.drafts import Draft, check_size
from treegloss.trees.rewriting.operations import Rule
from treegloss.trees.rewriting.running import DropsWords, Stopped, rewrite
from treegloss.trees.rewriting.syntax import MAX_LENGTH, read_rules, squeezed
from treegloss.trees.shape import crosses
from treegloss.trees.tree import Tree

KIND = "rewrite"

RuleText = Annotated[str, Field(max_length=MAX_LENGTH, description="As in a Tsurgeon file")]


class Rewriting(BaseModel):
    rules: RuleText
    drop_words: bool = Field(default=False, description="Whether the rules may take words out")
    name: str = Field(default="", max_length=1024, description="For the list of changes")


def tidied(rules: str) -> str:
    """A text of rules with the same line ends, whether it came from a form or from a file."""
    return "\n".join(rules.splitlines()).rstrip() + "\n"


def preview(access: Access, cache: Cache, asked: Rewriting) -> proposals.PreviewOut:
    params = asked.model_dump() | {"rules": tidied(asked.rules), "name": " ".join(asked.name.split())}
    begun = previews.begin(access, cache, KIND, params)
    with access.read() as session:
        return proposals.summary(session, access, begun)


def previewed(access: Access, key: str) -> Rewriting:
    """What a preview with this key was made from. A rule can be too long for an address."""
    with access.read(Permission.MANAGE) as session:
        for params in session.scalars(
            select(Preview.params).filter_by(project_id=access.project.id, kind=KIND)
        ):
            if "rules" in params and Rewrite(access, params).key == key:
                return Rewriting.model_validate(params)
    raise NotFound("The preview of this rule is no longer kept.")


class Rewrite(Transformation):
    brings_tiers = True

    def __init__(self, access: Access, params: Json) -> None:
        super().__init__(access, params)
        self.text, self.name, self.drops_words = params["rules"], params["name"], params["drop_words"]

    @cached_property
    def rules(self) -> list[Rule]:
        project = self.access.project
        head_rules = task_named(project.task).head_rules(project)
        return read_rules(self.text, head_rules=head_rules, tiers=tiers.declared(project))

    @property
    def key(self) -> str:
        return hashlib.sha256(repr((self.text, self.name, self.drops_words)).encode()).hexdigest()[:16]

    @property
    def title(self) -> str:
        return f"Rewrite: {self.name or shorten(squeezed(self.text), 90, placeholder=' …')}"

    @property
    def details(self) -> str:
        return self.text

    @property
    def cautions(self) -> list[str]:
        return ["This rule may take words out of a sentence."] * self.drops_words

    @property
    def form(self) -> Link:
        return Link("Edit or save the rule", "rewriting.index", {"previewed": self.key})

    def check(self) -> None:
        read_rules(self.text)

    @property
    def patterns(self) -> list[str]:
        return [rule.source for rule in self.rules]

    def steps(self, cache: Cache, preview: Preview) -> Iterator[Step]:
        """A pattern about heads is refused where a search for it would be: if nothing tells the heads."""
        for rule in self.rules:
            if rule.pattern.needs_heads:
                finding.indexes(self.access, cache, finding.Query(q=rule.source, field=finding.PATTERN))
        yield from super().steps(cache, preview)

    def outcomes(self, analyses: Sequence[Json]) -> list[Outcome | None]:
        trees = [Tree.from_json(analysis) for analysis in analyses]
        pairs = zip(trees, rewrite(self.rules, trees, self.drops_words), strict=True)
        return [None if new is old else Outcome(new.to_json(), _note(old, new)) for old, new in pairs]

    def found(self, some: Sequence[Subject]) -> list[tuple[Subject, Outcome]]:
        """A rule that is stopped in what no preview shows leaves that alone: the reason would tell of it."""
        shown = [subject for subject in some if not subject.is_hidden]
        try:
            found = super().found(shown)
        except Stopped as error:
            remedy = " Tick “The rule may drop words” if that is meant." * isinstance(error, DropsWords)
            raise type(error)(
                error.cause + remedy, error.tree, error.place, shown[error.place].name
            ) from error
        hidden = [subject for subject in some if subject.is_hidden]
        try:
            return found + super().found(hidden)
        except UserError:
            for subject in hidden:
                with suppress(UserError):
                    found += super().found([subject])
            return found

    def draft(self, data: Json) -> Json | None:
        """A draft that changes loses its undo history. What it has settled is tied to its words' places."""
        draft = Draft.from_json(data)
        (tree,) = rewrite(self.rules, [draft.tree], self.drops_words)
        if tree is draft.tree:
            return data
        check_size(tree)
        return draft.revised(tree).to_json() if len(tree.tokens) == len(draft.tree.tokens) else None


def _note(old: Tree, new: Tree) -> str:
    if new.words != old.words:
        return "Its words change."
    if _indexed_gaps(new) < _indexed_gaps(old) and len(new.gaps) >= len(old.gaps):
        return "An empty element loses its index."
    return "Its branches will cross." if crosses(new) and not crosses(old) else ""


def _indexed_gaps(tree: Tree) -> int:
    return sum(bool(gap.coindex) for gap in tree.gaps)
