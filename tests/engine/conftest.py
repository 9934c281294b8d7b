import numpy as np
import pandas as pd
import pytest

from clusterlib import KMeans, KModes, KPrototypes


@pytest.fixture
def M():
    return pd.DataFrame({"c": ["a", "a", "b", "b"], "x": [0, 1, 10, 11]})


@pytest.fixture(params=[KMeans, KPrototypes])
def Mixed(request):
    return request.param


@pytest.fixture(params=[KMeans, KPrototypes, KModes])
def Model(request):
    return request.param


@pytest.fixture
def groups():
    """Labels as a set of sets of rows, whatever their numbering."""
    return lambda labels: sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


@pytest.fixture
def messy():
    """300 rows with gaps in numbers and categories, and a column of many levels."""
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=300)
    table = pd.DataFrame(
        {
            "x": group + rng.normal(size=300),
            "c": pd.Series(np.array(list("abcd"))[group + rng.integers(2, size=300)]),
            "y": rng.exponential(size=300),
            "town": [f"t{code}" for code in 30 * group + rng.integers(60, size=300)],
        }
    )
    return table.mask(rng.random(table.shape) < 0.1)
