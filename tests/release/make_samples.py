"""Record what a release promises: files that its users may have stored, and its seeded runs.

Run once for each release, with that release's code: python tests/release/make_samples.py FOLDER
The samples are then never written again.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import clusterlib as cl
from clusterlib.cli import main

TYPES = {"spend": "ratio", "size": ["S", "M", "L"], "member": "asymmetric"}


def customers(n_rows, seed):
    """Three overlapping groups, with every kind of column and some missing values."""
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=n_rows)

    def mostly(levels):
        strays = rng.random(n_rows) < 0.15
        return np.array(levels)[np.where(strays, rng.integers(3, size=n_rows), group)]

    days = (400 * group + rng.integers(300, size=n_rows)).astype("timedelta64[D]")
    table = pd.DataFrame(
        {
            "city": mostly(["Köln", "Zürich", "Graz"]),
            "size": mostly(["S", "M", "L"]),
            "member": mostly([True, False, False]),
            "spend": np.exp(5 + group + rng.normal(0, 0.3, n_rows)).round(2),
            "discount": (0.1 + 0.1 * group + rng.normal(0, 0.03, n_rows)).round(3),
            "since": np.datetime64("2020-01-01") + days,
            "wait": pd.to_timedelta(600 * group + rng.integers(60, 700, n_rows), unit="s"),
        }
    )
    table.loc[::17, "spend"] = np.nan
    table.loc[::23, "city"] = None
    return table


def write_german_export(table, path):
    """Semicolons, decimal commas, the day first, a currency, a percentage and a Windows encoding."""

    def german(text):
        return text.translate(str.maketrans(",.", ".,"))

    export = pd.DataFrame(
        {
            "Kunden ID": range(1000, 1000 + len(table)),
            "Stadt": table["city"],
            "PLZ": table["size"].map({"S": "01067", "M": "50667", "L": "80331"}),
            "Größe": table["size"],
            "Mitglied": table["member"].map({True: "WAHR", False: "FALSCH"}),
            "Umsatz": table["spend"].map(lambda euros: german(f"{euros:,.2f} €"), na_action="ignore"),
            "Rabatt": table["discount"].map(lambda share: german(f"{share:.1%}")),
            "Seit": table["since"].dt.strftime("%d/%m/%Y"),
        }
    )
    export.to_csv(path, sep=";", index=False, encoding="cp1252")


def store_command_line_model(folder, fitted, new):
    write_german_export(fitted, folder / "export.csv")
    # With no day past the 12th, only the saved rule tells the day from the month.
    write_german_export(new[new["since"].dt.day <= 12], folder / "export_new.csv")
    options = ["--encoding", "cp1252", "--ordinal", "Größe=S,M,L", "--describe", "Mitglied", "--no-report"]
    assert main(["segment", str(folder / "export.csv"), "--out", str(folder), *options]) == 0
    model = (folder / "model.json").rename(folder / "export_model.json")
    labelled = folder / "segments.csv"
    assert main(["predict", str(model), str(folder / "export_new.csv"), "--out", str(labelled)]) == 0
    labels = pd.read_csv(labelled)["segment"].tolist()
    labelled.unlink()
    return labels


def estimators():
    seeded = {"types": TYPES, "random_state": 1}
    return {
        "KMeans": cl.KMeans(3, **seeded),
        "KModes": cl.KModes(3, types=dict.fromkeys(["spend", "discount"], "ignore"), random_state=1),
        "KPrototypes": cl.KPrototypes(3, **seeded),
        "KMedoids": cl.KMedoids(3, **seeded),
        "KMedoids_prototypes": cl.KMedoids(3, metric="prototypes", **seeded),
        "AgglomerativeClustering": cl.AgglomerativeClustering(3, types=TYPES),
        "DBSCAN": cl.DBSCAN(0.08, types=TYPES),
        "LatentClass": cl.LatentClass(3, **seeded),
        "Gower": cl.Gower(types=TYPES),
    }


def answers(model, new):
    """What a fitted model says, as plain data."""
    found = {}
    for attribute in ("labels_", "inertia_", "gamma_", "medoid_indices_", "linkage_matrix_", "ranges_"):
        if hasattr(model, attribute):
            found[attribute] = np.asarray(getattr(model, attribute)).tolist()
    for method in ("predict", "predict_proba", "transform", "pairwise"):
        if hasattr(model, method):
            found[method] = np.asarray(getattr(model, method)(new.head(12))).tolist()
    return found


def plain_runs():
    """Each restart's cost and iterations with refine=False, which a seed fixes for good."""
    found = {}
    for name, n_clusters, n_init in (("credit", 6, 5), ("voting", 4, 5), ("adult", 5, 2)):
        table = cl.load_dataset(name).features
        for estimator in (cl.KMeans, cl.KPrototypes):
            for init in ("k-means++", "random", "cao"):
                model = estimator(n_clusters, init=init, n_init=n_init, refine=False, random_state=7)
                model.fit(table)
                sizes = np.bincount(model.labels_).tolist()
                found[f"{name} {estimator.__name__} {init}"] = [*model.runs_.to_numpy().flat, *sizes]
    return found


def record(folder):
    fitted = customers(150, seed=0)
    new = customers(90, seed=1)
    fitted.to_parquet(folder / "customers.parquet")
    new.to_parquet(folder / "customers_new.parquet")
    expected = {"export": store_command_line_model(folder, fitted, new), "plain_runs": plain_runs()}

    result = cl.segment(fitted, types={"spend": "ratio"}, describe=["member"], n_clusters=3)
    result.save(folder / "durations_model.json")
    expected["durations"] = result.predict(new, warn=False).tolist()

    expected["estimators"] = {}
    for name, model in estimators().items():
        model.fit(fitted)
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        expected["estimators"][name] = answers(model, new)

    (folder / "expected.json").write_text(json.dumps(expected) + "\n", "utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
