"""The study on anyone's table, with other algorithms."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from clusterlib import DBSCAN, Dataset, KMeans, KMedoids, LatentClass, metrics, paper
from clusterlib.plots import paper as charts

pytestmark = pytest.mark.filterwarnings("ignore:DBSCAN finds its own")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def own():
    rng = np.random.default_rng(0)
    classes = np.repeat([0, 1, 2], [30, 20, 10])
    table = pd.DataFrame(
        {"spend": rng.normal(6 * classes), "zip": 100 + classes, "plan": rng.choice(list("ab"), 60)}
    )
    table.loc[:2, "spend"] = np.nan
    return Dataset(table, classes, name="$hop$", types={"zip": "nominal"})


@pytest.fixture(scope="module")
def models():
    return {"medoids": KMedoids(), "mixture": LatentClass(n_init=1), "density": DBSCAN(0.2)}


@pytest.fixture(scope="module")
def runs(own, models):
    return paper.run_study(own, n_runs=6, gammas=[0.1, 1], models=models)


def setting(algorithm, gamma, accuracies, costs=1):
    columns = {"dataset": "toy", "algorithm": algorithm, "gamma": gamma, "n_iter": 3}
    return pd.DataFrame({"accuracy": accuracies, "cost": costs, **columns})


def test_other_models_get_the_studys_k_and_types_and_leave_the_papers_two_alone(own, runs):
    medoids = KMedoids(3, types=own.types).fit(own.features)
    found = runs.query("algorithm == 'medoids'")
    assert found["cost"].min() == pytest.approx(medoids.inertia_)
    assert found["accuracy"].max() == metrics.matched_accuracy(own.labels, medoids.labels_)
    assert runs.head(18).equals(paper.run_study(own, n_runs=6, gammas=[0.1, 1]).astype(runs.dtypes))


def test_the_tables_carry_other_models(own, runs, models):
    assert set(models) < set(paper.summarise(runs)["algorithm"])
    assert set(models) < set(paper.crowding(runs)["algorithm"])
    assert {f"{name}_gap" for name in models} < set(paper.screen(runs))
    assert paper.accuracy_intervals(runs)[list(models)].sum().tolist() == [6, 6, 6]
    assert paper.describe_datasets([own]).iloc[0].tolist() == ["$hop$", 60, 1, 2, 6, 3]


def test_the_charts_carry_other_models_and_never_name_uci(own, runs, models):
    with pytest.warns(UserWarning, match="3 rows of .* have a missing number"):
        timings = paper.time_study(own, n_runs=2, gammas=[1], repeats=2, models=models)
    assert timings.groupby("code")["rows"].agg(set).to_dict() == {"engine": {60}, "textbook": {57}}
    figures = [
        charts.screening(runs, [own]),
        charts.accuracy(runs, own),
        charts.iterations(runs, [own]),
        charts.head_to_head(runs, [own]),
        charts.times(timings, [own], number=None, runs=runs),
    ]
    for figure in figures:
        text = " ".join(text.get_text() for text in figure.findobj(Text))
        assert "medoids" in text and "your own table" in text and "UCI" not in text


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([KMedoids()], "must be a dict"),
        ({"k-means": KMeans()}, "cannot be called"),
        ({"a": KMeans}, "an estimator"),
    ],
)
def test_bad_models(own, models, message):
    with pytest.raises(ValueError, match=message):
        paper.run_study(own, models=models)


def test_a_model_with_no_cost_gets_no_figures_that_need_one(own, runs):
    density = paper.summarise(runs).set_index("algorithm").loc["density"]
    assert density[["lowest_cost", "reach", "accuracy", "spread", "rho"]].isna().all() and density["best"] > 0
    assert paper.screen(runs)["density_gap"].isna().all()
    assert not paper.accuracy_intervals(runs)["density lowest cost"].any()
    [sentence] = [sentence for sentence in paper.findings(runs, own) if "density" in sentence]
    assert sentence.startswith("density has no cost")
    assert charts.screening(runs, [own]).axes[-1].get_title("left") == "density, no cost"


def test_findings_follow_the_runs():
    data = Dataset([[x] for x in range(10)], [0] * 7 + [1] * 3, name="toy")

    def said(means, prototypes):
        runs = pd.concat([setting("k-means", 2.0, means * 50), setting("k-prototypes", 1.0, prototypes * 50)])
        return " ".join(paper.findings(runs, data))

    assert "k-means leads by 20.0 points" in said([0.9], [0.7])
    assert "no better than the largest class for: k-prototypes." in said([0.9], [0.7])
    assert "k-prototypes leads by 10.0 points" in said([0.8], [0.9])
    assert "leads" not in said([0.9], [0.9]) and "no better" not in said([0.9], [0.9])
    assert "passes the screen" in said([0.9], [0.9]) and "fails the screen" in said([0.9, 0.5], [0.9])
