"""What the lessons stand on: data, routine drawing, and `check`, which marks the exercises.

The code that teaches is in the notebooks' cells.
"""

from ._check import check, fallback
from ._data import GENRES, KINDS, TYPES, rings, shoppers
from ._documents import documents
from ._drawing import (
    UNITS,
    borders,
    circle,
    gallery,
    heat,
    name_points,
    panels,
    paths,
    recolour,
    scatter,
    show,
)
from ._marking import Feedback
from ._sketches import sketch_dbscan, sketch_linkages, sketch_silhouette
from ._tables import PATIENT_TYPES, patients, penguins

__all__ = [
    "GENRES",
    "KINDS",
    "PATIENT_TYPES",
    "TYPES",
    "UNITS",
    "Feedback",
    "borders",
    "check",
    "circle",
    "documents",
    "fallback",
    "gallery",
    "heat",
    "name_points",
    "panels",
    "paths",
    "patients",
    "penguins",
    "recolour",
    "rings",
    "scatter",
    "shoppers",
    "show",
    "sketch_dbscan",
    "sketch_linkages",
    "sketch_silhouette",
]
