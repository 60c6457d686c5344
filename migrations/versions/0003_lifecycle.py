"""Accepted analyses that stand during further work, unblinding, and ended sign-ins.

Every new column is optional, and null means what was true before it existed. So archives of version 1 need no
conversion.
"""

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
    # The stored comparisons of trees have not counted the parts without a function.
    op.execute(
        "INSERT INTO jobs "
        "(project_id, kind, params, state, attempts, stage, fraction, message, created_at, updated_at) "
        "SELECT id, 'compare', '{}', 'queued', 0, '', 0, '', created_at, created_at FROM projects "
        "WHERE task = 'trees' AND id IN (SELECT project_id FROM version_pairs)"
    )
