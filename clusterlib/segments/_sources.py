"""Step 5: columns that are functions of each other are one source of evidence.

Any two such columns go together perfectly, whether or not the rows fall into groups. So the search looks at
sources, and not at columns:

- yes/no columns that exclude each other, as dummies do, are joined into the category that they spell out;
- a column that follows from another, or is a sum or a ratio of others, is marked as restating them;
- so is a yes/no column that says "any of these" of others;
- a level that holds just the rows of another column's level or blanks, as "no internet" does, is a blank.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from ._cost_model import CostModel
from ._encode import Coded, Table
from ._sample import Sample

FEWEST_EXPECTED = 10  # exceptions that chance would bring; with fewer, their absence shows nothing
EXCEPTIONS = 0.05  # as a share of those: a copy may be mistyped in one row of a hundred
BLURRED = 0.2  # the same, in a column of more values than there could be groups: a week may span two months
MOST_GROUPS = 10
MOST_DUMMIES = 250
FEW_NUMBERS = 12  # values; a number with more determines any column, if only its values seldom repeat
MOST_PAIRED = 30  # values, of two numbers that pair off in no order, as two monthly indices do
FULLER = 1.1  # times the rows: a column that so many more have is kept, and the one with more values is not
MOST_DERIVED = 366  # values, of a column that follows from another, as the day of the year does
SAME_ORDER = 0.999  # a rank correlation
SUM_GAIN = 30  # the best single column leaves this many times as much of a sum's variance as all together do
LEAST_PART = 0.05  # the standardised coefficient of a part that the note names
ROWS_PER_COLUMN = 10  # in a regression
TRIMMED = 0.02  # the most extreme rows, of which a single one could make a correlation
RIDGE = 1e-6
WORK = 1e9  # rows x columns x columns; a wider table is compared on fewer rows
FEWEST_COMPARED = 300  # rows, however wide it is


@dataclass(frozen=True)
class Source:
    """One column, or a set of dummies."""

    columns: list[int]  # positions among the clustered fields
    values: np.ndarray  # of the sample's rows
    n_codes: int = 0  # 0 for a number; the last code is for missing
    recodings: tuple[np.ndarray, ...] = ()  # for each column, the source's code for each of its own
    restates: list[int] | None = None  # the positions of the columns that it follows from

    @property
    def is_copied_number(self) -> bool:
        """Whether it is a number that one other column gives away, and so has nothing to add."""
        return not self.n_codes and len(self.restates or []) == 1

    @property
    def known(self) -> np.ndarray:
        """The values, with NaN where missing."""
        return np.where(self.values == self.n_codes - 1, np.nan, self.values) if self.n_codes else self.values


def find_sources(table: Table, sample: Sample, columns: list[int]) -> list[Source]:
    """The sources behind some of the clustered columns, in an order that owes nothing to the table's."""
    names = [str(field.name) for field in table.clustered]
    order = [j for j in sample.coded.column_order(names).tolist() if j in set(columns)]
    sources = {j: _as_source(table, sample, j) for j in order}
    # By name, since the dummies of one category share the start of theirs.
    yes_or_no = [j for j in sorted(order, key=names.__getitem__) if _is_yes_or_no(table, j)]
    for j, options in _summaries({j: sources[j].values == 1 for j in yes_or_no}):
        sources[j] = replace(sources[j], restates=options)
        yes_or_no.remove(j)
    for on in (1, 0):  # "yes" may be written 1, beside a 2 for "no"
        for dummies in _exclusive_sets({j: sources[j].values == on for j in yes_or_no}):
            sources[dummies[0]] = _joined([sources.pop(j) for j in dummies], on)
            yes_or_no = [j for j in yes_or_no if j not in dummies]
    found = [sources[j] for j in order if j in sources]
    return _without_repeated_levels(_with_restated(found, table, sample))


def as_sources(sample: Sample, sources: list[Source]) -> Sample:
    """The sample with the sources as its columns."""
    values = np.array([source.values for source in sources], float)
    is_missing = np.isnan([source.known for source in sources])
    n_codes = np.array([source.n_codes for source in sources])
    return replace(sample, coded=Coded(values, n_codes, is_missing, np.zeros(len(sources), bool)))


def as_columns(cost_model: CostModel, sources: list[Source]) -> CostModel:
    """A cost model of the sources, as one of the table's columns that gives each row the same costs."""
    numbers = {sources[i].columns[0]: term for i, term in cost_model.numbers.items()}
    categories = {}
    for i, costs in cost_model.categories.items():
        source = sources[i]
        # Each dummy that is off adds the cost of "none of these". All but one such cost is taken back.
        surplus = costs[0] * (1 - 1 / len(source.columns))
        for j, recoding in zip(source.columns, source.recodings, strict=True):
            categories[j] = (costs[recoding] - surplus) * (recoding < source.n_codes - 1)[:, None]
    return replace(cost_model, numbers=numbers, categories=categories)


def _as_source(table: Table, sample: Sample, j: int) -> Source:
    field = table.clustered[j]
    values = sample.coded.values[j]
    if not field.is_category:
        return Source([j], values)
    # In a column of one mark and blanks, a blank is an answer: no.
    recoding = np.array([1, 2, 0]) if field.is_box and not field.option else np.arange(field.n_codes)
    return Source([j], recoding[values.astype(int)], field.n_codes, (recoding,))


# Dummies


def _is_yes_or_no(table: Table, j: int) -> bool:
    field = table.clustered[j]
    return field.is_box or (field.is_category and len(field.levels) == 2 and not field.rare)


def _summaries(is_on: dict[int, np.ndarray]) -> Iterator[tuple[int, list[int]]]:
    """Each column that says "any of these" or "none of these" of others that overlap, with those others."""
    columns = np.array(list(is_on))
    on = np.array(list(is_on.values()), np.float32)
    sizes = on.sum(axis=-1)
    is_free = np.ones(len(columns), bool)
    for wholes in (on, 1 - on):
        for i, shared in enumerate(wholes @ on.T if is_on else []):
            size = wholes[i].sum()
            is_part = is_free & (shared == sizes) & (sizes < size)
            # One that is never on alone may lie inside by chance.
            is_part[is_part] = (on[is_part] * (on[is_part].sum(axis=0) == 1)).any(axis=1)
            if is_free[i] and sizes[is_part].sum() > size == on[is_part].any(axis=0).sum():
                is_free[i] = False
                yield int(columns[i]), columns[is_part].tolist()


def _exclusive_sets(is_on: dict[int, np.ndarray]) -> Iterator[list[int]]:
    """Sets of columns of which no two are ever on together, although by chance they often would be."""
    columns = list(is_on)
    on = np.array(list(is_on.values()), np.float32)
    together = on @ on.T
    is_free = np.asarray(on.any(axis=-1))
    for first in range(len(columns)):
        members = [first] if is_free[first] else []
        for other in np.flatnonzero(is_free & (together[first] == 0)).tolist() if members else []:
            if len(members) < MOST_DUMMIES and not together[other, members].any():
                members.append(other)
        sizes = together.diagonal()[members]
        if (sizes.sum() ** 2 - sizes @ sizes) / (2 * on.shape[1]) >= FEWEST_EXPECTED:
            is_free[members] = False
            yield [columns[member] for member in members]


def _joined(dummies: list[Source], on: int) -> Source:
    """Code 0 is for "none of these"; then comes a code for each dummy, and one for missing."""
    missing = len(dummies) + 1
    # A dummy's own codes are for its two values, any other value, and missing.
    by_own_code = [np.array([code * (1 - on), code * on, missing, missing]) for code in range(1, missing)]
    recodings = [codes[dummy.recodings[0]] for codes, dummy in zip(by_own_code, dummies, strict=True)]
    is_on = np.array([dummy.values == on for dummy in dummies])
    is_off = np.array([dummy.values == 1 - on for dummy in dummies])
    values = np.select([is_on.any(axis=0), is_off.any(axis=0)], [is_on.argmax(axis=0) + 1, 0], missing)
    return Source([dummy.columns[0] for dummy in dummies], values, missing + 1, tuple(recodings))


# Columns that follow from another


def _with_restated(sources: list[Source], table: Table, sample: Sample) -> list[Source]:
    rows = sample.rows[: max(FEWEST_COMPARED, int(WORK / len(sources) ** 2))]
    fields = [table.clustered[source.columns[0]] for source in sources]
    values = np.array([source.known[: len(rows)] for source in sources], float)
    calendars = {}
    for i, field in enumerate(fields):
        read = table.table[field.name].iloc[rows]
        if not field.has_levels:
            values[i] = field.numbers(read)  # in the table's own units, in which the parts add up
        elif field.is_category and field.rare:
            values[i, values[i] == len(field.levels)] = np.nan  # the pooled level determines nothing
        if field.clock == "date":
            calendars[i] = _calendar_parts(read)

    restated = _functions_of_one(values, sources, calendars)
    originals = [i for i, source in enumerate(sources) if source.restates is None]
    for scaled in (values, np.log(np.where(values > 0, values, np.nan))):  # a ratio is a difference of logs
        restated |= _sums_of_several(scaled, [i for i in originals if i not in restated])
    columns = {i: sorted(sources[j].columns[0] for j in parts) for i, parts in restated.items()}
    return [replace(source, restates=columns.get(i, source.restates)) for i, source in enumerate(sources)]


def _functions_of_one(
    values: np.ndarray, sources: list[Source], calendars: dict[int, list[np.ndarray]]
) -> dict[int, list[int]]:
    """Of two sources, that with more values is the original; then a category, and then the earlier."""
    frame = pd.DataFrame(values.T)
    codes = frame.rank(method="dense").fillna(0).to_numpy(np.int16).T - 1
    n_values = codes.max(axis=1) + 1
    is_number = np.array([not source.n_codes for source in sources])
    is_measured = is_number & (n_values > FEW_NUMBERS)
    is_copy = _are_in_one_order(frame) & np.outer(is_measured, is_measured)
    most_values = min(MOST_DERIVED, len(frame) - FEWEST_EXPECTED)  # with more, too few repeat to show it

    order = sorted(range(len(sources)), key=lambda i: (-n_values[i], is_number[i], sources[i].columns[0]))
    restated: dict[int, list[int]] = {}
    for place, i in enumerate(order):
        later = np.array([j for j in order[place + 1 :] if j not in restated], int)
        coarse = later[n_values[later] <= most_values]
        pairs_off = (n_values[coarse] == n_values[i]) & (n_values[i] <= MOST_PAIRED)
        follows = _follows(codes[coarse], codes[i], is_lookup=pairs_off | ~is_measured[i])
        for part in calendars.get(i, []):
            follows |= _follows(codes[coarse], part, is_lookup=np.True_)
        derived = np.union1d(coarse[follows], later[is_copy[i, later]])
        fuller = derived[(codes[derived] >= 0).sum(axis=1) > FULLER * (codes[i] >= 0).sum()].tolist()
        restated |= {i: fuller[:1]} if fuller else {j: [i] for j in derived.tolist()}
    return restated


def _sums_of_several(values: np.ndarray, candidates: list[int]) -> dict[int, list[int]]:
    """Each column that is a weighted sum of others, with those. Of a total and its parts, it is the total.

    Several measurements of one thing also predict each other, but together hardly better than singly.
    """
    # The fullest columns, as many as leave enough complete rows.
    is_known = ~np.isnan(values)
    columns = np.array(sorted(candidates, key=lambda i: -is_known[i].sum()), int)
    n_complete = np.logical_and.accumulate(is_known[columns]).sum(axis=1)
    needed = np.maximum(ROWS_PER_COLUMN * np.arange(1, len(columns) + 1), values.shape[1] / 4)
    columns = columns[n_complete >= needed]
    if len(columns) < 3:
        return {}
    complete = values[columns][:, is_known[columns].all(axis=0)].T
    extremes = np.abs(StandardScaler().fit_transform(complete)).max(axis=1)
    scores = StandardScaler().fit_transform(complete[extremes <= np.quantile(extremes, 1 - TRIMMED)])
    correlations = scores.T @ scores / len(scores)
    np.fill_diagonal(correlations, 0)
    left_by_one = 1 - (correlations**2).max(axis=1)
    precision = np.linalg.inv(correlations + (1 + RIDGE) * np.eye(len(columns)))

    sums = {}
    # The diagonal holds the variance inflation factors: 1 over the variance that all the others leave.
    while (gains := left_by_one * precision.diagonal()).max() > SUM_GAIN:
        i = np.abs(precision[gains.argmax()]).argmax()  # the largest term of the equation
        coefficients = precision[i] / precision[i, i]
        parts = columns[np.abs(coefficients) > LEAST_PART]
        sums[int(columns[i])] = parts[parts != columns[i]].tolist()
        precision -= np.outer(coefficients, precision[i])  # as if the column had never been there
    return sums


def _are_in_one_order(values: pd.DataFrame) -> np.ndarray:
    """(columns, columns): whether two rank the rows alike, as one amount in two units does."""
    ranks = values.rank(pct=True).fillna(0.5).to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.abs(np.corrcoef(ranks, rowvar=False)) > SAME_ORDER


def _follows(columns: np.ndarray, key: np.ndarray, is_lookup: np.ndarray | np.bool_) -> np.ndarray:
    """Whether each column is a function of the key. All are codes in rising order, with -1 for missing.

    With the rows sorted by the key, such a column changes only where the key does. Unless it may be any
    lookup table, it must also keep each of its values in one stretch, as a band of ages does.
    """
    by_key = np.argsort(key, kind="stable")[np.count_nonzero(key < 0) :]
    ordered = columns[:, by_key]
    is_pair = (ordered[:, 1:] >= 0) & (ordered[:, :-1] >= 0)
    changes = is_pair & (ordered[:, 1:] != ordered[:, :-1])
    is_tie = np.diff(key[by_key]) == 0
    # The same rows in the sample's own, random order show how often a column changes by chance.
    shuffled = columns[:, np.sort(by_key)]
    is_known = (shuffled[:, 1:] >= 0) & (shuffled[:, :-1] >= 0)
    rate = (is_known & (shuffled[:, 1:] != shuffled[:, :-1])).sum(axis=1) / is_known.sum(axis=1).clip(1)

    needed = columns.max(axis=1, initial=0)  # one change between each value and the next
    in_ties, expected_in_ties = changes[:, is_tie].sum(axis=1), rate * is_pair[:, is_tie].sum(axis=1)
    at_steps = changes[:, ~is_tie].sum(axis=1) - needed
    expected_at_steps = rate * is_pair[:, ~is_tie].sum(axis=1) - needed
    is_banded = (2 * expected_at_steps >= FEWEST_EXPECTED) & (2 * at_steps <= expected_at_steps)
    without_key = (columns[:, key < 0] >= 0).sum(axis=1)
    exceptions = in_ties + np.where(is_lookup, 0, at_steps + without_key)
    expected = expected_in_ties + np.where(is_lookup, 0, expected_at_steps)
    allowed = np.where(needed < MOST_GROUPS, EXCEPTIONS, BLURRED) * expected
    return (expected >= FEWEST_EXPECTED) & (exceptions <= allowed) & (is_lookup | is_banded)


def _calendar_parts(dates: pd.Series) -> list[np.ndarray]:
    parts = [getattr(dates.dt, part) for part in ("month", "day_of_year", "day", "day_of_week", "hour")]
    return [pd.factorize(part)[0] for part in [*parts, dates.dt.isocalendar().week]]


# Levels that follow from another


def _without_repeated_levels(sources: list[Source]) -> list[Source]:
    """A set of rows is a level of one source at most, and of none if it is blanks or a number's mode."""
    seen = {np.isnan(source.known).tobytes() for source in sources}
    numbers = [source.values for source in sources if not source.n_codes and source.restates is None]
    seen |= {(values == pd.Series(values).mode().min()).tobytes() for values in numbers}
    result = []
    for source in sources:
        recoding = np.arange(source.n_codes)
        for code in recoding[:-1] if source.restates is None else []:
            holds = source.values == code
            if holds.tobytes() in seen and 2 * holds.sum() >= FEWEST_EXPECTED:
                recoding[code] = source.n_codes - 1
            seen.add(holds.tobytes())
        if source.n_codes:
            recodings = tuple(recoding[own] for own in source.recodings)
            source = replace(source, values=recoding[source.values], recodings=recodings)
        result.append(source)
    return result
