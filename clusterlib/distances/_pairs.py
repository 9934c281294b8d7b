"""A matrix of distances that is only ever worked out a block at a time."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from .._core.threads import blocks, map_blocks

T = TypeVar("T")
MAX_ROWS = 30_000  # of a square matrix that is held whole: 7.2 GB
MAX_SCANNED_ROWS = 200_000  # of one that is only read through: minutes
BLOCK_CELLS = 2**19  # larger blocks leave the cache; with smaller ones, threads wait for the interpreter
TILE_ROWS = 32
MIRRORED_ROWS = 256  # the side of a square that is transposed within the cache
EVERY = slice(None)


def check_pair_count(n: int, m: int, work: str, way_out: str, rows: int = MAX_ROWS) -> None:
    """Refuse work on more pairs than a square of `rows` rows has."""
    if n * m > rows**2:
        raise ValueError(
            f"{work} needs {n:,} by {m:,} distances, past the limit of {rows:,} rows by {rows:,}; {way_out}"
        )


@dataclass(frozen=True)
class Pairs:
    """The distances from `n` rows to `m` rows. `square` says that they are the same rows."""

    n: int
    m: int
    square: bool
    measure: Callable[[slice, slice], np.ndarray]

    @classmethod
    def of(cls, tables: Sequence[Sized], measure: Callable[[slice, slice], np.ndarray]) -> "Pairs":
        """Within one table, or from a first to a second. `measure` counts rows through both, in turn."""
        n, m = len(tables[0]), len(tables[-1])
        below = n * (len(tables) - 1)

        def between(rows: slice, columns: slice) -> np.ndarray:
            left, right, _ = columns.indices(m)
            return measure(slice(*rows.indices(n)), slice(below + left, below + right))

        return cls(n, m, len(tables) == 1, between)

    def block(self, rows: slice, columns: slice = EVERY) -> np.ndarray:
        """A new array with that part of the matrix."""
        distances = self.measure(rows, columns)
        if self.square:  # even a row without any value is at 0 from itself
            top, left = rows.start or 0, columns.start or 0
            np.fill_diagonal(distances[max(left - top, 0) :, max(top - left, 0) :], 0)
        return distances

    def scan(self, work: Callable[[slice, np.ndarray], T]) -> list[T]:
        """`work(rows, their distances)` for each block of whole rows."""
        return map_blocks(lambda rows: work(rows, self.block(rows)), blocks(self.n, BLOCK_CELLS // self.m))

    def matrix(self) -> np.ndarray:
        """The whole matrix. Of a square one, only the upper half is worked out."""
        out = np.empty((self.n, self.m))
        height = max(TILE_ROWS, BLOCK_CELLS // self.m)
        width = BLOCK_CELLS // min(height, self.n)

        def fill(rows: slice) -> None:
            for left in range(rows.start if self.square else 0, self.m, width):
                columns = slice(left, left + width)
                out[rows, columns] = self.block(rows, columns)

        def mirror(rows: slice) -> None:
            for columns in blocks(rows.start, MIRRORED_ROWS):
                out[rows, columns] = out[columns, rows].T
            corner = out[rows, rows]
            np.copyto(corner, corner.T, where=np.tri(len(corner), k=-1, dtype=bool))

        map_blocks(fill, blocks(self.n, height))
        if self.square:
            map_blocks(mirror, blocks(self.n, MIRRORED_ROWS))
        return out

    def nearest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's `count` lowest distances and their positions. Ties go to the first, and NaN is last."""
        distances, positions = np.empty((self.n, count)), np.empty((self.n, count), np.intp)

        def fill(rows: slice, block: np.ndarray) -> None:
            block[np.isnan(block)] = np.inf
            furthest = np.partition(block, count - 1, axis=1)[:, [count - 1]]
            row, column = np.divmod(np.flatnonzero(block <= furthest), self.m)
            order = np.lexsort((block[row, column], row))
            kept = order[np.searchsorted(row, np.arange(len(block)))[:, None] + np.arange(count)]
            distances[rows], positions[rows] = block[row[kept], column[kept]], column[kept]

        self.scan(fill)
        distances[np.isinf(distances)] = np.nan
        return distances, positions
