"""Record the built-in rivals of `paper.benchmark` in record/benchmark/, and print their ranking as Markdown.

Usage: python scripts/record_benchmark.py fifteen             (the bundled tables)
       python scripts/record_benchmark.py forty FOLDER ...    (tables that are not in the project)

A folder holds CSV files, gzipped or not, each with its classes in a column `label`. Only scores are kept.
"""

import sys
from pathlib import Path

import pandas as pd

from clusterlib import Dataset, paper
from clusterlib._output import whole_files
from clusterlib.plots import paper as charts

RECORD = Path(__file__).resolve().parents[1] / "record" / "benchmark"


def read(path: Path) -> Dataset:
    table = pd.read_csv(path).dropna(subset="label")
    return Dataset(table.drop(columns="label"), table["label"], name=path.name.split(".")[0])


def as_markdown(ranking: pd.DataFrame) -> str:
    lines = [
        "| method | mean ARI | mean rank | behind the best (95% interval) | p |",
        "|---|---|---|---|---|",
    ]
    for position, (method, row) in enumerate(ranking.iterrows()):
        behind = f"{-row['difference']:z.3f} ({-row['high']:z.3f} to {-row['low']:z.3f})"
        p = "under 0.001" if row["p"] < 0.001 else f"{row['p']:.3f}"
        tests = f"{behind} | {p}" if position else "|"
        lines.append(f"| {method} | {row['mean']:.3f} | {row['mean_rank']:.1f} | {tests} |")
    return "\n".join(lines)


def record(name: str, datasets: list[Dataset] | None) -> None:
    results = paper.benchmark(datasets=datasets).drop(columns="seconds")
    figure = charts.critical_difference(results)
    RECORD.mkdir(exist_ok=True)
    paths = RECORD / f"{name}.csv", RECORD / f"{name}.png"
    with whole_files(*paths, is_ours=Path.is_file) as (table, picture):
        # With fewer digits, a fresh fit would not tie with a recorded one that has the same labels.
        results.to_csv(table, index=False, float_format="%.14g", lineterminator="\n")
        figure.savefig(picture, dpi=150)
    ranking = paper.rank(paper.recorded_benchmark(name))
    print(as_markdown(ranking), f"Friedman's test: p = {ranking['friedman_p'].iloc[0]:.2g}", sep="\n\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["fifteen"]:
            record("fifteen", None)
        case ["forty", *folders] if folders:
            paths = [path for folder in folders for path in Path(folder).glob("*.csv*")]
            if len(paths) != 40:
                sys.exit(f"expected 40 tables, but found {len(paths)}; for others, call paper.benchmark")
            record("forty", [read(path) for path in sorted(paths, key=lambda path: path.name)])
        case _:
            sys.exit(__doc__)
