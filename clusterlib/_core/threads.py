"""Work on a table a block of rows at a time, on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
MAX_THREADS = 8  # past this, threads mostly wait for the interpreter lock
_cores = Lock()


def blocks(n_rows: int, size: int) -> list[slice]:
    """Slices of at most `size` rows that cover `n_rows`."""
    size = max(size, 1)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def map_blocks(work: Callable[[slice], T], parts: Sequence[slice]) -> list[T]:
    """`[work(part) for part in parts]`, on as many threads as BLAS may use.

    BLAS is held to one thread meanwhile: it would share out the product alone, and leave the rest on one core.
    """
    # BLAS's thread count is global, so only one caller at a time may borrow it.
    if len(parts) < 2 or not _cores.acquire(blocking=False):
        return [work(part) for part in parts]
    try:
        allowed = min((library.num_threads for library in _blas().lib_controllers), default=1)
        results: dict[int, T] = {}
        queue = list(enumerate(parts))[::-1]

        def drain() -> None:
            try:
                while task := _next(queue):
                    results[task[0]] = work(task[1])
            finally:
                queue.clear()  # an error or Ctrl-C in one thread stops the others

        with _blas().limit(limits=1), ThreadPoolExecutor(MAX_THREADS) as pool:
            helpers = [pool.submit(drain) for _ in range(min(allowed, len(parts), MAX_THREADS) - 1)]
            drain()
            for helper in helpers:
                helper.result()
        return [results[position] for position in range(len(parts))]
    finally:
        _cores.release()


def _next(queue: list[T]) -> T | None:
    try:
        return queue.pop()
    except IndexError:
        return None


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
