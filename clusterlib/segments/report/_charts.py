"""The report's two pictures, as coordinates for the SVG in its template."""

from typing import Any

import numpy as np
import pandas as pd

from .._encode import Labelled
from .._result import Result
from .._sample import draw_sample

# So narrow that a phone shows the text at its own size.
WIDTH = 360
HEIGHT = 230
MARGIN = 10
MAP_ROWS = 800
SEGMENT_ROWS = 5  # on the map at least, however small the segment is
JITTER = 1.5  # so that equal rows show as a clump, and not as one dot
BAR_WIDTH = 12
BAR_SPACING = 3
SMALLEST_FLOW = 0.004  # of the rows; thinner ones would only blur the picture
MOST_NUMBERS = 9  # of segments, side by side


def row_map(result: Result, rows: Labelled) -> dict[str, Any]:
    """A sample of the rows on their first two principal components, with the weights of the search."""
    sample = draw_sample(rows.coded, rows.weights, seed=0, strata=rows.labels)
    places = pd.Series(sample.rows).groupby(rows.labels[sample.rows]).cumcount()
    shown = sample.rows[(places.index < MAP_ROWS) | (places < SEGMENT_ROWS)]
    left, strengths, _ = np.linalg.svd(_features(result, rows, shown), full_matrices=False)
    points = np.zeros((len(shown), 2))  # one column alone gives only one component
    points[:, : len(strengths[:2])] = left[:, :2] * strengths[:2]

    # A component's sign is arbitrary, so its longer tail is turned to one side.
    skews = (points**3).sum(axis=0)
    points[:, skews < 0] *= -1
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    size = np.array([WIDTH, HEIGHT])
    units_a_pixel = (np.ptp(points, axis=0) / (size - 2 * MARGIN)).max() or 1
    points = size / 2 + (points - middle) / units_a_pixel
    points += np.random.default_rng(0).uniform(-JITTER, JITTER, points.shape)
    labels = rows.labels[shown]
    return {
        "size": size,
        "points": list(zip(*points.round(1).T, labels, strict=True)),
        "centres": [(*np.median(points[labels == s], axis=0).round(1), s) for s in np.unique(labels)],
        "spread": (strengths[:2] ** 2).sum() / ((strengths**2).sum() or 1),
    }


def _features(result: Result, rows: Labelled, shown: np.ndarray) -> np.ndarray:
    """(rows, features): centred numbers and one-hot categories. Each column's variance is its weight."""
    weights = result.columns["weight"]
    features = []
    for j in result.model.cost_model.columns:
        values = rows.coded.values[j, shown]
        if rows.coded.is_category[j]:
            own = (values == np.unique(values)[:, None]).astype(float)
        else:
            own = np.nan_to_num(values[None])
        own -= own.mean(axis=1, keepdims=True)
        variance = own.var(axis=1).sum() or 1
        weight = weights.iloc[weights.index.get_loc(rows.clustered[j].name)]
        features.append(own * np.sqrt(weight / variance))
    return np.vstack(features).T


def flows(splits: pd.DataFrame, chosen: int | None) -> dict[str, Any] | None:
    """A stack of bars for each number of segments, and bands for the rows that go from one to the next."""
    if splits.empty:
        return None
    ks = np.union1d(splits["k"], splits["next_k"])
    ks = np.sort(ks[np.argsort(np.abs(ks - (chosen or 0)), kind="stable")[:MOST_NUMBERS]]).tolist()
    splits = splits[splits["k"].isin(ks) & splits["next_k"].isin(ks)]
    spacing = min(BAR_SPACING, HEIGHT / 3 / max(ks))
    scale = HEIGHT - spacing * (max(ks) - 1)
    xs = dict(zip(ks, np.linspace(MARGIN, WIDTH - MARGIN - BAR_WIDTH, len(ks)).round(1), strict=True))

    tops: dict[int, pd.Series] = {}
    bars = []
    bands = []
    for k in ks:
        incoming = splits[splits["next_k"] == k]
        if incoming.empty:
            heights = scale * splits[splits["k"] == k].groupby("segment")["share"].sum()
        else:
            # Each segment stands level with where its rows come from, so that few bands cross.
            before = tops[incoming["k"].iloc[0]]
            incoming = incoming.assign(source=before[incoming["segment"]].to_numpy())
            shares = incoming.groupby("next_segment")["share"].sum()
            pulls = (incoming["source"] * incoming["share"]).groupby(incoming["next_segment"]).sum() / shares
            heights = scale * shares[pulls.sort_values(kind="stable").index]
        tops[k] = (heights + spacing).cumsum() - heights - spacing
        bars += [
            (xs[k], round(tops[k][s], 1), round(heights[s], 1), s if k == chosen else None)
            for s in heights.index
        ]
        if not incoming.empty:
            bands += _bands(
                incoming.assign(target=tops[k][incoming["next_segment"]].to_numpy()), xs, scale, chosen
            )
    return {"size": (WIDTH, HEIGHT), "bar_width": BAR_WIDTH, "bars": bars, "bands": bands, "numbers": xs}


def _bands(
    moves: pd.DataFrame, xs: dict[int, float], scale: float, chosen: int | None
) -> list[tuple[str, Any]]:
    """Each as an SVG path, with the chosen segment that it touches, if any."""
    moves = moves.assign(height=scale * moves["share"]).sort_values(["source", "target"])
    moves["start"] = moves["source"] + moves.groupby("segment")["height"].cumsum() - moves["height"]
    moves["end"] = moves["target"] + moves.groupby("next_segment")["height"].cumsum() - moves["height"]
    bands = []
    for move in moves[moves["share"] >= SMALLEST_FLOW].itertuples():
        left = xs[move.k] + BAR_WIDTH
        right = xs[move.next_k]
        upper = _curve(left, move.start, right, move.end)
        lower = _curve(right, move.end + move.height, left, move.start + move.height)
        segment_at = {move.k: move.segment, move.next_k: move.next_segment}
        bands.append((f"M{upper}L{lower}Z", segment_at.get(chosen)))
    return bands


def _curve(x0: float, y0: float, x1: float, y1: float) -> str:
    """From one point to another, level at both."""
    middle = (x0 + x1) / 2
    return f"{x0:.1f} {y0:.1f}C{middle:.1f} {y0:.1f} {middle:.1f} {y1:.1f} {x1:.1f} {y1:.1f}"
