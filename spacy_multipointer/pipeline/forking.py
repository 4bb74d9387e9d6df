"""A process forks only between batches, as it does for `nlp.pipe(n_process=2)`.

A child has just the thread that forked, so it would wait for ever for a lock that another thread
held: ours or a `cached_property`'s.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Gate:
    def __init__(self) -> None:
        self.busy: set[int] = set()
        self.reopen()

    def reopen(self) -> None:
        self.busy &= {threading.get_ident()}
        self.changed = threading.Condition()
        self.n_forking = 0

    def close(self) -> None:
        self.changed.acquire()
        self.n_forking += 1
        self.changed.wait_for(lambda: self.busy <= {threading.get_ident()})

    def open(self) -> None:
        self.n_forking -= 1
        self.changed.notify_all()
        self.changed.release()


_GATE = _Gate()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_GATE.close, after_in_parent=_GATE.open, after_in_child=_GATE.reopen)


@contextmanager
def delaying_forks() -> Iterator[None]:
    """Make any other thread that forks wait for the end of this block. Blocks can be nested."""
    if (thread := threading.get_ident()) in _GATE.busy:
        yield
        return
    with _GATE.changed:
        _GATE.changed.wait_for(lambda: not _GATE.n_forking)
        _GATE.busy.add(thread)
    try:
        yield
    finally:
        with _GATE.changed:
            _GATE.busy.discard(thread)
            _GATE.changed.notify_all()
