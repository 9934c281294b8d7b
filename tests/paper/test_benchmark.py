"""Running anyone's model beside the built-in rivals."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from clusterlib import FAMD, Dataset, KMeans, KMedoids, load_dataset, make_mixed, paper
from clusterlib.metrics import matched_accuracy
from clusterlib.paper._rivals import FamdKMeans

SCORES = ["ari", "nmi", "accuracy"]


class Scripted(ClusterMixin, BaseEstimator):
    """Its labels are whatever a function makes of the table."""

    def __init__(self, script=None, n_clusters=1):
        self.script = script
        self.n_clusters = n_clusters

    def fit(self, X, y=None):
        self.labels_ = self.script(X)
        return self


def alone(models, datasets, **options):
    return paper.benchmark(models, datasets, **{"repeats": 1, "rivals": False} | options)


def test_the_scores_are_those_of_the_models_labels(capsys):
    voting = load_dataset("voting")
    column = "physician-fee-freeze"
    [row] = alone({"mine": Scripted(lambda X: X[column] == "y")}, [voting]).itertuples()
    labels = voting.features[column] == "y"
    assert row.ari == pytest.approx(adjusted_rand_score(voting.labels, labels))
    assert row.nmi == pytest.approx(normalized_mutual_info_score(voting.labels, labels))
    assert row.accuracy == matched_accuracy(voting.labels, labels)
    assert row.seconds > 0 and pd.isna(row.error)
    assert "1/1" in capsys.readouterr().err


def test_any_estimator_or_pipeline_gets_the_true_k_and_a_table_that_it_can_take():
    categories = make_column_transformer((OneHotEncoder(), make_column_selector(dtype_exclude="number")))
    models = {
        "mixture": GaussianMixture(),
        "k-means": sklearn.cluster.KMeans(),
        "PCA": make_pipeline(StandardScaler(), PCA(2), GaussianMixture()),
        "own coding": make_pipeline(categories, sklearn.cluster.KMeans()),
        "FAMD": make_pipeline(FAMD(2), KMeans(scale=None)),
        "Gower": KMedoids(),
    }
    results = alone(models, ["penguins", "colic"])
    assert results["error"].isna().all()
    assert results["clusters"].tolist() == [3] * 6 + [2] * 6
    assert models["mixture"].n_components == 1


def test_a_model_whose_k_cannot_be_set_is_refused_before_any_work():
    class Fixed(BaseEstimator):
        def fit_predict(self, X):
            return np.zeros(len(X))

    calls = []
    with pytest.raises(ValueError, match="cannot set the number of clusters of Fixed"):
        alone({"first": Scripted(lambda X: calls.append(X)), "fixed": Fixed()}, ["zoo"])
    assert not calls


def test_a_wrong_k_is_never_scored_silently():
    models = {"one": Scripted(lambda X: np.zeros(len(X))), "many": Scripted(lambda X: np.arange(len(X)))}
    with pytest.warns(UserWarning) as caught:
        results = alone(models, ["zoo"]).set_index("method")
    assert "'one' found fewer clusters" in str(caught[0].message)
    assert "made 101 clusters with n_clusters=7" in results.loc["many", "error"]
    assert results.loc["many", SCORES].isna().all()


def test_one_methods_trouble_stays_in_its_own_rows():
    def wreck(X):
        warnings.warn("careful", stacklevel=1)
        X.drop(columns=X.columns, inplace=True)
        raise RuntimeError("broken")

    with pytest.warns(UserWarning, match="'bad' failed in 2 of 2 fits"):
        results = alone({"bad": Scripted(wreck), "good": KMeans()}, ["zoo", "heart"])
    bad, good = (part.reset_index(drop=True) for _, part in results.groupby("method"))
    assert set(bad["error"]) == {"RuntimeError: broken"} and set(bad["warning"]) == {"careful"}
    pd.testing.assert_frame_equal(good[SCORES], alone({"good": KMeans()}, ["zoo", "heart"])[SCORES])


def test_every_method_gets_the_same_rows_and_each_repeat_others():
    seen = []

    def note(X):
        seen.append(X.index.tolist())
        return np.arange(len(X)) % 2

    alone({"a": Scripted(note), "b": Scripted(note)}, ["credit"], repeats=2, max_rows=100)
    assert seen[0] == seen[1] != seen[2] == seen[3]
    assert len(seen[0]) == 100 and seen[0] != sorted(seen[0])


def test_a_model_without_types_does_not_see_an_identifier():
    table = pd.DataFrame({"id": range(40), "x": np.arange(40) % 2 * 1.5, "label": np.arange(40) % 2})
    data = Dataset.from_table(table, "label", types={"id": "ignore"})
    models = {
        "first column": Scripted(lambda X: X.iloc[:, 0] > 1),
        "ours": KMeans(),
        "theirs": GaussianMixture(),
    }
    assert alone(models, data)["ari"].tolist() == [1, 1, 1]


def test_tables_of_one_name_are_numbered():
    results = alone({"mine": KMeans()}, [make_mixed(50, random_state=seed) for seed in (0, 1)])
    assert results["dataset"].tolist() == ["simulated 1", "simulated 2"]


def test_famd_k_means_takes_a_table_with_fewer_dimensions_than_clusters():
    assert len(set(FamdKMeans(4).fit_predict(np.arange(20)[:, None]))) == 4


def test_a_part_of_the_benchmark_gives_what_is_on_record():
    fresh = paper.benchmark(datasets=["heart"], repeats=1, progress=False)
    record = paper.recorded_benchmark()
    recorded = record.query("dataset == 'heart' and repeat == 0")
    assert fresh["method"].tolist() == recorded["method"].tolist()
    assert fresh["ari"].tolist() == pytest.approx(recorded["ari"].tolist(), abs=0.02)
    assert record["dataset"].unique().tolist() == [*paper.DATASETS, *paper.MORE_DATASETS]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": KMeans()}, "must map names"),
        ({"models": {"mine": KMeans}}, "expected an estimator"),
        ({"models": {"KAMILA": KMeans()}}, "name of a built-in rival"),
        ({"rivals": False}, "nothing to run"),
        ({"datasets": []}, "datasets is empty"),
        ({"datasets": pd.DataFrame({"x": [1]})}, "Dataset"),
        ({"repeats": 0}, "repeats"),
        ({"max_rows": 0.5}, "max_rows"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        paper.benchmark(**{"datasets": ["zoo"]} | options)
