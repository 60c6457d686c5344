"""The routes of accounts."""

from treegloss.server.platform.features import Page, register

register(__name__, menu=[Page("Accounts", 1, "Accounts", "accounts.list_accounts")])
