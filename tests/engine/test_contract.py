"""What holds for every fit, and what bad input is told."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

from clusterlib import KMeans, KModes, KPrototypes, load_dataset
from clusterlib._core import search, seeding
from clusterlib._table import Space
from clusterlib.cluster import _base

pytestmark = pytest.mark.filterwarnings("ignore:column .* holds floats")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.filterwarnings("ignore:column .* like an identifier")
@pytest.mark.filterwarnings("ignore:no value of column")
def test_scikit_learns_checks(Model, checks_that_do_not_apply):
    expected = {"check_sample_weight_equivalence_on_dense_data": "random starts differ"}
    if Model is KModes:
        expected["check_clustering"] = "its blobs are floats"
    results = check_estimator(Model(2), expected_failed_checks=expected | checks_that_do_not_apply)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_pipeline_clone_and_pickle(Model, messy):
    model = Model(3, types={"y": "ignore"}, random_state=0)
    labels = make_pipeline(FunctionTransformer(), clone(model)).fit_predict(messy)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model.fit(messy))).predict(messy), labels)
    assert model.set_output(transform="pandas").transform(messy).shape == (300, 3)


cells = st.tuples(st.sampled_from([0, 1, 2.5, 1e6, np.nan]), st.sampled_from(["a", "b", None]), st.booleans())


@given(
    rows=st.lists(cells, min_size=4, max_size=40),
    Model=st.sampled_from([KMeans, KPrototypes, KModes]),
    k=st.integers(1, 4),
    init=st.sampled_from(["k-means++", "random", "cao"]),
    weighted=st.booleans(),
)
def test_what_holds_for_every_fit(rows, Model, k, init, weighted):
    table = pd.DataFrame(rows)
    assume(len(table.dropna(subset=[0]).drop_duplicates()) >= k)
    weights = np.resize([0.1, 0.2, 0.7, 3], len(table)) if weighted else None
    plain, model = (
        Model(k, init=init, refine=refine, random_state=0).fit(table, sample_weight=weights)
        for refine in (False, True)
    )
    assert model.inertia_ <= plain.inertia_
    assert plain.inertia_ == pytest.approx(plain.runs_.cost.min(), abs=1e-12)
    pd.testing.assert_frame_equal(model.runs_, plain.runs_)
    np.testing.assert_array_equal(model.predict(table), model.labels_)
    assert model.inertia_ == -model.score(table, sample_weight=weights)
    assert model.inertia_ == pytest.approx(
        np.sum(model.transform(table).min(axis=1) * (weights if weighted else 1))
    )
    sizes = np.bincount(model.labels_, weights, minlength=k)
    assert sizes.min() > 0 and (np.diff(sizes) < 1e-9).all()


def test_one_seed_gives_one_result_on_any_number_of_threads(Mixed):
    table, threads = load_dataset("adult").features[:20_000], threadpool_info()
    state = pickle.dumps(np.random.get_state())  # noqa: NPY002
    fits = []
    for limit in (1, 2):
        with threadpool_limits(limit):
            fits.append(Mixed(3, n_init=3, refine=False, random_state=5).fit(table))
    Mixed(2).fit(table[:50])
    pd.testing.assert_frame_equal(fits[0].runs_, fits[1].runs_)
    np.testing.assert_array_equal(fits[0].labels_, fits[1].labels_)
    assert pickle.dumps(np.random.get_state()) == state  # noqa: NPY002
    assert threadpool_info() == threads


def test_restarts_do_not_depend_on_their_batch(Mixed, messy, monkeypatch):
    model = Mixed(4, refine=False, random_state=0)
    together = model.fit(messy).runs_
    monkeypatch.setattr(search, "BATCH_CELLS", 1)
    pd.testing.assert_frame_equal(model.fit(messy).runs_, together)


def test_a_large_table_is_seeded_on_a_sample_and_shows_progress(Mixed, monkeypatch, capsys):
    monkeypatch.setattr(search, "SAMPLE_ROWS", 20)
    monkeypatch.setattr(_base, "SAMPLE_ROWS", 20)
    monkeypatch.setattr(_base, "PROGRESS_DELAY", 0)
    # The sample will hardly hold the two rare rows.
    model = Mixed(3, random_state=0).fit(pd.DataFrame({"x": [0] * 5000 + [1, 2]}))
    assert np.bincount(model.labels_).tolist() == [5000, 1, 1]
    assert f"{Mixed.__name__}:" in capsys.readouterr().err


def test_k_means_plus_plus_draws_by_weight_times_cost():
    table = pd.DataFrame({"x": [0.0, 1, 3]})
    rows = Space.learn(table, scale=None).rows(table, np.array([1e9, 3, 1]))
    second = seeding.plus_plus(rows, np.random.default_rng(0).random((4000, 2)))[:, 1, 0]
    assert (second == second.max()).mean() == pytest.approx(9 / 12, abs=0.03)


@given(st.lists(st.sampled_from([0, 0, 0, 1, 2, 7]), min_size=1, max_size=600).filter(any))
def test_draws_follow_the_running_sum(odds):
    uniform = (np.arange(sum(odds)) + 0.5) / sum(odds)
    drawn = seeding.draw(np.tile(np.float32(odds), (len(uniform), 1)), uniform)
    assert np.bincount(drawn, minlength=len(odds)).tolist() == odds


def test_reaching_max_iter_warns(Model, messy):
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        model = Model(3, max_iter=1, random_state=0).fit(messy)
    assert model.n_iter_ == 1
    np.testing.assert_array_equal(model.predict(messy), model.labels_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 5}, "n_clusters=5.*4 rows"),
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 2.5}, "n_clusters"),
        ({"n_init": 0}, "n_init"),
        ({"max_iter": "many"}, "max_iter"),
        ({"refine": "no"}, "refine"),
        ({"scale": "minmax"}, "scale.*'range'"),
        ({"gamma": -1}, "gamma"),
        ({"gamma": "huang"}, "gamma"),
        ({"init": "kmeans++"}, r"init.*k-means\+\+"),
        ({"init": [("a", 1)]}, "init has 1 rows"),
        ({"init": [("a",), ("b",)]}, "init"),
        ({"random_state": -1}, "random_state"),
        ({"types": {"X": "ratio"}}, "unknown column 'X'; did you mean 'x'"),
        ({"types": {"x": "intervall"}}, "'x'.*'intervall'.*'interval'"),
        ({"types": {"c": "interval"}}, "column 'c' is interval.*'a'"),
        ({"types": ["c"]}, "types must map"),
        ({"feature_weights": {"z": 1}}, "unknown column 'z'"),
        ({"feature_weights": {"x": -1}}, "column 'x'"),
        ({"feature_weights": {"x": 0, "c": 0}}, "no column is left"),
    ],
)
def test_bad_options(Mixed, M, options, message):
    with pytest.raises(ValueError, match=message):
        Mixed(**{"n_clusters": 2} | options).fit(M)


@pytest.mark.parametrize(
    ("change", "weights", "message"),
    [
        (lambda M: M[:0], None, "no rows"),
        (lambda M: [], None, "no rows"),
        (lambda M: M[[]], None, "no columns"),
        (lambda M: M[["x", "x"]], None, "'x' appears twice"),
        (lambda M: M.assign(x=[0, 1, 2, -np.inf]), None, "column 'x' holds an infinity"),
        (lambda M: M.assign(c=[[1], [2], [3], [4]]), None, "column 'c'"),
        (lambda M: [[1, 2], [3]], None, "equal length"),
        (lambda M: "customers.csv", None, "read_table"),
        (lambda M: M, [1, 1, -1, 1], "sample_weight.*row 2"),
        (lambda M: M, [1, 1], "sample_weight.*4 rows"),
    ],
)
def test_bad_tables(Model, M, change, weights, message):
    with pytest.raises(ValueError, match=message):
        Model(2).fit(change(M), sample_weight=weights)


@pytest.mark.filterwarnings("ignore:column .* like an identifier")
def test_limits_on_clusters():
    ids = pd.DataFrame({"id": np.arange(20_000).astype(str)})
    with pytest.raises(ValueError, match="limit of 10,000"):
        KModes(10_001).fit(ids)
    with pytest.raises(ValueError, match="ignore column 'id'"):
        KModes(5000).fit(ids)


def test_a_fit_loads_no_plotting_notebook_or_dask_library():
    code = (
        "import sys, clusterlib; clusterlib.KMeans(2).fit([[0], [1]]).predict([[2]]); "
        "print({'matplotlib', 'seaborn', 'IPython', 'papermill', 'dask', 'distributed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
