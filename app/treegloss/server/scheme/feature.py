"""The routes and jobs of a treebank's scheme."""

from treegloss.server.platform.features import Kind, Page, register

register(
    __name__,
    jobs={"rename": Kind("renames:run")},
    menu=[Page("Scheme", 1, "Scheme", "scheme.index", task="trees")],
)
