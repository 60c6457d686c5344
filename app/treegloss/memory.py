"""Keeping glibc's allocator from holding on to memory that a long-lived process no longer uses."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Each thread would otherwise keep a heap as large as the largest chart that it has ever filled."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def collect_rarely() -> None:
    """A request's garbage goes by reference counting, and a full collection walks every loaded model."""
    gc.set_threshold(20_000, 20, 50)


def give_back(collect: bool = False) -> None:
    """After a model has been let go of. A collection holds up every thread while it walks the others."""
    if collect:
        gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
