"""The measures of `compare` and `sweep`, prepared once for a table and then held against each clustering."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from .._table import Space
from ..distances._measures import learn_measure
from ._bits import as_levels, saving
from ._external import entropy, matched_accuracy, purity
from ._internal import sample_rows, silhouettes, sums_of_squares
from ._labels import NOISE, code_clusters, code_labels

ONE_HOT_GAMMA = 2.0  # the squared distance between the 0/1 columns of two different levels
AGAINST_CLASSES = {
    "accuracy": matched_accuracy,
    "purity": purity,
    "entropy": entropy,
    "ari": adjusted_rand_score,
    "nmi": normalized_mutual_info_score,
}


class Scorer:
    def __init__(
        self,
        frame: pd.DataFrame,
        metric: str,
        truth: ArrayLike | None,
        types: Any,
        feature_weights: Any,
        sample_size: int | None,
        rng: np.random.Generator,
    ) -> None:
        self.frame = frame
        self.classes = None if truth is None else code_labels(truth, name="truth", beside=frame)[0]
        self.measure = learn_measure(frame, types, feature_weights, metric=metric)
        self.space = None  # distances alone have no centroids, and no columns to write down
        if metric != "precomputed":
            self.space = Space.learn(frame, types, feature_weights, gamma=ONE_HOT_GAMMA)
            self.levels = as_levels(self.space.schema, frame)
        self.sample = sample_rows(np.arange(len(frame)), sample_size, rng)

    def score(self, labels: ArrayLike) -> dict[str, Any]:
        """One row of `compare`."""
        labels = np.asarray(labels)
        row = {"n_clusters": 0, "noise": np.mean(labels == NOISE)}
        row |= dict.fromkeys(["smallest", "silhouette", "cohesion", "separation", "bits_saved"], np.nan)
        if row["noise"] < 1:
            row |= self._without_noise(labels)
        if self.space is not None:
            row["bits_saved"] = saving(self.levels, code_labels(labels, beside=self.frame)[0])
        if self.classes is not None:
            row |= {name: score(self.classes, labels) for name, score in AGAINST_CLASSES.items()}
        return row

    def _without_noise(self, labels: np.ndarray) -> dict[str, Any]:
        codes, clusters = code_clusters(labels, beside=self.frame)
        sizes = np.bincount(codes[codes != NOISE])
        row = {"n_clusters": len(clusters), "smallest": sizes.min() / len(codes)}
        if self.space is not None:
            row["cohesion"], row["separation"] = sums_of_squares(self.space, self.frame, codes)
        chosen = self.sample[codes[self.sample] != NOISE]
        if len(np.unique(codes[chosen])) > 1:
            row["silhouette"] = np.nanmean(silhouettes(self.measure, self.frame, codes, chosen))
        return row
