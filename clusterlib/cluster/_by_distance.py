"""What the clusterers that need only the distances between rows have in common."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin

from .._core.lloyd import TooFewRows
from .._table import as_frame, check_count
from ..distances._measures import Measure, learn_measure
from ..distances._pairs import Pairs, check_size


class DistanceModel(ClusterMixin, BaseEstimator):
    """A scikit-learn estimator on Gower's distance or the k-prototypes cost."""

    metric: str
    types: Any
    feature_weights: Any
    scale: str | None
    gamma: float | str

    _way_out = "use KPrototypes or KMeans, which have no such limit, or fit on a sample of the rows"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _learn(self, X: Any) -> tuple[pd.DataFrame, Measure, Pairs]:
        """The table, its distance, and its pairs, which refuse two rows that cannot be compared."""
        frame = as_frame(X)
        check_size(len(frame), len(frame), type(self).__name__, self._way_out)
        measure = learn_measure(
            frame, self.types, self.feature_weights, metric=self.metric, scale=self.scale, gamma=self.gamma
        )
        pairs = measure.pairs(frame)

        def compared(rows: slice, columns: slice) -> np.ndarray:
            distances = pairs.block(rows, columns)
            if np.isnan(distances.max()):
                row, column = np.argwhere(np.isnan(distances))[0]
                first, second = frame.index[rows].tolist()[row], frame.index[columns].tolist()[column]
                raise ValueError(
                    f"rows {first!r} and {second!r} have no distance, because no column has a value in both; "
                    "drop the rows that are mostly missing, fill their gaps, or use KPrototypes"
                )
            return distances

        return frame, measure, replace(pairs, measure=compared)

    def _note_columns(self, frame: pd.DataFrame) -> None:
        self.n_features_in_ = frame.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = frame.columns.to_numpy(dtype=object)


def check_clusters(n_clusters: Any, n_rows: int) -> int:
    if (k := check_count("n_clusters", n_clusters)) > n_rows:
        raise ValueError(
            f"n_clusters={k} is too many: the table has only n_samples={n_rows} rows; ask for fewer clusters"
        )
    return k


def too_few_rows(distinct: int, k: int) -> TooFewRows:
    return TooFewRows(
        f"n_clusters={k} is too many: only {distinct} of the rows can be told apart; ask for fewer clusters"
    )


def largest_first(labels: np.ndarray) -> np.ndarray:
    """The new number of each of the clusters 0 .. k - 1. Those of one size go by their first rows."""
    _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))
