"""Saved files to typed tables: `_files` finds cells, `_layout` the table, `_convert` its values."""

from ._convert import apply_rules, convert, learn_rules
from ._read import read_cells, read_table

__all__ = ["apply_rules", "convert", "learn_rules", "read_cells", "read_table"]
