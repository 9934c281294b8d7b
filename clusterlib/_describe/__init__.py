"""What clusters are like, in the table's own units, and the one way to show a number."""

from ._intervals import CONFIDENCE, student_margin, wilson
from ._profile import Groups, profile, weighted_median
from ._rules import rules
from ._show import (
    are_years,
    show_amount,
    show_count,
    show_date,
    show_duration,
    show_number,
    show_score,
    show_share,
)

__all__ = [
    "CONFIDENCE",
    "Groups",
    "are_years",
    "profile",
    "rules",
    "show_amount",
    "show_count",
    "show_date",
    "show_duration",
    "show_number",
    "show_score",
    "show_share",
    "student_margin",
    "weighted_median",
    "wilson",
]
