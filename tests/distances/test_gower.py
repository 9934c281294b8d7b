import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from clusterlib import Gower, gower_distances
from clusterlib.distances import _pairs

M = pd.DataFrame({"c": ["a", "a", "b", "b"], "x": [0, 1, 10, 11]})
FROM_FIRST = [0, 1 / 22, 21 / 22, 1]
shapes = st.tuples(st.integers(1, 8), st.integers(1, 5))


def test_han_and_kamber():
    rows = [("A", "excellent", 45), ("B", "fair", 22), ("C", "good", 64), ("A", "excellent", 28)]
    found = gower_distances(rows, types={1: ["fair", "good", "excellent"]})
    assert_allclose(found[np.tril_indices(4, -1)], [0.85, 0.65, 0.83, 0.13, 0.71, 0.79], atol=0.005)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[1], [2], [5]], [0, 0.25, 1]),
        ([["a", "u"], ["a", "v"], ["b", "v"]], [0, 0.5, 1]),
        ([[-4], [-2], [0]], [0, 0.5, 1]),
        ([[1.7e9], [1.7e9 + 10], [1.7e9 + 20]], [0, 0.5, 1]),
        (np.array([[0], [100], [200]], np.uint8), [0, 0.5, 1]),
        ([[1], [1], ["x"], ["1"]], [0, 0, 1, 1]),
        ([[7, 0], [7, 10]], [0, 0.5]),
        (pd.DataFrame({"day": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05"])}), [0, 0.25, 1]),
    ],
)
def test_small_tables_by_hand(rows, expected):
    assert_allclose(gower_distances(rows)[0], expected)


@pytest.mark.parametrize(
    "table",
    [
        M.astype(object),
        M.astype({"c": "category"}),
        M.convert_dtypes(),
        M.convert_dtypes(dtype_backend="pyarrow"),
        M.to_numpy(object),
        M.to_numpy(object).tolist(),
        M.assign(x=M.x * 1000 + 1.7e9),
    ],
)
def test_storage_and_units_do_not_matter(table):
    found = gower_distances(table)
    assert found.dtype == np.float64
    assert_allclose(found[0], FROM_FIRST)
    assert_allclose(gower_distances(table, table), found)


def test_weight_zero_drops_a_column():
    assert_array_equal(gower_distances(M, feature_weights={"c": 0}), gower_distances(M[["x"]]))


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA, pd.NaT])
def test_missing_values_are_skipped(gap):
    rows = [["a", 0], [gap, 5], ["b", gap], [gap, gap], ["a", 10]]
    found = gower_distances(rows)
    assert_allclose(found[0], [0, 0.5, 1, np.nan, 0.5])
    assert np.isnan(found[1, 2])
    assert_array_equal(np.diag(found), 0)


def test_shared_absence_is_distance_zero_but_shared_ignorance_is_not():
    rows = [["no", 1], ["no", None], [None, 2], ["yes", 1]]
    assert_allclose(gower_distances(rows, types={0: {"asymmetric": "yes"}})[1], [0, 0, np.nan, 1])


def test_more_categories_than_a_byte_counts():
    assert gower_distances([["a"] * 300, ["b"] * 300])[0, 1] == 1


def by_the_formula(rows, kinds, weights):
    spans = np.fmax.reduce(rows) - np.fmin.reduce(rows)
    out = np.zeros((len(rows), len(rows)))
    for i, j in zip(*np.nonzero(1 - np.eye(len(rows))), strict=True):
        total = counted = held = 0
        for x, y, kind, weight, span in zip(rows[i], rows[j], kinds, weights, spans, strict=True):
            if np.isnan(x + y):
                continue
            held += 1
            if kind != "asymmetric" or x or y:
                total += weight * (abs(x - y) / (span or 1) if kind == "interval" else x != y)
                counted += weight
        out[i, j] = total / counted if counted else 0 if held else np.nan
    return out


@given(arrays(float, shapes, elements=st.sampled_from([0, 1, 2, 7, np.nan]), fill=st.nothing()), st.data())
def test_agrees_with_the_formula_in_blocks_of_any_size(rows, data):
    kinds = [data.draw(st.sampled_from(["interval", "nominal", "asymmetric"])) for _ in rows.T]
    weights = [data.draw(st.sampled_from([1, 0.1, 3])) for _ in rows.T]
    rows = np.where(np.array(kinds) == "asymmetric", rows % 2, rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_pairs, "BLOCK_CELLS", data.draw(st.sampled_from([3, 6, 1000])))
        patch.setattr(_pairs, "TILE_ROWS", 3)
        found = gower_distances(rows, types=dict(enumerate(kinds)), feature_weights=dict(enumerate(weights)))
    assert_allclose(found, by_the_formula(rows, kinds, weights), atol=1e-12)
    assert_array_equal(found, found.T)
    assert not (found > 1).any()


@given(arrays(int, shapes, elements=st.integers(0, 9)))
def test_the_four_reductions(rows):
    def declared(kind, table):
        return gower_distances(table, types=dict.fromkeys(range(table.shape[1]), kind))

    bits, scaled = rows % 2, rows / np.maximum(np.ptp(rows, axis=0), 1)
    assert_allclose(declared("nominal", rows), (rows[:, None] != rows).mean(axis=2))
    assert_allclose(declared("symmetric", bits), cdist(bits, bits, "hamming"))
    assert_allclose(declared("asymmetric", bits), cdist(bits, bits, "jaccard"))
    assert_allclose(declared("interval", rows), cdist(scaled, scaled, "cityblock") / rows.shape[1])


def test_two_tables_share_ranges_and_go_by_name():
    assert_allclose(gower_distances(M[:1], M[["x", "c"]]), [FROM_FIRST])
    with pytest.raises(ValueError, match="column 'x'"):
        gower_distances(M, M[["c"]])


def test_two_tables_agree_on_a_type():
    sizes = pd.DataFrame({"size": pd.Categorical(["S", "M", "L"], ["S", "M", "L"], ordered=True)})
    assert_allclose(gower_distances(pd.DataFrame({"size": ["S"]}), sizes), [[0, 0.5, 1]])
    assert_allclose(gower_distances(pd.DataFrame({"c": ["a"], "x": [None]}), M), [[0, 0, 1, 1]])
    with pytest.raises(ValueError, match="'x' holds numbers in one table"):
        gower_distances(M, M.astype(str))


def test_fit_fixes_ranges_and_caps_each_attribute():
    gower = Gower().fit([[0, 0], [10, 10]])
    assert gower.ranges_.tolist() == [10, 10]
    assert_allclose(gower.pairwise([[0, 0]], [[2, 6], [500, 0], [-3, 12]]), [[0.4, 0.5, 0.65]])
    assert_allclose(gower.pairwise([[20, 0], [22, 0]]), [[0, 0.1], [0.1, 0]])
    assert_allclose(Gower().fit([[5], [5]]).pairwise([[5]], [[5], [5.1]]), [[0, 1]])


def test_unseen_categories_match_only_their_like():
    gower = Gower().fit([["a"], ["b"]])
    assert_allclose(gower.pairwise([["x"]], [["y"], ["x"], ["a"], [None]]), [[1, 0, 1, np.nan]])
    many = [[f"level {number}"] for number in range(300)]
    assert_array_equal(gower.pairwise(many), 1 - np.eye(300))


def test_a_presence_first_seen_after_fit_counts():
    gower = Gower(types={0: "asymmetric"}).fit([[0, 0], [0, 10]])
    assert_allclose(gower.pairwise([[1, 0], [0, 0]], [[1, 10], [0, 10]]), [[0.5, 1], [1, 1]])


def test_gower_is_an_estimator_that_keeps_its_own_rows():
    table = M.copy()
    gower = pickle.loads(pickle.dumps(Gower(feature_weights={"c": 2}))).fit(table)
    table.loc[0, "x"] = 99
    assert pickle.loads(pickle.dumps(gower)).neighbors(M[:1], 1)[0] == 0
    with pytest.raises(NotFittedError):
        clone(gower).pairwise(M)


@given(arrays(float, shapes, elements=st.sampled_from([0, 1, 3, np.nan]), fill=st.nothing()), st.data())
def test_neighbours_are_the_sorted_matrix(rows, data):
    gower, count = Gower().fit(rows), data.draw(st.integers(1, len(rows)))
    matrix = gower.pairwise(rows, rows)
    distances, indices = gower.neighbors(rows, count)
    assert_array_equal(indices, np.argsort(matrix, kind="stable")[:, :count])
    assert_array_equal(distances, np.sort(matrix)[:, :count])


def test_neighbours_among_50_000_rows_need_no_matrix():
    rows = np.arange(50_000.0)[:, None] ** 1.5
    tracemalloc.start()
    indices = Gower().fit(rows).neighbors(rows[1:1001], 2)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(indices, np.arange(1, 1001)[:, None] - [0, 1])
    assert peak < 1000 * 50_000 * 8 / 3


def test_refusals_name_a_way_out():
    large = np.zeros((30_001, 1))
    with pytest.raises(ValueError, match=r"30,000 rows.*neighbors"):
        gower_distances(large)
    with pytest.raises(ValueError, match=r"30,000 rows.*neighbors"):
        Gower().fit(large[:2]).pairwise(large)
    assert gower_distances(large, large[:2]).shape == (30_001, 2)
    with pytest.raises(ValueError, match="n is 5, but the fitted table has only 4 rows"):
        Gower().fit(M).neighbors(M, 5)
    with pytest.raises(ValueError, match="'x' holds an infinity"):
        gower_distances(M.assign(x=[0, 1, 2, np.inf]))
