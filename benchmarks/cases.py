"""What `speed.py` times: each case's table, its method, and who races the default fit."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from harness import adult_like, wide_table
from sklearn.datasets import load_iris, make_blobs

from clusterlib import load_dataset


def adult() -> pd.DataFrame:
    return load_dataset("adult").features


def with_many_levels() -> pd.DataFrame:
    towns = np.random.default_rng(0).integers(30_000, size=200_000)
    return adult_like(len(towns)).assign(town=[f"town {number}" for number in towns])


def standard_scores() -> pd.DataFrame:
    numbers = adult().select_dtypes("number")
    return (numbers - numbers.mean()) / numbers.std()


TABLES = {
    "adult": adult,
    "part of adult": lambda: adult()[:10_000],
    "adult's numbers": standard_scores,
    "mushroom": lambda: load_dataset("mushroom").features,
    "iris": lambda: load_iris(as_frame=True).data,
    "four groups": lambda: pd.DataFrame(make_blobs(300, 2, centers=4, cluster_std=0.6, random_state=0)[0]),
    "blobs": lambda: pd.DataFrame(make_blobs(100_000, 20, centers=100, cluster_std=4, random_state=0)[0]),
    "noise": lambda: pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 20))),
    "five million": lambda: adult_like(5_000_000),
    "many levels": with_many_levels,
    "many columns": lambda: wide_table(2000),
}


class Case(NamedTuple):
    title: str
    method: str  # a capitalised one is that estimator, with its defaults
    table: str
    k: int
    rivals: tuple[str, ...]  # of the default fit
    fits: int = 1  # in each process, with a seed each
    restarts: int = 10  # of the peers, and of the plain fit
    rounds: int = 3


SKLEARN = ("scikit-learn", "plain")
MAIN = {
    "adult-8": Case(
        "k-means, Adult, k = 8", "k-means", "adult", 8, (*SKLEARN, "n_init=10", "text columns"), 4
    ),
    "adult-30": Case("k-means, Adult, k = 30", "k-means", "adult", 30, (*SKLEARN, "n_init=10"), 3),
    "iris": Case("k-means, Iris (150 rows), k = 3", "k-means", "iris", 3, SKLEARN, 50),
    "four-groups": Case("k-means, 300 rows in four clear groups", "k-means", "four groups", 4, SKLEARN, 50),
    "blobs": Case("k-means, 100,000 x 20 in blobs, k = 100", "k-means", "blobs", 100, ("bkmeans",), 2, 1),
    "latent-2": Case("latent classes, Mushroom, k = 2", "latent classes", "mushroom", 2, ("stepmix",), 3),
    "latent-8": Case("latent classes, Mushroom, k = 8", "latent classes", "mushroom", 8, ("stepmix",), 3),
    "gower": Case(
        "Gower matrix, 10,000 Adult rows", "Gower", "part of adult", 0, ("gower_exp", "bare write"), 3
    ),
    "famd": Case("FAMD, Adult, 5 components", "factors", "adult", 5, ("prince",), 2),
    "fuzzy": Case(
        "fuzzy c-means, Adult's numbers, k = 5", "fuzzy", "adult's numbers", 5, ("scikit-fuzzy",), 2
    ),
    "5m-kmeans": Case("`KMeans`, 5,000,000 Adult-like rows", "KMeans", "five million", 8, ()),
    "5m-kprototypes": Case("`KPrototypes`, the same", "KPrototypes", "five million", 8, ()),
}
FURTHER = {
    "medoids": Case("`KMedoids`, all 48,842 rows of Adult", "KMedoids", "adult", 8, (), 2),
    "medoids-10k": Case("`KMedoids`, 10,000 of them", "KMedoids", "part of adult", 8, ("all distances",)),
    "levels": Case(
        "`KPrototypes`, 200,000 rows, with a column of 30,000 levels",
        "KPrototypes",
        "many levels",
        8,
        ("without that column",),
        2,
    ),
    "columns": Case(
        "`KPrototypes`, 20,000 rows of 2,000 columns", "KPrototypes", "many columns", 8, (), rounds=1
    ),
    "restarts-kmeans": Case("k-means, Adult, k = 2, 100 restarts", "k-means", "adult", 2, SKLEARN, 2, 100),
    "restarts-kmodes": Case(
        "k-modes, Mushroom, k = 2, 100 restarts",
        "k-modes",
        "mushroom",
        2,
        ("kmodes", "kluster-fudge", "plain"),
        5,
        100,
        rounds=1,
    ),
    "restarts-kprototypes": Case(
        "k-prototypes, Adult, k = 2, 100 restarts",
        "k-prototypes",
        "adult",
        2,
        ("kmodes", "FasterKModes", "plain"),
        5,
        100,
        rounds=1,
    ),
    "noise": Case(
        "k-means, 100,000 x 20 of noise, k = 100", "k-means", "noise", 100, ("bkmeans",), 1, 1, rounds=1
    ),
}
CASES = MAIN | FURTHER
