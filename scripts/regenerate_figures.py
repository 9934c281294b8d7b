"""Regenerate figures/uci and figures/bundled, and the verdicts and the run time that docs/paper.md quotes.

Usage: python scripts/regenerate_figures.py uci|FOLDER    (where UCI's originals come from)

It measures times, so run nothing else meanwhile. `make beyond` regenerates the rest, which needs no clock.
"""

import re
import sys
from pathlib import Path
from time import perf_counter

import pandas as pd

from clusterlib._output import whole_file
from clusterlib.cli import main

ROOT = Path(__file__).resolve().parents[1]
REPORT = ROOT / "docs" / "paper.md"
ESTIMATES = {
    1: "ratio of times",
    2: "ratio for one iteration, over that of iterations",
    3: "gap, in points",
    4: "points apart",
    5: "lead, in points",
    6: "span, in points",
}


def verdict_tables() -> str:
    """The verdicts, and the checks behind them, as Markdown."""
    originals = ROOT / "record" / "uci"
    claims = pd.read_csv(originals / "claims.csv")
    seeds = pd.read_csv(originals / "claims_over_seeds.csv")
    bundled = pd.read_csv(ROOT / "record" / "bundled" / "claims.csv", index_col="claim")
    checks = pd.read_csv(originals / "checks.csv")
    lines = [
        "| | the paper's claim | **on UCI's originals** | other seeds that agree | with stand-ins |",
        "|---|---|---|---|---|",
    ]
    for row in claims.itertuples():
        agrees = seeds.loc[seeds["claim"] == row.claim, "verdict"] == row.verdict
        other = bundled.loc[row.claim]
        cells = [row.claim, row.paper, f"**{row.verdict}**", f"{agrees.sum()} of {len(agrees)}"]
        lines.append(as_row([*cells, f"{other['verdict']} ({other['stand_ins']})"]))
    lines += ["", "| claim | estimate | on the originals | 95% interval | check |", "|---|---|---|---|---|"]
    for claim, own in checks.groupby("claim"):
        decimals = 2 if claim <= 2 else 1
        heading = [claim, ESTIMATES[claim]]
        for row in own.itertuples():
            value, low, high = (f"{number:.{decimals}f}" for number in (row.estimate, row.low, row.high))
            lines.append(
                as_row([*heading, f"{row.dataset.capitalize()} {value}", f"{low} to {high}", row.outcome])
            )
            heading = ["", ""]
    return "\n".join(lines)


def as_row(cells: list[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def with_tables(page: str) -> str:
    return re.sub(r"(?s)(?<=<!-- verdicts -->).*(?=<!-- end -->)", f"\n\n{verdict_tables()}\n\n", page)


def reproduce(source: str) -> float:
    """The minutes that it took."""
    start = perf_counter()
    if status := main(["reproduce", "--source", source, "--out", str(ROOT)]):
        sys.exit(status)
    return (perf_counter() - start) / 60


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] == "bundled":
        sys.exit(__doc__)
    reproduce(sys.argv[1])  # first, since the bundled verdicts quote these
    minutes = reproduce("bundled")
    page = with_tables(REPORT.read_text("utf-8"))
    page = re.sub(r"(?<=`make reproduce` takes )\d+(?= minutes)", f"{minutes:.0f}", page)
    with whole_file(REPORT, is_ours=Path.is_file) as draft:
        draft.write_text(page, "utf-8")
