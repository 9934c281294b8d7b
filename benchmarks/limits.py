"""Pass each stated limit, and see the refusal come: `python benchmarks/limits.py`.

Each attempt has a process of its own, with caps on its memory and time that the refused work would break.
"""

import json
import os
import resource
import signal
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import in_own_process, measure, record

from clusterlib import (
    DBSCAN,
    FAMD,
    AgglomerativeClustering,
    FuzzyKPrototypes,
    Gower,
    Kamila,
    KMeans,
    KMedoids,
    KModes,
    LatentClass,
    SpectralClustering,
    encode,
    gower_distances,
    metrics,
    plots,
    read_table,
    rules,
    segment,
)

MEMORY_CAP, TIME_CAP = 3 * 2**30, 30


def numbers(n_rows: int) -> np.ndarray:
    return np.arange(n_rows, dtype=float)[:, None]


def ids(n_rows: int) -> pd.DataFrame:
    return pd.DataFrame({"id": np.arange(n_rows).astype(str)})


def read(text: str, size: int | None = None) -> None:
    Path("big.csv").write_text(text)
    if size:
        os.truncate("big.csv", size)
    read_table("big.csv")


def on_dask(table: pd.DataFrame) -> None:
    import dask.dataframe as dd

    KModes(2).fit(dd.from_pandas(table, npartitions=2))


ATTEMPTS = {
    "clusters": lambda: KMeans(10_001).fit(numbers(20_000)),
    "clusters x levels": lambda: KModes(1000).fit(ids(100_000)),
    "transform": lambda: (
        KMeans(1000, n_init=1, refine=False).fit(numbers(1000)).transform(numbers(10**6 + 1))
    ),
    "encode": lambda: encode(ids(40_000)),
    "levels on Dask": lambda: on_dask(ids(1_100_000)),
    "Gower matrix": lambda: gower_distances(numbers(30_001)),
    "KMedoids": lambda: KMedoids(2, sample_size=30_001).fit(numbers(30_001)),
    "AgglomerativeClustering": lambda: AgglomerativeClustering(2).fit(numbers(30_001)),
    "LatentClass": lambda: LatentClass(3000).fit(numbers(100_000)),
    "SpectralClustering": lambda: SpectralClustering().fit(numbers(100_001)),
    "SpectralClustering's clusters": lambda: SpectralClustering(201).fit(numbers(1000)),
    "SpectralClustering's links": lambda: SpectralClustering(n_neighbors=401).fit(numbers(50_000)),
    "Kamila": lambda: Kamila(2000).fit(numbers(100_000)),
    "FuzzyKPrototypes": lambda: FuzzyKPrototypes(2000).fit(numbers(100_000)),
    "FAMD": lambda: FAMD(2000, types={"id": "nominal"}).fit(ids(100_000)),
    "FAMD's components": lambda: FAMD(101, types={"id": "nominal"}).fit(ids(6000)),
    "DBSCAN": lambda: DBSCAN().fit(numbers(30_001)),
    "DBSCAN's pairs": lambda: DBSCAN(eps=1).fit(numbers(29_000)),
    "silhouette": lambda: metrics.silhouette(numbers(200_001), np.arange(200_001) % 2),
    "neighbours": lambda: Gower().fit(numbers(200_001)).neighbors(numbers(200_001), 1),
    "clusters x classes": lambda: metrics.purity(range(10_001), range(10_001)),
    "rules": lambda: rules(numbers(201), range(201)),
    "heat map": lambda: plots.contingency(range(201), range(201)),
    "map of the rows": lambda: plots.row_map(numbers(10_001), sample_size=None),
    "dendrogram": lambda: plots.dendrogram(AgglomerativeClustering().fit(numbers(501)), max_leaves=501),
    "file size": lambda: read("a,b\n1,2\n", 3 * 10**9),
    "file cells": lambda: read("a," * 19_000 + "\n" + "1,2\n" * 20_000),
    "file columns": lambda: read("a," * 30_000),
    "columns for segments": lambda: segment(np.zeros((100, 2501))),
    "segments": lambda: segment(numbers(5000), n_clusters=1000),
}


def attempt(name: str) -> dict:
    def refusal() -> str:
        try:
            ATTEMPTS[name]()
        except ValueError as error:
            return str(error)
        raise RuntimeError(f"{name} was not refused")

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    signal.alarm(TIME_CAP)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        message, seconds, memory = measure(refusal)
    return {"limit": name, "seconds": round(seconds, 2), "extra_mb": round(memory), "message": message}


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(json.dumps(attempt(sys.argv[2])))
    else:
        record("limits", pd.DataFrame(in_own_process(__file__, name) for name in ATTEMPTS))
