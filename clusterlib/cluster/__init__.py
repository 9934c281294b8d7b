"""The estimators."""

from ._agglomerative import AgglomerativeClustering
from ._centres import KMeans, KModes, KPrototypes
from ._density import DBSCAN
from ._latent import LatentClass
from ._medoids import KMedoids

__all__ = ["DBSCAN", "AgglomerativeClustering", "KMeans", "KMedoids", "KModes", "KPrototypes", "LatentClass"]
