"""The routes and chores of projects."""

from treegloss.server.platform.features import Page, register

register(
    __name__,
    chores=["deletion:purge"],
    menu=[
        Page("Overview", 3, "Guidelines", "projects.show_guidelines"),
        Page("Manage", 1, "Members", "projects.list_members"),
        Page("Manage", 3, "Settings", "projects.settings"),
    ],
)
