"""Distances between rows: the plain ones, and Gower's for mixed attributes."""

from ._gower import Gower, gower_distances
from ._plain import pairwise

__all__ = ["Gower", "gower_distances", "pairwise"]
