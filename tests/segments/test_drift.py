"""Next month's table: a broken one is named, and a fresh sample of the same people draws no warning."""

import re

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation, segment

AMOUNTS = ["wine", "meat", "fish"]


def month(seed, n=1000):
    rng = np.random.default_rng(seed)
    wealth = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    table = pd.DataFrame({name: rng.lognormal(2 + 1.5 * wealth, 0.5).round() for name in AMOUNTS})
    return table.assign(
        id=range(n),
        income=rng.normal(30_000 + 25_000 * wealth, 8_000).round(),
        children=np.where(rng.random(n) < 0.03, np.nan, rng.binomial(2, 0.6 - 0.25 * wealth)),
        card=np.where(rng.random(n) < 0.1 + 0.4 * wealth, "gold", "plain"),
        status=rng.choice([*"abcdefgh"], n, p=[0.6, 0.394, *[0.001] * 6]),
        shoe=rng.normal(40, 3, n),
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    table = month(0)
    table.loc[0, "income"] = 666_666  # it must not blind the check
    path = tmp_path_factory.mktemp("model") / "model.json"
    segment(table, n_clusters=3).save(path)
    return load_segmentation(path)


@pytest.mark.parametrize("n", [1, 12, 60, 400, 20_000])
def test_a_fresh_sample_draws_no_warning(model, n):
    assert [model.check(month(seed, n)) for seed in range(1, 9)] == [[]] * 8


def test_blank_rows_join_the_largest_segment(model):
    table = month(1)
    table.loc[:4, table.columns != "id"] = None
    with pytest.warns(UserWarning, match="5 of 1,000 rows have nothing to tell their segment by"):
        assert model.predict(table)[:5].tolist() == [0] * 5
    assert model.predict_proba(table, warn=False).iloc[0].tolist() == (model.sizes / 1000).tolist()


def test_income_in_thousands_is_named(model):
    table = month(1).eval("income = income / 1000")
    assert "'income' has shifted" in model.check(table)[0]
    assert model.drift(table)["psi"].idxmax() == "income"


def test_each_column_that_arrives_empty_is_named(model):
    table = month(1).assign(**dict.fromkeys([*AMOUNTS, "card"]))
    named = " ".join(model.check(table))
    assert all(f"'{name}' is missing in 100% of the rows, against 0%" in named for name in [*AMOUNTS, "card"])
    assert model.drift(table).loc["wine", ["missing", "missing_at_fit"]].tolist() == [1, 0]


def test_other_people_shift_the_segments_shares(model):
    table = month(1).query("income > 60_000")
    assert "The segments' shares have shifted" in model.check(table)[-1]


def test_psi_by_hand():
    result = segment(pd.DataFrame({"plan": ["a"] * 6000 + ["b"] * 4000}))
    drift = result.drift(pd.DataFrame({"plan": ["a"] * 3000 + ["b"] * 7000}))
    psi = 0.3 * np.log(0.6 / 0.3) + 0.3 * np.log(0.7 / 0.4)
    assert drift["psi"].to_dict() == pytest.approx({"plan": psi, "segment": psi}, abs=1e-3)


def test_a_column_of_weight_0_is_not_needed(model):
    table = month(1)
    assert model.columns.loc["shoe", "weight"] == 0
    assert model.predict(table.drop(columns=["shoe", "id"])).equals(model.predict(table))


@pytest.mark.parametrize("n", [41, 1000])
@pytest.mark.parametrize("factor", [0.2, 5])
def test_a_shift_is_told_by_the_two_medians(n, factor):
    """In a skewed column the mean lies far from the median, on any scale."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"fee": np.where(np.arange(n) % 3, rng.normal(80, 5, n), rng.normal(20, 1, n))})
    new = pd.DataFrame({"fee": factor * rng.normal(70, 1, 300)})
    told = " ".join(segment(table, n_clusters=2).check(new))
    now, before = re.search(r"its median is ([\d.]+), where it was ([\d.]+)\.", told).groups()
    assert [float(now), float(before)] == pytest.approx(
        [new["fee"].median(), table["fee"].median()], rel=0.01
    )


def test_a_shift_that_leaves_the_median_is_told_by_a_share():
    result = segment(pd.DataFrame({"calls": [0] * 900 + [1, 2, 3, 4] * 25}), n_clusters=2)
    new = pd.DataFrame({"calls": [0] * 275 + [1, 2, 3] * 75})
    assert "the part above 0 went from 10% to 45% of the rows" in result.check(new)[0]


def test_a_shifted_category_names_the_level_that_moved():
    result = segment(pd.DataFrame({"plan": ["a"] * 600 + ["b"] * 300 + ["c"] * 100}), n_clusters=2)
    new = pd.DataFrame({"plan": ["a"] * 30 + ["b"] * 10 + ["c"] * 60})
    assert "'c' went from 10% to 60% of the rows" in result.check(new)[0]


def test_the_fitted_table_is_no_news_and_one_absurd_row_is(model):
    table = month(0)
    table.loc[0, "income"] = 666_666
    assert model.check(table) == []
    [sentence] = model.check(month(1, 1).assign(income=9_000_000))
    assert "'income' has values far outside" in sentence and "9,000,000" in sentence


def test_a_rare_answer_off_the_scale_is_no_news_in_the_fitted_table():
    table = pd.DataFrame(
        {"shops": ["Never", "Rarely", "Sometimes", "Often", "Always"] * 40 + ["Don't know"] * 3}
    )
    table["spend"] = np.arange(203) % 5
    result = segment(table, n_clusters=2, feature_weights="equal")
    assert result.columns.loc["shops", "type"] == "ordinal"
    assert result.check(table) == []
