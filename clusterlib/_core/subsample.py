"""The default search of a large table: all of it on a few thousand rows, and only its result on the rest."""

from dataclasses import replace
from functools import partial

import numpy as np

from .breathing import breathing_kmeans
from .lloyd import InMemory, Run, TooFewRows, lloyd, lloyd_with_momentum, lowest
from .refine import QUICK
from .rows import Rows
from .search import RESTARTS, History, Search
from .seeding import cao
from .threads import blocks
from .totals import tally

SEARCHED_ROWS = 2**12  # twice as many take a third longer, and end about 0.1% lower at best
LARGEST_SHARE = 0.5  # of the table; a larger sample would save too little
ROWS_PER_CENTRE = 64  # that the search sees at least
OWN_SLOTS = 128  # a category's commonest levels keep theirs in the search; the rest share as many again


def search_a_sample(search: Search, init: str) -> tuple[Run, History] | None:
    """The best run, and the restarts' costs on the whole table. None if a sample is no shortcut."""
    size = max(SEARCHED_ROWS, ROWS_PER_CENTRE * search.k)
    if size >= LARGEST_SHARE * search.sample.n or search.k == 1:
        return None
    rows = _draw(search.sample, size, search.rng)
    narrow = _fold_rare_levels(rows, max(OWN_SLOTS, search.k))
    small = replace(search, open_table=partial(InMemory, narrow), sample=narrow, n_rows=size)
    try:
        restarts = list(small.restarts(init, RESTARTS))
        refined = small.refine(lowest(restarts), with_cao=True, effort=QUICK)
        best, costs = _evaluate(search, rows, [*restarts, refined])
        best = _settle(search, best)
    except TooFewRows:  # a sample may lack the rare rows
        return None
    history = [(cost, run.n_iter, run.converged) for run, cost in zip(restarts, costs, strict=False)]
    return replace(best, n_iter=refined.n_iter), history


def _draw(rows: Rows, size: int, rng: np.random.Generator) -> Rows:
    """Rows without weights: a heavy one is drawn more often instead."""
    if rows.weights is None:
        chosen = rng.choice(rows.n, size, replace=False)
    else:
        chosen = rng.choice(rows.n, size, p=rows.weights / rows.weights.sum())
    chosen.sort()
    return Rows(rows.geometry, rows.numbers.take(chosen, axis=1), rows.codes.take(chosen, axis=1))


def _fold_rare_levels(rows: Rows, n_own: int) -> Rows:
    """The rows with short centres. A shared slot holds under 1% of the rows, and so has little say."""
    n_slots = 2 * n_own
    sizes = rows.geometry.sizes
    codes = rows.codes.copy()
    for category in np.flatnonzero(sizes > n_slots):
        commonest_first = np.argsort(-np.bincount(codes[category]), kind="stable")
        ranks = np.argsort(commonest_first)[codes[category]]
        codes[category] = np.where(ranks < n_own, ranks, n_own + ranks % n_own)
    geometry = replace(rows.geometry, sizes=np.minimum(sizes, n_slots))
    return Rows(geometry, rows.numbers, codes)


def _evaluate(search: Search, rows: Rows, runs: list[Run]) -> tuple[Run, list[float]]:
    """Assign the whole table to each run's centres: the cheapest result, and every cost."""
    leaders: list[Run] = []  # only the best so far is kept, as a centre can be long
    costs = []
    for part in blocks(len(runs), search.batch):
        labels = np.array([run.labels for run in runs[part]])
        centres = rows.geometry.centres(tally(rows, labels, search.k))
        evaluated = lloyd(search.open_table(), centres, max_iter=1)
        leaders = [lowest([*leaders, *evaluated])]
        costs += [run.cost for run in evaluated]
    return leaders[0], costs


def _settle(search: Search, start: Run) -> Run:
    """Run on to the end, and mend what the sample got wrong. No restart is cheaper than the result."""
    rows = search.sample
    max_iter = search.max_iter
    run = lloyd_with_momentum(
        partial(InMemory, rows), start.centres, max_iter, search.stage("settling, step")
    )
    if rows.geometry.modes or not rows.geometry.p:
        # Among categories many optima are nearly equal, and a sample cannot rank them.
        run = lowest([run, *lloyd(InMemory(rows), cao(rows, search.k), max_iter)])
    run = breathing_kmeans(rows, run, search.rng, search.stage("breathing, round"))
    if not run.converged or rows.n < search.n_rows:
        return search.settle(run.centres, no_worse_than=start)
    return search.at_least_as_good(run, start)
