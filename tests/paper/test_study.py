import itertools

import numpy as np
import pytest

from clusterlib import KMeans, KPrototypes, load_dataset, paper
from clusterlib.paper import _programs, _timing, textbook

# From an independent implementation on UCI's files: the columns after coding, the gamma, and for each
# algorithm its lowest cost and the range of the accuracies there.
REFERENCE = {
    "soybean": (72, 1.0, (232.8824, 1.0, 1.0), (199, 0.9574, 1.0)),
    "voting": (48, 1.0, (2409.5547, 0.8805, 0.8805), (1701, 0.8506, 0.8644)),
    "mushroom": (117, 1.0, (78431.6783, 0.8922, 0.8922), (62474, 0.8912, 0.8946)),
    "credit": (49, 0.5, (2443.0943, 0.545, 0.545), (963.1085, 0.8018, 0.8018)),
    "adult": (108, 0.5, (187023.9814, 0.7166, 0.7166), (74006.9775, 0.6126, 0.6126)),
    "bank": (51, 0.5, (181008.5963, 0.5872, 0.5872), (70448.5688, 0.587, 0.587)),
}


@pytest.fixture(scope="module")
def credit():
    return load_dataset("credit")


def check_reference(data):
    coded, gamma, *expected = REFERENCE[data.name]
    assert paper.describe_datasets([data])["coded"].item() == coded
    summary = paper.summarise(paper.run_study(data, gammas=[gamma]))
    for setting, (cost, low, high) in zip(summary.itertuples(), expected, strict=True):
        assert setting.lowest_cost == pytest.approx(cost, abs=1e-4)
        assert low - 1e-4 <= setting.accuracy / 100 <= high + 1e-4


@pytest.mark.parametrize("name", REFERENCE)
def test_the_reference_costs_are_reached(name, uci_folder):
    check_reference(load_dataset(name, uci_folder))


@pytest.mark.parametrize("name", ["voting", "credit", "mushroom"])
def test_the_bundled_copies_reach_them_too(name):
    check_reference(load_dataset(name))


def test_a_row_for_each_run(credit):
    runs = paper.run_study(credit, n_runs=3)
    assert list(runs) == ["dataset", "algorithm", "gamma", "run", "cost", "n_iter", "accuracy"]
    settings = [("k-means", 2.0), *(("k-prototypes", tenths / 10) for tenths in range(1, 11))]
    expected = [(*setting, run) for setting, run in itertools.product(settings, range(3))]
    assert list(runs[["algorithm", "gamma", "run"]].itertuples(index=False)) == expected


def test_one_result_for_one_seed(credit):
    first, again, other = (paper.run_study(credit, n_runs=9, gammas=[1], random_state=s) for s in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_refined_runs_pair_up_with_plain_ones(credit):
    plain, refined = (
        paper.run_study(credit, n_runs=8, gammas=[0.5], refine=r)["cost"] for r in (False, True)
    )
    assert (refined <= plain * (1 + 1e-12)).all()
    assert (refined < plain - 1).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_runs": 0}, "n_runs"),
        ({"gammas": None}, "gamma"),
        ({"gammas": "0.5;1"}, "must be numbers"),
        ({"gammas": ""}, "must be numbers"),
        ({"gammas": []}, "one or more"),
        ({"gammas": [0]}, "above 0"),
        ({"gammas": [1, 1]}, "different"),
        ({"gammas": [-1]}, "gamma"),
        ({"random_state": "x"}, "random_state"),
    ],
)
def test_bad_options(credit, options, message):
    with pytest.raises(ValueError, match=message):
        paper.run_study(credit, **options)


def test_a_name_is_not_a_data_set():
    with pytest.raises(ValueError, match="what load_dataset returns"):
        paper.run_study("credit")


@pytest.mark.parametrize("name", ["credit", "voting"])
@pytest.mark.parametrize(("algorithm", "model"), [("k-means", KMeans), ("k-prototypes", KPrototypes)])
@pytest.mark.parametrize("program", _programs.PROGRAMS)
def test_the_timed_code_solves_the_problem_that_the_engine_does(name, algorithm, model, program):
    features = load_dataset(name).features
    gamma = 2.0 if model is KMeans else 0.3
    X, cost, centre_of, _ = _programs.textbook_problem(features, algorithm, gamma, program=program)
    run = textbook._lloyd(X, X[[0, 400]], cost, centre_of, 300)
    engine = model(2, gamma=gamma, init=features.iloc[[0, 400]], refine=False).fit(features)
    assert np.array_equal(run.labels, engine.labels_)
    assert run.cost == pytest.approx(engine.inertia_)


def test_times_are_for_100_runs(credit, monkeypatch):
    monkeypatch.setattr(_timing, "perf_counter", itertools.count().__next__)  # everything takes a second
    timings = paper.time_study(credit, n_runs=10, gammas=[1], textbook_runs=2)
    assert (
        timings[["code", "runs", "seconds"]].values.tolist() == [["textbook", 2, 50], ["engine", 10, 10]] * 2
    )
