"""The requests of one web process take turns."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support import wait_for

from treegloss.web.floor import Floor


def test_requests_go_one_at_a_time_in_order_and_a_save_goes_first():
    floor, order = Floor(seconds=60), []

    def work(name, head_start):
        ticket = floor.take(head_start)
        order.append(name)
        time.sleep(0.01)
        order.append(name)
        floor.leave(ticket)

    first = floor.take()
    with ThreadPoolExecutor(3) as pool:
        for waiting, request in enumerate([("parse", 0), ("page", 0), ("save", 60)], 1):
            pool.submit(work, *request)
            wait_for(lambda waiting=waiting: len(floor._line) == waiting)
        assert not order
        floor.leave(first)
    assert order == ["save", "save", "parse", "parse", "page", "page"]


def test_a_slow_request_loses_the_floor_and_cannot_give_away_that_of_the_next():
    floor, has_begun = Floor(seconds=0.01), threading.Event()
    slow = floor.take()
    floor._seconds = 60
    second = floor.take()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: (floor.take(), has_begun.set()))
        floor.leave(slow)
        assert not has_begun.wait(0.1)
        floor.leave(second)
        assert has_begun.wait(10)
