"""Numbers that stand for "missing". A sure code is read so, and a possible one gets a note."""

import re
from collections import defaultdict
from collections.abc import Container, Hashable
from itertools import compress

import numpy as np
import pandas as pd

from .._notes import Note, Remedy
from .._reading import Parsed, mask_codes
from .._table.disclosure import fewest_holders
from .._table.names import names_identifier, names_postcode
from ._fields import level_text

NINES = 10 ** np.arange(2, 10)[:, None] - [1, 2, 3]  # 99, 98 and 97; 999, 998 and 997; and so on
FAR = 8  # ranges of the other values, beyond them; a dear product, or a cap on high values, lies nearer
MOST_TIERS = 12  # of a price, which may well be 99
ALIKE = 0.9  # a correlation; such columns would share a true -1 too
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
        and not parsed.rules[name].get("unit")  # nobody writes a code as $99
    }
    nines = {name: _sure_nines(values) for name, values in quantities.items()}
    shared = _with_shared_minus_one(quantities, nines)

    frame = parsed.frame.copy(deep=False)
    rules = dict(parsed.rules)
    notes = list(parsed.notes)
    for name in quantities:
        if codes := [str(code) for code in nines[name] + [-1] * (name in shared)]:
            frame[name] = mask_codes(frame[name], codes)
            rules[name] = rules[name] | {"codes": [*rules[name].get("codes", []), *codes]}
            text = f"Column {name!r} seems to hold codes, so these count as missing: {', '.join(codes)}."
            notes.append(Note(text, name, (Remedy("types", {name: "interval"}),)))
    return Parsed(frame, rules, notes)


def _sure_nines(values: np.ndarray) -> list[int]:
    """Such as 999 among ages, or -99 among amounts. Each comes with its 8 and its 7, held or not."""
    are_nines = np.isin(np.abs(values), NINES)
    counts = pd.Series(values[are_nines]).value_counts()
    # What most rows hold is a state, such as "never".
    common = counts.index[counts.between(fewest_holders(len(values)), len(values) / 2)]
    if common.empty:
        return []
    others = np.unique(values[np.isfinite(values) & ~are_nines])
    if len(others) < 2:
        return []

    is_scale = (others % 1 == 0).all() and 2 * len(others) > np.ptp(others)
    may_be_tiers = len(others) <= MOST_TIERS and not is_scale
    codes = []
    for family in [*NINES, *-NINES]:
        is_far = abs(family[0]) - np.abs(others).max() > FAR * np.ptp(others)
        if family[0] > 0:
            is_sure = is_far and not may_be_tiers
        else:
            is_sure = is_far or (others[0] >= -1 and not may_be_tiers)
        if is_sure and common.isin(family).any():
            codes += family.tolist()
    return codes


def _with_shared_minus_one(
    quantities: dict[Hashable, np.ndarray], nines: dict[Hashable, list[int]]
) -> set[Hashable]:
    """The columns whose one negative value, -1, fills the same rows as in a column that is unlike them.

    So it is with questions that were skipped together, and with the reference level of effect coding.
    """
    by_rows: dict[bytes, dict[Hashable, np.ndarray]] = defaultdict(dict)
    for name, values in quantities.items():
        is_code = values == -1
        if is_code.sum() >= fewest_holders(len(values)):
            others = np.where(is_code | np.isin(values, nines[name]), np.nan, values)
            if not (others < 0).any():
                by_rows[np.packbits(is_code).tobytes()][name] = others

    shared: set[Hashable] = set()
    for columns in by_rows.values():
        correlations = pd.DataFrame(np.column_stack(list(columns.values()))).corr()
        shared.update(compress(columns, (correlations < ALIKE).any()))
    return shared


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
