"""Measures that compare a clustering with known classes.

All of them read one table of counts. DBSCAN's noise label, -1, is one more group in it, so that a method
gains nothing by leaving its hard rows out.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.special import entr

from ._labels import code_labels

MAX_CELLS = 100_000_000


def contingency_table(truth: ArrayLike, labels: ArrayLike) -> pd.DataFrame:
    """Count the rows of each class (columns) in each cluster (rows).

    Parameters
    ----------
    truth, labels : array-like of shape (n_rows,)
        The known classes and the clusters, as numbers or text, paired by position. There may be more
        clusters than classes, or fewer. Noise (-1) counts as one more cluster.

    Examples
    --------
    >>> contingency_table(["a", "a", "b", "b"], [0, 0, 0, 1])
    class    a  b
    cluster
    0        2  1
    1        0  1
    """
    column, classes = code_labels(truth, name="truth")
    row, clusters = code_labels(labels, beside=truth)
    cells = len(clusters) * len(classes)
    if cells > MAX_CELLS:
        raise ValueError(
            f"{len(clusters):,} clusters by {len(classes):,} classes is past the limit of {MAX_CELLS:,} "
            "cells; if one of them is an id or a measurement, group its values first"
        )
    counts = np.bincount(row * len(classes) + column, minlength=cells).reshape(len(clusters), -1)
    return pd.DataFrame(counts, index=clusters.rename("cluster"), columns=classes.rename("class"))


def matched_accuracy(truth: ArrayLike, labels: ArrayLike) -> float:
    """Share of rows that are right under the best one-to-one matching of clusters to classes.

    Up to 1; higher is better. The rows of a cluster that is left without a class count as wrong.

    >>> matched_accuracy(["a", "a", "b", "b"], [1, 1, 0, 2])
    0.75
    """
    counts = contingency_table(truth, labels).to_numpy()
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def purity(truth: ArrayLike, labels: ArrayLike) -> float:
    """Share of rows that belong to their cluster's most frequent class.

    From 1 / n_classes to 1; higher is better. It never falls when a cluster is split, so compare it at
    equal k only.

    >>> purity(["a", "a", "b", "b"], [0, 0, 0, 1])
    0.75
    """
    counts = contingency_table(truth, labels).to_numpy()
    return float(counts.max(axis=1).sum() / counts.sum())


def entropy(truth: ArrayLike, labels: ArrayLike) -> float:
    """Entropy of the classes within a cluster, ``-sum p log2 p``, averaged over clusters by their size.

    In bits, from 0 to log2(n_classes); lower is better. It never rises when a cluster is split, so compare
    it at equal k only.

    >>> entropy(["a", "b", "c", "c"], [0, 0, 1, 1])
    0.5
    """
    counts = contingency_table(truth, labels).to_numpy()
    return float(np.average(_bits(counts), weights=counts.sum(axis=1)))


def cluster_scores(truth: ArrayLike, labels: ArrayLike) -> pd.DataFrame:
    """Score each cluster against its most frequent class.

    Returns
    -------
    DataFrame
        A row for each cluster: `size`, `majority` (that class; the first in sorted order on a tie),
        `entropy`, `purity`, `precision` (the share of the cluster that is of that class, so equal to
        purity), `recall` (the share of that class that is in the cluster) and `f_score` (their harmonic
        mean).

    Examples
    --------
    >>> cluster_scores(["a", "a", "b", "b"], [0, 0, 0, 1]).round(2)
             size majority  entropy  purity  precision  recall  f_score
    cluster
    0           3        a     0.92    0.67       0.67     1.0     0.80
    1           1        b     0.00    1.00       1.00     0.5     0.67
    """
    table = contingency_table(truth, labels)
    counts = table.to_numpy()
    size, majority, hits = counts.sum(axis=1), counts.argmax(axis=1), counts.max(axis=1)
    precision, recall = hits / size, hits / counts.sum(axis=0)[majority]
    scores = {
        "size": size,
        "majority": table.columns[majority],
        "entropy": _bits(counts),
        "purity": precision,
        "precision": precision,
        "recall": recall,
        "f_score": 2 * precision * recall / (precision + recall),
    }
    return pd.DataFrame(scores, index=table.index)


def _bits(counts: np.ndarray) -> np.ndarray:
    return entr(counts / counts.sum(axis=1, keepdims=True)).sum(axis=1) / np.log(2)
