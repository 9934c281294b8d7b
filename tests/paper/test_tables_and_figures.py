"""Made-up runs, whose tables and figures can be worked out by hand."""

import re
from dataclasses import replace

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from clusterlib import load_dataset, paper
from clusterlib.plots import paper as charts
from clusterlib.plots._theme import literal, themed


def setting(name, algorithm, gamma, outcomes, n_iter=5):
    runs = pd.DataFrame(outcomes, columns=["cost", "accuracy"])
    return runs.assign(dataset=name, algorithm=algorithm, gamma=gamma, n_iter=n_iter)


def study(name, means, *prototypes, n_iter=5):
    settings = [setting(name, "k-prototypes", i + 1.0, outcomes) for i, outcomes in enumerate(prototypes)]
    return pd.concat([setting(name, "k-means", 2.0, means, n_iter), *settings])


STABLE = [(1, 0.9), (1, 0.9), (1, 0.9), (2, 0.5)]
TIED = [(1, 0.895), (1, 0.87), (2, 0.85), (3, 0.5)]
MISLED = [(1, 0.5), (1, 0.5), (2, 0.7), (2, 0.7)]
AS_CLAIMED = {
    "soybean": (STABLE, TIED),
    "voting": (STABLE, [(cost, accuracy - 0.015) for cost, accuracy in TIED]),
    "credit": (MISLED, TIED),
    "mushroom": (STABLE, TIED),
    "adult": (STABLE, MISLED),
    "bank": (MISLED, MISLED),
}


def all_runs(**changes):
    return pd.concat(study(name, *both) for name, both in (AS_CLAIMED | changes).items())


def timings(seconds=2.5, n_iter=5):
    rows = [
        ("k-means", 2.0, "textbook", n_iter, seconds),
        ("k-prototypes", 1.0, "textbook", 5, 0.5),  # the mean over the gammas is 1, and their sum 2
        ("k-prototypes", 2.0, "textbook", 5, 1.5),
        ("k-means", 2.0, "engine", 5, 0.01),
        ("k-prototypes", 1.0, "engine", 5, 0.02),
    ]
    table = pd.DataFrame(rows, columns=["algorithm", "gamma", "code", "n_iter", "seconds"])
    return pd.concat(table.assign(dataset=name, runs=100) for name in paper.DATASETS)


@pytest.fixture(scope="module")
def datasets():
    small = load_dataset("voting")
    return [replace(small, name=name, stand_in=name == "bank") for name in paper.DATASETS]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_costs_compare_only_within_a_setting_and_up_to_rounding():
    runs = study("toy", [(0.1 + 0.2, 0.9), (0.3, 0.8)], [(10, 0.7), (11, 0.6)], [(20, 0.7), (20, 0.7)])
    summary = paper.summarise(runs)
    assert summary["reach"].tolist() == [100, 50, 100]
    assert summary["valid"].tolist() == [100, 100, 100]  # exactly 10 points below is still valid
    assert summary["rho"].fillna(9).round(6).tolist() == [9, -1, 9]


@pytest.mark.parametrize(
    ("settings", "passes"),
    [
        (([(1, 0.85), (2, 0.9)], TIED), True),
        (([(1, 0.849), (2, 0.9)], TIED), False),
        ((STABLE, TIED, TIED, MISLED), True),
        ((STABLE, TIED, MISLED), False),
    ],
)
def test_the_screen(settings, passes):
    assert paper.screen(study("toy", *settings))["passes"].item() == passes


def test_accuracy_intervals():
    table = paper.accuracy_intervals(study("toy", STABLE, TIED, STABLE)).set_index("interval")
    assert table.index[[0, 1, -2, -1]].tolist() == ["(89, 90]", "(88, 89]", "[80, 81]", "[0, 80)"]
    assert table["k-means"].tolist() == [3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]
    assert table["k-prototypes"].tolist() == [2, 0, 0, 0.5, 0, 0.5, 0, 0, 0, 0, 1]
    assert table.index[table["k-prototypes lowest cost"]].tolist() == ["(89, 90]", "(86, 87]"]
    with pytest.raises(ValueError, match="one data set"):
        paper.accuracy_intervals(all_runs())


def test_saved_tables_name_their_source(datasets, tmp_path):
    path = paper.save(paper.screen(all_runs()), "table", datasets, tmp_path)
    assert path == tmp_path / "figures" / "bundled" / "table.csv"
    assert pd.read_csv(path)["source"].tolist() == ["bundled tables"] * 5 + ["bundled tables (stand-in)"]
    originals = [replace(data, source="uci", stand_in=False) for data in datasets]
    claims = paper.verdicts(paper.check_claims(all_runs(), timings()), originals)
    path = paper.save(claims, "claims", originals, tmp_path)
    assert path.parent.name == "uci" and pd.read_csv(path).equals(claims)
    assert claims["measured"].str.endswith("Data: UCI's originals.").all()
    with pytest.raises(ValueError, match="one source"):
        paper.save(claims, "claims", [datasets[0], originals[1]], tmp_path)


def test_a_sweep_overwrites_nothing_and_table_2_records_its_gammas(datasets, tmp_path):
    gammas = [np.arange(1, 11) / 10, [0.5], [0.5, 1], np.linspace(1, 2, 6), np.geomspace(1, 2, 6)]
    names = [paper.sweep_name(seed=seed, gammas=some) for seed in (0, 1) for some in gammas]
    for number, name in enumerate(names):
        paper.save(pd.DataFrame({"number": [number]}), "table", datasets, tmp_path, sweep=name)
    kept = [pd.read_csv(tmp_path / "sweep" / "bundled" / name / "table.csv") for name in names]
    assert pd.concat(kept)["number"].tolist() == list(range(10))
    assert paper.screen(study("toy", STABLE, TIED, TIED))["gamma_values"].item() == "1 2"


def test_saved_runs_keep_costs_apart_and_names_stay_text(datasets, tmp_path):
    runs = study("=1+1", [(1 / 3, 0.9), (1 / 3 + 1e-9, 0.5)], TIED).assign(run=0)
    (path,) = paper.save_all({"runs": runs}, [replace(datasets[0], name="=1+1")], tmp_path)
    saved = pd.read_csv(path)
    assert saved["cost"].tolist()[:2] == [0.333333333333, 0.333333334333]
    assert set(saved["dataset"]) == {"'=1+1"}


def test_the_bars_of_the_time_chart(datasets):
    before = dict(mpl.rcParams)
    figure = charts.times(timings(), datasets[4:], number=3)
    assert [bar.get_width() for bar in figure.axes[0].patches] == [2.5, 1, 0.01, 0.02]
    assert figure.axes[1].get_title("left").startswith("Bank*")
    assert "* A stand-in" in figure.get_supxlabel()
    assert {key for key in before if mpl.rcParams[key] != before[key]} <= {"backend"}


def test_the_accuracy_chart_is_the_papers_table_with_lowest_cost_runs_in_bold(datasets):
    table, bars = charts.accuracy(study("soybean", STABLE, TIED), datasets[0]).axes
    cells = np.array([text.get_text() for text in table.texts]).reshape(3, 12)
    assert cells[:, 0].tolist() == ["accuracy (%)", "k-means", "k-prototypes"]
    assert cells[:, 1].tolist() == ["(89, 90]", "3", "1"]
    is_bold = np.array([text.get_fontweight() == "bold" for text in table.texts]).reshape(3, 12)
    assert [cells[0, row].tolist() for row in is_bold] == [[], ["(89, 90]"], ["(89, 90]", "(86, 87]"]]
    assert [bar.get_width() for bar in bars.patches] == cells[1:, 1:].astype(float).ravel().tolist()
    assert bars.texts[0].get_text() == "largest class alone: 61.4%"


def test_the_verdict_and_the_figure_count_the_same_runs(datasets):
    # The best runs of the two gammas differ, so bins from each setting's own best would count otherwise.
    mushroom = study("mushroom", STABLE, TIED, [(1, 0.81), (2, 0.79), (2, 0.75), (2, 0.5)])
    runs = pd.concat([all_runs().query("dataset != 'mushroom'"), mushroom])
    checks = paper.check_claims(runs, timings()).set_index(["claim", "dataset"])
    measured = checks.loc[(5, "mushroom"), "measured"]
    assert measured.startswith(
        "75% against 50% valid, of which 100% are in the top interval of k-means and 25%"
    )
    figure = charts.accuracy(mushroom, datasets[3])
    assert re.findall(r"\d+%", figure.get_suptitle()) == ["100%", "25%"]
    assert re.search(r"k-means\s75%.*k-prototypes\s50%", figure.get_supxlabel(), re.DOTALL)


def test_the_time_chart_shows_the_ratio_that_the_verdict_uses(datasets):
    runs = all_runs()
    runs.loc[runs["algorithm"] == "k-means", "n_iter"] = 10  # twice what the timed runs needed
    figure = charts.times(timings(), datasets[4:], number=3, runs=runs)
    measured = paper.check_claims(runs, timings())["measured"].iloc[0]
    assert measured.startswith("5.00 times (5.00 to 5.00)")
    assert figure.axes[0].get_title("left").endswith("5.00 times (5.00 to 5.00)")
    assert [bar.get_width() for bar in figure.axes[0].patches[:2]] == pytest.approx([5, 1])


def test_the_screening_chart_shows_each_run(datasets):
    figure = charts.screening(all_runs(), datasets)
    assert figure.axes[1].collections[0].get_offsets().tolist() == [[0, 89.5], [0, 87], [100, 85], [200, 50]]
    assert figure.get_suptitle().endswith("Soybean, Voting, Mushroom")


def test_users_text_stays_text():
    with themed():
        figure, ax = plt.subplots()
        for label in ["_hidden", r"$5 to $\oops", r"\$ and $"]:
            ax.plot([0], label=literal(label))
        assert len(ax.legend().texts) == 3
        figure.draw_without_rendering()  # an unknown formula would raise here
