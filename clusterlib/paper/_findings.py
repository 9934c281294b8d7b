"""What the runs on one table show, in sentences that are computed from them."""

import pandas as pd

from ..datasets import Dataset
from ._checks import deciding_gap
from ._head_to_head import head_to_head
from ._intervals import DECIMALS, Estimate
from ._study import KMEANS, KPROTOTYPES, check_dataset
from ._tables import SCREEN_POINTS, algorithms, split, summarise

FEW_RUNS = 30  # with fewer in a setting, resampling them says little about other starts
MEASURES = {
    "best": "Best accuracy of any run",
    "kept": "Accuracy at the lowest cost",
    "crowd": "Valid runs in the fullest interval of their own setting",
    "reach": "Runs that reach the lowest cost",
}


def findings(runs: pd.DataFrame, dataset: Dataset) -> list[str]:
    """What `run_study`'s table shows about one data set: the baseline, the screen, and who leads.

    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> findings(paper.run_study(voting, gammas=[1.0]), voting)[:2]
    ['Always answering the largest class scores 61.4%.',
     'The run with the lowest cost, which you would keep without labels, scores: k-means 88.0%, ...']
    """
    check_dataset(dataset)
    runs = runs[runs["dataset"] == dataset.name]
    kept = summarise(runs).groupby("algorithm")["accuracy"].mean()[algorithms(runs)]
    without_cost = kept.index[kept.isna()]
    kept = kept.dropna()
    scores = ", ".join(f"{algorithm} {accuracy:.1f}%" for algorithm, accuracy in kept.items())
    sentences = [
        f"Always answering the largest class scores {dataset.baseline:.1%}.",
        f"The run with the lowest cost, which you would keep without labels, scores: {scores}.",
    ]
    no_better = kept.index[(kept - 100 * dataset.baseline).round(DECIMALS) <= 0]
    if len(no_better):
        sentences.append(f"That is no better than the largest class for: {', '.join(no_better)}.")
    for algorithm in without_cost:
        mean = runs.loc[runs["algorithm"] == algorithm, "accuracy"].mean()
        sentences.append(f"{algorithm} has no cost to choose a run by. Its runs score {mean:.1%} on average.")
    sentences.append(_screen(deciding_gap(runs)))
    sentences += [_lead(row) for _, row in head_to_head(runs).iterrows()]
    prototypes = split(runs)[1]
    n_gammas = prototypes["gamma"].nunique()
    if n_gammas > 1:
        best = prototypes.iloc[prototypes["accuracy"].argmax()]
        sentences.append(
            f"Each figure for {KPROTOTYPES} is the mean over its {n_gammas} gammas. "
            f"Its best single run scores {best['accuracy']:.1%}, at gamma {best['gamma']:g}."
        )
    n_runs = (runs["algorithm"] == KMEANS).sum()
    if n_runs < FEW_RUNS:
        sentences.append(f"With fewer than {FEW_RUNS} runs for each setting, these intervals are too narrow.")
    return sentences


def _screen(gap: Estimate) -> str:
    measured = f"its gap is {gap.show(1, ' points')}, against a limit of {SCREEN_POINTS}"
    if gap.value <= SCREEN_POINTS:
        sentence = f"The table passes the screen: {measured}."
    else:
        sentence = f"The table fails the screen: {measured}. The paper would not compare the two on it."
    if gap.low <= SCREEN_POINTS < gap.high:
        sentence += " Other starts could reverse that."
    return sentence


def _lead(row: pd.Series) -> str:
    lead = Estimate(row["lead"], row["low"], row["high"])
    if pd.isna(lead.value):
        return f"{MEASURES[row['measure']]}: one of the two has no valid run, so there is nothing to compare."
    values = (
        f"{MEASURES[row['measure']]}: {KMEANS} {row[KMEANS]:.1f}%, {KPROTOTYPES} {row[KPROTOTYPES]:.1f}%."
    )
    if lead.low > 0:
        return f"{values} {KMEANS} leads by {lead.show(1, ' points')}."
    if lead.high < 0:
        reversed_lead = Estimate(-lead.value, -lead.high, -lead.low)
        return f"{values} {KPROTOTYPES} leads by {reversed_lead.show(1, ' points')}."
    return f"{values} Neither is clearly ahead: the difference is {lead.show(1, ' points')}."
