"""Restricting texts, and what readers and the outputs for people to read then have."""

import io
import re
import zipfile

from tests.support import teams
from tests.support.editor import Editor

from treegloss.formats.table import PRINTED


def as_reader(site, client, project, name="out"):
    teams.give_role(site, project, name, "reader")
    return Editor(client(name), project)


def restrict(manager, item_id, restricted=True):
    manager.call("PUT", f"/texts/{item_id}/restriction", {"restricted": restricted}, 204)


def shelf(reader):
    """By title, the lines of each text that a reader finds."""
    found = {text["title"]: text["id"] for text in reader.get("/read/texts")["texts"]}
    return {
        t: [one["line"] for one in reader.get(f"/read/texts/{id}")["sentences"]] for t, id in found.items()
    }


def printed(kind):
    return [format.name for format in PRINTED if format.kind == kind]


def unpacked(data):
    """All that a file says, in lower case, with the names and contents of those packed in it."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data.decode(errors="replace").lower()
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        return " ".join(f"{name.lower()} {unpacked(packed.read(name))}" for name in packed.namelist())


def secrets(text):
    """The planted words, each of which begins with zq."""
    return set(re.findall(r"\bzq[a-z]+", text.lower()))


def output(site, manager, path="/exports", **request):
    """The finished job of a file, and all that the file says."""
    url = manager.call("POST", path, request)["url"]
    site.jobs.drain(("quick",))
    job = manager.client.get(url).json
    return job, unpacked(manager.client.get(job["download"]).data) if job.get("download") else ""
