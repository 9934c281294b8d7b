"""What the lessons stand on: made-up data, routine drawing, and `check`, which marks the exercises.

The code that teaches is in the notebooks' cells.
"""

from ._check import check
from ._data import GENRES, KINDS, TYPES, rings, shoppers
from ._drawing import UNITS, borders, heat, name_points, panels, paths, recolour, scatter, show
from ._marking import Feedback
from ._sketches import sketch_dbscan, sketch_linkages, sketch_silhouette

__all__ = [
    "GENRES",
    "KINDS",
    "TYPES",
    "UNITS",
    "Feedback",
    "borders",
    "check",
    "heat",
    "name_points",
    "panels",
    "paths",
    "recolour",
    "rings",
    "scatter",
    "shoppers",
    "show",
    "sketch_dbscan",
    "sketch_linkages",
    "sketch_silhouette",
]
