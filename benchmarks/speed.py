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
from harness import RESULTS, in_own_process, measure, record
from threadpoolctl import threadpool_limits

import clusterlib
from clusterlib._core.rows import Rows

ROUNDS = 3
# kmodes is too slow for a hundred restarts, so its time is scaled up from this many.
FEW_RESTARTS = {("kmodes", "k-modes"): 10, ("kmodes", "k-prototypes"): 2}


class Case(NamedTuple):
    method: str
    dataset: str
    k: int
    restarts: int
    peers: tuple[str, ...]
    fits: int  # in each process, with a seed each
    rows: int | None = None


CASES = {
    "k-means, Adult, k = 2, 100 restarts": Case("k-means", "adult", 2, 100, ("scikit-learn",), 2),
    "k-means, Adult, k = 8, 10 restarts": Case("k-means", "adult", 8, 10, ("scikit-learn",), 3),
    "k-means, Adult, k = 8, one run": Case("k-means", "adult", 8, 1, ("scikit-learn",), 15),
    "k-modes, Mushroom, k = 2, 100 restarts": Case(
        "k-modes", "mushroom", 2, 100, ("kmodes", "kluster-fudge"), 5
    ),
    "k-prototypes, Adult, k = 2, 100 restarts": Case(
        "k-prototypes", "adult", 2, 100, ("kmodes", "FasterKModes"), 3
    ),
    "Gower matrix, 10,000 Adult rows": Case("Gower", "adult", 0, 1, ("gower_exp",), 3, 10_000),
}
PATIENCE = 6  # seconds after which a process starts no further fit


def time_fits(name: str, contestant: str, round_: int) -> list[dict[str, float]]:
    case, prepare = CASES[name], (OURS | PEERS)[contestant]
    table = clusterlib.load_dataset(case.dataset).features[: case.rows]
    prepare(table[:1500], case.method, case.k)(0, 2)
    fit, restarts = (
        prepare(table, case.method, case.k),
        FEW_RESTARTS.get((contestant, case.method), case.restarts),
    )
    fits, start = [], time.perf_counter()
    for seed in range(round_ * case.fits, (round_ + 1) * case.fits):
        result, seconds, memory = measure(lambda seed=seed: fit(seed, restarts))
        cost = np.nan if case.method == "Gower" else cost_of(table, result, case.method)
        # Later fits reuse memory that the first has claimed.
        fits.append(
            {"seconds": seconds * case.restarts / restarts, "mb": np.nan if fits else memory, "cost": cost}
        )
        del result
        if time.perf_counter() - start > PATIENCE:
            break
    return fits


def product_share(name: str) -> float:
    """The share of a fit, on one thread, that is spent in products with the table's dense form."""
    case, spent, dense = CASES[name], [], Rows.dense

    class Timed(np.ndarray):
        def __rmatmul__(self, other: np.ndarray) -> np.ndarray:
            start = time.perf_counter()
            product = other @ self.view(np.ndarray)
            spent.append(time.perf_counter() - start)
            return product

    fit = OURS["clusterlib"](clusterlib.load_dataset(case.dataset).features, case.method, case.k)
    fit(0, 2)
    Rows.dense = lambda rows, block: dense(rows, block).view(Timed)
    with threadpool_limits(1):
        total = measure(lambda: [fit(seed, case.restarts) for seed in range(case.fits)])[1]
    Rows.dense = dense
    return sum(spent) / total


def race(name: str) -> pd.DataFrame:
    case = CASES[name]
    contestants = [*case.peers, *(own for own in OURS if own != "defaults" or case.method != "Gower")]
    fits = pd.DataFrame(
        {"contestant": contestant, **fit}
        for round_ in range(ROUNDS)
        for contestant in contestants
        for fit in in_own_process(__file__, name, contestant, round_)
    ).groupby("contestant", sort=False)
    summary = fits.agg(
        fits=("seconds", "size"),
        seconds=("seconds", "median"),
        fastest=("seconds", "min"),
        slowest=("seconds", "max"),
        extra_mb=("mb", "median"),
        cost=("cost", "median"),
    )
    summary["ratio"] = summary.seconds / summary.seconds["clusterlib"]
    summary.loc["clusterlib", "product_share"] = np.nan if case.method == "Gower" else product_share(name)
    return pd.concat({name: summary}, names=["case"]).reset_index()


def chart(table: pd.DataFrame) -> None:
    peers = table[table.contestant.isin(PEERS)][::-1]
    clusterlib.plots.use_theme()
    figure, ax = plt.subplots(figsize=(8.5, 3.8), layout="constrained")
    bars = ax.barh(peers.case + "\nagainst " + peers.contestant, peers.ratio - 1, left=1, log=True)
    ax.bar_label(bars, [f"{ratio:,.{int(ratio < 20)}f}x" for ratio in peers.ratio], padding=3)
    ax.set(xlabel="the peer's median time over clusterlib's (log scale)", xlim=(1, 3 * peers.ratio.max()))
    ax.set_title("How many times as fast as each peer")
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
