"""The latent-class model as a scikit-learn estimator."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from .._core.em import Ascent, Assumptions, Observations, ascend, expect, memberships_of
from .._core.em_starts import k_means_rows, moments, rough_labels
from .._core.threads import blocks
from .._table import Schema, as_frame, check_count, make_rng
from .._table.doubts import warn_of_misreading, warn_of_unseen
from .._table.frames import has_names
from .._table.options import row_weights
from .._table.schema import declare, learn_coded
from ._estimator import TableClusterer

START_STEPS = 2  # of k-means; after more, most starts would be the same
START_DOUBT = 0.1  # of each row is first shared among all classes: EM never leaves a probability of 0
ROUGH_TOLERANCE = 1e-5  # in the mean log-likelihood: near enough to compare starts
FINE_TOLERANCE = 1e-10  # the best start goes on to this
PRIOR_SHARE = 1e-8  # of the rows: too little to show in a likelihood, but no level is impossible
LEAST_VARIANCE = 1e-6  # as a share of the column's own
BATCH_MEMBERSHIPS = 2**22  # starts x classes x rows that are worked on at once
MAX_CELLS = 2**28  # classes x (rows + levels): one array of them takes 2 GB


class LatentClass(TableClusterer):
    """A latent-class model: a mixture in which the columns are independent within each cluster.

    In a cluster, each level of a category has its own probability, and a number is normal around the
    cluster's mean. A number has one variance for all clusters. It is fitted by maximum likelihood, with the
    EM algorithm, and needs neither a scale nor an exchange rate between numbers and categories.

    A missing number, and a level unseen at fit, are left out of the row's likelihood. A missing category is a
    level of its own. A ratio is modelled by its log, and an ordinal by its rank.

    Parameters
    ----------
    n_clusters : int
    types : dict, optional
        Column (or position) to attribute type, where the inferred one is not wanted.
    feature_weights : dict, optional
        Column to a factor on its log-likelihood, 1 by default. Weight 2 counts the column twice, and weight 0
        drops it.
    n_init : int
        Starts. The one with the highest likelihood is kept.
    max_iter : int
        Most EM steps from a start. It warns if the best start has not settled by then.
    random_state : int, numpy generator or None

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Each row's most probable cluster.
    weights_ : array of shape (n_clusters,)
        Each cluster's share of the population. Clusters are numbered from the largest share down.
    cluster_centers_ : DataFrame (an array if X had no column names) of shape (n_clusters, n_used_columns)
        The mean of each number and the most probable level of each category.
    category_shares_ : DataFrame
        A row for each cluster, with the probability of each (column, level).
    n_iter_ : int
        EM steps from the best start.

    Examples
    --------
    >>> table = pd.DataFrame({"plan": ["a", "a", "a", "b", "b"], "spend": [0, 1, 2, 10, 11]})
    >>> model = LatentClass(2, random_state=0).fit(table)
    >>> model.weights_.round(2)
    array([0.6, 0.4])
    >>> model.cluster_centers_.round(2)
      plan  spend
    0    a    1.0
    1    b   10.5
    >>> model.predict_proba(pd.DataFrame({"plan": ["new"], "spend": [None]})).round(2)
    array([[0.6, 0.4]])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        types: Any = None,
        feature_weights: Any = None,
        n_init: int = 10,
        max_iter: int = 1000,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.types = types
        self.feature_weights = feature_weights
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit the model to the rows of X. A row of weight 3 counts as three such rows; `y` is ignored."""
        check_count("n_clusters", self.n_clusters)
        check_count("n_init", self.n_init)
        check_count("max_iter", self.max_iter)
        rng = make_rng(self.random_state)
        frame = as_frame(X)
        weights = row_weights(sample_weight, len(frame))
        counted = frame if weights.all() else frame[weights > 0]

        schema, numbers, codes = learn_coded(counted, declare(counted, self.types, self.feature_weights))
        warn_of_misreading(counted, schema, self.types)
        table = Observations(numbers, codes, _n_levels(schema), weights[weights > 0]).merged()
        self._check_clusters(table, len(counted))
        origins, deviations = moments(table)
        units = np.where(deviations > 0, deviations, 1)
        table = replace(table, numbers=(table.numbers - origins[:, None]) / units[:, None])
        # A column with no value at fit has no mean, and so no say in later rows either.
        has_values = table.observed.any(axis=1)
        assumptions = Assumptions(
            number_emphasis=np.array([column.weight for column in schema.numeric]) * has_values,
            category_emphasis=np.array([column.weight for column in schema.nominal]),
            least_variances=np.array([_least_variance(values) for values in table.numbers]),
            prior_weight=PRIOR_SHARE * table.weights.sum(),
        )
        best = self._best_ascent(table, assumptions, rng)

        self._schema = schema
        self._origins = np.where(has_values, origins, np.nan)
        self._units = units
        self._assumptions = assumptions
        self._classes = best.classes.reordered(np.argsort(-best.classes.shares[0], kind="stable"))
        self.weights_ = self._classes.shares[0]
        self.n_iter_ = best.n_iter
        centres = self._centres()
        self.cluster_centers_ = centres if has_names(X) else centres.to_numpy()
        self._note_columns(schema.names)
        self.labels_ = self.predict(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable cluster. Columns go by name."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """(n_rows, n_clusters): the probability that each row belongs to each cluster."""
        return self._expect(X)[0]

    def score_samples(self, X: Any) -> np.ndarray:
        """Each row's log-likelihood, with numbers in their own units."""
        return self._expect(X)[1]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log-likelihood of a row. Higher is better."""
        by_row = self.score_samples(X)
        return float(np.average(by_row, weights=row_weights(sample_weight, len(by_row))))

    def bic(self, X: Any, sample_weight: Any = None) -> float:
        """Schwarz's criterion, `-2 log-likelihood + parameters * log(rows)`. Lower is better."""
        by_row = self.score_samples(X)
        weights = row_weights(sample_weight, len(by_row))
        k = len(self.weights_)
        n_numbers = np.count_nonzero(self._assumptions.number_emphasis)
        free_levels = sum(len(column.levels) - 1 for column in self._schema.nominal)
        n_parameters = (k - 1) + k * free_levels + (k + 1) * n_numbers  # shares, levels, means and variances
        return float(-2 * by_row @ weights + n_parameters * np.log(weights.sum()))

    @property
    def category_shares_(self) -> pd.DataFrame:
        check_is_fitted(self)
        labels = [(column.name, level) for column in self._schema.nominal for level in column.levels]
        unseen = np.cumsum(_n_levels(self._schema)) - 1
        probabilities = np.delete(self._classes.probabilities[0], unseen, axis=1)
        return pd.DataFrame(
            probabilities, columns=pd.MultiIndex.from_tuples(labels, names=["column", "level"])
        )

    def _check_clusters(self, table: Observations, n_rows: int) -> None:
        n_distinct = len(table.weights)
        if self.n_clusters > n_distinct:
            raise ValueError(
                f"n_clusters={self.n_clusters} is too many: the table has only n_samples={n_rows} rows, "
                f"{n_distinct} of them distinct; ask for fewer clusters"
            )
        n_levels = int(table.n_levels.sum())
        if self.n_clusters * (n_rows + n_levels) > MAX_CELLS:
            raise ValueError(
                f"{self.n_clusters:,} clusters of {n_rows:,} rows and {n_levels:,} levels are past the limit "
                f"of {MAX_CELLS:,} cells; ask for fewer clusters, or fit a sample of the rows"
            )

    def _best_ascent(self, table: Observations, assumptions: Assumptions, rng: np.random.Generator) -> Ascent:
        """Every start runs until it can be compared, and the best one to the end."""
        k = self.n_clusters
        rows = k_means_rows(table, assumptions.number_emphasis, assumptions.category_emphasis)
        cells = k * (len(table.weights) + int(table.n_levels.sum()))
        leaders = []
        for batch in blocks(self.n_init, BATCH_MEMBERSHIPS // cells):
            labels = rough_labels(rows, k, batch.stop - batch.start, START_STEPS, rng)
            memberships = (1 - START_DOUBT) * memberships_of(labels, k) + START_DOUBT / k
            leaders += ascend(table, memberships, assumptions, self.max_iter, ROUGH_TOLERANCE)
            leaders = [max(leaders, key=lambda ascent: ascent.log_likelihood)]
        [best] = leaders

        if not best.converged:
            message = f"the likelihood was still rising at max_iter={self.max_iter}; raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        if best.n_iter == self.max_iter:
            return best
        memberships, _ = expect(table, best.classes, assumptions)
        [final] = ascend(table, memberships, assumptions, self.max_iter - best.n_iter, FINE_TOLERANCE)
        return replace(final, n_iter=best.n_iter + final.n_iter)

    def _expect(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The memberships, (n_rows, n_clusters), and each row's log-likelihood."""
        check_is_fitted(self)
        frame = self._schema.align(X, type(self).__name__)
        scores = (self._schema.numbers(frame) - self._origins[:, None]) / self._units[:, None]
        table = Observations(scores, self._schema.codes(frame), _n_levels(self._schema), np.ones(len(frame)))
        warn_of_unseen(frame, self._schema, table.codes)
        memberships, by_row = expect(table, self._classes, self._assumptions)
        # A density of standard scores is one of the column's own units, times the deviation.
        rescaling = (self._assumptions.number_emphasis * np.log(self._units)) @ table.observed
        return memberships[0].T, by_row[0] - rescaling

    def _centres(self) -> pd.DataFrame:
        means = self._origins + self._classes.means[0] * self._units
        centres = {column.name: means[:, j] for j, column in enumerate(self._schema.numeric)}
        by_category = np.split(self._classes.probabilities[0], np.cumsum(_n_levels(self._schema)), axis=1)
        for j, column in enumerate(self._schema.nominal):
            centres[column.name] = by_category[j].argmax(axis=1)
        return pd.DataFrame(
            {column.name: column.restore(centres[column.name]) for column in self._schema.columns}
        )


def _n_levels(schema: Schema) -> np.ndarray:
    """The codes of each category: its levels, and one for any that was unseen at fit."""
    return np.array([len(column.levels) + 1 for column in schema.nominal], dtype=np.intp)


def _least_variance(values: np.ndarray) -> float:
    """A number recorded in steps of h hides a variance of h^2 / 12, so a 0/1 column cannot take over."""
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    return max(steps.min() ** 2 / 12, LEAST_VARIANCE) if len(steps) else LEAST_VARIANCE
