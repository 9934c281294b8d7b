"""The starts, the tie rules and the valid runs, against answers worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from clusterlib import Dataset, KPrototypes, load_dataset, paper
from clusterlib._table import Space
from clusterlib._table.schema import declare
from clusterlib.paper import _runs, _tables, _valid
from clusterlib.paper._readings import Reading


def coded(table, gamma=1.0):
    frame = pd.DataFrame(table)
    return Space.learn_rows(frame, declare(frame), scale="range", gamma=gamma, modes=True)[1]


def ends(table, reading, k=2, n_runs=200):
    model = KPrototypes(k, gamma=1, n_init=n_runs, refine=False, random_state=0)
    return list(_runs.single_runs(model, pd.DataFrame(table), reading))


@pytest.mark.parametrize(("by", "share"), [("distance", 9 / 10), ("squared cost", 9 / 10), ("cost", 3 / 4)])
def test_the_second_centre_is_drawn_by_the_square_of_its_mismatches(by, share):
    rows = coded([list("aaa"), list("aab"), list("bbb")])  # 1 and 3 mismatches from the first
    uniform = np.column_stack([np.zeros(1000), (np.arange(1000) + 0.5) / 1000])
    second = _runs._starts(rows, uniform, by)[:, 1]
    assert (second == rows.as_centres(np.array(2))).all(axis=1).mean() == pytest.approx(share)


def test_squared_distances_on_a_mixed_table():
    rows = coded({"x": [0, 5, 10, None], "a": list("pqqp"), "b": list("ppqq")}, gamma=0.1)
    first = np.array([0])
    assert _runs.squared_distances(rows, first)[0] == pytest.approx([0, 0.25 + 0.01, 1 + 0.04, 0.01])
    assert _runs.squared_distances(rows, first, "squared cost")[0] == pytest.approx(
        [0, 0.35**2, 1.2**2, 0.01]
    )


def test_on_numbers_alone_the_two_algorithms_draw_alike():
    rows = coded({"x": np.random.default_rng(0).normal(size=50)})
    uniform = np.random.default_rng(1).random((30, 3))
    assert np.array_equal(_runs._starts(rows, uniform, "distance"), _runs._starts(rows, uniform, "cost"))


# The last four rows are one mismatch from each of the two modes.
TIED_ROWS = [list("aa")] * 10 + [list("bb")] * 10 + [list("ab"), list("ba")] * 2


def tied_rows_with_the_first(reading):
    return {(run.labels[-4:] == run.labels[0]).sum() for run in ends(TIED_ROWS, reading) if run.cost == 4}


def test_tied_rows_go_together_to_the_first_centre_or_each_by_lot():
    assert tied_rows_with_the_first(Reading()) == {0, 4}
    assert tied_rows_with_the_first(Reading(row_ties="random")) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(("rule", "label"), [("first", 0), ("stay", 1)])
def test_a_tied_row_can_stay_where_it_is(rule, label):
    rows = coded(TIED_ROWS)
    table = _runs._WithOtherTies(rows, Reading(row_ties=rule), np.random.default_rng(0))
    [run] = _runs.lloyd(table, rows.as_centres(np.array([[0, 20]])), 10)  # from "aa" and "ab"
    assert run.cost == 4 and run.labels[20] == label


def test_a_tied_mode_is_the_first_or_any():
    def modes(reading):
        return {run.centres[0].argmax() for run in ends({"a": list("xxyyz")}, reading, k=1)}

    assert modes(Reading()) == {0}
    assert modes(Reading(mode_ties="random")) == {0, 1}


@pytest.mark.parametrize("tie", [{"row_ties": "random"}, {"row_ties": "stay"}, {"mode_ties": "random"}])
def test_under_any_tie_rule_each_row_ends_at_a_nearest_centre(tie):
    table = np.random.default_rng(0).choice(list("abc"), (60, 4))
    for run in ends(table, Reading(**tie), k=4, n_runs=30):
        modes = np.array(list("abc"))[run.centres.reshape(4, 4, -1).argmax(axis=2)]
        mismatches = (table[:, None] != modes).sum(axis=2)
        assert run.converged
        assert mismatches[np.arange(60), run.labels].sum() == mismatches.min(axis=1).sum() == run.cost


def test_a_run_is_valid_within_ten_points_of_the_best():
    accuracies = [0.895, 0.89, 0.8, 0.795, 0.794]
    runs = pd.DataFrame({"algorithm": ["k-means"] * 5 + ["k-prototypes"], "accuracy": [*accuracies, 0.7]})
    runs = runs.assign(dataset="toy", gamma=1.0, cost=1, n_iter=2)
    table = paper.accuracy_intervals(runs).set_index("interval")["k-means"]
    assert table[table > 0].to_dict() == {"(89, 90]": 1, "(88, 89]": 1, "[79.5, 80]": 2, "[0, 79.5)": 1}
    valid = {rule: _tables.crowding_by_rule(runs, rule)["valid"].tolist() for rule in _valid.RULES}
    assert valid == {
        "points": [80, 0],
        "own best": [80, 100],
        "tenth": [40, 0],
        "whole intervals": [60, 0],
        "from the best": [80, 0],
        "wide intervals": [80, 0],
    }


@pytest.mark.parametrize("gammas", [0.5, "0.5", "[0.5]", (0.5,), " 0.5, "])
def test_one_gamma_as_people_type_it(gammas):
    voting = load_dataset("voting")
    assert paper.run_study(voting, n_runs=2, gammas=gammas).equals(
        paper.run_study(voting, n_runs=2, gammas=[0.5])
    )


@pytest.mark.parametrize("gammas", ["[0.5, 1.0]", "0.5,1", "0.5 1", "(0.5, 1)", np.array([0.5, 1])])
def test_several_gammas_as_people_type_them(gammas):
    assert paper.sweep_name(gammas=gammas) == "seed0_runs100_gammas0.5_1"


def test_identifiers_with_gaps_are_left_out_of_a_study():
    rng = np.random.default_rng(0)
    table = {
        "ID": rng.choice(1000, 200, replace=False),
        "EmployeeNumber": np.sort(rng.choice(300, 200, replace=False)),
        "income": rng.integers(10_000, 90_000, 200),
        "left": rng.choice(["yes", "no"], 200),
    }
    assert Dataset.from_table(table, "left").types == {"ID": "ignore", "EmployeeNumber": "ignore"}
