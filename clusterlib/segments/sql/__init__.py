"""A segmentation as one SQL query, which gives the labels of `predict`."""

from ._query import to_sql

__all__ = ["to_sql"]
