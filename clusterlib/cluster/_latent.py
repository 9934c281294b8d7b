"""The latent-class model as a scikit-learn estimator."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import entr
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from .._core.em import MixtureData, Parameters, Priors, e_step
from .._core.em_search import MixtureSearch
from .._core.em_starts import moments
from .._core.numbering import largest_first
from .._table import as_frame, check_choice, check_count, make_rng
from .._table.doubts import warn_of_misreading, warn_of_unseen
from .._table.frames import has_names
from .._table.options import row_weights
from .._table.schema import declare, learn_coded
from ._by_distance import check_clusters, too_few_rows
from ._estimator import TableClusterer
from ._matrices import counted_levels

PRIOR_SHARE = 1e-8  # of the rows: too little to show in a likelihood, but no level is impossible
MIN_VARIANCE = 1e-20  # as a share of the column's own, which one far row can make huge
CONSTANT_VARIANCE = 1e-6  # of a number that has only one value
MAX_CELLS = 2**28  # classes x (rows + levels): one array of them takes 2 GB


class LatentClass(TableClusterer):
    """A latent-class model: a mixture in which the columns are independent within each cluster.

    In a cluster, each level of a category has its own probability, and a number is normal around the
    cluster's mean. It is fitted by maximum likelihood, with the EM algorithm, and needs neither a scale nor
    an exchange rate between numbers and categories.

    A missing value, and a level unseen at fit, are left out of the row's likelihood. A ratio is modelled by
    its log, and an ordinal by its rank.

    Parameters
    ----------
    n_clusters : int
    types : dict, optional
        Column (or position) to attribute type, where the inferred one is not wanted.
    feature_weights : dict, optional
        Column to a factor on its log-likelihood, 1 by default. Weight 2 counts the column twice, and weight 0
        drops it.
    missing : "skip" or "level"
        Whether a missing category is left out, or is a level of its own. Choose "level" where a blank is an
        answer, such as "does not apply". Beside a single value, as in a column of ticks, it always is one.
    variances : "shared" or "own"
        Whether a number has one variance for all clusters, or one in each. A cluster's own variance also
        counts a hundredth of a row at the shared one, which keeps it from 0.
    n_init : int
        Starts. The likeliest is kept, and then improved by swapping a cluster for one around an unlikely row.
    max_iter : int
        Most EM steps from a start. It warns if the best start has not settled by then.
    random_state : int, numpy generator or None

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Each row's most probable cluster. Every cluster has a row.
    weights_ : array of shape (n_clusters,)
        Each cluster's share of the population. Clusters are numbered from the largest share down.
    cluster_centers_ : DataFrame (an array if X had no column names) of shape (n_clusters, n_used_columns)
        The mean of each number and the most probable level of each category.
    category_shares_ : DataFrame
        A row for each cluster, with the probability of each (column, level).
    entropy_ : float
        The relative entropy of the memberships: 1 if every row is sure of its cluster, and 0 if every row is
        equally likely to be in each.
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
        missing: str = "skip",
        variances: str = "shared",
        n_init: int = 10,
        max_iter: int = 1000,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.types = types
        self.feature_weights = feature_weights
        self.missing = missing
        self.variances = variances
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit the model to the rows of X. A row of weight 3 counts as three such rows; `y` is ignored."""
        k = check_count("n_clusters", self.n_clusters)
        check_choice("missing", self.missing, ("skip", "level"))
        check_choice("variances", self.variances, ("shared", "own"))
        check_count("n_init", self.n_init)
        check_count("max_iter", self.max_iter)
        rng = make_rng(self.random_state)
        frame = as_frame(X)
        weights = row_weights(sample_weight, len(frame))
        counted = frame if weights.all() else frame[weights > 0]

        schema, numbers, codes = learn_coded(counted, declare(counted, self.types, self.feature_weights))
        warn_of_misreading(counted, schema, self.types)
        n_levels = counted_levels(schema, self.missing)
        data = MixtureData(numbers, codes, n_levels, _as_counts(weights[weights > 0])).deduplicated()
        self._check_clusters(data, len(counted))
        origins, deviations = moments(data)
        units = np.where(deviations > 0, deviations, 1)
        data = replace(data, numbers=(data.numbers - origins[:, None]) / units[:, None])
        # A column with no value at fit has no mean, and so no say in later rows either.
        has_values = data.observed.any(axis=1)
        priors = Priors(
            number_weights=np.array([column.weight for column in schema.numeric]) * has_values,
            category_weights=np.array([column.weight for column in schema.nominal]),
            min_variances=np.array([_min_variance(values) for values in data.numbers]),
            prior_rows=PRIOR_SHARE * data.weights.sum(),
            own_variances=self.variances == "own",
        )
        best = MixtureSearch(data, k, priors, self.max_iter).best_fit(self.n_init, rng)
        if not best.converged:
            message = f"the likelihood was still rising at max_iter={self.max_iter}; raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        self._schema = schema
        self._n_levels = n_levels
        self._origins = np.where(has_values, origins, np.nan)
        self._units = units
        self._priors = priors
        self._params = best.params.of_classes(np.argsort(largest_first(np.arange(k), best.params.shares[0])))
        self.weights_ = self._params.shares[0]
        self.n_iter_ = best.n_iter
        centres = self._centres()
        self.cluster_centers_ = centres if has_names(X) else centres.to_numpy()
        self._note_columns(schema.names)
        resp = self.predict_proba(X)
        self.labels_ = resp.argmax(axis=1)
        self.entropy_ = _relative_entropy(resp, weights)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable cluster. Columns go by name."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """(n_rows, n_clusters): the probability that each row belongs to each cluster."""
        return self._e_step(X)[0]

    def score_samples(self, X: Any) -> np.ndarray:
        """Each row's log-likelihood, with numbers in their own units."""
        return self._e_step(X)[1]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log-likelihood of a row. Higher is better."""
        by_row = self.score_samples(X)
        return float(np.average(by_row, weights=row_weights(sample_weight, len(by_row))))

    def bic(self, X: Any, sample_weight: Any = None) -> float:
        """Schwarz's criterion, `-2 log-likelihood + parameters * log(rows)`. Lower is better.

        Whole weights are counts of rows. Any others are survey weights, and are scaled to a mean of 1.
        """
        deviance, n_rows = self._deviance(X, sample_weight)
        return deviance + self._n_parameters() * float(np.log(n_rows))

    def aic(self, X: Any, sample_weight: Any = None) -> float:
        """Akaike's criterion, `-2 log-likelihood + 2 * parameters`. Lower is better. See `bic`."""
        deviance, _ = self._deviance(X, sample_weight)
        return deviance + 2 * self._n_parameters()

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_classes" in state:
            state = _from_first_format(state)
        super().__setstate__({"missing": "level", "variances": "shared"} | state)  # all that 0.1.0 could do

    @property
    def category_shares_(self) -> pd.DataFrame:
        check_is_fitted(self)
        categories = zip(self._schema.nominal, self._n_levels, strict=True)
        labels = [(column.name, level) for column, count in categories for level in column.levels[:count]]
        probabilities = self._params.probabilities[0]
        return pd.DataFrame(
            probabilities, columns=pd.MultiIndex.from_tuples(labels, names=["column", "level"])
        )

    def _check_clusters(self, data: MixtureData, n_rows: int) -> None:
        if check_clusters(self.n_clusters, n_rows) > len(data.weights):
            raise too_few_rows(len(data.weights), self.n_clusters)
        n_levels = int(data.n_levels.sum())
        if self.n_clusters * (n_rows + n_levels) > MAX_CELLS:
            raise ValueError(
                f"{self.n_clusters:,} clusters of {n_rows:,} rows and {n_levels:,} levels are past the limit "
                f"of {MAX_CELLS:,} cells; ask for fewer clusters, or fit a sample of the rows"
            )

    def _e_step(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The responsibilities, (n_rows, n_clusters), and each row's log-likelihood."""
        check_is_fitted(self)
        frame = self._schema.align(X, type(self).__name__)
        scores = (self._schema.numbers(frame) - self._origins[:, None]) / self._units[:, None]
        data = MixtureData(scores, self._schema.codes(frame), self._n_levels, np.ones(len(frame)))
        warn_of_unseen(frame, self._schema, data.codes)
        resp, by_row = e_step(data, self._params, self._priors)
        # A density of standard scores is one of the column's own units, times the deviation.
        rescaling = (self._priors.number_weights * np.log(self._units)) @ data.observed
        return resp[0].T, by_row[0] - rescaling

    def _deviance(self, X: Any, sample_weight: Any) -> tuple[float, float]:
        """`-2 log-likelihood` of the rows, and how many they count as."""
        by_row = self.score_samples(X)
        counts = _as_counts(row_weights(sample_weight, len(by_row)))
        return float(-2 * by_row @ counts), float(counts.sum())

    def _n_parameters(self) -> int:
        k = len(self.weights_)
        n_numbers = np.count_nonzero(self._priors.number_weights)
        n_variances = k * n_numbers if self._priors.own_variances else n_numbers
        free_levels = np.maximum(self._n_levels - 1, 0).sum()
        return int((k - 1) + k * free_levels + k * n_numbers + n_variances)

    def _centres(self) -> pd.DataFrame:
        means = self._origins + self._params.means[0] * self._units
        centres = {column.name: means[:, j] for j, column in enumerate(self._schema.numeric)}
        by_category = np.split(self._params.probabilities[0], np.cumsum(self._n_levels), axis=1)
        for j, column in enumerate(self._schema.nominal):
            centres[column.name] = by_category[j].argmax(axis=1)
        return pd.DataFrame(
            {column.name: column.restore(centres[column.name]) for column in self._schema.columns}
        )


def _as_counts(weights: np.ndarray) -> np.ndarray:
    """Whole weights are counts already. Others are survey weights, whose scale means nothing."""
    are_whole = (weights == np.round(weights)).all()
    return weights if are_whole else weights / weights[weights > 0].mean()


def _min_variance(values: np.ndarray) -> float:
    """A number recorded in steps of h hides a variance of h^2 / 12, so a 0/1 column cannot take over."""
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    return max(steps.min() ** 2 / 12, MIN_VARIANCE) if len(steps) else CONSTANT_VARIANCE


def _relative_entropy(resp: np.ndarray, weights: np.ndarray) -> float:
    """1 less the mean entropy of a row's responsibilities, (n, k), over the highest that it can be."""
    k = resp.shape[1]
    if k == 1:
        return 1.0
    mean_entropy = np.average(entr(resp).sum(axis=1), weights=weights)
    return float(np.clip(1 - mean_entropy / np.log(k), 0, 1))


def _from_first_format(state: dict[str, Any]) -> dict[str, Any]:
    """The state of a model that version 0.1.0 pickled, which had a slot for each category's unseen levels."""
    state = dict(state)
    old_priors = state.pop("_assumptions")
    old = state.pop("_classes")
    n_levels = counted_levels(state["_schema"], "level")
    probabilities = np.delete(old.probabilities, np.cumsum(n_levels + 1) - 1, axis=2)
    variances = np.repeat(old.variances[:, None], old.shares.shape[1], axis=1)
    priors = Priors(
        old_priors.number_emphasis,
        old_priors.category_emphasis,
        old_priors.least_variances,
        old_priors.prior_weight,
    )
    params = Parameters(old.shares, old.means, variances, probabilities)
    return state | {"_n_levels": n_levels, "_priors": priors, "_params": params}
