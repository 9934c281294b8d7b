"""Rerun the paper's study on UCI's originals, and publish it: record/uci, and whatever quotes that.

Usage: python scripts/regenerate_figures.py uci|FOLDER    (where UCI's originals come from)
       python scripts/regenerate_figures.py --pages       (only rewrite the pages from the record)

It measures times, so run nothing else meanwhile. In a page, it rewrites what stands between <!-- NAME --> and
<!-- end -->, for the names in BLOCKS.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from clusterlib import load_dataset, paper
from clusterlib._output import whole_file, whole_files
from clusterlib.cli import main
from clusterlib.paper._claims import ESTIMATES, ON_TIME
from clusterlib.paper._intervals import Estimate

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "record" / "uci"
PAGES = [ROOT / "docs" / "paper.md", ROOT / "README.md"]
# Only what a page or a notebook uses.
PUBLISHED = [
    "checks.csv",
    "claims.csv",
    "claims_over_seeds.csv",
    "fig3_time_large.png",
    "fig6_soybean.png",
    "robustness.csv",
    "robustness.png",
    "time_ratios.csv",
]
SHOWING_TIMES = ["11_paper_efficiency", "14_paper_verdicts", "15_paper_robustness"]
IN_SHORT = {
    1: "On the large tables, k-means takes 2 to 3 times as long as k-prototypes",
    2: "The cause is the added columns, not more iterations",
    3: "Only on Soybean, Voting and Mushroom does a lower cost go with a higher accuracy",
    4: "The best accuracies differ by under 1 point, and by about 2 on Voting",
    5: "k-means is more stable",
    6: "The lowest-cost runs of k-means are one clustering; those of k-prototypes can be several",
}


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(RECORD / f"{name}.csv")


def as_markdown(headings: list[str], rows: list[list[object]]) -> str:
    lines = [f"| {' | '.join(map(str, cells))} |" for cells in [headings, *rows]]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def shown(row: pd.Series) -> str:
    estimate = Estimate(row["estimate"], row["low"], row["high"]).show(2 if row["claim"] in ON_TIME else 1)
    return f"{row['dataset'].capitalize()} {estimate}"


def verdict_table() -> str:
    seeds = read("claims_over_seeds")
    rows = []
    for row in paper.summarise_robustness(read("robustness")).itertuples():
        verdict = f"**{row.verdict}**"
        others = seeds.loc[seeds["claim"] == row.claim, "verdict"]
        for other, count in others[others != row.verdict].value_counts().items():
            verdict += f"; {other} with {count} of {len(others)} other seeds"
        if row.claim in ON_TIME:
            verdict += ", for one program on one machine"
        if row.claim == 1:
            ratios = read("checks").query("claim == 1").itertuples()
            verdict += ": " + ", ".join(f"{own.estimate:.1f} on {own.dataset.capitalize()}" for own in ratios)
        rows.append([row.claim, IN_SHORT[row.claim], verdict, row.depends_on or "nothing that we tried"])
    return as_markdown(["", "the paper's claim", "by our main protocol", "depends on"], rows)


def check_table() -> str:
    seeds = read("claims_over_seeds")
    rows = []
    for claim, own in read("checks").groupby("claim"):
        others = seeds.loc[seeds["claim"] == claim, "verdict"].value_counts()
        with_others = ", ".join(f"{count} {verdict}" for verdict, count in others.items())
        heading, ending = [claim, ESTIMATES[claim]], [with_others or "not timed again"]
        for _, row in own.iterrows():
            rows.append([*heading, shown(row), row["outcome"], *ending])
            heading, ending = ["", ""], [""]
    return as_markdown(["claim", "estimate", "value (95% interval)", "check", "with other seeds"], rows)


def flip_table() -> str:
    """Each reading that flips a check, or changes a verdict."""
    rows = []
    for claim, checks in read("robustness").groupby("claim"):
        first, *others = (own for _, own in checks.groupby(["choice", "reading"], sort=False))
        for own in others:
            choice, reading, verdict = own.iloc[0][["choice", "reading", "verdict"]]
            if own["flips"].any() or verdict != first["verdict"].iloc[0]:
                changed = own[own["outcome"].to_numpy() != first["outcome"].to_numpy()]
                listed = "; ".join(f"{shown(row)}: {row['outcome']}" for _, row in changed.iterrows())
                rows.append([claim, f"{choice}: {reading}", listed, verdict])
    return as_markdown(["claim", "reading", "the checks that change", "the verdict then"], rows)


def time_table() -> str:
    factors = {"iterations": "iterations", "per_iteration": "time for one iteration", "time": "time"}
    rows = [
        [row["dataset"].capitalize(), *(Estimate.from_row(row, factor).show(2) for factor in factors)]
        for _, row in read("time_ratios").iterrows()
    ]
    return as_markdown(["k-means over k-prototypes", *factors.values()], rows)


def time_range() -> str:
    table = read("robustness").query("claim == 1 and choice in ('main protocol', 'memory layout', 'program')")
    spans = [
        f"from {own.min():.1f} to {own.max():.1f} on {name.capitalize()}"
        for name, own in table.groupby("dataset")["estimate"]
    ]
    machine = (RECORD / "machine.txt").read_text("utf-8").strip()
    return (
        f"Over the programs and layouts that we timed, the ratio of times runs {', and '.join(spans)}.\n"
        f"The machine: {machine}."
    )


BLOCKS = {
    "verdicts": verdict_table,
    "checks": check_table,
    "flips": flip_table,
    "times": time_table,
    "range": time_range,
}


def with_the_record(page: str) -> str:
    block = rf"(?s)<!-- ({'|'.join(BLOCKS)}) -->.*?<!-- end -->"
    return re.sub(block, lambda found: f"<!-- {found[1]} -->\n\n{BLOCKS[found[1]]()}\n\n<!-- end -->", page)


def this_machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):  # only Linux has this file
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return f"{os.cpu_count()} cores of {processor}, {platform.system()}, numpy {np.__version__}"


def publish(source: str) -> None:
    stand_ins = [name for name in paper.DATASETS if load_dataset(name, source).stand_in]
    if stand_ins:
        sys.exit(f"These are not UCI's originals: {', '.join(stand_ins)}.")
    with tempfile.TemporaryDirectory() as out:
        if status := main(["reproduce", "11", "13", "14", "15", "--source", source, "--out", out]):
            sys.exit(status)
        figures = Path(out, "figures", "uci")
        # Notebook 14 took this column from the record that is now being replaced.
        summary = paper.summarise_robustness(pd.read_csv(figures / "robustness.csv"))
        claims = pd.read_csv(figures / "claims.csv").assign(depends_on=summary["depends_on"])
        claims.to_csv(figures / "claims.csv", index=False, lineterminator="\n")
        (figures / "machine.txt").write_text(f"{this_machine()}\n", "utf-8")
        with whole_files(
            *(RECORD / name for name in [*PUBLISHED, "machine.txt"]), is_ours=Path.is_file
        ) as drafts:
            for draft in drafts:
                shutil.copyfile(figures / draft.name, draft)


def rewrite_pages() -> None:
    for path in PAGES:
        page = with_the_record(path.read_text("utf-8"))
        with whole_file(path, is_ours=Path.is_file) as draft:
            draft.write_text(page, "utf-8")
    print(verdict_table(), flip_table(), time_range(), sep="\n\n")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] in ("-h", "--help"):
        sys.exit(__doc__)
    if sys.argv[1] != "--pages":
        publish(sys.argv[1])
        notebooks = [ROOT / "notebooks" / f"{name}.ipynb" for name in SHOWING_TIMES]
        subprocess.run([sys.executable, ROOT / "scripts" / "refresh_outputs.py", *notebooks], check=True)
    rewrite_pages()
