"""The routes, jobs and chores of files, and what of them goes with an erased person."""

from treegloss.server.activity import erasure
from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import Kind, Page, register
from treegloss.server.transfer import outputs, uploads

register(
    __name__,
    routes=("api", "pages", "archive.api"),
    jobs={
        "import": Kind("imports:run"),
        "export": Kind("exports:run"),
        "analysis": Kind("exports:run", "long", title="Export with guesses"),
        "archive": Kind("archive.packing:run"),
        "unarchive": Kind("archive.unpacking:run"),
    },
    chores=["uploads:remove_old", "updates.staging:remove_left_over"],
    menu=[
        Page("Data", 2, "Upload", "transfer.upload"),
        Page("Data", 3, "Download", "transfer.download"),
        Page("Data", 5, "Archive", "transfer.archive"),
    ],
)
add_kind(
    "update",
    f"{__package__}.updates.change:Update",
    Link("Update from a file", "transfer.upload", {"purpose": "update"}),
)
erasure.starting.subscribe(lambda db, cache, user: uploads.remove_unimported(db))
# Any project's archive can hold the name, if only as that of a former member.
erasure.ending.subscribe(outputs.remove)
