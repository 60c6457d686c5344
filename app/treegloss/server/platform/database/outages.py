"""Failures of the disk or the database, which pass without anybody's work being at fault."""

import errno

from sqlalchemy import exc

FULL = "The server's disk is full, so nothing can be saved until an administrator makes room."
AWAY = "The server cannot use its database at the moment. Try again shortly."

_SQLITE = (
    "SQLITE_BUSY",
    "SQLITE_LOCKED",
    "SQLITE_IOERR",
    "SQLITE_CANTOPEN",
    "SQLITE_PROTOCOL",
    "SQLITE_READONLY",
)


def describe(error: BaseException) -> str | None:
    """What to tell people, or None if this is no such failure."""
    if isinstance(error, TimeoutError | exc.TimeoutError):
        return AWAY
    if isinstance(error, OSError):
        return FULL if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else None
    if isinstance(error, exc.OperationalError | exc.InterfaceError):
        if name := getattr(error.orig, "sqlite_errorname", None):
            return FULL if name == "SQLITE_FULL" else AWAY if name.startswith(_SQLITE) else None
        return FULL if getattr(error.orig, "sqlstate", None) == "53100" else AWAY
    return AWAY if isinstance(error, exc.DBAPIError) and error.connection_invalidated else None
