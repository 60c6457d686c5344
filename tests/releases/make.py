"""Keep a database of this release, which later ones must open: python -m tests.releases.make"""

import lzma
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import PASSWORD, seed_trees, sites, teams
from tests.support.editor import Editor, phrase
from tests.support.glosses import demo_seed, glossed

from treegloss.server.app import create_app
from treegloss.server.platform.database import copying, migration
from treegloss.server.site import Site


def editor(app, name, project):
    client = app.test_client()
    client.environ_base["HTTP_X_CSRFTOKEN"] = client.get("/api/session").json["csrf"]
    client.post("/api/session", json={"name": name, "password": PASSWORD})
    return Editor(client, project)


def fill(site):
    """Both kinds of project, each with accepted, corrected, skipped and drafted sentences."""
    sites.add_users(site)
    app, texts = create_app(site), [f"word{n} other" for n in range(8)]
    projects = {
        sites.make_project(site, seed_trees(8), texts, name="Trees"): lambda words, label: phrase(
            words, label
        ),
        sites.make_glossing(site, demo_seed(8), texts, name="Glosses"): lambda words, label: glossed(
            " ".join(words), f"{label} {label}"
        ),
    }
    for project, analysis in projects.items():
        ann, bob = editor(app, "ann", project), editor(app, "bob", project)
        first = ann.next()
        opened = {"id": f"open-{project}", "type": "open", "time": 1e12, "item": first["id"]}
        ann.act("comments", first, text="A comment", events=[opened])
        second = ann.accept(first, analysis(first["words"], "A"))["item"]
        third = ann.act("skip", second, reason="Too hard")["item"]
        ann.act("flag", third, text="A doubt", flagged=True)
        ann.draft(third, {"unfinished": True})
        bob.accept(bob.open(first), analysis(first["words"], "B"), next=False)
        meg = editor(app, "meg", project)
        meg.call("POST", "/releases", {"name": "1.0", "notes": "The first"})
        share(site, project, bob, meg, analysis)
    site.jobs.drain(("quick",))


def share(site, project, bob, meg, analysis):
    """A batch with one sentence in review and one that is blind."""
    users = [teams.user_id(site, name) for name in ("bob", "meg")]
    meg.call("POST", "/batches", {"name": "Pair", "users": users, "size": 3, "share": 100})
    for person in (bob, bob, meg):
        item = person.next()
        person.accept(item, analysis(item["words"], "C"), next=False)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        site = Site.open(Path(folder))
        fill(site)
        kept = Path(__file__).with_name(f"{migration.known()[-1]}.sqlite.xz")
        copying.save(site.db, whole := Path(folder, "whole"), whole=True)
        kept.write_bytes(lzma.compress(whole.read_bytes()))
