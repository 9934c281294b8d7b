"""Any estimator gets the study's k, or is refused."""

import numpy as np
import pytest
from sklearn import cluster
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline

from clusterlib import Dataset, KMeans, KMedoids, load_dataset, paper
from clusterlib.paper._models import fit_labels, ready_for


@pytest.fixture(scope="module")
def blobs():
    classes = np.repeat([0, 1, 2], 20)
    return Dataset(np.random.default_rng(0).normal(20 * classes[:, None], size=(60, 4)), classes)


class Slices(ClusterMixin, BaseEstimator):
    def __init__(self, pieces=5):
        self.pieces = pieces

    def fit(self, X, y=None):
        self.labels_ = np.arange(len(X)) * self.pieces // len(X)
        return self


class SlicesOfNeighbours(Slices):
    def __init__(self, pieces=5, k=10):
        self.pieces = pieces
        self.k = k


class Wrapper(BaseEstimator):
    def __init__(self, inner=None):
        self.inner = inner

    def fit(self, X):
        self.inner.fit(X)
        return self

    def predict(self, X):
        return self.inner.predict(X)


@pytest.mark.parametrize(
    "model",
    [
        GaussianMixture(),
        make_pipeline(PCA(2), GaussianMixture()),
        make_pipeline(PCA(2), make_pipeline(PCA(1), cluster.KMeans())),
        cluster.Birch(n_clusters=7),
        Wrapper(GaussianMixture()),
    ],
    ids=repr,
)
def test_k_is_set_whatever_it_is_called(blobs, model):
    runs = paper.run_study(blobs, n_runs=2, gammas=[1], models={"mine": model})
    assert runs.query("algorithm == 'mine'")["accuracy"].tolist() == [1, 1]


def test_only_the_clusterers_own_k_is_touched(blobs):
    steps = [cluster.FeatureAgglomeration(4), PCA(2), cluster.SpectralClustering(n_components=5)]
    merge, project, spectral = ready_for(blobs, make_pipeline(*steps))
    assert (merge.n_clusters, project.n_components) == (4, 2)
    assert (spectral.n_clusters, spectral.n_components) == (3, 5)


def test_types_go_only_to_the_step_that_sees_the_table(blobs):
    typed = Dataset(blobs.features, blobs.labels, types={3: "ignore"})
    first, last = ready_for(typed, make_pipeline(KMeans(5), KMedoids()))
    assert (first.types, last.types) == (typed.types, None)


def test_a_k_that_cannot_be_set_is_refused(blobs):
    with pytest.raises(ValueError, match="cannot set the number of clusters of Slices"):
        ready_for(blobs, Slices())
    with pytest.raises(ValueError, match="made 5 clusters with k=3"):
        fit_labels(ready_for(blobs, SlicesOfNeighbours()), blobs.features)


@pytest.mark.parametrize(
    "model",
    [
        cluster.DBSCAN(),
        cluster.OPTICS(),
        cluster.MeanShift(),
        cluster.AgglomerativeClustering(None, distance_threshold=9),
    ],
    ids=repr,
)
def test_a_model_that_finds_its_own_k_says_so(blobs, model):
    with pytest.warns(UserWarning, match="its own number of clusters"):
        assert ready_for(blobs, model).get_params() == model.get_params()


def test_a_study_gives_any_model_a_table_that_it_can_take_without_the_identifier():
    table = {"id": np.arange(40) * 1000, "plan": list("ab") * 20, "label": list("uv") * 20}
    data = Dataset.from_table(table, "label", types={"id": "ignore"})
    options = {"n_runs": 1, "gammas": [1], "models": {"mine": GaussianMixture()}}
    assert paper.run_study(data, **options)["accuracy"].tolist() == [1, 1, 1]
    assert "mine" in paper.time_study(data, **options)["algorithm"].tolist()
    assert len(paper.simulate(paper.simulation_design().head(1), models=options["models"])) == 1


def test_rows_with_no_value_in_common_are_compared_by_what_they_lack():
    runs = paper.run_study(load_dataset("colic"), n_runs=1, gammas=[1], models={"medoids": KMedoids()})
    assert runs.query("algorithm == 'medoids'")["cost"].item() > 0
