"""Class 4: hierarchies, medoids, density, and external measures (lesson 05 and the first half of 06)."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram
from sklearn.datasets import load_digits

import clusterlib as cl
from clusterlib import course, metrics

from ..drawing import (
    BLUE,
    bars,
    curve,
    digit_rows,
    dots,
    frame,
    half,
    heat,
    no_axes,
    sketch,
    thumbnails,
    wide,
)

RADII = (0.02, 0.055, 0.12)
MIN_SAMPLES = 8
N_NEIGHBOURS = 10  # a row counts itself
# The rows and the columns of the distances that each merge averages.
AVERAGED = [
    (range(1), range(1, 2)),
    (range(2), range(2, 3)),
    (range(3, 4), range(4, 5)),
    (range(3), range(3, 5)),
]
DOCUMENTS = [[250, 20, 10], [20, 180, 80], [30, 100, 210]]


class Talk:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        readers = {"age": [20, 24, 34, 50, 70], "format": ["ebook"] * 3 + ["paper"] * 2}
        self.five = pd.DataFrame(readers, index=list("ABCDE"))
        self.D = pd.DataFrame(cl.gower_distances(self.five), index=self.five.index, columns=self.five.index)
        self.trees = {
            linkage: cl.AgglomerativeClustering(2, linkage=linkage).fit(self.five).linkage_matrix_
            for linkage in ("single", "complete", "average")
        }

        self.homes, ring = course.rings(seed=seed)
        street = pd.DataFrame({"km east": np.linspace(1.5, 4.8, 7), "km north": 0.0})
        self.town = pd.concat([self.homes, street], ignore_index=True)
        farms = pd.DataFrame({"km east": [-5.5, -5.5, 5.5, 5.5], "km north": [-5.5, 5.5, -5.5, 5.5]})
        self.county = pd.concat([self.town, farms], ignore_index=True)
        spectral = cl.SpectralClustering(2, n_neighbors=N_NEIGHBOURS, random_state=seed)
        self.found = {
            "Complete linkage": cl.AgglomerativeClustering(2, linkage="complete").fit_predict(self.homes),
            "Single linkage": cl.AgglomerativeClustering(2, linkage="single").fit_predict(self.homes),
            "Single, with a street": cl.AgglomerativeClustering(2, linkage="single").fit_predict(self.town),
            "Spectral clustering": spectral.fit_predict(self.town),
        }
        self.finds_ring = {
            name: metrics.matched_accuracy(ring, labels[: len(ring)]) > 0.95
            for name, labels in self.found.items()
        }
        self.dense = [cl.DBSCAN(eps, min_samples=MIN_SAMPLES).fit_predict(self.county) for eps in RADII]

        self.counts = pd.DataFrame(DOCUMENTS, index=[1, 2, 3], columns=["Science", "Sports", "Politics"])
        cells = self.counts.stack()
        documents = cells.index.repeat(cells)
        topic, cluster = documents.get_level_values(1), documents.get_level_values(0)
        self.scores = metrics.cluster_scores(topic, cluster)
        self.purity, self.entropy = metrics.purity(topic, cluster), metrics.entropy(topic, cluster)

        self.mixtures = pd.DataFrame([[6, 4, 0], [6, 2, 2]], ["X", "Y"], self.counts.columns)

        self.patients, self.diagnosis = course.patients()
        model = cl.KPrototypes(2, types=course.PATIENT_TYPES, random_state=seed)
        clusterings = {
            "k-prototypes": model.fit_predict(self.patients),
            "by sex": self.patients["sex"],
            "at random": np.random.default_rng(seed).integers(2, size=len(self.patients)),
            "a cluster for each patient": np.arange(len(self.patients)),
        }
        self.external = pd.DataFrame()
        for name, labels in clusterings.items():
            self.external.loc[name, "purity"] = metrics.purity(self.diagnosis, labels)
            self.external.loc[name, "entropy"] = metrics.entropy(self.diagnosis, labels)

    def bits(self, cluster: str) -> float:
        topics = self.mixtures.columns.repeat(self.mixtures.loc[cluster])
        return metrics.entropy(topics, np.zeros(len(topics), int))

    def draw_homes(self, *names: str) -> Figure:
        axes = wide(*names, height=2.4) if len(names) > 1 else [half()]
        for ax, name in zip(axes, names, strict=True):
            labels = self.found[name]
            homes = self.town[: len(labels)]
            course.scatter(ax, homes, labels, size=10)
            course.circle(ax, homes[np.bincount(labels)[labels] == 1])
            no_axes(ax)
        return ax.figure

    def draw_distances(self) -> Figure:
        return heat(self.D, digits=2)

    def draw_merges(self, n_merges: int, cut: float | None = None) -> Figure:
        """The tree of average linkage, as far as it has grown."""
        left, ax = wide("", "")
        course.heat(left, self.D)
        tree = dendrogram(self.trees["average"], no_plot=True, labels=list(self.five.index))
        links = sorted(zip(tree["icoord"], tree["dcoord"], strict=True), key=lambda link: max(link[1]))
        for number, (x, y) in enumerate(links[:n_merges], 1):
            ax.plot(x, y, color="C1" if number == n_merges and cut is None else BLUE, linewidth=2)
        if cut is None:
            frame(left, *AVERAGED[n_merges - 1])
        else:
            ax.axhline(cut, color="black", linestyle="--")
        ax.set_xticks(range(5, 50, 10), tree["ivl"])  # where scipy puts the leaves
        ax.set(xlim=(0, 50), ylim=(0, 0.9), ylabel="distance")
        return ax.figure

    def draw_linkages(self) -> Figure:
        figure = sketch(course.sketch_linkages)
        for ax in figure.axes:
            ax.set_title(ax.get_title("left").replace(": ", ":\n"))
        return figure

    def draw_medoids(self) -> Figure:
        pixels = load_digits().data
        fit = cl.KMedoids(10, random_state=self.seed).fit(pixels)
        images = [*pixels[fit.medoid_indices_], *pd.DataFrame(pixels).groupby(fit.labels_).mean().to_numpy()]
        return digit_rows(images, "medoids", "means")

    def draw_links(self) -> Figure:
        ax = half()
        labels = self.found["Spectral clustering"]
        nearest = cl.gower_distances(self.town).argsort(axis=1)[:, 1:N_NEIGHBOURS]
        links = np.array([(row, other) for row, others in enumerate(nearest) for other in others])
        is_cut = labels[links[:, 0]] != labels[links[:, 1]]
        ends = self.town.to_numpy()[links]
        ax.add_collection(LineCollection(list(ends[~is_cut]), colors="silver", linewidths=0.5, zorder=0))
        ax.add_collection(LineCollection(list(ends[is_cut]), colors="black", linewidths=1, zorder=0))
        course.scatter(ax, self.town, labels, size=10)
        no_axes(ax)
        return ax.figure

    def draw_dbscan(self) -> Figure:
        is_core = (cl.gower_distances(self.county) <= RADII[1]).sum(axis=1) >= MIN_SAMPLES
        labels = self.dense[1]
        core, joined, borders = wide("1. Core points", "2. Join them", "3. Borders and noise", height=2.4)
        core.plot(*self.county[is_core].to_numpy().T, "k.", markersize=5)
        course.scatter(joined, self.county[is_core], labels[is_core], size=10)
        course.scatter(borders, self.county, labels, size=np.where(is_core, 4, 30))
        for ax in (core, joined):
            ax.plot(*self.county[~is_core].to_numpy().T, "o", color="grey", markersize=4, fillstyle="none")
        for ax in (core, joined, borders):
            ax.set_aspect("equal")
            no_axes(ax)
        return ax.figure

    def draw_core(self) -> Figure:
        return sketch(course.sketch_dbscan)

    def draw_radii(self) -> Figure:
        for ax, labels in zip(wide(*(f"eps = {eps}" for eps in RADII), height=2.3), self.dense, strict=True):
            course.scatter(ax, self.county, labels, size=10)
            no_axes(ax)
        return ax.figure

    def draw_baselines(self) -> Figure:
        axes = wide("Purity: higher is better", "Entropy: lower is better", height=2.2)
        for ax, measure in zip(axes, self.external, strict=True):
            bars(ax, self.external[measure].head(3), "")
        return ax.figure

    def draw_matrices(self) -> Figure:
        ax = half()
        D = cl.gower_distances(self.patients, types=course.PATIENT_TYPES)
        for left, n_rows in ((0, 100), (130, 300)):
            ax.imshow(D[:n_rows, :n_rows], cmap="Blues", extent=(left, left + n_rows, 0, n_rows))
            ax.text(left, n_rows + 10, f"{n_rows} rows:\n{n_rows**2:,} cells")
        ax.set(xlim=(0, 430), ylim=(0, 360))
        no_axes(ax)
        return ax.figure

    def draw_mixtures(self) -> Figure:
        ax = wide(height=1.3)
        dots(ax, self.mixtures.rename("cluster {}".format))
        return ax.figure

    def draw_random(self) -> Figure:
        n_rows = len(self.diagnosis)
        order = np.random.default_rng(self.seed).permutation(n_rows)
        ks = [2, *range(50, n_rows - 25, 50), n_rows]
        purities = pd.Series({k: metrics.purity(self.diagnosis, order % k) for k in ks})
        return curve(purities, "number of random clusters, k", "purity", ylim=(0, 1.05))

    def draw_summary(self) -> Figure:
        tree, ring, counts = thumbnails("1. Trees", "2. Shapes", "3. Known classes")
        dendrogram(self.trees["average"], ax=tree, color_threshold=0)
        course.scatter(ring, self.county, self.dense[1], size=4)
        course.heat(counts, self.counts, digits=0, high=None)
        return tree.figure

    def draw_counts(self, row: bool = False, column: bool = False) -> Figure:
        figure = heat(self.counts.rename_axis(index="cluster", columns="class"))
        if row:
            frame(figure.axes[0], range(1), range(3))
        if column:
            frame(figure.axes[0], range(3), range(1), colour="black")
        return figure
