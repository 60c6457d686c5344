"""The lexicon's entries. A job makes them from each glossing project's sentences and its word list."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("is_present", sa.Boolean(), nullable=False),
        sa.Column("sort_key", sa.LargeBinary(), nullable=False),
        sa.Column("tags", sa.Text(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.Column("written", sa.LargeBinary(), nullable=True),
        sa.Column("imported", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_entries_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entries")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_entries_project_id_is_present_sort_key"), "entries", ["project_id", "is_present", "sort_key"]
    )
    op.create_table(
        "usages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=True),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_usages_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_usages")),
        sa.UniqueConstraint("project_id", "digest", name=op.f("uq_usages_project_id_digest")),
    )
    op.create_index(op.f("ix_usages_entry_id_uses"), "usages", ["entry_id", "uses"])
    op.create_index(op.f("ix_usages_project_id_key"), "usages", ["project_id", "key"])
    op.create_table(
        "entry_edits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("job_id", sa.Integer(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("before", sa.LargeBinary(), nullable=True),
        sa.Column("after", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_entry_edits_entry_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_entry_edits_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entry_edits")),
    )
    op.create_index(op.f("ix_entry_edits_entry_id"), "entry_edits", ["entry_id"])
    op.create_index(op.f("ix_entry_edits_job_id"), "entry_edits", ["job_id"])
    op.create_table(
        "entry_forms",
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_entry_forms_entry_id")),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_entry_forms_project_id")),
        sa.PrimaryKeyConstraint("entry_id", "key", name=op.f("pk_entry_forms")),
    )
    op.create_index(op.f("ix_entry_forms_project_id_key"), "entry_forms", ["project_id", "key"])
    op.create_table(
        "occurrences",
        sa.Column("usage_id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["usage_id"], ["usages.id"], name=op.f("fk_occurrences_usage_id")),
        sa.PrimaryKeyConstraint("usage_id", "revision_id", name=op.f("pk_occurrences")),
    )
    op.create_index(op.f("ix_occurrences_revision_id"), "occurrences", ["revision_id"])
    op.execute(
        "INSERT INTO jobs "
        "(project_id, kind, params, state, attempts, stage, fraction, message, created_at, updated_at) "
        "SELECT id, 'lexicon', '{}', 'queued', 0, '', 0, '', created_at, created_at FROM projects "
        "WHERE task = 'glosses' AND parent_id IS NULL"
    )
