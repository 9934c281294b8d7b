"""Numbers as a few levels, for the measures that count."""

import numpy as np
import pandas as pd

N_BINS = 5


def quantile_bins(numbers: np.ndarray) -> np.ndarray:
    """Each number's bin, or `N_BINS` where it is missing.

    >>> quantile_bins(np.array([10, 20, 30, 40, 9000, np.nan]))
    array([0, 1, 2, 3, 4, 5])
    """
    # Equal values share their middle rank, so a column that is 90% one value still tells the rest from it.
    ranks = pd.Series(numbers).rank().to_numpy() - 1
    missing = np.isnan(ranks)
    last_rank = np.count_nonzero(~missing) - 1
    edges = last_rank * np.arange(1, N_BINS) / N_BINS
    return np.where(missing, N_BINS, np.searchsorted(edges, ranks))
