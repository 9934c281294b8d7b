"""Class 3: the lab (notebook 09). Each step has a case that is small enough to work by hand."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import clusterlib as cl
from clusterlib import course, metrics
from clusterlib.distances import pairwise

from ..drawing import bars, half, heat

N_NUMBERS = 4
GAMMA = 0.5
N_STARTS = 200


class Talk:
    def __init__(self, seed: int) -> None:
        patients, diagnosis = course.patients()
        patients = patients.dropna()
        diagnosis = diagnosis[patients.index]
        self.table = patients.iloc[:, :N_NUMBERS].join(patients.iloc[:, N_NUMBERS:].astype(str))
        self.shown = self.table[["age", "peak heart rate", "chest pain", "sex"]]
        codes = self.shown.iloc[:, 2:].apply(lambda column: pd.factorize(column, sort=True)[0])
        self.coded = cl.encode(self.shown.iloc[:, :2]).join(codes)

        self.gamma = GAMMA
        self.rows = pd.DataFrame({"number": [0.0, 0.1, 0.5, 0.9, 1.0], "code": [0, 2, 0, 1, 1]})
        self.starts = self.rows.loc[[0, 4]]
        squares = pairwise(self.rows[["number"]], self.starts[["number"]], metric="sqeuclidean")
        mismatches = self.rows[["code"]].to_numpy() != self.starts["code"].to_numpy()
        self.costs = pd.DataFrame(squares + GAMMA * mismatches).rename_axis(index="row", columns="centre")
        self.labels = self.costs.idxmin(axis=1)
        self.chances = self.costs[0] / self.costs[0].sum()
        options = {"gamma": GAMMA, "types": {"code": "nominal"}, "init": self.starts, "refine": False}
        self.centres = pd.DataFrame(cl.KPrototypes(2, **options).fit(self.rows).cluster_centers_)
        self.D = pd.DataFrame(cl.gower_distances(self.rows, types={"code": "nominal"}))

        self.prototypes = cl.KPrototypes(2, random_state=seed).fit(self.table)
        self.medoids = cl.KMedoids(2, random_state=seed).fit(self.table)
        restarts = cl.KPrototypes(2, n_init=N_STARTS, refine=False, random_state=seed).fit(self.table)
        self.ends = restarts.runs_["cost"]
        self.stuck = np.mean(self.ends > self.ends.min() * 1.001)
        found = {"one cluster": np.zeros(len(self.table), int)}
        found |= {"k-prototypes": self.prototypes.labels_, "k-medoids": self.medoids.labels_}
        self.purity = pd.Series({name: metrics.purity(diagnosis, labels) for name, labels in found.items()})
        self.small_purity = metrics.purity(np.repeat([0, 1, 0, 1], [8, 2, 1, 4]), np.repeat([0, 1], [10, 5]))

    def draw_patients(self) -> Figure:
        ax = half()
        course.scatter(ax, self.table[["age", "peak heart rate"]], self.prototypes.labels_, equal=False)
        return ax.figure

    def draw_costs(self) -> Figure:
        return heat(self.costs, digits=2)

    def draw_chances(self) -> Figure:
        ax = half("Row 0 was drawn first")
        bars(ax, self.chances, "chance of being drawn next")
        ax.set_ylabel("row")
        return ax.figure

    def draw_ends(self) -> Figure:
        ax = half()
        ax.hist(self.ends, bins=25)
        ax.set(xlabel="final cost", ylabel="runs")
        return ax.figure

    def draw_gower(self) -> Figure:
        return heat(self.D.rename_axis(index="row", columns="row"), digits=2)

    def draw_purity(self) -> Figure:
        ax = half()
        bars(ax, self.purity, "purity")
        return ax.figure
