"""How each word is analysed, for the lexicon's inconsistencies. The lexicon's job fills the table."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "word_analyses",
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("cut", sa.Text(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_word_analyses_project_id")),
        sa.PrimaryKeyConstraint("revision_id", "number", name=op.f("pk_word_analyses")),
    )
    op.create_index(
        op.f("ix_word_analyses_project_id_word_cut_labels"),
        "word_analyses",
        ["project_id", "word", "cut", "labels"],
    )
    op.execute(
        "INSERT INTO jobs "
        "(project_id, kind, params, state, attempts, stage, fraction, message, created_at, updated_at) "
        "SELECT id, 'lexicon', '{}', 'queued', 0, '', 0, '', created_at, created_at FROM projects "
        "WHERE task = 'glosses' AND parent_id IS NULL "
        "AND id NOT IN (SELECT project_id FROM jobs WHERE kind = 'lexicon' AND state = 'queued')"
    )
