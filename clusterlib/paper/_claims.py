"""The paper's six claims, each as a list of checks, and one rule that turns checks into a verdict."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from ..datasets._load import Dataset
from ._results import provenance, titles
from ._study import DATASETS, GAMMAS, run_study
from ._tables import SETTING, TOP_POINTS, screen, split, summarise

CLAIMS = {
    1: "On the large data sets, k-means takes 2 to 3 times as long as k-prototypes.",
    2: "The cause is the added dimensions, not more iterations.",
    3: "Only Soybean, Voting and Mushroom pass the screen.",
    4: "Best accuracies differ by under 1 point on Soybean and Mushroom, and by about 2 on Voting.",
    5: "Both have about as many valid runs, but those of k-means crowd into the top interval.",
    6: "The lowest-cost runs of k-means are one clustering, with the best accuracy; "
    "those of k-prototypes can be several, with different accuracies.",
}
LARGE = ("adult", "bank")
SCREENED = ("soybean", "voting", "mushroom")

# A data set, what was measured on it, and whether each check holds there.
Finding = tuple[str, str, dict[str, bool]]


def check_claims(runs: pd.DataFrame, timings: pd.DataFrame) -> pd.DataFrame:
    """Every check behind the verdicts: `claim`, `dataset`, `measured`, `check`, and whether it `holds`.

    `runs` and `timings` are the tables of `run_study` and `time_study`, joined over all six data sets.
    Where two values are measured, that of k-means comes first, and that of k-prototypes is the mean over
    the gammas.

    Examples
    --------
    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> check_claims(paper.run_study(voting, n_runs=2), paper.time_study(voting, n_runs=2))
    Traceback (most recent call last):
    ValueError: the claims need all six data sets, but the runs have no 'soybean'
    """
    for what, table, needed in [("runs", runs, DATASETS), ("timings", timings, LARGE)]:
        if missing := [name for name in needed if name not in set(table.get("dataset", ()))]:
            raise ValueError(f"the claims need all six data sets, but the {what} have no {missing[0]!r}")
    summary, textbook = summarise(runs), timings[timings["code"] == "textbook"]
    findings = [
        _slower(textbook),
        _dimensions(textbook),
        _screened(screen(runs)),
        _same_best(summary),
        _more_stable(summary),
        _one_optimum(summary),
    ]
    rows = [
        (claim, name, measured, check, bool(holds))
        for claim, found in zip(CLAIMS, findings, strict=True)
        for name, measured, checks in found
        for check, holds in checks.items()
    ]
    return pd.DataFrame(rows, columns=["claim", "dataset", "measured", "check", "holds"])


def _means(table: pd.DataFrame, name: str, column: str) -> tuple[float, float]:
    """One column on one data set: for k-means, and for k-prototypes averaged over the gammas."""
    means, prototypes = split(table[table["dataset"] == name])
    return means[column].mean(), prototypes[column].mean()


def _ratio(table: pd.DataFrame, name: str, column: str) -> float:
    means, prototypes = _means(table, name, column)
    return means / prototypes


def _slower(timings: pd.DataFrame) -> Iterator[Finding]:
    for name in LARGE:
        time = _ratio(timings, name, "seconds")
        checks = {"k-means is slower": time > 1, "at least 2 times": time >= 2, "at most 3 times": time <= 3}
        yield name, f"{time:.2f} times", checks


def _dimensions(timings: pd.DataFrame) -> Iterator[Finding]:
    for name in LARGE:
        iterations = _ratio(timings, name, "n_iter")
        each = _ratio(timings, name, "seconds") / iterations
        checks = {
            "an iteration of k-means takes longer": each > 1,
            "that is the larger of the two factors": each > iterations,
            "k-means needs at most a quarter more iterations": iterations <= 1.25,
        }
        yield name, f"{iterations:.2f} times the iterations, each {each:.2f} times as long", checks


def _screened(table: pd.DataFrame) -> Iterator[Finding]:
    passes = table.set_index("dataset")["passes"]
    for name in DATASETS:
        checks = {"passes": passes[name]} if name in SCREENED else {"fails": not passes[name]}
        yield name, "passes" if passes[name] else "fails", checks


def _same_best(summary: pd.DataFrame) -> Iterator[Finding]:
    for name in SCREENED:
        means, prototypes = _means(summary, name, "best")
        gap = abs(means - prototypes)
        checks = (
            {"1 to 3 points apart": 1 <= gap <= 3} if name == "voting" else {"under 1 point apart": gap < 1}
        )
        yield name, f"{means:.1f}% against {prototypes:.1f}%", checks


def _more_stable(summary: pd.DataFrame) -> Iterator[Finding]:
    summary = summary.assign(crowded=100 * summary["top"] / summary["valid"])
    for name in SCREENED:
        valid, crowded = _means(summary, name, "valid"), _means(summary, name, "crowded")
        checks = {
            # Three standard errors of a share of 100 runs, at their widest.
            "the shares of valid runs are within 15 points": abs(valid[0] - valid[1]) <= 15,
            "more of k-means' valid runs are within 1 point of its best": crowded[0] > crowded[1],
        }
        measured = "{:.0f}% against {:.0f}% valid, of which {:.0f}% against {:.0f}% at the top"
        yield name, measured.format(*valid, *crowded), checks


def _one_optimum(summary: pd.DataFrame) -> Iterator[Finding]:
    for name in SCREENED:
        means, prototypes = split(summary[summary["dataset"] == name])
        spread, gap = means["spread"].max(), round((means["best"] - means["accuracy"]).max(), 10)
        checks = {
            "the lowest-cost runs of k-means have one accuracy": spread == 0,
            "it is within 1 point of its best": gap <= TOP_POINTS,
            "those of k-prototypes have several, at some gamma": prototypes["spread"].max() > 0,
        }
        measured = f"accuracies span {spread:.1f} against {prototypes['spread'].max():.1f} points"
        yield name, f"{measured}, k-means {abs(gap):.1f} below its best", checks


def _verdict(holds: pd.Series) -> str:
    return "reproduced" if holds.all() else "partly" if holds.mean() > 0.5 else "not reproduced"


def verdicts(checks: pd.DataFrame, datasets: Sequence[Dataset]) -> pd.DataFrame:
    """The table `claims.csv`: `claim`, what the `paper` says, what was `measured`, and the `verdict`.

    A claim is "reproduced" if all of its checks hold, "partly" if more than half do, and otherwise "not
    reproduced". `checks` comes from `check_claims`; `datasets` lets each row name its source.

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
        found = dict(zip(own["dataset"], own["measured"], strict=True))
        measured = "; ".join(f"{title[name]}: {text}" for name, text in found.items())
        source = provenance([data for data in datasets if data.name in found])
        measured += f". {own['holds'].sum()} of {len(own)} checks hold. {source}"
        rows.append((claim, CLAIMS[claim], measured, _verdict(own["holds"])))
    return pd.DataFrame(rows, columns=["claim", "paper", "measured", "verdict"])


def verdicts_over_seeds(
    datasets: Sequence[Dataset],
    timings: pd.DataFrame,
    *,
    seeds: Iterable[int],
    n_runs: int = 100,
    gammas: Sequence[float] = GAMMAS,
) -> pd.DataFrame:
    """Repeat the study for each seed: a row for each `seed` and `claim`, with `held`, `checks` and `verdict`.

    Nothing is timed again. A seed changes how many iterations the runs need, not what one costs, so each
    time in `timings` is scaled by that seed's iterations.

    Examples
    --------
    >>> verdicts_over_seeds([], pd.DataFrame(), seeds=[]).columns.tolist()
    ['seed', 'claim', 'held', 'checks', 'verdict']
    """
    rows = []
    for seed in seeds:
        runs = pd.concat(
            run_study(data, n_runs=n_runs, gammas=gammas, random_state=seed) for data in datasets
        )
        scaled = timings.rename(columns={"n_iter": "timed"}).merge(summarise(runs), on=SETTING)
        if len(scaled) != len(timings):
            raise ValueError(
                f"the timings hold a data set or a gamma that is not among those to run: {gammas}"
            )
        scaled["seconds"] *= scaled["n_iter"] / scaled["timed"]
        for claim, holds in check_claims(runs, scaled).groupby("claim")["holds"]:
            rows.append((seed, claim, holds.sum(), len(holds), _verdict(holds)))
    return pd.DataFrame(rows, columns=["seed", "claim", "held", "checks", "verdict"])
