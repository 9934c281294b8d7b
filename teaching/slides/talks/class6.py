"""Class 6: choosing a method, and segmenting a table of one's own (lessons 07 and 22)."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from clusterlib import course, metrics

from ..drawing import PLAIN, bars, half, heat, no_axes, tiles, wide

CLASSES = [0, 0, 0, 1, 1, 1]
CLUSTERS = [0, 0, 1, 1, 1, 1]
OUTCOMES = ["subscribed", "duration"]
SAYINGS = {
    "strong": "“The table has\nthese groups.”",
    "weak": "“This is a useful\nway to slice it.”",
    "none": "“We divided it\nfor convenience.”",
}


class Talk:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        pairs = list(combinations(range(6), 2))
        in_class = np.array([CLASSES[i] == CLASSES[j] for i, j in pairs])
        in_cluster = np.array([CLUSTERS[i] == CLUSTERS[j] for i, j in pairs])
        self.n_pairs, self.in_both = len(pairs), (in_class & in_cluster).sum()
        self.in_class, self.in_cluster = in_class.sum(), in_cluster.sum()
        self.small_ari = adjusted_rand_score(CLASSES, CLUSTERS)
        self._hold_contest()

        bank = cl.load_dataset("bank")
        self.clients = bank.features.assign(subscribed=bank.labels)
        self.result = cl.segment(self.clients, describe=OUTCOMES, random_state=seed)
        self.coarser = cl.segment(self.clients, describe=OUTCOMES, n_clusters=3, random_state=seed)
        self.segments = pd.DataFrame({"name": self.result.names, "rows": self.result.sizes})
        self.segments["stability"] = self.result.stability
        described = self.result.described
        self.rates = described[(described["column"] == "subscribed") & (described["level"] == "yes")]
        self.noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(400, 2)), columns=["x", "y"])
        self.on_noise = cl.segment(self.noise, n_clusters=3, random_state=seed)
        groups = self.noise + np.resize([[0, 0], [10, 0], [5, 9]], self.noise.shape)
        cloud = self.noise + np.random.default_rng([seed, 1]).normal(0, 2, (len(self.noise), 1))
        self.cases = [
            (table, cl.segment(table, n_clusters=3, random_state=seed)) for table in (groups, cloud)
        ]
        self.cases.append((self.noise, self.on_noise))
        self.verdicts = [result.structure for _, result in self.cases]

    def _hold_contest(self) -> None:
        penguins, self.species = course.penguins()
        self.birds = penguins.drop(columns="year")
        tables: dict[str, tuple] = {"penguins": (self.birds, self.species, None)}
        tables["patients"] = (*course.patients(), course.PATIENT_TYPES)
        for name in ["credit", "voting", "zoo"]:
            dataset = cl.load_dataset(name)
            tables[name] = (dataset.features, dataset.labels, None)
        tables["ring"] = (*course.rings(seed=self.seed), None)

        contests = {
            name: metrics.compare(self._contestants(len(set(classes)), types), table, classes, types=types)
            for name, (table, classes, types) in tables.items()
        }
        self.ari = pd.DataFrame({name: scores["ari"] for name, scores in contests.items()})
        picked = [scores.loc[scores["silhouette"].idxmax(), "ari"] for scores in contests.values()]
        self.picks = pd.DataFrame({"the best method": self.ari.max(), "the silhouette's pick": picked})
        models = self._contestants(3)
        self.found = {name: models[name].fit_predict(self.birds) for name in ["KAMILA", "k-prototypes"]}
        self.by_sex = pd.crosstab(self.found["k-prototypes"], [self.species, self.birds["sex"]])

        credit, granted, _ = tables["credit"]
        logs = dict.fromkeys(credit.select_dtypes("number"), "ratio")
        scalings: dict[str, dict] = {
            "unscaled": {"scale": None},
            "range": {},
            "log, then range": {"types": logs},
        }
        self.by_scaling = pd.Series(dtype=float)
        for name, options in scalings.items():
            labels = cl.KPrototypes(2, random_state=self.seed, **options).fit_predict(credit)
            self.by_scaling[name] = adjusted_rand_score(granted, labels)

    def _contestants(self, k: int, types: object = None) -> dict:
        options: dict = {"types": types, "random_state": self.seed}
        return {
            "k-means": cl.KMeans(k, **options),
            "k-prototypes": cl.KPrototypes(k, **options),
            "latent classes": cl.LatentClass(k, **options),
            "KAMILA": cl.Kamila(k, **options),
            "average linkage": cl.AgglomerativeClustering(k, linkage="average", types=types),
            "spectral": cl.SpectralClustering(k, **options),
        }

    def draw_groupings(self) -> Figure:
        ax = wide(height=1.3)
        ax.imshow([CLASSES, CLUSTERS], cmap=ListedColormap(["lightskyblue", "moccasin"]), aspect="auto")
        for row, (column, name) in product(range(2), enumerate("ABCDEF")):
            ax.text(column, row, name, ha="center", va="center", fontsize=15)
        ax.axhline(0.5, color="white", linewidth=8)
        no_axes(ax)
        ax.set_yticks([0, 1], ["classes", "clusters"], fontsize=12)
        return ax.figure

    def draw_birds(self, *names: str) -> Figure:
        found = self.found | {"The species": pd.factorize(self.species, sort=True)[0]}
        for ax, name in zip(wide(*names, sharey=True) if names[1:] else [half(*names)], names, strict=True):
            colours = course.recolour(found[name], like=self.species)
            course.scatter(ax, self.birds[["flipper length", "bill length"]], colours, size=8, equal=False)
            ax.label_outer()
        return ax.figure

    def draw_contest(self, n_tables: int) -> Figure:
        ax = wide("ARI against the known classes")
        shown = self.ari.rename_axis(None)
        shown.iloc[:, n_tables:] = np.nan
        course.heat(ax, shown)
        return ax.figure

    def draw_scalings(self) -> Figure:
        ax = half()
        bars(ax, self.by_scaling, "ARI")
        return ax.figure

    def draw_picks(self) -> Figure:
        ax = wide()
        self.picks.plot.bar(ax=ax, rot=0, ylabel="ARI", width=0.8, ylim=(-0.25, 1.15))
        for drawn in ax.containers:
            ax.bar_label(drawn, fmt="{:z.2f}", fontsize=9)
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        return ax.figure

    def draw_agreement(self) -> Figure:
        patients, _ = course.patients()
        models = self._contestants(2, course.PATIENT_TYPES)
        names = ["latent classes", "k-means", "k-prototypes", "spectral"]
        models["k-means"].set_params(gamma="auto")
        found = pd.DataFrame({name: models[name].fit_predict(patients) for name in names})
        ax = half("ARI between methods,\non the patients")
        course.heat(ax, found.corr(adjusted_rand_score))
        ax.set_xticks(ax.get_xticks(), names, rotation=30, ha="right", rotation_mode="anchor")
        return ax.figure

    def draw_clients(self) -> Figure:
        ax = wide(height=1.7)
        tiles(ax, self.clients[["age", "job", "balance", "housing", "month", "subscribed"]].head(4), size=10)
        ax.set_yticks([])
        return ax.figure

    def draw_segments(self) -> Figure:
        left, right = wide("rows", "stability", height=2.4, sharey=True)
        by_name = self.segments.set_index("name")
        bars(left, by_name["rows"], "", digits=0)
        bars(right, by_name["stability"], "")
        for ax in (left, right):
            ax.set(xticks=[], xmargin=0.35, ylim=(len(by_name) - 0.5, -0.5))
        return ax.figure

    def draw_verdicts(self) -> Figure:
        for ax, (table, result) in zip(wide(*self.verdicts, height=2.7), self.cases, strict=True):
            course.scatter(ax, table, result.labels, size=8, equal=False)
            no_axes(ax)
            ax.set_title(result.structure, weight="bold")
            ax.set_facecolor(PLAIN)
            ax.set_xlabel(SAYINGS[result.structure], fontsize=12)
        return ax.figure

    def draw_noise(self) -> Figure:
        ax = half()
        course.scatter(ax, self.noise, self.on_noise.labels)
        no_axes(ax)
        return ax.figure

    def draw_importance(self) -> Figure:
        ax = half()
        bars(ax, 100 * self.result.importance.head(6), "importance (%)", digits=0)
        return ax.figure

    def draw_other_k(self) -> Figure:
        counts = pd.crosstab(np.asarray(self.result.labels), np.asarray(self.coarser.labels))
        names = [f"segment at k = {result.n_clusters}" for result in (self.result, self.coarser)]
        return heat(counts.rename_axis(index=names[0], columns=names[1]), "The bank's clients")

    def draw_rates(self) -> Figure:
        ax = wide()
        ax.hlines(self.result.names, 100 * self.rates["low"], 100 * self.rates["high"])
        ax.plot(100 * self.rates["value"], self.result.names, "o")
        ax.axvline(100 * self.rates["overall"].iloc[0], color="grey", linestyle="--", label="all clients")
        ax.legend(loc="upper right")
        ax.set(xlabel="subscribed (%), with a 95% interval", xlim=0)
        ax.invert_yaxis()
        return ax.figure
