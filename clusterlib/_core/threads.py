"""Work on a table a block of rows at a time, on several threads."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from math import ceil
from threading import Lock, local
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
MAX_THREADS = 8  # past this, threads mostly wait for the interpreter lock

_pool = ThreadPoolExecutor(MAX_THREADS - 1)  # it starts a thread only when one is needed
_cores = Lock()  # BLAS's thread count can be global, so only one caller at a time may borrow it
_borrowed = local()  # `n_threads`, in the thread that holds the lock


def blocks(n_rows: int, size: int) -> list[slice]:
    """Even slices of at most `size` rows that cover `n_rows`.

    >>> blocks(10, 4)
    [slice(0, 3, None), slice(3, 6, None), slice(6, 10, None)]
    """
    count = ceil(n_rows / max(size, 1))
    return [slice(n_rows * i // count, n_rows * (i + 1) // count) for i in range(count)]


def multiply(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right` of finite arrays. Some Macs raise floating-point flags in it for no reason."""
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        return left @ right


@contextmanager
def borrowed_cores() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it had. Asking BLAS is slow, so a fit does it once.

    BLAS would share out only the matrix product, and leave the rest of a block's work to one thread.
    """
    if hasattr(_borrowed, "n_threads"):
        yield _borrowed.n_threads
    elif not _cores.acquire(blocking=False):
        yield 1
    else:
        try:
            _borrowed.n_threads = min(_allowed_threads(), MAX_THREADS)
            with _blas().limit(limits=1):
                yield _borrowed.n_threads
        finally:
            vars(_borrowed).clear()
            _cores.release()


def map_blocks(work: Callable[[slice], T], parts: Sequence[slice]) -> list[T]:
    """`[work(part) for part in parts]`, on as many threads as BLAS may use."""
    with borrowed_cores() as n_threads:
        if n_threads == 1 or len(parts) <= 1:
            return [work(part) for part in parts]
        return _share(work, parts, min(n_threads, len(parts)))


def _share(work: Callable[[slice], T], parts: Sequence[slice], n_threads: int) -> list[T]:
    results: dict[int, T] = {}
    queue = iter(range(len(parts)))

    def drain() -> None:
        try:
            for position in queue:
                results[position] = work(parts[position])
        finally:
            list(queue)  # an error or Ctrl-C in one thread leaves nothing for the others

    def help_out() -> None:
        # MKL, and OpenBLAS on OpenMP, keep a thread count for each thread.
        for library in _blas().lib_controllers:
            library.set_num_threads(1)
        drain()

    helpers = [_pool.submit(help_out) for _ in range(n_threads - 1)]
    try:
        drain()
    finally:
        # Nobody waits for a helper that has not started: in a forked process it never will.
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return [results[position] for position in range(len(parts))]


def _allowed_threads() -> int:
    libraries = _blas().lib_controllers
    if libraries:
        return min(library.num_threads for library in libraries)
    # threadpoolctl cannot see Apple's Accelerate.
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return (int(wanted) if wanted.isdecimal() else os.cpu_count()) or 1


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
