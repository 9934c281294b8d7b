"""Notes and errors as data, so that Python and the command line can each spell a remedy in their own way."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any


@dataclass(frozen=True)
class Remedy:
    """An option of the Python interface, with a value that could be passed as it stands."""

    option: str
    value: Any
    purpose: str = "To overrule"


Spelling = Callable[[Remedy], str]


def in_python(remedy: Remedy) -> str:
    return f"{remedy.option}={remedy.value!r}"


@dataclass(frozen=True)
class Note:
    """Whole sentences that name no option, the column that they are about, and what the user can do.

    >>> remedy = Remedy("types", {"zip": "interval"})
    >>> print(Note("Column 'zip' is read as text.", "zip", (remedy,)))
    Column 'zip' is read as text. To overrule, pass types={'zip': 'interval'}.
    """

    text: str
    column: Hashable | None = None
    remedies: tuple[Remedy, ...] = ()
    examples: tuple[str, ...] = ()  # cells of the user's table, which stay out of whatever is handed on

    def without_examples(self) -> "Note":
        return replace(self, examples=())

    def render(self, spell: Spelling = in_python) -> str:
        """The text, then a sentence for each purpose. Remedies that share a purpose are alternatives."""
        sentences = [self.text]
        if self.examples:
            sentences.append(f"Examples: {', '.join(map(repr, self.examples))}.")
        for purpose, alternatives in groupby(self.remedies, key=lambda remedy: remedy.purpose):
            options = " or ".join(spell(remedy) for remedy in alternatives)
            sentences.append(f"{purpose}, pass {options}.")
        return " ".join(sentences)

    def __str__(self) -> str:
        return self.render()


class InputError(ValueError):
    """Bad input, with its way out as data."""

    def __init__(self, text: str, column: Hashable | None = None, remedies: tuple[Remedy, ...] = ()) -> None:
        self.note = Note(text, column, remedies)
        super().__init__(str(self.note))
