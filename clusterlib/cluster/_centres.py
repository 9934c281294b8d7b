"""k-means, k-modes and k-prototypes: three faces of one estimator."""

from typing import Any

import pandas as pd

from .._table import Column
from .._table.doubts import warn
from ._base import CentreModel

FEW_VALUES = 3  # so few may be codes, however short the table


class KPrototypes(CentreModel):
    """k-prototypes: a centre holds the mean of each number and the mode of each category.

    A row costs `sum w (x - c)^2` over its scaled numbers, plus `gamma * sum w [x != c]` over its categories.
    A missing number is left out of the cost; a missing category is a level of its own.

    Parameters
    ----------
    n_clusters : int
    types : dict, optional
        Column (or position) to attribute type, where the inferred one is not wanted.
    feature_weights : dict, optional
        Column to the `w` of its term, 1 by default. Weight 0 drops the column.
    scale : "range", "zscore" or None
        How numbers are scaled. It is learnt at fit.
    gamma : float or "auto"
        What one mismatch costs. "auto" is `2 * mean variance of the scaled numbers / mean Gini impurity of
        the categories`: two random rows then differ as much in an average number as in an average category.
    init : "k-means++", "random", "cao", or a table of `n_clusters` rows in the table's own units
        The last two run once.
    n_init : int or "auto"
        Restarts. The one with the lowest cost is kept. "auto" is 10, but with `refine` a table of more than
        8,192 rows is then searched on a sample, and only the result settles on all the rows.
    refine : bool
        Search on from the best restart for a lower cost, and end by trying the table's costliest rows as
        centres. False is the plain algorithm.
    max_iter : int
        Most assignments in a run. Reaching it warns.
    random_state : int, numpy generator or None

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Clusters are numbered from the largest down, but given centres keep their order.
    cluster_centers_ : DataFrame (an array if X had no column names) of shape (n_clusters, n_used_columns)
    inertia_ : float
        The total cost.
    n_iter_ : int
        Assignments made by the best restart.
    gamma_ : float
    runs_ : DataFrame
        `cost` and `n_iter` of each restart, before refinement. The cost is always that of all the rows.

    Examples
    --------
    >>> table = pd.DataFrame({"plan": ["a", "a", "a", "b", "b"], "spend": [0, 1, 2, 10, 11]})
    >>> model = KPrototypes(2, random_state=0).fit(table)
    >>> model.labels_
    array([0, 0, 0, 1, 1])
    >>> model.cluster_centers_.round(6)
      plan  spend
    0    a    1.0
    1    b   10.5
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "range",
        gamma: float | str = "auto",
        init: Any = "k-means++",
        n_init: int | str = "auto",
        refine: bool = True,
        max_iter: int = 300,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.gamma = gamma
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.random_state = random_state


class KMeans(CentreModel):
    """k-means on 1-of-K columns: a centre holds the mean of each number and the share of each level.

    A row costs its squared Euclidean distance, with a 0/1 column for every level, and that block counted
    `gamma / 2`. So one mismatch between two rows costs `gamma`, and the default, 2, is plain 1-of-K coding.

    The parameters and attributes are those of `KPrototypes`, and `category_shares_`: a DataFrame with a row
    for each cluster and a column for each (column, level). `cluster_centers_` shows the commonest level.

    Examples
    --------
    >>> table = pd.DataFrame({"plan": ["a", "a", "a", "b", "b"], "spend": [0, 1, 2, 1, 90]})
    >>> KMeans(2, gamma=0.1, random_state=0).fit(table).category_shares_["plan"]
    level     a     b
    0      0.75  0.25
    1      0.00  1.00
    """

    _modes = False

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "range",
        gamma: float | str = 2.0,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        refine: bool = True,
        max_iter: int = 300,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.gamma = gamma
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.random_state = random_state

    @property
    def category_shares_(self) -> pd.DataFrame:
        return self._space.shares(self._numbered_centres())


class KModes(CentreModel):
    """k-modes: every column is nominal, a centre holds their modes, and a row costs its weighted mismatches.

    The parameters and attributes are those of `KPrototypes`, without `scale` and `gamma`. Of the `types`,
    only "ignore" has an effect.

    Examples
    --------
    >>> rows = [["a", 1, "u"], ["a", 1, "u"], ["a", 2, "u"], ["b", 3, "v"]]
    >>> model = KModes(2, random_state=0).fit(rows)
    >>> model.cluster_centers_.tolist(), model.inertia_
    ([['a', 1, 'u'], ['b', 3, 'v']], 1.0)
    """

    _uses_numbers = False

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        types: Any = None,
        feature_weights: Any = None,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        refine: bool = True,
        max_iter: int = 300,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.types = types
        self.feature_weights = feature_weights
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.random_state = random_state

    def _declare(self, frame: pd.DataFrame) -> list[Column]:
        columns = super()._declare(frame)
        for column in columns:
            if column.kind == "interval" and column.is_used and _is_measured(frame[column.name]):
                warn(
                    f"column {column.name!r} holds floats that are mostly distinct, and KModes only sees "
                    "whether two are equal; use KPrototypes, cut it into bins, or declare it nominal"
                )
        return [c if c.kind == "ignore" else Column(c.name, "nominal", c.weight) for c in columns]


def _is_measured(values: pd.Series) -> bool:
    values = values.infer_objects()
    return values.dtype.kind == "f" and values.nunique() > max(values.count() / 2, FEW_VALUES)
