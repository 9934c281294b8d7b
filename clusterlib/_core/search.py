"""A whole fit: restarts in batches, the best of them, and its refinement."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from .lloyd import (
    SAME_OPTIMUM,
    InMemory,
    Progress,
    Run,
    Table,
    TooFewRows,
    lloyd,
    lloyd_with_momentum,
    lowest,
)
from .refine import THOROUGH, TRIAL_STEPS, Effort, refine
from .relocate import relocated
from .rows import Rows
from .seeding import at_random, cao, plus_plus
from .threads import blocks
from .tiny import is_tiny, table_type

RESTARTS = 10  # by default
AGREEING = 4  # of those; where so many end at the lowest cost, swaps rarely gain, and then little
BATCH_CELLS = 2**22  # restarts x clusters x length of a centre
BATCH_LABELS = 2**24  # restarts x rows
FEWEST_RUNS = 10  # in a batch on a large table; their labels weigh less than a few of its columns
SAMPLE_ROWS = 2**17  # a larger table is seeded and refined on a sample of this size

History = list[tuple[float, int, bool]]  # each restart's cost, its iterations, and whether it converged


@dataclass
class Search:
    """`open_table` gives the table with no memory of any run. `sample` is all of its rows, or a fair part."""

    open_table: Callable[[], Table]
    sample: Rows
    n_rows: int
    k: int
    max_iter: int
    rng: np.random.Generator
    report: Callable[[str], object]

    @property
    def batch(self) -> int:
        """Runs at a time."""
        by_centres = BATCH_CELLS // (self.k * self.sample.geometry.width)
        by_labels = max(BATCH_LABELS // self.n_rows, FEWEST_RUNS)
        return max(1, min(by_centres, by_labels))

    def restarts(self, init: str | np.ndarray, n_init: int) -> Iterator[Run]:
        """The plain algorithm from each start."""
        if isinstance(init, np.ndarray) or init == "cao":
            n_init = 1
        for part in blocks(n_init, self.batch):

            def progress(step: int, ended: int, before: int = part.start) -> None:
                self.report(f"{before + ended} of {n_init} runs done, step {step}")

            n_runs = part.stop - part.start
            yield from lloyd(self.open_table(), self._starts(init, n_runs), self.max_iter, progress)

    def best_restart(self, init: str | np.ndarray, n_init: int) -> tuple[Run, History]:
        """The run of the lowest cost, and how each ended."""
        leaders: list[Run] = []  # only the best so far is kept, as a centre can be long
        history = []
        for run in self.restarts(init, n_init):
            leaders = [lowest([*leaders, run])]
            history.append((run.cost, run.n_iter, run.converged))
        return leaders[0], history

    def restarts_agree(self, history: History) -> bool:
        """Whether swaps are not worth their time, which on a tiny table is most of a fit's."""
        costs = np.array([cost for cost, _, _ in history])
        n_lowest = np.count_nonzero(costs <= costs.min() * (1 + SAME_OPTIMUM))
        return is_tiny(self.sample, self.k) and bool(n_lowest >= AGREEING)

    def refine(self, run: Run, *, with_cao: bool, effort: Effort = THOROUGH) -> Run:
        """A run of lower cost if one is found, or else `run`."""
        rows = self.sample
        max_iter = self.max_iter
        if self.k == 1:
            return run
        try:
            found = run
            if len(run.labels) != rows.n:
                [found] = lloyd(InMemory(rows), run.centres[None].copy(), max_iter)
            if with_cao:
                found = lowest([found, *lloyd(table_type(rows, self.k)(rows), cao(rows, self.k), max_iter)])
            found = refine(rows, found, effort, self.rng, max_iter, self.batch, self.stage("refining, round"))
            if rows.n < self.n_rows:
                progress = self.stage("settling, step")
                [found] = lloyd(self.open_table(), found.centres[None], max_iter, progress)
        except TooFewRows:  # a sample may lack the rare rows, and rows with missing values fit many centres
            return run
        return replace(lowest([run, found]), n_iter=run.n_iter)

    def finish(self, run: Run, *, relocate: bool) -> Run:
        """The run with its exact cost. With `relocate`, costly rows are tried as centres while that gains."""
        table = self.open_table()
        run = table.finish(run, self.max_iter)
        for _ in range(self.k - 1 if relocate else 0):
            start = relocated(table, run)
            if start is None:
                break
            table = self.open_table()
            progress = self.stage("trying a costly row, step")
            try:
                [trial] = lloyd(table, start[None], min(TRIAL_STEPS, self.max_iter), progress)
                if lowest([run, trial]) is run:
                    break
                found = trial if trial.converged else self.settle(trial.centres, no_worse_than=trial)
            except TooFewRows:  # rows with missing values fit many centres
                break
            run = table.finish(replace(found, n_iter=run.n_iter), self.max_iter)
        return run

    def settle(self, centres: np.ndarray, no_worse_than: Run) -> Run:
        """Run to the end on all the rows, with momentum unless that ends too high."""
        progress = self.stage("settling, step")
        run = lloyd_with_momentum(self.open_table, centres, self.max_iter, progress)
        return self.at_least_as_good(run, no_worse_than)

    def at_least_as_good(self, run: Run, other: Run) -> Run:
        """`run`, or if `other` is cheaper, where Lloyd's steps lead from that."""
        if lowest([run, other]) is other:
            [run] = lloyd(self.open_table(), other.centres[None].copy(), self.max_iter)
        return run

    def stage(self, name: str) -> Progress:
        """Reports the steps of one stage of the fit."""
        return lambda number, _: self.report(f"{name} {number}")

    def _starts(self, init: str | np.ndarray, n_runs: int) -> np.ndarray:
        if isinstance(init, np.ndarray):
            return init[None].copy()
        if init == "cao":
            return cao(self.sample, self.k)
        if init == "random":
            return at_random(self.sample, n_runs, self.k, self.rng)
        return plus_plus(self.sample, self.rng.random((n_runs, self.k)))


def sample_positions(n_rows: int, rng: np.random.Generator) -> np.ndarray:
    """The rows to seed and refine on, in order: all of them, unless the table is large."""
    if n_rows <= SAMPLE_ROWS:
        return np.arange(n_rows)
    return np.sort(rng.choice(n_rows, SAMPLE_ROWS, replace=False))
