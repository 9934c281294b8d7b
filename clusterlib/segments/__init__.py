"""One's own table to segments: prepare, search, judge, explain."""

from ._segment import segment
from ._segmentation import Segmentation, load_segmentation

__all__ = ["Segmentation", "load_segmentation", "segment"]
