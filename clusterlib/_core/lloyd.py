"""Lloyd's algorithm for many runs at once: assign each row to a centre, then move each centre to its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from .costs import Costs
from .geometry import TIE, Geometry, first_highest
from .rows import Rows
from .totals import tally, update

Tick = Callable[[int, int], object]  # hears the number of each step, and how many runs have ended before it


class TooFewRows(ValueError):
    """Fewer centres than were asked for already fit every row exactly."""


@dataclass(frozen=True)
class Run:
    """Where a run ended. Its labels, sizes and cost are those of assigning the rows to its centres."""

    centres: np.ndarray  # (k, width)
    labels: np.ndarray  # empty where the rows are not in memory
    sizes: np.ndarray
    cost: float
    n_iter: int
    converged: bool


class Table(Protocol):
    """All that the algorithm asks of a table, which may be in memory or spread over workers."""

    geometry: Geometry
    squares: float  # the weighted sum of |x|^2
    labels: np.ndarray  # (n_runs, n), where the rows are in memory

    def step(self, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray | None) -> np.ndarray:
        """Assign the rows to the centres (len(runs), k, width): the clusters' new totals, given the last."""

    def measure(self, run: int, centres: np.ndarray) -> tuple[float, float, np.ndarray]:
        """From direct differences: the total cost, the highest cost of a row, and that row as a centre."""

    def finish(self, run: Run, max_iter: int) -> Run:
        """The run without the rounding that its updates gathered, and with its cost computed directly."""


class InMemory:
    """A table that remembers each run's labels, so that a step only counts the rows that moved."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.geometry, self.squares = rows, rows.geometry, rows.total_square
        self.labels = np.empty((0, rows.n), np.uint8)

    def step(self, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray | None) -> np.ndarray:
        k = centres.shape[1]
        labels = Costs(self.rows, centres.reshape(len(runs) * k, -1)).assign(k)
        if totals is None:
            self.labels = labels
            return tally(self.rows, labels, k)
        totals = update(self.rows, totals, [self.labels[run] for run in runs], labels)
        self.labels[runs] = labels
        return totals

    def measure(self, run: int, centres: np.ndarray) -> tuple[float, float, np.ndarray]:
        costs = Costs(self.rows, centres).own(self.labels[run])
        costliest = first_highest(costs)
        return self.rows.total(costs), float(costs[costliest]), self.rows.as_centres(np.array(costliest))

    def resume(
        self,
        labels: np.ndarray,
        totals: np.ndarray,
        centres: np.ndarray,
        max_iter: int,
        tick: Tick | None = None,
    ) -> list[Run]:
        """Run from sets of centres that lie near one clustering, whose labels and totals are known."""
        self.labels = np.tile(labels, (len(centres), 1))
        return lloyd(self, centres, max_iter, tick, np.broadcast_to(totals, (len(centres), *totals.shape)))

    def finish(self, run: Run, max_iter: int) -> Run:
        # Counts of rows gather no rounding.
        if run.converged and (self.geometry.p or self.rows.weights is not None):
            totals = tally(self.rows, run.labels[None], len(run.centres))
            rebuilt = self.resume(run.labels, totals[0], self.geometry.centres(totals), max_iter)[0]
            run = replace(rebuilt, n_iter=run.n_iter)
        return replace(run, cost=self.rows.total(Costs(self.rows, run.centres).own(run.labels)))


def lloyd(
    table: Table,
    centres: np.ndarray,
    max_iter: int,
    tick: Tick | None = None,
    totals: np.ndarray | None = None,
) -> list[Run]:
    """Run from each set of centres, (n_runs, k, width), until no label changes. It may change `centres`."""
    live = np.arange(len(centres))
    ended: dict[int, Run] = {}
    for iteration in range(1, max_iter + 1):
        if tick:
            tick(iteration, len(ended))
        latest = table.step(live, centres, totals)
        for j in np.flatnonzero((latest[..., -1] == 0).any(axis=1)):
            latest[j] = _repair(table, live[j], centres[j], latest[j])
        # No row can move without changing the totals. A resumed run has only just left its centres.
        settled = np.zeros(len(live), bool) if iteration == 1 else (latest == totals).all(axis=(1, 2))
        totals = latest
        last = iteration == max_iter
        moved = centres if last else table.geometry.centres(totals)
        # With the same centres, the next assignment is known without making it.
        over = settled | (moved == centres).all(axis=(1, 2))
        if over.any():
            ends = centres[over]
            for j, end, cost in zip(
                np.flatnonzero(over), ends, _costs(table, live[over], ends, totals[over]), strict=True
            ):
                n_iter = iteration if settled[j] or last else iteration + 1
                labels = table.labels[live[j]] if len(table.labels) else table.labels
                ended[live[j]] = Run(
                    end, labels, totals[j, :, -1].copy(), cost, n_iter, settled[j] or not last
                )
            if over.all():
                break
            live, moved, totals = live[~over], moved[~over], totals[~over]
        centres = moved
    return [ended[run] for run in range(len(ended))]


def lowest(runs: Sequence[Run]) -> Run:
    """The first run of the lowest cost. Two runs that end in one optimum may differ in the last digits."""
    limit = min(run.cost for run in runs) * (1 + 100 * TIE)
    return next(run for run in runs if run.cost <= limit)


def _repair(table: Table, run: int, centres: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Move an empty cluster's centre (in place) to the costliest row and reassign, until none is empty."""
    while (empty := totals[:, -1] == 0).any():
        _, highest, centres[empty.argmax()] = table.measure(run, centres)
        if highest == 0:
            distinct = np.count_nonzero(~empty)
            raise TooFewRows(
                f"n_clusters={len(centres)} is too many: only {distinct} distinct row(s) "
                f"can be told apart in the columns used; ask for at most {distinct}"
            )
        totals = table.step(np.array([run]), centres[None], totals[None])[0]
    return totals


def _costs(table: Table, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray) -> list[float]:
    """Each run's cost from its totals: `sum |x - c|^2 = sum |x|^2 - 2 c . sum x + n |c|^2`."""
    geometry = table.geometry
    p, width = geometry.p, geometry.width
    means = centres[..., :p]
    numbers = (means * (means * totals[..., width:-1] - 2 * totals[..., :p])).sum(axis=(1, 2))
    costs = (
        table.squares + numbers + np.einsum("rkl,rkl->r", geometry.level_costs(centres), totals[..., p:width])
    )
    # A small difference of large terms has lost its digits.
    for j in np.flatnonzero(costs < 1e-4 * table.squares):
        costs[j] = table.measure(runs[j], centres[j])[0]
    return costs.tolist()
