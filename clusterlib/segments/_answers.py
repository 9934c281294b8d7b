"""The usual English scales of survey answers, put in order."""

import re
from collections.abc import Callable, Iterable

FEWEST_STEPS = 3  # two answers are a yes and a no, in any order
MOST_ANSWERS = 25

_NO_ANSWER = re.compile(
    r"(i )?(don'?t|do not) know.*|(i'?m )?(not sure|unsure)|no (opinion|answer|response)|not applicable.*"
    r"|(i'?d |i )?(prefer|rather) not( to)? (say|answer)|refused|can'?t say|does not apply"
    r"|dk|unfamiliar.*|n/?a"
)
_NEUTRAL = re.compile(
    r"neither .+|neutral|undecided|indifferent|ok|okay|(might or might|may or may) not|maybe"
)
_STRENGTHS: dict[str, float] = {"slightly": 1, "a little": 1, "somewhat": 2, "tend to": 2, "partly": 2}
_STRENGTHS |= {"moderately": 3, "fairly": 3, "mostly": 3}
_STRENGTHS |= {"": 4, "quite": 4.5, "very": 5, "highly": 5, "strongly": 5}
_STRENGTHS |= {"extremely": 6, "very strongly": 6, "completely": 7, "totally": 7, "entirely": 7}
_DENIALS = {"not at all": -7, "not": -4, "not very": -1.5, "not so": -1.5, "not too": -1.5}
_STEMS = "agree|satisfied|likely|important|favou?rabl[ey]|happy|interested|useful|helpful|comfortable|approve"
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
    scorers: list[Callable[[list[str]], list[float | None]]] = [_by_strength, _by_ladder, _by_rate]
    ways = [score(list(steps.values())) for score in scorers] + [_by_number(list(steps))]
    for scores in ways:
        if None not in scores and len(set(scores)) == len(scores):
            ordered = [label for _, label in sorted(zip(scores, steps, strict=True))]
            return ordered, sorted(label for label in plain if label not in steps)
    return None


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


def _by_rate(texts: list[str]) -> list[float | None]:
    return [_times_a_year(text) for text in texts]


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


def _by_number(labels: list[str]) -> list[float | None]:
    """Numbers, of which only a few have words beside them, as in -4 ... +4, "I love it!+5"."""
    are_bare = [bool(re.fullmatch(r"[-+]?(0|[1-9]\d?)", label)) for label in labels]
    if 2 * sum(are_bare) <= len(labels):
        return [None]
    found = [_NUMBERED.fullmatch(label) for label in labels]
    return [int(number["first"] or number["last"]) if number else None for number in found]
