"""The files from which documents came. Those that are stored already have none."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for table, documents in (("originals", "documents"), ("release_originals", "release_documents")):
        op.create_table(
            table,
            sa.Column("id", sa.Integer(), nullable=False),
            sa.Column("document_id", sa.Integer(), nullable=False),
            sa.Column("blob_id", sa.Text(), nullable=False),
            sa.Column("files", sa.LargeBinary(), nullable=False),
            sa.Column("fingerprint", sa.Text(), nullable=False),
            *[sa.Column("job_id", sa.Integer(), nullable=True)] * (table == "originals"),
            sa.ForeignKeyConstraint(["blob_id"], ["blobs.id"], name=op.f(f"fk_{table}_blob_id")),
            sa.ForeignKeyConstraint(
                ["document_id"], [f"{documents}.id"], name=op.f(f"fk_{table}_document_id")
            ),
            sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
        )
        op.create_index(op.f(f"ix_{table}_document_id"), table, ["document_id"])
