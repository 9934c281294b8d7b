"""A column of numbers: what its letters and words mean, and which unit it is in."""

import numpy as np
import pyarrow.compute as pc

from ._column import Column
from ._numbers import WORDED, are_bounds, multipliers, read_numbers, symbols, without_words
from ._text import matches, subset

WIDEST_STEP = 1000  # a value with a letter, such as 1.2M, is at most so many times the largest plain one


def read_amounts(column: Column) -> np.ndarray:
    """The values with a decimal point, and with a comma."""
    readings = read_numbers(column.values.texts)
    has_words = np.isnan(readings).all(axis=0)
    if has_words.any() and ("version" in column.rule or column.given):
        numbers = _read_with_words(column)[:, has_words]
        readings[:, has_words] = np.char.mod("%.15g", numbers).astype(float)  # so that 1.1k is just 1100
    return np.where(column.values.typed, readings[0], readings)


def _read_with_words(column: Column) -> np.ndarray:
    """Bounds and multiples are read. Any other word may be another unit, so only a format passes over it."""
    texts = column.values.texts
    numbers = read_numbers(without_words(texts))
    factors = multipliers(texts)
    doubt = "in another unit than the other numbers"
    column.learn("multipliers", factors > 1, lambda: _has_multipliers(column, numbers), doubt, "1.2M", "12kg")
    if column.rule.get("multipliers") is False:
        factors[factors > 1] = np.nan
    numbers *= factors

    is_read = ~np.isnan(numbers).all(axis=0)
    if (is_bound := is_read & are_bounds(texts)).any():
        column.note("holds bounds or estimates, and each was read as the number in it.", is_bound)
    is_worded = matches(texts, WORDED, ~is_read)
    words = "1.2M 12kg" if column.rule.get("multipliers") else "12kg"
    column.learn("worded", is_worded, lambda: None, doubt, words)
    if column.rule.get("worded"):
        bare = pc.replace_substring_regex(subset(texts, is_worded), f"^{WORDED}$", r"\1")
        numbers[:, is_worded] = read_numbers(bare)
    return numbers


def _has_multipliers(column: Column, numbers: np.ndarray) -> bool | None:
    """Whether the letter of 1.2M is a factor. It is none in the house number 12B, or in 1500m."""
    if column.is_saved or column.rule.get("worded"):
        return not column.rule.get("worded")
    values = column.values
    factors = multipliers(values.texts)
    sizes = np.fmax(*abs(numbers))
    is_plain = (factors == 1) & ~np.isnan(sizes)
    is_lettered = (factors > 1) & ~np.isnan(sizes)
    lettered = subset(values.texts, is_lettered)
    if not len(lettered) or symbols(lettered) or matches(lettered, r".*\pL\pL\.?").any():
        return True
    if (values.matches(r"[\d.,]+ ?\pL") & (factors == 1)).sum() >= len(lettered):
        return False
    if not is_plain.any():
        return bool(matches(lettered, r".*[kK].*|.*\d[.,]\d.*M.*").any())
    smallest = (sizes * factors)[is_lettered].min()
    return True if smallest <= WIDEST_STEP * sizes[is_plain].max() else None


def units(column: Column) -> list[str]:
    return symbols(subset(column.values.texts, ~column.strays))


def in_one_unit(column: Column, numbers: np.ndarray) -> np.ndarray:
    """Put the currency or the percent sign in the rule. Among percentages, a bare 12 is 12%."""
    saved = column.rule.get("unit") or ""
    found = sorted({*units(column), saved} - {""})
    if len(found) > 1:
        raise column.error(f"would mix {' and '.join(found)}; convert it to one unit")
    if found:
        column.rule["unit"] = found[0]
    if found != ["%"]:
        return numbers
    if column.is_saved and not saved:
        column.note("had no % signs when it was learnt; 12% is read as 0.12.")
    is_bare = ~column.values.matches(".*%.*") & ~column.values.typed
    if (abs(numbers[is_bare]) > 1).any():
        column.note("holds percentages; cells with no % sign were counted as such.", is_bare)
        return np.where(is_bare, numbers / 100, numbers)
    return numbers
