"""Class 5: internal measures, EM and BIC (the second half of lesson 06, and 08)."""

from typing import cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from scipy.special import logsumexp, softmax

import clusterlib as cl
from clusterlib import course, metrics

from ..drawing import (
    LEVEL_TINTS,
    PLAIN,
    bars,
    curve,
    half,
    no_axes,
    number_line,
    sketch,
    thumbnails,
    tiles,
    tint,
    wide,
)

N_ROUNDS = 10
N_MEMBERS = 20
AGES = [20, 24, 40, 44]
GROUPINGS = {"By age": [0, 0, 1, 1], "Mixed up": [0, 1, 0, 1]}


def em(yes: np.ndarray, seed: int) -> tuple[list[np.ndarray], pd.Series]:
    """Two latent classes on 0/1 columns: the chances of a 1, and the log-likelihood, after each round."""
    weights = np.array([0.5, 0.5])
    p_yes = np.random.default_rng(seed).uniform(0.4, 0.6, (2, yes.shape[1]))
    history, likelihoods = [], []
    for _ in range(N_ROUNDS + 1):
        log_joint = np.log(weights) + yes @ np.log(p_yes).T + (1 - yes) @ np.log(1 - p_yes).T
        history.append(p_yes)
        likelihoods.append(logsumexp(log_joint, axis=1).sum())
        memberships = softmax(log_joint, axis=1)
        weights = memberships.mean(axis=0)
        p_yes = memberships.T @ yes / memberships.sum(axis=0)[:, None]
    return history, pd.Series(likelihoods)


class Talk:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._judge_clusters(np.random.default_rng(seed))
        self._fit_mixtures(np.random.default_rng(seed))

    def _judge_clusters(self, rng: np.random.Generator) -> None:
        ages = pd.DataFrame({"age": AGES})
        self.squares = pd.DataFrame()
        for name, labels in GROUPINGS.items():
            self.squares.loc[name, "cohesion"] = metrics.cohesion(ages, labels, scale=None)
            self.squares.loc[name, "separation"] = metrics.separation(ages, labels, scale=None)
        self.age_widths = np.asarray(metrics.silhouette_samples(ages, GROUPINGS["By age"]))

        types = course.PATIENT_TYPES
        self.patients, _ = course.patients()
        fits = {k: cl.KPrototypes(k, types=types, random_state=self.seed) for k in range(2, 7)}
        self.by_k = {k: fit.fit_predict(self.patients) for k, fit in fits.items()}
        self.widths = pd.Series(
            {k: metrics.silhouette(self.patients, self.by_k[k], types=types) for k in fits}
        )
        self.stability = pd.Series(dtype=float)
        for name, table in {
            "patients": self.patients,
            "shuffled": self.patients.apply(rng.permutation),
        }.items():
            fit = cl.KPrototypes(2, types=types, random_state=self.seed).fit(table)
            self.stability[name] = metrics.stability(fit, table, n_resamples=30, random_state=self.seed).min()

        cloud = pd.DataFrame(3 * rng.normal(size=(400, 1)) + rng.normal(size=(400, 2)))
        corners = pd.DataFrame(8 * rng.integers(2, size=(400, 2)) + rng.normal(size=(400, 2)))
        cases = {"One cloud": (cloud, 2), "Shuffled cloud": (cloud.apply(rng.permutation), 2)}
        cases |= {"Four groups": (corners, 4), "Shuffled groups": (corners.apply(rng.permutation), 4)}
        self.cases = {
            name: (table, cl.KMeans(k, random_state=self.seed).fit_predict(table))
            for name, (table, k) in cases.items()
        }
        self.case_widths = {name: metrics.silhouette(*case) for name, case in self.cases.items()}

    def _fit_mixtures(self, rng: np.random.Generator) -> None:
        self.guess = pd.DataFrame({"crime bill": [0.8, 0.2], "tax bill": [0.6, 0.4]}, ["bloc 0", "bloc 1"])
        self.five = pd.DataFrame({"crime": [1, 1, 1, 0, 0], "tax": [1, 1, 0, 0, 0]}, index=list("ABCDE"))
        chances = np.where(self.five.to_numpy()[:, None] == 1, self.guess, 1 - self.guess)
        self.joint = 0.5 * chances.prod(axis=2)
        self.in_first = pd.Series(self.joint[:, 0] / self.joint.sum(axis=1), self.five.index)

        congress = cl.load_dataset("voting").features
        votes = congress.astype(object).mask(congress == "?")
        self.history, self.likelihoods = em((votes.dropna() == "y").to_numpy(float), self.seed)
        self.bic = self._bic_by_k(votes, 6)
        self.incomes = pd.DataFrame({"income": rng.lognormal(10, 0.8, 600)})
        self.income_bic = self._bic_by_k(self.incomes, 3)
        self.log_income_bic = self._bic_by_k(self.incomes.apply(np.log), 3)

        made = cl.make_mixed(
            2000, n_clusters=2, n_numeric=0, n_categorical=6, error=0.1, random_state=self.seed
        )
        copied = made.features.join(made.features.iloc[:, [0] * 4].set_axis(list("abcd"), axis=1))
        self.copies = pd.DataFrame()
        for name, table in {"six columns": made.features, "with four copies of one": copied}.items():
            fit = self._mixture(table, 2)
            self.copies.loc[name, "confidence"] = np.asarray(fit.predict_proba(table)).max(axis=1).mean()
            self.copies.loc[name, "accuracy"] = metrics.matched_accuracy(made.labels, fit.labels_)

    def _mixture(self, table: pd.DataFrame, k: int) -> cl.LatentClass:
        return cl.LatentClass(k, random_state=self.seed).fit(table)

    def _bic_by_k(self, table: pd.DataFrame, largest: int) -> pd.Series:
        return pd.Series({k: self._mixture(table, k).bic(table) for k in range(1, largest + 1)})

    def draw_patients(self) -> Figure:
        ax = half()
        cl.plots.row_map(self.patients, self.by_k[2], types=course.PATIENT_TYPES, ax=ax, title="")
        ax.get_legend().remove()
        no_axes(ax)
        return ax.figure

    def draw_groupings(self) -> Figure:
        titles = [
            f"cohesion {within:.0f}, separation {between:.0f}" for within, between in self.squares.values
        ]
        for ax, labels in zip(wide(*titles, height=1.5), GROUPINGS.values(), strict=True):
            number_line(ax, AGES, labels)
        return ax.figure

    def draw_ages(self) -> Figure:
        ax = wide(height=1)
        number_line(ax, AGES, GROUPINGS["By age"])
        return ax.figure

    def draw_a_and_b(self) -> Figure:
        figure = sketch(course.sketch_silhouette)
        figure.set_figheight(2.4)
        figure.axes[0].set(title="", aspect="auto")
        return figure

    def draw_widths(self) -> Figure:
        return curve(self.widths, "number of clusters, k", "mean silhouette", ylim=(0, 1))

    def draw_cases(self, *names: str) -> Figure:
        titles = [f"{name}\nsilhouette {self.case_widths[name]:.2f}" for name in names]
        axes = wide(*titles, height=2.3) if len(names) > 1 else [half()]
        for ax, name in zip(axes, names, strict=True):
            course.scatter(ax, *self.cases[name], size=6 if names[1:] else 14, equal=not names[1:])
            no_axes(ax)
            ax.set_facecolor(PLAIN)
        return ax.figure

    def draw_stability(self) -> Figure:
        ax = half("The less stable of two clusters")
        bars(ax, self.stability, "mean overlap")
        return ax.figure

    def draw_doubt(self) -> Figure:
        points = course.penguins()[0][["flipper length", "bill length"]]
        fit = cl.FuzzyKPrototypes(3, fuzziness=2, random_state=self.seed).fit(points)
        doubt = 1 - fit.predict_proba(points).max(axis=1)
        ax = half("Larger dots are more in doubt")
        course.scatter(ax, points, fit.predict(points), size=3 + 90 * doubt, equal=False)
        return ax.figure

    def _draw_guess(self, ax: Axes) -> None:
        self.guess.T.plot.bar(ax=ax, rot=0, width=0.8, ylim=(0, 1.15), ylabel="probability of yes")
        for drawn in ax.containers:
            ax.bar_label(cast(BarContainer, drawn), fontsize=12)
        ax.set_yticks([0, 1])
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, handlelength=1, columnspacing=1)

    def draw_guess(self) -> Figure:
        ax = half()
        self._draw_guess(ax)
        return ax.figure

    def draw_story(self) -> Figure:
        left, right = wide("", "", height=2.3)
        left.get_gridspec().set_width_ratios([1, 2.2])
        self._draw_guess(left)
        rng = np.random.default_rng(self.seed)
        blocs = np.sort(rng.integers(2, size=N_MEMBERS))
        said_yes = rng.random((len(blocs), 2)) < self.guess.to_numpy()[blocs]
        members = pd.DataFrame([blocs, *np.where(said_yes, "✓", "").T], ["bloc", *self.five])
        fills = [[tint(f"C{bloc}") for bloc in blocs], *np.where(said_yes, LEVEL_TINTS[0], PLAIN).T]
        tiles(right, members, pd.DataFrame(fills), size=9)
        right.set(xticks=[], title=f"{N_MEMBERS} members, drawn in this way")
        return left.figure

    def draw_memberships(self) -> Figure:
        left, right = wide("", "", height=2.3)
        left.get_gridspec().set_width_ratios([1, 2])
        votes = self.five.map(lambda vote: "yes" if vote else "no")
        tiles(left, votes, votes.replace({"yes": LEVEL_TINTS[0], "no": PLAIN}))
        for bloc, (start, part) in enumerate([(0, self.in_first), (self.in_first, 1 - self.in_first)]):
            drawn = right.barh(
                range(len(part)), part, left=start, color=tint(f"C{bloc}", 0.5), label=f"bloc {bloc}"
            )
            right.bar_label(drawn, fmt="{:.3f}", label_type="center")
        right.set(ylim=left.get_ylim(), xlim=(0, 1))
        right.legend(loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=2, fontsize=11)
        no_axes(right)
        return left.figure

    def draw_copies(self) -> Figure:
        axes = wide(*(name.capitalize() for name in self.copies.index), height=2)
        for ax, (_, scores) in zip(axes, self.copies.iterrows(), strict=True):
            bars(ax, scores, "")
            ax.set(xlim=(0, 1.2), xticks=[0, 0.5, 1])
        return ax.figure

    def draw_summary(self) -> Figure:
        cloud, blocs, bic = thumbnails("1. Evidence", "2. EM", "3. BIC")
        course.scatter(cloud, *self.cases["One cloud"], size=4)
        order = np.argsort(self.history[-1][0] - self.history[-1][1])
        pd.DataFrame(self.history[-1].T[order]).plot.bar(ax=blocs, width=0.8, legend=False)
        bic.plot(self.bic, "o-")
        return cloud.figure

    def draw_round(self, number: int) -> Figure:
        ax = wide()
        order = np.argsort(self.history[-1][0] - self.history[-1][1])
        p_yes = pd.DataFrame(self.history[number].T[order], columns=["cluster 0", "cluster 1"])
        p_yes.plot.bar(ax=ax, width=0.8, ylim=(0, 1), ylabel="probability of yes")
        ax.set(xticks=[], xlabel=f"the {len(order)} votes")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        return ax.figure

    def draw_likelihood(self) -> Figure:
        return curve(self.likelihoods, "rounds done", "log-likelihood")

    def draw_cars(self) -> Figure:
        cars = cl.load_dataset("autompg").features[["weight"]]
        grid = pd.DataFrame({"weight": np.linspace(1000, 5500, 200)})
        fit = self._mixture(cars, 2)
        ax = half()
        ax.hist(cars, bins=25, density=True, color="gainsboro")
        ax.plot(grid, np.exp(fit.score_samples(grid))[:, None] * fit.predict_proba(grid))
        ax.set(xlabel="weight of the car (pounds)", ylabel="probability density", yticks=[])
        return ax.figure

    def draw_bic(self) -> Figure:
        return curve(self.bic, "number of clusters, k", "BIC (lower is better)")

    def draw_incomes(self) -> Figure:
        ax = half()
        ax.hist(self.incomes / 1000, bins=40)
        ax.set(xlabel="income (thousands)", ylabel="people")
        return ax.figure
