"""The base of every error whose message is meant for the person using Treegloss."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and, where it can, the remedy."""


class Unconfirmed(UserError):
    """An action would take something away. The message asks, and the request can come again with a yes."""

    code = "unconfirmed"


class NotFound(UserError):
    """Something does not exist, or this person must not learn that it does."""

    code = "not_found"
