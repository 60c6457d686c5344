"""The server's log: a JSON object a line, on standard error.

A request is named by its route and ids, never by its address, which may hold a sign-in link or a search.
"""

import logging
import re
import sys
import time
from typing import Any

from flask import Flask, Response, g, request
from pythonjsonlogger.json import JsonFormatter

log = logging.getLogger("treegloss.requests")

SLOW_SECONDS = 1


def configure(level: str) -> None:
    """Send the log to standard error: as JSON, or on a terminal as plain lines."""
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
    handler.setFormatter(
        logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
        if sys.stderr.isatty()
        else JsonFormatter(
            "%(levelname)s %(name)s %(process)d %(message)s", rename_fields=names, timestamp="time"
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("treegloss").setLevel(level.upper())
    logging.getLogger("gunicorn.error").addFilter(_without_request)
    logging.captureWarnings(True)


def _without_request(record: logging.LogRecord) -> bool:
    """gunicorn quotes the address or the header of a request that it cannot serve."""
    if found := re.match(r"Error handling request|Invalid request from ip=\S*(?=:)", record.getMessage()):
        record.msg, record.args = found[0], ()
    return True


def install(app: Flask) -> None:
    def log_exception(exc_info: Any) -> None:
        log.error("%(method)s %(route)s failed", _request(), exc_info=exc_info, extra=_request())

    app.log_exception = log_exception  # type: ignore[method-assign]

    @app.before_request
    def begin() -> None:
        g.began = time.monotonic()

    @app.after_request
    def end(response: Response) -> Response:
        seconds = time.monotonic() - g.get("began", time.monotonic())
        level = logging.INFO if response.status_code >= 400 or seconds > SLOW_SECONDS else logging.DEBUG
        if log.isEnabledFor(level):
            fields = _request() | {"status": response.status_code, "ms": round(1000 * seconds)}
            log.log(level, "%(method)s %(route)s: %(status)s in %(ms)s ms", fields, extra=fields)
        return response


def _request() -> dict[str, Any]:
    ids = {name: value for name, value in (request.view_args or {}).items() if isinstance(value, int)}
    return ids | {
        "method": request.method,
        "route": request.url_rule.rule if request.url_rule else "(no route)",
        "user_id": getattr(g.get("_login_user"), "id", None),
        "address": request.remote_addr,
    }
