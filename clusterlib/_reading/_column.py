"""One column of text, and what its values are under each convention."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._notes import InputError, Note, Remedy
from ._dates import SERIAL, SHORT_YEAR, read_dates
from ._kinds import FALSE, TRUE, Clues, guess_kind
from ._missing import are_codes, without_codes
from ._numbers import read_numbers, symbols
from ._text import PLACEHOLDER, Distinct, matches, subset
from ._times import read_durations, zones

Rule = dict[str, Any]

STRAY_SHARE = 0.1  # of the cells, that may be words in a column of numbers or dates
SHORT_COLUMN = 4  # cells; from this many, one stray word is always allowed
FEW_LEVELS = 10  # with no more numbers than this, a value such as 4+ is one more level
FEW_STRAYS = 3  # cells; so few words do not show that a whole column is of another kind
SERIAL_MARGIN = np.timedelta64(366, "D")  # a count of days further than this from the other dates is none
EXACT_INTEGERS = 2**53  # below this, a float holds every whole number

_NOUNS = {"number": "numbers", "date": "dates", "duration": "times", "boolean": "true or false"}


class TextColumn:
    """A column read as `rule["kind"]`, or as what it looks like if the rule has no kind."""

    def __init__(self, name: Hashable, column: pd.Series, rule: Rule, clues: Clues, *, insist: bool) -> None:
        self.name = name
        self.rule = dict(rule)
        self.notes: list[Note] = []
        self.is_saved = "kind" in rule
        cells = Distinct.of(column)
        self.cells = cells.without(are_codes(cells.texts, rule.get("codes", [])))
        self.values = self.cells.without(self.cells.matches(PLACEHOLDER))

        self.kind = rule.get("kind") or self._guess(clues, insist)
        self.readings = self._read()
        if not self.is_saved and not insist and self.kind not in ("text", "boolean"):
            self._stay_text_if_doubtful()
        self.rule["kind"] = self.kind

    def note(self, text: str, *remedies: Remedy) -> None:
        self.notes.append(Note(f"Column {self.name!r} {text}", self.name, remedies))

    def error(self, text: str, *remedies: Remedy) -> InputError:
        return InputError(f"column {self.name!r} {text}", self.name, remedies)

    def placeholders(self) -> list[str]:
        return subset(self.cells.texts, self.cells.matches(PLACEHOLDER)).to_pylist()

    def learn_text_rule(self, placeholders: set[str]) -> None:
        """NA is missing here if it is among the table's numbers too, unless it stands beside EU or DE."""
        values = self.values
        if values.matches("[A-Z]{2,4}").any():
            placeholders = placeholders - {"NA"}
        if placeholders:
            self.rule["missing"] = sorted(placeholders)
        if values.matches(r"0\d+").any():
            lengths = pc.unique(pc.utf8_length(values.texts)).to_pylist()
            if len(lengths) == 1 and values.matches(r"\d+").all():
                self.rule["digits"] = lengths[0]

    def finish(self, *, second_convention: bool) -> Any:
        """The whole column as an array. A value that only one convention can read is read by that one."""
        if self.kind == "text":
            return self._finish_text()
        preferred, other = self.readings[::-1] if second_convention else self.readings
        values = np.where(np.isnan(preferred), other, preferred)
        self._report_strays()
        if self.kind == "number":
            values = self._in_one_unit(values)
        if self.kind == "date":
            self._report_short_years(values)
        if self.kind == "duration" and len(found := zones(self.values.texts)) > 1:
            self.note(f"mixes {' and '.join(found)}; each time was read as its own clock shows it.")
        values = without_codes(values, self.rule.get("codes", []), self.rule.get("decimal"))

        whole = pd.api.extensions.take(values, self.values.codes, allow_fill=True)
        if self.kind == "boolean":
            return pd.array(whole, "boolean") if np.isnan(whole).any() else whole.astype(bool)
        if self.kind == "number" and (whole % 1 == 0).all() and (abs(whole) < EXACT_INTEGERS).all():
            return whole.astype(np.int64)
        return whole

    def _guess(self, clues: Clues, insist: bool) -> str:
        if not len(self.values.texts):
            return "text" if len(self.cells.texts) and not insist else "number"
        kind, note = guess_kind(self.name, self.values, clues, insist=insist)
        if note:
            self.notes.append(note)
        return kind

    def _read(self) -> list[np.ndarray]:
        """The distinct values under each of the two conventions; missing where one does not fit."""
        texts = self.values.texts
        if self.kind == "number":
            with_point = read_numbers(texts, ".")
            with_comma = np.where(self.values.typed, with_point, read_numbers(texts, ","))
            return [with_point, with_comma]
        if self.kind == "date":
            return self._read_dates()
        if self.kind == "duration":
            return [read_durations(texts)] * 2
        if self.kind == "boolean":
            is_true = matches(texts, f"(?i:{TRUE}|yes|[ty1])")
            is_false = matches(texts, f"(?i:{FALSE}|no|[fn0])")
            return [np.where(is_true | is_false, is_true, np.nan)] * 2
        return []

    def _read_dates(self) -> list[np.ndarray]:
        """A bare number may be a date that lost its format, but only if it lies among the other dates."""
        readings = np.array(read_dates(self.values.texts))
        is_serial = self.values.matches(SERIAL)
        others = readings[:, ~is_serial]
        others = others[~np.isnat(others)]
        if is_serial.any() and len(others):
            is_near = (others.min() - SERIAL_MARGIN <= readings) & (readings <= others.max() + SERIAL_MARGIN)
            readings[is_serial & ~is_near] = np.datetime64("NaT")
            is_serial &= is_near[0]
        if is_serial.any() and not self.notes:
            date = readings[0, is_serial][0].astype("datetime64[D]")
            example = self.values.examples(is_serial, 1)
            self.note(f"holds numbers, which were read as a spreadsheet's days: {example} is {date}.")
        return list(readings)

    @property
    def _strays(self) -> np.ndarray:
        return np.isnan(self.readings[0]) & np.isnan(self.readings[1])

    def _stay_text_if_doubtful(self) -> None:
        values = self.values
        strays = self._strays
        units = symbols(subset(values.texts, ~strays)) if self.kind == "number" else []
        n_cells = values.counts.sum()
        allowed = max(STRAY_SHARE * n_cells, 1) if n_cells >= SHORT_COLUMN else 0
        has_few_numbers = self.kind == "number" and np.count_nonzero(~strays) <= FEW_LEVELS
        are_levels = has_few_numbers and self._has_digits(strays)
        if len(units) > 1:
            self.notes.clear()
            self.note(f"was read as text: it mixes {' and '.join(units)}.")
        elif values.counts[strays].sum() > allowed or are_levels:
            self.notes.clear()
            as_missing = Remedy("types", {self.name: "interval"}, "To count those as missing")
            self.note(
                f"was read as text: {values.examples(strays)} cannot be read as {_NOUNS[self.kind]}.",
                as_missing,
            )
        else:
            return
        self.kind = "text"

    def _has_digits(self, which: np.ndarray) -> bool:
        return bool(matches(subset(self.values.texts, which), r".*\d.*").any())

    def _finish_text(self) -> Any:
        placeholders = pa.array(self.rule.get("missing", []), self.cells.texts.type)
        cells = self.cells.without(pc.is_in(self.cells.texts, placeholders).to_numpy(zero_copy_only=False))
        texts = cells.texts
        if "digits" in self.rule:  # a spreadsheet drops a postcode's leading zero
            padded = pc.utf8_lpad(texts, self.rule["digits"], "0")
            texts = pc.if_else(pa.array(matches(texts, r"\d+")), padded, texts)
        return texts.take(pa.array(cells.codes, mask=cells.codes < 0)).to_pandas().array

    def _report_strays(self) -> None:
        values = self.values
        strays = self._strays
        n_strays = values.counts[strays].sum()
        if not n_strays:
            return
        wanted = _NOUNS[self.kind]
        are_a_few_words = n_strays <= FEW_STRAYS and not self._has_digits(strays)
        if values.share(strays) > 0.5 and not are_a_few_words:
            raise self.error(f"should hold {wanted}, but holds {values.examples(strays)}")
        self.note(
            f"holds {wanted}; anything else was counted as missing "
            f"({values.examples(strays)}; {n_strays:,} of {len(values.codes):,} rows)."
        )

    def _report_short_years(self, dates: np.ndarray) -> None:
        is_short = self.values.matches(SHORT_YEAR) & ~self._strays
        if is_short.any():
            date = dates[is_short][0].astype("datetime64[D]")
            self.note(f"has two-digit years: {self.values.examples(is_short, 1)} was read as {date}.")

    def _in_one_unit(self, numbers: np.ndarray) -> np.ndarray:
        saved = self.rule.get("unit") or ""
        found = symbols(subset(self.values.texts, ~self._strays))
        units = sorted({*found, saved} - {""})
        if len(units) > 1:
            raise self.error(f"would mix {' and '.join(units)}; convert it to one unit")
        if units:
            self.rule["unit"] = units[0]
        if found == ["%"] and self.is_saved and not saved:
            self.note("had no % signs when it was learnt; 12% is read as 0.12.")
        is_bare = ~self.values.matches(".*%.*") & ~self.values.typed
        if units == ["%"] and (abs(numbers[is_bare]) > 1).any():
            self.note(f"holds percentages; {self.values.examples(is_bare)}, with no % sign, counted as such.")
            return np.where(is_bare, numbers / 100, numbers)
        return numbers
