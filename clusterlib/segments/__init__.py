"""One's own table to segments. `_segment` calls each step in turn, and each step has a file of its name.

A `Segmentation` is a `Result` with the methods that a user calls. It labels new rows by its `CostModel`, and
is handed over by `_saved`, `report`, `_workbook` and `sql`.
"""

from ._segment import segment
from ._segmentation import Segmentation, load_segmentation

__all__ = ["Segmentation", "load_segmentation", "segment"]
