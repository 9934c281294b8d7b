"""Lloyd's algorithm for many runs at once: assign each row to a centre, then move each centre to its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from .costs import Costs
from .geometry import TIE, Geometry, first_lowest
from .rows import Rows
from .totals import tally, update


class TooFewRows(ValueError):
    """Fewer centres than were asked for already fit every row exactly."""

    def __init__(self, distinct: int, n_clusters: int) -> None:
        super().__init__(distinct, n_clusters)

    def __str__(self) -> str:
        distinct, n_clusters = self.args
        return (
            f"n_clusters={n_clusters} is too many: only {distinct} distinct row{'s' * (distinct != 1)} can be "
            f"told apart in the columns used; ask for at most {distinct}"
        )


@dataclass(frozen=True)
class Run:
    """Where a run ended. Its labels, totals and cost are those of assigning the rows to its centres."""

    centres: np.ndarray  # (k, width)
    totals: np.ndarray
    labels: np.ndarray  # empty where the rows are not in memory
    cost: float
    n_iter: int
    converged: bool


class Table(Protocol):
    """All that the algorithm asks of a table, which may be in memory or spread over workers."""

    geometry: Geometry

    def step(self, runs: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """Assign the rows to the centres (len(runs), k, width), and return the clusters' totals."""

    def measure(self, run: int, centres: np.ndarray) -> tuple[float, float, np.ndarray]:
        """From direct differences: the total cost, the highest cost of a row, and that row as a centre."""

    def squares(self) -> float:
        """The weighted sum of |x|^2."""

    def labels_of(self, run: int) -> np.ndarray: ...

    def finish(self, run: Run, max_iter: int) -> Run:
        """The run without the rounding that its updates have gathered, and with its cost computed directly."""


class InMemory:
    """A table that remembers each run's labels and totals, so that a step only counts the rows that moved."""

    def __init__(self, rows: Rows, start: Run | None = None, n_runs: int = 1) -> None:
        self.rows, self.geometry = rows, rows.geometry
        self.labels = np.empty(0) if start is None else np.tile(start.labels, (n_runs, 1))
        self.totals = np.empty(0) if start is None else np.tile(start.totals, (n_runs, 1, 1))

    def step(self, runs: np.ndarray, centres: np.ndarray) -> np.ndarray:
        k = centres.shape[1]
        labels = Costs(self.rows, centres.reshape(len(runs) * k, -1)).assign(k)
        if not len(self.labels):
            self.labels, self.totals = labels, tally(self.rows, labels, k)
        else:
            self.totals[runs] = update(self.rows, self.totals[runs], self.labels[runs], labels)
            self.labels[runs] = labels
        return self.totals[runs]

    def measure(self, run: int, centres: np.ndarray) -> tuple[float, float, np.ndarray]:
        costs = Costs(self.rows, centres).own(self.labels[run])
        costliest = np.argmax(costs >= costs.max() * (1 - TIE))
        return self.rows.total(costs), float(costs[costliest]), self.rows.as_centres(np.array(costliest))

    def squares(self) -> float:
        return self.rows.total(self.rows.squares)

    def labels_of(self, run: int) -> np.ndarray:
        return self.labels[run]

    def finish(self, run: Run, max_iter: int) -> Run:
        # Counts of rows gather no rounding.
        if run.converged and (self.geometry.p or self.rows.weights is not None):
            run = replace(run, totals=tally(self.rows, run.labels[None], len(run.centres))[0])
            centres = self.geometry.centres(run.totals)
            run = replace(lloyd(InMemory(self.rows, run), centres[None], max_iter)[0], n_iter=run.n_iter)
        return replace(run, cost=self.rows.total(Costs(self.rows, run.centres).own(run.labels)))


def lloyd(
    table: Table, centres: np.ndarray, max_iter: int, tick: Callable[[int, int], object] | None = None
) -> list[Run]:
    """Run from each set of centres, (n_runs, k, width), until no label changes.

    `tick` hears the number of each step, and how many runs have ended before it.
    """
    geometry, n_runs = table.geometry, len(centres)
    centres = centres.copy()
    totals = np.zeros((*centres.shape[:2], geometry.width + geometry.p + 1))
    n_iter, converged = np.zeros(n_runs, dtype=int), np.zeros(n_runs, dtype=bool)
    live = np.arange(n_runs)
    for iteration in range(1, max_iter + 1):
        if tick:
            tick(iteration, n_runs - len(live))
        latest = table.step(live, centres[live])
        for position in np.flatnonzero((latest[..., -1] == 0).any(axis=1)):
            latest[position] = _repair(table, live[position], centres[live[position]], latest[position])
        # No row can move without changing the totals.
        converged[live] = (latest == totals[live]).all(axis=(1, 2))
        totals[live], n_iter[live] = latest, iteration
        if iteration == max_iter:
            break
        live = live[~converged[live]]
        moved = geometry.centres(totals[live])
        # With the same centres, the next assignment is known without making it.
        still = (moved == centres[live]).all(axis=(1, 2))
        converged[live[still]], n_iter[live[still]] = True, iteration + 1
        centres[live] = moved
        live = live[~still]
        if not len(live):
            break
    costs = _costs(table, centres, totals)
    return [
        Run(centres[run], totals[run], table.labels_of(run), costs[run], int(n_iter[run]), converged[run])
        for run in range(n_runs)
    ]


def lowest(runs: Sequence[Run]) -> Run:
    """The first run of the lowest cost. Two runs that end in one optimum may differ in the last digits."""
    return runs[int(first_lowest(np.array([run.cost for run in runs]), 100 * TIE))]


def _repair(table: Table, run: int, centres: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Move the centre of an empty cluster, in place, to the costliest row, and assign again until none is empty."""
    while (empty := totals[:, -1] == 0).any():
        _, highest, centres[empty.argmax()] = table.measure(run, centres)
        if highest == 0:
            raise TooFewRows(int((~empty).sum()), len(centres))
        totals = table.step(np.array([run]), centres[None])[0]
    return totals


def _costs(table: Table, centres: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each run's cost from its totals: `sum |x - c|^2 = sum |x|^2 - 2 c . sum x + n |c|^2`."""
    geometry, squares = table.geometry, table.squares()
    p, width = geometry.p, geometry.width
    means = centres[..., :p]
    numbers = (means * (means * totals[..., width:-1] - 2 * totals[..., :p])).sum(axis=(1, 2))
    costs = squares + numbers + np.einsum("rkl,rkl->r", geometry.level_costs(centres), totals[..., p:width])
    # A small difference of large terms has lost its digits.
    for run in np.flatnonzero(costs < 1e-4 * squares):
        costs[run] = table.measure(run, centres[run])[0]
    return costs
