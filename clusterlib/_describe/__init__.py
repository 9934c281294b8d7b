"""What clusters are like, in the table's own units."""

from ._profile import profile
from ._rules import rules

__all__ = ["profile", "rules"]
