"""Escape from a local optimum: swap a centre for a row, and let Lloyd's algorithm tidy up.

Lloyd's steps only nudge centres, so two of them can stay in one group while another group has none. A swap
moves a centre any distance at once. Each round tries a batch of swaps, and keeps the best if it gains.
"""

import numpy as np

from .costs import Costs
from .lloyd import InMemory, Run, Tick, lowest
from .rows import Rows
from .seeding import draw
from .threads import blocks
from .totals import tally

SWAPS = 16  # in a round
TRIAL_STEPS = 5  # most swaps have shown their worth by then
PATIENCE = 5  # rounds without a gain
MAX_ROUNDS = 18  # bounds the time where gains keep coming


def refine(rows: Rows, run: Run, rng: np.random.Generator, max_iter: int, batch: int, tick: Tick) -> Run:
    """The best run that swaps lead to, or `run` itself. At most `batch` runs are made at a time."""
    last_gain = 0
    for round_ in range(1, MAX_ROUNDS + 1):
        if round_ - last_gain > PATIENCE or run.cost == 0:
            break
        tick(round_, 0)
        known = run.labels, tally(rows, run.labels[None], len(run.centres))[0]
        starts = _swaps(rows, run, min(SWAPS, batch), rng)
        # Means can creep for many steps before they gain, so the last round's trials run to their end.
        steps = max_iter if round_ - last_gain == PATIENCE else min(TRIAL_STEPS, max_iter)
        trials = InMemory(rows).resume(*known, starts, steps)
        best = lowest([run, *trials])
        if not best.converged and best is not run:
            best = InMemory(rows).resume(*known, best.centres[None].copy(), max_iter)[0]
        if best is not run:
            run, last_gain = best, round_
    return run


def _swaps(rows: Rows, run: Run, n_swaps: int, rng: np.random.Generator) -> np.ndarray:
    """Sets of centres, in each of which a row drawn by cost replaces the centre that is cheapest to lose."""
    k, weights = len(run.centres), 1 if rows.weights is None else rows.weights
    nearest, second = _two_nearest(rows, run)
    odds = np.broadcast_to(nearest * weights, (2 * n_swaps, rows.n))
    newcomers = rows.as_centres(draw(odds, rng.random(len(odds))))

    # The cost at once after each swap: the rows of the lost centre go to the newcomer or to their second.
    after = np.empty((len(newcomers), k))
    for line, costs in zip(after, Costs(rows, newcomers).rough(), strict=True):
        kept = np.minimum(costs, nearest)
        line[:] = rows.total(kept) + np.bincount(run.labels, (np.minimum(costs, second) - kept) * weights, k)
    # Half are the most promising. Half are taken as drawn, since some swaps only pay after a few steps.
    promise = after.min(axis=1)
    promise[: n_swaps // 2] = 0
    chosen = np.argsort(promise, kind="stable")[:n_swaps]

    starts = np.tile(run.centres, (n_swaps, 1, 1))
    starts[np.arange(n_swaps), after[chosen].argmin(axis=1)] = newcomers[chosen]
    return starts


def _two_nearest(rows: Rows, run: Run) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cost against its own centre, and against the best of the others."""
    own, other = np.zeros(rows.n, rows.dtype), np.full(rows.n, np.inf, rows.dtype)
    for part in blocks(len(run.centres), 32):
        costs = Costs(rows, run.centres[part]).rough()
        is_own = run.labels == np.arange(part.start, part.stop, dtype=run.labels.dtype)[:, None]
        own = own + (costs * is_own).sum(axis=0)
        costs[is_own] = np.inf
        other = np.minimum(other, costs.min(axis=0))
    return own, other
