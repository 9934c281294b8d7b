"""Class 1: k-means, and why units matter (lessons 00, 01 and the start of 02)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import load_digits, load_sample_image

import clusterlib as cl
from clusterlib import course
from clusterlib.distances import pairwise
from clusterlib.metrics import matched_accuracy

from ..drawing import bars, curve, digit_rows, half, heat, no_axes, thumbnails, wide

POOR_START = [[174, 34], [174, 42], [182, 36]]


def nearest(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return pairwise(X, centres, metric="sqeuclidean").argmin(axis=1)


def sse(X: np.ndarray, centres: np.ndarray) -> float:
    return float(pairwise(X, centres, metric="sqeuclidean").min(axis=1).sum())


def lloyd(X: np.ndarray, start: list[list[int]]) -> list[np.ndarray]:
    """The centres before each round."""
    history = [np.array(start, float)]
    while True:
        means = pd.DataFrame(X).groupby(nearest(X, history[-1])).mean()
        moved = history[-1].copy()
        moved[means.index] = means
        if np.array_equal(moved, history[-1]):
            return history
        history.append(moved)


class Talk:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.penguins, self.species = course.penguins()
        self.points = self.penguins[["flipper length", "bill length"]]
        self.X = self.points.to_numpy(float)
        self.history = lloyd(self.X, POOR_START)
        self.costs = pd.Series({n: sse(self.X, centres) for n, centres in enumerate(self.history, 1)})

        self.ages = np.array([[20], [22], [24], [38], [44], [47]])
        self.age_history = lloyd(self.ages, [[20], [22]])
        self.age_cost = sse(self.ages, self.age_history[-1])
        squares = pairwise(self.ages, self.ages[:1], metric="sqeuclidean").ravel()
        self.chances = pd.Series(squares / squares.sum(), index=self.ages.ravel())

        self.corners = pd.DataFrame({"x": [0, 4, 0, 4], "y": [0, 0, 2, 2]})
        self.stuck, self.best = np.array([[2, 0], [2, 2]]), np.array([[0, 1], [4, 1]])
        self.stuck_cost = sse(self.corners.to_numpy(), self.stuck)
        self.best_cost = sse(self.corners.to_numpy(), self.best)

        self.by_k = {k: self._fit(self.points, k) for k in range(1, 9)}
        self.cost_by_k = pd.Series({k: fit.inertia_ for k, fit in self.by_k.items()})
        digits, classes = load_digits(return_X_y=True)
        by_digit = course.recolour(self._fit(digits, 10).labels_, like=classes)
        self.digits_and_centres = [*digits[:10], *pd.DataFrame(digits).groupby(by_digit).mean().to_numpy()]
        self.typo = self.points.copy()
        self.typo.loc[0, "flipper length"] *= 10
        self.typo_fit = self._fit(self.typo, 3)
        self.typo_sizes = np.bincount(self.typo_fit.labels_)

        self.two = self.penguins[["bill length", "body mass"]]
        self.ranges = self.two.max() - self.two.min()
        scales = {"Unscaled": None, "Range": "range", "Z-score": "zscore"}
        self.scaled = {name: self._fit(self.two, 3, scale).labels_ for name, scale in scales.items()}
        self.accuracy = {name: matched_accuracy(self.species, found) for name, found in self.scaled.items()}
        self.species_accuracy = matched_accuracy(self.species, self.by_k[3].labels_)

        self.trio = pd.DataFrame({"age": [30, 33, 30], "books": [10, 14, 16]}, index=list("ABC"))
        metrics = ["manhattan", "euclidean", "chebyshev"]
        self.from_a = {metric: pairwise(self.trio, metric=metric)[0] for metric in metrics}

    def _fit(self, table: pd.DataFrame | np.ndarray, k: int, scale: str | None = None) -> cl.KMeans:
        return cl.KMeans(k, scale=scale, random_state=self.seed).fit(table)

    def draw_penguins(self, k: int = 0) -> Figure:
        ax = half()
        found = (self.by_k[k].labels_, self.by_k[k].cluster_centers_) if k else ()
        course.scatter(ax, self.points, *found, size=12, equal=False)
        return ax.figure

    def draw_choices(self) -> Figure:
        titles = ["A distance:\nwhich rows are alike?", "An algorithm:\nhow do we search?"]
        distance, algorithm, evaluation = wide(*titles, "An evaluation:\nare the groups right?", height=2.5)
        course.scatter(distance, self.points, size=8, equal=False)
        distance.plot(*self.X[[0, self.X[:, 0].argmax()]].T, "ko-")
        fit = self.by_k[3]
        course.scatter(algorithm, self.points, fit.labels_, fit.cluster_centers_, size=8, equal=False)
        is_wrong = course.recolour(fit.labels_, like=self.species) != pd.factorize(self.species, sort=True)[0]
        course.scatter(evaluation, self.points, fit.labels_, size=8, equal=False)
        evaluation.plot(*self.X[is_wrong].T, "kx", markersize=4)
        for ax in distance.figure.axes:
            no_axes(ax)
        return distance.figure

    def draw_summary(self) -> Figure:
        moves, six, stripes = thumbnails("1. Assign and move", "2. Any k", "3. Units")
        course.scatter(moves, self.points, nearest(self.X, self.history[-1]), size=4, equal=False)
        course.paths(moves, self.history, "k.-")
        course.scatter(six, self.points, self.by_k[6].labels_, size=4, equal=False)
        course.scatter(stripes, self.two, self.scaled["Unscaled"], size=4, equal=False)
        return moves.figure

    def draw_photograph(self) -> Figure:
        photo = load_sample_image("china.jpg")[::4, ::4] / 255
        images = [photo]
        for k in (2, 8):
            fit = self._fit(photo.reshape(-1, 3), k)
            images.append(np.asarray(fit.cluster_centers_)[fit.labels_].reshape(photo.shape))
        for ax, image in zip(wide("The photograph", "k = 2", "k = 8", height=2), images, strict=True):
            ax.imshow(image)
            no_axes(ax)
        return ax.figure

    def draw_ages(self, step: int, coloured: bool = True) -> Figure:
        ax = wide(height=1.7)
        centres = self.age_history[step]
        line = pd.DataFrame({"age": self.ages.ravel(), "": 0})
        labels = nearest(self.ages, centres) if coloured else None
        crosses = np.column_stack([centres, np.ones(len(centres))])
        course.scatter(ax, line, labels, crosses, size=90, equal=False)
        for centre in crosses:
            ax.annotate(f"{centre[0]:g}", centre, xytext=(0, 9), textcoords="offset points", ha="center")
        ax.set(xticks=self.ages.ravel(), yticks=[0, 1], yticklabels=["people", "centres"], ylim=(-0.6, 2))
        return ax.figure

    def draw_round(self, number: int, moved: bool) -> Figure:
        old = self.history[number - 1]
        new = self.history[number] if moved else old
        ax = wide()
        course.scatter(ax, self.points, nearest(self.X, old), new, size=12)
        ax.set(xlim=(165, 237), ylim=(30, 62))
        if moved:
            course.paths(ax, [old, new])
        else:
            course.borders(ax, old)
        return ax.figure

    def draw_costs(self) -> Figure:
        return curve(self.costs, "round", "SSE (mm²)", ylim=0)

    def draw_rectangle(self) -> Figure:
        ax = half()
        course.scatter(ax, self.corners, nearest(self.corners.to_numpy(), self.stuck), self.stuck, size=120)
        ax.margins(0.2)
        return ax.figure

    def draw_chances(self) -> Figure:
        ax = half("The first centre is at 20")
        bars(ax, self.chances, "chance of being the second centre", digits=3)
        ax.set_ylabel("age")
        return ax.figure

    def draw_elbow(self) -> Figure:
        return curve(self.cost_by_k, "number of clusters, k", "SSE (mm²)", ylim=0)

    def draw_digits(self) -> Figure:
        return digit_rows(self.digits_and_centres, "rows", "centres")

    def draw_species(self) -> Figure:
        return heat(pd.crosstab(self.by_k[3].labels_, self.species, rownames=["cluster"]))

    def draw_failures(self) -> Figure:
        homes, _ = course.rings(seed=self.seed)
        ring = self._fit(homes, 2)
        left, right = wide("An outlier takes a cluster", "A ring is cut in half")
        course.scatter(left, self.typo, self.typo_fit.labels_, self.typo_fit.cluster_centers_, equal=False)
        outlier = self.typo.loc[0].to_numpy(float)
        left.annotate("one bird,\nmistyped", outlier, xytext=(5, 12), textcoords="offset points", ha="right")
        course.scatter(right, homes, ring.labels_, ring.cluster_centers_, size=8)
        return left.figure

    def draw_trio(self) -> Figure:
        ax = half()
        course.name_points(ax, self.trio)
        ax.set(xlim=(27, 36), ylim=(9, 17.5))
        return ax.figure

    def draw_metrics(self) -> Figure:
        a, b, c = self.trio.to_numpy()
        corner = [b[0], a[1]]
        routes = {"manhattan": [a, corner, b], "euclidean": [a, b], "chebyshev": [corner, b]}
        axes = wide("Manhattan:\nthe sum", "Euclidean:\nthe straight line", "Chebyshev:\nthe largest")
        for ax, (metric, route) in zip(axes, routes.items(), strict=True):
            course.scatter(ax, self.trio, size=60, equal=False)
            for name, place in self.trio.iterrows():
                ax.annotate(name, place, xytext=(-14, 0), textcoords="offset points", weight="bold")
            ax.plot(*np.transpose(route), color="C1", linewidth=3, zorder=0)
            ax.plot(*np.transpose([a, c]), color="C0", linewidth=3, zorder=0)
            _, to_b, to_c = self.from_a[metric]
            ax.text(b[0] + 0.5, 12, f"{to_b:g}", fontsize=14, va="center")
            ax.text(a[0] - 0.5, 13, f"{to_c:g}", fontsize=14, va="center", ha="right")
            ax.set(xlim=(28, 36), ylim=(9.5, 17))
            no_axes(ax)
        return ax.figure

    def draw_scalings(self, *names: str) -> Figure:
        titles = [f"{name}: accuracy {self.accuracy[name]:.0%}" for name in names]
        axes = wide(*titles, height=2.2, sharey=True) if len(names) > 1 else [half()]
        for ax, name in zip(axes, names, strict=True):
            colours = course.recolour(self.scaled[name], like=self.species)
            course.scatter(ax, self.two, colours, size=10, equal=False)
            ax.label_outer()
        return ax.figure
