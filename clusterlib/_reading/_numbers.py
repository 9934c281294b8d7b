"""Numbers as people write them: 1,234.50  1.234,50 €  (12)  −3  12%."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._text import matches

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|kr|zł|Kč|Ft|Rs|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN"
    r"|CZK|HUF|RON|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB|AED"
)
_SAME_UNIT = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "Rs": "₹"}
_MINUS = "-−–"


def _pattern(decimal: str) -> str:
    group = "[,'’ ]" if decimal == "." else "[.'’ ]"
    # Groups of two are India's: 12,34,567.
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+{group}\d{{3}}"
    digits = rf"(?:(?:{whole})(?:[{decimal}]\d*|,-)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    before, after = f"(?:(?:{_CURRENCY}) *)?", f"(?: *(?:{_CURRENCY}|%))?"
    sign = f"[{_MINUS}+] ?"
    return (
        rf"(?:{sign})?{before}{digits}{after}|{before}{sign}{digits}|{before}{digits}[{_MINUS}]{after}"
        rf"|{before}\( ?{before}{digits}{after} ?\){after}"
    )


_ACCOUNTANTS_ZERO = f"(?:{_CURRENCY}) *-+|-+ *(?:{_CURRENCY})"
NUMBER = f"{_pattern('.')}|{_pattern(',')}|{_ACCOUNTANTS_ZERO}"


def are_numbers(texts: pa.Array) -> np.ndarray:
    found = matches(texts, r"-?\d+(?:[.,]\d+)?")
    found[~found] = matches(texts.filter(~found), NUMBER)
    return found


def read_numbers(texts: pa.Array, decimal: str) -> np.ndarray:
    """Each text's value under this decimal mark, or NaN. As in a spreadsheet, 12% is 0.12."""
    values = np.full(len(texts), np.nan)
    plain = matches(texts, rf"-?\d+(?:[{decimal}]\d+)?")
    values[plain] = pc.replace_substring(texts.filter(plain), ",", ".").cast(pa.float64())
    dressed = ~plain & ~matches(texts, r"-?\d+[.,](?:\d\d?|\d{4,})")
    if not dressed.any():
        return np.where(np.isfinite(values), values, np.nan)
    values[matches(texts, _ACCOUNTANTS_ZERO)] = 0
    dressed[dressed] = matches(texts.filter(dressed), _pattern(decimal))
    texts = texts.filter(dressed)
    digits = pc.replace_substring_regex(texts, r"^[^\d.,]+|\D+$", "")
    for mark in ".,'’ ".replace(decimal, ""):
        digits = pc.replace_substring(digits, mark, "")
    size = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    negative = matches(texts, rf"\D*[{_MINUS}(].*|.*\d[{_MINUS}]\D*")
    values[dressed] = np.where(negative, -size, size) / np.where(matches(texts, ".*%.*"), 100, 1)
    return np.where(np.isfinite(values), values, np.nan)


def units(texts: pa.Array) -> list[str]:
    """The currencies and percent signs on these numbers."""
    marked = texts.filter(~matches(texts, r"[-\d.,e]*"))
    around = pc.unique(pc.replace_substring_regex(marked, r"\d(?:.*\d)?", "")).to_pylist()
    found = {text.strip(f"{_MINUS}+()., ") for text in around} - {""}
    return sorted({_SAME_UNIT.get(unit, unit) for unit in found})
