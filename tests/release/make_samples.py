"""Record what a release promises: its interface, and files that its users may have stored.

Run once for each release, with that release's code: python tests/release/make_samples.py FOLDER
The samples are then never written again.
"""

import argparse
import contextlib
import importlib
import inspect
import json
import pickle
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import papermill

import clusterlib as cl
from clusterlib.cli import main

MODULES = ["", ".distances", ".metrics", ".paper", ".paper.textbook", ".plots", ".plots.paper"]
TYPES = {"spend": "ratio", "size": ["S", "M", "L"], "member": "asymmetric"}


def parameters_of(function):
    return [
        {"name": parameter.name, "kind": parameter.kind.name, "default": repr(parameter.default)}
        for parameter in inspect.signature(function).parameters.values()
    ]


def signatures():
    """Each public name's parameters; None for a name that cannot be called."""
    found = {}
    for suffix in MODULES:
        module = importlib.import_module(f"clusterlib{suffix}")
        for name in module.__all__:
            value = getattr(module, name)
            path = f"clusterlib{suffix}.{name}"
            # A Segmentation is made by `segment`, never by its constructor.
            has_signature = callable(value) and name != "Segmentation"
            found[path] = parameters_of(value) if has_signature else None
            if not inspect.isclass(value):
                continue
            for method, function in inspect.getmembers(value, inspect.isfunction):
                if not method.startswith("_") and function.__module__.startswith("clusterlib"):
                    found[f"{path}.{method}"] = parameters_of(function)
    return found


def flags():
    """For each command, how many values each flag or positional argument takes."""
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        parse.side_effect = SystemExit
        with contextlib.suppress(SystemExit):
            main([])
    parser = parse.call_args.args[0]
    commands = next(action for action in parser._actions if action.choices)
    found = {}
    for command, subparser in commands.choices.items():
        positional = [action.nargs for action in subparser._actions if not action.option_strings]
        options = {flag: action.nargs for action in subparser._actions for flag in action.option_strings}
        required = [action.option_strings for action in subparser._actions if action.required]
        found[command] = {"positional": positional, "options": options, "required": required}
    return found


def notebook_parameters():
    notebooks = Path(cl.__file__).parents[1] / "notebooks"
    paths = sorted(notebooks.glob("[0-9]*.ipynb"))
    return {path.name: sorted(papermill.inspect_notebook(str(path))) for path in paths}


def interface():
    return {"signatures": signatures(), "flags": flags(), "notebooks": notebook_parameters()}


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
        "Gower": cl.Gower(types=TYPES),
    }


def answers(model, new):
    """What a fitted model says, as plain data."""
    found = {}
    for attribute in ("labels_", "inertia_", "gamma_", "medoid_indices_", "linkage_matrix_", "ranges_"):
        if hasattr(model, attribute):
            found[attribute] = np.asarray(getattr(model, attribute)).tolist()
    for method in ("predict", "transform", "pairwise"):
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
    (folder / "Segmentation.pickle").write_bytes(pickle.dumps(result))
    expected["durations"] = result.predict(new, warn=False).tolist()

    expected["estimators"] = {}
    for name, model in estimators().items():
        model.fit(fitted)
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        expected["estimators"][name] = answers(model, new)

    (folder / "expected.json").write_text(json.dumps(expected) + "\n", "utf-8")
    (folder / "interface.json").write_text(json.dumps(interface()) + "\n", "utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
