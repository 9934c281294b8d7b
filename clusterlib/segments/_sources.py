"""Step 5: columns that are functions of each other are one source of evidence.

Any two such columns go together perfectly, whether or not the rows fall into groups. So the search looks at
sources, and not at columns:

- yes/no columns that exclude each other, as dummies do, are joined into the category that they spell out;
- a column that follows from another is marked as restating it;
- a level that holds just the rows of another column's level or blanks, as "no internet" does, is a blank.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ._cost_model import CostModel
from ._encode import Coded, Table
from ._sample import Sample

FEWEST_EXPECTED = 10  # exceptions that chance would bring; with fewer, their absence shows nothing
EXCEPTIONS = 0.05  # as a share of those: a copy may be mistyped in one row of a hundred
MOST_DUMMIES = 250
FEW_NUMBERS = 12  # values; a number with more determines any column, if only its values seldom repeat
MOST_PAIRED = 30  # values, of two numbers that pair off in no order, as two monthly indices do
FULLER = 1.1  # times the rows: a column that so many more have is kept, and the one with more values is not
MOST_DERIVED = 60  # values, of a column that follows from another; a year has 53 weeks
SAME_ORDER = 0.999  # a rank correlation
WORK = 1e9  # rows x columns x columns; a wider table is compared on fewer rows
FEWEST_COMPARED = 300  # rows, however wide it is


@dataclass(frozen=True)
class Source:
    """One column, or a set of dummies."""

    columns: list[int]  # positions among the clustered fields
    values: np.ndarray  # of the sample's rows
    n_codes: int = 0  # 0 for a number; the last code is for missing
    recodings: tuple[np.ndarray, ...] = ()  # for each column, the source's code for each of its own
    restates: int | None = None  # the position of the column that it follows from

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
    for dummies in _exclusive_sets({j: sources[j].values == 1 for j in yes_or_no}):
        sources[dummies[0]] = _joined([sources[j] for j in dummies])
        sources = {j: source for j, source in sources.items() if j not in dummies[1:]}
    return _without_repeated_levels(_with_restated(list(sources.values()), table, sample))


def sample_of(sources: list[Source], sample: Sample) -> Sample:
    """The sample with the sources as its columns."""
    values = np.array([source.values for source in sources], float)
    is_missing = np.isnan([source.known for source in sources])
    n_codes = np.array([source.n_codes for source in sources])
    return replace(sample, coded=Coded(values, n_codes, is_missing, np.zeros(len(sources), bool)))


def on_columns(cost_model: CostModel, sources: list[Source]) -> CostModel:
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


def _joined(dummies: list[Source]) -> Source:
    """Code 0 is for "none of these"; then comes a code for each dummy, and one for missing."""
    missing = len(dummies) + 1
    recodings = []
    for code, dummy in enumerate(dummies, start=1):
        recodings.append(np.array([0, code, missing, missing])[dummy.recodings[0]])
    is_on = np.array([dummy.values == 1 for dummy in dummies])
    is_off = np.array([dummy.values == 0 for dummy in dummies])
    values = np.select([is_on.any(axis=0), is_off.any(axis=0)], [is_on.argmax(axis=0) + 1, 0], missing)
    return Source([dummy.columns[0] for dummy in dummies], values, missing + 1, tuple(recodings))


# Columns that follow from another


def _with_restated(sources: list[Source], table: Table, sample: Sample) -> list[Source]:
    """Of two sources, that with more values is the original; then a category, and then the earlier."""
    n_rows = max(FEWEST_COMPARED, int(WORK / len(sources) ** 2))
    fields = [table.clustered[source.columns[0]] for source in sources]
    values = pd.DataFrame(np.transpose([source.known[:n_rows] for source in sources]))
    # The pooled level stands for many, and so determines nothing.
    values = values.mask(
        values == [len(own.levels) if own.is_category and own.rare else -np.inf for own in fields]
    )
    codes = values.rank(method="dense").fillna(0).to_numpy(np.int16).T - 1
    n_values = codes.max(axis=1) + 1
    is_number = np.array([not source.n_codes for source in sources])
    is_measured = is_number & (n_values > FEW_NUMBERS)
    is_copy = _are_in_one_order(values) & np.outer(is_measured, is_measured)

    order = sorted(range(len(sources)), key=lambda i: (-n_values[i], is_number[i], sources[i].columns[0]))
    originals: dict[int, int] = {}
    for place, i in enumerate(order):
        if i in originals:
            continue
        later = np.array([j for j in order[place + 1 :] if j not in originals], int)
        coarse = later[n_values[later] <= MOST_DERIVED]
        pairs_off = (n_values[coarse] == n_values[i]) & (n_values[i] <= MOST_PAIRED)
        follows = _follows(codes[coarse], codes[i], is_lookup=pairs_off | ~is_measured[i])
        if fields[i].clock == "date":
            for part in _calendar_parts(table.table[fields[i].name].iloc[sample.rows[:n_rows]]):
                follows |= _follows(codes[coarse], part, is_lookup=np.True_)
        derived = np.union1d(coarse[follows], later[is_copy[i, later]])
        fuller = derived[(codes[derived] >= 0).sum(axis=1) > FULLER * (codes[i] >= 0).sum()].tolist()
        originals |= {i: fuller[0]} if fuller else dict.fromkeys(derived.tolist(), i)
    restates = {j: sources[i].columns[0] for j, i in originals.items()}
    return [replace(source, restates=restates.get(j)) for j, source in enumerate(sources)]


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

    in_ties, expected_in_ties = changes[:, is_tie].sum(axis=1), rate * is_pair[:, is_tie].sum(axis=1)
    at_steps, expected_at_steps = changes[:, ~is_tie].sum(axis=1), rate * is_pair[:, ~is_tie].sum(axis=1)
    needed = columns.max(axis=1, initial=0)  # one change between each value and the next
    could_show = 2 * (expected_at_steps - needed) >= FEWEST_EXPECTED
    is_banded = could_show & (at_steps - needed <= EXCEPTIONS * expected_at_steps)
    expected = expected_in_ties + np.where(is_lookup, 0, expected_at_steps - needed)
    unexplained = (columns[:, key < 0] >= 0).sum(axis=1)
    is_constant_in_ties = in_ties + unexplained * ~is_lookup <= EXCEPTIONS * expected
    return (expected >= FEWEST_EXPECTED) & is_constant_in_ties & (is_lookup | is_banded)


def _calendar_parts(dates: pd.Series) -> list[np.ndarray]:
    parts = [dates.dt.month, dates.dt.isocalendar().week, dates.dt.day, dates.dt.day_of_week, dates.dt.hour]
    return [pd.factorize(part)[0] for part in parts]


# Levels that follow from another


def _without_repeated_levels(sources: list[Source]) -> list[Source]:
    """Each set of rows is a level of one source at most, and of none if it is some source's blanks."""
    seen = {np.isnan(source.known).tobytes() for source in sources}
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
