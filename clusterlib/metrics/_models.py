"""Measures that fit models. They work on clones, and leave the models that they are given as they are."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from .._core.lloyd import TooFewRows
from .._table import check_count, make_rng
from ..distances._precomputed import as_table_or_distances
from ._external import contingency_table
from ._labels import NOISE, code_clusters
from ._scorer import Scorer


def stability(model: Any, X: Any, *, n_resamples: int = 20, random_state: Any = 0) -> pd.Series:
    """How well each cluster comes back when the model is fitted again on bootstrap samples of the rows.

    In each sample, a cluster scores its Jaccard overlap with the new cluster that is most like it. From 0 to
    1: by a common rule of thumb, a mean above 0.75 is stable, and one under 0.5 has dissolved. Noise (-1) is
    no cluster, and matches none.

    Parameters
    ----------
    model : estimator with `fit_predict`
    X : table of shape (n_rows, n_columns)
        Or distances, for a model with ``metric="precomputed"``.
    n_resamples : int
    random_state : int, numpy generator or None
        Draws the samples, and seeds a model that has no seed of its own.

    Returns
    -------
    Series
        The mean overlap of each cluster that the model finds in X.

    Examples
    --------
    >>> from clusterlib import KMeans
    >>> stability(KMeans(2), [[x] for x in [*range(20), *range(100, 120)]], n_resamples=5).tolist()
    [1.0, 1.0]
    """
    metric = scoring_metric([model])
    frame = as_table_or_distances(X, metric)
    rng = make_rng(random_state)
    check_count("n_resamples", n_resamples)
    codes, clusters = code_clusters(seeded(model, rng).fit_predict(frame), beside=frame)
    overlaps = []
    for _ in range(n_resamples):
        drawn = rng.integers(len(frame), size=len(frame))
        rows, first = np.unique(drawn, return_index=True)
        sample = frame.to_numpy()[np.ix_(drawn, drawn)] if metric == "precomputed" else frame.iloc[drawn]
        labels = _fit_as_many_as_possible(seeded(model, rng), sample)
        shared = contingency_table(labels[first], codes[rows])
        either = shared.sum(axis=1).to_numpy()[:, None] + shared.sum(axis=0).to_numpy() - shared
        overlaps.append((shared / either * (shared.columns != NOISE)).max(axis=1))
    # A cluster that a sample happens to miss is not scored by that sample.
    means = pd.concat(overlaps, axis=1).mean(axis=1).reindex(range(len(clusters)))
    return pd.Series(means.to_numpy(), index=clusters.rename("cluster"), name="stability")


def compare(
    models: Any,
    X: Any,
    truth: ArrayLike | None = None,
    *,
    types: Any = None,
    feature_weights: Any = None,
    sample_size: int | None = 5000,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Fit several models on one table, and score them all by the same scorer.

    The models' own costs are left out on purpose: those of different distances cannot be compared.

    Parameters
    ----------
    models : dict of estimators by name, or a list of them
    X : table of shape (n_rows, n_columns)
        Or distances, for models with ``metric="precomputed"``. The silhouette then uses them, and the
        measures that need columns are NaN.
    truth : array-like of shape (n_rows,), optional
    types, feature_weights : dict, optional
        For the scorer. Each model keeps its own.
    sample_size : int or None
        Most rows for the silhouette.
    random_state : int, numpy generator or None
        Draws those rows, and seeds a model that has no seed of its own.

    Returns
    -------
    DataFrame
        A row for each model: `n_clusters`, the shares of rows that are `noise` and in the `smallest` cluster,
        `silhouette` (NaN without two clusters), `cohesion` and `separation`. These three leave noise out, so
        read them beside its share. Then `bits_saved`, which needs no distance. With `truth`, also `accuracy`
        (matched), `purity`, `entropy`, `ari` (adjusted Rand index) and `nmi` (normalised mutual information).

    Examples
    --------
    >>> from clusterlib import KMeans, KMedoids
    >>> table = [["a", 0], ["a", 1], ["b", 10], ["b", 11]]
    >>> scores = compare({"two": KMeans(2), "three": KMedoids(3)}, table, ["x", "x", "y", "y"])
    >>> scores[["n_clusters", "silhouette", "accuracy"]].round(2)
           n_clusters  silhouette  accuracy
    model
    two             2        0.95      1.00
    three           3        0.48      0.75
    """
    rng = make_rng(random_state)
    if not isinstance(models, Mapping | list | tuple) or not models:
        raise ValueError(f"models must be a list of estimators, or a dict of them by name, not {models!r}")
    named = list(models.items()) if isinstance(models, Mapping) else list(map(_named, models))
    metric = scoring_metric([model for _, model in named])
    frame = as_table_or_distances(X, metric)
    scorer = Scorer(frame, metric, truth, types, feature_weights, sample_size, rng)
    scores = [scorer.score(seeded(model, rng).fit_predict(frame)) for _, model in named]
    names = pd.Index([name for name, _ in named], name="model", tupleize_cols=False)
    return pd.DataFrame(scores, index=names)


def _named(model: Any) -> tuple[Any, Any]:
    """A pair of a name and a model, as a Pipeline's steps are, or else the model under its repr."""
    return model if isinstance(model, tuple) else (" ".join(repr(model).split()), model)


def scoring_metric(models: list[Any]) -> str:
    """What X is scored by: Gower's distance, or X itself if a model takes it as distances."""
    takes_distances = any(getattr(model, "metric", None) == "precomputed" for model in models)
    return "precomputed" if takes_distances else "gower"


def options_named(model: Any, name: str) -> dict[str, Any]:
    """The model's options of this name, those of a Pipeline's steps included."""
    return {key: value for key, value in model.get_params().items() if key.split("__")[-1] == name}


def seeded(model: Any, rng: np.random.Generator) -> Any:
    """A clone of the model, with a seed wherever it had none."""
    if isinstance(model, type) or not hasattr(model, "fit_predict"):
        raise ValueError(f"expected an estimator with fit_predict, such as KPrototypes(3), not {model!r}")
    unseeded = [key for key, value in options_named(model, "random_state").items() if value is None]
    return clone(model).set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))


def _fit_as_many_as_possible(model: Any, sample: pd.DataFrame | np.ndarray) -> np.ndarray:
    """A sample that misses a rare row may have fewer distinct rows than the model has clusters."""
    while True:
        try:
            return np.asarray(model.fit_predict(sample))
        except TooFewRows:
            fewer = {key: k - 1 for key, k in options_named(model, "n_clusters").items()}
            if not fewer:
                raise
            model.set_params(**fewer)
