"""Time clusterlib against its peers, and print the tables of docs/performance.md: `make bench`.

Each contestant gets a process of its own in each round, warms up (peers compile on first use), and then times
a few fits. The contestants take turns, so that a slow minute of the machine falls on them all. The record is
written after each case, and cases that are not run keep their figures.
"""

import argparse
import json
import sys
import time

import numpy as np
import pandas as pd
from cases import CASES, FURTHER, MAIN, TABLES
from contestants import MODELS, OURS, PEERS, cost_of
from harness import RESULTS, in_own_process, measure, write_results

PATIENCE = 6  # seconds after which a process starts no further fit
WARM_UP_ROWS = 1500
# kmodes is too slow for a hundred restarts, so its time is scaled up from this many.
FEW_RESTARTS = {("kmodes", "k-modes"): 10, ("kmodes", "k-prototypes"): 2}
OTHER = "other checkout"
GROUPS = {"main": MAIN, "further": FURTHER}


def time_fits(name: str, contestant: str, round_: int) -> list[dict[str, float]]:
    case = CASES[name]
    prepare = (OURS | PEERS)[contestant]
    table = TABLES[case.table]()
    table_mb = table.memory_usage(deep=True).sum() / 1e6
    if case.table != "many columns":  # where even a few rows take seconds
        prepare(table[:WARM_UP_ROWS], case.method, case.k)(0, 2)
    fit = prepare(table, case.method, case.k)
    restarts = FEW_RESTARTS.get((contestant, case.method), case.restarts)

    fits = []
    start = time.perf_counter()
    for seed in range(round_ * case.fits, (round_ + 1) * case.fits):
        result, seconds, memory = measure(lambda seed=seed: fit(seed, restarts))
        if contestant == "without that column":  # another table, so its cost says nothing
            cost = np.nan
        elif case.method in MODELS:
            cost = cost_of(table, result, case.method)
        else:
            cost = result if isinstance(result, float) else np.nan
        del result
        if fits:  # later fits reuse memory that the first has claimed
            memory = np.nan
        seconds *= case.restarts / restarts
        fits.append({"seconds": seconds, "mb": memory, "table_mb": table_mb, "cost": cost})
        if time.perf_counter() - start > PATIENCE:
            break
    return fits


def race(name: str, other_python: str | None) -> pd.DataFrame:
    """A row for each contestant."""
    case = CASES[name]
    entries = {contestant: (contestant, sys.executable) for contestant in ["default", *case.rivals]}
    if other_python and name.startswith("5m"):
        entries[OTHER] = ("default", other_python)
    fits = pd.DataFrame(
        {"contestant": label, **fit}
        for round_ in range(case.rounds)
        for label, (contestant, python) in entries.items()
        for fit in in_own_process(__file__, name, contestant, round_, python=python)
    )
    summary = fits.groupby("contestant", sort=False).agg(
        fits=("seconds", "size"),
        seconds=("seconds", "median"),
        fastest=("seconds", "min"),
        slowest=("seconds", "max"),
        extra_mb=("mb", "median"),
        table_mb=("table_mb", "first"),
        cost=("cost", "median"),
    )
    return pd.concat({name: summary}, names=["case"]).reset_index()


def main() -> None:
    from tables import chart, markdown  # here, so that the timed processes load no plotting library

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default all: {', '.join([*GROUPS, *CASES])}")
    parser.add_argument(
        "--against", metavar="PYTHON", help="another checkout's, to race on five million rows"
    )
    parser.add_argument("--tables", action="store_true", help="time nothing, and print the recorded figures")
    options = parser.parse_args()
    chosen = [name for word in options.cases or CASES for name in GROUPS.get(word, [word])]
    if unknown := set(chosen) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}; see --help")

    results = pd.read_csv(RESULTS / "speed.csv", skiprows=1)
    for name in [] if options.tables else chosen:
        start = time.perf_counter()
        latest = race(name, options.against)
        shown = latest.to_string(index=False, float_format="{:.6g}".format)
        print(f"{shown}\n({time.perf_counter() - start:.0f} s)\n", flush=True)
        results = pd.concat([results[results.case != name], latest[latest.contestant != OTHER]])
        order = results.case.map(list(CASES).index).to_numpy()
        results = results.iloc[np.argsort(order, kind="stable")].reset_index(drop=True)
        write_results("speed", results, *PEERS)
    chart(results)
    print(markdown(results))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(json.dumps(time_fits(sys.argv[2], sys.argv[3], int(sys.argv[4]))))
    else:
        main()
