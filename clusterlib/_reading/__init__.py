"""Saved files to typed tables, one way and once: a file gives a grid, the grid cells, and the cells values.

`_read` is the way in. `_file` opens a file, through `_delimited`, `_workbooks` or `_parquet`. `_layout` finds
the table in its grid, below the `_header` and without the `_totals`. `_parse` reads each `_column`: `_kinds`
guesses what it holds; `_amounts` and `_times` read it, in the spellings that `_numbers` and `_dates` know;
and `_conventions` chooses its decimal mark or date order.
"""

from ._file import Cells, bare_name, read_cells
from ._missing import code_values, mask_codes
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
    "bare_name",
    "cell_text",
    "code_values",
    "mask_codes",
    "parse",
    "parse_frame",
    "read_cells",
    "read_table",
    "spare_name",
    "write_labelled",
]
