"""Class 2: Gower's distance, k-modes and k-prototypes (lessons 03 and 04)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import clusterlib as cl
from clusterlib import course
from clusterlib.distances import pairwise
from clusterlib.metrics import matched_accuracy

from ..drawing import bars, half, heat, no_axes, wide

SHOPPERS = {
    "A": [20, 100, "weekly", "fantasy", "ebook", 0],
    "B": [30, 10, "monthly", "fantasy", "paper", 0],
    "C": [60, 1000, "rarely", "history", "paper", 1],
    "D": [None, 100, "monthly", "crime", "ebook", 1],
}
TYPES = {
    "age": "interval",
    "spend": "ratio",
    "visits": ["rarely", "monthly", "weekly"],
    "genre": "nominal",
    "format": "symmetric",
    "signed": "asymmetric",
}
GAMMAS = [0.003, 0.01, 0.03, 0.1, 0.3, 1]


class Talk:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.patients, self.diagnosis = course.patients()
        owned = [[1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [0, 0, 1, 1, 1, 0, 0, 0, 0, 0]]
        self.shelves = pd.DataFrame(owned, index=["A", "B"], columns=range(1, 11))
        self.matching = pairwise(self.shelves, metric="matching")[0, 1]
        self.jaccard = pairwise(self.shelves, metric="jaccard")[0, 1]

        self.four = pd.DataFrame(list(SHOPPERS.values()), index=list(SHOPPERS), columns=list(TYPES))
        self.one_of_k = cl.encode(self.four[["genre"]])
        self.gower = pd.Series(cl.gower_distances(self.four, types=TYPES)[0], index=self.four.index)
        D = cl.gower_distances(self.patients, types=course.PATIENT_TYPES)
        np.fill_diagonal(D, np.inf)
        ill = self.diagnosis.to_numpy()
        self.with_nearest = np.mean(ill == ill[D.argmin(axis=1)])
        self.with_anybody = np.mean(ill[:, None] == ill)
        columns = ["age", "peak heart rate", "vessels", "sex", "scan", "chest pain"]
        self.influence = pd.Series(
            {c: cl.gower_distances(self.patients[[c]].dropna()).mean() for c in columns}
        )

        self.six = pd.DataFrame({"genre": ["crime"] * 3 + ["history"] * 3})
        self.six["format"] = ["ebook"] * 2 + ["paper"] * 4
        self.six["pays by"] = ["card", "voucher", "cash", "cash", "cash", "voucher"]
        self.modes = cl.KModes(2, init=self.six.loc[[0, 2]], refine=False).fit(self.six)
        self.mismatches = pd.DataFrame(
            {f"to row {i}": (self.six != self.six.loc[i]).sum(axis=1) for i in (0, 2)}
        )
        congress = cl.load_dataset("voting")
        self.votes = congress.features
        self.blocs = cl.KModes(2, random_state=seed).fit_predict(self.votes)
        self.party_accuracy = matched_accuracy(congress.labels, self.blocs)

        penguins, species = course.penguins()
        self.birds = penguins[["bill length", "bill depth", "island"]]
        self.by_gamma = {gamma: self._fit(self.birds, 3, gamma).labels_ for gamma in [0, *GAMMAS]}
        self.island_accuracy = matched_accuracy(self.birds["island"], self.by_gamma[1])
        self.accuracy = pd.DataFrame(index=GAMMAS)
        self.accuracy["penguins"] = [matched_accuracy(species, self.by_gamma[gamma]) for gamma in GAMMAS]
        fits = [self._fit(self.patients, 2, gamma, course.PATIENT_TYPES) for gamma in GAMMAS]
        self.accuracy["patients"] = [matched_accuracy(self.diagnosis, fit.labels_) for fit in fits]
        self.cost = pd.Series([fit.inertia_ for fit in fits], index=GAMMAS)

    def _fit(self, table: pd.DataFrame, k: int, gamma: float, types: object = None) -> cl.KPrototypes:
        return cl.KPrototypes(k, gamma=gamma, types=types, random_state=self.seed).fit(table)

    def pair(self, other: str, n_columns: int = len(TYPES)) -> pd.DataFrame:
        """Shopper A above another, and below them the distance on each of the first attributes."""
        rows = self.four.loc[["A", other]].map(
            lambda value: f"{value:g}" if isinstance(value, float) else value
        )
        rows = rows.astype(str).mask(self.four.isna(), "missing")
        rows.loc["distance"] = "?"
        for column in list(TYPES)[:n_columns]:
            values = self.four.loc[["A", other], column]
            skipped = values.isna().any() or (TYPES[column] == "asymmetric" and not values.any())
            D = cl.gower_distances(self.four[[column]], types={column: TYPES[column]})
            distance = D[0, self.four.index.get_loc(other)]
            rows.loc["distance", column] = "skipped" if skipped else f"{distance:.2f}"
        return rows

    def moved(self, gamma: float) -> np.ndarray:
        return course.recolour(self.by_gamma[gamma], like=self.by_gamma[0]) != self.by_gamma[0]

    def draw_map(self) -> Figure:
        ax = half()
        cl.plots.row_map(self.patients, self.diagnosis, types=course.PATIENT_TYPES, ax=ax, title="")
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
        no_axes(ax)
        return ax.figure

    def draw_shelves(self) -> Figure:
        ax = wide(height=1.3)
        course.heat(ax, self.shelves, digits=0)
        ax.set_xlabel("title (1: owns it)")
        return ax.figure

    def draw_numbering(self) -> Figure:
        ax = wide(height=1.1)
        genres = sorted(self.four["genre"].unique())
        ax.plot([f"{genre} = {code}" for code, genre in enumerate(genres)], [0] * len(genres), "o-", ms=12)
        ax.set(yticks=[], xmargin=0.2)
        ax.tick_params(labelsize=13, length=0)
        ax.spines[:].set_visible(False)
        return ax.figure

    def draw_one_of_k(self) -> Figure:
        return heat(self.one_of_k.rename(columns=lambda name: name.removeprefix("genre=")))

    def draw_influence(self) -> Figure:
        ax = half()
        bars(ax, self.influence, "mean distance, over all pairs")
        return ax.figure

    def draw_votes(self) -> Figure:
        for bloc, ax in enumerate(wide("Cluster 0 (dark: voted yes)", "Cluster 1", sharey=True)):
            said_yes = self.votes[self.blocs == bloc] == "y"
            ax.imshow(said_yes.T, cmap="Blues", aspect="auto", interpolation="none")
            ax.set(xlabel="member", ylabel="vote", yticks=[])
        return ax.figure

    def draw_gamma(self, gamma: float) -> Figure:
        ax = wide()
        bills = self.birds[["bill length", "bill depth"]]
        colours = course.recolour(self.by_gamma[gamma], like=self.by_gamma[0])
        course.scatter(ax, bills, colours, shapes=self.birds["island"], size=20, equal=False)
        course.circle(ax, bills[self.moved(gamma)])
        return ax.figure

    def draw_accuracy(self) -> Figure:
        ax = half()
        self.accuracy.plot(ax=ax, style=["o-", "s--"], logx=True, xlabel="gamma", ylabel="accuracy")
        ax.set_xticks(GAMMAS, [f"{gamma:g}" for gamma in GAMMAS])
        return ax.figure
