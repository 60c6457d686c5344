"""The list of a project's tiers, the page of each, and the form of a change."""

import re

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.search.quoting import quoted
from treegloss.search.tiers import in_pattern
from treegloss.server.corpus import documents
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.server.tiers import changes, declarations, usage
from treegloss.tiers import declaration
from treegloss.tiers.declaration import Tier

pages = Pages("tiers")

VALUES = 50
"""So many stand on a page."""


@pages.template_global
def tier_in_pattern(tier: Tier) -> str:
    return in_pattern(tier)


@pages.template_global
def tier_with_value(tier: Tier, value: str) -> str:
    return f"{{{tier_in_pattern(tier)}={quoted(value)}}}"


def _asked(access: Access) -> Tier:
    return tiers.named(tiers.declared(access.project), request.values.get("tier", ""))


def _typed() -> Json:
    """The fields of a declaration for which an empty one, or no tick, says something too."""
    ticks = {name: name in request.form for name in ("is_shown", "is_repeated")}
    plain = {name: request.form.get(name, "") for name in ("title", "language", "follows")}
    if request.form.get("level") not in (None, "word", "morpheme"):  # The form hides this field then.
        plain["follows"] = ""
    return ticks | plain | {"values": request.form.get("values", "").splitlines()}


def _to_list(tier_id: str, message: str = "") -> ResponseReturnValue:
    return go_to("tiers.index", message, _anchor=tier_id)


@pages.get("/tiers", Permission.VIEW)
def index(access: Access, cache: Cache) -> str:
    declared = tiers.declared(access.project)
    return render_template(
        "tiers/index.html",
        tiers=declared,
        usage=usage.of_project(access, cache) if declared else None,
        levels=task_named(access.project.task).tiered.levels,
        limits=declaration,
    )


@pages.form("/tiers/new", Permission.MANAGE)
def new(access: Access) -> ResponseReturnValue:
    if request.method == "POST":
        tier = declarations.declare(access, forms.filled(declarations.NewTier, **_typed()))
        return _to_list(
            tier.id, f"Added the tier “{tier.title}”. An editor has it once its page is loaded again."
        )
    levels = task_named(access.project.task).tiered.levels
    blank = Tier(
        next((one for one in levels if one == request.args.get("level")), "word"), "", "", is_shown=True
    )
    return render_template("tiers/new.html", tier=blank, levels=levels, limits=declaration)


@pages.form("/tiers/edit", Permission.MANAGE)
def edit(access: Access, cache: Cache) -> ResponseReturnValue:
    tier = _asked(access)
    if request.method == "POST":
        typed = _typed()
        if "list_used" in request.form:
            typed["values"] += [value for value, _ in usage.values(access, cache, tier).most_common()]
            tier._replace(values=tuple(typed["values"])).checked()
        tier = declarations.alter(
            access, forms.filled(declarations.AlteredTier, **typed), request.form.get("seen")
        )
        if "list_used" in request.form:
            return go_to("tiers.edit", "Saved the tier, with the values in use as its list.", tier=tier.id)
        return _to_list(tier.id, f"Saved the tier “{tier.title}”.")
    used = usage.values(access, cache, tier)
    return render_template(
        "tiers/edit.html",
        tier=tier,
        levels=("text", "sentence") if tier.holder == "sentence" else (tier.level,),
        limits=declaration,
        seen=declarations.fingerprint(tier),
        distinct=len(used),
        **forms.one_page(used.most_common(), VALUES),
    )


@pages.post("/tiers/order", Permission.MANAGE)
def move(access: Access) -> ResponseReturnValue:
    moved = re.fullmatch(r"([0-9]{1,4}):(.*)", request.form.get("move", ""), re.DOTALL)
    if not moved:
        raise UserError("Say which tier is to move, and where.")
    declarations.move(access, moved[2], int(moved[1]))
    return _to_list(moved[2])


@pages.form("/changes/tier", Permission.MANAGE)
def change(access: Access, cache: Cache) -> ResponseReturnValue:
    if request.method == "POST":
        return go_to(
            "changes.preview", preview_id=changes.preview(access, cache, forms.filled(changes.TierEdit)).id
        )
    return render_template(
        "tiers/change.html",
        given=request.args,
        searchable=tiers.searchable(access.project),
        documents=documents.listed(access),
    )
