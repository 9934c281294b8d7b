"""A question with its marking key, and how a key writes numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Step:
    """One line of the working, and what it earns."""

    working: str
    marks: int = 1


@dataclass(frozen=True)
class Part:
    prompt: str
    steps: list[Step]
    trees: list[str] = field(default_factory=list)  # pictures for the key, as SVG

    @property
    def marks(self) -> int:
        return sum(step.marks for step in self.steps)


@dataclass(frozen=True)
class Question:
    title: str
    text: str
    tables: list[pd.DataFrame]
    parts: list[Part]
    facts: dict[str, Any]  # the givens and the results that the working shows, for the tests

    @property
    def marks(self) -> int:
        return sum(part.marks for part in self.parts)


def show(number: float | Fraction) -> str:
    """To three decimals at most, with a true minus sign."""
    return f"{round(float(number), 3) + 0:g}".replace("-", "−")


def equals(number: float | Fraction) -> str:
    """The number after =, or after ≈ if it is rounded."""
    is_exact = abs(round(float(number), 3) - number) < 1e-12
    return f"{'=' if is_exact else '≈'} {show(number)}"


def listed(items: Iterable[Any]) -> str:
    return ", ".join(item if isinstance(item, str) else show(item) for item in items)


def summed(terms: Iterable[float | Fraction]) -> str:
    return " + ".join(map(show, terms))
