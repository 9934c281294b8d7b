"""Lloyd's algorithm for many runs at once: assign each row to a centre, then move each centre to its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from .costly import CostlyRows
from .costs import Costs
from .geometry import TIE, Geometry, cluster_weights, first_highest
from .rows import Rows
from .totals import tally, update

SAME_OPTIMUM = 100 * TIE  # two runs that end in one optimum may differ by this share of their cost
LOST_DIGITS = 1e-4  # a cost below this share of the terms that it is the difference of is computed directly

Progress = Callable[[int, int], object]  # is told each step's number, and how many runs have ended


class TooFewRows(ValueError):
    """Fewer centres than were asked for already fit every row exactly."""


@dataclass(frozen=True)
class Run:
    """Where a run ended. Its labels, totals and cost are those of assigning the rows to its centres."""

    centres: np.ndarray  # (k, width)
    labels: np.ndarray  # empty where the rows are not in memory
    totals: np.ndarray
    cost: float
    n_iter: int
    converged: bool

    @property
    def sizes(self) -> np.ndarray:
        return cluster_weights(self.totals)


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

    def costly_rows(self) -> tuple[CostlyRows, Rows]:
        """The sample of costly rows from the pass that `finish` made, and those rows."""


class InMemory:
    """A table that remembers each run's labels, so that a step only counts the rows that moved."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.geometry = rows.geometry
        self.squares = rows.total_square
        self.labels = np.empty((0, rows.n), np.uint8)

    def step(self, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray | None) -> np.ndarray:
        n_runs, k, width = centres.shape
        labels = Costs(self.rows, centres.reshape(n_runs * k, width)).assign(k)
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

    def resume(self, labels: np.ndarray, totals: np.ndarray, centres: np.ndarray, max_iter: int) -> list[Run]:
        """Run from sets of centres that lie near one clustering, whose labels and totals are known."""
        n_runs = len(centres)
        self.labels = np.tile(labels, (n_runs, 1))
        return lloyd(self, centres, max_iter, totals=np.broadcast_to(totals, (n_runs, *totals.shape)))

    def finish(self, run: Run, max_iter: int) -> Run:
        only_counts = not self.geometry.p and self.rows.weights is None  # which gather no rounding
        if run.converged and not only_counts:
            totals = tally(self.rows, run.labels[None], len(run.centres))
            [rebuilt] = self.resume(run.labels, totals[0], self.geometry.centres(totals), max_iter)
            run = replace(rebuilt, n_iter=run.n_iter)
        self._final_costs = Costs(self.rows, run.centres).own(run.labels)
        return replace(run, cost=self.rows.total(self._final_costs))

    def costly_rows(self) -> tuple[CostlyRows, Rows]:
        costly = CostlyRows.of(self._final_costs, self.rows.weights)
        return costly, self.rows.take(costly.positions)


def lloyd(
    table: Table,
    centres: np.ndarray,
    max_iter: int,
    progress: Progress | None = None,
    totals: np.ndarray | None = None,
) -> list[Run]:
    """Run from each set of centres, (n_runs, k, width), until no label changes. It may change `centres`."""
    live = np.arange(len(centres))  # the runs that have not ended; `centres` and `totals` are theirs
    ended: dict[int, Run] = {}
    for iteration in range(1, max_iter + 1):
        if progress:
            progress(iteration, len(ended))

        previous = totals
        totals = table.step(live, centres, previous)
        has_empty_cluster = (cluster_weights(totals) == 0).any(axis=1)
        for j in np.flatnonzero(has_empty_cluster):
            totals[j] = _repair(table, live[j], centres[j], totals[j])

        is_last = iteration == max_iter
        moved = centres if is_last else table.geometry.centres(totals)

        # No row can move without changing the totals. A resumed run has only just left its centres.
        same_labels = _same(totals, previous) if iteration > 1 else np.zeros(len(live), bool)
        # With the same centres, the next assignment is known without making it. It still counts.
        is_over = same_labels | _same(moved, centres)
        if is_over.any():
            over = np.flatnonzero(is_over)
            costs = _costs(table, live[over], centres[over], totals[over])
            for j, cost in zip(over, costs, strict=True):
                ended[live[j]] = Run(
                    centres=centres[j].copy(),
                    labels=table.labels[live[j]] if len(table.labels) else table.labels,
                    totals=totals[j].copy(),
                    cost=cost,
                    n_iter=iteration if same_labels[j] or is_last else iteration + 1,
                    converged=bool(same_labels[j]) or not is_last,
                )
            if is_over.all():
                break
            live = live[~is_over]
            moved = moved[~is_over]
            totals = totals[~is_over]
        centres = moved
    return [ended[run] for run in range(len(ended))]


def lloyd_with_momentum(
    open_table: Callable[[], Table], start: np.ndarray, max_iter: int, progress: Progress
) -> Run:
    """Run from `start` to the end, but assign the rows as if each mean had repeated its last move.

    Where groups blend, Lloyd's means creep one way for hundreds of steps. This momentum gets them there
    sooner, and carries them over small bumps on the way. Unlike Lloyd's steps, it may raise the cost.
    """
    table = open_table()
    p = table.geometry.p
    only_run = np.arange(1)
    centres = ahead = start[None]
    totals = None
    for step in range(1, max_iter):
        progress(step, 0)
        totals = table.step(only_run, ahead, totals)
        if not cluster_weights(totals).all():  # which is for `lloyd` to repair
            break
        last = centres
        centres = table.geometry.centres(totals)
        if (centres == last).all():
            break
        ahead = centres.copy()
        if step > 1:  # the first move only makes up for where `start` came from
            ahead[..., :p] += centres[..., :p] - last[..., :p]
    [run] = lloyd(table, centres.copy(), max_iter, totals=totals)
    return run


def lowest(runs: Sequence[Run]) -> Run:
    """The first run of the lowest cost."""
    limit = min(run.cost for run in runs) * (1 + SAME_OPTIMUM)
    return next(run for run in runs if run.cost <= limit)


def _same(one: np.ndarray, other: np.ndarray | None) -> np.ndarray:
    """For each run, whether nothing differs."""
    return (one == other).all(axis=(1, 2))


def _repair(table: Table, run: int, centres: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Move an empty cluster's centre (in place) to the costliest row and reassign, until none is empty."""
    while (is_empty := cluster_weights(totals) == 0).any():
        _, highest_cost, costliest_row = table.measure(run, centres)
        if highest_cost == 0:
            distinct = np.count_nonzero(~is_empty)
            raise TooFewRows(
                f"n_clusters={len(centres)} is too many: only {distinct} distinct row(s) "
                f"can be told apart in the columns used; ask for at most {distinct}"
            )
        centres[is_empty.argmax()] = costliest_row
        [totals] = table.step(np.array([run]), centres[None], totals[None])
    return totals


def _costs(table: Table, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray) -> list[float]:
    """Each run's cost from its totals: `sum |x - c|^2 = sum |x|^2 - 2 c . sum x + n |c|^2`."""
    geometry = table.geometry
    sums, counts, observed = geometry.split(totals)
    means = centres[..., : geometry.p]
    of_numbers = table.squares + (means * (means * observed - 2 * sums)).sum(axis=(1, 2))
    of_levels = np.einsum("rkl,rkl->r", geometry.level_costs(centres), counts)
    costs = of_numbers + of_levels
    for j in np.flatnonzero(costs < LOST_DIGITS * table.squares):
        costs[j], _, _ = table.measure(runs[j], centres[j])
    return costs.tolist()
