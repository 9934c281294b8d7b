"""Typed cells as text that `parse` reads back to the same values."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ._numbers import NUMBER
from ._text import as_text, matches


def column_texts(column: pd.Series) -> pa.Array:
    """Each cell as a plain CSV file would hold it; a missing value is the empty text.

    >>> column_texts(pd.Series([1234567890123456789, None], dtype="Int64")).to_pylist()
    ['1234567890123456789', '']
    """
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind in "iuf":
        texts = pa.array(column, from_pandas=True).cast(pa.large_string())
    else:
        cells = column.astype(object).map(as_text, na_action="ignore")
        texts = pa.array(cells, pa.large_string(), from_pandas=True)
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    return texts.fill_null("")


def are_plain_numbers(texts: pa.Array) -> np.ndarray:
    """Which texts are a number or a dash, and so no formula, although they may start with a sign.

    >>> are_plain_numbers(pa.array(["-1.234,5 €", "-", "-1+1"])).tolist()
    [True, True, False]
    """
    return matches(pc.utf8_trim_whitespace(texts), f"{NUMBER}|-*")
