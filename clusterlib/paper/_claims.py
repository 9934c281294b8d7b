"""The paper's six claims, and the one rule that turns their checks into a verdict."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from .._packaged import packaged
from ..datasets import Dataset
from . import _checks
from ._checks import FAILS, HOLDS, SCREENED, Results
from ._resampling import resample
from ._results import provenance, titles
from ._speed import textbook_times
from ._study import ALGORITHMS, DATASETS, GAMMAS, run_study

CLAIMS = {
    1: "On the large data sets, k-means takes 2 to 3 times as long as k-prototypes.",
    2: "The cause is the added dimensions, not more iterations.",
    3: "Only Soybean, Voting and Mushroom pass the screen.",
    4: "Best accuracies differ by under 1 point on Soybean and Mushroom, and by about 2 on Voting.",
    5: "Both have about as many valid runs, but those of k-means crowd into the top interval.",
    6: "The lowest-cost runs of k-means are one clustering, with the best accuracy; "
    "those of k-prototypes can be several, with different accuracies.",
}
ESTIMATES = {
    1: "ratio of times",
    2: "ratio for one iteration, over that of iterations",
    3: "gap, in points",
    4: "points apart",
    5: "lead, in points",
    6: "span, in points",
}
ON_TIME = (1, 2)
ONE_MACHINE = "A verdict on time is about one program on one machine."
LARGE = ("adult", "bank")
CHECKS = {
    1: (_checks.slower, LARGE),
    2: (_checks.dimensions, LARGE),
    3: (_checks.screened, DATASETS),
    4: (_checks.same_best, SCREENED),
    5: (_checks.more_stable, SCREENED),
    6: (_checks.one_optimum, SCREENED),
}


def check_claims(runs: pd.DataFrame, timings: pd.DataFrame) -> pd.DataFrame:
    """The checks behind the verdicts: one for each claim and each data set that it is about.

    A check holds if the 95% interval of its estimate lies wholly where the claim says, fails if it lies
    wholly elsewhere, and is otherwise unclear. A side remark of the claim can only make that worse.

    Parameters
    ----------
    runs, timings : DataFrame
        The tables of `run_study` and `time_study`, joined over all six data sets.

    Returns
    -------
    DataFrame
        `claim`, `dataset`, what was `measured`, the `check` in words, whether it `holds`, its `outcome`
        ("holds", "fails" or "unclear"), the `estimate` with its interval from `low` to `high`, and the
        claimed range from `least` to `most`. Of two measured values, that of k-means comes first, and that of
        k-prototypes is the mean over the gammas.

    Examples
    --------
    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> check_claims(paper.run_study(voting, n_runs=2), paper.time_study(voting, n_runs=2))
    Traceback (most recent call last):
    ValueError: the claims need all six data sets, but the runs have no 'soybean'
    """
    _require(DATASETS, runs, "runs")
    _require(LARGE, timings, "timings")
    _require(LARGE, textbook_times(timings), "timings of the textbook code")
    return run_checks({name: results_on(name, runs, timings) for name in DATASETS})


def results_on(name: str, runs: pd.DataFrame, timings: pd.DataFrame) -> Results:
    own = runs[(runs["dataset"] == name) & runs["algorithm"].isin(ALGORITHMS)]
    return Results(name, own, resample(own), timings[timings["dataset"] == name])


def run_checks(results: Mapping[str, Results]) -> pd.DataFrame:
    rows = []
    for claim, (check_on, names) in CHECKS.items():
        for name in names:
            check = check_on(results[name])
            said = (claim, name, check.measured, check.rule, check.outcome == HOLDS, check.outcome)
            rows.append((*said, *check.estimate, round(check.least, 6), round(check.most, 6)))
    columns = ["claim", "dataset", "measured", "check", "holds", "outcome"]
    return pd.DataFrame(rows, columns=[*columns, "estimate", "low", "high", "least", "most"])


def _require(names: Sequence[str], table: pd.DataFrame, what: str) -> None:
    missing = [name for name in names if name not in set(table.get("dataset", ()))]
    if missing:
        raise ValueError(f"the claims need all six data sets, but the {what} have no {missing[0]!r}")


def verdicts(checks: pd.DataFrame, datasets: Sequence[Dataset]) -> pd.DataFrame:
    """A row for each `claim`: what the `paper` says, what was `measured`, and the `verdict`.

    A claim is "reproduced" if all of its checks hold, and "not reproduced" if more fail than hold. Otherwise
    it is "partly" reproduced if a check fails, and "inconclusive" if some are only unclear. Claim 3 says two
    things, that three tables pass and that three fail, and is not reproduced if either half is not.

    `checks` comes from `check_claims`; `datasets` lets each row name its source.

    Examples
    --------
    >>> from clusterlib import load_dataset
    >>> checks = pd.DataFrame({"claim": 3, "dataset": ["voting"], "measured": "passes", "holds": True})
    >>> verdicts(checks, [load_dataset("voting")]).loc[0, ["measured", "verdict"]].tolist()
    ['Voting: passes. 1 of 1 checks hold. Data: bundled tables.', 'reproduced']
    """
    title = titles(datasets)
    rows = []
    for claim, own in checks.groupby("claim"):
        findings = [f"{title[row.dataset]}: {row.measured}" for row in own.itertuples()]
        source = provenance([data for data in datasets if data.name in set(own["dataset"])])
        measured = f"{'; '.join(findings)}. {own['holds'].sum()} of {len(own)} checks hold. {source}"
        if claim in ON_TIME:
            measured = f"{ONE_MACHINE} {measured}"
        rows.append((claim, CLAIMS[claim], measured, verdict_of(own)))
    return pd.DataFrame(rows, columns=["claim", "paper", "measured", "verdict"])


def verdict_of(checks: pd.DataFrame) -> str:
    holds = checks["holds"].to_numpy()
    fails = (checks["outcome"] == FAILS).to_numpy() if "outcome" in checks else ~holds
    # Only claim 3 has data sets on both sides. A screen that passes all six would get half of them right.
    is_kept = checks["dataset"].isin(SCREENED).to_numpy()
    if any(fails[half].sum() > holds[half].sum() for half in (is_kept, ~is_kept)):
        return "not reproduced"
    if holds.all():
        return "reproduced"
    return "partly" if fails.any() else "inconclusive"


def beside_originals(claims: pd.DataFrame, datasets: Sequence[Dataset]) -> pd.DataFrame:
    """The table of `verdicts`, with the `stand_ins` that each rests on, and the verdict from the `originals`.

    That one is not computed now. It is the record of a full run on UCI's files, `record/uci/claims.csv`. If
    no data set is a stand-in, the table comes back as it is.

    Examples
    --------
    >>> from clusterlib import load_dataset
    >>> claims = pd.DataFrame({"claim": [1, 4], "verdict": "partly"})
    >>> beside_originals(claims, [load_dataset("soybean"), load_dataset("voting")])["stand_ins"].tolist()
    ['', 'Soybean']
    """
    stand_ins = [data.name for data in datasets if data.stand_in]
    if not stand_ins:
        return claims
    resting_on = {
        claim: " and ".join(name.capitalize() for name in names if name in stand_ins)
        for claim, (_, names) in CHECKS.items()
    }
    record = packaged("record") / "uci" / "claims.csv"
    originals = pd.read_csv(record, index_col="claim")["verdict"] if record.is_file() else {}
    return claims.assign(
        stand_ins=[resting_on[claim] for claim in claims["claim"]],
        originals=[originals.get(claim, "not recorded") for claim in claims["claim"]],
    )


def verdicts_over_seeds(
    datasets: Sequence[Dataset],
    timings: pd.DataFrame,
    *,
    seeds: Iterable[int],
    n_runs: int = 100,
    gammas: Sequence[float] = GAMMAS,
) -> pd.DataFrame:
    """Repeat the study for each seed: a row for each `seed` and `claim`, with `held`, `checks` and `verdict`.

    Nothing is timed again. As for the first seed, `timings` gives only what one iteration takes.

    Examples
    --------
    >>> verdicts_over_seeds([], pd.DataFrame(), seeds=[]).columns.tolist()
    ['seed', 'claim', 'held', 'checks', 'verdict']
    """
    rows = []
    for seed in seeds:
        studies = [run_study(data, n_runs=n_runs, gammas=gammas, random_state=seed) for data in datasets]
        for claim, own in check_claims(pd.concat(studies), timings).groupby("claim"):
            rows.append((seed, claim, own["holds"].sum(), len(own), verdict_of(own)))
    return pd.DataFrame(rows, columns=["seed", "claim", "held", "checks", "verdict"])
