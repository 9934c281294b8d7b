"""The search, the verdict and the explanation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import adjusted_rand_score, mutual_info_score

from clusterlib import segment
from clusterlib.segments import _sample, _search_notes
from clusterlib.segments._associations import Associations, mutual_information
from clusterlib.segments._valleys import SURE, gain_over_one_gaussian, jitter_ties, valley, without_heaps

M = pd.DataFrame({"c": list("aabb"), "x": [0, 1, 10, 11]})


def cloud(n, p, rng):
    return pd.DataFrame(2 * rng.normal(size=(n, 1)) + rng.normal(size=(n, p))).add_prefix("x")


def plant(kind, k, n=500):
    rng = np.random.default_rng(k)
    groups = rng.choice(k, n, p=np.linspace(1, 2, k) / (1.5 * k))
    if kind == "tiers":
        table = pd.DataFrame({"spend": 6.0**groups * rng.lognormal(3, 0.2, n)})
    elif kind == "split":
        table = cloud(n, 4, rng).assign(split=7 * groups + rng.normal(size=n))
    else:
        answers = [np.where(rng.random(n) < 0.9, (groups + j) % k, rng.integers(k, size=n)) for j in range(6)]
        table = pd.DataFrame(np.array(list("abcdef"))[np.transpose(answers)]).add_prefix("q")
    return table.assign(age=rng.integers(18, 80, n), region=rng.choice(list("nesw"), n)), groups


@pytest.mark.parametrize("k", [2, 4, 6])
@pytest.mark.parametrize("kind", ["tiers", "split", "patterns"])
def test_planted_groups(kind, k):
    table, groups = plant(kind, k)
    result = segment(table)
    assert result.n_clusters == k
    assert adjusted_rand_score(groups, result.labels) > 0.95
    assert result.sizes.is_monotonic_decreasing and result.names.is_unique
    assert result.importance[["age", "region"]].sum() < 0.15
    assert result.stability.min() > 0.75
    assert result.structure == "strong"


@pytest.mark.parametrize(("n", "p"), [(80, 2), (400, 6), (60, 60)])
def test_uniform_noise_is_none_and_still_gets_segments(n, p):
    result = segment(np.random.default_rng(n).random((n, p)))
    assert result.structure == "none" and "convenience" in result.reason
    assert result.labels.nunique() == result.n_clusters >= 2


@pytest.mark.parametrize("shape", [np.positive, np.exp, np.round])
def test_one_blob_is_a_continuum(shape):
    result = segment(shape(cloud(400, 4, np.random.default_rng(0))))
    assert result.structure == "weak" and "continuum" in result.reason


def test_missing_and_mistyped_values_do_not_hide_a_split():
    table, groups = plant("split", 3)
    table.loc[:19, "split"] = np.nan
    table.loc[20:21, "split"] = 1e9, -1e7
    assert adjusted_rand_score(groups[22:], segment(table).labels[22:]) > 0.95


@pytest.mark.parametrize("table", [M, M.to_numpy(), M.to_numpy().tolist(), M[["c"]], M["x"]])
def test_tiny_tables_in_any_form(table):
    result = segment(table)
    assert result.labels.tolist() in ([0, 0, 1, 1], [1, 1, 0, 0])
    assert result.predict(table).equals(result.labels)


def test_a_long_table_is_searched_on_a_sample(monkeypatch):
    monkeypatch.setattr(_sample, "SAMPLE_ROWS", 300)
    monkeypatch.setattr(_search_notes, "SAMPLE_ROWS", 300)
    table, groups = plant("tiers", 3, n=3000)
    order = np.argsort(groups)
    result = segment(table.iloc[order], n_clusters=(2, 4))
    assert adjusted_rand_score(groups[order], result.labels) > 0.99
    assert result.candidates.index.tolist() == [2, 3, 4]
    assert any("sample of 300 rows" in note for note in result.notes)


def test_one_seed_gives_one_result_and_weight_0_drops_a_column():
    table = cloud(200, 3, np.random.default_rng(0))
    steps = []
    dropped = segment(table.drop(columns="x1"), n_clusters=3, random_state=4, progress=steps.append)
    weightless = segment(table, n_clusters=3, feature_weights={"x1": 0}, random_state=4)
    assert weightless.labels.equals(dropped.labels) and weightless.stability.equals(dropped.stability)
    assert "trying 3 segments" in steps


def test_a_given_weight_overrules():
    table, _ = plant("tiers", 3)
    result = segment(table, n_clusters=4, feature_weights={"region": 20})
    assert adjusted_rand_score(table["region"], result.labels) == 1
    assert result.columns.loc["region", "weight"] == 20


def test_min_share():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": np.repeat([0, 10, 20], [300, 260, 40]) + rng.normal(size=600)})
    assert segment(table, n_clusters=range(2, 5)).sizes.tolist() == [300, 260, 40]
    assert segment(table, n_clusters=range(2, 5), min_share=0.1).sizes.tolist() == [300, 300]
    forced = segment(table, n_clusters=3, min_share=0.2)
    assert forced.sizes.min() >= 120 and any("Borders were moved" in note for note in forced.notes)
    assert forced.predict(table).equals(forced.labels)


def test_described_columns_take_no_part(export, segmented):
    table = export[0]
    assert segment(table.drop(columns="churned")).labels.equals(segmented.labels)
    assert segmented.described["level"].tolist() == ["yes"] * 3
    for row in segmented.described.itertuples():
        own = table["churned"][segmented.labels == row.segment] == "yes"
        interval = stats.binomtest(int(own.sum()), len(own)).proportion_ci(method="wilson")
        assert (row.value, row.low, row.high) == pytest.approx((own.mean(), *interval), rel=1e-5)


def test_a_described_number_has_students_interval():
    row = segment(M.assign(y=[1, 3, 1, 3]), describe="y").described.iloc[0]
    assert (row["value"], row["low"], row["high"]) == pytest.approx((2, 2 - 12.7062, 2 + 12.7062), abs=1e-3)


def test_traits_are_in_the_tables_units(export, segmented):
    spend = segmented.prepare(export[0])["spend"]
    traits = segmented.traits.query("column == 'spend'")
    assert traits["value"].tolist() == pytest.approx(
        spend.groupby(segmented.labels).median().tolist(), rel=0.01
    )
    assert [text.split(" spend")[0] for text in traits["text"]] == ["low", "fairly high", "high"]
    assert "$" in traits["text"].iloc[0]
    assert segmented.importance.sum() == pytest.approx(1)
    assert segmented.runner_up not in (None, 3) and segmented.candidates["chosen"].idxmax() == 3


def test_predict_reports_what_is_new(export, segmented):
    rows = export[0].head(3).iloc[:, ::-1].drop(columns=["churned", "email"])
    assert segmented.check(rows) == []
    assert segmented.predict(rows.head(1)).equals(segmented.labels.head(1))
    rows = rows.assign(plan=["Platinum", " GOLD", None], age=[40, 4000, 40])
    with pytest.warns(UserWarning) as caught:
        segmented.predict(rows)
    unseen, far = (str(warning.message) for warning in caught)
    assert "in 1 of 3" in unseen and "'Platinum'" in unseen and "'age'" in far and "4,000" in far
    with pytest.raises(ValueError, match="lacks column 'spend'"):
        segmented.predict(rows.drop(columns="spend"))


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (M.head(1), {}, "one row"),
        (M.head(0), {}, "no rows"),
        (pd.DataFrame({"a": [1, 1, 1], "b": list("xyz")}), {}, "no usable column.*'a' is constant"),
        (M.assign(x=[1, 2, 3, np.inf]), {}, "'x' holds an infinity"),
        (M, {"describe": ["y"]}, "describe names the unknown column 'y'"),
        (M, {"describe": ["c", "x"]}, "only described"),
        (M, {"feature_weights": {"x": -1}}, "not negative"),
        (M, {"n_clusters": 1}, "between 2 and 50"),
        (M, {"n_clusters": 2.5}, "whole number"),
        (M, {"n_clusters": (5, 3)}, "low to high"),
        (M, {"n_clusters": range(2, 10**12)}, "between 2 and 50"),
        (M, {"n_clusters": 5}, "5 segments apart among 4 rows"),
        (M[["c"]], {"n_clusters": 3}, "3 segments apart"),
        (M, {"min_share": 5}, "share of the rows"),
        (pd.DataFrame({"c": list("aaaaaaaaab")}), {"min_share": 0.3}, "pass min_share=0.1"),
        (np.zeros((2, 2501)), {}, "limit for segments is 2,500"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(ValueError, match=message):
        segment(table, **options)


@pytest.mark.filterwarnings("error")
@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "A", "b", None]), st.sampled_from([-1, 0, 2.5, 1e9, np.nan])),
        max_size=25,
    )
)
def test_any_small_table_gets_whole_segments(rows):
    table = pd.DataFrame([("a", 0), ("b", 2.5), *rows], columns=["c", "x"])
    result = segment(table, n_clusters=(2, 3))
    assert result.predict(table, warn=False).equals(result.labels)
    assert result.sizes.index.equals(result.names.index) and result.names.is_unique


def test_associations_against_scipy_and_scikit_learn():
    rng = np.random.default_rng(0)
    one, apart = rng.integers(3, size=(2, 400))
    other = np.where(rng.random(400) < 0.5, one, rng.integers(4, size=400))
    found = Associations.of(np.array([one, other, apart]), np.ones(400))
    statistic = stats.chi2_contingency(pd.crosstab(one, other)).statistic * 399 / 400
    assert found.cramer_v2[0, 1] == pytest.approx((statistic - 6) / (2 * 399 - 6))
    assert (found.p_values < 0.001).tolist() == [True, True, False]
    assert mutual_information(other, one, np.ones(400)) == pytest.approx(mutual_info_score(one, other))


def test_rounding_and_heaps_are_not_valleys():
    rng = np.random.default_rng(0)
    hours = np.r_[rng.integers(20, 61, 1000), [40] * 900, [50] * 300].astype(float)
    counts, ages = np.log(1 + rng.poisson(3, 2000)), rng.choice([*range(20, 30), *range(60, 70)], 200) * 1.0
    sure = [valley(jitter_ties(without_heaps(values), rng)) > SURE for values in (hours, counts, ages)]
    assert sure == [False, False, True]


def test_halving_a_gaussian_gains_what_theory_says():
    x = stats.norm.ppf(np.linspace(0, 1, 20_002)[1:-1])[:, None]
    gain = gain_over_one_gaussian(x, (x[:, 0] > 0).astype(int)) / len(x)
    assert gain == pytest.approx(-np.log(1 - 2 / np.pi) / 2 - np.log(2), abs=1e-3)


def test_too_many_segments_still_use_all_the_related_columns_and_none_is_tiny(export):
    result = segment(export[0], n_clusters=7, describe="churned")
    assert (result.columns.loc[["plan", "spend", "discount", "joined"], "weight"] > 0).all()
    assert result.sizes.min() >= 12
