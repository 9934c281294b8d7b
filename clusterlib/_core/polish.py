"""Two ways to a lower cost that keep to one run at a time, and so suit many rows or many centres."""

from collections.abc import Callable
from math import ceil

import numpy as np

from .costs import Costs
from .geometry import cluster_weights
from .lloyd import InMemory, Run, Table, Tick, lloyd, lowest
from .refine import TRIAL_STEPS, two_nearest
from .rows import Rows
from .seeding import draw

CENTRES_PER_NEWCOMER = 16  # in the first breath
MOST_NEWCOMERS = 8  # in a breath; the more there are, the likelier that one of them spoils it
MAX_BREATHS = 40  # bounds the time where gains keep coming
DRAWS = 32  # rows that are weighed as newcomers, for each breath
LEAST_GAIN = 1e-4  # of the cost; a breath that gains less has failed


def coast(open_table: Callable[[], Table], start: np.ndarray, max_iter: int, tick: Tick) -> Run:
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
        tick(step, 0)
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


def breathe(rows: Rows, run: Run, rng: np.random.Generator, tick: Tick) -> Run:
    """Add centres where the cost is high, then drop as many that are least missed, while that gains.

    The idea is that of Fritzke's breathing k-means (2020). The result may not have converged.
    """
    k = len(run.centres)
    n_newcomers = min(ceil(k / CENTRES_PER_NEWCOMER), MOST_NEWCOMERS)
    for number in range(1, MAX_BREATHS + 1):
        if n_newcomers == 0 or run.cost == 0:
            break
        tick(number, 0)
        more = np.concatenate([run.centres, _newcomers(rows, run, n_newcomers, rng)])
        [wider] = lloyd(InMemory(rows), more[None], TRIAL_STEPS)
        [found] = lloyd(InMemory(rows), _most_needed(rows, wider, k)[None], TRIAL_STEPS)
        if found.cost > run.cost * (1 - LEAST_GAIN):
            n_newcomers -= 1
        run = lowest([run, found])
    return run


def _newcomers(rows: Rows, run: Run, count: int, rng: np.random.Generator) -> np.ndarray:
    """Of rows drawn by cost, those that gain most at once as centres, each beside the ones before it."""
    nearest = Costs(rows, run.centres).own(run.labels).astype(rows.dtype)
    odds = np.broadcast_to(rows.weighted(nearest), (DRAWS, rows.n))
    drawn = rows.as_centres(draw(odds, rng.random(DRAWS)))
    costs = Costs(rows, drawn).rough()
    chosen: list[int] = []
    for _ in range(count):
        np.minimum(costs, nearest, out=costs)
        chosen.append(rows.weighted(costs).sum(axis=1).argmin())
        nearest = costs[chosen[-1]].copy()
    return drawn[chosen]


def _most_needed(rows: Rows, run: Run, k: int) -> np.ndarray:
    """The `k` centres that remain when those go whose rows lose least at their second nearest."""
    nearest, second = two_nearest(rows, run)
    losses = np.bincount(run.labels, rows.weighted(second - nearest), len(run.centres))
    centres = run.centres
    while len(centres) > k:
        lost = losses.argmin()
        gaps = np.square(centres - centres[lost]).sum(axis=1)
        gaps[lost] = np.inf
        losses[gaps.argmin()] = np.inf  # each of two centres in one group is needless, but not both
        centres = np.delete(centres, lost, axis=0)
        losses = np.delete(losses, lost)
    return centres
