"""The routes and jobs of activity, and how summaries follow the log."""

from treegloss.server.activity import pseudonyms, summaries
from treegloss.server.platform import Permission, events
from treegloss.server.platform.features import Kind, Page, register
from treegloss.server.projects import projects

register(
    __name__,
    jobs={"summarise": Kind("summaries:rebuild", routine=True)},
    menu=[
        Page("Projects", 1, "Projects", "activity.list_projects", ("projects.new",)),
        Page("Overview", 1, "Overview", "activity.overview", needs=Permission.VIEW),
        Page("Overview", 2, "Dashboard", "activity.show_dashboard"),
        Page("Overview", 5, "My record", "activity.own_record", ("activity.show_replay",)),
        Page("Research", 3, "Log", "activity.show_log", ("activity.show_replay",)),
    ],
)
events.recorded.subscribe(summaries.touch)
projects.created.subscribe(pseudonyms.make_key)
