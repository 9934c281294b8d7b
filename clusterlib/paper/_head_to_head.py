"""k-means against k-prototypes, and against any added model, on any labelled tables."""

import numpy as np
import pandas as pd

from ._intervals import Estimate, difference, of_draws, of_share
from ._resampling import SEED, Draws, over_gammas, resample, resample_algorithm
from ._study import ALGORITHMS, KMEANS, KPROTOTYPES
from ._tables import excess_cost, split
from ._valid import interval_counts, interval_ends

SIMILAR_POINTS = 3  # the paper calls best accuracies similar that are about 2 points apart
LEAD_COLUMNS = ("lead", "low", "high", "ahead")


def reach(runs: pd.DataFrame) -> Estimate:
    """The per cent of one algorithm's runs that end at the lowest cost of their setting."""
    return of_share((excess_cost(runs) == 0).sum(), runs["cost"].count())


def crowd(runs: pd.DataFrame, best: float) -> Estimate:
    """The per cent of one algorithm's valid runs that are in the fullest interval of their setting.

    On a mixed table each gamma has its own optimum, so pooling them would make k-prototypes look unstable.
    """
    n_valid = 0
    n_fullest = 0
    for _, own in runs.groupby("gamma", dropna=False):
        valid = interval_counts(own["accuracy"], interval_ends(best))[:-1]
        n_valid += valid.sum()
        n_fullest += valid.max()
    return of_share(n_fullest, n_valid)


def head_to_head(runs: pd.DataFrame) -> pd.DataFrame:
    """k-means against k-prototypes on each data set, in four measures with 95% intervals.

    `best` is the highest accuracy of any run, and `kept` that of the lowest-cost runs, which one would keep
    without labels. `crowd` is the share of the valid runs that are in the fullest interval of Figs. 6 to 8,
    and `reach` the share of all runs that end at the lowest cost. All are in per cent, and those of
    k-prototypes are taken gamma by gamma, and then averaged.

    Returns
    -------
    DataFrame
        A row for each `dataset` and `measure`: the values of `k-means` and `k-prototypes`, the `lead` of
        k-means in points, and its interval from `low` to `high`. That covers the luck of the starts, and says
        nothing of other rows. `ahead` names an algorithm if the whole interval is on its side, which for an
        accuracy means beyond 3 points. It is "similar" if the whole interval is within those, "no valid run"
        if one of the two has none, and otherwise "unclear".

        A model that was added to `run_study` gets five more columns: `NAME` for its value, and `NAME lead`,
        `NAME low`, `NAME high` and `NAME ahead` for the lead of k-means over it. Its runs are valid by the
        better of those two. Without a cost it has no `kept` and no `reach`, and `ahead` says "no cost".

    Examples
    --------
    >>> from clusterlib import load_dataset, paper
    >>> table = head_to_head(paper.run_study(load_dataset("voting"), gammas=[1.0]))
    >>> table.set_index("measure")["k-means"].round().to_dict()
    {'best': 88.0, 'kept': 88.0, 'crowd': 100.0, 'reach': 100.0}
    """
    excess_cost(runs)  # refuses any other table
    tables = []
    for name, own in runs.groupby("dataset", sort=False):
        means, prototypes = split(own)
        draws, prototype_draws = resample(own)
        parts = [_against(means, prototypes, draws, prototype_draws)]
        for model, rival in own[~own["algorithm"].isin(ALGORITHMS)].groupby("algorithm", sort=False):
            rival_draws = resample_algorithm(rival, np.random.default_rng(SEED + 1))
            part = _against(means, rival, draws, rival_draws).drop(columns=KMEANS)
            parts.append(part.rename(columns=lead_columns(model)))
        tables.append(pd.concat(parts, axis="columns").assign(dataset=name))
    table = pd.concat(tables).reset_index(names="measure")
    return table[["dataset", *table.columns.drop("dataset")]]


def lead_columns(rival: str) -> dict[str, str]:
    """What `head_to_head` calls the columns of the lead over one rival."""
    return {column: column if rival == KPROTOTYPES else f"{rival} {column}" for column in LEAD_COLUMNS}


def _against(means: pd.DataFrame, rival: pd.DataFrame, draws: Draws, rival_draws: Draws) -> pd.DataFrame:
    """A row for each measure, from the runs of k-means and of one rival on one data set."""
    name = rival["algorithm"].iloc[0]
    rows = {}
    for measure in ("best", "kept"):
        first = over_gammas(getattr(draws, measure))
        second = over_gammas(getattr(rival_draws, measure))
        lead = of_draws(first - second)
        rows[measure] = (first[0], second[0], *lead, _ahead(lead, SIMILAR_POINTS, name))
    best = max(means["accuracy"].max(), rival["accuracy"].max())
    shares = {"crowd": (crowd(means, best), crowd(rival, best)), "reach": (reach(means), reach(rival))}
    for measure, (ours, theirs) in shares.items():
        lead = difference(ours, theirs)
        rows[measure] = (ours.value, theirs.value, *lead, _ahead(lead, 0, name))
    table = pd.DataFrame(rows.values(), index=list(rows), columns=[KMEANS, name, *LEAD_COLUMNS])
    if rival["cost"].isna().all():
        table.loc[["kept", "reach"], "ahead"] = "no cost"
    return table


def _ahead(lead: Estimate, margin: float, rival: str) -> str:
    if np.isnan(lead.value):
        return "no valid run"
    if lead.low > margin:
        return KMEANS
    if lead.high < -margin:
        return rival
    return "similar" if -margin <= lead.low and lead.high <= margin else "unclear"
