"""One column of text: which kind of values it holds, and what they are under each convention."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ._dates import SERIAL, SHORT_YEAR, read_dates
from ._numbers import are_numbers, read_numbers, units
from ._text import PLACEHOLDER, Distinct, matches

Rule = dict[str, Any]
# For each kind, the option that says how it is written, and that option's two values.
CONVENTIONS: dict[str, tuple[str, tuple[Any, Any]]] = {
    "number": ("decimal", (".", ",")),
    "date": ("dayfirst", (True, False)),
}
_TRUE, _FALSE = "true|wahr|vrai|verdadero", "false|falsch|faux|falso"
_CODE_NAME = r"(?i)(zip|post_?code|postal|plz|postleitzahl|phone|telefon|fax)[ _-]?(code|number|no|nr)?\.?$"
_COMPACT = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_SAMPLE = 500


class TextColumn:
    """A column read as `rule["kind"]`, or as what it looks like if the rule is empty."""

    def __init__(self, name: Hashable, column: pd.Series, rule: Rule, *, numeric: bool = False) -> None:
        self.name, self.rule, self.is_saved = name, dict(rule), bool(rule)
        self.notes: list[str] = []
        self.cells = Distinct.of(column)
        self.values = self.cells.without(PLACEHOLDER)
        self.kind = rule.get("kind") or self._guess_kind(numeric)
        self.readings = self._read()
        if not rule and not numeric and self.kind in CONVENTIONS and (reason := self._reason_to_stay_text()):
            self.rule["why"] = f"Column {name!r} was read as text: {reason}."
            self.notes.append(self.rule["why"])
            self.kind = "text"
        self.rule["kind"] = self.kind

    def _guess_kind(self, numeric: bool) -> str:
        texts, counts = self.values.texts, self.values.counts
        if not len(texts):
            return "text" if len(self.cells.texts) and not numeric else "number"
        if matches(texts, f"(?i:{_TRUE}|{_FALSE})").all():
            return "boolean"
        if not numeric and self._holds_codes():
            return "text"
        named = re.search(r"(?i:(\b|_)date|datum)$|Date$|(?i:^date[ _]of)", str(self.name))
        if (named or len(texts) > 31) and matches(texts, f"{_COMPACT}|{SERIAL}" if named else _COMPACT).all():
            return "date"
        sample = np.argsort(-counts, kind="stable")[:: len(texts) // _SAMPLE + 1]
        texts, counts = texts.take(sample), counts[sample]
        numbers = are_numbers(texts)
        if 2 * counts[numbers].sum() > counts.sum():
            return "number"
        dates = ~np.isnat(read_dates(texts)).all(axis=0)
        if 2 * counts[dates].sum() > counts.sum():
            return "date"
        return "number" if numeric else "text"

    def _holds_codes(self) -> bool:
        """Digits that a number would spoil: leading zeros, long ids, postcodes and phone numbers."""
        texts = self.values.texts
        spoilt = matches(texts, r"0\d+|\d{16,}").any() and not matches(texts, r".*\d[.,]\d+").any()
        named = re.search(_CODE_NAME, str(self.name)) and matches(texts, r"[-+\d ]{4,}").mean() > 0.5
        return bool(spoilt or named or matches(texts, r"\+\d{8,}").all())

    def _read(self) -> list[np.ndarray]:
        """The distinct values under each of the two conventions; missing where one does not fit."""
        texts = self.values.texts
        if self.kind == "number":
            point = read_numbers(texts, ".")
            return [point, np.where(self.values.typed, point, read_numbers(texts, ","))]
        if self.kind == "date":
            return read_dates(texts)
        if self.kind == "boolean":
            yes, no = matches(texts, f"(?i:{_TRUE}|yes|[ty1])"), matches(texts, f"(?i:{_FALSE}|no|[fn0])")
            return [np.where(yes | no, yes, np.nan)] * 2
        return []

    @property
    def _strays(self) -> np.ndarray:
        return np.isnan(self.readings[0]) & np.isnan(self.readings[1])

    def _reason_to_stay_text(self) -> str:
        values, strays = self.values, self._strays
        if self.kind == "number" and len(found := units(values.texts.filter(~strays))) > 1:
            return f"it mixes {' and '.join(found)}"
        few = values.counts[strays].sum() <= max(0.1 * values.counts.sum(), values.counts.sum() >= 4)
        # In 1, 2, 3, 4+ the last is a level, not a slip.
        levels = (~strays).sum() <= 10 and matches(values.texts.filter(strays), r".*\d.*").any()
        if few and not (levels and self.kind == "number"):
            return ""
        return (
            f"beside {self.kind}s it holds {values.examples(strays)}. "
            f"To count those as missing, use types={{{self.name!r}: 'interval'}}"
        )

    def proven(self) -> list[Any]:
        """The conventions that some value needs: 12,5 needs a decimal comma, and 31/01 the day first."""
        first, second = (np.isnan(reading) for reading in self.readings)
        needed = (second & ~first).any(), (first & ~second).any()
        return [choice for choice, need in zip(CONVENTIONS[self.kind][1], needed, strict=True) if need]

    def ambiguous(self) -> np.ndarray:
        first, second = self.readings
        return (first < second) | (first > second)

    def customary(self) -> Any:
        """The convention that goes with the spelling of the ambiguous values, if one does."""
        texts = self.values.texts.filter(self.ambiguous())
        pattern, choice = (r".*[$£¥₹].*,.*", ".") if self.kind == "number" else (r"\d+\..*", True)
        return choice if len(texts) and matches(texts, pattern).all() else None

    def finish(self, convention: Any = None) -> Any:
        """The whole column as an array. A value that only one convention can read is read by that one."""
        if self.kind == "text":
            return self._finish_text()
        first, second = self.readings
        if self.kind in CONVENTIONS and convention == CONVENTIONS[self.kind][1][1]:
            first, second = second, first
        values = np.where(np.isnan(first), second, first)
        self._report_strays()
        if self.kind == "number":
            values = self._in_one_unit(values)
        if self.kind == "date" and (short := matches(self.values.texts, SHORT_YEAR) & ~self._strays).any():
            self.notes.append(
                f"Column {self.name!r} has two-digit years: {self.values.examples(short, 1)} was read as "
                f"{values[short][0].astype('datetime64[D]')}."
            )
        whole = pd.api.extensions.take(values, self.values.codes, allow_fill=True)
        if self.kind == "boolean":
            return pd.array(whole, "boolean") if np.isnan(whole).any() else whole.astype(bool)
        if self.kind == "number" and (whole % 1 == 0).all() and (abs(whole) < 2**53).all():
            return whole.astype(np.int64)
        return whole

    def _finish_text(self) -> Any:
        cells = self.cells.without("|".join(map(re.escape, self.rule.get("missing", []))))
        texts = cells.texts
        if width := self.rule.get("digits"):  # a spreadsheet drops a postcode's leading zero
            texts = pc.if_else(matches(texts, r"\d+"), pc.utf8_lpad(texts, width, "0"), texts)
        return texts.take(pa.array(cells.codes, mask=cells.codes < 0)).to_pandas().array

    def learn_text_rule(self, placeholders: set[str]) -> None:
        """NA is missing here if it is among the table's numbers too, unless it stands beside EU or DE."""
        texts = self.values.texts
        if matches(texts, "[A-Z]{2,4}").any():
            placeholders = placeholders - {"NA"}
        if placeholders:
            self.rule["missing"] = sorted(placeholders)
        if matches(texts, r"0\d+").any() and matches(texts, rf"\d{{{len(texts[0].as_py())}}}").all():
            self.rule["digits"] = len(texts[0].as_py())

    def placeholders(self) -> list[str]:
        return self.cells.texts.filter(matches(self.cells.texts, PLACEHOLDER)).to_pylist()

    def _report_strays(self) -> None:
        values, strays = self.values, self._strays
        if not (count := values.counts[strays].sum()):
            return
        wanted = "true or false" if self.kind == "boolean" else f"{self.kind}s"
        a_few_words = count <= 3 and not matches(values.texts.filter(strays), r".*\d.*").any()
        if 2 * count > values.counts.sum() and not a_few_words:
            raise ValueError(
                f"column {self.name!r} should hold {wanted}, but holds {values.examples(strays)}"
            )
        self.notes.append(
            f"Column {self.name!r} holds {wanted}; anything else was counted as missing "
            f"({values.examples(strays)}; {count:,} of {len(values.codes):,} rows)."
        )

    def _in_one_unit(self, values: np.ndarray) -> np.ndarray:
        texts, before = self.values.texts, self.rule.get("unit")
        found = units(texts.filter(~self._strays))
        if len(mixed := sorted({*found, before or ""} - {""})) > 1:
            raise ValueError(f"column {self.name!r} would mix {' and '.join(mixed)}; convert it to one unit")
        if found == ["%"] and self.is_saved and not before:
            self.notes.append(f"Column {self.name!r} had no % signs when it was learnt; 12% is read as 0.12.")
        if mixed == ["%"]:
            bare = ~matches(texts, ".*%.*") & ~self.values.typed
            if (abs(values[bare]) > 1).any():
                self.notes.append(
                    f"Column {self.name!r} holds percentages; {self.values.examples(bare)}, "
                    "with no % sign, counted as such too."
                )
                values = np.where(bare, values / 100, values)
        if mixed:
            self.rule["unit"] = mixed[0]
        return values
