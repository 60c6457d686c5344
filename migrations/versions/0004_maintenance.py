"""Previews of changes, and releases. Every model update is learned in full."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.drop_column("lessons", "is_brief")
    op.create_table(
        "previews",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("newest", sa.Integer(), nullable=False),
        sa.Column("last_item", sa.Integer(), nullable=False),
        sa.Column("cursor", sa.Integer(), nullable=False),
        sa.Column("fraction", sa.Double(), nullable=False),
        sa.Column("is_complete", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("with_hidden", sa.Boolean(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_previews_project_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_previews_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_previews")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_previews_project_id"), "previews", ["project_id"])
    op.create_table(
        "proposals",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("preview_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=True),
        sa.Column("sentence_id", sa.Integer(), nullable=True),
        sa.Column("base_id", sa.Integer(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("is_hidden", sa.Boolean(), nullable=False),
        sa.Column("can_tick", sa.Boolean(), nullable=False),
        sa.Column("is_ticked", sa.Boolean(), nullable=False),
        sa.Column("places", sa.JSON(), nullable=False),
        sa.Column("spared", sa.JSON(), nullable=False),
        sa.Column("text", sa.JSON(), nullable=True),
        sa.Column("extra", sa.JSON(), nullable=False),
        sa.Column("analysis", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["preview_id"], ["previews.id"], name=op.f("fk_proposals_preview_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_proposals")),
    )
    op.create_index(op.f("ix_proposals_item_id"), "proposals", ["item_id"])
    op.create_index(
        op.f("ix_proposals_preview_id_is_hidden_verdict"), "proposals", ["preview_id", "is_hidden", "verdict"]
    )
    op.create_index(op.f("ix_proposals_preview_id_sentence_id"), "proposals", ["preview_id", "sentence_id"])
    op.create_table(
        "former_drafts",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("saved_at", sa.DateTime(), nullable=False),
        sa.Column("before", sa.LargeBinary(), nullable=False),
        sa.Column("after", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("fk_former_drafts_job_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_former_drafts_user_id")),
        sa.PrimaryKeyConstraint("job_id", "item_id", "user_id", name=op.f("pk_former_drafts")),
    )
    op.create_index(op.f("ix_former_drafts_item_id"), "former_drafts", ["item_id"])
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
