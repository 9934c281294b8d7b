"""Is there anything to cluster?"""

from typing import Any

import numpy as np
import pandas as pd

from .._table import Column, as_frame, make_rng
from ..distances._measures import learn_gower
from ._internal import sample_rows

TABLE_ROWS = 20_000  # of a larger table, a sample shows the same clumps much sooner


def hopkins(
    X: Any, *, types: Any = None, feature_weights: Any = None, sample_size: int = 500, random_state: Any = 0
) -> float:
    """Hopkins' statistic on Gower's distance: near 0.5 for uniform noise, and near 1 for clustered rows.

    It is ``U / (U + W)``. W sums the distances from some real rows to their nearest other rows, and U those
    from as many random rows to their nearest real ones. A random row draws each number evenly over its
    range, and each category on its own, as often as the table has it.

    A high value says only that the rows are not spread evenly: one bell-shaped cloud gets it too.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    types, feature_weights : dict, optional
        An attribute type and a weight for some of the columns.
    sample_size : int
        Real rows to measure from, at most. Their neighbours are sought in a sample of up to 20,000 rows.
    random_state : int, numpy generator or None

    Examples
    --------
    >>> noise = np.random.default_rng(0).random((500, 2))
    >>> round(hopkins(noise), 1), round(hopkins(noise + 100 * (noise[:, :1] > 0.5)), 1)
    (0.5, 1.0)
    """
    frame, rng = as_frame(X), make_rng(random_state)
    if len(frame) < 2:
        raise ValueError("hopkins needs at least 2 rows, but the table has 1")
    measure = learn_gower(frame, types, feature_weights)
    frame = frame.iloc[sample_rows(np.arange(len(frame)), TABLE_ROWS, rng)]
    real = frame.iloc[sample_rows(np.arange(len(frame)), sample_size, rng)]
    random = pd.DataFrame(
        {
            # With the real rows' gaps, since a row with fewer values finds a near neighbour sooner.
            column.name: _draw(column, frame[column.name], len(real), rng).where(
                real[column.name].notna().to_numpy()
            )
            for column in measure.schema.columns
        }
    )
    # A real row's nearest is itself. Rounding keeps the last digit from telling equal rows apart.
    w = np.nansum(measure.pairs(real, frame).nearest(2)[0][:, 1].round(12))
    u = np.nansum(measure.pairs(random, frame).nearest(1)[0].round(12))
    return float(u / (u + w)) if u + w else 0.5


def _draw(column: Column, values: pd.Series, size: int, rng: np.random.Generator) -> pd.Series:
    held = values.dropna() if values.notna().any() else values
    distinct = np.unique(column.numbers(held)) if column.is_numeric else np.empty(0)
    if len(distinct) < 2:
        return held.iloc[rng.integers(len(held), size=size)].reset_index(drop=True)
    # In the column's own smallest step: beside continuous noise, whole numbers would look clumped.
    span = distinct[-1] - distinct[0]
    step = max(np.diff(distinct).min(), span * 1e-12)
    steps = rng.integers(int(span / step + 1e-6), size=size, endpoint=True)
    return pd.Series(column.restore(distinct[0] + step * steps))
