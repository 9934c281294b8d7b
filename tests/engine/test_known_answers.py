"""Small tables whose answers can be worked by hand."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from clusterlib import KMeans, KModes, KPrototypes, load_dataset

HALVES = [[0, 1], [2, 3]]


def column(values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.parametrize(
    "convert",
    [
        lambda M: M.astype(object),
        lambda M: M.astype({"c": "str"}),
        lambda M: M.astype({"c": "category"}),
        lambda M: M.convert_dtypes(),
        lambda M: M.convert_dtypes(dtype_backend="pyarrow"),
        lambda M: M.to_numpy(),
        lambda M: M.to_numpy().tolist(),
        lambda M: M.to_dict("records"),
        lambda M: M.to_records(index=False),
    ],
)
def test_every_form_of_a_table(Mixed, M, convert):
    model = Mixed(2, random_state=0).fit(convert(M))
    assert model.labels_.tolist() == [0, 0, 1, 1]
    assert model.inertia_ == pytest.approx(1 / 121)


def test_a_column_of_numbers_and_text(Model, groups):
    assert groups(Model(2).fit_predict([[1], [1], ["x"], ["x"]])) == HALVES


def test_k_prototypes_on_one_kind_of_column(messy):
    for Other, names in [(KMeans, ["x", "y"]), (KModes, ["c", "town"])]:
        ours, other = (Model(3, random_state=1).fit(messy[names]) for Model in (KPrototypes, Other))
        np.testing.assert_array_equal(ours.labels_, other.labels_)
        assert (ours.inertia_, ours.gamma_) == (other.inertia_, 1)


def test_k_modes_warns_of_floats(messy):
    with pytest.warns(UserWarning, match="column 'x'"):
        KModes(2).fit(messy[["x", "c"]])


@pytest.mark.parametrize("init", ["k-means++", "random", "cao"])
def test_a_constant_category_leaves_no_cluster_empty(Mixed, init):
    model = Mixed(4, scale=None, init=init, random_state=0).fit(
        pd.DataFrame({"c": "a", "x": [0, 1, 2, 3, 4, 1000]})
    )
    assert (len(set(model.labels_)), model.inertia_) == (4, 1)


@pytest.mark.parametrize("init", ["k-means++", "random", "cao"])
def test_three_distinct_rows(Model, init):
    table = pd.DataFrame([("a", 0.1)] * 998 + [("b", 0.1), ("a", 0.7)])
    assert Model(3, init=init, random_state=0).fit(table).inertia_ == pytest.approx(0, abs=1e-20)
    with pytest.raises(ValueError, match="n_clusters=4.*only 3 distinct"):
        Model(4, init=init, random_state=0).fit(table)


def test_given_centres_keep_their_order_and_run_once(Mixed, M):
    for init in ([("b", 10.5), ("a", 0.5)], pd.DataFrame({"x": [10.5, 0.5], "c": ["b", "a"]})):
        model = Mixed(2, init=init).fit(M)
        assert (model.labels_.tolist(), len(model.runs_)) == ([1, 1, 0, 0], 1)


@pytest.mark.parametrize("change", [lambda x: x * 1000, lambda x: x + 1.7e9])
def test_units_do_not_matter(M, change):
    model = KPrototypes(2, random_state=0).fit(M.assign(x=change(M.x)))
    assert model.labels_.tolist() == [0, 0, 1, 1]
    assert model.gamma == "auto"
    assert model.gamma_ == pytest.approx(2 * (25.25 / 121) / 0.5)
    assert model.inertia_ == pytest.approx(1 / 121)


def test_weight_zero_drops_a_column(Mixed, messy):
    weighted = Mixed(3, feature_weights={"y": 0, "town": 0}, gamma="auto", random_state=0).fit(messy)
    dropped = Mixed(3, gamma="auto", random_state=0).fit(messy[["x", "c"]])
    assert weighted.inertia_ == dropped.inertia_
    pd.testing.assert_frame_equal(weighted.cluster_centers_, dropped.cluster_centers_)


def test_centres_are_in_the_tables_own_terms(Mixed, M):
    expected = pd.DataFrame({"c": ["a", "b"], "x": [0.5, 10.5]})
    pd.testing.assert_frame_equal(Mixed(2).fit(M).cluster_centers_, expected)
    assert Mixed(2).fit(M.to_numpy()).cluster_centers_[1].tolist() == ["b", pytest.approx(10.5)]


def test_centres_of_ratios_ordinals_and_times():
    table = pd.DataFrame(
        {
            "spend": [1, 10, 100],
            "size": ["S", "L", "L"],
            "day": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-06"]).tz_localize("Europe/Rome"),
            "wait": pd.to_timedelta([1, 2, 6], unit="h"),
        }
    )
    centre = (
        KPrototypes(1, types={"spend": "ratio", "size": ["S", "M", "L"]}).fit(table).cluster_centers_.iloc[0]
    )
    assert centre.tolist() == [
        pytest.approx(10),
        "M",
        pd.Timestamp("2020-01-03", tz="Europe/Rome"),
        pd.Timedelta("3h"),
    ]


def test_costs_by_hand():
    table = pd.DataFrame({"c": ["a", "a", "a", "b"], "x": [0, 2, 2, 4]})
    new = pd.DataFrame({"c": ["a", "b", "unseen", None], "x": [2, 5, 2, np.nan]})
    options = {"scale": None, "gamma": 4, "feature_weights": {"x": 2, "c": 0.5}}
    assert KPrototypes(1, **options).fit(table).transform(new).ravel() == pytest.approx([0, 18 + 2, 2, 2])
    # Shares are (3/4, 1/4), and the block counts 0.5 * 4 / 2 = 1.
    expected = [1 / 8, 18 + 9 / 8, 1 + 5 / 8, 1 + 5 / 8]
    assert KMeans(1, **options).fit(table).transform(new).ravel() == pytest.approx(expected)


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA, pd.NaT])
def test_missing_values(Mixed, gap):
    rows = [["a", 0], ["a", gap], ["a", 2], [gap, 10], [gap, 11]]
    model = Mixed(2, scale=None, random_state=0).fit(rows)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1]
    assert model.inertia_ == pytest.approx(2.5)
    assert pd.isna(model.cluster_centers_[1, 0])


def test_a_centre_with_no_value_takes_the_columns_mean(Mixed):
    table = pd.DataFrame({"c": list("aaabb"), "x": [0, 1, 5, np.nan, np.nan], "empty": np.nan})
    assert Mixed(2, gamma=9).fit(table).cluster_centers_.x.tolist() == pytest.approx([2, 2])


def test_new_rows(Mixed, M):
    model = Mixed(2).fit(M)
    assert model.predict(M[["x", "c"]].assign(extra=1)).tolist() == [0, 0, 1, 1]
    assert model.predict(pd.DataFrame({"c": ["z"], "x": [9]})).tolist() == [1]
    assert model.predict([["a", None]]).tolist() == [0]
    with pytest.raises(ValueError, match="column 'x'"):
        model.predict(M[["c"]])


@pytest.mark.parametrize("scale", ["range", "zscore"])
def test_a_weight_counts_as_copies_of_the_row(Mixed, messy, scale):
    weights = np.arange(300) % 4
    model = Mixed(3, scale=scale, gamma="auto", init=messy.iloc[1:4], refine=False)
    copies = clone(model).fit(messy.loc[messy.index.repeat(weights)])
    expected = copies.inertia_, copies.cluster_centers_
    model.fit(messy, sample_weight=weights)
    assert model.inertia_ == pytest.approx(expected[0]) and len(model.labels_) == 300
    assert model.inertia_ == -model.score(messy, sample_weight=weights)
    pd.testing.assert_frame_equal(model.cluster_centers_, expected[1])


@pytest.mark.parametrize("scale", ["range", "zscore", None])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (1.7e9 + np.array([0, 1, 10, 11, 20, 21]), [[0, 1], [2, 3], [4, 5]]),
        ([0, 1, 10, 11, 1e9], [[0, 1], [2, 3], [4]]),
        *[
            ([0, 1, 10, 11, *(far + np.array([0, 1, 10, 11]))], [[0, 1], [2, 3], [4, 5], [6, 7]])
            for far in (1e6, 1e10)
        ],
    ],
)
def test_small_gaps_beside_large_ones(Mixed, groups, values, expected, scale):
    for seed in range(3):
        model = Mixed(len(expected), scale=scale, refine=False, random_state=seed).fit(column(values))
        assert groups(model.labels_) == expected
        if scale is None:
            assert model.inertia_ == pytest.approx(0.5 * (len(values) - len(expected)))


def test_a_huge_gamma_on_a_constant(Mixed, M, groups):
    assert groups(Mixed(2, gamma=1e9, random_state=0).fit_predict(M.assign(c="a"))) == HALVES


def test_rows_that_differ_only_by_a_gap(Mixed):
    with pytest.raises(ValueError, match="n_clusters=2.*only 1 distinct"):
        Mixed(2).fit([[1, np.nan], [1, 2]])


@pytest.mark.parametrize("refine", [False, True])
def test_ties_survive_renumbering(refine):
    table = load_dataset("voting").features
    for seed in range(15):
        model = KModes(2, refine=refine, random_state=seed).fit(table)
        assert (np.ptp(model.transform(table), axis=1) == 0).any()
        np.testing.assert_array_equal(model.predict(table), model.labels_)


def test_weights_over_twelve_orders_of_magnitude():
    rng = np.random.default_rng(0)
    table = (
        pd.DataFrame(rng.normal(size=(3000, 2)))
        .mask(rng.random((3000, 2)) < 0.2)
        .assign(c=rng.choice(list("abc"), 3000))
    )
    weights = 10 ** rng.uniform(-6, 6, 3000)
    model = KMeans(12, random_state=0).fit(table, sample_weight=weights)
    for label, members in table.groupby(model.labels_):
        w = weights[members.index]
        for name in (0, 1):
            held = members[name].notna()
            mean = np.average(members[name][held], weights=w[held])
            assert model.cluster_centers_[name][label] == pytest.approx(mean, rel=1e-10)
        assert model.category_shares_["c", "a"][label] == pytest.approx(
            np.average(members.c == "a", weights=w), abs=1e-12
        )


@pytest.mark.filterwarnings("ignore:a run still had rows")
@pytest.mark.filterwarnings("ignore:column .* like an identifier")
def test_an_id_column_does_not_fill_the_memory(Mixed):
    table = load_dataset("adult").features
    table = table.assign(id=[f"c{row}" for row in range(len(table))])
    tracemalloc.start()
    try:
        model = Mixed(200, n_init=2, max_iter=3, refine=False, random_state=0).fit(table)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(set(model.labels_)) == 200
    assert peak < 0.75e9  # leaves a quarter of 1 GB for Python and its libraries


def test_caos_start_on_soybean(uci_folder):
    table = load_dataset("soybean", source=uci_folder).features
    assert KModes(4, init="cao", refine=False).fit(table).inertia_ == 199


@pytest.mark.parametrize(("seed", "k"), [(10, 6), (46, 8), (59, 8)])
def test_a_row_with_a_gap_that_two_centres_fit_exactly(seed, k):
    rng = np.random.default_rng(seed)
    n_columns, n_values = rng.integers(1, 3), rng.integers(2, 6)
    table = pd.DataFrame(np.log(rng.integers(1, n_values + 1, size=(100, n_columns)) + 0.3))
    table = table.mask(rng.random(table.shape) < 0.2)
    assert KMeans(k, scale="zscore", refine=False, random_state=0).fit(table).runs_.n_iter.max() < 30
