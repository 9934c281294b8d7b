"""A factorial simulation: seven methods against the Bayes rule, on tables from `make_mixed`."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from .._packaged import packaged
from .._table import check_count
from ..datasets import Dataset, make_mixed
from ..metrics import matched_accuracy
from ._inputs import input_for
from ._models import fit_labels, ready_for, reseeded
from ._rivals import built_in_rivals
from ._study import SEEDS

N_COLUMNS = 16  # besides the noise
N_LEVELS = 5  # under skew, one is shared and each of four clusters can still have its own
FACTORS: dict[str, tuple[Any, ...]] = {
    "error": (0.05, 0.2),
    "skew": (0.0, 0.6),
    "n_categorical": (6, 12, 16),
    "signal": ("both", "numbers", "categories"),
    "n_noise": (0, 16),
    "n_clusters": (2, 4),
    "n_rows": (200, 1000),
}
# All but the first and last break an assumption of LatentClass. The last breaks one of the other methods.
SCENARIOS: dict[str, dict[str, Any]] = {
    "as assumed": {},
    "dependent columns": {"dependence": 0.5},
    "heavy tails": {"tails": 3},
    "unequal spreads": {"spread_ratio": 3},
    "unequal sizes": {"size_ratio": 3},
}
# The other scenarios vary only these. They keep the mixed tables whose columns all hold the signal.
HELD_IN_SCENARIOS = {"n_categorical": (6, 12), "signal": ("both",), "n_noise": (0,), "n_rows": (1000,)}
# Of two clusters, the spreads alone would then tell nearly every row's, so that no overlap is in reach.
# Those tables have four clusters too.
HELD_WITH_SPREADS = {"n_clusters": (4, 4)}
METHODS = (
    "k-means, 1-of-K",
    "k-means, automatic gamma",
    "k-prototypes",
    "k-medoids, Gower",
    "FAMD + k-means",
    "KAMILA",
    "latent classes",
)
DESIGN = ["table", "scenario", *FACTORS]


def simulation_design(*, replicates: int = 2) -> pd.DataFrame:
    """A row for each table to make: its number as `table`, its `scenario`, and its options for `make_mixed`.

    The scenario "as assumed" crosses all seven factors; a table without numbers has its signal in the
    categories. Each other scenario crosses `error`, `skew`, `n_clusters` and two values of `n_categorical`,
    but "unequal spreads" always has four clusters.

    >>> simulation_design(replicates=1).groupby("scenario", sort=False).size().tolist()
    [224, 16, 16, 16, 16]
    """
    cells = []
    for scenario, broken in SCENARIOS.items():
        factors = FACTORS | HELD_IN_SCENARIOS if broken else FACTORS
        if "spread_ratio" in broken:
            factors = factors | HELD_WITH_SPREADS
        for values in product(*factors.values()):
            cell: dict[str, Any] = dict(zip(factors, values, strict=True))
            if cell["n_categorical"] < N_COLUMNS or cell["signal"] == "categories":
                cells.append({"scenario": scenario} | cell)
    design = pd.DataFrame(cells * check_count("replicates", replicates))
    return design.reset_index(names="table")


def simulate(design: pd.DataFrame, *, models: Mapping[str, Any] | None = None, seed: int = 0) -> pd.DataFrame:
    """Make each table of a `simulation_design`, and give each method the true k.

    A table depends only on its row and on `seed`, so any part of a design can be run again alone. The default
    `models` are k-means on 1-of-K columns and at the automatic gamma, k-prototypes, k-medoids on Gower's
    distance, FAMD + k-means, KAMILA and latent classes, each with its default options.

    Returns
    -------
    DataFrame
        A row for each table and `method`, with the design's columns and the `seed`: its `accuracy`, that of
        the `bayes` rule on the same rows, the points `lost` between them, and the `baseline` of always
        answering the largest class. All are in per cent.

    Examples
    --------
    >>> from clusterlib import KMeans
    >>> results = simulate(simulation_design().head(1), models={"k-means": KMeans()})
    >>> results[["error", "method"]]
       error   method
    0   0.05  k-means
    """
    check_count("seed", seed, 0)
    models = models or {name: built_in_rivals()[name] for name in METHODS}
    rows = []
    for cell in tqdm(design[DESIGN].to_dict("records"), disable=None, leave=False):
        rng = np.random.default_rng([seed, cell["table"]])
        data = _make(cell, rng)
        bayes = 100 * float((data.best_labels == data.labels).mean())
        references = {"bayes": bayes, "baseline": 100 * data.baseline}
        model_seed = int(rng.integers(SEEDS))
        for method, model in models.items():
            model = reseeded(ready_for(data, model), model_seed)
            labels = fit_labels(model, input_for(model, data, own_units=True))
            accuracy = 100 * matched_accuracy(data.labels, labels)
            rows.append(cell | {"seed": seed, "method": method, "accuracy": accuracy} | references)
    results = pd.DataFrame(rows)
    return results.assign(lost=results["bayes"] - results["accuracy"])


def _make(cell: dict[str, Any], rng: np.random.Generator) -> Dataset:
    options = {factor: cell[factor] for factor in FACTORS} | SCENARIOS[cell["scenario"]]
    n_numeric = N_COLUMNS - cell["n_categorical"]
    return make_mixed(n_numeric=n_numeric, n_levels=N_LEVELS, random_state=rng, **options)


def recorded_simulation() -> pd.DataFrame:
    """What `simulate` gave for the whole design, as `clusterlib beyond` wrote it into the project.

    >>> recorded_simulation()["table"].nunique() == len(simulation_design())
    True
    """
    return pd.read_csv(packaged("record") / "simulated" / "simulation.csv").drop(columns="source")
