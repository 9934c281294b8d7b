"""Saved files to typed tables: `_files` finds cells, `_layout` the table, `_rules` its values."""

from ._read import read_cells, read_table
from ._rules import apply_rules, convert, learn_rules

__all__ = ["apply_rules", "convert", "learn_rules", "read_cells", "read_table"]
