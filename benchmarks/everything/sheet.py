"""The times, and which of them are too long."""

import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median
from typing import Any, NamedTuple

from benchmarks.everything.corpus import Corpus

PATIENCE = 1.0
"""Seconds that a person may be kept waiting with no sign of progress."""
SLACK = 1.5
"""A job may grow this much faster than its input, for caches that no longer fit and for noise."""


class Feature(NamedTuple):
    kind: str
    interface: str
    name: str
    is_job: bool


class Timer:
    def __init__(self, note: Callable[[str, bool, float], None]) -> None:
        self._note = note
        self._job = ""

    @contextmanager
    def job(self, name: str) -> Iterator[None]:
        """Work on a whole file or project, which shows its progress."""
        start, self._job = time.perf_counter(), name
        yield
        self._job = ""
        self._note(name, True, time.perf_counter() - start)

    @contextmanager
    def meanwhile(self, name: str, function: Callable[[], Any]) -> Iterator[None]:
        """Somebody else does this again and again. Of each job, their longest wait counts."""
        stop, longest = threading.Event(), defaultdict[str, float](float)

        def repeat() -> None:
            while not stop.wait(0.2):
                start, job = time.perf_counter(), self._job
                function()
                longest[job] = max(longest[job], time.perf_counter() - start)

        with ThreadPoolExecutor(1) as pool:
            repeating = pool.submit(repeat)
            try:
                yield
            finally:
                stop.set()
        repeating.result()
        for job, seconds in longest.items():
            if job:
                self._note(f"{name} during: {job}"[:60], False, seconds)

    def once(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Something that a person waits for."""
        return self.each(name, lambda _: function(*arguments), [None])[0]

    def each(self, name: str, function: Callable[[Any], Any], inputs: Iterable[Any]) -> list[Any]:
        """The same several times, of which the median counts."""
        results, times = [], []
        for one in inputs:
            start = time.perf_counter()
            results.append(function(one))
            times.append(time.perf_counter() - start)
        self._note(name, False, median(times))
        return results


class Sheet:
    def __init__(self) -> None:
        self.times: dict[Feature, dict[int, float]] = defaultdict(dict)

    def timer(self, corpus: Corpus, interface: str) -> Timer:
        def note(name: str, is_job: bool, seconds: float) -> None:
            times = self.times[Feature(corpus.kind, interface, name, is_job)]
            times[corpus.size] = max(seconds, times.get(corpus.size, 0))
            print(f"{corpus.size:,} {corpus.kind}, {interface}: {name}: {seconds:.3f} s", file=sys.stderr)

        return Timer(note)

    def show(self) -> None:
        sizes = sorted({size for times in self.times.values() for size in times})
        print(f"{'Seconds':82}", *(f"{size:8,}" for size in sizes))
        for (kind, interface, name, is_job), times in self.times.items():
            cells = (f"{times[size]:8.3f}" if size in times else " " * 8 for size in sizes)
            print(f"{kind:8}{interface:8}{'job' if is_job else '':4}{name:62}", *cells)

    def faults(self) -> list[str]:
        found = []
        for (kind, interface, name, is_job), times in self.times.items():
            *smaller, (size, seconds) = sorted(times.items())
            if not is_job and (longest := max(times.values())) > PATIENCE:
                found.append(f"{kind}, {interface}: {name} keeps a person waiting for {longest:.1f} s")
            if is_job and smaller and seconds > PATIENCE:
                growth, allowed = seconds / smaller[-1][1], size / smaller[-1][0]
                if growth > SLACK * allowed:
                    found.append(
                        f"{kind}, {interface}: {name} grows {growth:.0f}-fold for {allowed:.0f}-fold"
                    )
        return found
