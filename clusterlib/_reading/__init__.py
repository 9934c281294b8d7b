"""Saved files to typed tables, one way and once: a file gives a grid, the grid cells, and the cells values.

`_delimited`, `_workbooks` and `_parquet` read a format. `_layout` finds the table in a grid. `_parse` reads
each column's text by a rule.
"""

from ._file import Cells, read_cells
from ._missing import code_values
from ._parse import Parsed, Rules, parse
from ._read import parse_frame, read_table
from ._text import MISSING_WORDS, WORKBOOK_RETURN, cell_text
from ._writing import spare_name, write_labelled

__all__ = [
    "MISSING_WORDS",
    "WORKBOOK_RETURN",
    "Cells",
    "Parsed",
    "Rules",
    "cell_text",
    "code_values",
    "parse",
    "parse_frame",
    "read_cells",
    "read_table",
    "spare_name",
    "write_labelled",
]
