"""Labelled tables: the paper's six and nine more, anyone's own, and made-up ones with planted clusters."""

from ._dataset import Dataset
from ._load import load_dataset
from ._make import make_mixed

__all__ = ["Dataset", "load_dataset", "make_mixed"]
