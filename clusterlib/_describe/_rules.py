"""Clusters as readable rules, from a shallow decision tree.

scikit-learn's tree only proposes the splits. Each is then rewritten as a condition in the table's own units,
and every figure is counted by applying those conditions to all the rows.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeClassifier

from .._table import Column, Schema, as_frame, check_count
from ..metrics._labels import code_labels
from ._conditions import Among, Between, as_written

MAX_CLUSTERS = 200
TREE_ROWS = 20_000  # the tree is grown on a sample of each cluster
TREE_CELLS = 10_000_000
GROUPED_LEVELS = 4  # most levels that one split names

Conditions = dict[Hashable, Between | Among]


class Feature(NamedTuple):
    """What the tree may split on: a number, or whether a category is among some levels."""

    blank: Between | Among  # the condition that every row meets
    values: np.ndarray
    levels: np.ndarray | None = None


class Leaf(NamedTuple):
    conditions: Conditions
    counts: np.ndarray  # of its rows in each cluster


def rules(
    X: Any, labels: ArrayLike, *, types: Any = None, feature_weights: Any = None, max_depth: int | None = None
) -> pd.DataFrame:
    """Describe the clusters by a few rules, in the table's own units.

    Every row meets exactly one rule, read literally. A row with a missing value meets a condition on that
    column only where the condition says "is missing". A cluster can have several rules, or none if no short
    rule picks it out.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        Noise (-1) is described like any other group.
    types, feature_weights : dict, optional
        An attribute type for some of the columns. A weight matters only if it is 0, which drops the column.
    max_depth : int, optional
        Most splits behind a rule. By default 3 for two clusters, and one more each time that they double.

    Returns
    -------
    DataFrame
        A row for each `rule`: the `rows` that meet it, the `cluster` that is commonest among them, the share
        of them that is in it (`precision`), and the share of the cluster that they make up (`coverage`).

    Examples
    --------
    >>> table = pd.DataFrame({"plan": ["a", "a", "a", "a", "b", "b"], "spend": [3, 14, 95, 120, 8, 99]})
    >>> rules(table, [0, 0, 1, 1, 2, 2])
       cluster                         rule  rows  precision  coverage
    0        0   plan is "a" and spend < 50     2        1.0       1.0
    1        1  plan is "a" and spend >= 50     2        1.0       1.0
    2        2                  plan is "b"     2        1.0       1.0
    """
    frame = as_frame(X)
    codes, clusters = code_labels(labels, beside=frame)
    if len(clusters) > MAX_CLUSTERS:
        raise ValueError(
            f"{len(clusters):,} clusters are past the limit of {MAX_CLUSTERS} for rules; "
            "describe one against the rest, as in rules(X, labels == 0), or use profile"
        )
    depth = 2 + (len(clusters) - 1).bit_length() if max_depth is None else check_count("max_depth", max_depth)
    columns = Schema.learn(frame, types, feature_weights).columns
    features = [feature for column in columns for feature in _features(column, frame[column.name], codes)]
    sizes = np.bincount(codes)
    leaves = _grow(features, codes, depth) if features else [Leaf({}, sizes)]

    counts = np.array([leaf.counts for leaf in leaves])
    best = counts.argmax(axis=1)
    hits = counts.max(axis=1)
    values = {feature.blank.column.name: feature.values for feature in features}
    table = {
        "cluster": clusters[best],
        "rule": [_as_text(leaf.conditions, values) for leaf in leaves],
        "rows": counts.sum(axis=1),
        "precision": hits / counts.sum(axis=1),
        "coverage": hits / sizes[best],
    }
    return pd.DataFrame(table).iloc[np.lexsort((-hits, best))].reset_index(drop=True)


def _as_text(conditions: Conditions, values: dict[Hashable, np.ndarray]) -> str:
    """The rule, less whatever its other conditions settle already. The same rows meet it."""
    met = {name: condition.holds(values[name]) for name, condition in conditions.items()}

    def left_by_others(name: Hashable) -> np.ndarray:
        others = [rows for other, rows in met.items() if other != name]
        return np.logical_and.reduce([np.ones(len(met[name]), bool), *others])

    for name in conditions:
        if met[name][left_by_others(name)].all():
            del met[name]
    texts = []
    for name in met:
        narrowed = conditions[name].narrowed(values[name][left_by_others(name)])
        met[name] = narrowed.holds(values[name])
        texts.append(str(narrowed))
    return " and ".join(filter(None, texts)) or "every row"


def _features(column: Column, values: pd.Series, clusters: np.ndarray) -> list[Feature]:
    """A number itself; of a category, each cluster's most telling levels, alone and together."""
    if column.is_numeric:
        return [Feature(*as_written(column, values))]
    codes, width = column.codes(values), len(column.levels)
    totals = np.bincount(codes, minlength=width)
    # A level that one row holds is that row's name, unless the column has hardly any others.
    shared = (totals > 1) | (width <= GROUPED_LEVELS)
    groups: set[tuple[int, ...]] = set()
    for cluster, size in enumerate(np.bincount(clusters)):
        excess = (
            np.bincount(codes[clusters == cluster], minlength=width) - totals * size / len(codes)
        ) * shared
        telling = np.flatnonzero(excess > 0)
        best = telling[np.argsort(-excess[telling], kind="stable")[:GROUPED_LEVELS]].tolist()
        groups.update(tuple(sorted(best[: count + 1])) for count in range(len(best)))
        groups.update((level,) for level in best)
    if width <= GROUPED_LEVELS:  # a level may tell only together with another column
        groups.update((level,) for level in range(width))
    blank = Among(column, allowed=np.ones(width, bool), possible=np.ones(width, bool))
    return [Feature(blank, codes, np.array(group)) for group in sorted(groups)]


def _grow(features: list[Feature], clusters: np.ndarray, depth: int) -> list[Leaf]:
    """The leaves that are worth a line of their own."""
    sizes = np.bincount(clusters)
    # Half of the worth is shared out by row and half by cluster, so that a small cluster gets a rule too.
    worth = (1 / len(clusters) + 1 / (len(sizes) * sizes)) / 2
    price = min(0.01, 0.1 / len(sizes))  # of one more rule
    tree, distinct = _fit_tree(features, clusters, worth * sizes, depth)

    def value(leaves: list[Leaf]) -> float:
        return sum(leaf.counts.max() * worth[leaf.counts.argmax()] - price for leaf in leaves)

    def descend(node: int, rows: np.ndarray, conditions: Conditions) -> list[Leaf]:
        whole = [Leaf(conditions, np.bincount(clusters[rows], minlength=len(sizes)))] if len(rows) else []
        if tree.children_left[node] < 0 or not len(rows):
            return whole
        blank, values, levels = features[tree.feature[node]]
        name, values = blank.column.name, values[rows]
        condition = conditions.get(name, blank)
        if isinstance(condition, Among):
            sides: Any = condition.split(values, levels)
        else:
            known, rank = distinct[tree.feature[node]], tree.threshold[node]
            near = known[int(rank) : int(rank) + 2].mean() if rank < len(known) - 1 else np.inf
            sides = condition.split(values, near, bool(tree.missing_go_to_left[node]))
        leaves = [
            leaf
            for child, side in zip((tree.children_left[node], tree.children_right[node]), sides, strict=True)
            for leaf in descend(child, rows[side.holds(values)], conditions | {name: side})
        ]
        return leaves if value(leaves) > value(whole) else whole

    return descend(0, np.arange(len(clusters)), {})


def _fit_tree(
    features: list[Feature], clusters: np.ndarray, worth: np.ndarray, depth: int
) -> tuple[Any, dict[int, np.ndarray]]:
    """The tree, and each number's distinct values. It sees their ranks, since it rounds to float32."""
    rng, budget = np.random.default_rng(0), min(TREE_ROWS, max(TREE_CELLS // len(features), 2000))
    each = budget if len(clusters) <= budget else budget // len(worth)
    sample = np.concatenate(
        [rng.permutation(np.flatnonzero(clusters == c))[:each] for c in range(len(worth))]
    )
    table, distinct = np.empty((len(features), len(sample)), np.float32), {}
    for position, (_, values, levels) in enumerate(features):
        values = values[sample]
        if levels is None:
            distinct[position] = np.unique(values[~np.isnan(values)])
            table[position] = np.where(np.isnan(values), np.nan, np.searchsorted(distinct[position], values))
        else:
            table[position] = np.isin(values, levels)
    target = clusters[sample]
    tree = DecisionTreeClassifier(max_depth=depth, random_state=0)
    return tree.fit(table.T, target, sample_weight=(worth / np.bincount(target))[target]).tree_, distinct
