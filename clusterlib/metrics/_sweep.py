"""One model, fitted and scored at every setting of a grid."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._table import make_rng
from .._table.options import suggest
from ..distances._precomputed import as_table_or_distances
from ._models import scoring_metric, seeded
from ._scorer import Scorer


def sweep(
    model: Any,
    X: Any,
    truth: ArrayLike | None = None,
    *,
    types: Any = None,
    feature_weights: Any = None,
    sample_size: int | None = 5000,
    random_state: Any = 0,
    **grid: Any,
) -> pd.DataFrame:
    """Fit a clone of the model at each combination of the grid's values, and score them all alike.

    Do not choose by `cost`: it falls as `n_clusters` grows and as `gamma` shrinks, whatever the table holds.
    At one gamma, look for the k after which it falls more slowly. `plots.sweep` draws the result.

    Parameters
    ----------
    model : estimator with `fit_predict`
    X : table of shape (n_rows, n_columns)
        Or distances, as in `compare`.
    truth : array-like of shape (n_rows,), optional
    types, feature_weights : dict, optional
        For the scorer, as in `compare`. The default is the model's own.
    sample_size : int or None
        Most rows for the silhouette.
    random_state : int, numpy generator or None
        Draws those rows, and gives one seed for all settings to a model that has none.
    **grid
        The values to try for each of the model's options, such as ``n_clusters=range(2, 9)``.

    Returns
    -------
    DataFrame
        A row for each setting: the options, the model's own `cost` (its `inertia_`, or else NaN), its `bic`
        if it has one, and the columns of `compare`. Where `n_clusters` is an option, it is the number asked
        for.

    Examples
    --------
    >>> from clusterlib import KMeans
    >>> table = sweep(KMeans(scale=None), [[0], [2], [10], [12]], n_clusters=[1, 2, 3])
    >>> table[["n_clusters", "cost", "silhouette"]].round(2)
       n_clusters   cost  silhouette
    0           1  104.0         NaN
    1           2    4.0        0.80
    2           3    2.0        0.39
    """
    metric = scoring_metric([model])
    frame = as_table_or_distances(X, metric)
    rng = make_rng(random_state)
    model = seeded(model, rng)
    own = model.get_params()
    settings = _settings(grid, own)
    if types is None:
        types = own.get("types")
    if feature_weights is None:
        feature_weights = own.get("feature_weights")
    scorer = Scorer(frame, metric, truth, types, feature_weights, sample_size, rng)

    rows = []
    for setting in settings:
        fitted = seeded(model, rng).set_params(**setting)
        scores = scorer.score(fitted.fit_predict(frame))
        row = {**setting, "cost": getattr(fitted, "inertia_", np.nan)}
        if hasattr(fitted, "bic"):
            row["bic"] = fitted.bic(frame)
        rows.append(row | scores | setting)
    return pd.DataFrame(rows)


def _settings(grid: dict[str, Any], options: dict[str, Any]) -> list[dict[str, Any]]:
    """Every combination of the grid's values, with the last option changing fastest."""
    if not grid:
        raise ValueError("give the values to try for at least one option, such as n_clusters=range(2, 9)")
    values = {}
    for name, given in grid.items():
        if name not in options:
            raise ValueError(f"the model has no option {name!r}; {suggest(name, options)}")
        is_single = isinstance(given, str | Mapping) or not isinstance(given, Iterable)
        values[name] = [given] if is_single else list(given)
        if not values[name]:
            raise ValueError(f"{name} is empty; give at least one value to try")
    return [dict(zip(values, combination, strict=True)) for combination in product(*values.values())]
