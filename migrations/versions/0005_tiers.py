"""Each project's tiers."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("projects", sa.Column("tiers", sa.LargeBinary(), nullable=True))
