"""Accepted analyses that stand during further work, unblinding, and ended sign-ins."""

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
    convert(op.get_bind())
    # The stored comparisons of trees have not counted the parts without a function.
    op.execute(
        "INSERT INTO jobs "
        "(project_id, kind, params, state, attempts, stage, fraction, message, created_at, updated_at) "
        "SELECT id, 'compare', '{}', 'queued', 0, '', 0, '', created_at, created_at FROM projects "
        "WHERE task = 'trees' AND id IN (SELECT project_id FROM version_pairs)"
    )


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
