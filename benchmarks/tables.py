"""The results of `speed.py` as the tables of docs/performance.md, and as its chart."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from cases import CASES
from contestants import PEERS
from harness import RESULTS

import clusterlib

SAME_COST = 5e-5  # a smaller share would be shown as 0.00%


def markdown(results: pd.DataFrame) -> str:
    """Each table under the heading of its section."""
    results = _compared(results)
    peers = results[results.contestant.isin(PEERS)]
    on_adult = results[results.case.isin(["adult-8", "adult-30"])]
    large = results[results.case.map(lambda name: CASES[name].method.startswith("K"))]
    tables = {
        "Against the peers": (
            ["work", "peer", "its seconds", "ratio", "our cost"],
            [
                [row.title, row.contestant, _figure(row.seconds), _figure(row.over_default), _cost(row)]
                for row in _headline(results).itertuples()
            ],
        ),
        "The same work as the peer": (
            ["the peer's work", "peer", "its seconds", "ratio, default", "ratio, plain", "our cost, default"],
            [
                [
                    row.title,
                    row.contestant,
                    *map(_figure, (row.seconds, row.over_default, row.over_plain)),
                    _cost(row),
                ]
                for row in peers.dropna(subset="over_plain").itertuples()
            ],
        ),
        "What the sample costs": (
            ["work", "fit", "median cost", "seconds", "extra memory"],
            [
                [row.title, row.contestant, f"{row.cost:,.0f}", _figure(row.seconds), _mb(row.extra_mb)]
                for row in on_adult.itertuples()
            ],
        ),
        "The limit on a matrix of distances": (
            ["10,000 x 10,000 distances", "seconds", "over ours", "extra memory"],
            [
                [row.contestant, _figure(row.seconds), _figure(row.over_default), _mb(row.extra_mb)]
                for row in results[results.case == "gower"].itertuples()
            ],
        ),
        "Large tables": (
            ["fit, with k = 8", "seconds", "table", "extra memory"],
            [
                [_variant(row), _figure(row.seconds), _mb(row.table_mb), _mb(row.extra_mb)]
                for row in large.itertuples()
            ],
        ),
    }
    return "\n\n".join(f"## {heading}\n\n{_table(*table)}" for heading, table in tables.items())


def chart(results: pd.DataFrame) -> None:
    peers = _headline(_compared(results))[::-1]
    ratios = peers.over_default
    clusterlib.plots.use_theme()
    figure, ax = plt.subplots(figsize=(8.5, 5), layout="constrained")
    bars = ax.barh(peers.title + "\nagainst " + peers.contestant, ratios - 1, left=1, log=True)
    ax.bar_label(bars, [f"{_figure(ratio)}x" for ratio in ratios], padding=3)
    ax.axvline(1, color="grey", linewidth=1)
    ax.set(xlabel="the peer's median time over clusterlib's (log scale)")
    ax.set_xlim(min(ratios.min(), 1) / 2, 2 * ratios.max())
    ax.set_title("How many times as fast as each peer the default fit is")
    ax.tick_params(axis="y", labelsize=8)
    figure.savefig(RESULTS / "speed.png", dpi=130)


def _compared(results: pd.DataFrame) -> pd.DataFrame:
    def of(contestant: str, column: str) -> pd.Series:
        return results.case.map(results[results.contestant == contestant].set_index("case")[column])

    return results.assign(
        title=results.case.map(lambda name: CASES[name].title),
        over_default=results.seconds / of("default", "seconds"),
        over_plain=results.seconds / of("plain", "seconds"),
        default_cost=of("default", "cost"),
    )


def _headline(results: pd.DataFrame) -> pd.DataFrame:
    """The peers, except where their hundred restarts are far more work than the default's."""
    return results[results.contestant.isin(PEERS) & ~results.case.str.startswith("restarts")]


def _table(header: list[str], lines: list[list[str]]) -> str:
    top, *rest = ("| " + " | ".join(cells) + " |" for cells in [header, *lines])
    return "\n".join([top, "|---" * len(header) + "|", *rest])


def _figure(value: float) -> str:
    """Two significant digits."""
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"


def _mb(value: float) -> str:
    return "" if np.isnan(value) else f"{value:,.0f} MB"


def _cost(row: pd.Series) -> str:
    """The default's cost beside this contestant's."""
    excess = row.default_cost / row.cost - 1
    if np.isnan(excess):
        return ""
    if abs(excess) < SAME_COST:
        return "the same"
    return f"{abs(excess):.2%} {'higher' if excess > 0 else 'lower'}"


def _variant(row: pd.Series) -> str:
    if row.contestant == "default":
        return row.title
    cost = _cost(row)
    return f"the same, {row.contestant}" + (f" (the default's cost is {cost})" if cost else "")
