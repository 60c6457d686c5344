"""Participants' attributes and answers, and the time spent waiting. Summaries are made anew by a job."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("study_participants", sa.Column("attributes", sa.JSON(), nullable=True))
    op.add_column("study_participants", sa.Column("answers", sa.JSON(), nullable=True))
    op.add_column("summaries", sa.Column("waiting_seconds", sa.Double(), server_default="0", nullable=False))
    op.execute(
        "INSERT INTO jobs "
        "(project_id, kind, params, state, attempts, stage, fraction, message, created_at, updated_at) "
        "SELECT id, 'summarise', '{}', 'queued', 0, '', 0, '', created_at, created_at FROM projects "
        "WHERE deleted_at IS NULL AND id IN (SELECT project_id FROM summaries) "
        "AND id NOT IN (SELECT project_id FROM jobs WHERE kind = 'summarise' AND state = 'queued')"
    )
