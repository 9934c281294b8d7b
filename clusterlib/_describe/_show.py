"""The one way to show a number, a share, an amount or a time to people.

Rounding never changes what a figure says. Each function takes `beside`: the thresholds, or other figures,
that are printed near this one. It then adds digits until the figure lies on their true side.
"""

from collections.abc import Iterable
from math import floor, isclose, isfinite, isnan, log10

import numpy as np

SIGNIFICANT_DIGITS = 3
MOST_DECIMALS = 15  # a float has no more to give
PLAIN_RANGE = (1e-6, 1e15)  # outside it, a figure would be mostly zeros, and gets an exponent
YEARS = (1800, 2100)
FINEST_SHARE = 0.001
SECONDS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
NO_VALUE = "missing"


def show_number(number: float, *, year: bool = False, beside: Iterable[float] = ()) -> str:
    """Three significant digits, or the whole number. Only a `year` goes without a thousands separator.

    >>> show_number(0.012345), show_number(56.0), show_number(2093.4), show_number(1968.2, year=True)
    ('0.0123', '56', '2,093', '1968')
    >>> show_number(99.97, beside=[100])
    '99.97'
    >>> show_number(1.0214, beside=[1.0174]), show_number(1.0174, beside=[1.0214])
    ('1.021', '1.017')
    """
    if isnan(number):
        return NO_VALUE
    if number == 0:
        return "0"
    if not PLAIN_RANGE[0] <= abs(number) < PLAIN_RANGE[1]:
        return f"{number:.{SIGNIFICANT_DIGITS}g}"
    whole_digits = floor(log10(abs(number))) + 1
    decimals = _enough_decimals(number, max(SIGNIFICANT_DIGITS - whole_digits, 0), beside)
    separator = "" if year else ","
    return _without_trailing_zeros(f"{number:{separator}.{decimals}f}")


def show_count(count: float) -> str:
    """A number of rows, or a sum of their weights, as a whole number.

    >>> show_count(2093), show_count(11.6)
    ('2,093', '12')
    """
    return f"{count:,.0f}"


def show_score(score: float, *, beside: Iterable[float] = ()) -> str:
    """A measure on a scale of about 0 to 1, such as a stability or a weight, to two decimals.

    >>> show_score(0.8), show_score(0.7496), show_score(0.7496, beside=[0.75])
    ('0.80', '0.75', '0.7496')
    """
    if isnan(score):
        return NO_VALUE
    return f"{score:z.{_enough_decimals(score, 2, beside)}f}"


def show_share(share: float, *, beside: Iterable[float] = ()) -> str:
    """A share from 0 to 1, as a percentage. One that is neither none nor all never rounds to either.

    >>> [show_share(share) for share in (0, 0.0004, 0.026, 0.123, 0.998, 0.9999, 1)]
    ['0%', '<0.1%', '2.6%', '12%', '99.8%', '>99.9%', '100%']
    >>> show_share(0.0199, beside=[0.02])
    '1.99%'
    """
    if isnan(share):
        return NO_VALUE
    share = round(share, 12)  # a sum of weights can miss 1 by a rounding error
    if 0 < share < FINEST_SHARE:
        return f"<{FINEST_SHARE:.1%}"
    if 1 - FINEST_SHARE < share < 1:
        return f">{1 - FINEST_SHARE:.1%}"
    percent = round(100 * share, 10)
    others = [round(100 * other, 10) for other in (0, 1, *beside)]
    decimals = _enough_decimals(percent, 1 if abs(percent) < 10 else 0, others)
    return _without_trailing_zeros(f"{percent:z.{decimals}f}") + "%"


def show_amount(number: float, symbol: str = "", *, year: bool = False, beside: Iterable[float] = ()) -> str:
    """A number with the currency, unit or % that its column was written with. 27% is held as 0.27.

    >>> show_amount(-2093.4, "$"), show_amount(12.5, "$"), show_amount(12.5, "EUR"), show_amount(0.275, "%")
    ('-$2,093', '$12.50', '12.5 EUR', '27.5%')
    """
    if isnan(number) or not symbol:
        return show_number(number, year=year, beside=beside)
    if symbol == "%":
        return show_number(100 * number, beside=[100 * other for other in (1, *beside)]) + "%"
    digits = show_number(number, beside=beside)
    if len(symbol) > 1 or symbol.isalpha():
        return f"{digits} {symbol}"
    if len(digits.partition(".")[2]) == 1:
        digits += "0"  # money has two decimals, or none
    sign = "-" if number < 0 else ""
    return f"{sign}{symbol}{digits.removeprefix('-')}"


def show_date(seconds: float, *, beside: Iterable[float] = ()) -> str:
    """Seconds since 1970 as a date, with the time of day if that tells it from a date beside it.

    >>> show_date(90_000), show_date(90_000, beside=[100_000])
    ('1970-01-02', '1970-01-02 01:00:00')
    """
    if isnan(seconds):
        return NO_VALUE
    moment = str(np.datetime64(round(seconds), "s")).replace("T", " ")
    day = seconds // SECONDS["days"]
    if any(other != seconds and other // SECONDS["days"] == day for other in beside):
        return moment
    return moment.partition(" ")[0]


def show_duration(seconds: float, *, beside: Iterable[float] = ()) -> str:
    """A length of time, in the largest unit that it fills.

    >>> show_duration(90), show_duration(86_400), show_duration(-9_000)
    ('1.5 minutes', '1 day', '-2.5 hours')
    """
    if isnan(seconds):
        return NO_VALUE
    unit = next((unit for unit, length in SECONDS.items() if abs(seconds) >= length), "seconds")
    length = SECONDS[unit]
    digits = show_number(seconds / length, beside=[other / length for other in beside])
    return f"{digits} {unit.removesuffix('s') if digits == '1' else unit}"


def are_years(least: float, greatest: float) -> bool:
    """Whether a column with this range may hold years. It is asked of a column, never of one figure.

    >>> are_years(1893, 1996), are_years(5, 2093)
    (True, False)
    """
    whole = float(least).is_integer() and float(greatest).is_integer()
    return whole and YEARS[0] <= least <= greatest <= YEARS[1]


def _enough_decimals(number: float, decimals: int, beside: Iterable[float]) -> int:
    """The fewest decimals, from these on, that keep a number on its own side of each figure beside it.

    That holds for the other figure as it is, and as it would be rounded.
    """
    number = float(number)
    others = [
        float(other) for other in beside if isfinite(other) and not isclose(other, number, rel_tol=1e-13)
    ]
    while decimals < MOST_DECIMALS:
        rounded = round(number, decimals)
        is_distinct = all(rounded != round(other, decimals) for other in others)
        if is_distinct and all((rounded < other) == (number < other) for other in others):
            break
        decimals += 1
    return decimals


def _without_trailing_zeros(digits: str) -> str:
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits
