"""Saved files to typed tables: `_files` finds cells, `_layout` the table, `_convert` its values."""

from ._convert import apply_rules, convert, learn_rules
from ._names import names_date, names_identifier, names_postcode, names_row_weight
from ._parse import Parsed, parse
from ._read import Cells, how_opened, read_cells, read_table
from ._text import matches
from ._writing import are_plain_numbers, column_texts

__all__ = [
    "Cells",
    "Parsed",
    "apply_rules",
    "are_plain_numbers",
    "column_texts",
    "convert",
    "how_opened",
    "learn_rules",
    "matches",
    "names_date",
    "names_identifier",
    "names_postcode",
    "names_row_weight",
    "parse",
    "read_cells",
    "read_table",
]
