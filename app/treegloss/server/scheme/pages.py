"""A project's labels and rules: every member reads them, and managers edit them."""

import json
from collections.abc import Collection

from flask import Response, abort, flash, render_template, request
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.server.changes import previews
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.scheme import renames, schemes, unlearned
from treegloss.trees.scheme import LABEL_KINDS, RULE_KINDS, Rule, Scheme
from treegloss.trees.scheme.renaming import Renaming
from treegloss.wording import amounts, enumerated

pages = Pages("scheme", task="trees")


TITLES = {"categories": "Categories", "functions": "Functions", "tags": "POS tags", "rules": "Rules"}


def _part(*allowed: str) -> str:
    part = request.values.get("part", allowed[0])
    if part not in allowed:
        abort(404)
    return part


def _render(template: str, part: str, overview: schemes.Overview, **context: object) -> ResponseReturnValue:
    constants = {"titles": TITLES, "nouns": LABEL_KINDS, "rule_kinds": RULE_KINDS, "limits": schemes}
    return render_template(f"scheme/{template}.html", part=part, overview=overview, **constants, **context)


def _confirm_replacing(access: Access, models: Models, new: Scheme, parts: Collection[str]) -> None:
    lost = amounts(schemes.lost(schemes.overview(access, models).scheme, new, parts))
    titles = TITLES | {"checks": "Checks"}
    which = enumerated(title for part, title in titles.items() if part in parts) or "nothing"
    forms.confirm(f"Replace {which}? The scheme loses {lost or 'nothing'}. No tree changes.")


@pages.get("/scheme", Permission.VIEW)
def index(access: Access, models: Models) -> ResponseReturnValue:
    part = _part(*TITLES)
    is_outdated = unlearned.is_outdated(access)
    if is_outdated and part != "rules":  # Violations are counted by searching, so the rules need not wait.
        return render_template("scheme/waiting.html")
    overview = schemes.overview(access, models)
    if part == "rules":
        stale = renames.stale_checks(access, overview)
        return _render("rules", part, overview, stale=stale, is_outdated=is_outdated)
    return _render("labels", part, overview)


@pages.post("/scheme/labels", Permission.MANAGE)
def save_labels(access: Access) -> ResponseReturnValue:
    part, form = _part(*LABEL_KINDS), request.form
    rows = dict(zip(form.getlist("label"), form.getlist("description"), strict=False))
    listed = set(form.getlist("listed"))
    labels = {label: text.strip() for label, text in rows.items() if label in listed}
    new, description = form.get("new_label", "").strip(), form.get("new_description", "").strip()
    if description and not new:
        raise UserError(f"Nothing was saved: give “{description}” a label, or clear it.")
    if new:
        labels[new] = description or rows.get(new, "").strip()
    schemes.save_labels(access, part, labels)
    flash(f"Saved the list, with {new} added." if new else "Saved the list.", "ok")
    return go_to("scheme.index", part=part)


@pages.form("/scheme/rule", Permission.MANAGE)
def rule(access: Access, models: Models) -> ResponseReturnValue:
    """Edit the rule with the given number, or make one of the given kind."""
    overview, form = schemes.overview(access, models), request.form
    number, kind = request.args.get("number", type=int), request.values.get("kind", "")
    if request.method == "POST":
        labels, parents = (tuple(form.getlist(name)) for name in ("labels", "parents"))
        shown, fingerprint = (
            Rule(kind, labels, parents, form.get("severity", "")),
            form.get("fingerprint", ""),
        )
        schemes.save_rule(access, models, number, None if "remove" in form else shown, fingerprint)
        flash("Removed the rule." if "remove" in form else "Saved the rule.", "ok")
        return go_to("scheme.index", part="rules")
    shown = Rule(kind) if number is None else dict(enumerate(overview.scheme.rules)).get(number, Rule(""))
    fingerprint = schemes.fingerprint_of(shown)
    if shown.kind not in RULE_KINDS:
        abort(404)
    return _render("rule", "rules", overview, rule=shown, number=number, fingerprint=fingerprint)


@pages.post("/scheme/reset", Permission.MANAGE)
def reset(access: Access, models: Models) -> ResponseReturnValue:
    part = _part(*TITLES)
    _confirm_replacing(access, models, schemes.drawn(access, models), [part])
    schemes.follow_trees(access, part)
    flash("This list follows the trees again.", "ok")
    return go_to("scheme.index", part=part)


@pages.get("/scheme/file", Permission.VIEW)
def download(access: Access, models: Models) -> Response:
    text = json.dumps(schemes.overview(access, models).scheme.to_json(), indent=2, ensure_ascii=False)
    headers = {"Content-Disposition": "attachment; filename=scheme.json"}
    return Response(text + "\n", mimetype="application/json", headers=headers)


@pages.post("/scheme/file", Permission.MANAGE)
def upload(access: Access, models: Models) -> ResponseReturnValue:
    if not (file := request.files.get("file")):
        raise UserError("Choose a file first.")
    content, name = file.read(), file.filename or ""
    _confirm_replacing(access, models, *schemes.read(content, name))
    schemes.upload(access, content, name)
    flash(f"Took the scheme from {file.filename}.", "ok")
    return go_to("scheme.index", part=_part(*TITLES))


@pages.form("/scheme/rename", Permission.MANAGE)
def rename(access: Access, models: Models, cache: Cache) -> ResponseReturnValue:
    """Ask for the new name, and lead to the preview."""
    part, values = _part(*LABEL_KINDS), request.values
    renaming = Renaming(part, values.get("old", ""), values.get("new", "").strip())
    overview = schemes.overview(access, models)
    if request.method == "POST":
        params = renames.parameters(access, cache, renaming, overview.labels(part))
        preview = previews.begin(access, cache, unlearned.KIND, params)
        return go_to("changes.preview", preview_id=preview.id)
    return _render("rename", part, overview, renaming=renaming)
