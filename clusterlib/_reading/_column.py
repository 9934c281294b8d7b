"""One column of text, read as values by its rule."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._notes import InputError, Note, Remedy
from .._table.names import names_birth
from . import _conventions as conventions
from ._dates import LAST_YEAR, SERIAL, SHORT_DATE, SHORT_TIME, SHORT_YEAR, read_dates, read_durations, zones
from ._kinds import FALSE, SHORT_COLUMN, TRUE, Clues, guess_kind
from ._missing import are_codes, without_codes
from ._numbers import are_bounds, multipliers, read_numbers, symbols, without_words
from ._text import PLACEHOLDER, Distinct, either, matches, subset

Rule = dict[str, Any]

STRAY_SHARE = 0.1  # of the cells, that may be words in a column of numbers or dates
FEW_LEVELS = 10  # with no more numbers than this, a value such as 4+ is one more level
FEW_STRAYS = 3  # cells; so few words do not show that a whole column is of another kind
SERIAL_MARGIN = np.timedelta64(366, "D")  # a count of days further than this from the other dates is none
EXACT_INTEGERS = 2**53  # below this, a float holds every whole number

_NOUNS = {"number": "numbers", "date": "dates", "duration": "times", "boolean": "true or false"}
# For each kind, the option that says how it is written, and its values in the order of a column's readings.
_OPTIONS: dict[str, tuple[str, tuple[Any, Any]]] = {
    "number": ("decimal", (".", ",")),
    "date": ("dayfirst", (True, False)),
}
# Spellings that go with the first reading: $1,234 is in thousands, and 01.02.2024 has the day first.
_CUSTOMS = {"number": r".*[$£¥₹].*,.*", "date": r"\d+\..*"}


class TextColumn:
    """A column read as `rule["kind"]`, or as what it looks like if the rule has no kind.

    Its distinct values are read in both ways, `settle` chooses one, and `finish` gives the whole column.
    """

    def __init__(self, name: Hashable, column: pd.Series, rule: Rule, clues: Clues, *, insist: bool) -> None:
        self.name = name
        self.clues = clues
        self.given = conventions.parse_format(name, clues.formats.get(name, ""))
        self.rule = rule | self.given
        self.is_saved = "kind" in rule
        self.notes: list[Note] = []
        self.refusal: InputError | None = None  # which waits, since the column may yet stay text
        cells = Distinct.of(column)
        self.cells = cells.without(are_codes(cells.texts, rule.get("codes", [])))
        self.values = self.cells.without(self.cells.matches(PLACEHOLDER))
        self.digits = self.values.texts  # of numbers, without words such as the M of 1.2M

        self.kind = rule.get("kind") or self._guess(insist)
        self.readings = self._read()
        if not self.is_saved and not insist and self.kind not in ("text", "boolean"):
            self._stay_text_if_doubtful()
        self.rule["kind"] = self.kind
        self.option, self.choices = _OPTIONS.get(self.kind, ("", (None, None)))
        self.saved = rule.get(self.option)
        self.shown = (self._proven() or self._customary()) if self.option else []

    def settle(self, others: set[Any], switched: set[Any]) -> None:
        """Put the decimal mark or the date order in the rule, or refuse where it matters and nothing tells.

        `others` are those that the table's columns show, and `switched` those that differ from a saved rule.
        """
        if self.refusal and self.kind != "text":
            raise self.refusal
        if not self.option:
            return
        proven = self._proven()
        given = self.given.get(self.option, getattr(self.clues, self.option))
        if given is not None:
            candidates = self._as_given(given, proven)
        elif self.clues.is_own_output and len(proven) != 1:
            candidates = [self.choices[0] if self.saved is None else self.saved]
        else:
            # Where a model's other columns are now written in another way, the whole file was saved anew.
            candidates = self.shown or (list(switched) if self.is_saved else []) or self._by_default(others)
        if len(candidates) != 1 and self._ambiguous.any():
            raise self._ambiguity()
        if len(proven) > 1 and not self.clues.is_own_output:
            examples = [self.values.examples(needs, 1)[0] for needs in self._needs()]
            self.notes.append(self._note("is written in two ways; each cell was read in its own.", examples))
        self.rule[self.option] = candidates[0] if len(candidates) == 1 else None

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

    def finish(self) -> Any:
        """The whole column as an array. A value that only one reading fits is read by that one."""
        if self.kind == "text":
            return self._finish_text()
        uses_second = bool(self.option) and self.rule[self.option] == self.choices[1]
        values = either(self.readings, prefer_second=uses_second)
        self._report_strays()
        if self.kind == "number":
            values = self._in_one_unit(values)
        if self.kind == "duration" and len(found := zones(self.values.texts)) > 1:
            self.notes.append(self._note(f"mixes {' and '.join(found)}; each was read on its own clock."))
        values = without_codes(values, self.rule.get("codes", []), self.rule.get("decimal"))

        whole = pd.api.extensions.take(values, self.values.codes, allow_fill=True)
        if self.kind == "boolean":
            return pd.array(whole, "boolean") if np.isnan(whole).any() else whole.astype(bool)
        if self.kind == "number" and (whole % 1 == 0).all() and (abs(whole) < EXACT_INTEGERS).all():
            return whole.astype(np.int64)
        return whole

    def _guess(self, insist: bool) -> str:
        if not len(self.values.texts):
            return "text" if len(self.cells.texts) and not insist else "number"
        kind, note = guess_kind(self.name, self.values, self.clues, insist=insist)
        if note:
            self.notes.append(note)
        return kind

    def _read(self) -> list[np.ndarray]:
        """The distinct values under each decimal mark or date order; missing where one does not fit."""
        texts = self.values.texts
        if self.kind == "number":
            return self._read_numbers()
        if self.kind == "date":
            return self._read_dates()
        if self.kind == "duration":
            if self._must_settle("minutesfirst", is_short := self.values.matches(SHORT_TIME)):
                found = conventions.is_minutes_first(self.values)
                self._adopt("minutesfirst", found, is_short, "minutes or hours", "mm:ss", "hh:mm")
            return [read_durations(texts, minutesfirst=bool(self.rule.get("minutesfirst")))] * 2
        if self.kind == "boolean":
            is_true = matches(texts, f"(?i:{TRUE}|yes|[ty1])")
            is_false = matches(texts, f"(?i:{FALSE}|no|[fn0])")
            return [np.where(is_true | is_false, is_true, np.nan)] * 2
        return []

    def _must_settle(self, key: str, which: np.ndarray) -> bool:
        """Whether these cells read two ways, and neither a format nor the saved rule says which."""
        return bool(which.any()) and "version" in self.rule and self.rule.get(key) is None

    def _adopt(self, key: str, found: Any, which: np.ndarray, doubt: str, *formats: str) -> None:
        """Put what the column shows in its rule. If nothing, one of these formats must settle it."""
        if found is not None:
            self.rule[key] = found
        elif self.refusal is None:
            earlier = self.clues.formats.get(self.name, "")
            each = ({**self.clues.formats, self.name: f"{earlier} {word}".strip()} for word in formats)
            remedies = [Remedy("formats", value, self._purpose) for value in each]
            if key == "multipliers":
                remedies.append(Remedy("types", {self.name: "nominal"}, "To keep it as text"))
            self.refusal = self._error(f"holds {self._quote(which, 1)}, which may be {doubt}.", *remedies)

    def _read_numbers(self) -> list[np.ndarray]:
        values = self.values
        readings = read_numbers(values.texts)
        is_worded = np.isnan(readings).all(axis=0)
        if is_worded.any() and ("version" in self.rule or "multipliers" in self.given):
            factors = multipliers(values.texts)
            if self._must_settle("multipliers", factors > 1):
                found = True if self.is_saved else conventions.has_multipliers(values)
                self._adopt("multipliers", found, factors > 1, "an amount or a code", "1.2M")
            if self.rule.get("multipliers") is False:
                factors[factors > 1] = np.nan
            self.digits = without_words(values.texts)
            numbers = read_numbers(subset(self.digits, is_worded)) * factors[is_worded]
            readings[:, is_worded] = np.char.mod("%.15g", numbers).astype(float)  # so that 1.1k is just 1100
            is_bound = are_bounds(values.texts) & ~np.isnan(readings).all(axis=0)
            if is_bound.any():
                text = "holds bounds or estimates, and each was read as the number in it."
                self.notes.append(self._note(text, values.examples(is_bound)))
        return [readings[0], np.where(values.typed, *readings)]

    def _read_dates(self) -> list[np.ndarray]:
        values = self.values
        is_short = values.matches(SHORT_DATE)
        if is_short.any() and "version" in self.rule and "yearfirst" not in self.given:
            found = conventions.is_year_first(values, self.rule.get("yearfirst"))
            if found is None and self.clues.dayfirst is not None:
                found = False
            self._adopt("yearfirst", found, is_short, "a year first or last", "ymd", "dmy", "mdy")
        yearfirst = self.rule.get("yearfirst", False)
        readings = np.array(read_dates(values.texts, yearfirst=yearfirst))

        is_short = (is_short | values.matches(SHORT_YEAR)) & ~np.isnat(readings).all(axis=0)
        if self._must_settle("last_year", is_short):
            self._learn_century(np.fmin(*readings[:, is_short]), is_short)
        if is_short.any():
            last_year = self.rule.get("last_year", LAST_YEAR)
            readings = np.array(read_dates(values.texts, yearfirst=yearfirst, last_year=last_year))
            order = " first" if yearfirst else ""
            text = f"has two-digit years{order}, which were read as {last_year - 99} to {last_year}."
            self.notes.append(self._note(text, values.examples(is_short, 1)))
        return self._with_serials(readings)

    def _learn_century(self, dates: np.ndarray, is_short: np.ndarray) -> None:
        years = np.unique((dates.astype("datetime64[Y]").astype(int) + 1970) % 100)
        last_year = conventions.last_year(years, are_births=names_birth(self.name))
        if last_year is not None:  # centred on the column, to leave room on both sides for later files
            in_full = last_year - (last_year - years) % 100
            last_year = int(in_full.min() + in_full.max() + 99) // 2
        now = conventions.this_year()
        centuries = (f"{end - 99}-{end}" for end in (now, now + conventions.YEARS_AHEAD))
        self._adopt("last_year", last_year, is_short, "in this century or the last", *centuries)

    def _with_serials(self, readings: np.ndarray) -> list[np.ndarray]:
        """A bare number may be a date that lost its format, but only if it lies among the other dates."""
        is_serial = self.values.matches(SERIAL)
        others = readings[:, ~is_serial]
        others = others[~np.isnat(others)]
        if is_serial.any() and len(others):
            is_near = (others.min() - SERIAL_MARGIN <= readings) & (readings <= others.max() + SERIAL_MARGIN)
            readings[is_serial & ~is_near] = np.datetime64("NaT")
            is_serial &= is_near[0]
        if is_serial.any() and not self.notes:
            text = "holds numbers, which were read as a spreadsheet's days."
            self.notes.append(self._note(text, self.values.examples(is_serial, 1)))
        return list(readings)

    @property
    def _strays(self) -> np.ndarray:
        return np.isnan(self.readings[0]) & np.isnan(self.readings[1])

    @property
    def _ambiguous(self) -> np.ndarray:
        first, second = self.readings
        return (first < second) | (first > second)

    def _needs(self) -> tuple[np.ndarray, np.ndarray]:
        """The values that only the first reading fits, and only the second."""
        first, second = (~np.isnan(reading) for reading in self.readings)
        return first & ~second, second & ~first

    def _proven(self) -> list[Any]:
        """The choices that some value needs: 12,5 needs a decimal comma, and 31/01 the day first."""
        return [choice for choice, needs in zip(self.choices, self._needs(), strict=True) if needs.any()]

    def _customary(self) -> list[Any]:
        texts = subset(self.values.texts, self._ambiguous)
        is_customary = len(texts) and matches(texts, _CUSTOMS[self.kind]).all()
        return [self.choices[0]] if is_customary and not self.rule.get("firm") else []

    def _as_given(self, given: Any, proven: list[Any]) -> list[Any]:
        if proven and given not in proven:
            if not self._ambiguous.any():
                return proven
            contrary = self._quote(self._needs()[self.choices.index(proven[0])], 1)
            own = {"number": ("1,234.5", "1.234,5"), "date": ("dmy", "mdy")}[self.kind]
            formats = {**self.clues.formats, self.name: own[self.choices.index(proven[0])]}
            remedies = Remedy(self.option, proven[0], "To read it"), Remedy("formats", formats, "To read it")
            raise self._error(f"holds {contrary}, which does not fit.", *remedies)
        if self.shown and given not in self.shown:
            self.rule["firm"] = True  # the option overruled the custom, and will next time
        return [given]

    def _by_default(self, others: set[Any]) -> list[Any]:
        separator = self.clues.separator
        if self.saved is not None:
            # Semicolons where there were commas, or the reverse, mean that another locale saved this file.
            has_moved = {separator, self.rule.get("file", {}).get("separator")} == {",", ";"}
            suits_separator = self.saved == ("," if separator == ";" else ".")
            return [] if self.kind == "number" and has_moved and not suits_separator else [self.saved]
        if self.kind == "date":
            return []
        ambiguous = subset(self.digits, self._ambiguous)
        mark = conventions.decimal_mark(self.values, ambiguous, separator, others)
        return [] if mark is None else [mark]

    def _ambiguity(self) -> InputError:
        values = [reading[self._ambiguous][0] for reading in self.readings]
        if self.kind == "number":
            one, other = (f"{value:.12g}" for value in values)
        else:
            one, other = (pd.Timestamp(value).strftime("%d %B").lstrip("0") for value in values)
        mixed = "is written in two ways, and " if len(self._proven()) > 1 else ""
        return self._error(
            f"{mixed}holds {self._quote(self._ambiguous, 1)}, which may be {one} or {other}.",
            *(Remedy(self.option, choice, self._purpose) for choice in self.choices),
        )

    def _stay_text_if_doubtful(self) -> None:
        values = self.values
        strays = self._strays
        units = symbols(subset(self.digits, ~strays)) if self.kind == "number" else []
        n_cells = values.counts.sum()
        allowed = max(STRAY_SHARE * n_cells, 1) if n_cells >= SHORT_COLUMN else 0
        if len(units) > 1:
            self.notes = [self._note(f"was read as text: it mixes {' and '.join(units)}.")]
        elif strays.all() and self.kind == "number":  # such as 5m and 10m
            self.notes = []
        elif values.counts[strays].sum() > allowed:
            as_missing = Remedy("types", {self.name: "interval"}, "To count those as missing")
            text = f"was read as text: some cells cannot be read as {_NOUNS[self.kind]}."
            self.notes = [self._note(text, values.examples(strays), as_missing)]
        elif self.kind == "number" and (are_levels := self._named_levels()).any():
            text = "was read as text: it has few numbers, and levels that are none."
            self.notes = [
                self._note(text, values.examples(are_levels), Remedy("types", {self.name: "interval"}))
            ]
        else:
            return
        self.kind = "text"

    def _named_levels(self) -> np.ndarray:
        """Such as 4+ or 5-9, where a few small counts repeat."""
        values = self.values
        is_named = self._strays & values.matches(r".*\d.*")
        if values.counts.max() > 1 and matches(self.digits, r"\d|10|\D*").all():
            is_named |= are_bounds(values.texts)
        return is_named & (np.count_nonzero(~is_named & ~self._strays) <= FEW_LEVELS)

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
        are_a_few_words = n_strays <= FEW_STRAYS and not (strays & values.matches(r".*\d.*")).any()
        if values.share(strays) > 0.5 and not are_a_few_words:
            raise self._error(f"should hold {wanted}, but holds {self._quote(strays)}")
        rows = f"{n_strays:,} of {len(values.codes):,} rows"
        text = f"holds {wanted}; anything else was counted as missing ({rows})."
        self.notes.append(self._note(text, values.examples(strays)))

    def _in_one_unit(self, numbers: np.ndarray) -> np.ndarray:
        saved = self.rule.get("unit") or ""
        found = symbols(subset(self.digits, ~self._strays))
        units = sorted({*found, saved} - {""})
        if len(units) > 1:
            raise self._error(f"would mix {' and '.join(units)}; convert it to one unit")
        if units:
            self.rule["unit"] = units[0]
        if found == ["%"] and self.is_saved and not saved:
            self.notes.append(self._note("had no % signs when it was learnt; 12% is read as 0.12."))
        is_bare = ~self.values.matches(".*%.*") & ~self.values.typed
        if units == ["%"] and (abs(numbers[is_bare]) > 1).any():
            text = "holds percentages; cells with no % sign were counted as such."
            self.notes.append(self._note(text, self.values.examples(is_bare)))
            return np.where(is_bare, numbers / 100, numbers)
        return numbers

    @property
    def _purpose(self) -> str:
        return "To settle it" if self.clues.has_options else "To settle it first with read_table(table, ...)"

    def _quote(self, which: np.ndarray, most: int = 3) -> str:
        return ", ".join(map(repr, self.values.examples(which, most)))

    def _note(self, text: str, examples: Any = (), *remedies: Remedy) -> Note:
        return Note(f"Column {self.name!r} {text}", self.name, remedies, tuple(examples))

    def _error(self, text: str, *remedies: Remedy) -> InputError:
        return InputError(f"column {self.name!r} {text}", self.name, remedies)
