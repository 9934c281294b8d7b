"""`segment` beside the usual practice: on labelled tables, on planted groups, on no groups, and on Adult.

Usage: python benchmarks/segmentation.py FOLDER [--seeds 5] [--parts labelled planted structureless adult]

FOLDER holds CSV files, gzipped or not, with the class in a column `label`. The usual practice is one-hot
coding, StandardScaler and k-means, with k from 2 to 8 by silhouette.
The exit status is 1 if a target is missed.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import StandardScaler

from clusterlib import load_dataset, segment


def usual_practice(table, k, seed):
    coded = pd.get_dummies(table, dummy_na=True, dtype=float)
    coded = StandardScaler().fit_transform(coded.fillna(coded.median()))
    tried = [KMeans(n, n_init=10, random_state=seed).fit_predict(coded) for n in ([k] if k else range(2, 9))]
    return tried[0] if k else max(tried, key=lambda labels: silhouette_score(coded, labels))


def ours(table, k, seed):
    return segment(table, n_clusters=k, random_state=seed).labels


METHODS = {"segment": ours, "usual": usual_practice}


def with_noise(table, rng):
    """Half as many columns again, each a shuffled copy of a real one."""
    chosen = rng.choice(table.columns, (table.shape[1] + 1) // 2, replace=False)
    return table.assign(
        **{f"noise {name}": table[name].array[rng.permutation(len(table))] for name in chosen}
    )


def labelled(folder, seeds):
    paths = sorted([*folder.glob("*.csv"), *folder.glob("*.csv.gz")])
    if not paths:
        sys.exit(f"no CSV file in {folder}")
    rows = []
    for path in paths:
        table = pd.read_csv(path)
        truth = table.pop("label")
        for seed in seeds:
            noisy = with_noise(table, np.random.default_rng(seed))
            tasks = {
                "nothing given": (table, None),
                "true k": (table, truth.nunique()),
                "noise": (noisy, None),
            }
            rows += [
                (path.name.split(".")[0], seed, task, method, adjusted_rand_score(truth, run(X, k, seed)))
                for task, (X, k) in tasks.items()
                for method, run in METHODS.items()
            ]
    runs = pd.DataFrame(rows, columns=["table", "seed", "task", "method", "ari"])
    ari = runs.pivot_table("ari", "table", ["task", "method"], sort=False)
    by_seed = runs.pivot_table("ari", "seed", ["task", "method"], sort=False)
    summary = pd.DataFrame({"mean": ari.mean(), "worst seed": by_seed.min(), "best seed": by_seed.max()}).T
    print(pd.concat([ari, summary]).round(3).to_string())
    for task in ("nothing given", "true k", "noise"):
        gain = ari[task, "segment"] - ari[task, "usual"]
        print(f"{task}: gain {gain.mean():.3f}, standard error over tables {gain.sem():.3f}, ", end="")
        print(f"ahead on {(gain > 0.005).sum()} and behind on {(gain < -0.005).sum()} of {len(gain)}")
    mean = ari.mean().xs("segment", level="method")
    return [
        ("mean ARI, nothing given", mean["nothing given"], ">=", 0.41),
        ("mean ARI, true k", mean["true k"], ">=", 0.49),
        ("ARI lost to noise columns", mean["nothing given"] - mean["noise"], "<=", 0.02),
    ]


def cloud(n, p, correlation, rng):
    shared, own = rng.normal(size=(n, 1)), rng.normal(size=(n, p))
    return pd.DataFrame(correlation**0.5 * shared + (1 - correlation) ** 0.5 * own).add_prefix("x")


def tiers(groups, k, rng):
    """Spend rises four- to tenfold from tier to tier; visits may follow it, loosely."""
    spend = 20 * rng.uniform(4, 10) ** groups * rng.lognormal(0, rng.uniform(0.1, 0.22), len(groups))
    table = pd.DataFrame({"spend": spend.round(2)})
    return table.assign(visits=rng.poisson(2 + 5 * groups)) if rng.random() < 0.7 else table


def split(groups, k, rng):
    """Only one column holds the groups; the others are one correlated cloud."""
    table = cloud(len(groups), rng.integers(2, 7), rng.uniform(0.5, 0.9), rng)
    return table.assign(split=groups * rng.uniform(6, 10) + rng.normal(size=len(groups)))


def patterns(groups, k, rng):
    """Each group has its own answers, which differ from any other's in most columns; some are random."""
    p, levels, slips = rng.integers(8, 16), rng.integers(3, 7), rng.uniform(0.03, 0.15)
    while True:
        answers = rng.integers(levels, size=(k, p))
        if (answers[:, None] == answers).mean(axis=2)[np.triu_indices(k, 1)].max() < 0.45:
            break
    shape = len(groups), p
    codes = np.where(rng.random(shape) < slips, rng.integers(levels, size=shape), answers[groups])
    return pd.DataFrame(np.array(list("abcdef"))[codes]).add_prefix("q")


def mixed(groups, k, rng):
    """Round blobs at least seven deviations apart, and a category that mostly follows them."""
    centres = rng.normal(size=(k, rng.integers(2, 7)))
    while (apart := np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(k, 1)]).min() < 0.8:
        centres = rng.normal(size=centres.shape)
    numbers = (centres * 7 / apart.min())[groups] + rng.normal(size=(len(groups), centres.shape[1]))
    plan = np.where(rng.random(len(groups)) < 0.8, groups, rng.integers(k, size=len(groups)))
    return pd.DataFrame(numbers).add_prefix("x").assign(plan=np.array(list("abcdef"))[plan])


def unrelated(n, count, rng):
    makers = [
        lambda: rng.integers(18, 80, n),
        lambda: rng.choice(["north", "south", "east", "west"], n),
        lambda: rng.normal(size=n),
        lambda: rng.choice(["yes", "no"], n),
        lambda: rng.random(n),
    ]
    return pd.DataFrame({f"other{j}": makers[rng.integers(5)]() for j in range(count)}, index=range(n))


def plant(kind, k, seed):
    """300 to 3,000 rows, shares as unequal as four to one, and up to five unrelated columns."""
    rng = np.random.default_rng([seed, k, len(kind.__name__), ord(kind.__name__[0])])
    shares, n = rng.uniform(1, rng.choice([1, 4]), k), rng.choice([300, 1000, 3000])
    groups = rng.choice(k, n, p=shares / shares.sum())
    return kind(groups, k, rng).join(unrelated(n, rng.integers(6), rng)), groups


def planted(_, seeds):
    rows = []
    for kind in (tiers, split, patterns, mixed):
        for k in range(2, 7):
            for seed in seeds:
                table, groups = plant(kind, k, seed)
                for method, run in METHODS.items():
                    labels = run(table, None, seed)
                    ari, right = adjusted_rand_score(groups, labels), len(set(labels)) == k
                    rows.append((kind.__name__, method, ari, right, right and ari >= 0.9))
    runs = pd.DataFrame(rows, columns=["kind", "method", "ari", "right k", "recovered"])
    print(
        runs.pivot_table(["ari", "right k", "recovered"], "kind", "method", sort=False).round(3).to_string()
    )
    recovered = runs.query("method == 'segment'")["recovered"]
    return [(f"planted tables missed, of {len(recovered)}", (~recovered).sum(), "<=", 0)]


def structureless(_, seeds):
    rows = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        for n, p in ((100, 3), (500, 8), (3000, 5)):
            blob = cloud(n, p, rng.uniform(0.3, 0.9), rng)
            tables = {
                ("noise", "uniform"): pd.DataFrame(rng.random((n, p))),
                ("noise", "mixed"): unrelated(n, p, rng),
                ("blob", "round"): cloud(n, p, 0, rng),
                ("blob", "correlated"): blob.join(unrelated(n, 2, rng)),
                ("blob", "log-normal"): np.exp(blob * rng.uniform(0.2, 1.2)),
                ("blob", "rounded"): blob.round(),
            }
            rows += [(*kind, segment(X, random_state=seed).structure) for kind, X in tables.items()]
    runs = pd.DataFrame(rows, columns=["family", "kind", "structure"])
    print(pd.crosstab([runs["family"], runs["kind"]], runs["structure"]).to_string())
    return [
        ("noise tables not 'none'", len(runs.query("family == 'noise' and structure != 'none'")), "<=", 0),
        ("blobs called 'strong'", len(runs.query("family == 'blob' and structure == 'strong'")), "<=", 0),
    ]


def adult(_, seeds):
    table, seconds = load_dataset("adult").features, []
    for seed in seeds:
        start = time.perf_counter()
        segment(table, random_state=seed)
        seconds.append(time.perf_counter() - start)
    print(f"Adult, {len(table):,} rows: {min(seconds):.1f} to {max(seconds):.1f} s")
    return [("median seconds on Adult", statistics.median(seconds), "<=", 20)]


PARTS = {part.__name__: part for part in (labelled, planted, structureless, adult)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    seeds, results = range(options.first_seed, options.first_seed + options.seeds), []
    for name in options.parts:
        print(f"\n== {name}", flush=True)
        results += PARTS[name](options.folder, seeds)
    print("\n== targets")
    met = [value >= target if sign == ">=" else value <= target for _, value, sign, target in results]
    for (name, value, sign, target), ok in zip(results, met, strict=True):
        print(f"{name:<34}{value:>8.3g}  {sign} {target:<5} {'met' if ok else 'MISSED'}")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
