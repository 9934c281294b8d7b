"""How time and memory grow on one machine: `python benchmarks/scaling.py`.

The time of an iteration is that of a plain fit stopped at 11 assignments, less one stopped at 1, over the
assignments between. Each size runs in a process of its own, in turn with the others.
"""

import json
import sys
import time
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from harness import RESULTS, adult_like, in_own_process, measure, record

import clusterlib

ROUNDS = 3
SERIES = {"rows": (50_000, 500_000, 5_000_000), "columns": (20, 200, 2000), "clusters": (4, 40, 400)}
WHOLE_FITS = (
    "KMeans, 5 million rows",
    "KPrototypes, 5 million rows",
    "KPrototypes, 30,000 levels",
    "KPrototypes, 2,000 columns",
)


def wide_table(n_columns: int, n_rows: int = 20_000) -> pd.DataFrame:
    """Half numbers and half categories of five levels, with no groups in them, so that runs are long."""
    rng = np.random.default_rng(0)
    numbers = {f"x{j}": rng.normal(size=n_rows) for j in range(n_columns // 2)}
    levels = {
        f"c{j}": pd.Categorical.from_codes(rng.integers(5, size=n_rows), list("abcde"))
        for j in range(n_columns // 2)
    }
    return pd.DataFrame(numbers | levels)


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


def whole_fit(name: str) -> dict:
    """Default settings, then `predict` on the same rows."""
    table = wide_table(2000) if "columns" in name else adult_like(5_000_000 if "million" in name else 200_000)
    if "levels" in name:
        table["street"] = pd.Series(np.random.default_rng(0).permutation(len(table)) % 30_000).astype("str")
    model = getattr(clusterlib, name.split(",")[0])(8, random_state=0)

    def work() -> float:
        start = time.perf_counter()
        model.fit(table)
        fitting = time.perf_counter() - start
        if not np.array_equal(model.predict(table), model.labels_):
            raise RuntimeError("predict disagrees with the fit")
        return fitting

    fitting, both, extra = measure(work)
    size = table.memory_usage(deep=True).sum() / 1e6
    return {
        "fit": name,
        "rows": len(table),
        "fit_s": fitting,
        "predict_s": both - fitting,
        "table_mb": size,
        "extra_mb": extra,
        "extra_over_table": extra / size,
    }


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
        print(
            json.dumps(iteration(sys.argv[2], int(sys.argv[3])) if sys.argv[3:] else whole_fit(sys.argv[2]))
        )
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
    record("large_fits", pd.DataFrame(in_own_process(__file__, name) for name in WHOLE_FITS))
