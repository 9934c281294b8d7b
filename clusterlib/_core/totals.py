"""Each cluster's totals (see `geometry`), in float64: counted afresh, or updated from the rows that moved."""

from collections.abc import Sequence

import numpy as np

from .rows import Rows
from .threads import blocks, map_blocks

MOVE_CELLS = 400  # moving one value of a row takes about as long as this many cells of a product
MOST_MOVED = 0.1  # share of the rows past which their positions would take too much memory


def tally(rows: Rows, labels: np.ndarray, k: int) -> np.ndarray:
    """Totals (n_runs, k, ...) of labels (n_runs, n)."""
    geometry = rows.geometry
    starts = geometry.p + geometry.starts
    sums = _dense_sums(rows, labels, k)
    totals = _lay_out(rows, sums)
    totals[..., starts[rows.owner] + rows.level] = sums[..., rows.ones + 1 :]

    # Each category leaves one level uncounted, which then gets the weight that the others leave.
    spared = starts.copy()
    for column in rows.wide:
        codes, size = rows.codes[column], geometry.sizes[column]
        common = np.bincount(codes[:: rows.n // 64 + 1]).argmax()
        spared[column] += common
        for block in blocks(rows.n, max(2**18, k * size)):
            others = block.start + np.flatnonzero(codes[block] != common)
            levels, weights = codes[others], None if rows.weights is None else rows.weights[others]
            for run, slots in enumerate(totals[..., starts[column] : starts[column] + size]):
                cells = labels[run].take(others) * size + levels
                slots += np.bincount(cells, weights, k * size).reshape(k, size)
    if len(starts):
        counted = np.add.reduceat(totals[..., : geometry.width], starts, axis=-1)
        totals[..., spared] = np.maximum(totals[..., -1:] - counted, 0)
    return totals


def _dense_sums(rows: Rows, labels: np.ndarray, k: int) -> np.ndarray:
    """(n_runs, k, depth): the product of a 0/1 membership matrix and the table's dense form."""
    p, n_lines = rows.geometry.p, len(labels) * k
    clusters = np.arange(k, dtype=labels.dtype)[:, None]
    parts = blocks(rows.n, min(max(2**18 // n_lines, 256), 2**13, 2**22 // rows.depth))

    def work(share: slice) -> np.ndarray:
        sums = np.zeros((len(labels), k, rows.depth))
        for block in parts[share]:
            member, flags = labels[:, None, block] == clusters, rows.dense(block)[p:]
            if rows.weights is None:
                # Counts of a block are exact in float32, so the first cluster's follow from the others'.
                others = _times(member[:, 1:].astype(flags.dtype), flags)
                sums[:, 1:, p:] += others
                sums[:, 0, p:] += np.einsum("ij->i", flags) - others.sum(axis=1)
            else:
                member = member * rows.weights[block]
                sums[..., p:] += _times(member, flags)
            if p:
                sums[..., :p] += _times(member, rows.filled(block))
        return sums

    # A fixed split, so that the order of the additions does not depend on the number of threads.
    return np.sum(map_blocks(work, blocks(len(parts), -(-len(parts) // 8))), axis=0)


def _times(member: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """(n_runs, k, rows) times the transpose of (depth, rows), as one product rather than one for each run."""
    return (member.reshape(-1, lines.shape[1]) @ lines.T).reshape(*member.shape[:2], len(lines))


def update(rows: Rows, totals: np.ndarray, old: Sequence[np.ndarray], new: np.ndarray) -> np.ndarray:
    """The totals after the labels have gone from `old` to `new`, by the cheaper way for each run."""
    k, tail = totals.shape[1], rows.geometry.width
    # A product of few lines runs no faster than one of 16.
    cells = (k + 16 / len(new)) * rows.depth + MOVE_CELLS * len(rows.wide)
    few = rows.n * min(cells / (MOVE_CELLS * (len(rows.numbers) + len(rows.codes) + 1)), MOST_MOVED)
    afresh, updated = np.zeros(len(new), bool), totals.copy()
    for group in blocks(len(new), 2**23 // rows.n):
        movers = {}
        for run in range(group.start, group.stop):
            count = np.count_nonzero(moved := old[run] != new[run])
            afresh[run] = count > few
            if 0 < count <= few:
                movers[run] = moved.nonzero()[0]
        if movers:
            row = np.concatenate([*movers.values()])
            first = np.repeat(np.fromiter(movers, np.intp) * k, [len(index) for index in movers.values()])
            source, target = (
                first + np.concatenate([side[run][movers[run]] for run in movers]) for side in (old, new)
            )
            _move(rows, updated.reshape(-1, totals.shape[-1]), row, source, target)
    # What is left after nearly all of a weight has been taken away is mostly rounding error.
    afresh |= (updated[..., tail:] < totals[..., tail:] / 64).any(axis=(1, 2))
    if afresh.all():
        del updated  # totals can be long
        return tally(rows, new, k)
    if afresh.any():
        updated[afresh] = tally(rows, new[afresh], k)
    return updated


def _move(rows: Rows, totals: np.ndarray, row: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """Take each row out of its `source` cluster's totals and add it to its `target`'s, in place."""
    geometry, (n_clusters, length) = rows.geometry, totals.shape
    lines = np.arange(rows.ones + 1)[:, None]
    for part in blocks(len(row), max(2**16, totals.size) // (geometry.p + len(rows.codes))):
        index = row[part]
        values, weights = rows.numeric(index, np.empty((len(lines), len(index)))), None
        if rows.weights is not None:
            values, weights = values * rows.weights[index], np.tile(rows.weights[index], len(rows.codes))
        slots = geometry.p + geometry.starts[:, None] + rows.codes.take(index, axis=1)
        for apply, cluster in [(np.add, target[part]), (np.subtract, source[part])]:
            cells = (cluster * len(lines) + lines).ravel()
            sums = np.bincount(cells, values.ravel(), n_clusters * len(lines)).reshape(n_clusters, -1)
            apply(totals, _lay_out(rows, sums), out=totals)
            cells = (cluster * length + slots).ravel()
            apply(totals, np.bincount(cells, weights, totals.size).reshape(totals.shape), out=totals)


def _lay_out(rows: Rows, sums: np.ndarray) -> np.ndarray:
    """Totals without the levels, from sums of the dense form's first lines."""
    p, width = rows.geometry.p, rows.geometry.width
    totals = np.zeros((*sums.shape[:-1], width + p + 1))
    totals[..., :p] = sums[..., :p]
    totals[..., width:] = sums[..., rows.ones, None]
    totals[..., width + rows.gaps] = sums[..., p : rows.ones]
    return totals
