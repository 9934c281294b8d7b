"""One's own table to segments, in four steps: `_prepare`, `_find`, `_validate` and `_explain`.

A `Segmentation` then scores new rows (`_scorecard`, `_drift`), and is handed over (`_saved`, `report`,
`_workbook`, `_sql`).
"""

from ._segment import segment
from ._segmentation import Segmentation, load_segmentation

__all__ = ["Segmentation", "load_segmentation", "segment"]
