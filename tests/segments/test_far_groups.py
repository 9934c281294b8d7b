"""A small group that lies far from all the other rows is a segment."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from clusterlib import load_segmentation, segment

pytestmark = pytest.mark.usefixtures("few_resamples")


def shoppers(n, n_far, seed=0):
    """Two large groups, and in the first rows a small one that spends far more."""
    rng = np.random.default_rng(seed)
    groups = np.where(np.arange(n) < n_far, 2, rng.integers(2, size=n))
    spend = np.array([40, 90, 9000])[groups] * rng.lognormal(0, 0.1, n)
    visits = np.array([20, 6, 12])[groups] + rng.normal(0, 1.5, n)
    return pd.DataFrame(
        {"spend": spend.round(2), "visits": visits, "town": rng.choice(list("abc"), n)}
    ), groups


@pytest.mark.parametrize(("n", "n_far"), [(30_000, 12), (3_000, 40), (1_000, 60)])
def test_it_is_found_without_being_asked_for(n, n_far, tmp_path):
    table, groups = shoppers(n, n_far, seed=n)
    result = segment(table, n_clusters=(2, 4))
    assert result.sizes.min() == n_far and ari(groups, result.labels) > 0.99
    assert result.structure == "strong" and "spend" in result.names[2]
    assert result.candidates["smallest_share"].tolist() == pytest.approx([n_far / n] * 3)
    assert result.splits.query("k == 3").groupby("segment")["share"].sum()[2] == pytest.approx(n_far / n)
    result.save(tmp_path / "model.json")
    assert load_segmentation(tmp_path / "model.json").predict(table, warn=False).equals(result.labels)


def test_it_survives_a_merge_and_is_in_the_report(tmp_path):
    table, _ = shoppers(12_000, 11)
    merged = segment(table, n_clusters=3).merge(table, [0, 1])
    assert merged.sizes.tolist() == [11_989, 11] and merged.structure == "strong"
    merged.report(table, tmp_path / "report.html")
    assert "11 rows lie far from all the others" in (tmp_path / "report.html").read_text("utf-8")


def test_beside_a_continuum_the_rest_is_still_sliced():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(2 * rng.normal(size=(2000, 1)) + rng.normal(size=(2000, 4)))
    table.iloc[:15] -= 40
    result = segment(table, n_clusters=(2, 5))
    assert result.n_clusters > 2 and result.sizes.min() == 15 and "stands apart" in result.reason


def test_two_far_groups_beside_noise_and_a_typo():
    table = pd.DataFrame(np.random.default_rng(2).normal(size=(4000, 3)), columns=list("xyz"))
    table.loc[:19, "x"] += 500
    table.loc[20:49, "y"] -= 30
    table.loc[50, "z"] = 1e6
    assert segment(table, n_clusters=(2, 5)).sizes.tolist() == [3950, 30, 20]


def test_a_heavy_tail_does_not_hide_it():
    rng = np.random.default_rng(4)
    is_firm = np.arange(8000) < 40
    spend = rng.lognormal(np.where(is_firm, 8.5, 4), 0.8)
    table = pd.DataFrame({"spend": spend, "orders": rng.poisson(np.where(is_firm, 60, 6))})
    assert segment(table, n_clusters=(2, 4)).labels.tolist() == is_firm.tolist()


@pytest.mark.parametrize("n_small", [0, 20, 300])
def test_it_is_found_in_a_column_that_is_mostly_zero(n_small):
    table, groups = shoppers(3_000, 0)
    rng = np.random.default_rng(5)
    table["bulk orders"] = 0.0
    table.loc[:59, "bulk orders"] = rng.normal(20_000, 2_000, 60)
    table.loc[60 : 59 + n_small, "bulk orders"] = rng.lognormal(4, 0.5, n_small)
    groups[:60] = 2
    assert ari(groups, segment(table, n_clusters=3).labels) > 0.99


@pytest.mark.parametrize("kind", ["counts", "amounts", "capped amounts"])
def test_the_few_rows_that_are_not_zero_are_no_group_for_that_alone(kind):
    table, _ = shoppers(3_000, 0)
    rng = np.random.default_rng(6)
    values = 1 + rng.poisson(1.5, 3_000) if kind == "counts" else rng.lognormal(5, 0.8, 3_000)
    if kind == "capped amounts":
        values[:500] = 99_999
    table["claims"] = values * (rng.random(3_000) < 0.06)
    assert not any("lie far" in note for note in segment(table, n_clusters=(2, 3)).notes)


def test_min_share_forbids_it():
    table, _ = shoppers(2_000, 20)
    assert segment(table, n_clusters=3, min_share=0.05).sizes.min() >= 100


@pytest.mark.parametrize("kind", ["a code", "a few typos", "a heavy tail"])
def test_other_extreme_values_are_no_group(kind):
    table, _ = shoppers(2_000, 0)
    if kind == "a heavy tail":
        table["spend"] *= 1 + np.random.default_rng(3).pareto(1.2, 2_000)
    else:
        table.loc[:19, "visits"] = 999 if kind == "a code" else [*range(500, 505), *[10] * 15]
    assert not any("lie far" in note for note in segment(table, n_clusters=(2, 3)).notes)
