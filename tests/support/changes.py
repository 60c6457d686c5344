"""Previewing, ticking, applying and undoing changes, through the API."""

import re

from tests.support.editor import Editor


class Changer(Editor):
    """A manager. Jobs run when a method needs their result, and no model is trained meanwhile."""

    def __init__(self, site, client, project_id):
        super().__init__(client, project_id)
        self.site, self.url = site, f"/projects/{project_id}"

    def led_to(self, response):
        """The preview that a page's answer leads to."""
        assert response.location, response.text
        return self.preview(int(re.search(r"/previews/(\d+)", response.location)[1]))

    def rename(self, old, new, part="categories"):
        form = {"part": part, "old": old, "new": new}
        return self.led_to(self.client.post(f"{self.url}/scheme/rename", data=form))

    def reanalyse(self, **change):
        query = change | {"preview": "yes"}
        return self.led_to(self.client.get(f"{self.url}/lexicon/reanalyse", query_string=query))

    def rewrite(self, rules):
        return self.preview(self.call("POST", "/rewriting/previews", {"rules": rules})["id"])

    def preview(self, id, query=""):
        self.site.jobs.drain(("quick",), ("preview",))
        return self.get(f"/changes/previews/{id}{query}")

    def page(self, preview):
        response = self.client.get(f"{self.url}/changes/previews/{preview['id']}")
        assert response.status_code == 200
        return response.text

    def tick(self, preview, status=200, **ticking):
        return self.call("PATCH", f"/changes/previews/{preview['id']}", ticking, status)

    def apply(self, preview):
        return self.finished(self.call("POST", f"/changes/previews/{preview['id']}/apply"))

    def undo(self, change):
        return self.finished(self.call("POST", f"/changes/{change['id']}/undo"))

    def finished(self, change):
        self.site.jobs.run(change["id"])
        change = self.get(f"/changes/{change['id']}")
        assert change["state"] == "done", change
        return change


def keys(preview):
    return [tick["key"] for proposal in preview["proposals"] for tick in proposal["ticks"]]
