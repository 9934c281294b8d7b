"""Each reading changes what it says it does, and a flip is reported."""

from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from clusterlib import load_dataset, paper
from clusterlib.paper import _claims, _robustness
from clusterlib.paper._readings import MAIN, READINGS
from clusterlib.plots import paper as charts
from clusterlib.plots.paper._robustness import _title


def test_each_reading_changes_one_thing():
    assert READINGS[0] == MAIN and len({reading[2:] for reading in READINGS}) == len(READINGS)
    for reading in READINGS[1:]:
        assert sum(own != main for own, main in zip(reading[2:], MAIN[2:], strict=True)) == 1


@pytest.mark.parametrize(
    ("name", "missing", "rows", "numeric"),
    [
        ("credit", "skip numbers", 690, 6),
        ("credit", "categories", 690, 4),
        ("credit", "drop all", 653, 6),
        ("voting", "drop all", 232, 0),
        ("mushroom", "drop all", 5644, 0),
        ("voting", "skip numbers", 435, 0),
    ],
)
def test_the_rules_for_missing_values_give_the_known_tables(name, missing, rows, numeric):
    table = _robustness._with_missing_values(load_dataset(name), missing, "bundled", None)
    assert paper.describe_datasets([table]).loc[0, ["rows", "numeric"]].tolist() == [rows, numeric]


def test_pooled_gammas_compete_on_their_mismatches():
    runs = pd.DataFrame(
        {"algorithm": ["k-means", *["k-prototypes"] * 2], "gamma": [2, 0.1, 0.5], "cost": [9, 0.8, 3.5]}
    )
    assert _robustness._pooled(runs)[["gamma", "cost"]].to_numpy().tolist() == [[2, 9], [1, 8], [1, 7]]


def checks(choice, outcome):
    row = dict.fromkeys(_robustness.COLUMNS, 1) | {"claim": 4, "dataset": "voting", "outcome": outcome}
    return pd.DataFrame([row]).assign(choice=choice, reading=choice, holds=outcome == "holds")


@pytest.mark.parametrize(
    ("main", "other", "flips", "depends_on"),
    [
        ("holds", "holds", False, ""),
        ("holds", "fails", True, "ties"),
        ("fails", "holds", True, "ties"),
        ("unclear", "fails", True, "ties"),
        ("holds", "unclear", False, "ties"),
        ("fails", "fails", False, ""),
    ],
)
def test_what_counts_as_depending_on_a_choice(main, other, flips, depends_on):
    table = _robustness.judge([checks("main", main), checks("ties", other), checks("gamma", main)])
    assert table["flips"].tolist() == [False, flips, False]
    summary = paper.summarise_robustness(table).iloc[0]
    assert (summary["depends_on"], summary["agree"]) == (depends_on, 1 + (main == other))


def test_the_main_protocol_is_that_of_the_verdicts_and_ties_overturn_claim_4(monkeypatch):
    voting = load_dataset("voting")
    monkeypatch.setattr(_robustness, "load_dataset", lambda name, source: replace(voting, name=name))
    monkeypatch.setattr(_robustness, "READINGS", READINGS[:2])
    table = paper.robustness(gammas=1, textbook_runs=2, repeats=2).query("claim > 2")
    main, random_ties = (own.set_index(["claim", "dataset"]) for _, own in table.groupby("choice"))

    runs = paper.run_study(voting, gammas=1)
    timings = paper.time_study(voting, n_runs=2, gammas=1)
    copies = [pd.concat(own.assign(dataset=name) for name in paper.DATASETS) for own in (runs, timings)]
    assert main["estimate"].tolist() == paper.check_claims(*copies).query("claim > 2")["estimate"].tolist()
    assert main.loc[(4, "voting"), "estimate"] == pytest.approx(100 * 6 / 435)
    assert random_ties.loc[(4, "voting"), "estimate"] < 1


def test_the_chart_has_each_estimate_in_its_row_and_the_papers_range():
    record = paper.recorded_robustness()
    figure = charts.robustness(record)
    for ax, (_, own) in zip(figure.axes, record.groupby(["claim", "dataset"], sort=False), strict=True):
        marks = [line for line in ax.lines if line.get_linestyle() == "None"]
        drawn = sorted((row, value) for line in marks for value, row in line.get_xydata())
        assert drawn == list(enumerate(own["estimate"]))
    band = figure.axes[0].patches[0]
    assert (band.get_x(), band.get_width()) == (2, 1)
    plt.close(figure)


def test_the_chart_names_the_claims_that_depend_on_a_choice_only_from_the_originals():
    record = paper.recorded_robustness()
    quick = record.assign(stand_in=record["dataset"] == "mushroom")
    assert _title(record.query("claim > 2")).endswith("depend on how the paper is read: 4, 5, 6")
    assert _title(quick) == "Not the verdicts on the paper: this run has stand-ins for Mushroom"


def test_a_verdict_on_time_says_what_it_is_about():
    table = pd.DataFrame({"claim": [1, 2, 3], "dataset": "voting", "measured": "x", "holds": True})
    measured = paper.verdicts(table, [load_dataset("voting")])["measured"]
    assert [_claims.ONE_MACHINE in text for text in measured] == [True, True, False]
