"""The methods that the benchmark and the simulation compare, each with its default options."""

from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin

from ..cluster import (
    FAMD,
    AgglomerativeClustering,
    FuzzyKPrototypes,
    Kamila,
    KMeans,
    KMedoids,
    KPrototypes,
    LatentClass,
    SpectralClustering,
)
from ..cluster._famd import TooFewDimensions
from ._study import ONE_OF_K


class FamdKMeans(ClusterMixin, BaseEstimator):
    """k-means on the first k - 1 components of FAMD, as in the benchmarks of Costa, Papatsouma and Markos."""

    def __init__(self, n_clusters: int = 2, *, types: Any = None, random_state: Any = None) -> None:
        self.n_clusters = n_clusters
        self.types = types
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        famd = FAMD(self.n_clusters - 1, types=self.types)
        try:
            components = famd.fit_transform(X)
        except TooFewDimensions:
            components = famd.set_params(n_components=None).fit_transform(X)
        self.labels_ = KMeans(self.n_clusters, scale=None, random_state=self.random_state).fit_predict(
            components
        )
        return self


def built_in_rivals() -> dict[str, Any]:
    return {
        "k-means, 1-of-K": KMeans(gamma=ONE_OF_K),
        "k-means, automatic gamma": KMeans(gamma="auto"),
        "k-prototypes": KPrototypes(),
        "k-medoids, Gower": KMedoids(),
        "latent classes": LatentClass(),
        "KAMILA": Kamila(),
        "FAMD + k-means": FamdKMeans(),
        "fuzzy k-prototypes": FuzzyKPrototypes(),
        "spectral, Gower": SpectralClustering(),
        "Ward, Gower": AgglomerativeClustering(linkage="ward"),
        "average linkage, Gower": AgglomerativeClustering(linkage="average"),
    }
