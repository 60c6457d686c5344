"""A real Chromium."""

import shutil

VIEWPORT = {"width": 1366, "height": 768}
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def launch(playwright):
    """The shell has no windows of its own to draw, and takes a third less processor time."""
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    return playwright.chromium.launch(executable_path=chromium, args=_FLAGS)


def sign_in(context, server, name):
    cookies = server.client(name).cookies
    context.add_cookies([{"name": c.name, "value": c.value, "url": server.url} for c in cookies])
