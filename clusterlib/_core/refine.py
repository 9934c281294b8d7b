"""Escape from a local optimum: swap a centre for a row, and let Lloyd's algorithm tidy up.

Lloyd's steps only nudge centres, so two of them can stay in one group while another group has none. A swap
moves a centre any distance at once. Each round tries a batch of swaps, and keeps the best if it gains.
"""

from dataclasses import dataclass

import numpy as np

from .costs import Costs
from .lloyd import InMemory, Progress, Run, lowest
from .rows import Rows
from .seeding import draw
from .threads import blocks
from .tiny import is_tiny
from .totals import tally

SWAPS = 16  # in a round
DRAWS_PER_SWAP = 2  # rows that are weighed for each swap that is tried
TRIAL_STEPS = 5  # most swaps have shown their worth by then
WEIGHED_COSTS = 2**16  # of drawn rows, at a time, so that they stay in the cache
COMPARED_CENTRES = 32  # at a time, which bounds the costs that are held


@dataclass(frozen=True)
class Effort:
    """How long the swaps go on."""

    patience: int  # rounds without a gain
    max_rounds: int  # bounds the time where gains keep coming
    last_chance: bool  # means can creep for long before they gain, so the last round's trials run to the end


THOROUGH = Effort(patience=5, max_rounds=18, last_chance=True)
QUICK = Effort(patience=3, max_rounds=14, last_chance=False)  # for a sample, whose small gains are chance
NO_SWAPS = Effort(patience=0, max_rounds=0, last_chance=False)


def refine(
    rows: Rows,
    run: Run,
    effort: Effort,
    rng: np.random.Generator,
    max_iter: int,
    batch: int,
    progress: Progress,
) -> Run:
    """The best run that swaps lead to, or `run` itself. At most `batch` runs are made at a time."""
    k = len(run.centres)
    # Idle rounds all start from the same run, so a tiny table saves time by making one round of them.
    n_swaps, patience = (SWAPS * effort.patience, 1) if is_tiny(rows, k) else (SWAPS, effort.patience)
    idle_rounds = 0
    for number in range(1, effort.max_rounds + 1):
        if idle_rounds == patience or run.cost == 0:
            break
        progress(number, 0)
        [totals] = tally(rows, run.labels[None], k)
        starts = _swaps(rows, run, min(n_swaps, batch), rng)
        is_last_chance = effort.last_chance and idle_rounds == patience - 1
        steps = max_iter if is_last_chance else min(TRIAL_STEPS, max_iter)
        best = lowest([run, *InMemory(rows).resume(run.labels, totals, starts, steps)])
        if best is run:
            idle_rounds += 1
            continue
        if not best.converged:
            [best] = InMemory(rows).resume(run.labels, totals, best.centres[None].copy(), max_iter)
        run = best
        idle_rounds = 0
    return run


def _swaps(rows: Rows, run: Run, n_swaps: int, rng: np.random.Generator) -> np.ndarray:
    """Sets of centres, in each of which a row drawn by cost replaces the centre that is cheapest to lose."""
    k = len(run.centres)
    n_draws = DRAWS_PER_SWAP * n_swaps
    nearest, second = two_nearest(rows, run)
    odds = np.broadcast_to(rows.weighted(nearest), (n_draws, rows.n))
    newcomers = rows.as_centres(draw(odds, rng.random(n_draws)))

    # The cost at once after each swap: the rows of the lost centre go to the newcomer or to their second.
    after = np.empty((n_draws, k))
    by_cluster = np.argsort(run.labels, kind="stable")
    first_rows = np.searchsorted(run.labels[by_cluster], np.arange(k))
    to_newcomers = Costs(rows, newcomers).approximate()
    for part in blocks(n_draws, WEIGHED_COSTS // rows.n):
        if_kept = rows.weighted(np.minimum(to_newcomers[part], nearest))
        if_lost = rows.weighted(np.minimum(to_newcomers[part], second))
        rises = (if_lost - if_kept).take(by_cluster, axis=1)
        after[part] = np.add.reduceat(rises, first_rows, axis=1, dtype=float)
        after[part] += if_kept.sum(axis=1, keepdims=True)

    # Half are taken as drawn, since some swaps only pay after a few steps. The others are the best at once.
    priority = after.min(axis=1)
    priority[: n_swaps // 2] = 0
    chosen = np.argsort(priority, kind="stable")[:n_swaps]
    lost = after[chosen].argmin(axis=1)

    starts = np.tile(run.centres, (n_swaps, 1, 1))
    starts[np.arange(n_swaps), lost] = newcomers[chosen]
    return starts


def two_nearest(rows: Rows, run: Run) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cost against its own centre, and against the best of the others."""
    own = np.zeros(rows.n, rows.dtype)
    other = np.full(rows.n, np.inf, rows.dtype)
    for part in blocks(len(run.centres), COMPARED_CENTRES):
        costs = Costs(rows, run.centres[part]).approximate()
        is_own = run.labels == np.arange(part.start, part.stop, dtype=run.labels.dtype)[:, None]
        own = own + (costs * is_own).sum(axis=0)
        costs[is_own] = np.inf
        other = np.minimum(other, costs.min(axis=0))
    return own, other
