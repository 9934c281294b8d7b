"""Each cluster's totals (see `geometry`), in float64: counted afresh, or updated from the rows that moved."""

import numpy as np

from .rows import Rows
from .threads import blocks, map_blocks


def tally(rows: Rows, labels: np.ndarray, k: int) -> np.ndarray:
    """Totals (n_runs, k, ...) of labels (n_runs, n), as products of a 0/1 membership matrix and the table."""
    geometry, n_runs = rows.geometry, len(labels)
    p, width, starts = geometry.p, geometry.width, geometry.starts
    clusters = np.arange(k, dtype=labels.dtype)[:, None]
    size = min(max(2**18 // (n_runs * k), 256), 2**13, 2**22 // rows.depth)

    def work(share: slice) -> np.ndarray:
        sums = np.zeros((n_runs * k, rows.depth))
        for start in range(share.start, share.stop, size):
            block = slice(start, min(start + size, share.stop))
            member = (labels[:, None, block] == clusters).reshape(n_runs * k, -1)
            flags = rows.dense(block)[p:]
            # Counts of a block are exact in float32. Sums of numbers and of weights are not.
            member = member.astype(flags.dtype) if rows.weights is None else member * rows.weights[block]
            sums[:, p:] += member @ flags.T
            if p:
                sums[:, :p] += member @ rows.filled(block).T
        return sums

    # A fixed split, so that the order of the additions does not depend on the number of threads.
    sums = np.sum(map_blocks(work, blocks(rows.n, max(size, -(-rows.n // 8)))), axis=0)
    weight, counts = sums[:, rows.ones, None], sums[:, rows.ones + 1 :]

    totals = np.zeros((n_runs * k, width + p + 1))
    totals[:, :p] = sums[:, :p]
    totals[:, width:] = weight
    totals[:, width + rows.gaps] = sums[:, p : rows.ones]
    totals[:, p + starts[rows.owner] + rows.level] = counts
    # A category's first level has no line of its own: it holds the weight that the others leave.
    running = np.cumsum(np.hstack([0 * weight, counts]), axis=1)
    edges = np.searchsorted(rows.owner, np.append(rows.narrow, len(starts)))
    totals[:, p + starts[rows.narrow]] = np.maximum(weight - np.diff(running[:, edges], axis=1), 0)

    totals = totals.reshape(n_runs, k, -1)
    for column in rows.wide:
        slots = slice(p + starts[column], p + starts[column] + geometry.sizes[column])
        for run in range(n_runs):
            cells = labels[run] * geometry.sizes[column] + rows.codes[column]
            totals[run, :, slots] = np.bincount(cells, rows.weights, k * geometry.sizes[column]).reshape(
                k, -1
            )
    return totals


def update(rows: Rows, totals: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The totals after the labels have gone from `old` to `new`, by the cheaper way for each run."""
    k, tail = totals.shape[1], rows.geometry.width
    # Moving a row costs about as much as 200 cells of the product, for each of its attributes.
    few = rows.n * min(
        (k * rows.depth + 200 * len(rows.wide)) / (200 * (len(rows.numbers) + len(rows.codes))), 0.2
    )
    movers = {}
    for run in range(len(new)) if few > 32 else ():
        if np.count_nonzero(moved := old[run] != new[run]) <= few:
            movers[run] = np.flatnonzero(moved)
    updated = totals.copy()
    if movers:
        run, row = (
            np.repeat(list(movers), [len(row) for row in movers.values()]),
            np.concatenate([*movers.values()]),
        )
        _move(rows, updated, row, run * k + old[run, row], run * k + new[run, row])
    # What is left after nearly all of a weight has been taken away is mostly rounding error.
    afresh = (updated[..., tail:] < totals[..., tail:] / 64).any(axis=(1, 2))
    afresh |= (old != new).any(axis=1) if few <= 32 else ~np.isin(np.arange(len(new)), list(movers))
    if afresh.any():
        updated[afresh] = tally(rows, new[afresh], k)
    return updated


def _move(rows: Rows, totals: np.ndarray, row: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """Take each row out of one cluster's totals and add it to another's."""
    geometry, flat = rows.geometry, totals.reshape(-1)
    p, length = geometry.p, totals.shape[-1]
    fixed = np.r_[:p, geometry.width : length][:, None]
    for part in blocks(len(row), 2**16 // (2 * p + len(rows.codes)) + 1):
        index = row[part]
        slots = np.vstack(
            [np.repeat(fixed, len(index), axis=1), p + geometry.starts[:, None] + rows.codes[:, index]]
        )
        values = np.ones(slots.shape)
        values[:p] = rows.filled(index)
        values[p + rows.gaps] = ~np.isnan(rows.numbers[rows.gaps[:, None], index])
        if rows.weights is not None:
            values *= rows.weights[index]
        np.subtract.at(flat, (slots + source[part] * length).ravel(), values.ravel())
        np.add.at(flat, (slots + target[part] * length).ravel(), values.ravel())
