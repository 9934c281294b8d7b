"""Numbers that stand for "missing". Those beyond doubt are read so, and the others get a note."""

import re
from collections import Counter
from collections.abc import Container, Hashable

import numpy as np
import pandas as pd

from .._notes import Note, Remedy
from .._reading import Parsed, mask_codes
from .._table.disclosure import fewest_holders
from .._table.names import names_identifier, names_postcode
from ._fields import level_text

NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]  # 99, 98, 97, 999 ...
FAR = 4  # times the largest of the other values; a cap on high values lies nearer
MOST_TIERS = 12  # of a price, which may well be 99
FEW_VALUES = 5  # in a column with no more, each value is common
CODE_SHARE = 0.01  # of the rows, that a possible code fills at least
HEAP = 5  # times as common as the next value

_USUAL_CODE = re.compile(r"-1|-?9{2,}")


def mask_sure_codes(parsed: Parsed, declared: Container[Hashable]) -> Parsed:
    """The table as if its sure codes had been given as `missing`. A declared column is left as it is."""
    quantities = {
        name: values.to_numpy(float, na_value=np.nan)
        for name, values in parsed.frame.items()
        if values.dtype.kind in "iuf"
        and not (name in declared or names_identifier(name) or names_postcode(name))
    }
    shared = _with_shared_minus_one(quantities)

    frame = parsed.frame.copy(deep=False)
    rules = dict(parsed.rules)
    notes = list(parsed.notes)
    for name, values in quantities.items():
        codes = _far_nines(values) + ["-1"] * (name in shared)
        if codes:
            frame[name] = mask_codes(frame[name], codes)
            rules[name] = rules[name] | {"codes": [*rules[name].get("codes", []), *codes]}
            text = f"Column {name!r} seems to use {' and '.join(codes)} as a code, which counts as missing."
            notes.append(Note(text, name, (Remedy("types", {name: "interval"}),)))
    return Parsed(frame, rules, notes)


def _far_nines(values: np.ndarray) -> list[str]:
    """Such as 999 among ages, or -99 among amounts. What most rows hold is a state, such as "never"."""
    counts = pd.Series(values[np.isin(np.abs(values), NINES)]).value_counts().sort_index()
    counts = counts[counts.between(fewest_holders(len(values)), len(values) / 2)]
    if counts.empty:
        return []
    others = np.unique(values[np.isfinite(values) & ~np.isin(np.abs(values), NINES)])
    if len(others) < 2:
        return []
    nines = counts.index.to_numpy()
    are_tiers = len(others) <= MOST_TIERS and np.diff(others).max() > 1
    is_far = (np.abs(nines) > FAR * np.abs(others).max()) & (not are_tiers)
    is_only_negative = (nines < 0) & (others[0] >= -1)
    return [level_text(float(code)) for code in nines[is_far | is_only_negative]]


def _with_shared_minus_one(quantities: dict[Hashable, np.ndarray]) -> set[Hashable]:
    """The columns whose one negative value, -1, fills the same rows as in another.

    So it is with questions that were skipped together, and with the reference level of effect coding.
    """
    rows = {}
    for name, values in quantities.items():
        is_code = values == -1
        if is_code.sum() >= fewest_holders(len(values)):
            others = np.unique(values[~is_code & np.isfinite(values) & ~np.isin(-values, NINES)])
            if len(others) >= 2 and others[0] >= 0:
                rows[name] = np.packbits(is_code).tobytes()
    n_columns = Counter(rows.values())
    return {name for name, own in rows.items() if n_columns[own] > 1}


def possible_codes(known: np.ndarray) -> list[tuple[float, float]]:
    """The least or greatest value with its share, if it is common, and unlike the others."""
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) < FEW_VALUES:
        return []
    found = []
    for end, beside, others in ((0, 1, distinct[1:]), (-1, -2, distinct[:-1])):
        value = float(distinct[end])
        share = counts[end] / len(known)
        is_far = abs(value - distinct[beside]) > np.ptp(others)
        is_only_negative = value < 0 <= others[0]
        is_usual = _USUAL_CODE.fullmatch(level_text(value)) and counts[end] > HEAP * counts[beside]
        is_most = share > 0.5 and value != 0 and len(distinct) > FEW_VALUES
        is_common = counts[end] >= fewest_holders(len(known)) and share > CODE_SHARE
        if is_common and (is_far or is_only_negative or is_usual or is_most):
            found.append((value, float(share)))
    return found
