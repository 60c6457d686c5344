"""The platform's own routes and chores."""

from treegloss.server.platform.features import Page, register

register(
    __name__,
    chores=["database.blobs:remove_orphans", "database:shrink", "backups:make_daily"],
    menu=[Page("Status", 1, "Status", "platform.show_status")],
)
