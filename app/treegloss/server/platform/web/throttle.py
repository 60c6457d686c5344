"""Keeping one account, or one address, from taking a web process for itself."""

import threading
import time
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from flask import Flask, Response, g, request
from flask_login import current_user

from treegloss.errors import UserError

AT_ONCE, WAITING = 4, 20
"""One account's requests run this many at a time, and this many more wait their turn."""
_FREE = ("static", "platform_api.check_health")


class TooMany(UserError):
    code = "rate_limited"


class Turns:
    """Each sender's requests. One is present while it has a thread, and running while it may compute."""

    def __init__(self, requests_a_minute: int) -> None:
        self._rate, self._minute, self._arrived = requests_a_minute, 0.0, Counter[str]()
        self._present, self._running, self._changed = Counter[str](), Counter[str](), threading.Condition()

    def arrive(self, who: str) -> None:
        with self._changed:
            if time.monotonic() - self._minute > 60:
                self._minute, self._arrived = time.monotonic(), Counter()
            self._arrived[who] += 1
            if self._arrived[who] > self._rate:
                raise TooMany(f"That is more than {self._rate:,} requests a minute. Wait a minute.")
            if self._present[who] >= AT_ONCE + WAITING:
                raise TooMany(
                    f"That is more than {AT_ONCE + WAITING} requests at once. Wait for some to end."
                )
            self._present[who] += 1

    def start(self, who: str) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._running[who] < AT_ONCE)
            self._running[who] += 1

    def stop(self, who: str) -> None:
        with self._changed:
            self._running[who] -= 1
            self._changed.notify_all()

    def leave(self, who: str) -> None:
        with self._changed:
            self._present[who] -= 1
            if not self._present[who]:
                del self._present[who], self._running[who]

    def streamed(self, who: str, content: Iterable[Any]) -> Iterator[Any]:
        """A download outlasts its view. It takes a turn for each chunk, so a slow one blocks no save."""

        def chunks() -> Iterator[Any]:
            source = iter(content)
            try:
                while True:
                    self.start(who)
                    try:
                        chunk = next(source, None)
                    finally:
                        self.stop(who)
                    if chunk is None:
                        return
                    yield chunk
            finally:
                leave()

        made = chunks()
        leave = weakref.finalize(made, self.leave, who)  # Also if it is never begun, as after HEAD.
        return made


def install(app: Flask, requests_a_minute: int) -> None:
    turns = Turns(requests_a_minute)

    @app.before_request
    def enter() -> None:
        if request.endpoint in _FREE:
            return
        who = f"user {current_user.id}" if current_user.is_authenticated else f"address {request.remote_addr}"
        turns.arrive(who)
        turns.start(who)
        g.turn = who

    @app.after_request
    def follow(response: Response) -> Response:
        if response.is_streamed and not response.direct_passthrough and (who := g.pop("turn", None)):
            turns.stop(who)
            response.response = turns.streamed(who, response.response)
        return response

    @app.teardown_request
    def leave(error: BaseException | None) -> None:
        if who := g.pop("turn", None):
            turns.stop(who)
            turns.leave(who)
