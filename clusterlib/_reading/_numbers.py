"""Numbers as people write them: 1,234.50  1.234,50 €  (12)  −3  12%  1.2M  <0.5."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._text import matches, subset

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|kr|zł|Kč|Ft|Rs|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN"
    r"|CZK|HUF|RON|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB|AED"
)
_SAME_SYMBOL = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "Rs": "₹"}
_MINUS = "-−–"
_MARKS = ".,'’ "  # between thousands, or before the decimals
_MULTIPLIERS = {1e3: "k|tsd|thousand", 1e6: "m|mn|mln|mio|mill?|million", 1e9: "b|bn|mrd|billion"}
_BOUND = (
    r"(?i)^(?:[<>]=?|[≤≥~≈]|over|under|above|below|(?:more|less) than|up to|at least|about|approx\.?|ca\.) ?"
    r"| ?(?:\+|or (?:more|less|over|older))$"
)


def _pattern(decimal: str) -> str:
    mark = f"[{_MARKS.replace(decimal, '')}]"
    in_thousands = rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:,\d\d)+{mark}\d{{3}}"  # 12,34,567
    whole = rf"\d+|{in_thousands}|{in_lakhs}"
    digits = rf"(?:(?:{whole})(?:[{decimal}]\d*|,-)?|\d*[{decimal}]?\d+(?:[eE][-+]?\d+)?)"
    before = f"(?:(?:{_CURRENCY}) *)?"
    after = f"(?: *(?:{_CURRENCY}|%))?"
    sign = f"[{_MINUS}+] ?"
    forms = [
        f"(?:{sign})?{before}{digits}{after}",  # -$12
        f"{before}{sign}{digits}",  # $-12
        f"{before}{digits}[{_MINUS}]{after}",  # 12-
        rf"{before}\( ?{before}{digits}{after} ?\){after}",  # ($12)
    ]
    return "|".join(forms)


_ACCOUNTANTS_ZERO = f"(?:{_CURRENCY}) *-+|-+ *(?:{_CURRENCY})"
_NEGATIVE = rf"\D*[{_MINUS}(].*|.*\d[{_MINUS}]\D*"
# Most numbers are plain, and far quicker to match and to read. Their mark cannot stand between thousands.
_PLAIN = r"-?\d+(?:[.,](?:\d\d?|\d{4,}))?"
NUMBER = f"{_pattern('.')}|{_pattern(',')}|{_ACCOUNTANTS_ZERO}"
# A number with a word before it, or with a unit, a remark or one more number after it; not a phone number,
# a street or an e-mail address.
_DIGITS = r"\p{Sc}?(?:0|[1-9]\d*)(?:[.,]\d+| \d{3})*"
_WORDS = r" ?[^\d\s@.,][^\d\s@]*(?: [^\d@A-Z]*)?"
WORDED = rf"(?:[A-Za-z.:]+ )?([{_MINUS}]?{_DIGITS})(?:{_WORDS}(?:{_DIGITS}(?:{_WORDS})?)?)?"


def are_numbers(texts: pa.Array) -> np.ndarray:
    is_plain = matches(texts, _PLAIN)
    return is_plain | matches(texts, NUMBER, ~is_plain)


def read_numbers(texts: pa.Array) -> np.ndarray:
    """Each text's value or NaN, with a decimal point and with a comma. As in a spreadsheet, 12% is 0.12."""
    values = np.full((2, len(texts)), np.nan)
    is_plain = matches(texts, _PLAIN)
    values[:, is_plain] = _to_floats(subset(texts, is_plain))
    values[:, matches(texts, _ACCOUNTANTS_ZERO, ~is_plain)] = 0
    for own, decimal, other in zip(values, ".,", ",.", strict=True):
        own[pc.match_substring(texts, other).to_numpy(zero_copy_only=False)] = np.nan
        if (is_dressed := matches(texts, _pattern(decimal), ~is_plain)).any():
            own[is_dressed] = _read_dressed(subset(texts, is_dressed), decimal)
    return np.where(np.isfinite(values), values, np.nan)


def multipliers(texts: pa.Array) -> np.ndarray:
    """1,000 for 950k, a million for 1.2M, and 1 for a number without such a letter or word."""
    factors = np.ones(len(texts))
    for factor, words in _MULTIPLIERS.items():
        factors[matches(texts, rf"(?i).*\d ?(?:{words})(?:[^a-z\d].*)?")] = factor
    return factors


def are_bounds(texts: pa.Array) -> np.ndarray:
    """Which texts are such as <0.5, 1000+ or "about 40", if the rest of them is a number."""
    return pc.match_substring_regex(texts, _BOUND).to_numpy(zero_copy_only=False)


def without_words(texts: pa.Array) -> pa.Array:
    """The numbers without their multipliers and their signs of a bound: $1.2 for $1.2M+."""
    if matches(texts, r"[-\d.,]*").all():  # saves much in a table of thousands of columns
        return texts
    words = "|".join(_MULTIPLIERS.values())
    texts = pc.replace_substring_regex(texts, _BOUND, "")
    return pc.replace_substring_regex(texts, rf"(?i)(\d) ?(?:{words})\.?($|[^a-z\d])", r"\1\2")


def symbols(texts: pa.Array) -> list[str]:
    """The currencies and percent signs on these numbers."""
    marked = subset(texts, ~matches(texts, r"[-\d.,e]*"))
    if not len(marked):
        return []
    around_digits = pc.unique(pc.replace_substring_regex(marked, r"\d(?:.*\d)?", " "))
    found = pc.extract_regex(around_digits, f"(?P<symbol>{_CURRENCY}|%)").drop_null().field("symbol")
    return sorted({_SAME_SYMBOL.get(symbol, symbol) for symbol in found.to_pylist()})


def _read_dressed(texts: pa.Array, decimal: str) -> np.ndarray:
    """Numbers with a sign, a symbol or marks between their thousands."""
    digits = pc.replace_substring_regex(texts, r"^[^\d.,]+|\D+$", "")
    for mark in _MARKS.replace(decimal, ""):
        digits = pc.replace_substring(digits, mark, "")
    signs = np.where(matches(texts, _NEGATIVE), -1, 1)
    divisors = np.where(matches(texts, ".*%.*"), 100, 1)
    return signs * _to_floats(digits) / divisors


def _to_floats(digits: pa.Array) -> np.ndarray:
    return pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
