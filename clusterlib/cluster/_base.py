"""The scikit-learn estimator behind k-means, k-modes and k-prototypes."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from .._core.costs import Costs
from .._core.lloyd import InMemory, Run, Table
from .._core.numbering import largest_first
from .._core.refine import NO_SWAPS, THOROUGH
from .._core.rows import Rows
from .._core.search import RESTARTS, SAMPLE_ROWS, History, Search, sample_positions
from .._core.subsample import search_a_sample
from .._core.threads import blocks, borrowed_cores
from .._core.tiny import table_type
from .._table import Column, Space, as_frame, check_choice, check_count, make_rng
from .._table.doubts import warn_of_misreading, warn_of_unseen
from .._table.frames import has_names, is_dask
from .._table.options import check_sample_weight, row_weights
from .._table.schema import declare
from ._estimator import TableClusterer

MAX_CLUSTERS = 10_000
MAX_CENTRE_CELLS = 50_000_000  # clusters x (numbers + levels)
MAX_TRANSFORM_CELLS = 10**9  # 8 GB
TRANSFORM_BLOCK = 2**20  # costs at a time
PROGRESS_DELAY = 3.0  # seconds before a fit counts as long


class CentreModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TableClusterer):
    """Fits centres, and labels rows by them.

    `_centres` stays in the engine's order, which settles ties. `_numbers` gives each one's public number.
    """

    _modes = True
    _uses_numbers = True

    n_clusters: int
    types: Any
    feature_weights: Any
    init: Any
    n_init: int | str
    refine: bool
    max_iter: int
    random_state: Any

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A row of weight 3 counts as three such rows; `y` is ignored."""
        with self._searching(X, sample_weight) as (space, search, init):
            best, history = self._best(search, init)
            best = search.finish(best, relocate=self.refine)
        costs, n_iters, converged = map(np.array, zip(*history, strict=True))
        if not (converged.all() and best.converged):
            message = f"a run still had rows to move at max_iter={self.max_iter}; raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        self._space = space
        self._centres = best.centres
        self._numbers = _cluster_numbers(best, space) if isinstance(init, str) else np.arange(search.k)
        self._n_features_out = search.k
        self._note_columns(space.schema.names)
        self.n_iter_ = best.n_iter
        self.gamma_ = space.gamma
        self.inertia_ = best.cost
        self.runs_ = pd.DataFrame({"cost": costs, "n_iter": n_iters}, copy=False)
        centres = space.restore(self._numbered_centres())
        self.cluster_centers_ = centres if has_names(X) else centres.to_numpy()
        # The engine never saw the rows of weight 0, and keeps no labels on Dask.
        has_all_labels = not is_dask(X) and (sample_weight is None or np.asarray(sample_weight).all())
        self.labels_ = self._numbers[best.labels] if has_all_labels else self.predict(X)
        return self

    def predict(self, X: Any) -> Any:
        """Each row's cheapest cluster. Columns go by name; an unseen level matches no centre."""
        check_is_fitted(self)
        if is_dask(X):
            from ._dask import predict

            return predict(self._space, self._centres, self._numbers, X)
        return self._numbers[self._costs(X).assign(len(self._centres))[0]]

    def transform(self, X: Any) -> np.ndarray:
        """(n_rows, n_clusters): each row's cost against each centre, which is a squared distance."""
        check_is_fitted(self)
        centres = self._numbered_centres()
        frame = self._align(X)
        if len(frame) * len(centres) > MAX_TRANSFORM_CELLS:
            raise ValueError(
                f"the costs of {len(frame):,} rows against {len(centres):,} centres are past the limit of "
                f"{MAX_TRANSFORM_CELLS:,} cells; transform a part of the rows at a time, or use predict"
            )
        costs = Costs(self._rows(frame), centres)
        result = np.empty((len(frame), len(centres)))
        for block in blocks(len(frame), TRANSFORM_BLOCK // len(centres)):
            row = np.arange(block.start, block.stop)
            result[block] = costs.among(row, np.zeros_like(row), len(centres))
        return result

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the total cost of the rows against their cheapest centres."""
        check_is_fitted(self)
        against = self._costs(X)
        costs = against.own(against.assign(len(self._centres))[0])
        weights = row_weights(sample_weight, len(costs))
        counted = weights > 0  # as in fit, so that the sum is rounded as that of `inertia_` is
        return -float((costs[counted] * weights[counted]).sum())

    def __getstate__(self) -> dict[str, Any]:
        """Lazy labels are not pickled: they would take the whole Dask table with them."""
        state = dict(super().__getstate__())
        if hasattr(state.get("labels_"), "__dask_graph__"):
            del state["labels_"]
        return state

    @property
    def _n_restarts(self) -> int:
        return RESTARTS if self.n_init == "auto" else int(self.n_init)

    def _best(self, search: Search, init: str | np.ndarray) -> tuple[Run, History]:
        is_drawn = isinstance(init, str) and init != "cao"
        if self.n_init == "auto" and self.refine and is_drawn:
            found = search_a_sample(search, str(init))
            if found:
                return found
        best, history = search.best_restart(init, self._n_restarts)
        if self.refine:
            is_enough = self.n_init == "auto" and search.restarts_agree(history)
            best = search.refine(
                best, with_cao=isinstance(init, str), effort=NO_SWAPS if is_enough else THOROUGH
            )
        return best, history

    @contextmanager
    def _searching(self, X: Any, sample_weight: Any) -> Iterator[tuple[Space, Search, str | np.ndarray]]:
        """Check the options and code the table, then show progress while the search lasts."""
        k = check_count("n_clusters", self.n_clusters)
        rng = make_rng(self.random_state)
        if self.n_init != "auto":
            check_count('n_init, if not "auto",', self.n_init)
        check_count("max_iter", self.max_iter)
        check_choice("refine", self.refine, (True, False))
        if isinstance(self.init, str):
            check_choice("init", self.init, ("k-means++", "random", "cao"))
        options = {
            "scale": getattr(self, "scale", None),
            "gamma": getattr(self, "gamma", 1),
            "modes": self._modes,
        }

        open_table: Callable[[], Table]
        if is_dask(X):
            from ._dask import partitioned

            if sample_weight is not None:
                raise ValueError("sample_weight is not supported with a Dask DataFrame; leave it out")
            space, open_table, sample, n_rows = partitioned(X, self._declare, rng, options)
        else:
            frame = as_frame(X)
            weights = check_sample_weight(sample_weight, len(frame))
            if weights is not None and not weights.all():
                frame = frame[weights > 0]
                weights = weights[weights > 0]
            space, rows = Space.learn_rows(frame, self._declare(frame), weights, **options)
            warn_of_misreading(frame, space.schema, self.types, numbers=self._uses_numbers)
            # The plain algorithm keeps to one way of rounding, so that a seed's results never change.
            open_table = partial(table_type(rows, k) if self.refine else InMemory, rows)
            n_rows = rows.n
            chosen = sample_positions(n_rows, rng)
            sample = rows if len(chosen) == n_rows else rows.take(chosen)
        _check_clusters(k, space, sample, n_rows)
        init = self.init if isinstance(self.init, str) else _given_centres(self.init, k, space)

        with borrowed_cores(), _progress(type(self).__name__, n_rows) as report:
            yield space, Search(open_table, sample, n_rows, k, self.max_iter, rng, report), init

    def _declare(self, frame: pd.DataFrame) -> list[Column]:
        return declare(frame, self.types, self.feature_weights)

    def _align(self, X: Any) -> pd.DataFrame:
        return self._space.schema.align(X, type(self).__name__)

    def _costs(self, X: Any) -> Costs:
        return Costs(self._rows(self._align(X)), self._centres)

    def _rows(self, frame: pd.DataFrame) -> Rows:
        rows = self._space.rows(frame)
        warn_of_unseen(frame, self._space.schema, rows.codes)
        return rows

    def _numbered_centres(self) -> np.ndarray:
        check_is_fitted(self)
        return self._centres[np.argsort(self._numbers)]


@contextmanager
def _progress(name: str, n_rows: int) -> Iterator[Callable[[str], None]]:
    """A function that shows the stage of a fit, once the fit has lasted long."""
    # A fit that is only slow because the machine is busy should not write into a log or a notebook.
    hidden = False if n_rows > SAMPLE_ROWS else None
    layout = name + ": {desc} [{elapsed}]"
    with tqdm(bar_format=layout, delay=PROGRESS_DELAY, disable=hidden, leave=False, miniters=0) as bar:

        def report(stage: str) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(0)

        yield report


def _cluster_numbers(run: Run, space: Space) -> np.ndarray:
    """Each cluster's number. Those of one size go by their centres, so that the seed does not show."""
    numbers, shares = np.split(run.centres, [space.geometry.p], axis=1)
    keys = np.column_stack([numbers, space.geometry.commonest(shares)])
    by_centre = np.lexsort(keys.T[::-1])
    return largest_first(by_centre, run.sizes[by_centre])


def _check_clusters(k: int, space: Space, sample: Rows, n_rows: int) -> None:
    if k > n_rows:
        raise ValueError(
            f"n_clusters={k} is too many: the table has only n_samples={n_rows} rows, "
            f"{sample.count_distinct()} of them distinct; ask for fewer clusters"
        )
    if k > MAX_CLUSTERS:
        raise ValueError(f"n_clusters={k} is past the limit of {MAX_CLUSTERS:,}; ask for fewer clusters")
    if k * space.geometry.width > MAX_CENTRE_CELLS:
        widest = max(space.schema.columns, key=lambda column: len(column.levels))
        raise ValueError(
            f"{k} centres of {space.geometry.width:,} numbers and levels are past the limit of "
            f"{MAX_CENTRE_CELLS:,} cells; ask for fewer clusters, or ignore column {widest.name!r}, "
            f"which has {len(widest.levels):,} levels"
        )


def _given_centres(init: Any, k: int, space: Space) -> np.ndarray:
    """Rows in the table's own units, with all of its columns or just the used ones, as centres."""
    try:
        frame = as_frame(init)
        used = [column.name for column in space.schema.columns]
        if not has_names(init) and frame.shape[1] == len(used):
            init = frame.set_axis(used, axis="columns")
        rows = space.rows(space.schema.align(init))
    except ValueError as error:
        raise ValueError(
            f"init must be 'k-means++', 'random', 'cao' or rows like the table's: {error}"
        ) from None
    if rows.n != k:
        raise ValueError(f"init has {rows.n} rows but n_clusters={k}; give one row for each cluster")
    return rows.as_centres(np.arange(k))
