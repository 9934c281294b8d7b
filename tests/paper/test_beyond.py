"""The two studies past the paper."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from clusterlib import Dataset, load_dataset, paper
from clusterlib.plots import paper as charts


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def setting(algorithm, gamma, accuracies, costs=1):
    columns = {"dataset": "toy", "algorithm": algorithm, "gamma": gamma, "n_iter": 3}
    return pd.DataFrame({"accuracy": accuracies, "cost": costs, **columns})


def test_head_to_head_by_hand():
    means = setting("k-means", 2.0, [0.9] * 60 + [0.85] * 40, [2] * 60 + [1] * 40)
    # Each gamma always ends alike, so it is stable, though the two together fill two intervals.
    runs = pd.concat(
        [means, setting("k-prototypes", 0.1, [0.9] * 100), setting("k-prototypes", 1, [0.88] * 100)]
    )
    table = paper.head_to_head(runs).set_index("measure")
    assert table["k-means"].tolist() == pytest.approx([90, 85, 60, 40])
    assert table["k-prototypes"].tolist() == pytest.approx([89, 89, 100, 100])
    assert table["ahead"].tolist() == ["similar", "k-prototypes", "k-prototypes", "k-prototypes"]


def test_head_to_head_has_columns_for_an_added_model():
    pair = [setting("k-means", 2.0, [0.8] * 100), setting("k-prototypes", 1, [0.8] * 100)]
    added = [setting("mine", np.nan, [0.85] * 100), setting("no cost", np.nan, [0.7] * 100, np.nan)]
    runs = pd.concat(pair + added)
    table = paper.head_to_head(runs)
    alone = paper.head_to_head(pd.concat(pair))
    pd.testing.assert_frame_equal(table[alone.columns], alone)
    assert table["mine"].tolist() == pytest.approx([85, 85, 100, 100])
    assert table["mine lead"].tolist() == pytest.approx([-5, -5, 0, 0])
    assert table["mine ahead"].tolist() == ["mine", "mine", "unclear", "unclear"]
    assert table["no cost ahead"][[0, 1, 3]].tolist() == ["k-means", "no cost", "no cost"]
    assert table["no cost"][[1, 3]].isna().all()
    figure = charts.head_to_head(runs, [Dataset([[0]] * 4, [0, 0, 1, 1], name="toy")])
    assert len(figure.axes[1].containers) == 3


def test_gamma_moves_the_accuracy_from_the_numbers_to_the_categories():
    classes = np.repeat([0, 1], 20)
    data = Dataset(
        pd.DataFrame({"signal": classes + np.linspace(0, 0.1, 40), "noise": ["a", "b"] * 20}), classes
    )
    curves = paper.gamma_curves(data, gammas=[0.01, 8], repeats=2).query("not automatic")
    assert curves.groupby("gamma")["accuracy"].agg(set).to_dict() == {0.01: {1.0}, 8: {0.5}}
    title = charts.gamma_curves(paper.gamma_curves(data, gammas=[0.01, 8], repeats=1), [data]).get_suptitle()
    assert " ".join(title.split()).endswith("accuracy by up to 50 points, and the algorithm by up to 0")


@pytest.mark.parametrize(
    ("better", "title"), [("bits_saved", "bits_saved chooses"), ("silhouette", "The silhouette")]
)
def test_either_measure_can_win_the_choice(better, title):
    names = ["zoo", "heart", "colic"]
    scores = pd.DataFrame(
        {"dataset": np.repeat(names, 2), "repeat": 0, "ari": [0.1, 0.9, 0.1, 0.8, 0.2, 0.9]}
    )
    scores = scores.assign(bits_saved=[1, 0] * 3, silhouette=[1, 0] * 3).assign(**{better: [0, 1] * 3})
    chosen = paper.choose_without_labels(scores)
    assert chosen[better].tolist() == chosen["with labels"].tolist() == [0.9, 0.8, 0.9]
    assert charts.choices(chosen, list(map(load_dataset, names))).get_suptitle().startswith(title)


def test_a_part_of_the_design_gives_what_is_on_record():
    design = paper.simulation_design()
    part = design.query("n_rows == 200 and n_noise == 0").iloc[[0, -1]]
    record = paper.recorded_simulation()
    assert record.drop_duplicates("table")[list(design)].reset_index(drop=True).equals(design)
    fresh = paper.simulate(part)
    recorded = record[record["table"].isin(part["table"])]
    for column in ("accuracy", "bayes", "baseline"):
        assert fresh[column].tolist() == pytest.approx(recorded[column].tolist(), abs=1)


def test_the_advice_frames_whichever_method_loses_least():
    noise = np.random.default_rng(0).normal(size=20)
    tables = pd.DataFrame({"table": range(20), "skew": [0, 0.6] * 10, "bayes": 90, "baseline": 50})
    first = tables.assign(method="first", lost=noise + 30 * tables["skew"])
    results = pd.concat([first, tables.assign(method="second", lost=noise + 5)])
    (ax,) = charts.what_to_use(results, {"even": "skew == 0", "skewed": "skew > 0"}).axes
    assert [cell.get_linewidth() > 0 for cell in ax.patches] == [True, False, False, True]
    assert ax.texts[2].get_text() == "40"
