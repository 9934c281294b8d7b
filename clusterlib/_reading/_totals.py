"""The rows of a table that are not records: totals, which the numbers must prove, and remarks at its end."""

import math
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from .._notes import InputError, Note, Remedy
from ._grid import HEAD_ROWS, VALUE, Grid, match, numeric_columns
from ._numbers import read_numbers
from ._text import clean, matches, subset

LONGEST_FOOTER = 10  # rows; more than this that look like remarks are what the table is like
LABEL_COLUMNS = 3  # a total's label is sought in so many columns from the left, and so many of text
MOST_FAILURES = 50  # rows in succession that do not add up; after them, their mark is an ordinary value
FEWEST_TERMS = 3  # with fewer, a marked row may be their sum by chance
MANY_TERMS = 10  # a sum of so many needs no mark of its own
NEARLY_ALL = 0.8
SUM_ROUNDING = 0.005  # the most, as a share, by which a sum may differ from that of the rounded terms

_SUM = (
    r"(?:grand |sub-? ?)?(?:totals?|totaal|totale|sum|summe|suma|somme|[合小总][計计]|итого"
    r"|(?:gesamt|zwischen|teil)(?:summe|ergebnis)?|ergebnis)"
)
_MEANS = "average|avg|mean|median|count|overall|mittelwert|durchschnitt|moyenne|promedio"
_TOTAL = f"{_SUM}|{_MEANS}"
_LABEL = f"(?is)(?:.*[^a-z])?({_TOTAL})(?:[^a-z].*)?"
_STATISTIC = r"(?i:min|max|minimum|maximum|median|std|stdev|sd|n)\W*"
_REMARK = (
    r"(?s)[#*(©`-].*|.*:(?: .*)?|.*\w(?:ed|de) (?:by|on|at|from) .*|.*\d (?:rows?|records?)\b.*"
    r"|(?i:source|notes?|page|end|confidential|copyright|exported|generated|printed)(?: [^\p{Lu}].*)?"
)
_NAME = r"\p{Lu}\S*(?:(?: \pL{1,3})* [\p{Lu}&]\S*)*"  # Ann Lee, or Society of the Friends


class _Total(NamedTuple):
    row: int
    closes: bool  # it sums up the last group of rows, or several groups that have their own totals
    n_rows: int  # that it stands for
    n_terms: int  # that its longest sum has; 0 for a row of means


def records_only(body: Grid, notes: list[Note], *, has_footer: bool, drop_if_unsure: bool | None) -> Grid:
    """The rows without totals and, if the table may have a footer, without the remarks at its end.

    A last row that may be either is refused, unless `drop_if_unsure` settles it.
    """
    rows = _Rows(body)
    is_dropped = rows.totals()
    end = len(body)
    while has_footer and end > max(len(body) - LONGEST_FOOTER, 1):
        is_footer = is_dropped[end - 1] or rows.is_footer(end - 1, is_dropped)
        if is_footer is None and drop_if_unsure is None:
            text = f"line {body.line(end - 1)} ({body.quote(end - 1)}) may be a row, or a total or remark."
            leave_out = Remedy("footer_rows", len(body) - end + 1, "To leave it out")
            raise InputError(text, remedies=(leave_out, Remedy("footer_rows", 0, "To keep every row")))
        if not (drop_if_unsure if is_footer is None else is_footer):
            break
        end -= 1
    if len(body) - end < LONGEST_FOOTER:
        is_dropped[end:] = True

    if is_dropped.any():
        first = body.line(is_dropped.argmax())
        text = (
            f"Totals, remarks or stray cells were left out ({is_dropped.sum():,} rows, first line {first})."
        )
        notes.append(Note(text, remedies=(Remedy("footer_rows", 0, "To keep them as rows"),)))
    if (is_kept := rows.is_sum & ~is_dropped).any():
        line = body.line(is_kept.argmax())
        notes.append(Note(f"Line {line} is labelled as a total but does not add up, so it was kept."))
    return body[~is_dropped] if is_dropped.any() else body


class _Rows:
    """A table's rows, with the marks that a total may bear: a label, or a gap in a column that is filled."""

    def __init__(self, body: Grid) -> None:
        self.body = body
        self.is_numeric = numeric_columns(body[:HEAD_ROWS].texts())
        is_usually_filled = body.filled[:HEAD_ROWS].mean(axis=0) > 0.5
        self.has_gap: np.ndarray = ~np.asarray(body.filled[:, is_usually_filled].all(axis=1))
        self.is_sparse = 2 * body.filled.sum(axis=1) <= is_usually_filled.sum()
        self.last_full = len(body) - 1 - int(np.argmin(self.is_sparse[::-1]))
        # A column under both decimal marks. Reading is slow, and one column refutes most rows.
        self.numbers = cache(lambda position: read_numbers(clean(body.column(position))))

        self.words = np.full(len(body), "", object)  # "total", for a row with the label "North Total"
        self.is_sum = np.zeros(len(body), bool)  # its label is "Total" or the like, and nothing else
        is_used = body.filled.any(axis=0)
        from_left = np.flatnonzero(is_used)[:LABEL_COLUMNS]
        for position in np.union1d(from_left, np.flatnonzero(is_used & ~self.is_numeric)[:LABEL_COLUMNS]):
            texts = body.column(position)
            if (is_label := matches(texts, _LABEL)).any():
                labels = pc.utf8_lower(subset(texts, is_label))
                self.words[is_label] = pc.replace_substring_regex(labels, f"^{_LABEL}$", r"\1").to_pylist()
                self.is_sum[is_label] |= matches(labels, rf" *{_SUM}\W*")

    def totals(self) -> np.ndarray:
        """Which rows are the sums, or the means, of rows above them or below them."""
        is_total = np.zeros(len(self.body), bool)
        is_total[self._totals_in(np.arange(len(self.body)))] = True
        if above_their_rows := self._totals_in(np.flatnonzero(~is_total)[::-1]):
            is_total[above_their_rows] = True
            is_total[self._totals_in(np.flatnonzero(~is_total))] = True  # as at the foot of a pivot table
        return is_total

    def is_footer(self, row: int, is_total: np.ndarray) -> bool | None:
        """Whether the last row is a remark; None if it may be that, or a total that does not add up."""
        columns = np.flatnonzero(self.body.filled[row])
        first = self.body[row : row + 1].texts(columns[:1])[0]
        above = self.body[: min(row, HEAD_ROWS)].texts(columns[:1])

        def is_unlike_the_rest(pattern: str) -> bool:
            return bool(match(first, pattern)[0] and match(above, pattern).mean() < 0.5)

        since_full = slice(min(self.last_full, row), row + 1)
        follows_total = is_total[since_full].any() or is_total[max(row - LONGEST_FOOTER, 0) : row].any()
        if follows_total and is_unlike_the_rest(_STATISTIC):
            return True
        is_label = match(first, rf"(?i)(?:{_TOTAL})\W*")[0]
        if is_label and first[0] not in self.body.column(columns[0])[:row].to_pylist():
            return None if self.has_gap[row] or self._exceeds_the_rest(row) else False
        if not self.is_sparse[row]:
            return False
        is_set_off = self.body.after_blank[since_full][1:].any() and self.body.after_blank[1:].mean() < 0.5
        is_like_the_names = match(first, _NAME)[0] and not is_unlike_the_rest(_NAME)
        if is_unlike_the_rest(_REMARK) or is_total[since_full].any():
            return True
        if is_set_off:
            return None if is_like_the_names else True
        if len(columns) > 1 or match(first, f"{VALUE}|{_NAME}")[0]:
            return False
        most_words = max(len(text.split()) for text in above.ravel())
        return None if len(first[0].split()) > most_words + 1 else False

    def _totals_in(self, order: np.ndarray) -> list[int]:
        """The rows that sum up those before them, in this order."""
        is_candidate = (self.words != "") | self.has_gap
        found = self._adding_up(order, is_candidate)
        confirmed = self._confirmed(found)
        if confirmed != found:  # a row that added up by chance is a term of the totals after it
            is_candidate[[total.row for total in set(found) - set(confirmed)]] = False
            confirmed = self._confirmed(self._adding_up(order, is_candidate))
        return [total.row for total in confirmed]

    def _adding_up(self, order: np.ndarray, is_candidate: np.ndarray) -> list[_Total]:
        last_full = len(order) - 1 - int(np.argmin(self.is_sparse[order][::-1]))
        is_term = ~self.is_sum[order]
        totals = []
        starts = [0]  # for each depth of subtotals, the place after its latest one
        failures: Counter[tuple[str, bool]] = Counter()
        places = np.flatnonzero(is_candidate[order] | (np.arange(len(order)) == last_full))
        marks = zip(self.words[order[places]], self.has_gap[order[places]].tolist(), strict=True)
        for place, mark in zip(places.tolist(), marks, strict=True):
            failures[mark] += 1
            if failures[mark] > MOST_FAILURES and not last_full <= place < last_full + LONGEST_FOOTER:
                continue
            row = order[place]
            # A clear sum outweighs cells that may be ratios: all of a well-marked row's, or one beside a gap.
            is_well_marked = self.words[row] or (self.has_gap[row] and place >= last_full)
            for depth, start in enumerate(starts):
                others = order[start:place][is_term[start:place]]
                if (n_terms := self._terms(row, others, is_well_marked)) is not None:
                    closes = starts[0] == place if depth else place >= last_full
                    totals.append(_Total(row, closes, len(others), n_terms))
                    is_term[place] = False
                    starts = [place + 1] * (depth + 1) + (starts[depth + 1 :] or [0])
                    failures[mark] = 0
                    break
        return totals

    def _terms(self, row: int, others: np.ndarray, is_well_marked: bool) -> int | None:
        """How many numbers of the other rows this row sums up; None if it is no summary of them."""
        if not len(others):
            return None
        fits = []
        n_terms = 0
        for position in np.flatnonzero(self.is_numeric & self.body.filled[row]):
            readings = [(own[row], own[others]) for own in self.numbers(position) if not np.isnan(own[row])]
            readings = [(value, terms[~np.isnan(terms)]) for value, terms in readings]
            sums = [int(np.count_nonzero(terms)) for value, terms in readings if _is_sum(value, terms)]
            n_terms = max([n_terms, *sums])
            if readings:
                fits.append(bool(sums) or any(_is_mean_or_count(*pair) for pair in readings))
            if fits.count(False) > self.has_gap[row] and not is_well_marked:
                return None
        is_summary = (fits and all(fits)) or n_terms >= FEWEST_TERMS
        return n_terms if is_summary and (self.words[row] or n_terms) else None

    def _confirmed(self, totals: list[_Total]) -> list[_Total]:
        """Those that are no coincidence. A label or a gap is a mark only if nearly all rows with it add up,
        unlike those with the rating Average. Without a plain mark, totals must reach the end of the table.
        """
        if not totals:
            return []
        rows = [total.row for total in totals]
        gaps = np.array([*map(bytes, np.packbits(self.body.filled, axis=1))], object)
        by_gap = _nearly_all_among(gaps, rows)
        is_marked = by_gap | _nearly_all_among(self.words, rows)
        totals = [total for total in totals if is_marked[total.row] or total.n_terms >= MANY_TERMS]
        reaches_end = any(total.closes for total in totals)
        # A row that equals its neighbour is as likely a copy, so most must stand for several.
        are_sums = 2 * sum(total.n_terms >= FEWEST_TERMS for total in totals) >= len(totals)
        are_means = 2 * sum(total.n_rows >= FEWEST_TERMS for total in totals) > len(totals)

        def is_confirmed(total: _Total) -> bool:
            word = self.words[total.row]
            if word and (self.is_sum[total.row] or by_gap[total.row]):  # unlike Total Fitness Ltd
                return reaches_end or total.n_terms > 1
            if word and total.n_terms >= MANY_TERMS:
                return True
            return reaches_end and (are_sums or (are_means and word in _MEANS.split("|")))

        return list(filter(is_confirmed, totals))

    def _exceeds_the_rest(self, row: int) -> bool:
        columns = (self.numbers(position) for position in np.flatnonzero(self.is_numeric))
        return any((both[:, row] > np.fmax.reduce(both[:, :row], axis=1)).any() for both in columns)


def _nearly_all_among(marks: np.ndarray, rows: list[int]) -> np.ndarray:
    """For each row, whether nearly all the rows with its mark are among these."""
    _, codes = np.unique(marks, return_inverse=True)
    return (np.bincount(codes[rows], minlength=codes.max() + 1) >= NEARLY_ALL * np.bincount(codes))[codes]


def _last_place(value: float) -> float:
    """The unit of the last digit that is shown: 0.01 for 12.75."""
    return 10.0 ** -len(np.format_float_positional(value, precision=6).partition(".")[2])


def _is_sum(value: float, terms: np.ndarray) -> bool:
    rounding = min(_last_place(value) * math.sqrt(len(terms)), SUM_ROUNDING * abs(value))
    return math.isclose(terms.sum(), value, abs_tol=rounding)


def _is_mean_or_count(value: float, terms: np.ndarray) -> bool:
    return bool(
        len(terms) and (abs(terms.mean() - value) <= 0.501 * _last_place(value) or value == len(terms))
    )
