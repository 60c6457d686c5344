"""What all compiled code shares: the decorator, a hash function and a hash table in one array.

A table has the shape (2**k + 1, 2). Each row is a key and a value, key 0 marks a free row, and the
last row holds the number of keys. Keys are 64-bit hashes and stand for what was hashed: with a hundred
million keys, the chance that any two collide is 1 in 4,000. A value packs two 32-bit counts.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

LOW = (1 << 32) - 1
HIGH = 1 << 32


int64: Any = np.int64
"""A cast for a constant or a truth value, for which Numba would otherwise compile the called kernel anew."""


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def one_thread() -> AbstractContextManager[Any]:
    """Limit BLAS to one thread. Our matrices are so small that more only wait for each other."""
    is_limited = all(pool.num_threads == 1 for pool in _pools().lib_controllers)
    return nullcontext() if is_limited else _pools().limit(limits=1)


def _compiler(*signature: str, **options: Any) -> Callable[[Function], Function]:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}  # No C code calls a kernel.
    njit = partial(cast(Any, numba.njit), *signature, **options)

    def compile(function: Function) -> Function:
        try:
            return njit(cache=True)(function)
        except RuntimeError:  # Numba has found no folder that it may write to.
            return njit()(function)

    return compile


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk."""
    return _compiler()(function)


def helper(function: Function) -> Function:
    """Compile a kernel for an inner loop that makes no arrays. It goes without reference counting, which
    would cost more than its work."""
    return _compiler(_nrt=False)(function)


def inlined(function: Function) -> Function:
    """Compile a tiny helper into its callers, since its many arrays would be copied for each call."""
    return _compiler(_nrt=False, forceinline=True)(function)


def typed_helper(signature: str) -> Callable[[Function], Function]:
    """Compile a helper for one signature, since it is mostly called with constants."""
    return _compiler(signature, _nrt=False)


def vector_kernel(function: Function) -> Function:
    """Compile loops over finite numbers whose sums may be reordered, to use vector instructions."""
    return _compiler(fastmath={"reassoc", "contract", "nsz", "arcp"})(function)


@typed_helper("int64(int64, int64)")
def mix(a: int, b: int) -> int:
    x = np.uint64(a) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(b) + np.uint64(0x632BE59BD9B4E019)
    x = (x ^ (x >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return int64(x ^ (x >> np.uint64(29)))


@kernel
def new_table(keys: int) -> Array:
    """An empty table with room for this many keys."""
    rows = 16
    while 2 * rows < 3 * keys:
        rows *= 2
    return np.zeros((rows + 1, 2), np.int64)


@typed_helper("int64(int64[:, ::1], int64)")
def row_of(table: Array, key: int) -> int:
    """The row that has the key, or the free row where it belongs."""
    mask = len(table) - 2
    row = key & mask
    while table[row, 0] != key and table[row, 0] != 0:
        row = (row + 1) & mask
    return row


@typed_helper("int64(int64[:, ::1], int64)")
def lookup(table: Array, key: int) -> int:
    """The value of a key, 0 if absent."""
    return table[row_of(table, key), 1]


@typed_helper("int64(int64[:, ::1], int64)")
def claim(table: Array, key: int) -> int:
    """The row of a key, which is entered if absent. The caller has made room."""
    row = row_of(table, key)
    if table[row, 0] == 0:
        table[row, 0] = key
        table[-1, 1] += 1
    return row


@kernel
def with_room(table: Array, keys: int) -> Array:
    """The table itself, or a larger copy if it cannot take this many more keys."""
    if 3 * (table[-1, 1] + keys) <= 2 * (len(table) - 1):
        return table
    larger = new_table(table[-1, 1] + keys)
    for row in range(len(table) - 1):
        if table[row, 1] != 0:
            larger[claim(larger, table[row, 0]), 1] = table[row, 1]
    return larger


@kernel
def distinct(rows: Array) -> tuple[Array, Array]:
    """The different rows in the order of their first use, and the place of each row among them."""
    table, found, places = new_table(len(rows)), np.empty_like(rows), np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        key = 0
        for column in range(rows.shape[1]):
            key = mix(key, rows[i, column])
        entry = claim(table, key)
        if table[entry, 1] == 0:
            table[entry, 1] = table[-1, 1]
            for column in range(rows.shape[1]):
                found[table[entry, 1] - 1, column] = rows[i, column]
        places[i] = table[entry, 1] - 1
    return found[: table[-1, 1]], places


@typed_helper("float64(int64[:, ::1], int64, int64, int64, float64)")
def witten_bell(table: Array, change: int, context: int, event: int, fallback: float) -> float:
    """P(event | context), interpolated with a coarser estimate; or, given a change, count the event.

    One function does both so that a model spells out its contexts once.
    """
    if change:
        row = claim(table, mix(context, event))
        was_seen = table[row, 1] > 0
        table[row, 1] += change
        kinds = int(table[row, 1] > 0) - int(was_seen)
        table[claim(table, context), 1] += change + kinds * HIGH
        return fallback
    seen = lookup(table, context)
    if seen == 0:
        return fallback
    kinds = seen >> 32
    return (lookup(table, mix(context, event)) + kinds * fallback) / ((seen & LOW) + kinds)
