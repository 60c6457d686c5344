"""The routes of discussion, and how questions follow the members."""

from treegloss.server.accounts import accounts
from treegloss.server.discussion import comments
from treegloss.server.platform.features import register
from treegloss.server.projects import members

register(__name__)
accounts.activation_changed.subscribe(comments.redeliver)
members.role_changed.subscribe(comments.after_role_change)
