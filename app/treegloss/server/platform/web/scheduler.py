"""The request scheduler: a web process runs one request at a time, and starts the next beside a slow one.

Threads share one interpreter, so requests that run together all end later. Worse, every row that a writer
reads hands the interpreter to a parse, while the writers of all processes wait for it to finish.
"""

import heapq
import threading
from time import monotonic

from flask import Flask, g, request

from treegloss.server.platform.web.throttle import FREE

SECONDS = 0.05
"""A request that has run for this long goes on, and the next one starts beside it."""
HEAD_START = 0.05
"""A save goes before requests that came up to this many seconds earlier."""
_SMALL_BODY = 2**18

Ticket = tuple[float, int]
"""A place in the line, and a thread."""


class Scheduler:
    def __init__(self, seconds: float = SECONDS) -> None:
        self._seconds, self._changed = seconds, threading.Condition()
        self._line: list[Ticket] = []
        self._holder: Ticket | None = None
        self._until = 0.0

    def take(self, head_start: float = 0) -> Ticket:
        ticket = monotonic() - head_start, threading.get_ident()
        with self._changed:
            heapq.heappush(self._line, ticket)
            while (left := self._until - monotonic()) > 0 or self._line[0] != ticket:
                self._changed.wait(left if self._line[0] == ticket else None)
            self._holder, self._until = heapq.heappop(self._line), monotonic() + self._seconds
            self._changed.notify_all()
        return ticket

    def leave(self, ticket: Ticket) -> None:
        with self._changed:
            if self._holder == ticket:
                self._holder, self._until = None, 0.0
                self._changed.notify_all()


def install(app: Flask) -> None:
    scheduler = Scheduler()

    @app.before_request
    def take() -> None:
        if request.endpoint in FREE:
            return
        if request.is_json and 0 < (request.content_length or 0) <= _SMALL_BODY:
            request.get_data()  # Nobody should wait for somebody else's slow connection.
        is_save = getattr(app.view_functions.get(request.endpoint or ""), "is_save", False)
        g.ticket = scheduler.take(HEAD_START if is_save else 0)

    @app.teardown_request
    def leave(error: BaseException | None) -> None:
        if ticket := g.pop("ticket", None):
            scheduler.leave(ticket)
