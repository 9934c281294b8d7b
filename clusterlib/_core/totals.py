"""Each cluster's totals (see `geometry`), in float64: counted afresh, or updated from the rows that moved."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from scipy import sparse

from .geometry import cluster_weights
from .product import BLOCK_FEATURES, BLOCK_SCORES, FEWEST_ROWS
from .rows import Rows
from .threads import MAX_THREADS, blocks, map_blocks, multiply

SUMMED_ROWS = 2**13  # in a block; their counts are exact in float32
DENSE_CLUSTERS = 64  # with more, a sparse membership matrix is quicker
COUNTED_ROWS = 2**18  # of a wide category, at a time
PROBED_ROWS = 64  # enough to find a common level
MOVE_CELLS = 400  # moving one value of a row takes about as long as this many cells of a product
THINNEST_PRODUCT = 16  # a product with fewer clusters than this runs no faster
FEW_CELLS = 2**19  # a product of so few takes less time than finding the rows that moved
MOST_MOVED = 0.1  # share of the rows past which their positions would take too much memory
COMPARED_LABELS = 2**23  # at a time, which bounds the positions that are held
MOVED_CELLS = 2**16  # at a time, so that they stay in the cache
LEAST_LEFT = 1 / 64  # of a weight; what is left after more has been taken away is mostly rounding error


def tally(rows: Rows, labels: np.ndarray, k: int) -> np.ndarray:
    """Totals (n_runs, k, ...) of labels (n_runs, n)."""
    geometry = rows.geometry
    sums = _feature_sums(rows, labels, k)
    totals = _lay_out(rows, sums)
    if not len(rows.codes):
        return totals
    _, counts, _ = geometry.split(totals)
    counts[..., rows.indicator_slot] = sums[..., rows.constant + 1 :]

    # Each category leaves one level uncounted, which then gets the weight that the others leave.
    uncounted = geometry.starts.copy()
    for category in rows.wide.tolist():
        start = geometry.starts[category]
        slots = counts[..., start : start + geometry.sizes[category]]
        uncounted[category] += _count_levels(rows, category, labels, out=slots)
    counted = np.add.reduceat(counts, geometry.starts, axis=-1)
    counts[..., uncounted] = np.maximum(cluster_weights(totals)[..., None] - counted, 0)
    return totals


def update(rows: Rows, totals: np.ndarray, old: Sequence[np.ndarray], new: np.ndarray) -> np.ndarray:
    """The totals after the labels have gone from `old` to `new`, by the cheaper way for each run."""
    n_runs, k, length = totals.shape
    if new.size * k * rows.n_features <= FEW_CELLS:
        is_same = np.equal(old, new).all(axis=1)  # such a run keeps its very totals, and so ends
        return np.where(is_same[:, None, None], totals, tally(rows, new, k))

    most_movers = _most_movers(rows, n_runs, k)
    updated = totals.copy()
    afresh = np.zeros(n_runs, bool)
    for group in blocks(n_runs, COMPARED_LABELS // rows.n):
        moves = []
        for run in range(group.start, group.stop):
            has_moved = old[run] != new[run]
            n_movers = np.count_nonzero(has_moved)
            if n_movers > most_movers:
                afresh[run] = True
            elif n_movers:
                movers = has_moved.nonzero()[0]
                first_cluster = np.intp(run * k)
                moves.append([movers, first_cluster + old[run][movers], first_cluster + new[run][movers]])
        if moves:
            row, source, target = np.concatenate(moves, axis=1)
            _move(rows, updated.reshape(n_runs * k, length), row, source, target)

    weights = slice(rows.geometry.width, None)
    afresh |= (updated[..., weights] < LEAST_LEFT * totals[..., weights]).any(axis=(1, 2))
    if afresh.all():
        del updated  # totals can be long
        return tally(rows, new, k)
    if afresh.any():
        updated[afresh] = tally(rows, new[afresh], k)
    return updated


def _most_movers(rows: Rows, n_runs: int, k: int) -> float:
    """How many rows can be moved in the time that it takes to count one run afresh."""
    to_count = (k + THINNEST_PRODUCT / n_runs) * rows.n_features + MOVE_CELLS * len(rows.wide)
    to_move = MOVE_CELLS * (len(rows.numbers) + len(rows.codes) + 1)
    return rows.n * min(to_count / to_move, MOST_MOVED)


def _feature_sums(rows: Rows, labels: np.ndarray, k: int) -> np.ndarray:
    """(n_runs, k, features): the product of a 0/1 membership matrix and the table's dense form."""
    p = rows.geometry.p
    n_runs = len(labels)
    clusters = np.arange(k, dtype=labels.dtype)[:, None]
    is_sparse = k > DENSE_CLUSTERS
    fitting = max(BLOCK_SCORES // (n_runs if is_sparse else n_runs * k), FEWEST_ROWS)
    parts = blocks(rows.n, min(fitting, SUMMED_ROWS, BLOCK_FEATURES // rows.n_features))

    def work(share: slice) -> np.ndarray:
        sums = np.zeros((n_runs, k, rows.n_features))
        for block in parts[share]:
            if is_sparse:
                sums += _sparse_sums(rows, labels, k, block)
                continue
            members = labels[:, None, block] == clusters
            flags = rows.dense(block)[p:]  # every feature after the numbers is 0 or 1
            if rows.weights is None:
                # The counts are exact, so the first cluster's follow from the others'.
                others = _sum_by_cluster(members[:, 1:].astype(flags.dtype), flags)
                sums[:, 1:, p:] += others
                sums[:, 0, p:] += np.einsum("ij->i", flags) - others.sum(axis=1)
            else:
                members = members * rows.weights[block]
                sums[..., p:] += _sum_by_cluster(members, flags)
            if p:
                sums[..., :p] += _sum_by_cluster(members, rows.filled(block))
        return sums

    # A fixed split, so that the order of the additions does not depend on the number of threads.
    shares = blocks(len(parts), ceil(len(parts) / MAX_THREADS))
    return np.sum(map_blocks(work, shares), axis=0)


def _sparse_sums(rows: Rows, labels: np.ndarray, k: int, block: slice) -> np.ndarray:
    """The sums of one block, in a time that does not grow with k."""
    features = rows.dense(block).T.astype(float, order="C")
    features[:, : rows.geometry.p] = rows.filled(block).T  # with all their digits
    n_rows, n_runs = len(features), len(labels)
    clusters = labels[:, block].T + k * np.arange(n_runs)
    weights = np.ones(n_rows) if rows.weights is None else rows.weights[block]
    entries = np.repeat(weights, n_runs), clusters.ravel(), n_runs * np.arange(n_rows + 1)
    return (sparse.csc_array(entries, (n_runs * k, n_rows)) @ features).reshape(n_runs, k, -1)


def _sum_by_cluster(members: np.ndarray, features: np.ndarray) -> np.ndarray:
    """(n_runs, k, rows) and (features, rows) to (n_runs, k, features), in one product for all the runs."""
    n_runs, k, n_rows = members.shape
    return multiply(members.reshape(-1, n_rows), features.T).reshape(n_runs, k, len(features))


def _count_levels(rows: Rows, category: int, labels: np.ndarray, out: np.ndarray) -> int:
    """Add a wide category's counts to `out`, (n_runs, k, levels), but for one common level. Returns that."""
    codes = rows.codes[category]
    _, k, n_levels = out.shape
    common = int(np.bincount(codes[:: rows.n // PROBED_ROWS + 1]).argmax())
    for block in blocks(rows.n, max(COUNTED_ROWS, k * n_levels)):
        others = block.start + np.flatnonzero(codes[block] != common)
        levels = codes[others]
        weights = None if rows.weights is None else rows.weights[others]
        for run, counts in enumerate(out):
            cells = labels[run].take(others) * np.intp(n_levels) + levels
            counts += np.bincount(cells, weights, k * n_levels).reshape(k, n_levels)
    return common


def _move(rows: Rows, totals: np.ndarray, row: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """Take each row out of its `source` cluster's totals and add it to its `target`'s, in place."""
    geometry = rows.geometry
    n_clusters, length = totals.shape
    n_numeric = rows.constant + 1
    features = np.arange(n_numeric)[:, None]
    n_columns = geometry.p + len(rows.codes)
    for part in blocks(len(row), max(MOVED_CELLS, totals.size) // n_columns):
        movers = row[part]
        values = rows.numeric(movers, np.empty((n_numeric, len(movers))))
        slots = geometry.p + geometry.starts[:, None] + rows.codes.take(movers, axis=1)
        slot_weights = None
        if rows.weights is not None:
            values *= rows.weights[movers]
            slot_weights = np.tile(rows.weights[movers], len(rows.codes))

        for apply, cluster in [(np.add, target[part]), (np.subtract, source[part])]:
            cells = cluster * n_numeric + features
            sums = np.bincount(cells.ravel(), values.ravel(), n_clusters * n_numeric)
            apply(totals, _lay_out(rows, sums.reshape(n_clusters, n_numeric)), out=totals)
            if len(rows.codes):
                cells = cluster * length + slots
                counts = np.bincount(cells.ravel(), slot_weights, totals.size)
                apply(totals, counts.reshape(totals.shape), out=totals)


def _lay_out(rows: Rows, sums: np.ndarray) -> np.ndarray:
    """Totals without the levels, from the sums of the features up to the constant."""
    p = rows.geometry.p
    width = rows.geometry.width
    totals = np.zeros((*sums.shape[:-1], width + p + 1))
    totals[..., :p] = sums[..., :p]
    # A number that is never missing is observed in the cluster's whole weight.
    totals[..., width:] = sums[..., rows.constant, None]
    totals[..., width + rows.incomplete] = sums[..., p : rows.constant]
    return totals
