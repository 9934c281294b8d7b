"""The table as a Dask DataFrame: workers return the clusters' totals, and the client moves the centres.

Workers remember nothing between steps. So a lost worker costs only its tasks, and the table need not fit in
their memory. Results are added in a fixed order, which makes them independent of who computed what.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import dask
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat

from .._core.costly import CostlyRows
from .._core.costs import Costs
from .._core.geometry import first_highest
from .._core.lloyd import InMemory, Run
from .._core.rows import Rows
from .._core.search import sample_positions
from .._table import Column, Schema, Space, as_frame
from .._table.schema import learn_coded
from .._table.space import Extent, level_weights

FAN_IN = 8  # results that one task adds up
MAX_DASK_LEVELS = 1_000_000

Survey = tuple[float, CostlyRows, Rows]  # the cost of some partitions, and their costly rows


class Partitions:
    """The engine's `Table`, for partitions that hold rows."""

    def __init__(self, parts: list[Any], first_rows: list[int], space: Space, squares: float) -> None:
        self.parts = parts
        self.first_rows = first_rows
        self.space = space
        self.geometry = space.geometry
        self.squares = squares
        self.labels = np.empty(0, np.uint8)
        self._checksums: dict[int, int] = {}

    def step(self, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray | None) -> np.ndarray:
        latest, checksums = _fold(self.parts, partial(_step, self.space, centres), _add)
        for j, run in enumerate(runs):
            # The same labels must give the very same totals, but rounding varies with the batch.
            if totals is not None and self._checksums[run] == checksums[j]:
                latest[j] = totals[j]
            self._checksums[run] = checksums[j]
        return latest

    def measure(self, run: int, centres: np.ndarray) -> tuple[float, float, np.ndarray]:
        return _fold(self.parts, partial(_measure, self.space, centres), _join_measures)

    def finish(self, run: Run, max_iter: int) -> Run:
        placed = [dask.delayed(tuple)([*pair]) for pair in zip(self.first_rows, self.parts, strict=True)]
        cost, self._costly, self._rows = _fold(
            placed, partial(_survey, self.space, run.centres), _join_surveys
        )
        return replace(run, cost=cost)

    def costly_rows(self) -> tuple[CostlyRows, Rows]:
        return self._costly, self._rows


def partitioned(
    X: Any, declare: Callable[[pd.DataFrame], list[Column]], rng: np.random.Generator, options: dict[str, Any]
) -> tuple[Space, Callable[[], Partitions], Rows, int]:
    """The space, the table, a sample and the number of rows, as a fit in memory would find them."""
    declare(X._meta)  # a misspelt option should not have to wait for a pass over the table
    lengths = np.array(dask.compute(*map(dask.delayed(len), X.to_delayed())))
    parts = [part for part, length in zip(X.to_delayed(), lengths, strict=True) if length]
    ends = np.cumsum([0, *lengths[lengths > 0]])
    chosen = sample_positions(int(ends[-1]), rng)
    pieces = [chosen[slice(*np.searchsorted(chosen, pair))] - pair[0] for pair in pairwise(ends)]
    taken = dask.compute(*map(dask.delayed(pd.DataFrame.take), parts, pieces))
    sample = as_frame(concat(list(taken) or [X._meta]))

    declared = declare(sample)
    extreme_rows = _fold(
        parts, partial(_extreme_rows, declared), lambda frames: _extreme_rows(declared, concat(frames))
    )
    schema, extremes, _ = learn_coded(extreme_rows, declared)
    extent = Extent.of(np.hstack([schema.numbers(sample), extremes]))
    moments, *counts = _fold(parts, partial(_summaries, schema, extent), _add)
    space = Space.build(schema, extent, moments, counts, **options)
    squares = float(moments[:, 2] @ (extent.span * space.factor) ** 2)
    open_table = partial(Partitions, parts, ends[:-1].tolist(), space, squares)
    return space, open_table, space.rows(sample), int(ends[-1])


def predict(space: Space, centres: np.ndarray, numbers: np.ndarray, X: Any) -> Any:
    """A lazy Series of labels on X's index."""
    space.schema.align(X._meta_nonempty)
    meta = pd.Series(index=X._meta.index, dtype=np.intp, name="cluster")
    return X.map_partitions(partial(_label, space, centres, numbers), meta=meta)


def _fold(parts: list[Any], work: Callable[[Any], Any], join: Callable[[list[Any]], Any]) -> Any:
    """`work` on each partition, joined in a tree on the workers, so that the client receives one result."""
    shared = dask.delayed([work], traverse=False)  # sent to each worker once, rather than with every task
    results = [dask.delayed(_apply)(shared, part) for part in parts]
    while len(results) > 1:
        results = [
            dask.delayed(join)(results[start : start + FAN_IN]) for start in range(0, len(results), FAN_IN)
        ]
    return results[0].compute()


def _apply(work: list[Callable[[Any], Any]], part: Any) -> Any:
    return work[0](part)


def _add(results: list[Sequence[np.ndarray]]) -> list[np.ndarray]:
    return [np.sum(arrays, axis=0) for arrays in zip(*results, strict=True)]


def _extreme_rows(declared: list[Column], frame: pd.DataFrame) -> pd.DataFrame:
    """A few rows that show each column's levels, or its extremes and its smallest positive value."""
    keep = np.zeros(len(frame), bool)
    for column in (column for column in declared if column.is_used):
        values = frame[column.name]
        if column.kind in ("interval", "ratio"):
            numbers = replace(column, kind="interval").learn(values)[1]
            for key in (numbers, -numbers, np.where(numbers > 0, numbers, np.nan)):
                keep[np.where(np.isnan(key), np.inf, key).argmin()] = True
        else:
            first = ~values.duplicated().to_numpy()
            if first.sum() > MAX_DASK_LEVELS:
                raise ValueError(
                    f"column {column.name!r} is past the limit of {MAX_DASK_LEVELS:,} levels on Dask; "
                    "ignore it"
                )
            keep |= first
    return frame[keep]


def _summaries(schema: Schema, extent: Extent, frame: pd.DataFrame) -> list[np.ndarray]:
    return [extent.moments(schema.numbers(frame)), *level_weights(schema, schema.codes(frame))]


def _step(space: Space, centres: np.ndarray, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    table = InMemory(space.rows(frame))
    totals = table.step(np.arange(len(centres)), centres, None)
    return totals, np.array([zlib.crc32(labels.data) for labels in table.labels], np.int64)


def _measure(space: Space, centres: np.ndarray, frame: pd.DataFrame) -> tuple[float, float, np.ndarray]:
    table = InMemory(space.rows(frame))
    table.labels = Costs(table.rows, centres).assign(len(centres))
    return table.measure(0, centres)


def _join_measures(results: list[tuple[float, float, np.ndarray]]) -> tuple[float, float, np.ndarray]:
    costs, highest, rows = zip(*results, strict=True)
    return sum(costs), max(highest), rows[first_highest(np.array(highest))]


def _survey(space: Space, centres: np.ndarray, part: tuple[int, pd.DataFrame]) -> Survey:
    first_row, frame = part
    rows = space.rows(frame)
    against = Costs(rows, centres)
    costs = against.own(against.assign(len(centres))[0])
    costly = CostlyRows.of(costs, None, first_row)
    return rows.total(costs), costly, rows.take(costly.positions - first_row)


def _join_surveys(results: list[Survey]) -> Survey:
    costs, samples, rows = zip(*results, strict=True)
    costly = CostlyRows.joined(list(samples))
    kept = pd.Index(np.concatenate([sample.positions for sample in samples])).get_indexer(costly.positions)
    numbers = np.hstack([part.numbers for part in rows])
    codes = np.hstack([part.codes for part in rows])
    return sum(costs), costly, Rows(rows[0].geometry, numbers[:, kept], codes[:, kept])


def _label(space: Space, centres: np.ndarray, numbers: np.ndarray, frame: pd.DataFrame) -> pd.Series:
    labels = (
        Costs(space.rows(space.schema.align(frame)), centres).assign(len(centres))[0] if len(frame) else []
    )
    return pd.Series(numbers[labels], frame.index, name="cluster")
