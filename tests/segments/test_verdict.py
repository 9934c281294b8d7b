"""The verdict is about the segments that are delivered, and owes nothing to the table's order."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clusterlib import make_mixed, segment
from clusterlib.segments._borders import _thinnest
from clusterlib.segments._validate import stability, verdict

AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
COLOURS = np.array(["red", "blue", "green", "pink", "grey"])  # in an order that segment cannot know


def continuum(seed, n=400):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, 8))


def steps(scores):
    return np.digitize(scores, [-1.2, -0.4, 0.4, 1.2])


def blobs(centres, sizes, spread, seed=0):
    groups = np.repeat(range(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(0, spread, (len(groups), 2))
    return pd.DataFrame(np.array(centres)[groups] + noise, columns=["income", "spending"]), groups


def test_planted_groups_are_strong_nine_times_in_ten():
    shapes = [
        {},
        {"n_categorical": 0},
        {"n_numeric": 0, "n_categorical": 8},
        {"n_noise": 3},
        {"n_clusters": 4},
    ]
    tables = [make_mixed(400, error=0.01, random_state=seed, **shapes[seed % 5]) for seed in range(10)]
    verdicts = [segment(table.features, n_clusters=(2, 5)).structure for table in tables]
    assert verdicts.count("strong") >= 9


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "written",
    [np.positive, steps, lambda x: AGREEMENT[steps(x)], lambda x: COLOURS[steps(x)]],
    ids=["numbers", "scores", "a scale", "words"],
)
def test_a_continuum_is_never_strong(written, seed):
    result = segment(pd.DataFrame(written(continuum(seed))), n_clusters=(2, 5))
    assert result.structure == "weak"
    assert "continuum" in result.reason and "can be used" in result.reason


@pytest.mark.parametrize("n_questions", [8, 15])
def test_heaps_of_equal_answers_get_no_benefit_of_the_doubt(n_questions):
    rng = np.random.default_rng([200, n_questions])
    scores = rng.normal(size=(200, 1)) + 0.3 * rng.normal(size=(200, n_questions))
    assert segment(pd.DataFrame(COLOURS[steps(scores)])).structure == "weak"


def test_cutting_a_real_group_is_weak_until_its_parts_are_merged():
    table, groups = blobs([(0, 0), (20, 0), (0, 20)], [400, 150, 150], 1)
    result = segment(table, n_clusters=4, feature_weights="equal")
    parts = sorted(set(result.labels[groups == 0]))
    assert result.structure == "weak"
    assert f"Segments {parts[0]} and {parts[1]} shade into each other" in result.reason
    assert result.borders.loc[~result.borders["real"], ["segment", "neighbour"]].to_numpy().tolist() == [
        parts
    ]
    assert result.merge(table, parts).structure == "strong"


@pytest.mark.parametrize("seed", range(4))
def test_five_small_groups_in_the_shape_of_an_x(seed):
    centres = [(55, 50), (87, 82), (88, 17), (26, 20), (25, 79)]
    table, groups = blobs(centres, [80, 40, 35, 23, 22], 8)
    result = segment(table.round(), random_state=seed)
    assert result.n_clusters == 5
    assert adjusted_rand_score(groups, result.labels) > 0.9


def test_the_window_at_a_border_by_hand():
    # The medians are -3 and 3, so a window is 2 wide. That around 1 holds only the row at 1.5.
    margins = np.array([-4, -3.5, -3, -1, -0.5, 1.5, 3, 3, 3.5, 9])
    assert _thinnest(margins, margins > 0, np.ones(10)) == (1, 3)


def test_stability_by_hand():
    overlaps = np.array([[[8, 2], [0, 10]], [[10, 0], [0, 10]]], float)
    assert stability(overlaps, np.arange(2)) == pytest.approx([(8 / 10 + 1) / 2, (10 / 12 + 1) / 2])


def test_instability_caps_the_verdict_and_draws_a_warning():
    borders = pd.DataFrame({"segment": [0], "neighbour": [1], "real": [True]})
    assert verdict(borders, np.array([0.9, 0.75]), True, 500)[0] == "strong"
    structure, reason = verdict(borders, np.array([0.9, 0.55]), True, 500)
    assert structure == "weak" and "segment 1 did not come back" in reason
    assert "Do not rely on segment 1" in reason


@pytest.mark.parametrize("n_rows", [300, 5_200])
def test_the_order_of_rows_and_columns_changes_nothing(n_rows):
    table = pd.DataFrame(continuum(0, n_rows)[:, :4]).add_prefix("x")
    table = table.assign(x0=COLOURS[steps(table["x0"])], x1=table["x1"].round().mask(table.index % 9 == 0))
    one = segment(table, n_clusters=(3, 4))
    other = segment(table.sample(frac=1, random_state=0).iloc[:, ::-1], n_clusters=(3, 4))
    assert other.labels.sort_index().equals(one.labels)
    assert (other.reason, other.names.tolist()) == (one.reason, one.names.tolist())
    assert other.stability.equals(one.stability)


def test_a_close_call_is_said_and_a_clear_one_is_not(segmented):
    assert not any("close call" in note for note in segmented.notes)
    close = segment(continuum(0)[:, :4], n_clusters=(2, 3))
    assert np.ptp(close.candidates["score"]) < 0.1
    assert any(f"close call: {close.runner_up} would" in note for note in close.notes)


def test_splits_follow_every_row_from_one_k_to_the_next(segmented):
    splits = segmented.splits
    assert splits.groupby("k")["share"].sum().to_dict() == pytest.approx(dict.fromkeys(range(2, 8), 1))
    leaving = splits[splits["k"] == 3].groupby("segment")["share"].sum()
    assert leaving.tolist() == pytest.approx((segmented.sizes / 600).tolist())
