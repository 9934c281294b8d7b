"""One's own table: its segments, and what they are like."""

from ._profile import profile
from ._rules import rules
from ._segment import segment
from ._segmentation import Segmentation, load_segmentation

__all__ = ["Segmentation", "load_segmentation", "profile", "rules", "segment"]
