"""How each library is called. A contestant takes the table and returns `fit(seed, restarts)`.

A fit returns its labels, or its cost where labels alone do not settle that.
Whatever a peer needs done to the table is done before `fit` is returned, so it is never timed.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

import clusterlib

GAMMA = 0.5  # for k-prototypes
MODELS = {
    "k-means": clusterlib.KMeans,
    "k-modes": clusterlib.KModes,
    "k-prototypes": partial(clusterlib.KPrototypes, gamma=GAMMA),
}
Fit = Callable[[int, int], np.ndarray | float]


def coded(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Range-scaled numbers, and categories as codes."""
    numbers = table.select_dtypes("number").astype(float)
    scaled = (numbers - numbers.min()) / (numbers.max() - numbers.min())
    codes = [pd.factorize(column)[0] for _, column in table.select_dtypes(exclude="number").items()]
    return scaled.to_numpy(), np.array(codes, int).reshape(-1, len(table)).T


def cost_of(table: pd.DataFrame, labels: np.ndarray, method: str) -> float:
    """One yardstick for every contestant: the cost of its partition, about that partition's best centres."""
    numbers, codes = coded(table)
    cost = 0.0
    for members in (labels == label for label in np.unique(labels)):
        size, counts = members.sum(), [np.bincount(column) for column in codes[members].T]
        cost += size * numbers[members].var(axis=0).sum()
        if method == "k-means":
            cost += sum(size - (count**2).sum() / size for count in counts)
        else:
            cost += (GAMMA if method == "k-prototypes" else 1) * sum(size - count.max() for count in counts)
    return float(cost)


def default(table: pd.DataFrame, method: str, k: int, **options: object) -> Fit:
    """What a user calls: it chooses its own search, whatever the peer runs."""
    if method == "Gower":
        return lambda seed, restarts: clusterlib.gower_distances(table)
    if method == "latent classes":
        return lambda seed, restarts: -clusterlib.LatentClass(k, random_state=seed).fit(table).score(table)
    if method == "factors":
        return lambda seed, restarts: clusterlib.FAMD(k).fit_transform(table)
    if method == "fuzzy":
        Fuzzy = partial(clusterlib.FuzzyKPrototypes, k, fuzziness=2, scale=None)
        return lambda seed, restarts: Fuzzy(random_state=seed).fit(table).inertia_
    if method not in MODELS:
        Model = getattr(clusterlib, method)
        return lambda seed, restarts: Model(k, random_state=seed, **options).fit(table).inertia_
    return lambda seed, restarts: MODELS[method](k, random_state=seed, **options).fit(table).labels_


def plain(table: pd.DataFrame, method: str, k: int) -> Fit:
    """The peer's own work: as many restarts on all the rows, and no refinement."""
    return lambda seed, restarts: default(table, method, k, n_init=restarts, refine=False)(seed, restarts)


def on_text(table: pd.DataFrame, method: str, k: int) -> Fit:
    return default(table.astype(dict.fromkeys(table.select_dtypes("category"), "str")), method, k)


def without_last_column(table: pd.DataFrame, method: str, k: int) -> Fit:
    return default(table.iloc[:, :-1], method, k)


def all_distances(table: pd.DataFrame, method: str, k: int) -> Fit:
    return default(table, method, k, sample_size=len(table))


def bare_write(table: pd.DataFrame, method: str, k: int) -> Fit:
    """Fill a new matrix of the distances' size with a constant, on every core: no matrix can come sooner."""

    def fill(seed: int, restarts: int) -> np.ndarray:
        matrix = np.empty((len(table), len(table)))
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda rows: rows.fill(0.5), np.array_split(matrix, os.cpu_count())))
        return matrix

    return fill


def scikit_learn(table: pd.DataFrame, method: str, k: int) -> Fit:
    from sklearn.cluster import KMeans

    matrix = np.ascontiguousarray(clusterlib.encode(table), dtype=np.float32)
    return lambda seed, restarts: KMeans(k, n_init=restarts, random_state=seed).fit(matrix).labels_


def bkmeans(table: pd.DataFrame, method: str, k: int) -> Fit:
    from bkmeans import BKMeans

    matrix = np.ascontiguousarray(clusterlib.encode(table), dtype=np.float32)
    return lambda seed, restarts: BKMeans(n_clusters=k, random_state=seed).fit(matrix).labels_


def step_mix(table: pd.DataFrame, method: str, k: int) -> Fit:
    from stepmix import StepMix

    _, codes = coded(table)
    options = {"measurement": "categorical", "progress_bar": 0}
    return lambda seed, restarts: (
        -StepMix(k, n_init=restarts, random_state=seed, **options).fit(codes).score(codes)
    )


def kmodes(table: pd.DataFrame, method: str, k: int) -> Fit:
    from kmodes.kmodes import KModes
    from kmodes.kprototypes import KPrototypes

    numbers, codes = coded(table)
    # Its default start, Cao's, is the same every time, so it could not show restarts.
    options = {"n_clusters": k, "init": "random", "n_jobs": os.cpu_count()}
    if method == "k-modes":
        return lambda seed, restarts: KModes(n_init=restarts, random_state=seed, **options).fit(codes).labels_
    matrix, categorical = np.hstack([codes, numbers]), list(range(codes.shape[1]))

    def fit(seed: int, restarts: int) -> np.ndarray:
        model = KPrototypes(n_init=restarts, gamma=GAMMA, random_state=seed, **options)
        return model.fit(matrix, categorical=categorical).labels_

    return fit


def kluster_fudge(table: pd.DataFrame, method: str, k: int) -> Fit:
    from kluster_fudge import KModes

    codes = np.ascontiguousarray(coded(table)[1], dtype=np.uint8)

    def fit(seed: int, restarts: int) -> np.ndarray:
        model = KModes(k, n_init=restarts, init_method="random", random_state=seed * restarts)
        model.fit(codes)
        return model.labels

    return fit


def faster_kmodes(table: pd.DataFrame, method: str, k: int) -> Fit:
    from FasterKModes import FasterKPrototypes

    numbers, codes = coded(table)
    matrix = np.ascontiguousarray(np.hstack([codes, numbers]), dtype=np.float32)

    def fit(seed: int, restarts: int) -> np.ndarray:
        # On two cores it is twice as fast with one job as with two.
        model = FasterKPrototypes(
            k, n_init=restarts, gamma=GAMMA, random_state=seed, n_jobs=1, print_log=False
        )
        model.fit(matrix, categorical=list(range(codes.shape[1])))
        return model.predict(matrix)

    return fit


def gower_exp(table: pd.DataFrame, method: str, k: int) -> Fit:
    from gower_exp import gower_matrix

    numbers, codes = coded(table)
    matrix = np.hstack([codes, numbers])
    categorical = np.arange(matrix.shape[1]) < codes.shape[1]
    return lambda seed, restarts: gower_matrix(matrix, cat_features=categorical)


def prince(table: pd.DataFrame, method: str, k: int) -> Fit:
    from prince import FAMD

    floats = table.astype(dict.fromkeys(table.select_dtypes("number"), float))  # it takes integers for levels
    return lambda seed, restarts: FAMD(n_components=k, random_state=seed).fit_transform(floats)


def scikit_fuzzy(table: pd.DataFrame, method: str, k: int) -> Fit:
    from skfuzzy import cmeans

    columns = np.ascontiguousarray(table.T)

    def fit(seed: int, restarts: int) -> float:
        _, _, _, _, costs, _, _ = cmeans(columns, k, 2, error=1e-4, maxiter=1000, seed=seed)
        return float(costs[-1])

    return fit


OURS = {
    "default": default,
    "plain": plain,
    "text columns": on_text,
    "n_init=10": partial(default, n_init=10),
    "all distances": all_distances,
    "without that column": without_last_column,
    "bare write": bare_write,
}
PEERS = {
    "scikit-learn": scikit_learn,
    "bkmeans": bkmeans,
    "stepmix": step_mix,
    "kmodes": kmodes,
    "kluster-fudge": kluster_fudge,
    "FasterKModes": faster_kmodes,
    "gower_exp": gower_exp,
    "prince": prince,
    "scikit-fuzzy": scikit_fuzzy,
}
