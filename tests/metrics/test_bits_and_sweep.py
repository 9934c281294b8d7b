"""`bits_saved` against a code that writes one value at a time, and `sweep` against single fits."""

from collections import Counter
from math import log2

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clusterlib import DBSCAN, KMeans, KPrototypes, LatentClass, plots
from clusterlib.metrics import bits_saved, compare, silhouette, sweep


def written(values, groups):
    """The Krichevsky-Trofimov code, as its definition has it."""
    seen = Counter()
    sizes = Counter()
    bits = 0
    for value, group in zip(values, groups, strict=True):
        bits -= log2((seen[group, value] + 0.5) / (sizes[group] + len(set(values)) / 2))
        seen[group, value] += 1
        sizes[group] += 1
    return bits


ROW = st.tuples(st.sampled_from("abc"), st.sampled_from(["x", "y", None]), st.integers(-1, 2))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(ROW, min_size=1, max_size=30))
def test_bits_saved_is_the_sequential_code(rows):
    first, second, labels = map(list, zip(*rows, strict=True))
    one = [0] * len(rows)
    gains = [max(written(column, one) - written(column, labels), 0) for column in (first, second)]
    expected = (sum(gains) - written(labels, one)) / len(rows)
    table = pd.DataFrame({"first": first, "second": second})
    assert bits_saved(table, labels, types={"second": "nominal"}) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("n_rows", [50, 51, 103])
def test_numbers_go_in_quintiles_and_missing_is_a_level(n_rows):
    rng = np.random.default_rng(n_rows)
    labels = rng.integers(2, size=n_rows)
    numbers = pd.DataFrame(rng.normal(3 * labels[:, None], size=(n_rows, 3)))
    numbers.iloc[:5, 0] = np.nan
    binned = numbers.apply(pd.qcut, q=5).astype(object)
    assert bits_saved(numbers, labels) == pytest.approx(bits_saved(binned.map(str), labels))


@pytest.mark.parametrize("common", [0, 1])
def test_a_number_that_is_nearly_constant_still_counts(common):
    labels = [0] * 95 + [1] * 5
    column = np.where(labels, 1 - common, common)
    table = pd.DataFrame({"a": column, "b": column})
    assert bits_saved(table, labels) == pytest.approx(bits_saved(table.astype(str), labels))
    assert bits_saved(table, labels) > 0


def test_one_cluster_saves_nothing_and_random_ones_lose():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(600, 4))
    assert bits_saved(table, [7] * 600) == 0
    assert bits_saved(table, rng.integers(4, size=600)) == pytest.approx(-2, abs=0.05)
    with pytest.raises(ValueError, match="599 values for 600 rows"):
        bits_saved(table, [0] * 599)


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], 20)
    return pd.DataFrame({"size": rng.normal(4 * group), "code": group * 7 % 3, "age": rng.normal(size=60)})


def test_compare_shows_bits_saved_even_when_all_is_noise(table):
    model = KMeans(3, random_state=0)
    scores = compare({"means": model, "none": DBSCAN(1e-9)}, table)
    assert scores["bits_saved"].tolist() == [bits_saved(table, model.fit_predict(table)), 0]


def test_a_sweep_is_its_single_fits(table):
    types = {"code": "nominal"}
    model = KPrototypes(types=types, random_state=1)
    swept = sweep(model, table, n_clusters=range(2, 5), gamma=[0.1, "auto"])
    assert list(swept.columns[:3]) == ["n_clusters", "gamma", "cost"]
    assert swept["n_clusters"].tolist() == [2, 2, 3, 3, 4, 4]
    assert set(compare([model], table)) <= set(swept)
    for row in swept.itertuples():
        single = KPrototypes(row.n_clusters, gamma=row.gamma, types=types, random_state=1).fit(table)
        assert row.cost == single.inertia_
        assert row.silhouette == pytest.approx(silhouette(table, single.labels_, types=types))
        assert row.bits_saved == bits_saved(table, single.labels_, types=types)
    assert not hasattr(model, "labels_")


def test_the_chart_of_a_sweep_has_a_line_for_each_gamma(table):
    swept = sweep(KPrototypes(types={"code": "nominal"}), table, n_clusters=[2, 3, 4], gamma=[0.1, 1])
    figure = plots.sweep(swept)
    plt.close(figure)
    cost, widths, _ = figure.axes
    for position, (_, own) in enumerate(swept.groupby("gamma")):
        assert (
            widths.lines[position].get_xydata().tolist() == own[["n_clusters", "silhouette"]].values.tolist()
        )
        assert cost.lines[position].get_ydata() == pytest.approx((own["cost"] / own["cost"].max()).to_numpy())
    with pytest.raises(ValueError, match="did you mean 'silhouette'"):
        plots.sweep(swept, measures=["silhuette"])


def test_a_sweep_of_models_without_a_cost(table):
    by_radius = sweep(DBSCAN(), table, np.repeat([0, 1, 2], 20), eps=[1e-9, 0.16], min_samples=3)
    assert by_radius["cost"].isna().all()
    assert by_radius["n_clusters"].tolist() == [0, 3]
    assert by_radius["accuracy"].iloc[1] == 1
    by_k = sweep(LatentClass(), table[["size"]], n_clusters=[1, 3])
    assert by_k["bic"].idxmin() == 1


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({}, "at least one option"),
        ({"n_cluster": [2]}, "did you mean 'n_clusters'"),
        ({"gamma": []}, "empty"),
    ],
)
def test_a_bad_grid_is_refused(table, grid, message):
    with pytest.raises(ValueError, match=message):
        sweep(KMeans(), table, **grid)
