"""Factor analysis of mixed data (Escofier 1979, Pagès 2004): principal components of a mixed table."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, eigsh
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core.threads import blocks, multiply
from .._table import Space, check_choice, check_count, make_rng
from ._estimator import TableEstimator
from ._matrices import Matrices, category_of_slots, check_cells, counted_slots, learn_matrices, new_matrices

DENSE_WIDTH = 500  # numbers and levels; above it, finding only the leading components is quicker
MAX_DENSE_WIDTH = 5_000  # the covariance matrix then takes 200 MB
FEW_COMPONENTS = 100  # as many as are worth finding without that matrix
BLOCK_CELLS = 2**17  # of the 1-of-K table are written out at a time
TIE = 1e-6  # loadings that are this close, relatively, are equally large


class TooFewDimensions(ValueError):
    """More components were asked for than the table has."""


class FAMD(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TableEstimator):
    """Factor analysis of mixed data: a few numbers for each row, which keep most of the table's variance.

    Each number is standardised. Each level becomes a 0/1 column, which is centred and divided by the root of
    the level's share. The principal components of that table are the result. On numbers alone this is PCA of
    the correlations, and on categories alone it is multiple correspondence analysis.

    A missing number, and a level unseen at fit, put the row at that column's average. To cluster, follow it
    with `KMeans(scale=None)`: scaling the components again would make the weak ones as loud as the strong.

    Parameters
    ----------
    n_components : int or None
        None keeps them all: one for each number, and one fewer than its levels for each category.
    types : dict, optional
        Column (or position) to attribute type, where the inferred one is not wanted.
    feature_weights : dict, optional
        Column to a factor on its variance, 1 by default. Weight 2 counts the column twice.
    missing : "skip" or "level"
        A missing category puts the row at the column's average, or is a level of its own. Beside a single
        value, as in a column of ticks, a blank is always a level.
    random_state : int, numpy generator or None
        Starts the solver of a table with over 500 numbers and levels. It changes only the last digits.

    Attributes
    ----------
    eigenvalues_ : array of shape (n_components,)
        The variance of each component, largest first.
    explained_variance_ratio_ : array of shape (n_components,)
        The same, as a share of the whole table's.
    column_contributions_ : DataFrame of shape (n_used_columns, n_components)
        The share of each component that each column makes.

    Examples
    --------
    >>> table = pd.DataFrame({"plan": ["a", "a", "b", "b"], "spend": [0, 2, 10, 12]})
    >>> famd = FAMD(1).fit(table)
    >>> famd.transform(table).round(2).ravel(), famd.explained_variance_ratio_.round(2)
    (array([-1.54, -1.26,  1.26,  1.54]), array([0.99]))
    """

    def __init__(
        self,
        n_components: int | None = 2,
        *,
        types: Any = None,
        feature_weights: Any = None,
        missing: str = "skip",
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.types = types
        self.feature_weights = feature_weights
        self.missing = missing
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components of X; `y` is ignored."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """As `fit` and then `transform`, but the table is coded once."""
        return self._project(self._fit(X))

    def transform(self, X: Any) -> np.ndarray:
        """(n_rows, n_components): each row's coordinates. Columns go by name."""
        check_is_fitted(self)
        table = new_matrices(self._space, X, type(self).__name__)
        check_cells("n_components", self._n_features_out, table)
        return self._project(table)

    def _fit(self, X: Any) -> Matrices:
        check_choice("missing", self.missing, ("skip", "level"))
        rng = make_rng(self.random_state)
        space, table = learn_matrices(X, self.types, self.feature_weights, scale="zscore", gamma=1)
        counts = table.level_counts(np.ones((1, table.n)))[0] * counted_slots(space, self.missing)
        n_components = self._check_components(space, table, counts)

        # The standardised table is `[centred numbers | 0/1 columns] @ coding`. It is never written out.
        coding, level_variance = _coding(space, counts, table.n)
        centred = np.nan_to_num(table.rows.numbers - space.geometry.means[:, None], copy=False)
        if space.geometry.width <= DENSE_WIDTH or n_components > FEW_COMPONENTS:
            covariance = coding.T @ (coding.T @ _cross_products(centred, table.one_hot)).T / table.n
            eigenvalues, axes = np.linalg.eigh(covariance)
        else:
            standardised = _side_by_side(centred, table.one_hot) @ coding
            start = rng.normal(size=space.geometry.width)
            eigenvalues, axes = eigsh(standardised.T @ standardised / table.n, n_components, v0=start)
        leading = np.argsort(-eigenvalues)[:n_components]
        axes = _fix_signs(axes[:, leading])

        total_variance = np.square(centred).sum() / table.n + level_variance
        self._space = space
        self._coefficients = coding @ axes
        self._n_features_out = n_components
        self._note_columns(space.schema.names)
        self.eigenvalues_ = np.maximum(eigenvalues[leading], 0)
        self.explained_variance_ratio_ = self.eigenvalues_ / (total_variance or 1)
        self.column_contributions_ = _contributions(space, axes, self.get_feature_names_out())
        return table

    def _project(self, table: Matrices) -> np.ndarray:
        geometry = self._space.geometry
        of_numbers, of_levels = np.split(self._coefficients, [geometry.p])
        centred = np.nan_to_num(table.rows.numbers - geometry.means[:, None], copy=False)
        return multiply(centred.T, of_numbers) + table.one_hot @ of_levels

    def _check_components(self, space: Space, table: Matrices, counts: np.ndarray) -> int:
        available = space.geometry.p + np.count_nonzero(counts) - len(space.schema.nominal)
        wanted = max(available, 1) if self.n_components is None else self.n_components
        n_components = check_count("n_components, if not None,", wanted)
        if n_components > available:
            raise TooFewDimensions(
                f"n_components={n_components} is too many: the table's columns allow at most {available} "
                "(one dimension for each number, and one fewer than its levels for each category)"
            )
        check_cells("n_components", n_components, table)
        if n_components > FEW_COMPONENTS and space.geometry.width > MAX_DENSE_WIDTH:
            raise ValueError(
                f"a table of more than {MAX_DENSE_WIDTH:,} numbers and levels has a limit of "
                f"{FEW_COMPONENTS} components, not {n_components:,}; ask for fewer, or ignore the columns "
                "with most levels"
            )
        return int(n_components)


def _coding(space: Space, counts: np.ndarray, n_rows: int) -> tuple[LinearOperator, float]:
    """What turns a 0/1 column into `(x - share) / sqrt(share)`, and the variance of all such columns.

    A row whose level is not counted gets 0 throughout that category. The numbers pass unchanged.
    """
    p = space.geometry.p
    category = category_of_slots(space)
    n_known = category @ (category.T @ counts)
    shares = counts / n_known
    weights = category @ space.geometry.mismatch
    factors = np.sqrt(np.divide(weights, shares, out=np.zeros_like(shares), where=shares > 0))

    def by_category(values: np.ndarray) -> LinearOperator:
        no_numbers = sparse.csr_array((p, category.shape[1]))
        return aslinearoperator(sparse.vstack([no_numbers, category * values[:, None]]))

    scaling = aslinearoperator(sparse.diags_array(np.concatenate([np.ones(p), factors])))
    centring = by_category(shares > 0) @ by_category(shares * factors).T
    variances = factors**2 * shares * (1 - shares) * n_known / n_rows
    return scaling - centring, float(variances.sum())


def _cross_products(numbers: np.ndarray, one_hot: sparse.csr_array) -> np.ndarray:
    """`T.T @ T` for the table `T = [numbers.T | one_hot]`. Its part for the levels is Burt's table."""
    n_rows, n_slots = one_hot.shape
    burt = np.zeros((n_slots, n_slots))
    for block in blocks(n_rows, max(BLOCK_CELLS // (n_slots + 1), n_slots)):
        indicators = one_hot[block].astype(np.float32).toarray()  # counts this small are exact in float32
        burt += multiply(indicators.T, indicators)
    mixed = one_hot.T @ numbers.T
    return np.block([[multiply(numbers, numbers.T), mixed.T], [mixed, burt]])


def _side_by_side(numbers: np.ndarray, one_hot: sparse.csr_array) -> LinearOperator:
    return aslinearoperator(sparse.hstack([sparse.csr_array(numbers.T), one_hot], format="csr"))


def _fix_signs(axes: np.ndarray) -> np.ndarray:
    """An axis could point either way. Its first largest loading is made positive, on every machine."""
    sizes = np.abs(axes)
    largest = np.argmax(sizes >= sizes.max(axis=0) * (1 - TIE), axis=0)
    return axes * np.sign(axes[largest, np.arange(axes.shape[1])])


def _contributions(space: Space, axes: np.ndarray, names: np.ndarray) -> pd.DataFrame:
    of_numbers, of_levels = np.split(axes**2, [space.geometry.p])
    by_column = space.schema.in_order(of_numbers, category_of_slots(space).T @ of_levels)
    shares = [share for _, share in by_column]
    return pd.DataFrame(shares, index=[column.name for column in space.schema.columns], columns=names)
