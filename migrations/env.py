"""Runs on the connection, and in the transaction, that ``migration.upgrade`` hands over."""

from alembic import context

from treegloss.server.platform.tables import Base

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
context.run_migrations()
