"""A number that stands for "missing" makes no segment, and hides none."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from clusterlib import load_segmentation, segment
from clusterlib.cli import main

pytestmark = pytest.mark.usefixtures("few_resamples")

N = 480
KS = (2, 5)


def people(*, apart):
    """Three groups that lie so many deviations apart, and a tenth of the rows that gave no answer."""
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=N)
    amounts = 10 + rng.normal(size=(N, 3)) + apart * np.eye(3)[groups]
    table = pd.DataFrame(amounts.round(2), columns=["food", "wine", "toys"])
    return table.assign(shop=rng.choice(list("ABCD"), N)), groups, rng.random(N) < 0.1


def with_code(table, rows, code):
    return table.assign(food=table["food"].mask(rows, code), wine=table["wine"].mask(rows, code))


@pytest.mark.parametrize("code", [-999, -99, 9998, -1])
def test_a_sure_code_gives_what_blanks_give(code):
    table, groups, silent = people(apart=6)
    result = segment(with_code(table, silent, code), n_clusters=KS)
    assert result.labels.equals(segment(with_code(table, silent, np.nan), n_clusters=KS).labels)
    assert ari(groups[~silent], result.labels[~silent]) > 0.95
    assert any("'wine' seems to hold codes" in note and str(code) in note for note in result.notes)


def test_a_code_does_not_make_noise_strong():
    table, _, silent = people(apart=0)
    assert segment(with_code(table, silent, -999), n_clusters=KS).structure == "none"


def test_effect_coding_does_not_hide_groups():
    table, groups, _ = people(apart=6)
    dummies = pd.get_dummies(table.pop("shop"), dtype=int)
    effects = dummies[["A", "B", "C"]].sub(dummies["D"], axis=0)
    result = segment(table.join(effects), n_clusters=KS)
    assert ari(groups, result.labels) > 0.95 and result.structure == "strong"


@pytest.mark.parametrize(
    ("name", "values", "n_missing"),
    [
        ("answer", [1, 2, 3, 4, 5, 98, 99, 1], 120),
        ("income", [-99, *range(1000, 80_000, 1000)], 6),
        ("children", [0, 1, 2, 3, 4, 6, 999, 0], 60),
        ("height", [*range(150, 197), 999], 10),
        ("change", [-10, 0, 10, -999], 120),
        ("age", [*range(18, 80), *[40] * 395, *[999] * 20, 998, 998, 998], 23),
        ("float16", np.array([1, 2, 3, -999], np.float16), 120),
        ("price", [0, 5, 9, 99], 0),
        ("price of an app", [0.99, 1.49, 1.99, 99], 0),
        ("price of a meal", [*np.arange(3, 21) - 0.01, *[99] * 12], 0),
        ("price in dollars", ["$1", "$2", "$3", "$99"], 0),
        ("with refunds", [29, 49, 99, -99], 0),
        ("year", [*range(21), 97, 98, 99], 0),
        ("percent", range(90, 100), 0),
        ("fever", [97, 98, 99, 99.5, 100], 0),
        ("gain, with a cap", [*range(0, 45_000, 1000), 99_999, 99_999, 99_999], 0),
        ("days since a call", [*range(20), *[999] * 60], 0),
        ("days, in one column", [-1, *range(19)], 0),
        ("balance", [-999, *range(-750, 4000, 250)], 0),
        ("ShopID", [1, 2, 3, 99], 0),
    ],
)
def test_only_a_sure_code_is_missing(name, values, n_missing):
    table = people(apart=6)[0].assign(**{name: np.resize(values, N)})
    assert segment(table, n_clusters=2).prepare(table)[name].isna().sum() == n_missing


def test_a_minus_one_in_a_column_and_its_copy_is_a_number():
    trend = np.resize([-1, 0, 1], N)
    table = people(apart=6)[0].assign(trend=trend, copy=trend)
    assert segment(table, n_clusters=2).prepare(table)["trend"].tolist() == trend.tolist()


def test_a_declared_column_keeps_its_nines():
    table, _, silent = people(apart=6)
    table = with_code(table, silent, 999)
    prepared = segment(table, n_clusters=2, types={"food": "interval"}).prepare(table)
    assert prepared[["food", "wine"]].isna().sum().tolist() == [0, silent.sum()]


def test_the_command_the_saved_model_and_the_query_know_the_code(tmp_path):
    table, _, silent = people(apart=6)
    table = with_code(table, silent, -999)
    expected = segment(with_code(table, silent, np.nan), n_clusters=3).labels.tolist()
    table.to_csv(tmp_path / "in.csv", index=False)
    assert main(["segment", str(tmp_path / "in.csv"), "--out", str(tmp_path), "--clusters", "3"]) == 0
    written = pd.read_csv(tmp_path / "segments.csv")
    assert written.pop("segment").tolist() == expected
    assert written.equals(table)

    saved = load_segmentation(tmp_path / "model.json")
    assert saved.predict(table).tolist() == expected
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("people", database, index=False)
        labelled = pd.read_sql(saved.to_sql("people", dialect="sqlite"), database)
    assert labelled["segment"].tolist() == expected
