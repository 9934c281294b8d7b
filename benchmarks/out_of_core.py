"""Fit a Parquet table larger than the Dask workers' memory: `python benchmarks/out_of_core.py [FILES]`.

It writes FILES files of Adult-like rows to a temporary folder, and fits on two worker processes on loopback.
"""

import pickle
import sys
import tempfile
import time
import warnings
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from harness import adult_like, measure, record

from clusterlib import KPrototypes
from clusterlib.cluster._dask import Partitions

ROWS_IN_A_FILE, FILES = 250_000, 112
WORKERS, MEMORY_LIMIT = 2, 650e6
STEPS, RESTARTS = 3, 10


def write_table(folder: Path, n_files: int) -> int:
    """Write the files, and return the bytes that the table would take in memory."""
    table, rng = adult_like(ROWS_IN_A_FILE), np.random.default_rng(0)
    categories = list(table.select_dtypes("category"))
    for number in range(n_files):
        part = table.assign(fnlwgt=table.fnlwgt + rng.integers(-5000, 5000, len(table)))
        # Not compressed, so that the files themselves are larger than the workers' memory.
        part.to_parquet(folder / f"{number:04}.parquet", compression=None, use_dictionary=categories)
    return n_files * int(table.memory_usage(deep=True).sum())


def peak_mb() -> float:
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def main(n_files: int) -> dict:
    steps, step = [], Partitions.step

    def timed(
        self: Partitions, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray | None
    ) -> np.ndarray:
        start = time.perf_counter()
        latest = step(self, runs, centres, totals)
        sent = len(pickle.dumps((self.space, centres)))
        steps.append(
            {"runs": len(runs), "seconds": time.perf_counter() - start, "sent": sent, "back": latest.nbytes}
        )
        return latest

    Partitions.step = timed
    dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None})  # see docs/scale.md
    warnings.filterwarnings("ignore", "a run still had rows")
    with tempfile.TemporaryDirectory() as folder:
        in_memory = write_table(Path(folder), n_files)
        on_disk = sum(path.stat().st_size for path in Path(folder).iterdir())
        options = {"memory_limit": int(MEMORY_LIMIT), "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with (
            LocalCluster(n_workers=WORKERS, threads_per_worker=1, **options) as cluster,
            Client(cluster) as client,
        ):
            workers = set(client.nthreads())
            model = KPrototypes(8, n_init=RESTARTS, max_iter=STEPS, refine=False, random_state=0)
            table = dd.read_parquet(folder)
            _, seconds, client_mb = measure(lambda: model.fit(table))
            n_rows, predicting, _ = measure(lambda: model.labels_.count().compute())
            peaks = client.run(peak_mb)
    full = pd.DataFrame(steps).query("runs == @RESTARTS").median()
    return {
        "rows": n_rows,
        "parquet_mb": on_disk / 1e6,
        "in_memory_mb": in_memory / 1e6,
        "workers_limit_mb": WORKERS * MEMORY_LIMIT / 1e6,
        "worker_peak_mb": max(peaks.values()),
        "workers_restarted": len(workers - set(peaks)),
        "client_extra_mb": client_mb,
        "iteration_s": full.seconds,
        "other_passes_s": seconds - sum(step["seconds"] for step in steps),
        "predict_s": predicting,
        "bytes_to_a_worker": full.sent,
        "bytes_from_a_partition": full.back,
    }


if __name__ == "__main__":
    figures = main(int(sys.argv[1]) if sys.argv[1:] else FILES)
    record(
        "out_of_core",
        pd.Series(figures, name="value").rename_axis("measure").reset_index(),
        "dask",
        save=not sys.argv[1:],
    )
