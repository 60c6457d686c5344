"""Releases, and what the further parts of a split sentence came from."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("items", sa.Column("first_part_id", sa.Integer(), nullable=True))
    _create(
        "releases",
        {"project_id": "projects"},
        *_required(sa.Text, "name", "notes", "state"),
        *_required(sa.Boolean, "has_seed"),
        *_required(sa.Double, "dev", "test"),
        *_required(sa.JSON, "counts", "differences", "omissions", "writing_systems"),
        *_required(sa.LargeBinary, "labels"),
        *_required(sa.DateTime, "created_at"),
        *_optional(sa.Integer, "job_id", "previous_id"),
        *_optional(sa.DateTime, "amended_at", "deleted_at"),
        sqlite_autoincrement=True,
    )
    _create(
        "release_documents",
        {"release_id": "releases", "source_id?": "documents"},
        *_required(sa.Text, "name", "format"),
        *_required(sa.Integer, "size"),
        *_required(sa.JSON, "counts"),
        *_required(sa.LargeBinary, "header", "paragraphs"),
    )
    _create(
        "release_analyses",
        {"project_id": "projects", "sentence_id?": "items", "user_id?": "users"},
        *_required(sa.Text, "wording"),
        *_required(sa.LargeBinary, "analysis"),
    )
    _create(
        "release_sentences",
        {"document_id": "release_documents", "analysis_id": "release_analyses"},
        *_required(sa.Text, "name", "split"),
    )
    _create(
        "release_differences",
        {"release_id": "releases", "before_id?": "release_analyses", "after_id?": "release_analyses"},
        *_required(sa.Text, "kind", "document", "name", "split"),
        *_optional(sa.Text, "old_name", "old_split"),
    )
    _create(
        "placements",
        {"release_id": "releases", "sentence_id?": "items"},
        *_required(sa.Text, "wording", "split"),
    )


def _required(type: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, type(), nullable=False) for name in names]


def _optional(type: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, type(), nullable=True) for name in names]


def _create(
    table: str, links: dict[str, str], *columns: sa.Column, sqlite_autoincrement: bool = False
) -> None:
    """A table with an id, and an indexed foreign key for each link. A question mark makes one optional."""
    keys = {link.removesuffix("?"): target for link, target in links.items()}
    op.create_table(
        table,
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=name not in links) for name in keys),
        *columns,
        *(
            sa.ForeignKeyConstraint([name], [f"{target}.id"], name=op.f(f"fk_{table}_{name}"))
            for name, target in keys.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
        sqlite_autoincrement=sqlite_autoincrement,
    )
    for name in keys:
        op.create_index(op.f(f"ix_{table}_{name}"), table, [name])
