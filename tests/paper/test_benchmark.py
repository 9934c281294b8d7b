"""Running anyone's model beside the built-in rivals."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from clusterlib import (
    FAMD,
    AgglomerativeClustering,
    Dataset,
    KMeans,
    KMedoids,
    load_dataset,
    make_mixed,
    paper,
)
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


class OnlyFit(BaseEstimator):
    def __init__(self, n_clusters=1):
        self.n_clusters = n_clusters

    def fit(self, X, y=None):
        self.labels_ = np.arange(len(X)) % self.n_clusters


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
        "imputer": make_pipeline(SimpleImputer(), sklearn.cluster.KMeans()),
        "skipped step": make_pipeline("passthrough", VarianceThreshold(), sklearn.cluster.KMeans()),
        "union": make_pipeline(make_union(PCA(2), PCA(1)), sklearn.cluster.KMeans()),
        "search": GridSearchCV(GaussianMixture(), {"covariance_type": ["tied"]}, cv=2),
        "only fit": OnlyFit(),
    }
    results = alone(models, ["penguins", "colic"])
    assert results["error"].isna().all()
    assert results["clusters"].tolist() == [3] * len(models) + [2] * len(models)
    assert models["mixture"].n_components == 1


def test_a_precomputed_model_gets_gowers_distances_or_similarities():
    table = load_dataset("heart")
    typed = Dataset(table.features, table.labels, types={"age": "ignore"})
    models = {
        "from the table": AgglomerativeClustering(linkage="complete"),
        "ours": AgglomerativeClustering(linkage="complete", metric="precomputed"),
        "theirs": sklearn.cluster.AgglomerativeClustering(linkage="complete", metric="precomputed"),
        "similarities": sklearn.cluster.SpectralClustering(affinity="precomputed"),
    }
    *from_distances, from_similarities = alone(models, typed)["ari"]
    assert len(set(from_distances)) == 1
    assert from_similarities > 0.3  # distances in their place would score about 0


def test_a_model_that_takes_only_numbers_is_shown_the_way():
    model = Scripted(lambda X: np.asarray(X, dtype=float)[:, 0] > 0.5, 2)
    with pytest.warns(UserWarning, match=r"make_pipeline\(MinMaxScaler\(\), model\)"):
        alone({"mine": model}, ["voting"])
    assert alone({"mine": make_pipeline(MinMaxScaler(), model)}, ["voting"])["error"].isna().all()


def test_noise_is_never_scored_silently():
    with pytest.warns(UserWarning, match="'mine' warned in 1 of 1 fits.* 145 of 435 rows are noise"):
        results = alone({"mine": Scripted(lambda X: np.arange(len(X)) % 3 - 1)}, ["voting"])
    assert results["clusters"].tolist() == [2]


@pytest.mark.parametrize(
    ("labels", "message"),
    [(None, "one value for each row"), ([0, 1], "2 values for 101 rows"), ([np.nan] * 101, "missing in 101")],
)
def test_labels_that_are_none_are_an_error_of_that_fit(labels, message):
    with pytest.warns(UserWarning, match=f"the result of Scripted .*{message}"):
        assert alone({"mine": Scripted(lambda X: labels)}, ["zoo"])["ari"].isna().all()


def test_a_dict_names_its_own_tables_and_no_bundled_one():
    results = alone({"mine": KMeans()}, {"zoo": make_mixed(50, n_clusters=2, random_state=0)})
    assert results[["dataset", "classes"]].to_numpy().tolist() == [["zoo", 2]]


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

    with pytest.warns(UserWarning, match="'bad' (failed|warned) in 2 of 2 fits"):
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


def test_labels_in_another_order_than_the_rows_are_never_scored_silently():
    with pytest.warns(UserWarning, match="'mine' warned .* index in another order"):
        alone({"mine": Scripted(lambda X: (X["crime"] == "y").sort_index())}, ["voting"])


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
