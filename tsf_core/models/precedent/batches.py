"""Work on many pairs, a few at a time."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack
from functools import cached_property

from threadpoolctl import ThreadpoolController

_PAIRS = 200
_THREADS = min(os.cpu_count() or 1, 8)  # each has working arrays of its own


def runs(count: int, length: int) -> list[slice]:
    """Rows in runs short enough for their working arrays to stay in the processor's cache."""
    return [slice(start, start + length) for start in range(0, count, length)]


class _OneBlasThread(ContextDecorator):
    """The matrices are small, so BLAS's threads would only spin against those with work to do.

    The limit holds for the whole process, so it is the last of several viewers who lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController()  # finding them takes longer than a lookup

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


one_blas_thread = _OneBlasThread()


def on_all_cores(work: Callable[[slice], None], pairs: int) -> None:
    with one_blas_thread, ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(work, runs(pairs, _PAIRS)))
