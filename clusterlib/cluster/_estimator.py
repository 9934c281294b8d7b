"""What every estimator of tables has in common."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin


class TableEstimator(BaseEstimator):
    """A scikit-learn estimator that takes text and missing values."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _note_columns(self, names: Sequence[Hashable]) -> None:
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)


class TableClusterer(ClusterMixin, TableEstimator):
    """The same, with `fit_predict`."""
