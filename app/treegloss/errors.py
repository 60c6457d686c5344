"""The base of every error whose message is meant for the person using Treegloss."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and, where it can, the remedy."""
