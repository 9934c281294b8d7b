"""What refinement buys: `python benchmarks/optima.py [SOURCE]`, with a source as for `load_dataset`.

Over 30 seeds it compares the default fit with the plain one, and with as many plain restarts as fit in the
same time. Each of the three runs in a process of its own, ten seeds at a time, in turn.
"""

import json
import sys

import numpy as np
import pandas as pd
from harness import in_own_process, measure, record

import clusterlib

ROUNDS, SEEDS = 3, 10
# The estimator, the table, k, and the lowest cost known for UCI's own file.
CASES = [
    ("KModes", "mushroom", 2, 62474),
    ("KModes", "mushroom", 8, 39652),
    ("KModes", "mushroom", 17, 31057),
    ("KMeans", "mushroom", 8, np.nan),
    ("KPrototypes", "credit", 5, np.nan),
]


def fits(source: str, round_: int, options: list[dict]) -> list[dict]:
    """Each case with its own options, over this round's seeds."""
    results = []
    for case, ((estimator, name, k, _), chosen) in enumerate(zip(CASES, options, strict=True)):
        Model, table = getattr(clusterlib, estimator), clusterlib.load_dataset(name, source).features
        cao = Model(k, init="cao", refine=False).fit(table).inertia_  # which also warms up
        for seed in range(round_ * SEEDS, (round_ + 1) * SEEDS):
            model = Model(k, random_state=seed, **chosen)
            seconds = measure(lambda model=model, table=table: model.fit(table))[1]
            results.append(
                {"case": case, "seed": seed, "seconds": seconds, "cost": model.inertia_, "cao": cao}
            )
    return results


def compare(source: str) -> pd.DataFrame:
    def run(round_: int, options: list[dict]) -> pd.DataFrame:
        return pd.DataFrame(in_own_process(__file__, source, round_, json.dumps(options))).set_index(
            ["case", "seed"]
        )

    def seconds(results: pd.DataFrame) -> pd.Series:
        return results.seconds.groupby("case").median()

    hundred = seconds(run(0, [{"refine": False, "n_init": 100}] * len(CASES)))
    rounds = []
    for round_ in range(ROUNDS):
        plain, default = run(round_, [{"refine": False}] * len(CASES)), run(round_, [{}] * len(CASES))
        # Restarts in a batch get cheaper, so the count comes from the line through 10 and 100 of them.
        n_init = 10 + 90 * (seconds(default) - seconds(plain)) / (hundred - seconds(plain))
        more = run(round_, [{"refine": False, "n_init": int(np.clip(n, 10, 5000))} for n in n_init])
        rounds.append(pd.concat({"plain": plain, "default": default, "restarts": more}, names=["fit"]))

    lines = []
    for case, results in pd.concat(rounds).groupby("case"):
        estimator, name, k, known = CASES[case]
        if np.isnan(known):
            known = results.cost.min()
        plain = results.loc["plain"]
        for fit in ("plain", "default", "restarts"):
            own = results.loc[fit]
            lines.append(
                {
                    "case": f"{estimator}({k}), {name}",
                    "known": known,
                    "fit": fit,
                    "hits": (own.cost <= known * (1 + 1e-9)).sum(),
                    "median_excess_percent": round(100 * (own.cost.median() / known - 1), 3),
                    "lowest": own.cost.min(),
                    "time_over_plain": round(own.seconds.median() / plain.seconds.median(), 1),
                    "worse_than_plain": (own.cost > plain.cost * (1 + 1e-9)).sum(),
                    "worse_than_cao": (own.cost > own.cao * (1 + 1e-9)).sum(),
                }
            )
    return pd.DataFrame(lines)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(json.dumps(fits(sys.argv[2], int(sys.argv[3]), json.loads(sys.argv[4]))))
    else:
        record("optima", compare(sys.argv[1] if sys.argv[1:] else "bundled"))
