"""Each verdict can come out each way: made-up runs that bear a claim out, and that contradict it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from clusterlib import load_dataset, paper
from clusterlib.paper import _claims, _intervals

# Each pair is a run's cost and accuracy, and stands for 25 runs.
STABLE = [(1, 0.9), (1, 0.9), (1, 0.9), (2, 0.5)]
TIED = [(1, 0.895), (1, 0.87), (2, 0.85), (3, 0.5)]
MISLED = [(1, 0.5), (1, 0.5), (2, 0.7), (2, 0.7)]
RARELY_VALID = [(1, 0.9), (2, 0.5), (2, 0.5), (2, 0.5)]
AS_CLAIMED = {
    "soybean": (STABLE, TIED),
    "voting": (STABLE, [(cost, accuracy - 0.015) for cost, accuracy in TIED]),
    "credit": (MISLED, TIED),
    "mushroom": (STABLE, TIED),
    "adult": (STABLE, MISLED),
    "bank": (MISLED, MISLED),
}


def study(name, means, prototypes, *, n_iter=5, copies=25):
    def setting(outcomes, **columns):
        return pd.DataFrame(outcomes * copies, columns=["cost", "accuracy"]).assign(dataset=name, **columns)

    first = setting(means, algorithm="k-means", gamma=2.0, n_iter=n_iter)
    return pd.concat([first, setting(prototypes, algorithm="k-prototypes", gamma=1.0, n_iter=5)])


def all_runs(changes=None, **options):
    return pd.concat(study(name, *both, **options) for name, both in (AS_CLAIMED | (changes or {})).items())


def timings(adult=2.5, bank=None, *, n_iter=5, noise=0.01):
    """k-prototypes takes a second, and k-means this many, give or take the noise."""
    rows = []
    for name, seconds in {"adult": adult, "bank": bank or adult}.items():
        for repeat, factor in enumerate([1 - noise, 1, 1 + noise]):
            rows.append((name, repeat, "k-means", 2.0, n_iter, seconds * factor))
            rows.append((name, repeat, "k-prototypes", 1.0, 5, 1))
    columns = ["dataset", "repeat", "algorithm", "gamma", "n_iter", "seconds"]
    return pd.DataFrame(rows, columns=columns).assign(code="textbook")


def on_the_three(means, prototypes):
    return dict.fromkeys(["soybean", "voting", "mushroom"], (means, prototypes))


@pytest.fixture(scope="module")
def datasets():
    small = load_dataset("voting")
    return [replace(small, name=name, stand_in=name == "bank") for name in paper.DATASETS]


@pytest.fixture
def verdict(datasets):
    def of(claim, runs, times):
        return paper.verdicts(paper.check_claims(runs, times), datasets).set_index("claim")["verdict"][claim]

    return of


def test_one_check_for_each_claim_and_data_set_and_all_can_hold(datasets):
    checks = paper.check_claims(all_runs(), timings())
    assert checks.groupby("claim").size().tolist() == [2, 2, 6, 3, 3, 3]
    assert not checks.duplicated(["claim", "dataset"]).any()
    assert (checks["low"] <= checks["estimate"]).all() and (checks["estimate"] <= checks["high"]).all()
    claims = paper.verdicts(checks, datasets)
    assert list(claims) == ["claim", "paper", "measured", "verdict"]
    assert claims["verdict"].tolist() == ["reproduced"] * 6


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (timings(1.01), "not reproduced"),
        (timings(50), "not reproduced"),
        (timings(0.4), "not reproduced"),
        (timings(2.5, 1.5), "partly"),
        (timings(2.5, noise=0.3), "inconclusive"),
    ],
)
def test_claim_1(times, expected, verdict):
    assert verdict(1, all_runs(), times) == expected


@pytest.mark.parametrize(
    ("n_iter", "seconds"),
    [(12.5, 2.5), (10, 5), (5, 0.5)],
    ids=["only the iterations", "the iterations too", "an iteration is faster"],
)
def test_claim_2_contradicted(n_iter, seconds, verdict):
    assert verdict(2, all_runs(n_iter=n_iter), timings(seconds, n_iter=n_iter)) == "not reproduced"


def test_the_iterations_are_the_studys_and_not_those_of_the_few_timed_runs(verdict):
    unlucky = timings(5, n_iter=10)
    assert paper.time_ratios(all_runs(), unlucky)["iterations"].tolist() == [1, 1]
    assert verdict(2, all_runs(), unlucky) == "reproduced"


@pytest.mark.parametrize(
    ("claim", "changes", "expected"),
    [
        (3, on_the_three(MISLED, TIED), "not reproduced"),
        (3, dict.fromkeys(paper.DATASETS, (STABLE, TIED)), "not reproduced"),
        (3, {"credit": (STABLE, TIED)}, "partly"),
        (4, on_the_three(STABLE, MISLED), "not reproduced"),
        (4, {"voting": (STABLE, TIED)}, "partly"),
        (5, on_the_three(TIED, STABLE), "not reproduced"),
        (5, on_the_three(STABLE, STABLE), "not reproduced"),
        (5, on_the_three(RARELY_VALID, TIED), "not reproduced"),
        (5, on_the_three([(1, 0.5)] * 4, TIED), "not reproduced"),
        (5, {"voting": (STABLE, STABLE)}, "partly"),
        (6, on_the_three(TIED, STABLE), "not reproduced"),
        (6, on_the_three(TIED, TIED), "not reproduced"),
        (6, on_the_three(STABLE, STABLE), "not reproduced"),
        (6, on_the_three(MISLED, TIED), "not reproduced"),
        (6, {"soybean": (STABLE, STABLE)}, "partly"),
    ],
)
def test_claims_3_to_6(claim, changes, expected, verdict):
    assert verdict(claim, all_runs(changes), timings()) == expected


def test_claim_6_without_any_tie(verdict):
    runs = all_runs()
    runs["cost"] += (runs["algorithm"] == "k-prototypes") * np.linspace(0, 0.5, len(runs))
    assert verdict(6, runs, timings()) == "not reproduced"


def test_four_runs_prove_nothing(verdict):
    assert verdict(5, all_runs(copies=1), timings()) == "inconclusive"


def test_other_seeds_are_judged_by_the_same_rule(datasets, monkeypatch):
    def run_study(data, random_state, **options):
        return study(data.name, STABLE, TIED, n_iter=5 * random_state)

    monkeypatch.setattr(_claims, "run_study", run_study)
    table = paper.verdicts_over_seeds(datasets, timings(), seeds=[1, 2])
    assert table.query("claim == 1")["verdict"].tolist() == ["reproduced", "not reproduced"]  # 2.5 times, 5


def test_verdicts_on_stand_ins_come_with_those_on_the_originals(datasets, tmp_path, monkeypatch):
    (tmp_path / "uci").mkdir()
    pd.DataFrame({"claim": range(1, 7), "verdict": list("abcdef")}).to_csv(tmp_path / "uci" / "claims.csv")
    monkeypatch.setattr(_claims, "packaged", lambda folder: tmp_path)
    claims = paper.verdicts(paper.check_claims(all_runs(), timings()), datasets)
    beside = paper.beside_originals(claims, datasets)
    assert beside["stand_ins"].tolist() == ["Bank"] * 3 + [""] * 3
    assert beside["originals"].tolist() == list("abcdef")
    assert paper.beside_originals(claims, datasets[:5]).equals(claims)


def test_intervals_against_worked_examples():
    # By hand: Wilson gives 69.18 to 87.70 for 56 of 70, and 49.05 to 70.04 for 48 of 80.
    lead = _intervals.difference(_intervals.of_share(56, 70), _intervals.of_share(48, 80))
    assert lead == pytest.approx((20, 5.24, 33.39), abs=0.01)
    values = [1, 4, 2, 8, 5]
    assert _intervals.of_mean(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_the_interval_of_a_time_covers_the_truth_as_often_as_it_says():
    rng = np.random.default_rng(0)
    runs = study("adult", STABLE, TIED, copies=1)
    times = timings(noise=0).query("dataset == 'adult'")
    covered = []
    for _ in range(40):
        noisy = times.assign(seconds=times["seconds"] * rng.lognormal(0, 0.2, len(times)))
        ratio = paper.time_ratios(runs, noisy).iloc[0]
        covered.append(ratio["time_low"] <= 2.5 <= ratio["time_high"])
    assert np.mean(covered) >= 0.85
