"""Work on many pairs, a few at a time."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_PAIRS = 200
_pools = cache(ThreadpoolController)  # finding the libraries takes longer than a lookup


def runs(count: int, length: int) -> list[slice]:
    """Rows in runs short enough for their working arrays to stay in the processor's cache."""
    return [slice(start, start + length) for start in range(0, count, length)]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The matrices are small, so BLAS's threads would only spin against those with work to do."""
    with _pools().limit(limits=1, user_api="blas"):
        yield


def on_all_cores(work: Callable[[slice], None], pairs: int) -> None:
    with one_blas_thread(), ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(work, runs(pairs, _PAIRS)))
