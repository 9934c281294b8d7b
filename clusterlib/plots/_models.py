"""Charts for choosing a model's option: where to cut a hierarchy, and DBSCAN's eps."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from sklearn.utils.validation import check_is_fitted

from .._describe import show_count
from .._table import check_count, check_number
from ..cluster import DBSCAN, AgglomerativeClustering
from ..cluster._density import is_within
from ..metrics._labels import NOISE
from ._canvas import canvas, finish, short
from ._theme import GREY, INK, cluster_colour, themed

MAX_LEAVES = 500
UPRIGHT_LEAVES = 12  # more names than this, or longer ones, are turned on their side
UPRIGHT_LETTERS = 6
_DISTANCES = {"gower": "Gower's distance", "prototypes": "k-prototypes cost", "precomputed": "distance"}


@themed()
def dendrogram(
    model: AgglomerativeClustering,
    *,
    names: Any = None,
    max_leaves: int = 40,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The merges of a fitted `AgglomerativeClustering`, coloured by cluster, with a line at its cut.

    Parameters
    ----------
    model : AgglomerativeClustering
    names : sequence of shape (n_rows,), optional
        A name for each row, instead of its position.
    max_leaves : int
        Of a larger tree, only the last merges are drawn. A leaf of several rows shows (their count).

    Examples
    --------
    >>> model = AgglomerativeClustering(2).fit([[0], [1], [10]])
    >>> [name.get_text() for name in dendrogram(model, names=["a", "b", "c"]).axes[0].get_xticklabels()]
    ['c', 'a', 'b']
    """
    if not isinstance(model, AgglomerativeClustering):
        raise ValueError(f"dendrogram draws a fitted AgglomerativeClustering, not {type(model).__name__}")
    check_is_fitted(model)
    merges = model.linkage_matrix_
    n = len(model.labels_)
    k = model.n_clusters_
    names = range(n) if names is None else list(names)
    if len(names) != n:
        raise ValueError(f"names has {len(names):,} values for {n:,} rows; give one for each row")
    if n < 2:
        raise ValueError("a dendrogram needs at least 2 rows, but the model was fitted on 1")
    leaves = min(check_count("max_leaves", max_leaves, 2), n)
    if leaves > MAX_LEAVES:
        raise ValueError(f"{leaves:,} leaves are past the limit of {MAX_LEAVES}; lower max_leaves")
    cluster = model.labels_.tolist()  # of each node, or NOISE above the cut
    for left, right in merges[:, :2].astype(int):
        cluster.append(cluster[left] if cluster[left] == cluster[right] else NOISE)

    def leaf_name(node: int) -> str:
        return short(names[node]) if node < n else f"({show_count(merges[node - n, 3])})"

    upright = leaves <= UPRIGHT_LEAVES and all(len(str(name)) <= UPRIGHT_LETTERS for name in names)
    ax = canvas(ax, (np.clip(0.18 * leaves, 6.4, 30), 3.8))
    tree = hierarchy.dendrogram(
        merges,
        p=leaves,
        truncate_mode="lastp",
        link_color_func=lambda node: cluster_colour(cluster[node]),
        leaf_label_func=leaf_name,
        leaf_rotation=0 if upright else 90,
        leaf_font_size=8,
        ax=ax,
    )
    # A cluster that is a single leaf has no link to carry its colour.
    colours = [cluster_colour(cluster[node]) for node in tree["leaves"]]
    ax.scatter(ax.get_xticks(), np.zeros(leaves), s=14, c=colours, zorder=3, clip_on=False)
    if 1 < k < n:
        heights = merges[:, 2]
        cut = (heights[-k] + heights[-k + 1]) / 2  # between the last merge made and the first one left undone
        ax.axhline(cut, color=INK, linestyle="--", linewidth=1)
    ax.set_xlabel("row" if leaves == n else "row, or (number of rows)")
    # Ward's heights are not distances between rows.
    height = "Ward's distance" if model.linkage == "ward" else _DISTANCES[model.metric]
    ax.set_ylabel(f"{height} at the merge")
    default = f"{model.linkage.capitalize()} linkage" + (f", cut into {k} clusters" if k > 1 else "")
    return finish(ax, default if title is None else title)


@themed()
def k_distance(
    model: DBSCAN, X: Any, *, title: str = "A good eps lies near the bend", ax: Axes | None = None
) -> Figure:
    """Each row's distance to its `min_samples`-th nearest row, itself included, in rising order.

    The rows at or below the line, which is the model's `eps`, are its core points. The model gives the
    distance and need not be fitted.

    >>> k_distance(DBSCAN(min_samples=2), [[0], [1], [10]]).axes[0].lines[0].get_ydata()
    array([0.1, 0.1, 0.9])
    """
    if not isinstance(model, DBSCAN):
        raise ValueError(f"k_distance takes a DBSCAN and then the table, not {type(model).__name__}")
    eps = check_number("eps", model.eps)
    count = check_count("min_samples", model.min_samples)
    frame, _, pairs = model._learn(X)
    if count > len(frame):
        raise ValueError(f"min_samples is {count:,}, but the table has only {len(frame):,} rows")

    def reach_of(_: Any, block: np.ndarray) -> np.ndarray:
        return np.partition(block, count - 1)[:, count - 1].copy()  # a view would keep the whole block alive

    reach = np.sort(np.concatenate(pairs.scan(reach_of)))
    n_core = is_within(reach, eps).sum()

    ax = canvas(ax)
    ax.plot(np.arange(1, len(reach) + 1), reach, color=cluster_colour(0))
    core = f"eps = {eps:g}: {show_count(n_core)} of {show_count(len(reach))} rows are core points"
    ax.axhline(eps, color=GREY, linestyle="--", linewidth=1, label=core)
    ax.legend(loc="best")
    ax.set_ylim(bottom=0)
    ax.set_xlabel("rows, from the most crowded to the most isolated")
    ax.set_ylabel(f"{_DISTANCES[model.metric]}\nthat takes in {count} rows")
    return finish(ax, title)
