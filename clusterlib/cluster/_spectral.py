"""Spectral clustering: Shi and Malik's normalised cut of the graph of nearest neighbours."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import aslinearoperator, eigsh

from .._core.numbering import largest_first
from .._table import check_count, make_rng
from ..distances._measures import Measure
from ..distances._pairs import Pairs, check_pair_count
from ..distances._precomputed import Precomputed
from ._by_distance import DistanceModel, check_clusters, too_few_rows
from ._centres import KMeans

MAX_ROWS = 100_000  # every pair is measured once, which then takes minutes
MAX_CLUSTERS = 200
MAX_EDGES = 20_000_000  # rows x neighbours
DENSE_ROWS = 2 * MAX_CLUSTERS  # the sparse solver needs several rows for each eigenvector
LANCZOS_VECTORS = 40  # beside those that are wanted; with fewer, long thin clusters take many restarts
TOLERANCE = 1e-9  # of the eigenvalues


class SpectralClustering(DistanceModel):
    """Clusters of any shape, found by cutting few of the links between each row and its nearest neighbours.

    The leading eigenvectors of that graph give each row `n_clusters` coordinates, in which rows that are well
    linked lie close together. k-means then clusters those. Every pair of rows is measured, a block at a
    time, so the time grows as the square of the rows, but the memory only as the rows.

    Equal rows are one node of the graph, which weighs as much as all of them. If the graph falls into more
    pieces than `n_clusters`, the smallest piece joins its nearest until that many are left.

    Parameters
    ----------
    n_clusters : int
    n_neighbors : int
        How many distinct rows each row is linked to, counting itself, as in scikit-learn. A small table gets
        fewer: no more than a cluster of average size holds. Ties between neighbours are broken at random.
    metric, types, feature_weights, scale, gamma
        As in `KMedoids`. Two rows with no value in common are not neighbours.
    random_state : int, numpy generator or None

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Clusters are numbered from the largest down.
    embedding_ : array of shape (n_rows, n_clusters)
        The coordinates that k-means clustered.
    n_connected_components_ : int
        The pieces of the graph. If there are more than `n_clusters`, try more neighbours.

    Examples
    --------
    >>> rows = [[0], [1], [2], [3], [4], [5], [6], [9], [10], [11]]
    >>> SpectralClustering(2, n_neighbors=3, random_state=0).fit_predict(rows)
    array([0, 0, 0, 0, 0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        n_neighbors: int = 10,
        metric: str = "gower",
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "range",
        gamma: float | str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.gamma = gamma
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X; `y` is ignored."""
        rng = make_rng(self.random_state)
        frame = self._as_frame(X)
        k = self._check_sizes(len(frame))
        measure = self._learn_measure(frame, None)
        rows, node_of_row = _distinct_rows(frame, measure, rng)
        if len(rows) < k:
            raise too_few_rows(len(rows), k)
        counts = np.bincount(node_of_row).astype(float)

        pairs = measure.among(frame, rows)
        n_neighbors = min(self.n_neighbors, max(len(rows) // k, 2), len(rows))
        graph = _graph(pairs, n_neighbors, counts, frame.index[rows])
        n_pieces, pieces = connected_components(graph, directed=False)
        pieces = _join_pieces(pairs, pieces, counts, k)
        embedding = _embed(graph, pieces, k, rng)
        if n_pieces >= k:
            labels = pieces[node_of_row]
        else:
            k_means = KMeans(k, scale=None, random_state=rng).fit(embedding, sample_weight=counts)
            labels = k_means.labels_[node_of_row]

        self.labels_ = largest_first(labels)[labels]
        self.embedding_ = embedding[node_of_row]
        self.n_connected_components_ = n_pieces
        self._note_columns(frame.columns)
        return self

    def _check_sizes(self, n_rows: int) -> int:
        k = check_clusters(self.n_clusters, n_rows)
        n_neighbors = min(check_count("n_neighbors", self.n_neighbors, minimum=2), n_rows)
        way_out = "fit on a sample of the rows, or use KPrototypes, which has no such limit"
        check_pair_count(n_rows, n_rows, type(self).__name__, way_out, MAX_ROWS)
        if k > MAX_CLUSTERS:
            raise ValueError(f"n_clusters={k} is past the limit of {MAX_CLUSTERS}; ask for fewer clusters")
        if n_rows * n_neighbors > MAX_EDGES:
            raise ValueError(
                f"{n_neighbors:,} neighbours for each of {n_rows:,} rows are past the limit of "
                f"{MAX_EDGES:,} links; lower n_neighbors"
            )
        return k


def check_comparable(has_distance: np.ndarray, names: pd.Index) -> None:
    """Refuse the first row that has no distance to any other."""
    if not has_distance.all():
        [name] = names[[has_distance.argmin()]].tolist()
        raise ValueError(
            f"row {name!r} has no distance to any other, because no column has a value in both; "
            "drop the rows that are mostly missing, fill them in, or use KPrototypes"
        )


def _distinct_rows(
    frame: pd.DataFrame, measure: Measure, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One position for each distinct row, and each row's place among those.

    They are shuffled. Ties between neighbours go to the first, and a table is often sorted by something.
    """
    if isinstance(measure, Precomputed):
        values = frame
    else:
        values = pd.DataFrame(np.vstack([measure.schema.numbers(frame), measure.schema.codes(frame)]).T)
    keys, _ = pd.factorize(pd.util.hash_pandas_object(values, index=False))
    places = rng.permutation(keys.max() + 1)[keys]
    return np.unique(places, return_index=True)[1], places


def _graph(pairs: Pairs, n_neighbors: int, counts: np.ndarray, names: pd.Index) -> sparse.csr_array:
    """A link weighs 1 for each pair of rows that chose each other, and 1/2 where only one of them chose."""
    distances, neighbours = pairs.nearest(n_neighbors)
    nodes = np.arange(pairs.n)[:, None]
    is_link = ~np.isnan(distances) & (neighbours != nodes)
    check_comparable(is_link.any(axis=1) | (pairs.n == 1), names)
    chooser = np.broadcast_to(nodes, neighbours.shape)[is_link]
    chosen = neighbours[is_link]
    choices = sparse.csr_array((counts[chooser] * counts[chosen], (chooser, chosen)), (pairs.n, pairs.n))
    among_copies = sparse.diags_array(counts * (counts - 1))
    return sparse.csr_array((choices + choices.T) / 2 + among_copies)


def _join_pieces(pairs: Pairs, pieces: np.ndarray, counts: np.ndarray, k: int) -> np.ndarray:
    """At most k pieces. Any grouping of them cuts no link, so the graph itself cannot choose one."""
    sizes = np.bincount(pieces, counts)
    for _ in range(len(sizes) - k):
        smallest = sizes.argmin()
        inside = pieces == smallest
        distances = np.full(pairs.n, np.finfo(float).max)
        for node in np.flatnonzero(inside).tolist():
            np.fmin(distances, pairs.block(slice(node, node + 1))[0], out=distances)
        distances[inside] = np.inf
        nearest = pieces[distances.argmin()]
        pieces = np.where(inside, nearest, pieces)
        sizes[nearest] += sizes[smallest]
        sizes[smallest] = np.inf
    return np.unique(pieces, return_inverse=True)[1]


def _embed(graph: sparse.csr_array, pieces: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """(nodes, k): the leading eigenvectors of a random walk on the graph, `D^-1 W`."""
    n_nodes = len(pieces)
    roots = np.sqrt(np.maximum(graph.sum(axis=1), np.finfo(float).eps))  # of the degrees, D
    # Each piece has an eigenvector of eigenvalue 1. A solver can miss repeats, so these are written down.
    known = roots[:, None] * (pieces[:, None] == np.arange(pieces.max() + 1))
    known /= np.linalg.norm(known, axis=0)
    n_wanted = k - known.shape[1]
    if n_wanted == 0:
        return known / roots[:, None]

    # The symmetric form of the walk has eigenvalues from -1 to 1. The known ones are moved down to -2.
    walk = aslinearoperator(graph / roots[:, None] / roots)
    rest = walk - aslinearoperator(3 * known) @ aslinearoperator(known.T)
    if n_nodes <= DENSE_ROWS:
        _, vectors = np.linalg.eigh(rest @ np.eye(n_nodes))
    else:
        start = rng.normal(size=n_nodes)
        n_vectors = min(2 * n_wanted + LANCZOS_VECTORS, n_nodes)
        _, vectors = eigsh(rest, n_wanted, which="LA", v0=start, ncv=n_vectors, tol=TOLERANCE)
    leading = vectors[:, ::-1][:, :n_wanted]
    # An eigenvector could point either way.
    leading = leading * np.sign(leading[np.abs(leading).argmax(axis=0), np.arange(n_wanted)])
    return np.hstack([known, leading]) / roots[:, None]
