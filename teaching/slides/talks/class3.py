"""Class 3: the lab (notebook 09). Each step has a case that is small enough to work by hand."""

import warnings

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.exceptions import ConvergenceWarning

import clusterlib as cl
from clusterlib import course, metrics
from clusterlib.distances import pairwise

from ..drawing import bars, dots, frame, half, heat, level_tints, tiles, tint, wide

N_NUMBERS = 4
GAMMA = 0.5
N_STARTS = 200
N_ROUNDS = 8
STEPS = {
    "k-prototypes": ["1. costs", "2. assign", "3. move", "4. the loop"],
    "a result to rely on": ["5. starts", "6. restarts"],
    "k-medoids": ["7. Gower", "8. medoid", "9. the loop"],
    "a judge of both": ["10. purity"],
}
AXES = ["age", "peak heart rate"]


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
        fit = cl.KPrototypes(2, **options).fit(self.rows)
        self.centres, self.final_labels = pd.DataFrame(fit.cluster_centers_), fit.labels_
        self.D = pd.DataFrame(cl.gower_distances(self.rows, types={"code": "nominal"}))

        self.prototypes = cl.KPrototypes(2, random_state=seed).fit(self.table)
        self.worrying = pd.DataFrame(self.prototypes.cluster_centers_)["peak heart rate"].idxmin()
        self.by_round = pd.Series({n: self._cost_after(n) for n in range(N_ROUNDS)})
        self.medoids = cl.KMedoids(2, random_state=seed).fit(self.table)
        restarts = cl.KPrototypes(2, n_init=N_STARTS, refine=False, random_state=seed).fit(self.table)
        self.ends = restarts.runs_["cost"]
        self.stuck = np.mean(self.ends > self.ends.min() * 1.001)
        found = {"one cluster": np.zeros(len(self.table), int)}
        found |= {"k-prototypes": self.prototypes.labels_, "k-medoids": self.medoids.labels_}
        self.purity = pd.Series({name: metrics.purity(diagnosis, labels) for name, labels in found.items()})
        self.counts = pd.DataFrame({"ill": [8, 1], "healthy": [2, 4]}, index=["cluster 0", "cluster 1"])
        cells = self.counts.stack()
        members = cells.index.repeat(cells)
        self.small_purity = metrics.purity(members.get_level_values(1), members.get_level_values(0))

    def _cost_after(self, n_moves: int) -> float:
        """From a poor start: two patients of one cluster."""
        starts = self.table[self.prototypes.labels_ == self.worrying].head(2)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # max_iter counts assignments, and the first comes before any move.
            model = cl.KPrototypes(2, init=starts, max_iter=n_moves + 1, refine=False)
            return model.fit(self.table).inertia_

    def draw_patients(self) -> Figure:
        ax = half()
        course.scatter(ax, self.table[AXES], self.prototypes.labels_, equal=False)
        return ax.figure

    def draw_plan(self) -> Figure:
        ax = wide(height=2.1)
        steps = pd.DataFrame({part: pd.Series(names) for part, names in STEPS.items()}).T
        tiles(
            ax, steps, pd.DataFrame([[tint(f"C{part}")] * steps.shape[1] for part in (0, 0, 1, 2)]), size=12
        )
        ax.set_xticks([])
        return ax.figure

    def draw_table(self, coded: bool) -> Figure:
        ax = wide(height=2.2)
        table = self.coded.map("{:.2g}".format) if coded else self.shown.convert_dtypes()
        tiles(ax, table.head(5), level_tints(self.shown).head(5), size=12)
        ax.set_yticks([])
        return ax.figure

    def draw_rows(self, step: str) -> Figure:
        """The five rows, in a lane for each code."""
        ax = wide(height=2.1)
        centres = (self.starts if step in ("start", "assign") else self.centres).to_numpy(float)
        course.scatter(ax, self.rows, None if step == "start" else self.labels, size=420, equal=False)
        course.scatter(ax, self.rows.head(0), np.array([], int), centres, equal=False)
        if step == "move":
            course.paths(ax, [self.starts.to_numpy(float), centres])
        for row, place in enumerate(self.rows.to_numpy()):
            ax.annotate(f"row {row}", place, xytext=(0, 14), textcoords="offset points", ha="center")
        ax.set(xticks=np.arange(11) / 10, yticks=[0, 1, 2], xlim=(-0.07, 1.07), ylim=(-0.5, 2.9))
        ax.grid(axis="y")
        return ax.figure

    def draw_costs(self) -> Figure:
        figure = heat(self.costs, digits=2)
        for row, label in enumerate(self.labels):
            frame(figure.axes[0], range(row, row + 1), range(label, label + 1))
        return figure

    def draw_rounds(self) -> Figure:
        ax = wide(height=1.55)
        ax.plot(self.by_round, "o-")
        ax.plot(1, self.by_round[1], "o", color="C1", markersize=10)
        first = (1, self.by_round[1])
        ax.annotate("it stops here", first, xytext=(8, 8), textcoords="offset points", fontsize=11)
        ax.set(xlabel="moves of the centres, on the patients", ylabel="cost", ymargin=0.25)
        return ax.figure

    def draw_prototypes(self) -> Figure:
        left, right = wide("", "", height=2.3)
        left.get_gridspec().set_width_ratios([1, 1.3])
        left.figure.get_layout_engine().set(wspace=0.08)
        centres = pd.DataFrame(self.prototypes.cluster_centers_)
        course.scatter(left, self.table[AXES], self.prototypes.labels_, centres[AXES], size=8, equal=False)
        left.set_ylabel("peak heart rate")
        shown = centres[AXES].round().astype(int).join(centres[["chest pain", "scan"]])
        shown = shown.rename(index="cluster {}".format, columns={"peak heart rate": "peak rate"}).T
        tiles(right, shown, pd.DataFrame([[tint("C0"), tint("C1")]] * len(shown)), size=10)
        return left.figure

    def draw_both(self) -> Figure:
        axes = wide("k-prototypes: means", "k-medoids: real patients", height=2.3, sharey=True)
        for ax, fit in zip(axes, [self.prototypes, self.medoids], strict=True):
            colours = course.recolour(fit.labels_, like=self.prototypes.labels_)
            centres = pd.DataFrame(fit.cluster_centers_)[AXES]
            order = pd.Series(fit.labels_).groupby(colours).first()
            course.scatter(ax, self.table[AXES], colours, centres.iloc[order], size=8, equal=False)
            ax.set_ylabel("peak heart rate")
            ax.label_outer()
        return ax.figure

    def draw_counts(self) -> Figure:
        ax = wide(height=1.4)
        dots(ax, self.counts)
        return ax.figure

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

    def draw_gower(self, framed: int = 0) -> Figure:
        figure = heat(self.D.rename_axis(index="row", columns="row"), digits=2)
        if framed:
            frame(figure.axes[0], range(framed), range(framed))
        return figure

    def draw_purity(self) -> Figure:
        ax = half()
        bars(ax, self.purity, "purity")
        return ax.figure
