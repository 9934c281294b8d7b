"""The estimators."""

from ._centres import KMeans, KModes, KPrototypes

__all__ = ["KMeans", "KModes", "KPrototypes"]
