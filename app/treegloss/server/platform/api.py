"""The server's status and backups."""

from sqlalchemy import select

from treegloss.server.platform import status
from treegloss.server.platform.backups import Backups
from treegloss.server.platform.cache import Cache
from treegloss.server.platform.database import Database
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.permissions import Permission
from treegloss.server.platform.tables import Json, User
from treegloss.server.platform.web import PUBLIC, Api

api = Api("platform")


@api.get("/status", Permission.ADMINISTER)
def show_status(backups: Backups, runner: Runner, cache: Cache, user: User) -> Json:
    """Jobs, models, disk and backups."""
    return status.report(backups, runner, cache, user)


@api.post("/backups", Permission.ADMINISTER, status=202)
def back_up(runner: Runner, user: User) -> Json:
    """Start a backup. The status tells when it is done."""
    status.back_up(runner, user)
    return {}


@api.get("/healthz", PUBLIC, prefix="")
def check_health(db: Database) -> Json:
    """Answers 200 when the server is ready and its database can be read."""
    db.rows(select(User.id).limit(1))
    return {"status": "ok"}
