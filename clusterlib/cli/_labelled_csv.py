"""The input's rows with their segments, as a CSV file that is safe to open in a spreadsheet."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._reading._numbers import NUMBER
from .._reading._text import as_text, matches

_BLOCK = 100_000


def write_labelled(table: pd.DataFrame, labels: pd.Series, path: Path) -> list[str]:
    """Write the cells as they were written, and `segment`. Returns a note if a column had to be renamed."""
    spare = "segment_input"
    while spare in table:
        spare += "_"
    names = [spare if name == "segment" else name for name in table]
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    lines = [separator.join(_cells(pd.Series([*names, "segment"])).to_pylist()) + "\n"]
    table = table.set_axis(names, axis=1).assign(segment=labels.to_numpy())
    for start in range(0, len(table), _BLOCK):
        cells = [_cells(column) for _, column in table.iloc[start : start + _BLOCK].items()]
        joined = pc.binary_join_element_wise(*cells, pa.scalar(separator, pa.large_string()))
        lines.append("\n".join(joined.to_pylist()) + "\n")
    # Excel shows accents rightly only after a byte-order mark.
    with path.open(
        "w", encoding="utf-8" if all(map(str.isascii, lines)) else "utf-8-sig", newline=""
    ) as file:
        file.writelines(lines)
    return [f"The input's own column 'segment' is kept as {spare!r}."] if spare in names else []


def _cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pa.array(column.to_numpy(), from_pandas=True).cast(pa.large_string()).fill_null("")
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(as_text, na_action="ignore")
    texts = pa.array(column, pa.large_string(), from_pandas=True).fill_null("")
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    # A spreadsheet runs what starts so, unless it is a plain number or a dash.
    formula = matches(texts, r"(?s)(?:[\s\p{Z}]*[-+=@＝＋－＠]|[\t\r]).*")
    formula[formula] = ~matches(pc.utf8_trim_whitespace(texts.filter(formula)), f"{NUMBER}|-*")
    texts = _edit(texts, formula, "(?s)^(.+)$", r"'\1")
    quoted = matches(texts, '(?s).*[",;\t\r\n].*')
    return _edit(_edit(texts, quoted, '"', '""'), quoted, "(?s)^(.+)$", r'"\1"')


def _edit(texts: pa.Array, which: np.ndarray, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_with_mask(
        texts, which, pc.replace_substring_regex(texts.filter(which), pattern, replacement)
    )
