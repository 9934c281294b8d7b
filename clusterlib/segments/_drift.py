"""How a new table differs from the fitted one, in figures and in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.special import pdtrc
from scipy.stats import chi2_contingency

from .._describe import show_score, show_share
from .._notes import Note
from .._table.disclosure import fewest_holders, shareable
from ._cost_model import CostModel
from ._encode import Labelled
from ._fields import OTHER, Baseline, Field, spellings

DECILES = np.arange(1, 10) / 10
PRIOR_ROWS = 0.5  # in each bin, so that an empty one has a log
LARGE_PSI = 0.25  # the usual limit in credit scoring
MORE_MISSING = 0.15  # of the rows, beyond the share at fit
SHIFT_ALPHA = 1e-6  # it is this low since every column is tested every time
TAIL_ALPHA = 0.01  # for more new levels than the tail of rare ones explains
SMALLEST_SAMPLE = 10  # rows; fewer show no distribution
RARE = 2  # rows at fit; a column with such a level is likely to show more of them
FAR_DEVIATIONS = 5  # from the mean, on the scale that the model compares by
OUTLIER_SHARE = 0.005  # of the rows, that may lie far out in any sample
ABSURD = 20  # times the fitted range; not even one value so far out passes
LISTED = 5  # examples


def with_baseline(field: Field, rows: Labelled) -> Field:
    """The field, with the fitted rows counted by level, or between a number's deciles."""
    edges = np.arange(len(field.levels), dtype=float)
    if not field.has_levels:
        known = _known(field, rows)
        edges = np.array([shareable(each, known) for each in np.quantile(known, DECILES, method="lower")])
    if not field.is_category:
        edges = np.unique(field.scores(edges))
    return replace(field, baseline=Baseline(edges, _histogram(field, rows, edges)))


def is_unchanged(field: Field, rows: Labelled) -> bool:
    """Whether the rows fill the field's bins exactly as the fitted ones did. Format 1 cannot tell."""
    bins = field.baseline
    return bins is None or np.array_equal(_histogram(field, rows, bins.edges), bins.counts)


def drift_table(rows: Labelled, fitted_sizes: np.ndarray) -> pd.DataFrame:
    """A row for each field that the table has, and one for the segments. `p` is a shift's chance."""
    lines = {}
    for field in rows.fields:
        if field.baseline and field.source in rows.frame.columns:
            fitted = field.baseline.counts
            new = _histogram(field, rows, field.baseline.edges)
            lines[field.name] = (*_compare(fitted, new), new[-1] / new.sum(), fitted[-1] / fitted.sum())
    sizes = np.bincount(rows.labels, minlength=len(fitted_sizes))
    lines["(segment)" if "segment" in lines else "segment"] = (*_compare(fitted_sizes, sizes), np.nan, np.nan)
    index = pd.Index(list(lines), name="column", tupleize_cols=False)
    return pd.DataFrame(list(lines.values()), index, ["psi", "p", "missing", "missing_at_fit"])


def drift_notes(rows: Labelled, cost_model: CostModel, fitted_sizes: np.ndarray) -> list[Note]:
    """Whatever makes the rows' segments doubtful. A cell is quoted only among a note's examples."""
    notes: list[Note] = []
    for field in rows.clustered:
        if field.source in rows.frame.columns:
            notes += _column_notes(field, rows)

    if n_blank := np.count_nonzero(cost_model.blank(rows.coded)):
        fate = "their segment means nothing" if cost_model.fallback is None else "they join the largest"
        blank = f"{n_blank:,} of {len(rows.labels):,} rows have nothing to tell their segment by"
        notes.append(Note(f"{blank}, so {fate}."))

    sizes = np.bincount(rows.labels, minlength=len(fitted_sizes))
    psi, p = _compare(fitted_sizes, sizes)
    has_baselines = rows.clustered[0].baseline is not None
    if has_baselines and psi > LARGE_PSI and p < SHIFT_ALPHA and len(rows.labels) >= SMALLEST_SAMPLE:
        names = [f"segment {j}" for j in range(len(sizes))]
        change = _largest_change(names, fitted_sizes / fitted_sizes.sum(), sizes / sizes.sum())
        notes.append(
            Note(f"The segments' shares have shifted since the fit (PSI {show_score(psi)}){change}.")
        )
    return list(dict.fromkeys(notes))  # the options of one column share their notes


def _column_notes(field: Field, rows: Labelled) -> Iterator[Note]:
    n_rows = len(rows.labels)
    text, examples = (_unseen if field.has_levels else _far_values)(field, rows)
    if examples:
        yield Note(f"Column {field.source!r} {text}", field.source, examples=tuple(examples[:LISTED]))

    baseline = field.baseline
    if baseline is None or n_rows < SMALLEST_SAMPLE:
        return
    counts = _histogram(field, rows, baseline.edges)
    psi, p = _compare(baseline.counts, counts)
    before = baseline.counts / baseline.counts.sum()
    now = counts / n_rows
    if p < SHIFT_ALPHA and now[-1] > before[-1] + MORE_MISSING:
        text = f"is missing in {show_share(now[-1])} of the rows, against {show_share(before[-1])} at fit."
        yield Note(f"Column {field.source!r} {text}", field.source)
    elif p < SHIFT_ALPHA and psi > LARGE_PSI:
        if field.has_levels:
            change = _largest_change([*map(repr, field.levels), OTHER], before, now)
        else:
            change = _change_of_number(field, _known(field, rows), baseline, counts)
        text = f"has shifted since the fit (PSI {show_score(psi)}){change}."
        yield Note(f"Column {field.name!r} {text}", field.source)


def _known(field: Field, rows: Labelled) -> np.ndarray:
    numbers = field.numbers(rows.table[field.name])
    return np.sort(numbers[~np.isnan(numbers)])


def _histogram(field: Field, rows: Labelled, edges: np.ndarray) -> np.ndarray:
    values = rows.table[field.name]
    is_missing = (rows.frame[field.source] if field.option else values).isna()
    bins = np.where(is_missing, len(edges) + 1, np.searchsorted(edges, field.code(values)))
    return np.bincount(bins, minlength=len(edges) + 2)


def _compare(fitted: np.ndarray, new: np.ndarray) -> tuple[float, float]:
    """The population stability index, `sum (a - b) log(a / b)`, and the p-value of the G-test."""
    counts = np.array([fitted, new])[:, (fitted + new) > 0]
    smoothed = counts + PRIOR_ROWS
    before, now = smoothed / smoothed.sum(axis=1, keepdims=True)
    psi = ((now - before) * np.log(now / before)).sum()
    return float(psi), float(chi2_contingency(counts, correction=False, lambda_="log-likelihood").pvalue)


def _largest_change(names: list[str], before: np.ndarray, now: np.ndarray) -> str:
    """Of the first shares, which have names: the one that has moved most."""
    most = np.abs(now - before)[: len(names)].round(12).argmax()
    return f": {names[most]} went from {show_share(before[most])} to {show_share(now[most])} of the rows"


def _change_of_number(field: Field, known: np.ndarray, baseline: Baseline, counts: np.ndarray) -> str:
    """The two medians or, if those are alike, the share above the edge at which that has moved most."""
    if len(known) < fewest_holders(counts.sum()):
        return ""
    scaled = baseline.edges * field.deviation + field.mean
    scaled[np.isclose(scaled / field.deviation, 0)] = 0  # or rounding would show it as 1e-17
    edges = list(map(field.untransformed, scaled))
    # The fitted median is a decile, and so an edge. That may lie just below a few rows that hold its value.
    n = baseline.counts[:-1].sum()
    below = baseline.counts[:-2].cumsum()
    before = field.show(edges[(2 * below > n - (fewest_holders(n) - 1)).argmax()])
    now = field.show(shareable(np.quantile(known, 0.5, method="lower"), known))
    if before != now:
        return f": its median is {now}, where it was {before}"
    names = [f"the part above {field.show(edge)}" for edge in edges]
    return _largest_change(names, 1 - below / n, 1 - counts[:-2].cumsum() / len(known))


# Each of these gives a text and the cells behind it: none, if they are as few as any sample would bring.


def _unseen(field: Field, rows: Labelled) -> tuple[str, list[str]]:
    """Levels that the fit never saw or, in a column that was split, options."""
    siblings = [own for own in rows.clustered if own.source == field.source]
    if field.rare is None or field is not siblings[0]:  # once for each column
        return "", []
    seen = [own.option.text for own in siblings if own.option] or [*field.levels, *field.rare]
    known = {"", *map(field.key, seen)}
    positions, texts = spellings(rows.frame[field.source])
    parts = [field.option.split(text) if field.option else [text] for text in texts]
    new = [[part for part in cell if field.key(part) not in known] for cell in parts]
    examples = list(dict.fromkeys(part for cell in new for part in cell))
    if field.option:
        return "has options unseen at fit; they are ignored.", examples
    n_new = int(np.array([bool(cell) for cell in new])[positions].sum())
    if not n_new or _is_a_rare_tail(n_new, field, rows):
        return "", []
    which = "unseen or very rare" if OTHER in field.rare else "unseen"
    taken_as = "rare ones" if field.rare and field.is_category else "no evidence"
    where = f"{n_new:,} of {len(positions):,} rows"
    return f"has categories {which} at fit in {where}; they count as {taken_as}.", examples


def _is_a_rare_tail(n_new: int, field: Field, rows: Labelled) -> bool:
    """After Good and Turing: new levels turn up about as often as the rarest ones did."""
    if field.baseline is None or field.rare is None:
        return False
    *of_levels, n_pooled, n_missing = counts = field.baseline.counts.tolist()
    if field.is_category:
        n_rare = n_pooled if OTHER in field.rare else len(field.rare)
        n_rare += sum(count for count in of_levels if count <= RARE)
    else:  # what has no place on a scale is among its missing values, then and now
        n_rare = n_missing if OTHER in field.rare else 0
        n_new = rows.table[field.name].isna().sum()
    n_rows = len(rows.labels)
    expected = n_rows * (n_rare + 1) / sum(counts)
    is_a_sample = n_rows >= min(SMALLEST_SAMPLE, sum(counts))
    return bool(n_rare and is_a_sample and pdtrc(n_new - 1, expected) > TAIL_ALPHA)


def _far_values(field: Field, rows: Labelled) -> tuple[str, list[str]]:
    known = _known(field, rows)
    n_rows = len(rows.labels)
    low, high = field.range
    distances = np.abs(known - (low + high) / 2)
    # A heavy tail reaches far beyond any range, but not on the log scale.
    deviations = np.abs(field.transformed(known) - field.mean) / field.deviation
    far = known[(distances > high - low) & ((deviations > FAR_DEVIATIONS) | (known < min(low, 0)))]
    if field.baseline and len(far):
        are_outliers = len(far) <= OUTLIER_SHARE * n_rows and distances.max() < ABSURD * (high - low)
        # The fitted range leaves out the few rows at each end, which are no news in the fitted table itself.
        if are_outliers or (is_unchanged(field, rows) and len(far) < 2 * fewest_holders(n_rows)):
            return "", []
    text = (
        f"has values far outside the fitted range, {field.show(low)} to {field.show(high)}, "
        f"in {len(far):,} of {n_rows:,} rows; they count as merely high or low."
    )
    return text, [field.show(value) for value in far[:LISTED]]
