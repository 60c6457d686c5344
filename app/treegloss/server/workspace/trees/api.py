"""What the tree workspace needs besides. Only splitting and joining change anything."""

from flask import url_for
from pydantic import BaseModel, Field

from treegloss.formats.citation import cited
from treegloss.formats.trees.forest import Shown, forest
from treegloss.parser import Screen
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import LongText, ShortText
from treegloss.server.platform.web import Api
from treegloss.server.scheme import schemes
from treegloss.server.workspace import annotation
from treegloss.server.workspace.trees import boundaries, dash_tags, drafting, empties, precedents
from treegloss.server.workspace.trees.answers import BestTrees, Fragment, TreeView
from treegloss.server.workspace.trees.boundaries import Join, Split, WithDraft
from treegloss.trees.editing.drafts import MAX_TOKENS, Draft
from treegloss.trees.tree import ROOT

api = Api("trees", task="trees")


MAX_TEXT = 500_000
MAX_LINES = 200


class Analyse(WithDraft):
    repredict: bool = True
    edited: list[int] | None = Field(
        default=None, max_length=MAX_TOKENS, description="The tokens of the part last edited; by default, all"
    )
    released: bool = Field(default=False, description="Prefer nothing that the draft has over those tokens")


class Subtree(WithDraft):
    node: int = Field(default=ROOT, description="The id of the subtree's top node; 0 is the whole tree")


class Parent(WithDraft):
    node: int = Field(default=ROOT, description="The id of the node that gets a child; 0 is the root")


class Nbest(Subtree):
    limit: int = Field(default=50, ge=1, le=drafting.MAX_CANDIDATES)
    release: bool = Field(default=False, description="Set aside the locks inside the subtree")


class Pick(Subtree):
    tree: Json


class Selection(WithDraft):
    ref: str | None = Field(default=None, description="A node or token, such as n5 or t3")
    tokens: list[int] = Field(default=[], description="Any tokens, if there is no ref")


class Typed(WithDraft):
    text: str = Field(max_length=MAX_TEXT)


class Besides(BaseModel):
    rows: list[LongText] = Field(default=[], max_length=MAX_LINES, description="Tiers of words, or _lemma")
    captions: list[str] = Field(default=[], max_length=MAX_LINES, description="The lines below the tree")
    suffixes: dict[ShortText, str] = Field(default={}, description="What follows a part's label, by its ref")
    arcs: bool = False


class Printed(WithDraft):
    shown: Besides | None = Field(default=None, description="By default, the glosses and the translations")
    name: LongText = Field(default="", description="The sentence's, for its source")
    document: LongText = ""


class PrintedTree(Answer):
    latex: str
    source: str


class Replacements(Answer):
    item: annotation.OpenedItem
    items: list[int]


class EditorScheme(schemes.SchemeOut):
    gaps: list[schemes.GapKind]


@api.post("/items/<int:item_id>/tree/analyse", Permission.VIEW)
def analyse(access: Access, models: Models, item_id: int, body: Analyse) -> TreeView:
    """Predict again what a draft does not lock, rate its parts and check it against the scheme."""
    draft = body.checked()
    edited = frozenset(range(len(draft.tree.tokens)) if body.edited is None else body.edited)
    screen = Screen(draft.tree, edited, body.released)
    return drafting.analyse(access, models, item_id, draft, body.repredict, screen)


@api.post("/items/<int:item_id>/tree/nbest", Permission.VIEW)
def nbest(access: Access, models: Models, item_id: int, body: Nbest) -> BestTrees:
    """The best trees that fit a draft, with the decision tree over them."""
    return drafting.nbest(access, models, item_id, body.checked(), body.node, body.limit, body.release)


@api.post("/items/<int:item_id>/tree/pick", Permission.VIEW)
def pick(access: Access, models: Models, item_id: int, body: Pick) -> TreeView:
    """Take one of the best trees into the draft, with its gaps, and lock it."""
    tree = Draft.from_json({"tree": body.tree}).tree
    return drafting.pick(access, models, item_id, body.checked(), tree, body.node)


@api.post("/items/<int:item_id>/tree/fragments", Permission.VIEW, key="fragments")
def fragments(access: Access, models: Models, item_id: int, body: WithDraft) -> list[Fragment]:
    """The fragments of the best derivation of a draft's tree."""
    return drafting.fragments(access, models, item_id, body.checked().tree)


@api.post("/items/<int:item_id>/tree/precedents", Permission.VIEW)
def find_precedents(access: Access, models: Models, item_id: int, body: Selection) -> precedents.Precedents:
    """How the project has analysed the same words and the same construction."""
    found = precedents.find(access, models, item_id, body.checked().tree, body.ref, frozenset(body.tokens))
    for analysis in (analysis for group in dict(found).values() if group for analysis in group.analyses):
        for example in analysis.examples:
            example.url = url_for("workspace.annotate", item_id=example.item)
    return found


@api.post("/items/<int:item_id>/tree/empties", Permission.VIEW, key="elements")
def find_empties(access: Access, models: Models, item_id: int, body: Parent) -> list[empties.EmptyElement]:
    """The project's empty elements, the likeliest under a node first, each with its likeliest antecedent."""
    return empties.usual(access, models, item_id, body.checked().tree, body.node)


@api.post("/items/<int:item_id>/tree/dash-tags", Permission.VIEW, key="values")
def find_dash_tags(access: Access, models: Models, item_id: int, body: dash_tags.Tagged) -> list[str]:
    """The functions or morphologies of the project's trees, first the commonest with a label."""
    return dash_tags.usual(access, models, item_id, body)


@api.post("/items/<int:item_id>/tree/parse-text", Permission.VIEW)
def parse_text(access: Access, models: Models, item_id: int, body: Typed) -> TreeView:
    """Take a tree typed as brackets into the draft."""
    return drafting.parse_text(access, models, item_id, body.checked(), body.text)


@api.post("/items/<int:item_id>/tree/forest", Permission.VIEW)
def latex(access: Access, item_id: int, body: Printed) -> PrintedTree:
    """A draft's tree as a LaTeX document, and the source that stands below it."""
    tree, shown = body.checked().tree, Shown(**dict(body.shown)) if body.shown else None
    source = cited(tree.meta, body.name, body.document).source
    return PrintedTree(latex=forest(tree, shown, source), source=source)


@api.post("/items/<int:item_id>/tree/split", Permission.ANNOTATE)
def split(access: Access, models: Models, item_id: int, body: Split) -> Replacements:
    """Replace a sentence by two, and open the first."""
    ids = boundaries.split(access, models, item_id, body)
    return Replacements(item=annotation.open_item(access, models, ids[0]), items=ids)


@api.post("/items/<int:item_id>/tree/join", Permission.ANNOTATE)
def join(access: Access, models: Models, item_id: int, body: Join) -> Replacements:
    """Replace a sentence and the next one by one, and open it."""
    ids = boundaries.join(access, models, item_id, body)
    return Replacements(item=annotation.open_item(access, models, ids[0]), items=ids)


@api.get("/scheme", Permission.VIEW)
def scheme(access: Access, models: Models) -> EditorScheme:
    """The project's labels, most frequent first, its rules, and the kinds of gap in its trees."""
    overview = schemes.overview(access, models)
    return EditorScheme.from_scheme(overview.scheme, gaps=overview.gaps)
