"""The server's status and backups."""

from treegloss.server.platform import status
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.backups import Backups
from treegloss.server.platform.cache import Cache
from treegloss.server.platform.database import Database
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.permissions import Permission
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import PUBLIC, Api
from treegloss.server.platform.web.schemas import Started

api = Api("platform")


class Health(Answer):
    status: str


@api.get("/status", Permission.ADMINISTER)
def show_status(backups: Backups, runner: Runner, cache: Cache, user: User) -> status.ServerStatus:
    """Jobs, models, disk and backups."""
    return status.report(backups, runner, cache, user)


@api.post("/backups", Permission.ADMINISTER, status=202)
def back_up(runner: Runner, user: User) -> Started:
    """Start a backup. The status tells when it is done."""
    status.back_up(runner, user)
    return Started()


@api.get("/healthz", PUBLIC, prefix="")
def check_health(db: Database) -> Health:
    """Answers 200 when the server is ready, and 503 if its database is away, or saves or jobs are stuck."""
    if problems := status.stuck(db):
        raise status.Stuck(" ".join(problems))
    return Health(status="ok")
