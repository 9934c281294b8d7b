"""Two questions that the paper leaves open on real tables: the exchange rate, and choosing without labels."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._table import check_count, make_rng
from ..cluster import AgglomerativeClustering, KMeans, KMedoids, KPrototypes, LatentClass
from ..datasets import Dataset
from ..metrics import compare, matched_accuracy
from ._inputs import missing_as_a_level
from ._intervals import DECIMALS, of_mean
from ._models import ready_for, reseeded
from ._study import KMEANS, KPROTOTYPES, ONE_OF_K, SEEDS, check_dataset, check_gammas

WIDE_GAMMAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 2.0, 8.0)
STARTS = 20  # of which the lowest cost is kept
MOST_ROWS = 2000  # of a table on which methods that compare all pairs of rows take part
MEASURES = ("bits_saved", "silhouette")


def gamma_curves(
    dataset: Dataset, *, gammas: Iterable[float] = WIDE_GAMMAS, repeats: int = 5, random_state: Any = 0
) -> pd.DataFrame:
    """The accuracy of both algorithms at each gamma, and at the automatic one. The paper holds k-means at 2.

    Each accuracy is that of the lowest cost among 20 plain runs, which is what one would keep without labels.

    Returns
    -------
    DataFrame
        A row for each `algorithm`, `gamma` and `repeat`, with the `dataset`, the `accuracy`, and whether the
        gamma was `automatic`.

    Examples
    --------
    >>> from clusterlib import load_dataset
    >>> gamma_curves(load_dataset("penguins"), gammas=[2], repeats=1)[["algorithm", "automatic"]]
          algorithm  automatic
    0       k-means      False
    1       k-means       True
    2  k-prototypes      False
    3  k-prototypes       True
    """
    check_dataset(dataset)
    rates: list[Any] = [*check_gammas(gammas), "auto"]
    seeds = make_rng(random_state).integers(SEEDS, size=check_count("repeats", repeats))
    rows = []
    for algorithm, estimator in {KMEANS: KMeans, KPROTOTYPES: KPrototypes}.items():
        for gamma in rates:
            model = ready_for(dataset, estimator(gamma=gamma, n_init=STARTS, refine=False))
            for repeat, seed in enumerate(seeds):
                fitted = reseeded(model, seed).fit(dataset.features)
                accuracy = matched_accuracy(dataset.labels, fitted.labels_)
                rows.append((dataset.name, algorithm, fitted.gamma_, gamma == "auto", repeat, accuracy))
    return pd.DataFrame(rows, columns=["dataset", "algorithm", "gamma", "automatic", "repeat", "accuracy"])


def _seven_candidates() -> dict[str, Any]:
    plain: dict[str, Any] = {"n_init": STARTS, "refine": False}
    return {
        "k-means, 1-of-K": KMeans(gamma=ONE_OF_K, **plain),
        "k-means, automatic gamma": KMeans(gamma="auto", **plain),
        "k-prototypes, gamma 0.5": KPrototypes(gamma=0.5, **plain),
        "k-prototypes, automatic gamma": KPrototypes(gamma="auto", **plain),
        "k-medoids, Gower": KMedoids(),
        "average linkage, Gower": AgglomerativeClustering(linkage="average"),
        "latent classes": LatentClass(),
    }


def score_candidates(
    dataset: Dataset, *, models: Mapping[str, Any] | None = None, repeats: int = 5, random_state: Any = 0
) -> pd.DataFrame:
    """Cluster one table in several ways, at the true k, and score each with and without the labels.

    By default there are seven candidates: each of the paper's two at a fixed gamma and at the automatic one,
    k-medoids and average linkage on Gower's distance, and latent classes. Each repeat has new starts and, for
    a table of more than 2,000 rows, a new sample of that many. A missing category is a level, for all.

    Returns
    -------
    DataFrame
        A row for each `repeat` and `model`: the `dataset`, `bits_saved`, `silhouette`, `ari` and `accuracy`.

    Examples
    --------
    >>> from clusterlib import load_dataset
    >>> score_candidates(load_dataset("zoo"), repeats=1).shape
    (7, 7)
    """
    check_dataset(dataset)
    candidates = {name: ready_for(dataset, model) for name, model in (models or _seven_candidates()).items()}
    dataset = missing_as_a_level(dataset)
    rng = make_rng(random_state)
    tables = []
    for repeat in range(check_count("repeats", repeats)):
        sample = dataset.sample(MOST_ROWS, random_state=rng)
        seeded = {name: reseeded(model, int(rng.integers(SEEDS))) for name, model in candidates.items()}
        scores = compare(seeded, sample.features, sample.labels, types=sample.types)
        tables.append(scores.reset_index().assign(dataset=dataset.name, repeat=repeat))
    columns = ["dataset", "repeat", "model", *MEASURES, "ari", "accuracy"]
    return pd.concat(tables, ignore_index=True)[columns]


def choose_without_labels(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean ARI that each way of choosing among the clusterings of `score_candidates` gets.

    Returns
    -------
    DataFrame
        A row for each `dataset`. `bits_saved` and `silhouette` take the candidate that they score highest,
        `at random` takes any, and `with labels` the one with the highest ARI. A tie is drawn by lot.

    Examples
    --------
    >>> scores = pd.DataFrame({"bits_saved": [1, 2], "silhouette": [0.5, 0.5], "ari": [0.2, 0.6]})
    >>> choose_without_labels(scores.assign(dataset="toy", repeat=0))
      dataset  at random  silhouette  bits_saved  with labels
    0     toy        0.4         0.4         0.6          0.6
    """
    rows = []
    for (name, _), own in scores.groupby(["dataset", "repeat"], sort=False):
        row = {"dataset": name, "at random": own["ari"].mean()}
        for measure in reversed(MEASURES):
            values = own[measure].round(DECIMALS).to_numpy()
            row[measure] = own["ari"].to_numpy()[values == np.nanmax(values)].mean()
        rows.append(row | {"with labels": own["ari"].max()})
    return pd.DataFrame(rows).groupby("dataset", sort=False, as_index=False).mean()


def means_with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """For each column of numbers, its `mean` and Student's 95% interval, from `low` to `high`.

    >>> means_with_intervals(pd.DataFrame({"lead": [1, 2, 3]})).round(2)
          mean   low  high
    lead   2.0 -0.48  4.48
    """
    means = {name: of_mean(values) for name, values in table.select_dtypes("number").items()}
    return pd.DataFrame(means.values(), index=list(means)).set_axis(["mean", "low", "high"], axis="columns")
