"""Cells that list the options which were ticked, such as "Radio, Playlists"."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from ._fields import MultiSelectOption

SEPARATORS = (";", "|", ",")
MOST_OPTIONS = 30
COVERED_SHARE = 0.9  # of the ticks, that those options hold; the rest may be written in by hand
MOVING_SHARE = 0.25  # of the options, that stand first in some cells and later in others
MOST_COMBINATIONS = 100_000  # more distinct cells than this are not answers


class Options(NamedTuple):
    ticks: list[MultiSelectOption]
    is_complete: bool  # no rare option was left out


def find_options(name: Hashable, counts: Counter[str]) -> Options | None:
    """The options, if the cells list them. In "Austin, TX" each part keeps its place, so that is no list."""
    if len(counts) > MOST_COMBINATIONS:
        return None
    for separator in SEPARATORS:
        if not any(separator in text for text in counts):
            continue
        cells = {
            text: list(filter(None, MultiSelectOption(name, "", separator).split(text))) for text in counts
        }
        ticked = Counter[str]()
        for text, parts in cells.items():
            ticked.update(dict.fromkeys(parts, counts[text]))
        commonest = sorted(ticked, key=lambda option: (-ticked[option], option))[:MOST_OPTIONS]
        options = {option for option in commonest if ticked[option] > 1}
        if len(options) < 2 or sum(ticked[option] for option in options) < COVERED_SHARE * ticked.total():
            continue
        first = {parts[0] for parts in cells.values() if parts}
        later = {part for parts in cells.values() for part in parts[1:]}
        if len(options & first & later) >= MOVING_SHARE * len(options):
            spelt_once = {option.casefold(): option for option in sorted(options, reverse=True)}
            ticks = [MultiSelectOption(name, option, separator) for option in sorted(spelt_once.values())]
            return Options(ticks, is_complete=len(options) == len(ticked))
    return None
