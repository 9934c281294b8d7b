"""What the first lessons and the lab conclude in their prose must hold on other seeds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

import clusterlib as cl
from clusterlib import course
from clusterlib.metrics import cohesion, matched_accuracy


@pytest.fixture
def lesson(request, run_lesson, seed):
    """The notebook whose number is in the test's name."""
    return run_lesson(request.node.name.split("_")[1], seed)


def test_00_one_cluster_is_mostly_approvals_and_the_other_mostly_refusals(
    run_lesson, seed, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    start = run_lesson("00", seed)
    assert matched_accuracy(start.credit.labels, start.labels) > 0.75
    assert (start.summary["best"] > start.summary["accuracy"]).any()


def test_01_plusplus_helps_on_separated_groups_but_not_on_the_penguins(lesson):
    gain = lesson.good_runs["k-means++"] - lesson.good_runs["random"]
    assert gain["four groups"] > 0.05 > gain["penguins"]
    assert lesson.good_runs.max(axis=None) < 1


def test_01_the_cost_never_rises_and_bends_most_at_two(lesson):
    assert (np.diff(lesson.costs) <= 0).all()
    assert lesson.cost_by_k.diff().diff().shift(-1).idxmax() == 2


def test_01_most_centres_stand_for_one_digit(lesson):
    assert matched_accuracy(load_digits().target, lesson.digit_fit.labels_) > 0.7


def test_01_the_cost_itself_prefers_the_unwanted_groupings(lesson, seed):
    assert np.bincount(lesson.typo_fit.labels_).min() == 1
    assert lesson.typo_fit.inertia_ < cohesion(lesson.typo, lesson.model.labels_, scale=None)
    assert lesson.ring_fit.inertia_ < cohesion(*course.rings(seed=seed), scale=None)
    assert lesson.model.inertia_ < cohesion(lesson.points, lesson.species, scale=None)


def test_01_a_quarter_of_the_adelies_join_the_chinstraps(lesson):
    found = lesson.found
    home = found.idxmax()
    assert home.nunique() == 3
    assert found.loc[home["Gentoo"], "Gentoo"] > 0.9 * found.loc[home["Gentoo"]].sum()
    assert 0.2 < found.loc[home["Chinstrap"], "Adelie"] / found["Adelie"].sum() < 0.3
    assert not cl.rules(lesson.points, lesson.model.labels_, max_depth=2)["rule"].str.contains("bill").any()


def test_02_whether_to_scale_matters_more_than_how(lesson, seed):
    unscaled, by_range, by_zscore = (
        matched_accuracy(lesson.species, cl.KMeans(3, scale=scale, random_state=seed).fit_predict(lesson.two))
        for scale in lesson.scalings.values()
    )
    assert by_range - unscaled > 0.25 and abs(by_range - by_zscore) < 0.05


def test_02_the_cosine_finds_the_topics_but_for_the_metaphor(lesson):
    assert sorted(np.bincount(lesson.by_counts)) == [1, 1, 14]
    topics = ["football", "astronomy", "cooking"] * 5
    assert matched_accuracy([*topics, "astronomy"], lesson.by_cosine) == 1
    shared = (lesson.words.iloc[-1] > 0) & (lesson.words.iloc[:-1].sum() > 0)
    assert list(shared.index[shared]) == ["orbit", "star"]


def test_02_two_measurements_do_best_and_the_year_harms_by_its_spread(lesson, seed):
    two, four, with_year = (row for _, row in lesson.accuracy.iterrows())
    assert (two > four).all()
    assert with_year["Range"] < four["Range"] - 0.25
    assert with_year["Z-score"] > four["Z-score"] - 0.03
    # With half the spread, and so a quarter of the variance, it should do no harm.
    quiet = cl.KMeans(3, feature_weights={"year": 0.25}, random_state=seed)
    labels = quiet.fit_predict(lesson.penguins[lesson.columns["all four, and year"]])
    assert matched_accuracy(lesson.species, labels) > four["Range"] - 0.05


def test_03_the_numbering_decides_which_levels_go_together(lesson):
    for name, partner in {"By the alphabet": "atypical", "By resemblance": "non-anginal"}.items():
        home = lesson.splits[name].idxmax()
        assert set(home.index[home == home["asymptomatic"]]) == {"asymptomatic", partner}
        assert home.iloc[0] == home.iloc[1] != home.iloc[2] == home.iloc[3]  # cut in the middle


def test_03_categories_score_more_and_neighbours_share_a_diagnosis(lesson):
    assert lesson.mean_score.iloc[3:].min() > lesson.mean_score.iloc[:3].max()
    assert (lesson.with_nearest, lesson.with_anybody) == pytest.approx((0.8, 0.5), abs=0.03)


def test_04_a_small_gamma_moves_a_few_birds_towards_their_island_and_a_large_one_all(lesson):
    island = lesson.birds["island"]
    assert np.array_equal(lesson.ours, lesson.theirs.labels_)
    labels = course.recolour(lesson.cluster_birds(0.03), like=lesson.by_bills)
    moved = labels != lesson.by_bills
    modes = pd.crosstab(labels, island).idxmax(axis=1).to_numpy()
    assert 0 < moved.sum() < 15
    assert (modes[labels[moved]] == island[moved]).all()
    assert matched_accuracy(island, lesson.cluster_birds(1)) == 1


def test_04_penguins_want_a_small_gamma_and_patients_a_large_one(lesson):
    penguins, patients = lesson.accuracy.values()
    assert (penguins.loc[0.03] > penguins.loc[2] + 0.15).all()
    assert (patients.loc[1] > patients.loc[0.03] + 0.05).all()
    automatic = matched_accuracy(lesson.species, lesson.cluster_birds(lesson.automatic))
    assert automatic < penguins.loc[0.03, "k-prototypes"] - 0.1


def test_04_sex_splits_the_species_and_a_mode_misses_a_minority(lesson):
    women, men = (lesson.by_sex[sex].sum(axis=1) for sex in ("female", "male"))
    assert np.minimum(women, men).sum() < 10
    assert lesson.minority.loc[0.25, "k-modes"] < 0.8
    assert min(*lesson.minority["k-means"], lesson.minority.loc[0.6, "k-modes"]) > 0.95


def test_04_the_blocs_are_nearly_the_parties(lesson):
    counts = lesson.by_party
    left, right = counts.idxmax()
    assert counts.loc[left, "democrat"] > 0.9 * counts.loc[left].sum()
    assert counts.loc[right, "republican"] > 0.9 * counts["republican"].sum()
    strays = lesson.votes[(lesson.party == "democrat") & (lesson.blocs == right)]
    issues = ["el-salvador-aid", "aid-to-nicaraguan-contras", "mx-missile", "physician-fee-freeze"]
    assert len(strays) > 24
    assert strays[issues].mode().iloc[0].tolist() == ["y", "n", "n", "n"]


def test_09_the_lab_reaches_the_librarys_costs_and_four_patients_in_five(lesson):
    assert lesson.total == pytest.approx(lesson.library.inertia_, rel=0.01)
    assert min(lesson.totals) == pytest.approx(lesson.swapped.inertia_, rel=0.01)
    baseline, *others = lesson.scores.values()
    assert baseline < 0.55
    assert 0.8 < min(others) <= max(others) < 0.9
