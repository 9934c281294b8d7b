"""The estimators."""

from ._agglomerative import AgglomerativeClustering
from ._centres import KMeans, KModes, KPrototypes
from ._density import DBSCAN
from ._famd import FAMD
from ._fuzzy import FuzzyKPrototypes
from ._kamila import Kamila
from ._latent import LatentClass
from ._medoids import KMedoids
from ._spectral import SpectralClustering

__all__ = [
    "DBSCAN",
    "FAMD",
    "AgglomerativeClustering",
    "FuzzyKPrototypes",
    "KMeans",
    "KMedoids",
    "KModes",
    "KPrototypes",
    "Kamila",
    "LatentClass",
    "SpectralClustering",
]
