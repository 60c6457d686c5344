"""The checks of a project of any kind, and the counts on its Rules page."""

import json

from flask import Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.search.checks import MAX_MESSAGE, Check
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.scheme.rules import checks, counts
from treegloss.trees.scheme import Scheme
from treegloss.wording import counted

pages = Pages("rules")

SECONDS = 0.7
"""What is not counted in this time is asked for by the page, a rule at a time."""


@pages.template_global
def counted_rules(access: Access, cache: Cache, scheme: Scheme | None = None) -> list[counts.CountedRule]:
    return counts.counted(access, cache, scheme, SECONDS)


@pages.template_global
def violations_url(pattern: str) -> str:
    return url_for("corpus.search", **counts.query(pattern).model_dump(exclude_defaults=True))


@pages.template_global
def check_with(access: Access, pattern: str) -> Check | None:
    """The project's check that has this pattern, however it is spaced."""
    return next(
        (one for one in checks.stored(access.project) if one.pattern.split() == pattern.split()), None
    )


@pages.template_global
def check_url(rule: Check | counts.CountedRule) -> str:
    return url_for("rules.check", key=checks.key_of(Check(rule.pattern, rule.message, rule.severity)))


def _to_rules(access: Access, message: str = "") -> ResponseReturnValue:
    is_treebank = access.project.task == "trees"
    return go_to("scheme.index", message, part="rules") if is_treebank else go_to("rules.index", message)


@pages.get("/rules", Permission.VIEW)
def index(access: Access) -> ResponseReturnValue:
    """The rules of a glossing project. Those of a treebank stand with its labels."""
    return _to_rules(access) if access.project.task == "trees" else render_template("scheme/gloss_rules.html")


@pages.get("/rules/count", Permission.VIEW)
def count(access: Access, cache: Cache) -> str:
    pattern = forms.filled(finding.Query).q
    found = counts.count(access, cache, pattern)
    return render_template("scheme/count.html", pattern=pattern, found=found, typed="typed" in request.args)


@pages.form("/scheme/check", Permission.MANAGE)
def check(access: Access) -> ResponseReturnValue:
    """Edit the check with the given key, or make one."""
    key = request.args.get("key", "")
    typed = Check(*(request.values.get(name, "") for name in Check._fields))
    if request.method == "POST":
        is_removed = "remove" in request.form
        checks.save(access, key, None if is_removed else typed)
        return _to_rules(access, "Removed the check." if is_removed else "Saved the check.")
    return render_template(
        "scheme/check.html",
        check=checks.named(access.project, key) if key else typed,
        key=key,
        max_message=MAX_MESSAGE,
    )


@pages.get("/scheme/checks", Permission.VIEW)
def download(access: Access) -> Response:
    rows = [check._asdict() for check in checks.stored(access.project)]
    text = json.dumps({"checks": rows}, indent=2, ensure_ascii=False)
    headers = {"Content-Disposition": "attachment; filename=checks.json"}
    return Response(text + "\n", mimetype="application/json", headers=headers)


@pages.post("/scheme/checks", Permission.MANAGE)
def add_several(access: Access) -> ResponseReturnValue:
    file, text = request.files.get("file"), request.form.get("text", "")
    if bool(file) == bool(text.strip()):
        raise UserError("Either paste a scheme or choose its file.")
    content, name = (file.read(), file.filename or "") if file else (text.encode(), "The pasted text")
    return _to_rules(access, f"Added {counted(checks.add_from_scheme(access, content, name), 'check')}.")
