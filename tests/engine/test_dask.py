"""On real worker processes, a Dask DataFrame gives what the same table gives in memory."""

import os
import pickle

import numpy as np
import pandas as pd
import pytest

from clusterlib import KMeans, KModes, KPrototypes, load_dataset
from clusterlib._core import search

dask = pytest.importorskip("dask", reason="needs the dask extra")
dd = pytest.importorskip("dask.dataframe", reason="needs the dask extra")
distributed = pytest.importorskip("distributed", reason="needs the dask extra")
pytestmark = pytest.mark.filterwarnings("ignore:column .* holds floats")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def split(table, *cuts):
    edges = [0, *cuts, len(table)]
    pieces = [table.iloc[start:stop] for start, stop in zip(edges, edges[1:], strict=False)]
    return dd.from_map(lambda position: pieces[position], range(len(pieces)), meta=table[:0])


def assert_same(spread, local):
    assert isinstance(spread.labels_, dd.Series)
    np.testing.assert_array_equal(spread.labels_.compute(), local.labels_)
    assert spread.inertia_ == pytest.approx(local.inertia_, rel=1e-10)
    assert spread.gamma_ == pytest.approx(local.gamma_, rel=1e-10)
    pd.testing.assert_frame_equal(spread.runs_, local.runs_)
    pd.testing.assert_frame_equal(spread.cluster_centers_, local.cluster_centers_)


@pytest.mark.slow
def test_a_lone_category_an_empty_partition_and_an_empty_cluster(client, Model, messy):
    messy.loc[295:, "c"] = "only in the last partition"
    messy.loc[:39, "x"] = np.nan
    messy.loc[100, "y"] = 0
    options = {"init": messy.iloc[[50, 50, 299, 7]], "refine": False, "types": {"y": "ratio"}}
    if Model is not KModes:
        options |= {"scale": "zscore", "gamma": "auto"}
    table = split(messy, 0, 40, 40, *range(70, 300, 28))
    assert_same(Model(4, **options).fit(table), Model(4, **options).fit(messy))


@pytest.mark.parametrize("sample_rows", [100, 1000])
@pytest.mark.slow
def test_one_seed_gives_the_same_restarts_and_refinement(client, Mixed, messy, monkeypatch, sample_rows):
    monkeypatch.setattr(search, "SAMPLE_ROWS", sample_rows)
    assert_same(*(Mixed(3, n_init=4, random_state=0).fit(table) for table in (split(messy, 120), messy)))


@pytest.mark.parametrize("sample_rows", [10_000, 20_000])
@pytest.mark.slow
def test_one_seed_gives_the_same_default_fit_of_a_large_table(client, Mixed, monkeypatch, sample_rows):
    monkeypatch.setattr(search, "SAMPLE_ROWS", sample_rows)
    table = load_dataset("adult").features[:12_000]
    assert_same(*(Mixed(4, random_state=0).fit(rows) for rows in (split(table, 5000), table)))


@pytest.mark.slow
def test_parquet_files_whose_categories_differ(client, tmp_path):
    table = load_dataset("bank").features.sort_values("job", ignore_index=True)
    for start in range(0, len(table), 1600):
        part = table[start : start + 1600]
        part.assign(job=part.job.cat.remove_unused_categories()).to_parquet(tmp_path / f"{start:05}.parquet")
    model = KPrototypes(3, init=table.iloc[[0, 2000, 4000]], refine=False)
    local = model.fit(table).labels_
    np.testing.assert_array_equal(model.fit_predict(dd.read_parquet(tmp_path)).compute(), local)


@pytest.mark.slow
def test_predict_is_lazy_and_goes_by_name(client, messy):
    model = KMeans(3, random_state=0).fit(messy)
    labels = model.predict(split(messy.set_axis(range(1000, 1300))[messy.columns[::-1]], 10, 10))
    assert labels.compute().to_dict() == dict(enumerate(model.labels_, 1000))
    with pytest.raises(ValueError, match="column 'x'"):
        model.predict(split(messy.drop(columns="x")))


@pytest.mark.slow
def test_bad_input(client, M):
    with pytest.raises(ValueError, match="no rows"):
        KMeans(2).fit(split(M[:0]))
    with pytest.raises(ValueError, match="column 'x' holds an infinity"):
        KMeans(2).fit(split(M.assign(x=[0, 1, 2, np.inf]), 2))
    with pytest.raises(ValueError, match="only 2 distinct"):
        KModes(3).fit(split(M[["c"]], 1))
    with pytest.raises(ValueError, match="sample_weight"):
        KMeans(2).fit(split(M), sample_weight=[1, 1, 1, 1])


@pytest.mark.slow
def test_a_worker_dies_in_the_middle_of_a_fit(client, tmp_path):
    table = load_dataset("bank").features
    pieces = [table[start : start + 600] for start in range(0, len(table), 600)]
    before = set(client.nthreads())

    def read(position):

        # Four passes read the table before the first step, so this read is in the third step.
        if position == 3:
            with open(tmp_path / "reads", "a") as reads:
                reads.write(".")
                count = reads.tell()
            if count == 7:
                os._exit(1)
        return pieces[position]

    model = KMeans(4, n_init=2, refine=False, random_state=0)
    spread = model.fit(dd.from_map(read, range(len(pieces)), meta=table[:0]))
    assert before - set(client.nthreads()), "no worker was lost"
    assert spread.runs_.n_iter.max() > 3
    assert_same(spread, KMeans(4, n_init=2, refine=False, random_state=0).fit(table))


def test_a_pickled_model_leaves_the_table_behind():
    table = pd.DataFrame({"x": np.arange(50_000.0)})
    model = KPrototypes(2, n_init=1, refine=False).fit(dd.from_pandas(table, npartitions=2))
    pickled = pickle.dumps(model)
    assert len(pickled) < 10_000
    assert pickle.loads(pickled).predict(table).tolist() == model.labels_.compute().tolist()
