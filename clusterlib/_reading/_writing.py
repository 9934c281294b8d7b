"""A file's rows with their segments, as a CSV file that reads back the same and is safe in a spreadsheet."""

import csv
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._notes import Note
from .._output import FORMULA
from ._file import Cells
from ._numbers import NUMBER
from ._parse import Rules
from ._text import as_arrow, cell_text, matches, subset


def write_labelled(cells: Cells, rules: Rules, added: pd.DataFrame, path: Path) -> list[Note]:
    """Write the cells as they were written, then the added columns. Returns notes on renamed columns."""
    header = list(cells.header)
    notes = []
    for position, name in enumerate(cells.table):
        if name in added:
            spare = spare_name(name, cells.table.columns)
            header[position] = spare
            notes.append(Note(f"The input's own column {name!r} is kept as {spare!r}."))

    columns = [_texts(column, rules.get(name, {}).get("decimal")) for name, column in cells.table.items()]
    columns += [_texts(column, None) for _, column in added.items()]
    names = _guarded(as_arrow([*header, *added]))
    columns = [_guarded(texts) for texts in columns]
    # Excel shows accents only after a byte-order mark. It also tells `predict` that an encoding is over.
    is_ascii = all(pc.all(pc.string_is_ascii(texts)).as_py() for texts in (names, *columns))
    had_encoding = any("encoding" in rule.get("file", {}) for rule in rules.values())
    # Unquoted, a spreadsheet may split a cell at these too, and run what follows.
    may_be_split = any(matches(texts, r"(?s).*[;\t\r].*").any() for texts in (names, *columns))
    table = pd.DataFrame({j: pd.array(texts, "string[pyarrow]") for j, texts in enumerate(columns)})
    table.to_csv(
        path,
        sep="\t" if path.suffix.lower() == ".tsv" else ",",
        header=names.to_pylist(),
        index=False,
        encoding="utf-8" if is_ascii and not had_encoding else "utf-8-sig",
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if may_be_split else csv.QUOTE_MINIMAL,
        compression=None,
    )
    return notes


def spare_name(name: str, taken: Collection[Any]) -> str:
    """For an input column whose own name is needed for a result."""
    spare = f"{name}_input"
    while spare in taken:
        spare += "_"
    return spare


def _texts(column: pd.Series, decimal: str | None) -> pa.Array:
    """Each cell as a plain CSV file would hold it, with the empty text where it is missing."""
    if isinstance(column.dtype, pd.StringDtype):
        return as_arrow(column).fill_null("")
    if column.dtype.kind in "iuf":
        return _number_texts(pa.array(column, from_pandas=True)).fill_null("")

    def written(cell: object) -> str:
        # A stored 1.234, among texts with a decimal comma, would come back as a thousand.
        needs_comma = decimal == "," and isinstance(cell, float | Decimal)
        return cell_text(cell).replace(".", ",") if needs_comma else cell_text(cell)

    is_missing = column.isna()
    return as_arrow(
        ["" if missing else written(cell) for cell, missing in zip(column, is_missing, strict=True)]
    )


def _number_texts(numbers: pa.Array) -> pa.Array:
    """Arrow alone would write the whole number 123456789012.0 as 1.23456789012e+11."""
    texts = as_arrow(numbers.cast(pa.large_string()))
    has_exponent = matches(texts.fill_null(""), r".*e\+.*")
    in_full = as_arrow([cell_text(number) for number in subset(numbers, has_exponent).to_pylist()])
    return pc.replace_with_mask(texts, pa.array(has_exponent), in_full)


def _guarded(texts: pa.Array) -> pa.Array:
    """With ' before whatever a spreadsheet would run. A negative number or a dash is no formula."""
    is_formula = matches(texts, FORMULA)
    is_formula &= ~matches(pc.utf8_trim_whitespace(texts), f"{NUMBER}|-*", is_formula)
    if not is_formula.any():
        return texts
    guarded = pc.replace_substring_regex(subset(texts, is_formula), "(?s)^(.+)$", r"'\1")
    return pc.replace_with_mask(texts, pa.array(is_formula), guarded)
