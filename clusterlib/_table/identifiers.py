"""Whether a column tells who a row is, and not what it is like.

A column identifies if its values single rows out. There are three ways to know: few rows share each value,
the values have the form of an address or of a name, or the column's name says so. The last two hold however
often the values repeat, as they do where each customer has many rows.
"""

import re
import unicodedata
from collections.abc import Collection, Hashable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from .disclosure import FEWEST_HOLDERS, fewest_holders
from .names import names_code, names_identifier, names_person, names_personal, names_thing
from .values import NUMBERS, infer_clock, with_none

FEW_VALUES = 10  # so few are answers to choose from, and may all differ by chance
MANY_VALUES = 30  # an id with more is no code for a department or a shop
NEARLY_ALL = 0.9
MOST = 0.75
KNOWN_NAMES = 0.3  # of the values; no list has all names, and a few towns and products bear one
FEWEST_NAMES = 3  # different ones; fewer may be chance
NAME_WORDS = 5  # at most
PROBES = 1_000  # distinct values, that stand for the rest
TELLING_DIGITS = 6  # in a run of digits, such as a phone number
LONG_NUMBER = 1e8  # amounts as large as this seldom all have one length
CARD_NUMBER = 1e12  # from here on, lengths may differ
SHORT_TABLE = 100  # rows
# Range over rows. Whole numbers that are denser than this would repeat if they were measured.
SERIAL_SPARSENESS = {"short": 1.1, "long": 5}

_EMAIL = re.compile(r"[^@\s]@[^@\s]+\.\w|^@\w+$")  # or a handle
_STREET = re.compile(
    r"^((flat|apt|unit)\b.{1,9})?\d+[a-z]?,? "
    r"(([^\W\d]+\.? ){1,3}(road|rd|street|st|avenue|ave|lane|terrace|blvd)|rue)\b"
    r"|(stra(ß|ss)e|str\.|weg|straat) \d+",
    re.IGNORECASE,
)
_CODE = re.compile(r"[A-Za-z]{1,4}[-_ ]?\d{5,}[A-Za-z]{0,2}")  # as on a passport or a member's card
_TOKEN = re.compile(r"\b(?=[\d-]*[a-f])[\da-f-]{12,}\b", re.IGNORECASE)  # a hash, or a UUID
_DIGIT_RUN = re.compile(r"\d(?:[-. ()/]{0,2}\d){6,}")
_YEAR_OR_ROUND_END = re.compile(r"\b(19|20)\d\d\b|(000+|999+)\b")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_NAME_PARTS = re.compile(r"[^\W\d_]+(?:(?:[-'’ ]|[.,] ?)[^\W\d_]+){1,4}\.?")


def why_identifier(name: Hashable, values: pd.Series) -> str:
    """Why the column identifies rows or people, as words to follow its name; "" if it does not.

    >>> why_identifier("x", pd.Series(["087 555 0123", "087 555 0456"] * 50))
    'holds e-mail addresses, or phone, card or id numbers'
    >>> why_identifier("plan", pd.Series(["basic", "gold"] * 50))
    ''
    """
    known = with_none(values).dropna()
    if known.empty or infer_clock(known):
        return ""
    is_number = infer_dtype(known) in NUMBERS
    counts = known.astype(float if is_number else str).value_counts().sort_index()
    if is_number and (counts.index % 1 != 0).any():
        return ""
    are_long = is_number and counts.index[0] >= 10**TELLING_DIGITS
    # Two values are a yes and a no, whatever the column is called.
    if (len(counts) > 2 and names_personal(name)) or (are_long and names_person(name)):
        return "is named like an identifier of people"
    if (are_long or len(counts) > min(MANY_VALUES, max(len(known) / 2, 2))) and names_identifier(name):
        return "is named like an identifier"
    return _why_numbers(counts) if is_number else _why_texts(name, counts)


def is_nearly_unique(n_distinct: int, n_values: int) -> bool:
    """Whether nearly every row has a value of its own. That leaves room for a few repeated ids."""
    return n_distinct > FEW_VALUES and n_distinct >= NEARLY_ALL * n_values


def is_address(text: str) -> bool:
    """Whether the text holds a way to reach or look up one person. Years and round amounts are none.

    >>> [is_address(text) for text in ("Ann <ann@example.org>", "(087) 555-0123", "10000-19999", "2021-2022")]
    [True, True, False, False]
    """
    runs = [run for run in _DIGIT_RUN.findall(text) if not _DECIMAL.fullmatch(run)]
    n_digits = [sum(map(str.isdigit, _YEAR_OR_ROUND_END.sub("", run))) for run in runs]
    return bool(_EMAIL.search(text) or _TOKEN.search(text)) or max(n_digits, default=0) >= TELLING_DIGITS


def are_people(name: Hashable, texts: Collection[str]) -> bool:
    """Whether many of a column's distinct texts are common names of people, in whatever form or case.

    >>> are_people("x", ["ann murphy", "KELLY, B.", "zbigniew"]), are_people("x", ["Cork", "Santa Barbara"])
    (True, False)
    """
    known = [names for names in map(_known_names, texts) if names]
    are_enough = len(known) >= KNOWN_NAMES * len(texts) and len(set().union(*known)) >= FEWEST_NAMES
    return are_enough and not names_thing(name)


def _why_numbers(counts: pd.Series) -> str:
    """`counts` is by whole number, from low to high."""
    numbers = counts.index.to_numpy()
    n_rows = counts.sum()
    sparseness = SERIAL_SPARSENESS["short" if n_rows < SHORT_TABLE else "long"]
    are_serial = is_nearly_unique(len(numbers), n_rows) and np.ptp(numbers) < sparseness * n_rows
    long = numbers[(numbers >= LONG_NUMBER) & (numbers % 1000 != 0)]
    of_one_length = np.bincount(np.log10(long).astype(int)).max(initial=0)
    are_long = max(of_one_length, np.count_nonzero(long > CARD_NUMBER)) >= MOST * len(numbers)
    return "looks like an identifier" if are_serial or are_long else ""


def _why_texts(name: Hashable, counts: pd.Series) -> str:
    texts = counts.index[:: len(counts) // PROBES + 1]
    if np.mean([is_address(text) for text in texts]) > 0.5:
        return "holds e-mail addresses, or phone, card or id numbers"
    n_rows = counts.sum()
    are_many = len(counts) > FEW_VALUES
    # Among many values, even twice the fewest rows that may be shown are too few to be a group.
    fewest = 2 * FEWEST_HOLDERS + 1 if are_many else 2
    has_one_answer = are_many and (counts >= fewest_holders(n_rows)).sum() < 2
    if counts[counts < fewest].sum() > (MOST if are_many else 0.5) * n_rows or has_one_answer:
        return "looks like an identifier or free text"
    if are_many and names_person(name):
        return "is named like an identifier of people"
    if names_thing(name):
        return ""
    if np.mean([bool(_STREET.search(text)) for text in texts]) > 0.5:
        return "holds street addresses"
    if are_many and not names_code(name) and all(map(_CODE.fullmatch, texts)):
        return "looks like an identifier"
    have_the_form = np.mean([_is_proper_name(text) for text in texts]) >= NEARLY_ALL
    are_enough = are_many or (len(counts) > 2 and names_person(name))
    return "looks like people's names" if (have_the_form and are_enough) or are_people(name, texts) else ""


def _known_names(text: str) -> set[str]:
    """Its common given name, if first, and its common surname, if last, as in "ann murphy" or "KELLY, B.".

    In "Santa Barbara" and "Wilson Street" the names are at the other end.
    """
    letters = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    surname, _, given = letters.replace("'", "").partition(",")
    words = re.findall("[a-z]+", f"{given} {surname}")
    if not 0 < len(words) <= NAME_WORDS:
        return set()
    return ({words[0]} & _listed("given_names")) | ({words[-1]} & _listed("surnames"))


@cache
def _listed(kind: str) -> frozenset[str]:
    """Common names, less those that are better known as a word or a place, such as Brown and Austin."""
    return frozenset(Path(__file__).with_name(f"{kind}.txt").read_text("ascii").split())


def _is_proper_name(text: str) -> bool:
    """Such as "Ann O'Neill" or "Berg, J.": a few words, of which the first and the last have a capital."""
    words = text.replace(",", " ").split()
    has_capitals = len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()
    return has_capitals and bool(_NAME_PARTS.fullmatch(text.strip()))
