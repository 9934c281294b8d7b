"""How a new table differs from the fitted one, in figures and in words."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, pdtrc, rel_entr

from .._describe import show_score, show_share
from .._notes import Note
from ._encode import Labelled
from ._fields import Field, spellings

QUANTILES = np.arange(1, 10) / 10
PRIOR_ROWS = 0.5  # in each bin, so that an empty one has a log
LARGE_PSI = 0.25  # the usual limit in credit scoring
MORE_MISSING = 0.15  # of the rows, beyond the share at fit
CHANCE = 1e-6  # a p-value; it is this low since every column is tested every time
FEWEST_ROWS = 10  # fewer show no distribution
RARE = 2  # rows at fit; a column with such a level is likely to show more of them
TAIL_CHANCE = 0.01  # a p-value, below which there are more new levels than that explains
OUTLIER_SHARE = 0.005  # of the rows, that may lie far out in any sample
ABSURD = 20  # times the fitted range; not even one value so far out passes
LISTED = 5
SEGMENTS = "segment"


@dataclass(frozen=True)
class Baseline:
    """A field at fit: the rows in each bin of its coded values. The last bin holds the missing ones."""

    edges: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, field: Field, rows: Labelled) -> "Baseline":
        values = _coded(field, rows)
        known = values[~np.isnan(values)]
        if field.is_category:
            edges = np.arange(len(field.levels), dtype=float)
        else:
            deciles = np.quantile(known, QUANTILES, method="lower")
            edges = np.unique(known if field.has_levels else deciles)
        return cls(edges, _count(values, edges))


def drift_table(
    rows: Labelled, baselines: dict[Hashable, Baseline], fitted_sizes: np.ndarray
) -> pd.DataFrame:
    """A row for each field that the table has, and one for the segments. `p` is a shift's chance."""
    lines = {}
    for field in [*rows.clustered, *rows.described]:
        if field.source in rows.frame.columns:
            fitted = baselines[field.name].counts
            new = _count(_coded(field, rows), baselines[field.name].edges)
            lines[field.name] = (*_compare(fitted, new), new[-1] / new.sum(), fitted[-1] / fitted.sum())
    name = f"({SEGMENTS})" if SEGMENTS in lines else SEGMENTS
    sizes = np.bincount(rows.labels, minlength=len(fitted_sizes))
    lines[name] = (*_compare(fitted_sizes, sizes), np.nan, np.nan)
    index = pd.Index(list(lines), name="column", tupleize_cols=False)
    return pd.DataFrame(list(lines.values()), index, ["psi", "p", "missing", "missing_at_fit"])


def shift_notes(rows: Labelled, drift: pd.DataFrame, fitted_sizes: np.ndarray) -> list[Note]:
    """The shifts that are both large and beyond chance."""
    if len(rows.labels) < FEWEST_ROWS:
        return []
    notes = []
    for field in rows.clustered:
        if field.name not in drift.index:
            continue
        psi, chance, missing, before = drift.iloc[drift.index.get_loc(field.name)]
        if chance >= CHANCE:
            continue
        if missing > before + MORE_MISSING:
            text = f"is missing in {show_share(missing)} of the rows, against {show_share(before)} at fit."
            notes.append(Note(f"Column {field.source!r} {text}", field.source))
        elif psi > LARGE_PSI:
            text = (
                f"Column {field.name!r} has shifted since the fit (PSI {show_score(psi)}){_how(field, rows)}."
            )
            notes.append(Note(text, field.source))

    psi, chance, _, _ = drift.iloc[-1]
    if psi > LARGE_PSI and chance < CHANCE:
        before = fitted_sizes / fitted_sizes.sum()
        now = np.bincount(rows.labels, minlength=len(before)) / len(rows.labels)
        most = np.abs(now - before).argmax()
        change = f"segment {most} went from {show_share(before[most])} to {show_share(now[most])} of the rows"
        notes.append(
            Note(f"The segments' shares have shifted since the fit (PSI {show_score(psi)}): {change}.")
        )
    return list(dict.fromkeys(notes))


def surprise(field: Field, values: pd.Series, baseline: Baseline | None) -> Note | None:
    """A note on values unlike those at fit, unless they are as few as any fresh sample would bring."""
    text = _unseen(field, values, baseline) if field.has_levels else _far_out(field, values, baseline)
    return Note(f"Column {field.source!r} {text}", field.source) if text else None


def unseen_options(fields: list[Field], values: pd.Series) -> Note | None:
    """The same for a column that lists ticks, given the fields of all its options."""
    [first, *_] = fields
    if first.option is None or first.rare is None:
        return None
    known = {first.key(field.option.text) for field in fields if field.option} | {""}
    parts = [part for text in spellings(values)[1] for part in first.option.split(text)]
    new = list(dict.fromkeys(part for part in parts if first.key(part) not in known))
    if not new:
        return None
    examples = ", ".join(map(repr, new[:LISTED]))
    return Note(
        f"Column {first.source!r} has options unseen at fit ({examples}); they are ignored.", first.source
    )


def _coded(field: Field, rows: Labelled) -> np.ndarray:
    """Its standard scores or codes, with NaN where missing."""
    is_missing = rows.frame[field.source].isna() if field.option else rows.table[field.name].isna()
    return np.where(is_missing, np.nan, field.code(rows.table[field.name]))


def _count(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    bins = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
    return np.bincount(bins, minlength=len(edges) + 2)


def _compare(fitted: np.ndarray, new: np.ndarray) -> tuple[float, float]:
    """The population stability index, `sum (a - b) log(a / b)`, and the p-value of the G-test."""
    counts = np.array([fitted, new])[:, (fitted + new) > 0]
    smoothed = counts + PRIOR_ROWS
    before, now = smoothed / smoothed.sum(axis=1, keepdims=True)
    psi = ((now - before) * np.log(now / before)).sum()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    deviance = 2 * rel_entr(counts, expected).sum()
    return float(psi), float(chdtrc(max(counts.shape[1] - 1, 1), max(deviance, 0)))


def _how(field: Field, rows: Labelled) -> str:
    numbers = field.numbers(rows.table[field.name])
    if field.has_levels or np.isnan(numbers).all():
        return ""
    usual = field.untransformed(field.mean)
    return f": its median is {field.show(float(np.nanmedian(numbers)))}, where {field.show(usual)} was usual"


def _unseen(field: Field, values: pd.Series, baseline: Baseline | None) -> str:
    if field.rare is None or field.option:
        return ""
    rows, texts = spellings(values)
    rare = set(map(field.key, field.rare))
    is_new = (field.positions(texts) == len(field.levels)) & [field.key(text) not in rare for text in texts]
    n_new = int(is_new[rows].sum())
    if not n_new or (baseline and field.is_category and _is_a_rare_tail(n_new, len(values), field, baseline)):
        return ""
    examples = ", ".join(repr(texts[position]) for position in np.flatnonzero(is_new)[:LISTED])
    taken_as = "rare ones" if field.rare and field.is_category else "no evidence"
    where = f"in {n_new:,} of {len(values):,} rows"
    return f"has categories unseen at fit ({examples}) {where}; they count as {taken_as}."


def _is_a_rare_tail(n_new: int, n_rows: int, field: Field, baseline: Baseline) -> bool:
    """After Good and Turing: new levels turn up about as often as the rarest ones did."""
    of_levels = baseline.counts[: len(field.levels)]
    n_rare = of_levels[of_levels <= RARE].sum() + len(field.rare or ())
    expected = n_rows * (n_rare + 1) / baseline.counts.sum()
    return bool(n_rare and n_rows >= FEWEST_ROWS and pdtrc(n_new - 1, expected) > TAIL_CHANCE)


def _far_out(field: Field, values: pd.Series, baseline: Baseline | None) -> str:
    numbers = field.numbers(values)
    low, high = field.seen
    distances = np.abs(numbers - (low + high) / 2)
    far = numbers[distances > high - low]
    if not len(far):
        return ""
    if baseline and len(far) <= OUTLIER_SHARE * len(values) and np.nanmax(distances) < ABSURD * (high - low):
        return ""
    return (
        f"has values far outside the fitted range, {field.show(low)} to {field.show(high)}, such as "
        f"{field.show(far[0])}, in {len(far):,} of {len(values):,} rows; they count as the end of that range."
    )
