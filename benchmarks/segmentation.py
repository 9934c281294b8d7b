"""How well `segment` finds the known classes of labelled tables, beside StepMix and the usual practice.

    python benchmarks/segmentation.py FOLDER                       # run all three, and print the table
    python benchmarks/segmentation.py FOLDER --methods segment     # run one again; the others' results stay
    python benchmarks/segmentation.py FOLDER --methods             # print the stored results

FOLDER holds CSV files, gzipped or not, with the class in a column `label`. No method is told the number of
classes: each chooses from 2 to 8. The runs are kept in benchmarks/results/segmentation/, a file for each
folder and method.
"""

import argparse
import sys
import warnings
from pathlib import Path

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import StandardScaler

RESULTS = Path(__file__).parent / "results" / "segmentation"
KS = range(2, 9)
VERDICTS = ["strong", "weak", "none"]


def ours(table, seed):
    from clusterlib import segment

    result = segment(table, random_state=seed)
    return result.labels, result.structure


def usual_practice(table, seed):
    """One-hot coding, medians for missing numbers, StandardScaler and k-means, with k by the silhouette."""
    coded = pd.get_dummies(table, dummy_na=True, dtype=float)
    coded = StandardScaler().fit_transform(coded.fillna(coded.median()))
    tried = [KMeans(k, n_init=10, random_state=seed).fit_predict(coded) for k in KS]
    return max(tried, key=lambda labels: silhouette_score(coded, labels)), None


def step_mix(table, seed):
    """StepMix's normal and categorical models that allow missing values, with three starts and k by BIC."""
    from stepmix import StepMix
    from stepmix.utils import get_mixed_descriptor

    table = table.loc[:, table.nunique() > 1]
    numbers = table.select_dtypes("number")
    numbers = (numbers - numbers.mean()) / numbers.std()
    codes = table.drop(columns=numbers.columns).apply(lambda values: pd.factorize(values)[0])
    columns = {"gaussian_nan": list(numbers), "categorical_nan": list(codes)}
    coded = pd.concat([numbers, codes.where(codes >= 0)], axis=1)
    coded, model = get_mixed_descriptor(coded, **{kind: names for kind, names in columns.items() if names})
    options = {"measurement": model, "n_init": 3, "abs_tol": 1e-5, "random_state": seed, "progress_bar": 0}
    with warnings.catch_warnings(action="ignore"):
        tried = [StepMix(k, **options).fit(coded) for k in KS]
        return min(tried, key=lambda fitted: fitted.bic(coded)).predict(coded), None


METHODS = {"segment": ours, "stepmix": step_mix, "usual": usual_practice}


def run(method, paths, seeds):
    rows = []
    for path in paths:
        table = pd.read_csv(path)
        truth = table.pop("label")
        name = path.name.split(".")[0]
        print(f"{method}: {name}", file=sys.stderr)
        for seed in range(seeds):
            labels, verdict = METHODS[method](table, seed)
            rows.append((name, seed, len(set(labels)), adjusted_rand_score(truth, labels), verdict))
    return pd.DataFrame(rows, columns=["table", "seed", "k", "ari", "verdict"])


def summary(runs):
    """Each method's mean ARI: on all the runs, and on those of each of `segment`'s verdicts."""
    ari = runs.pivot_table("ari", ["table", "seed"], "method").dropna()
    verdicts = runs[runs["method"] == "segment"].set_index(["table", "seed"])["verdict"].reindex(ari.index)
    parts = {"all": ari, "not strong": ari[verdicts != "strong"]}
    parts |= {verdict: ari[verdicts == verdict] for verdict in VERDICTS}
    return pd.DataFrame({name: {"runs": len(part), **part.mean()} for name, part in parts.items()}).T


def report(runs):
    by_table = runs.pivot_table("ari", "table", "method")
    print(by_table.round(3).to_string(), summary(runs).round(3).to_string(), sep="\n\n", end="\n\n")
    if "segment" not in by_table:
        return
    for peer in by_table.columns.drop("segment"):
        gain = by_table["segment"] - by_table[peer]
        print(
            f"gain over {peer}: {gain.mean():.3f}, standard error over tables {gain.sem():.3f}; "
            f"ahead on {(gain > 0).sum()} and behind on {(gain < 0).sum()} of {len(gain)}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=list(METHODS))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    paths = sorted([*options.folder.glob("*.csv"), *options.folder.glob("*.csv.gz")])
    if options.methods and not paths:
        parser.error(f"no CSV file in {options.folder}")

    RESULTS.mkdir(parents=True, exist_ok=True)
    files = {method: RESULTS / f"{options.folder.resolve().name}-{method}.csv" for method in METHODS}
    for method in options.methods:
        run(method, paths, options.seeds).round(4).to_csv(files[method], index=False)
    stored = [pd.read_csv(file).assign(method=method) for method, file in files.items() if file.exists()]
    if not stored:
        parser.error(f"no results are stored for {options.folder}; name a method to run")
    report(pd.concat(stored))


if __name__ == "__main__":
    main()
