"""Class 4: hierarchies, medoids, density, and external measures (lesson 05 and the first half of 06)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram
from sklearn.datasets import load_digits

import clusterlib as cl
from clusterlib import course, metrics

from ..drawing import BLUE, bars, half, heat, no_axes, sketch, wide

RADII = (0.02, 0.055, 0.12)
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
        self.found = {
            "Complete linkage": cl.AgglomerativeClustering(2, linkage="complete").fit_predict(self.homes),
            "Single linkage": cl.AgglomerativeClustering(2, linkage="single").fit_predict(self.homes),
            "Single, with a street": cl.AgglomerativeClustering(2, linkage="single").fit_predict(self.town),
            "Spectral clustering": cl.SpectralClustering(2, random_state=seed).fit_predict(self.town),
        }
        self.finds_ring = {
            name: metrics.matched_accuracy(ring, labels[: len(ring)]) > 0.95
            for name, labels in self.found.items()
        }
        self.dense = [cl.DBSCAN(eps, min_samples=8).fit_predict(self.county) for eps in RADII]

        self.counts = pd.DataFrame(DOCUMENTS, index=[1, 2, 3], columns=["Science", "Sports", "Politics"])
        cells = self.counts.stack()
        documents = cells.index.repeat(cells)
        topic, cluster = documents.get_level_values(1), documents.get_level_values(0)
        self.scores = metrics.cluster_scores(topic, cluster)
        self.purity, self.entropy = metrics.purity(topic, cluster), metrics.entropy(topic, cluster)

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

    def bits(self, *counts: int) -> float:
        """The entropy of one cluster with so many rows of each class."""
        return metrics.entropy(np.repeat(range(len(counts)), counts), np.zeros(sum(counts), int))

    def draw_homes(self, *names: str) -> Figure:
        axes = wide(*names, height=2.4) if len(names) > 1 else [half()]
        for ax, name in zip(axes, names, strict=True):
            labels = self.found[name]
            course.scatter(ax, self.town[: len(labels)], labels, size=10)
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
        if cut is not None:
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
        rows = cl.KMedoids(10, random_state=self.seed).fit(pixels).medoid_indices_
        for ax, row in zip(wide(*[""] * len(rows), height=1), rows, strict=True):
            ax.imshow(pixels[row].reshape(8, 8), cmap="Greys")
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

    def draw_counts(self) -> Figure:
        return heat(self.counts.rename_axis(index="cluster", columns="class"))
