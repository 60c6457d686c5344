"""The page that tells administrators how the server is doing."""

from flask import render_template
from flask.typing import ResponseReturnValue

from treegloss.server.platform import status
from treegloss.server.platform.backups import Backups
from treegloss.server.platform.cache import Cache
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.permissions import Permission
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import Pages, go_to

pages = Pages("platform")


@pages.get("/status", Permission.ADMINISTER)
def show_status(backups: Backups, runner: Runner, cache: Cache, user: User) -> str:
    return render_template("platform/status.html", status=status.report(backups, runner, cache, user))


@pages.get("/status/now", Permission.ADMINISTER)
def refresh_status(backups: Backups, runner: Runner, cache: Cache, user: User) -> str:
    return render_template("platform/status_now.html", status=status.report(backups, runner, cache, user))


@pages.post("/status/backups", Permission.ADMINISTER)
def back_up(runner: Runner, user: User) -> ResponseReturnValue:
    status.back_up(runner, user)
    return go_to("platform.show_status", "The backup has been asked for. It appears below when it is done.")
