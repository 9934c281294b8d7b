"""The runs of one setting: the estimators' engine, with the starts and the tie rule of a reading."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from .._core.costs import Costs
from .._core.geometry import TIE, Geometry
from .._core.lloyd import InMemory, Run, lloyd
from .._core.rows import Rows
from .._core.seeding import draw, plus_plus
from .._core.threads import blocks
from .._core.totals import tally, update
from ._readings import Reading

DRAWN_CELLS = 2**20  # runs x rows, of the odds that are held at a time


def single_runs(model: Any, features: Any, reading: Reading) -> Iterator[Run]:
    """Each of the model's `n_init` runs. With `refine`, each is refined on its own."""
    with model._searching(features, None) as (_, search, _):
        # All the starts are drawn first, so that they are the same whatever is done with them.
        uniform = search.rng.random((model.n_init, search.k))
        for batch in blocks(model.n_init, search.batch):
            table = search.open_table()
            if (reading.row_ties, reading.mode_ties) != ("first", "first"):
                table = _WithOtherTies(table.rows, reading, search.rng)
            starts = _starts(search.sample, uniform[batch], reading.draw)
            for run in lloyd(table, starts, search.max_iter):
                yield search.refine(run, with_cao=False) if model.refine else run


def _starts(rows: Rows, uniform: np.ndarray, by: str) -> np.ndarray:
    """k-means++ for each row of the random numbers `uniform`, (n_runs, k)."""
    if by == "cost" or not rows.geometry.modes:  # the cost of k-means is its squared distance
        return plus_plus(rows, uniform)
    chosen = (uniform * rows.n).astype(np.intp)  # right for the first centre
    for part in blocks(len(uniform), DRAWN_CELLS // rows.n + 1):
        nearest = np.inf
        for j in range(1, uniform.shape[1]):
            nearest = np.minimum(nearest, squared_distances(rows, chosen[part, j - 1], by))
            chosen[part, j] = draw(nearest, uniform[part, j])
    return rows.as_centres(chosen)


def squared_distances(rows: Rows, chosen: np.ndarray, by: str = "distance") -> np.ndarray:
    """(len(chosen), n): the square of k-prototypes' distance from each chosen row to every row.

    Its part for the numbers is a square already, so only the price of the mismatches is squared. That gives
    k-means' draw on numbers alone, and the square of the count of mismatches on categories alone.
    """
    means = rows.as_centres(chosen)[:, : rows.geometry.p]
    is_observed = ~np.isnan(rows.numbers)
    numbers = np.where(is_observed, rows.numbers, 0)
    of_numbers = means**2 @ is_observed - 2 * means @ numbers + (numbers**2).sum(axis=0)
    of_numbers.clip(0, out=of_numbers)
    mismatches = np.zeros(of_numbers.shape, np.min_scalar_type(len(rows.codes)))
    for codes in rows.codes:
        mismatches += codes != codes[chosen, None]
    gamma = rows.geometry.mismatch.max(initial=0)  # a study weighs all columns alike
    if by == "squared cost":
        return (of_numbers + gamma * mismatches) ** 2
    return of_numbers + (gamma * mismatches) ** 2


class _WithOtherTies(InMemory):
    """A table whose ties do not all go to the first centre, or to the first category."""

    def __init__(self, rows: Rows, reading: Reading, rng: np.random.Generator) -> None:
        super().__init__(rows)
        self.row_ties = reading.row_ties
        self.rng = rng
        if reading.mode_ties == "random":
            self.geometry = _with_random_modes(rows.geometry, rng)

    def step(self, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray | None) -> np.ndarray:
        if self.row_ties == "first":
            return super().step(runs, centres, totals)
        k = centres.shape[1]
        if totals is None:
            # A row keeps its lot for the whole run. With a new one at each step, no run would ever end.
            self.lots = self.rng.random((len(runs), self.rows.n), np.float32)
            self.labels = self._assign(runs, centres, previous=None)
            return tally(self.rows, self.labels, k)
        previous = self.labels[runs]
        labels = self._assign(runs, centres, previous)
        self.labels[runs] = labels
        return update(self.rows, totals, list(previous), labels)

    def _assign(self, runs: np.ndarray, centres: np.ndarray, previous: np.ndarray | None) -> np.ndarray:
        _, k, width = centres.shape
        costs = Costs(self.rows, centres.reshape(-1, width))
        labels = costs.assign(k)
        from_the_end = Costs(self.rows, centres[:, ::-1].reshape(-1, width)).assign(k)
        run, row = np.nonzero(labels != k - 1 - from_the_end)  # the ties

        own = costs.among(row, run * k, k)
        is_nearest = own <= own.min(axis=1, keepdims=True) * (1 + TIE)
        if self.row_ties == "random":
            place = self.lots[runs[run], row] * is_nearest.sum(axis=1)
            labels[run, row] = np.argmax(is_nearest.cumsum(axis=1) > place[:, None], axis=1)
        elif previous is not None:
            old = previous[run, row]
            stays = is_nearest[np.arange(len(row)), old]
            labels[run[stays], row[stays]] = old[stays]
        return labels


def _with_random_modes(geometry: Geometry, rng: np.random.Generator) -> Geometry:
    class RandomModes(Geometry):
        def commonest(self, counts: np.ndarray) -> np.ndarray:
            # Counts are whole numbers, so less than 1 decides only between equal ones.
            return super().commonest(counts + rng.random(counts.shape) / 2)

    return RandomModes(*(getattr(geometry, field.name) for field in fields(geometry)))
