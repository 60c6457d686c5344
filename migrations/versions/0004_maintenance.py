"""Every model update is learned in full."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.drop_column("lessons", "is_brief")
