"""A dispatcher with short limits, and with jobs that last until a file appears: python -m ... FOLDER"""

import os
import sys
from datetime import timedelta
from pathlib import Path

from tests.support import wait_for

from treegloss.server.platform import jobs
from treegloss.server.platform.features import KINDS, Kind
from treegloss.server.platform.tables import Job

HELD = {
    "held": Kind(f"{__spec__.name}:hold"),
    "held training": Kind(f"{__spec__.name}:hold", turn="training"),
    "held too long": Kind(f"{__spec__.name}:hold", "long"),
}


def hold(job: Job):
    """Writes the id of its process into one file, and ends when there is another."""
    with Path(job.params["began"]).open("a") as file:
        print(os.getpid(), file=file)
    wait_for(Path(job.params["ends"]).exists, 120)


if __name__ == "__main__":
    KINDS.update(HELD)
    jobs.HEARTBEAT, jobs.SILENCE = timedelta(seconds=0.3), timedelta(seconds=float(sys.argv[2]))
    jobs.LANES["long"] = jobs.LANES["long"]._replace(limit=timedelta(seconds=0.1))
    from treegloss.server.platform.jobs.dispatcher import Dispatcher
    from treegloss.server.site import Site

    site = Site(Path(sys.argv[1]))
    Dispatcher(site.db, site.jobs, lambda lane: None).run()
