"""Each project's tiers, which are at first the fields that its sentences have.

They are named by the running release, as those of an old archive are. So ``tiers_in`` must go on reading the
analyses of 0004, and a later migration of the declarations must pass over those that have its form already.
"""

import json
import zlib

import sqlalchemy as sa
from alembic import op
from pydantic_core import from_json

from treegloss.tiers.naming import joined
from treegloss.tiers.stored import tiers_in

revision = "0005"
down_revision = "0004"

_ANALYSES = sa.text(
    "SELECT coalesce(revisions.analysis, items.source) FROM items "
    "LEFT JOIN revisions ON revisions.id = items.revision_id "
    "WHERE items.project_id = :id AND items.status != 'replaced' ORDER BY items.position"
)
_DECLARE = sa.text("UPDATE projects SET tiers = :tiers WHERE id = :id OR (parent_id = :id AND task = :task)")


def upgrade() -> None:
    op.add_column("projects", sa.Column("tiers", sa.LargeBinary(), nullable=True))
    connection = op.get_bind()
    for id, task in connection.execute(
        sa.text("SELECT id, task FROM projects WHERE parent_id IS NULL")
    ).all():
        stored = connection.scalars(_ANALYSES, {"id": id}, execution_options={"yield_per": 1000})
        tiers = joined((), tiers_in(from_json(zlib.decompress(one)) for one in stored))
        data = json.dumps({"declared": [tier._asdict() for tier in tiers]})
        connection.execute(_DECLARE, {"id": id, "task": task, "tiers": zlib.compress(data.encode())})
    # The stored comparisons of versions have not counted tiers.
    op.execute(
        "INSERT INTO jobs "
        "(project_id, kind, params, state, attempts, stage, fraction, message, created_at, updated_at) "
        "SELECT id, 'compare', '{}', 'queued', 0, '', 0, '', created_at, created_at FROM projects "
        "WHERE id IN (SELECT project_id FROM version_pairs) AND NOT EXISTS "
        "(SELECT 1 FROM jobs WHERE project_id = projects.id AND kind = 'compare' AND state = 'queued')"
    )
