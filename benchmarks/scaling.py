"""How time grows on one machine: `python benchmarks/scaling.py`.

The time of an iteration is that of a plain fit stopped at 11 assignments, less one stopped at 1, over the
assignments between. Each size runs in a process of its own, in turn with the others.
"""

import json
import sys
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from harness import RESULTS, adult_like, in_own_process, measure, record, wide_table

import clusterlib

ROUNDS = 3
SERIES = {"rows": (50_000, 500_000, 5_000_000), "columns": (20, 200, 2000), "clusters": (4, 40, 400)}


def iteration(axis: str, size: int) -> float:
    table = wide_table(size) if axis == "columns" else adult_like(size if axis == "rows" else 100_000)
    k = size if axis == "clusters" else 8
    warnings.filterwarnings("ignore", "a run still had rows")

    def fit(max_iter: int) -> tuple[float, int]:
        model = clusterlib.KMeans(k, init=table[:k], refine=False, max_iter=max_iter)
        return measure(lambda: model.fit(table))[1], model.n_iter_

    fit(1)
    pairs = [(fit(11), fit(1)) for _ in range(1 if len(table) > 10**6 else 3)]
    return float(np.median([(long[0] - short[0]) / (long[1] - short[1]) for long, short in pairs]))


def chart(times: pd.DataFrame) -> None:
    clusterlib.plots.use_theme()
    figure, axes = plt.subplots(1, 3, figsize=(9, 3.2), layout="constrained")
    for ax, (axis, line) in zip(axes, times.groupby("axis", sort=False), strict=True):
        sizes, ms = line["size"].to_numpy(), 1000 * line.seconds.to_numpy()
        ax.loglog(sizes, ms, "o-", label="measured")
        ax.loglog(sizes, ms[0] * sizes / sizes[0], "--", color="grey", label="in proportion")
        ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
        ax.set_xlabel(axis)
    axes[0].set_ylabel("time for an iteration (ms)")
    axes[0].legend()
    figure.suptitle("The time for an iteration against the size of the job")
    figure.savefig(RESULTS / "scaling.png", dpi=130)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(json.dumps(iteration(sys.argv[2], int(sys.argv[3]))))
        sys.exit()
    times = pd.DataFrame(
        {"axis": axis, "size": size, "seconds": in_own_process(__file__, axis, size)}
        for _ in range(ROUNDS)
        for axis, sizes in SERIES.items()
        for size in sizes
    )
    times = times.groupby(["axis", "size"], sort=False, as_index=False).median()
    times["growth"] = times.seconds / times.groupby("axis").seconds.shift()
    record("scaling", times)
    chart(times)
