"""What every feature builds on: the database, permissions, the log's writer, jobs and backups."""

from treegloss.server.platform.cache import Cache
from treegloss.server.platform.database import Database
from treegloss.server.platform.database.columns import now, unindexed
from treegloss.server.platform.hooks import Policy, Signal
from treegloss.server.platform.permissions import OPERATOR, Access, Actor, Permission
from treegloss.server.platform.tables import Json

__all__ = [
    "OPERATOR",
    "Access",
    "Actor",
    "Cache",
    "Database",
    "Json",
    "Permission",
    "Policy",
    "Signal",
    "now",
    "unindexed",
]
