"""Charts of rows, clusters and models, in one theme.

Each draws into `ax`, or else into a new figure, and returns the figure.
"""

import lazy_loader

from ._heat_maps import contingency, profiles
from ._models import dendrogram, k_distance
from ._rows import row_map, silhouette
from ._sweep import sweep
from ._theme import ALGORITHM_COLOURS, use_theme

# The study's charts load on first use, since they import the whole study.
__getattr__ = lazy_loader.attach(__name__, submodules=["paper"])[0]

__all__ = [
    "ALGORITHM_COLOURS",
    "contingency",
    "dendrogram",
    "k_distance",
    "profiles",
    "row_map",
    "silhouette",
    "sweep",
    "use_theme",
]
