"""A remedy, spelt as the flag that does the same as Python's option."""

import shlex
from collections.abc import Mapping
from typing import Any

from .._notes import Remedy

# Any other option's flag is its own name, with hyphens.
_FLAGS = {"n_clusters": "--clusters", "random_state": "--seed", "sample_weight": "--row-weight"}


def as_flag(remedy: Remedy) -> str:
    """The words to add to a command, quoted for the shell.

    >>> as_flag(Remedy("types", {"unit cost": "ratio"})), as_flag(Remedy("min_share", 0.05))
    ("--ratio 'unit cost'", '--min-share 0.05')
    """
    flag = _FLAGS.get(remedy.option, "--" + remedy.option.replace("_", "-"))
    match remedy.option, remedy.value:
        case "dayfirst", dayfirst:
            return "--dayfirst" if dayfirst else "--monthfirst"
        case "decimal", mark:
            return f"--decimal '{mark}'"  # bare, it would pass for the sentence's punctuation
        case "separator", "\t":
            return "--separator tab"
        case "feature_weights", "equal":
            return "--equal-weights"
        case "feature_weights", weights:
            return " ".join(_spelt("--weight", f"{column}={weight}") for column, weight in weights.items())
        case "formats", formats:
            return " ".join(_spelt("--format", f"{column}={words}") for column, words in formats.items())
        case "types", types:
            return " ".join(_type_flag(column, declared) for column, declared in types.items())
        case "missing", Mapping() as by_column:
            words = [f"{column}={code}" for column, codes in by_column.items() for code in codes]
            return " ".join(_spelt(flag, word) for word in words)
        case "n_clusters", range() as numbers:
            return f"{flag} {numbers[0]}-{numbers[-1]}"
        case "n_clusters", (fewest, most):
            return f"{flag} {fewest}-{most}"
        case _, list() | tuple() as values:
            return " ".join(_spelt(flag, value) for value in values)
    return _spelt(flag, remedy.value)


def _type_flag(column: Any, declared: Any) -> str:
    if isinstance(declared, str):
        return _spelt(f"--{declared}", column)
    if isinstance(declared, Mapping):
        return _spelt("--asymmetric", f"{column}={declared['asymmetric']}")
    levels = [str(level).replace(",", r"\,") for level in declared]
    return _spelt("--ordinal", f"{column}={','.join(levels)}")


def _spelt(flag: str, value: Any) -> str:
    word = str(value)
    # Standing alone, a word that starts with a hyphen may be taken for another flag.
    joint = "=" if word.startswith("-") else " "
    return f"{flag}{joint}{shlex.quote(word)}"
