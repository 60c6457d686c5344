"""A real server and a real browser, for the benchmarks of the workspaces."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright
from tests.support import browsers

NAME, PASSWORD = "typist", "for timing only"
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "treegloss", "serve", "--data", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def serious_violations(page: Page) -> list[str]:
    page.evaluate(AXE.read_text("utf-8"))
    found = page.evaluate("axe.run()")["violations"]
    return [violation["id"] for violation in found if violation["impact"] in ("serious", "critical")]


@contextmanager
def workspace(url: str, project: int) -> Iterator[tuple[Page, list[str]]]:
    """The page, signed in and past the tour, and the errors that appear in its console."""
    with sync_playwright() as playwright:
        browser = browsers.launch(playwright)
        page = browser.new_page(base_url=url, viewport=browsers.VIEWPORT)
        token = {"X-CSRFToken": page.request.get("/api/session").json()["csrf"]}
        page.request.post("/api/session", data={"name": NAME, "password": PASSWORD}, headers=token)
        errors: list[str] = []
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(f"/projects/{project}/annotate")
        page.get_by_role("button", name="Skip the tour").click()
        yield page, errors


def summary(times: list[float]) -> dict[str, float]:
    p50, p95 = np.percentile(times, [50, 95])
    return {"n": len(times), "p50": round(p50, 1), "p95": round(p95, 1), "max": round(max(times), 1)}
