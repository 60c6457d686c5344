"""Accepted analyses that stand during further work, unblinding, ended sign-ins, and one model a project."""

import json
import secrets
import zlib

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("items", sa.Column("is_standing", sa.Boolean(), nullable=True))
    op.add_column("items", sa.Column("was_seen", sa.Boolean(), nullable=True))
    op.add_column("items", sa.Column("edits_now", sa.Integer(), nullable=True))
    op.add_column("revisions", sa.Column("is_informed", sa.Boolean(), nullable=True))
    op.add_column("members", sa.Column("invitation_id", sa.Integer(), nullable=True))
    op.create_table(
        "unblindings",
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_unblindings_item_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_unblindings_user_id")),
        sa.PrimaryKeyConstraint("item_id", "user_id", name=op.f("pk_unblindings")),
    )
    op.create_table(
        "sign_outs",
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("sign_in", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_sign_outs_user_id")),
        sa.PrimaryKeyConstraint("user_id", "sign_in", name=op.f("pk_sign_outs")),
    )
    counted = ["document_id", "status", "is_flagged"]
    listed = ["project_id", "status", "document_id", "position", "revision_id", "is_flagged"]
    for columns, name in (
        (counted, "ix_items_document_id_status_is_flagged_is_standing"),
        (listed, "ix_items_listed"),
    ):
        op.drop_index(op.f("_".join(["ix_items", *columns])), "items")
        op.create_index(op.f(name), "items", [*columns, "is_standing"])
    op.create_index(op.f("ix_jobs_state"), "jobs", ["state"])
    convert(op.get_bind())
    _drop_scope()
    _make_pseudonym_keys()
    # The stored comparisons of trees have not counted the parts without a function.
    _ask_for("compare", "task = 'trees' AND id IN (SELECT project_id FROM version_pairs)")
    # A log from before version 0002 has no summaries.
    _ask_for(
        "summarise",
        "deleted_at IS NULL AND id NOT IN (SELECT project_id FROM summaries) AND EXISTS "
        "(SELECT 1 FROM events WHERE project_id = projects.id AND type IN ('serve', 'open', 'accept'))",
    )


def _ask_for(kind: str, projects: str) -> None:
    op.execute(
        "INSERT INTO jobs "
        "(project_id, kind, params, state, attempts, stage, fraction, message, created_at, updated_at) "
        f"SELECT id, '{kind}', '{{}}', 'queued', 0, '', 0, '', created_at, created_at FROM projects "
        f"WHERE {projects}"
    )


def _drop_scope() -> None:
    """SQLite drops no column of a constraint, so there the table is made anew.

    Its foreign keys are checked at the commit, by when the rows are back in a table of the same name.
    """
    if op.get_bind().dialect.name != "sqlite":
        op.drop_column("models", "scope")
        op.create_unique_constraint(op.f("uq_models_project_id"), "models", ["project_id"])
        return
    old = sa.Table("models", sa.MetaData(), autoload_with=op.get_bind())
    kept = [column for column in old.c if column.name != "scope"]
    op.execute("PRAGMA defer_foreign_keys = ON")
    op.execute(f"CREATE TABLE old_models AS SELECT {', '.join(column.name for column in kept)} FROM models")
    op.drop_table("models")
    op.create_table(
        "models",
        *(sa.Column(column.name, column.type, nullable=column.nullable) for column in kept),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_models_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_models")),
        sa.UniqueConstraint("project_id", name=op.f("uq_models_project_id")),
    )
    op.execute("INSERT INTO models SELECT * FROM old_models")
    op.drop_table("old_models")


def _make_pseudonym_keys() -> None:
    """A project has one from now on. Until now it was made when it was first needed."""
    lacking = (
        "SELECT id FROM projects WHERE parent_id IS NULL AND name != '' "
        "AND id NOT IN (SELECT project_id FROM resources WHERE name = 'pseudonym key')"
    )
    insert = sa.text("INSERT INTO resources (project_id, name, data) VALUES (:id, 'pseudonym key', :data)")
    for project_id in op.get_bind().scalars(sa.text(lacking)).all():
        data = zlib.compress(json.dumps(secrets.token_hex(16)).encode())
        op.get_bind().execute(insert, {"id": project_id, "data": data})


def convert(connection: sa.Connection, project_id: int | None = None) -> None:
    """Mark the work that waits for a correction. The rows of an archive of version 1 need this too."""
    ours = "TRUE" if project_id is None else f"project_id = {project_id:d}"
    withdrawn = "SELECT item_id FROM revisions WHERE kind = 'withdraw'"
    blind = f"SELECT id FROM items WHERE status = 'blind' AND {ours}"
    reserved = (
        "SELECT 1 FROM leases JOIN revisions AS withdrawal ON withdrawal.id = items.revision_id "
        "JOIN revisions AS base ON base.id = withdrawal.base_id WHERE leases.item_id = items.id "
        "AND withdrawal.kind = 'withdraw' AND leases.user_id = base.user_id "
        "AND withdrawal.user_id != base.user_id"
    )
    for statement in (
        "UPDATE items SET status = 'returned' WHERE status IN ('open', 'skipped') "
        f"AND original_id IN ({blind}) AND id IN ({withdrawn})",
        f"UPDATE items SET status = 'returned' WHERE status = 'open' AND {ours} AND EXISTS ({reserved})",
        # A sentence that has once had all its versions has shown them to everybody.
        f"UPDATE items SET was_seen = TRUE WHERE id IN ({blind}) AND wanted <= "
        "(SELECT count(revision_id) FROM items AS version WHERE version.original_id = items.id)",
        "UPDATE revisions SET is_informed = TRUE WHERE id >= (SELECT max(id) FROM revisions AS later "
        "WHERE later.item_id = revisions.item_id AND later.kind = 'withdraw') AND item_id IN "
        f"(SELECT id FROM items WHERE original_id IN ({blind} AND was_seen))",
    ):
        connection.execute(sa.text(statement))
