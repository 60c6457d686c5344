"""The requests of one web process take turns."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support import wait_for

from treegloss.server.platform.web.scheduler import Scheduler


def test_requests_go_one_at_a_time_in_order_and_a_save_goes_first():
    scheduler, order = Scheduler(seconds=60), []

    def work(name, head_start):
        ticket = scheduler.take(head_start)
        order.append(name)
        time.sleep(0.01)
        order.append(name)
        scheduler.leave(ticket)

    first = scheduler.take()
    with ThreadPoolExecutor(3) as pool:
        for waiting, request in enumerate([("parse", 0), ("page", 0), ("save", 60)], 1):
            pool.submit(work, *request)
            wait_for(lambda waiting=waiting: len(scheduler._line) == waiting)
        assert not order
        scheduler.leave(first)
    assert order == ["save", "save", "parse", "parse", "page", "page"]


def test_a_slow_request_loses_its_turn_and_cannot_give_away_that_of_the_next():
    scheduler, has_begun = Scheduler(seconds=0.01), threading.Event()
    slow = scheduler.take()
    scheduler._seconds = 60
    second = scheduler.take()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: (scheduler.take(), has_begun.set()))
        scheduler.leave(slow)
        assert not has_begun.wait(0.1)
        scheduler.leave(second)
        assert has_begun.wait(10)
