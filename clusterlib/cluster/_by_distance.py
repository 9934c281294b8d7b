"""What the clusterers that need only the distances between rows have in common."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.lloyd import TooFewRows
from .._table import check_count
from ..distances._measures import Measure, learn_measure
from ..distances._pairs import Pairs, check_pair_count
from ..distances._precomputed import as_table_or_distances
from ._estimator import TableClusterer


class DistanceModel(TableClusterer):
    """A scikit-learn estimator on Gower's distance, the k-prototypes cost, or distances that it is given."""

    metric: str
    types: Any
    feature_weights: Any
    scale: str | None
    gamma: float | str

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _as_frame(self, X: Any) -> pd.DataFrame:
        return as_table_or_distances(X, self.metric)

    def _learn(self, X: Any, weights: np.ndarray | None = None) -> tuple[pd.DataFrame, Measure, Pairs]:
        """The table, its distance, and all of its pairs."""
        frame = self._as_frame(X)
        way_out = "use KPrototypes or KMedoids, which have no such limit, or fit on a sample of the rows"
        check_pair_count(len(frame), len(frame), type(self).__name__, way_out)
        measure = self._learn_measure(frame, weights)
        return frame, measure, compared(measure, frame, np.arange(len(frame)))

    def _learn_measure(self, frame: pd.DataFrame, weights: np.ndarray | None) -> Measure:
        return learn_measure(
            frame,
            self.types,
            self.feature_weights,
            metric=self.metric,
            scale=self.scale,
            gamma=self.gamma,
            weights=weights,
        )


def compared(
    measure: Measure, frame: pd.DataFrame, rows: np.ndarray, others: np.ndarray | None = None
) -> Pairs:
    """The pairs among some rows, or from them to others. They refuse two rows that have no distance."""
    pairs = measure.among(frame, rows, others)
    columns = rows if others is None else others

    def checked(a: slice, b: slice) -> np.ndarray:
        distances = pairs.block(a, b)
        if np.isnan(distances.max()):
            row, column = np.argwhere(np.isnan(distances))[0]
            first, second = frame.index[[rows[a][row], columns[b][column]]].tolist()
            raise ValueError(
                f"rows {first!r} and {second!r} have no distance, because no column has a value in both; "
                "drop the rows that are mostly missing, fill them in, or use KPrototypes"
            )
        return distances

    return replace(pairs, measure=checked)


def check_clusters(n_clusters: Any, n_rows: int) -> int:
    k = check_count("n_clusters", n_clusters)
    if k > n_rows:
        raise ValueError(
            f"n_clusters={k} is too many: the table has only n_samples={n_rows} rows; ask for fewer clusters"
        )
    return k


def too_few_rows(distinct: int, k: int) -> TooFewRows:
    return TooFewRows(
        f"n_clusters={k} is too many: only {distinct} of the rows can be told apart; ask for fewer clusters"
    )
