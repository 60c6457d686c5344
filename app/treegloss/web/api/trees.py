"""What the tree workspace needs besides. Only splitting and joining change anything."""

from apiflask import APIBlueprint
from flask import url_for
from pydantic import Field

from treegloss.formats.trees.forest import forest
from treegloss.services import annotation
from treegloss.services.events import RowId
from treegloss.services.permissions import Access, Permission
from treegloss.services.trees import boundaries, precedents, schemes, workspace
from treegloss.store.tables import Json
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.tree import ROOT
from treegloss.web.guard import only_for, requires
from treegloss.web.schemas import Action, Body

bp = APIBlueprint("trees", __name__, url_prefix="/api/projects/<int:project_id>")
only_for("trees", bp)

TREE = "/items/<int:item_id>/tree"
MAX_TEXT = 500_000


class WithDraft(Body):
    draft: Json = Field(description="A tree with its locks, and what is required and blocked")

    def checked(self) -> Draft:
        return Draft.from_json(self.draft)


class Analyse(WithDraft):
    repredict: bool = True


class Subtree(WithDraft):
    node: int = Field(default=ROOT, description="The id of the subtree's top node; 0 is the whole tree")


class Nbest(Subtree):
    limit: int = Field(default=50, ge=1, le=workspace.MAX_CANDIDATES)
    release: bool = Field(default=False, description="Set aside the locks inside the subtree")


class Pick(Subtree):
    tree: Json


class Selection(WithDraft):
    ref: str | None = Field(default=None, description="A node or token, such as n5 or t3")
    tokens: list[int] = Field(default=[], description="Any tokens, if there is no ref")


class Typed(WithDraft):
    text: str = Field(max_length=MAX_TEXT)


class Join(Action, WithDraft):
    base: RowId | None = Field(description="The revision that the work started from")
    confirmed: bool = Field(default=False, description="Needed if an accepted analysis would be open again")


class Split(Join):
    position: int = Field(description="The token that opens the second sentence")


@bp.post(f"{TREE}/analyse")
@requires(Permission.VIEW)
@bp.input(Analyse)
def analyse(access: Access, item_id: int, json_data: Analyse) -> Json:
    """Predict again what a draft does not lock, rate its parts and check it against the scheme."""
    return workspace.analyse(access, item_id, json_data.checked(), json_data.repredict)


@bp.post(f"{TREE}/nbest")
@requires(Permission.VIEW)
@bp.input(Nbest)
def nbest(access: Access, item_id: int, json_data: Nbest) -> Json:
    """The best trees that fit a draft, with the decision tree over them."""
    body = json_data
    return workspace.nbest(access, item_id, body.checked(), body.node, body.limit, body.release)


@bp.post(f"{TREE}/pick")
@requires(Permission.VIEW)
@bp.input(Pick)
def pick(access: Access, item_id: int, json_data: Pick) -> Json:
    """Take one of the best trees into the draft, with its gaps, and lock it."""
    tree = Draft.from_json({"tree": json_data.tree}).tree
    return workspace.pick(access, item_id, json_data.checked(), tree, json_data.node)


@bp.post(f"{TREE}/fragments")
@requires(Permission.VIEW)
@bp.input(WithDraft)
def fragments(access: Access, item_id: int, json_data: WithDraft) -> Json:
    """The fragments of the best derivation of a draft's tree."""
    return {"fragments": workspace.fragments(access, item_id, json_data.checked().tree)}


@bp.post(f"{TREE}/precedents")
@requires(Permission.VIEW)
@bp.input(Selection)
def find_precedents(access: Access, item_id: int, json_data: Selection) -> Json:
    """How the project has analysed the same words and the same construction."""
    found = precedents.find(
        access, item_id, json_data.checked().tree, json_data.ref, frozenset(json_data.tokens)
    )
    for analysis in (analysis for section in found.values() if section for analysis in section["analyses"]):
        for example in analysis["examples"]:
            example["url"] = url_for("workspace.page", project_id=access.project.id, item_id=example["item"])
    return found


@bp.post(f"{TREE}/parse-text")
@requires(Permission.VIEW)
@bp.input(Typed)
def parse_text(access: Access, item_id: int, json_data: Typed) -> Json:
    """Take a tree typed as brackets into the draft."""
    return workspace.parse_text(access, item_id, json_data.checked(), json_data.text)


@bp.post(f"{TREE}/forest")
@requires(Permission.VIEW)
@bp.input(WithDraft)
def latex(access: Access, item_id: int, json_data: WithDraft) -> Json:
    """A draft's tree as a LaTeX document."""
    return {"latex": forest(json_data.checked().tree)}


@bp.post(f"{TREE}/split")
@requires(Permission.ANNOTATE)
@bp.input(Split)
def split(access: Access, item_id: int, json_data: Split) -> Json:
    """Replace a sentence by two, and open the first."""
    body = json_data
    ids = boundaries.split(
        access, item_id, body.stamp, body.base, body.checked(), body.position, body.events, body.confirmed
    )
    return {"item": annotation.open_item(access, ids[0]), "items": ids}


@bp.post(f"{TREE}/join")
@requires(Permission.ANNOTATE)
@bp.input(Join)
def join(access: Access, item_id: int, json_data: Join) -> Json:
    """Replace a sentence and the next one by one, and open it."""
    ids = boundaries.join(
        access,
        item_id,
        json_data.stamp,
        json_data.base,
        json_data.checked(),
        json_data.events,
        json_data.confirmed,
    )
    return {"item": annotation.open_item(access, ids[0]), "items": ids}


@bp.get("/scheme")
@requires(Permission.VIEW)
def scheme(access: Access) -> Json:
    """The project's labels, most frequent first, its rules, and the kinds of gap in its trees."""
    overview = schemes.overview(access)
    return overview.scheme.to_json() | {"gaps": overview.gaps}
