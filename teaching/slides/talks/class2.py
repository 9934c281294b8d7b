"""Class 2: Gower's distance, k-modes and k-prototypes (lessons 03 and 04)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import clusterlib as cl
from clusterlib import course
from clusterlib.distances import pairwise
from clusterlib.metrics import matched_accuracy

from ..drawing import BLUE, PLAIN, WIDE, bars, half, heat, level_tints, no_axes, thumbnails, tiles, tint, wide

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
TYPE_NAMES = ["interval", "ratio", "ordinal", "nominal", "symmetric binary", "asymmetric binary"]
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
        self.gower = pd.DataFrame(cl.gower_distances(self.four, types=TYPES), list(SHOPPERS), list(SHOPPERS))
        self.written = self.four.assign(
            age=self.four["age"].map("{:g}".format).replace("nan", "missing"),
            signed=self.four["signed"].map({0: "no", 1: "yes"}),
        )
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
        self.starts = self.six.loc[[0, 2]]
        self.modes = cl.KModes(2, init=self.starts, refine=False).fit(self.six)
        congress = cl.load_dataset("voting")
        self.votes = congress.features
        self.blocs = cl.KModes(2, random_state=seed).fit_predict(self.votes)
        self.party_accuracy = matched_accuracy(congress.labels, self.blocs)

        self.shopper = pd.DataFrame({"scaled age": [0.2], "genre": [0]})
        self.rivals = pd.DataFrame({"scaled age": [0.3, 0.7], "genre": [1, 0]})
        [self.squares] = pairwise(self.shopper.iloc[:, :1], self.rivals.iloc[:, :1], metric="sqeuclidean")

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

    def _on_column(self, column: str) -> pd.DataFrame:
        """The shoppers' distances on one column, with NaN where a pair is skipped."""
        values = self.four[column].to_numpy()
        D = cl.gower_distances(self.four[[column]], types={column: TYPES[column]})
        skipped = pd.isna(values)[:, None] | pd.isna(values)
        if TYPES[column] == "asymmetric":
            skipped |= values[:, None] + values == 0
        return pd.DataFrame(D, self.four.index, self.four.index).mask(skipped)

    def scores(self, other: str) -> pd.Series:
        return pd.Series({column: self._on_column(column).loc["A", other] for column in TYPES})

    def mismatches(self, centres: pd.DataFrame) -> pd.DataFrame:
        counts = (self.six.to_numpy()[:, None] != centres.to_numpy()).sum(axis=2)
        return pd.DataFrame(counts, columns=["to centre 0", "to centre 1"])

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

    def draw_types(self, *columns: str) -> Figure:
        names = dict(zip(TYPES, TYPE_NAMES, strict=True))
        axes = wide(*(f"{column}\n({names[column]})" for column in columns), height=2.4)
        for ax, column in zip(axes, columns, strict=True):
            self._draw_type(ax, column)
        return ax.figure

    def _draw_type(self, ax: Axes, column: str) -> None:
        shoppers = self.four[column].dropna().drop_duplicates()
        shoppers = (shoppers if column == "visits" else shoppers.sort_values()).index
        values = self.written.loc[shoppers, column].tolist()
        D = self._on_column(column).loc[shoppers, shoppers]
        written = D.map("{:g}".format).replace("nan", "skipped")
        fills = D.map(lambda distance: tint(BLUE, 0.08 + 0.5 * distance), na_action="ignore").fillna("white")
        tiles(ax, written.set_axis(values).set_axis(values, axis=1), fills, size=10)
        ax.tick_params(labeltop=False, labelbottom=True, labelsize=9)
        if max(len(str(value)) for value in values) > 5:
            ax.set_xticks(range(len(values)), values, rotation=30, ha="right", rotation_mode="anchor")

    def draw_four(self) -> Figure:
        ax = wide(height=2.1)
        fills = level_tints(self.written.assign(age=self.four["age"].fillna(0)))
        tiles(ax, self.written, fills.mask(self.four.isna(), "white"), size=12)
        return ax.figure

    def draw_pair(self, other: str, n_columns: int) -> Figure:
        """Shopper A above another, and below them the distance on each of the first columns."""
        pair = self.written.loc[["A", other]]
        fills = pd.DataFrame(PLAIN, pair.index, pair.columns)
        if n_columns == 0:
            ax = wide(height=1.3)
            tiles(ax, pair, fills, size=12)
            return ax.figure
        above, ax = course.panels("", "", columns=1, size=(WIDE[0], WIDE[1] / 2))
        fills.iloc[:, :n_columns] = tint(BLUE, 0.2)
        tiles(above, pair, fills, size=12)
        scores = self.scores(other).head(n_columns)
        drawn = ax.bar(range(n_columns), scores.fillna(0), width=0.5)
        written = scores.map("{:g}".format).replace("nan", "skipped")
        ax.bar_label(drawn, written, fontsize=12, padding=2)
        ax.set(xlim=above.get_xlim(), xticks=[], ylim=(0, 1.3), yticks=[0, 1], ylabel="distance")
        return ax.figure

    def draw_gower(self) -> Figure:
        return heat(self.gower, digits=2)

    def draw_cluster(self) -> Figure:
        ax = half()
        tiles(ax, self.six.loc[2:], level_tints(self.six).loc[2:], size=13)
        ax.set_yticks([])
        return ax.figure

    def draw_modes(self, step: str) -> Figure:
        """The centres above the rows. Beside each row are its mismatches, or its cluster while they move."""
        centres = self.starts if step in ("start", "assign") else pd.DataFrame(self.modes.cluster_centers_)
        table = pd.concat([centres, self.six])
        table.index = pd.Index(["centre 0", "centre 1", *(f"row {row}" for row in self.six.index)])
        fills = level_tints(table)
        for cluster, (name, counts) in enumerate(self.mismatches(centres).items()):
            is_member = (self.modes.labels_ == cluster) & (step != "start")
            shown = {"start": ["?"] * len(counts), "move": [""] * len(counts)}.get(step, counts.astype(str))
            table[name] = [None, None, *shown]
            fills[name] = [PLAIN, PLAIN, *np.where(is_member, tint(f"C{cluster}", 0.5), PLAIN)]
        ax = wide(height=2.9)
        tiles(ax, table, fills)
        ax.axhline(1.5, color="black")
        for cluster, label in enumerate(ax.get_yticklabels()[:2]):
            label.set(color=f"C{cluster}", weight="bold")
        return ax.figure

    def draw_choice(self) -> Figure:
        ax = wide(height=1.6)
        places = pd.concat([self.rivals, self.shopper]).to_numpy()
        course.scatter(ax, self.rivals, [0, 1], self.rivals, equal=False)
        course.scatter(ax, self.shopper, size=120, equal=False)
        for name, place in zip(["centre 0", "centre 1", "the shopper"], places, strict=True):
            ax.annotate(name, place, xytext=(11, -4), textcoords="offset points", fontsize=12)
        ax.set(xticks=places[:, 0], xlim=(0.1, 0.9), ylim=(-0.6, 1.6), ylabel="")
        ax.set_yticks([0, 1], ["crime", "history"])
        ax.tick_params(labelsize=11)
        return ax.figure

    def draw_crossing(self) -> Figure:
        ax = half()
        gammas = np.array([0, 0.5])
        is_mismatch = self.rivals["genre"] != self.shopper.loc[0, "genre"]
        for centre, (square, mismatch) in enumerate(zip(self.squares, is_mismatch, strict=True)):
            ax.plot(gammas, square + gammas * mismatch, linewidth=2.5, label=f"centre {centre}")
        ax.axvline(self.squares[1] - self.squares[0], color="grey", linestyle="--")
        ax.set(xlabel="gamma", ylabel="the shopper's cost", xlim=gammas, ylim=0)
        ax.legend(fontsize=11)
        return ax.figure

    def draw_cost(self) -> Figure:
        ax = half()
        bars(ax, self.cost.rename("{:g}".format), "cost", digits=0)
        ax.set_ylabel("gamma")
        return ax.figure

    def draw_summary(self) -> Figure:
        types, gower, prototypes = thumbnails("1. Types", "2. Gower's distance", "3. k-prototypes")
        tiles(types, self.written[["age", "genre", "signed"]].head(3), size=9)
        types.set_xticks([])
        course.heat(gower, self.gower)
        bills = self.birds[["bill length", "bill depth"]]
        course.scatter(prototypes, bills, self.by_gamma[0.03], size=6, equal=False)
        return types.figure

    def draw_numbering(self) -> Figure:
        ax = wide(height=1.1)
        genres = sorted(self.four["genre"].unique())
        ax.plot([f"{genre} = {code}" for code, genre in enumerate(genres)], [0] * len(genres), "o-", ms=12)
        ax.set(yticks=[], xmargin=0.2)
        ax.tick_params(labelsize=13, length=0)
        ax.spines[:].set_visible(False)
        return ax.figure

    def draw_one_of_k(self) -> Figure:
        coded = self.one_of_k.rename(columns=lambda name: name.removeprefix("genre="))
        return heat(coded.set_axis(self.four["genre"]).rename_axis("a shopper's genre"))

    def draw_influence(self) -> Figure:
        ax = half()
        bars(ax, self.influence, "mean distance, over all pairs")
        for bar in ax.patches[3:]:
            bar.set_color("C1")
        ax.legend([ax.patches[0], ax.patches[-1]], ["numbers", "categories"], loc="upper right")
        return ax.figure

    def draw_votes(self) -> Figure:
        for bloc, ax in enumerate(wide("Cluster 0 (dark: voted yes)", "Cluster 1", sharey=True)):
            said_yes = self.votes[self.blocs == bloc] == "y"
            ax.imshow(said_yes.T, cmap="Blues", aspect="auto", interpolation="none")
            ax.set(xlabel="member", ylabel="vote", yticks=[])
            ax.label_outer()
        return ax.figure

    def draw_gamma(self, gamma: float, ringed: bool) -> Figure:
        ax = wide()
        bills = self.birds[["bill length", "bill depth"]]
        colours = course.recolour(self.by_gamma[gamma], like=self.by_gamma[0])
        course.scatter(ax, bills, colours, shapes=self.birds["island"], size=26, equal=False)
        if ringed:
            course.circle(ax, bills[self.moved(gamma)])
        return ax.figure

    def draw_accuracy(self) -> Figure:
        ax = half()
        self.accuracy.plot(ax=ax, style=["o-", "s--"], logx=True, xlabel="gamma", ylabel="accuracy")
        ax.set_xticks(GAMMAS, [f"{gamma:g}" for gamma in GAMMAS])
        return ax.figure
