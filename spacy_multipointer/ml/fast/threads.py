"""Giving one call to the fast path several cores. The kernels run without the GIL."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_N_THREADS = ContextVar("n_threads", default=1)


@contextmanager
def using_threads(n_threads: int) -> Iterator[None]:
    """Let the networks that are called in this block use so many threads."""
    token = _N_THREADS.set(n_threads)
    try:
        yield
    finally:
        _N_THREADS.reset(token)


def thread_count() -> int:
    """Return how many threads the caller may use."""
    return _N_THREADS.get()


def map_on_threads(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Return the function's result for each item. No thread outlives the call."""
    if (n_threads := min(thread_count(), len(items))) <= 1:
        return list(map(function, items))
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))
