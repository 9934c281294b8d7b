"""Clustering of tables that mix numbers and categories."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    # Editors and type checkers read these lines. At run time, `__getattr__` does their work.
    from . import course, distances, metrics, paper, plots
    from ._describe import profile, rules
    from ._reading import read_table
    from ._table import describe_columns, encode
    from .cluster import DBSCAN, AgglomerativeClustering, KMeans, KMedoids, KModes, KPrototypes, LatentClass
    from .datasets import Dataset, load_dataset, make_mixed
    from .distances import Gower, gower_distances
    from .segments import Segmentation, load_segmentation, segment

__all__ = [
    "DBSCAN",
    "AgglomerativeClustering",
    "Dataset",
    "Gower",
    "KMeans",
    "KMedoids",
    "KModes",
    "KPrototypes",
    "LatentClass",
    "Segmentation",
    "course",
    "describe_columns",
    "distances",
    "encode",
    "gower_distances",
    "load_dataset",
    "load_segmentation",
    "make_mixed",
    "metrics",
    "paper",
    "plots",
    "profile",
    "read_table",
    "rules",
    "segment",
]

_MODULES = ("course", "distances", "metrics", "paper", "plots")
_HOME = {
    "AgglomerativeClustering": "cluster",
    "DBSCAN": "cluster",
    "Dataset": "datasets",
    "Gower": "distances",
    "KMeans": "cluster",
    "KMedoids": "cluster",
    "KModes": "cluster",
    "KPrototypes": "cluster",
    "LatentClass": "cluster",
    "Segmentation": "segments",
    "describe_columns": "_table",
    "encode": "_table",
    "gower_distances": "distances",
    "load_dataset": "datasets",
    "load_segmentation": "segments",
    "make_mixed": "datasets",
    "profile": "_describe",
    "read_table": "_reading",
    "rules": "_describe",
    "segment": "segments",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Parts load on first use, so that nobody pays for matplotlib or scikit-learn without needing them.
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        if name in _HOME:
            return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
