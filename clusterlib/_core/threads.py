"""Work on a table a block of rows at a time, on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
MAX_THREADS = 8  # past this, threads mostly wait for the interpreter lock
_pool = ThreadPoolExecutor(MAX_THREADS - 1)  # it starts a thread only when one is needed
_cores = Lock()


def blocks(n_rows: int, size: int) -> list[slice]:
    """Even slices of at most `size` rows that cover `n_rows`."""
    count = -(-n_rows // max(size, 1))
    return [slice(n_rows * i // count, n_rows * (i + 1) // count) for i in range(count)]


def map_blocks(work: Callable[[slice], T], parts: Sequence[slice]) -> list[T]:
    """`[work(part) for part in parts]`, on as many threads as BLAS may use.

    BLAS is held to one thread meanwhile: it would share out only the product, and leave the rest to one.
    """
    # BLAS's thread count is global, so only one caller at a time may borrow it.
    if not _cores.acquire(blocking=False):
        return [work(part) for part in parts]
    try:
        allowed = min((library.num_threads for library in _blas().lib_controllers), default=1)
        with _blas().limit(limits=1):
            return _share(work, parts, min(allowed, len(parts), MAX_THREADS))
    finally:
        _cores.release()


def _share(work: Callable[[slice], T], parts: Sequence[slice], n_threads: int) -> list[T]:
    results: dict[int, T] = {}
    queue = iter(range(len(parts)))

    def drain() -> None:
        try:
            for position in queue:
                results[position] = work(parts[position])
        finally:
            list(queue)  # an error or Ctrl-C in one thread leaves nothing for the others

    helpers = [_pool.submit(drain) for _ in range(n_threads - 1)]
    try:
        drain()
    finally:
        # Nobody waits for a helper that has not started: in a forked process it never will.
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return [results[position] for position in range(len(parts))]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
