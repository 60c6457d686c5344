"""A project's sentences as a file."""

from treegloss.server.transfer import exports


def render(site, access, format, selection="all", **more):
    """A small file as text, how many sentences it has, and what it could not hold."""
    request = exports.Request(format=format, selection=selection, **more)
    with exports.prepared(access, site.models, request) as export:
        return b"".join(export.chunks()).decode(), export.count, export.warnings
