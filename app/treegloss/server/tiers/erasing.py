"""Taking an erased person's name out of the changes to tiers that name people, such as ``annotator``."""

from sqlalchemy import select

from treegloss.server.activity import fields, mentions, pseudonyms
from treegloss.server.platform import Cache, Database, Json
from treegloss.server.platform.database.backends import EVERY_PROJECT
from treegloss.server.platform.tables import Job, User


def forget(kind: str, db: Database, cache: Cache, user: User) -> None:
    unname = pseudonyms.replacer({user.name: mentions.ERASED})
    with db.write(EVERY_PROJECT) as session:
        for job in session.scalars(select(Job).filter_by(kind=kind)):
            job.params = _without_name(job.params, unname)


def _without_name(params: Json, unname: mentions.Unname) -> Json:
    def in_edit(edit: Json) -> Json:
        if not fields.NAMING.search(edit["tier"]["name"]):
            return edit
        values = {key: unname(edit[key]) for key in ("value", "old")}
        return edit | values | {"tier": fields.in_tier(edit["tier"], unname)}

    new = params | {"edits": [*map(in_edit, params["edits"])]}
    if "search" in params:
        new["search"] = fields.in_query(params["search"], unname)
    if text := params.get("text"):
        new["text"] = text | {name: unname(text[name]) for name in filter(fields.NAMING.search, text)}
    return new
