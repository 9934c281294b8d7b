"""Time clusterlib against its peers: `make bench`, or `python benchmarks/speed.py [WORD IN A CASE ...]`.

Each contestant gets a process of its own in each round, warms up (peers compile on first use), and then times
a few fits. The contestants take turns, so that a slow minute of the machine falls on them all.
"""

import json
import sys
import time
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from contestants import OURS, PEERS, cost_of
from harness import RESULTS, adult_like, in_own_process, measure, record
from sklearn.datasets import load_iris, make_blobs

import clusterlib

ROUNDS = 3
PATIENCE = 6  # seconds after which a process starts no further fit
WARM_UP_ROWS = 1500
# kmodes is too slow for a hundred restarts, so its time is scaled up from this many.
FEW_RESTARTS = {("kmodes", "k-modes"): 10, ("kmodes", "k-prototypes"): 2}


def with_many_levels() -> pd.DataFrame:
    towns = np.random.default_rng(0).integers(30_000, size=200_000)
    return adult_like(len(towns)).assign(town=[f"town {number}" for number in towns])


TABLES = {
    "adult": lambda: clusterlib.load_dataset("adult").features,
    "part of adult": lambda: clusterlib.load_dataset("adult").features[:10_000],
    "mushroom": lambda: clusterlib.load_dataset("mushroom").features,
    "iris": lambda: load_iris(as_frame=True).data,
    "blobs": lambda: pd.DataFrame(make_blobs(100_000, 20, centers=100, cluster_std=4, random_state=0)[0]),
    "noise": lambda: pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 20))),
    "many levels": with_many_levels,
}


class Case(NamedTuple):
    method: str
    table: str
    k: int
    restarts: int  # of the peers, and of the plain fit
    fits: int  # in each process, with a seed each
    rivals: tuple[str, ...]  # of the default fit


ON_ADULT = ("scikit-learn", "plain", "n_init=10", "text columns")
CASES = {
    "k-means, Adult, k = 8": Case("k-means", "adult", 8, 10, 4, ON_ADULT),
    "k-means, Adult, k = 30": Case("k-means", "adult", 30, 10, 3, ON_ADULT),
    "k-means, 100,000 rows in blobs, k = 100": Case("k-means", "blobs", 100, 1, 2, ("bkmeans",)),
    "k-means, 100,000 rows of noise, k = 100": Case("k-means", "noise", 100, 1, 1, ("bkmeans",)),
    "k-means, Iris, k = 3": Case("k-means", "iris", 3, 10, 50, ("scikit-learn", "plain")),
    "k-means, Adult, k = 2, 100 restarts": Case("k-means", "adult", 2, 100, 2, ("scikit-learn", "plain")),
    "k-modes, Mushroom, k = 2, 100 restarts": Case(
        "k-modes", "mushroom", 2, 100, 5, ("kmodes", "kluster-fudge", "plain")
    ),
    "k-prototypes, Adult, k = 2, 100 restarts": Case(
        "k-prototypes", "adult", 2, 100, 3, ("kmodes", "FasterKModes", "plain")
    ),
    "latent classes, Mushroom, k = 2": Case("latent classes", "mushroom", 2, 10, 3, ("stepmix",)),
    "latent classes, Mushroom, k = 8": Case("latent classes", "mushroom", 8, 10, 3, ("stepmix",)),
    "Gower matrix, 10,000 Adult rows": Case("Gower", "part of adult", 0, 1, 3, ("gower_exp",)),
    "k-prototypes, 200,000 rows, 30,000 levels": Case(
        "k-prototypes", "many levels", 8, 10, 3, ("without that column",)
    ),
    "k-medoids, Adult, k = 8": Case("k-medoids", "adult", 8, 1, 2, ("8,000 rows",)),
    "k-medoids, 10,000 Adult rows, k = 8": Case("k-medoids", "part of adult", 8, 1, 2, ("sample_size=1500",)),
}
OF_ANOTHER_TABLE = ("without that column", "8,000 rows")  # so their costs say nothing


def time_fits(name: str, contestant: str, round_: int) -> list[dict[str, float]]:
    case = CASES[name]
    prepare = (OURS | PEERS)[contestant]
    table = TABLES[case.table]()
    prepare(table[:WARM_UP_ROWS], case.method, case.k)(0, 2)
    fit = prepare(table, case.method, case.k)
    restarts = FEW_RESTARTS.get((contestant, case.method), case.restarts)

    fits = []
    start = time.perf_counter()
    for seed in range(round_ * case.fits, (round_ + 1) * case.fits):
        result, seconds, memory = measure(lambda seed=seed: fit(seed, restarts))
        if case.method == "Gower" or contestant in OF_ANOTHER_TABLE:
            cost = np.nan
        else:
            cost = result if isinstance(result, float) else cost_of(table, result, case.method)
        del result
        if fits:  # later fits reuse memory that the first has claimed
            memory = np.nan
        fits.append({"seconds": seconds * case.restarts / restarts, "mb": memory, "cost": cost})
        if time.perf_counter() - start > PATIENCE:
            break
    return fits


def race(name: str) -> pd.DataFrame:
    fits = pd.DataFrame(
        {"contestant": contestant, **fit}
        for round_ in range(ROUNDS)
        for contestant in ["default", *CASES[name].rivals]
        for fit in in_own_process(__file__, name, contestant, round_)
    )
    summary = fits.groupby("contestant", sort=False).agg(
        fits=("seconds", "size"),
        seconds=("seconds", "median"),
        fastest=("seconds", "min"),
        slowest=("seconds", "max"),
        extra_mb=("mb", "median"),
        cost=("cost", "median"),
    )
    summary["over_default"] = summary.seconds / summary.seconds["default"]
    summary["over_plain"] = summary.seconds / summary.seconds.get("plain", np.nan)
    return pd.concat({name: summary}, names=["case"]).reset_index()


def chart(table: pd.DataFrame) -> None:
    """The default fit against each peer, except where the peer's hundred restarts are far more work."""
    peers = table[table.contestant.isin(PEERS) & ~table.case.str.contains("restarts")][::-1]
    ratios = peers.over_default
    clusterlib.plots.use_theme()
    figure, ax = plt.subplots(figsize=(8.5, 4), layout="constrained")
    bars = ax.barh(peers.case + "\nagainst " + peers.contestant, ratios - 1, left=1, log=True)
    ax.bar_label(bars, [f"{ratio:,.{int(ratio < 20)}f}x" for ratio in ratios], padding=3)
    ax.axvline(1, color="grey", linewidth=1)
    ax.set(xlabel="the peer's median time over clusterlib's (log scale)")
    ax.set_xlim(min(ratios.min(), 1) / 2, 2 * ratios.max())
    ax.set_title("How many times as fast as each peer the default fit is")
    ax.tick_params(axis="y", labelsize=8)
    figure.savefig(RESULTS / "speed.png", dpi=130)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(json.dumps(time_fits(sys.argv[2], sys.argv[3], int(sys.argv[4]))))
        sys.exit()
    chosen = [name for name in CASES if any(word in name for word in sys.argv[1:] or [name])]
    if not chosen:
        sys.exit("no such case; there are: " + "; ".join(CASES))
    results = []
    for name in chosen:
        print(name, "...", file=sys.stderr, flush=True)
        results.append(race(name))
    if len(chosen) < len(CASES):  # the other cases keep their recorded figures
        results.append(pd.read_csv(RESULTS / "speed.csv", skiprows=1).query("case not in @chosen"))
    table = pd.concat(results).sort_values(
        "case", key=lambda cases: cases.map(list(CASES).index), kind="stable"
    )
    record("speed", table, *PEERS)
    chart(table)
