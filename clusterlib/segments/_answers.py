"""Answers as survey tools export them: scales and bands, which have an order, and lists of ticked options."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import pairwise
from math import inf

from .._table.disclosure import fewest_holders
from .._table.identifiers import is_address
from ._fields import MultiSelectOption

FEWEST_STEPS = 3  # two answers are a yes and a no, in any order
MOST_ANSWERS = 25
SEPARATORS = (";", "|", ",")
MOST_OPTIONS = 30
COVERED_SHARE = 0.9  # of the ticks, that those options hold; the rest may be written in by hand
MOVING_SHARE = 0.25  # of the options, that stand first in some cells and later in others
MOST_COMBINATIONS = 100_000  # more distinct cells than this are not answers

_NO_ANSWER = re.compile(
    r"(i )?(don'?t|do not) know.*|(i'?m )?(not sure|unsure)|no (opinion|answer|response)|not applicable.*"
    r"|(i'?d |i )?(prefer|rather) not( to)? (say|answer)|refused|can'?t say|does not apply"
    r"|dk|unknown|unfamiliar.*|n/?a"
)
_STRENGTHS: dict[str, float] = {"slightly": 1, "a little": 1, "somewhat": 2, "tend to": 2, "partly": 2}
_STRENGTHS |= {"moderately": 3, "fairly": 3, "mostly": 3}
_STRENGTHS |= {"": 4, "quite": 4.5, "very": 5, "highly": 5, "strongly": 5}
_STRENGTHS |= {"extremely": 6, "very strongly": 6, "completely": 7, "totally": 7, "entirely": 7}
_DENIALS = {"not at all": -7, "not": -4, "not very": -1.5, "not so": -1.5, "not too": -1.5}
_STEMS = "agree|satisfied|likely|important|favou?rabl[ey]|happy|interested|useful|helpful|comfortable|approve"
_NEUTRAL = re.compile(
    r"neither \w+(,? n?or | ?/ ?)\w+|neutral|undecided|indifferent|ok|okay"
    r"|(might or might|may or may) not|maybe"
)
_POLAR = re.compile(rf"(?:i )?(?P<before>.*?) ?(?P<against>dis|un)?(?P<stem>{_STEMS}) ?(?P<after>.*)")
_LADDERS = [
    "never<almost never<hardly ever<very rarely<rarely<seldom<occasionally<sometimes<about half the time"
    "<fairly often<often<frequently<usually<very often<very frequently<most of the time<almost always<always"
    "<all the time",
    "terrible<very poor<very bad<poor<bad<below average<fair<average<ok<above average<good"
    "<very good<excellent",
    "very low<low<medium<moderate<high<very high",
    "definitely not<probably not<maybe<might or might not<possibly<probably<probably yes<very probably"
    "<definitely<definitely yes",
    "definitely would not<probably would not<might or might not<probably would<definitely would",
    "definitely will not<probably will not<might or might not<probably will<definitely will",
]
_A_YEAR = {"day": 365, "week": 52, "fortnight": 26, "month": 12, "quarter": 4, "year": 1}
_PERIODS = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year"}
_COUNTS = {"once": 1, "one": 1, "once or twice": 1.5, "twice": 2, "two": 2, "other": 2, "few": 2.5}
_COUNTS |= {"a few": 2.5, "three": 3, "several": 3.5, "four": 4, "five": 5, "six": 6}
_RATE = re.compile(
    r"(?P<side>less than |more than )?"
    r"(?:(?P<times>.+?)(?: times?)? (?:a|per|each) |(?:once )?every (?:(?P<every>.+) )?)"
    rf"(?P<period>{'|'.join(_A_YEAR)})s?"
)
_AMOUNT = r"[$€£¥]? ?(\d[\d,.]*) ?([km]\b)?%?"
_UNIT = r"(?: [a-z]+){0,2}"  # such as "years old"
_OR_LESS = "(less|under|below|younger)"
_OR_MORE = r"(\+|more|over|above|older|up)"
_BETWEEN = re.compile(
    rf"(?:between |from )?{_AMOUNT} ?(?:-|–|to|and|to under|to less than) ?{_AMOUNT}{_UNIT}"
)
_BELOW = re.compile(rf"(<=?|≤|under|below|less than|up to) ?{_AMOUNT}{_UNIT}|{_AMOUNT}{_UNIT} {_OR_LESS}")
_ABOVE = re.compile(rf"(>=?|≥|over|above|more than) ?{_AMOUNT}{_UNIT}|{_AMOUNT}{_UNIT} ?{_OR_MORE}{_UNIT}")
_NUMBERED = re.compile(r"(?:(?P<first>[-+]?\d+)(?!\d)[^\d]*|[^\d]*?(?P<last>[-+]?\d+)\)?)")


def order_answers(labels: Iterable[str]) -> tuple[list[str], list[str]] | None:
    """The steps of a scale from low to high, and the labels that are no answer. None if it is no scale.

    >>> order_answers(["Agree", "Don't know", "Strongly disagree", "Neutral"])
    (['Strongly disagree', 'Neutral', 'Agree'], ["Don't know"])
    >>> order_answers(["red", "green", "blue"]) is None
    True
    """
    plain = {label: _plain(label) for label in labels}
    steps = {label: text for label, text in plain.items() if not _NO_ANSWER.fullmatch(text)}
    if not FEWEST_STEPS <= len(steps) <= MOST_ANSWERS:
        return None
    texts = list(steps.values())
    rates = [_times_a_year(text) for text in texts]
    ways = [_by_strength(texts), _by_ladder(texts), rates, _by_band(texts), _by_number(list(steps))]
    for scores in ways:
        if None not in scores and len(set(scores)) == len(scores):
            ordered = [label for _, label in sorted(zip(scores, steps, strict=True))]
            return ordered, sorted(label for label in plain if label not in steps)
    return None


def is_stock(step: str) -> bool:
    """Whether a step of a scale is all in this module's own words, or is a point from -10 to 10.

    Such a step tells nothing of the table. An amount or a remark would.

    >>> [is_stock(step) for step in ("5 - Strongly agree", "+4", "$2M +", "Agree (ask Ann)")]
    [True, True, False, False]
    """
    return bool(re.fullmatch(r"[-+]?(\d|10)|((\d|10) ?[-–=.:)] ?)?[^\d(]+", step))


def _plain(label: str) -> str:
    """In lower case, without a number before it or a remark in brackets."""
    text = label.casefold().replace("’", "'").replace("_", " ")
    return re.sub(r"^\d+ ?[-–=.:)] ?(?=[a-z])| ?\(.*\)$|[.!]+$", "", text).strip()


def _by_strength(texts: list[str]) -> list[float | None]:
    """Such as "somewhat disagree", "not at all likely" or "agree strongly"."""
    scores: list[float | None] = []
    stems = set()
    for text in texts:
        found = _POLAR.fullmatch(text)
        if _NEUTRAL.fullmatch(text):
            scores.append(0)
        elif found:
            stems.add(found["stem"])
            strength = (_STRENGTHS | _DENIALS).get(found["before"] + found["after"])
            scores.append(strength and (-strength if found["against"] else strength))
        else:
            scores.append(None)
    return scores if len(stems) == 1 else [None]


def _by_ladder(texts: list[str]) -> list[float | None]:
    for ladder in _LADDERS:
        rungs = ladder.split("<")
        if set(texts) <= set(rungs):
            return [rungs.index(text) for text in texts]
    return [None]


def _times_a_year(text: str) -> float | None:
    """Such as "several times a week", "every three months" or "less than monthly"."""
    if text in ("never", "rarely", "less often"):
        return 0.0 if text == "never" else 0.1
    for word, period in _PERIODS.items():
        text = text.replace(word, f"once a {period}")
    found = _RATE.fullmatch(text)
    if not found:
        return None
    times = _count(found["times"] or "once")
    every = _count(found["every"] or "once")
    if not times or not every:
        return None
    nudge = {"less than ": 0.9, "more than ": 1.1}.get(found["side"], 1)
    return nudge * times * _A_YEAR[found["period"]] / every


def _count(text: str) -> float | None:
    found = re.fullmatch(r"(\d+)(?: ?(?:[-–]|to|or) ?(\d+))?", text)
    return (int(found[1]) + int(found[2] or found[1])) / 2 if found else _COUNTS.get(text)


def _by_band(texts: list[str]) -> list[float | None]:
    """Such as "under 18", "$40K - $60K" or "60+", by where each starts. Bands do not overlap."""
    bands = [_band(text) for text in texts]
    ordered = sorted(band for band in bands if band)
    if all(low == high for low, high in ordered):
        return [None]
    are_apart = all(lower[1] <= upper[0] for lower, upper in pairwise(ordered))
    return [ordered.index(band) if band and are_apart else None for band in bands]


def _band(text: str) -> tuple[float, float] | None:
    if re.fullmatch(r"0|[1-9]\d?", text):  # as in "1", "2" and "3 or more"
        return int(text), int(text)
    if not (_BETWEEN.fullmatch(text) or _BELOW.fullmatch(text) or _ABOVE.fullmatch(text)) or is_address(text):
        return None
    found = re.findall(_AMOUNT, text)
    # In "40-60K", the last multiplier stands for both.
    ends = [_amount(digits, multiplier or found[-1][1] * ("," not in digits)) for digits, multiplier in found]
    if len(ends) == 2:
        return (ends[0], ends[1]) if ends[0] < ends[1] else (_amount(*found[0]), ends[1])
    return (-inf, ends[0]) if _BELOW.fullmatch(text) else (ends[0], inf)


def _amount(digits: str, multiplier: str) -> float:
    whole, _, fraction = re.sub(r"[,.](?=\d{3}\b)", "", digits).replace(",", ".").partition(".")
    return float(f"{whole}.{fraction.replace('.', '')}") * {"k": 1e3, "m": 1e6, "": 1}[multiplier]


def _by_number(labels: list[str]) -> list[float | None]:
    """Numbers, of which only a few have words beside them, as in -4 ... +4, "I love it!+5"."""
    are_bare = [bool(re.fullmatch(r"[-+]?(0|[1-9]\d?)", label)) for label in labels]
    if 2 * sum(are_bare) <= len(labels):
        return [None]
    found = [_NUMBERED.fullmatch(label) for label in labels]
    return [int(number["first"] or number["last"]) if number else None for number in found]


def find_options(name: Hashable, counts: Counter[str]) -> tuple[list[MultiSelectOption], bool]:
    """The options, if the cells list them as in "Radio, Playlists", and whether no rare one was left out.

    In "Austin, TX" each part keeps its place, so that is no list.
    """
    fewest = fewest_holders(counts.total())
    for separator in SEPARATORS:
        if len(counts) > MOST_COMBINATIONS or not any(separator in text for text in counts):
            continue
        split = MultiSelectOption(name, "", separator).split
        cells = {text: list(filter(None, split(text))) for text in counts}
        ticked = Counter[str]()
        for text, parts in cells.items():
            ticked.update(dict.fromkeys(parts, counts[text]))
        commonest = sorted(ticked, key=lambda option: (-ticked[option], option))[:MOST_OPTIONS]
        options = {option for option in commonest if ticked[option] >= fewest and not is_address(option)}
        if len(options) < 2 or sum(ticked[option] for option in options) < COVERED_SHARE * ticked.total():
            continue
        first = {parts[0] for parts in cells.values() if parts}
        later = {part for parts in cells.values() for part in parts[1:]}
        if len(options & first & later) >= MOVING_SHARE * len(options):
            spelt_once = {option.casefold(): option for option in sorted(options, reverse=True)}
            texts = sorted(spelt_once.values())
            return [MultiSelectOption(name, text, separator) for text in texts], len(options) == len(ticked)
    return [], False
