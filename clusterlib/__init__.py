"""Clustering of tables that mix numbers and categories."""

from importlib import import_module
from typing import Any

_HOME = {
    "KMeans": "cluster",
    "KModes": "cluster",
    "KPrototypes": "cluster",
    "KMedoids": "cluster",
    "AgglomerativeClustering": "cluster",
    "DBSCAN": "cluster",
    "describe_columns": "_table",
    "encode": "_table",
    "read_table": "_table.reading",
    "Gower": "distances",
    "gower_distances": "distances",
    "load_dataset": "datasets",
    "profile": "segments",
    "rules": "segments",
    "segment": "segments",
    "Segmentation": "segments",
    "load_segmentation": "segments",
}
_MODULES = ("distances", "metrics", "paper", "plots")
__all__ = [*_HOME, *_MODULES]


def __getattr__(name: str) -> Any:
    # Parts load on first use, so that nobody pays for matplotlib or scikit-learn without needing them.
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOME:
        return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
