import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from clusterlib import DBSCAN, AgglomerativeClustering, plots

M = pd.DataFrame({"c": ["a", "a", "b", "b"], "x": [0, 1, 10, 11]})
ODD = [r"$\nope$", r"$\nope$", "_low", "_low"]
CHARTS = {
    "row_map": lambda **options: plots.row_map(M, ODD, **options),
    "silhouette": lambda **options: plots.silhouette(M, ODD, **options),
    "profiles": lambda **options: plots.profiles(M.assign(**{r"$\bad$": ODD}), ODD, **options),
    "contingency": lambda **options: plots.contingency(ODD, ODD, **options),
    "dendrogram": lambda **options: plots.dendrogram(AgglomerativeClustering().fit(M), names=ODD, **options),
    "k_distance": lambda **options: plots.k_distance(DBSCAN(min_samples=2), M, **options),
}


@pytest.fixture(autouse=True)
def close_figures():
    plt.close("all")
    yield
    plt.close("all")


def texts(artists):
    return [artist.get_text() for artist in artists]


@pytest.mark.parametrize("name", CHARTS)
def test_draws_into_the_given_axes_and_keeps_text_literal(name):
    figure, (other, ax) = plt.subplots(1, 2)
    settings = dict(plt.rcParams)
    assert CHARTS[name](ax=ax, title=r"from $\5 to $9") is figure
    assert ax.has_data() and not other.has_data() and len(plt.get_fignums()) == 1
    figure.savefig(io.BytesIO(), dpi=30)  # raises if anything is read as a formula
    assert dict(plt.rcParams) == settings


def test_a_map_takes_a_colour_for_each_label():
    ax = plots.row_map(M, ["y", "y", "x", "x"], colours=["red", "blue"]).axes[0]
    drawn = {dots.get_label(): dots.get_facecolor()[0, :3].tolist() for dots in ax.collections}
    assert drawn == {"x": [1, 0, 0], "y": [0, 0, 1]}
    with pytest.raises(ValueError, match="each of the 2 labels"):
        plots.row_map(M, ODD, colours=["red"])


def test_silhouettes_are_drawn_from_condensed_distances():
    # Each row is 1 from its partner, and 9.5 or 10.5 from the other pair.
    figure = plots.silhouette(pdist(M[["x"]]), [0, 0, 1, 1], metric="precomputed")
    assert figure.axes[0].get_xlabel() == "silhouette (dashed: the mean, 0.90)"


def points_of(figure):
    return np.vstack([marks.get_offsets() for marks in figure.axes[0].collections])


def test_the_map_keeps_distances_that_fit_a_plane():
    assert_allclose(pdist(points_of(plots.row_map([[0], [1], [4]]))), [0.25, 1, 0.75], atol=1e-7)
    assert_allclose(pdist(points_of(plots.row_map([["a"], ["b"], ["c"]]))), 1)


def test_the_map_names_every_cluster_and_says_when_it_samples():
    assert len(plots.row_map(M, ODD).axes[0].get_legend().get_texts()) == 2
    figure = plots.row_map(np.arange(50_000)[:, None], np.arange(50_000) % 2 - 1, sample_size=100)
    assert len(points_of(figure)) == 100
    assert "100 of 50,000 rows" in figure.axes[0].get_title("left")
    assert texts(figure.axes[0].get_legend().get_texts()) == ["noise", "0"]


@pytest.mark.parametrize("rows", [[[1]], [[1], [1]], [[1], [None], [3]], [[f"id {i}"] for i in range(80)]])
def test_the_map_of_degenerate_tables(rows):
    points = points_of(plots.row_map(rows, types={0: "nominal"} if len(rows) == 80 else None))
    assert points.shape == (len(rows), 2) and np.isfinite(points).all()


def test_profiles_put_the_most_telling_columns_first():
    ax = plots.profiles(M.assign(idle=[1, 2, 1, 2]), [0, 0, 1, 1], max_columns=2).axes[0]
    assert texts(ax.get_yticklabels()) == ["c", "x"]
    assert texts(ax.texts) == ["a\n100%", "b\n100%", "a\n50%", "0.5", "10.5", "5.5"]


def test_profiles_show_presence_and_whole_days():
    table = pd.DataFrame(
        {"fever": ["no", "no", "yes", None], "seen": pd.date_range("2020", periods=4, freq="4D")}
    )
    ax = plots.profiles(table, [0, 0, 1, 1], types={"fever": {"asymmetric": "yes"}}).axes[0]
    assert texts(ax.texts)[:4] == ["present\n0%", "present\n100%", "present\n33%", "2020-01-03"]
    assert table.fever[0] == "no"


def test_silhouette_bars_reach_each_rows_score():
    ax = plots.silhouette([[0], [1], [4], [9]], [0, 0, 1, -1]).axes[0]
    assert_allclose(np.unique(ax.collections[0].get_paths()[0].vertices[:, 0]), [0, 2 / 3, 0.75])
    assert texts(ax.get_yticklabels()) == ["0", "1"]


def test_a_large_dendrogram_accounts_for_every_row():
    model = AgglomerativeClustering(3, linkage="single").fit(np.arange(1500.0)[:, None] ** 2)
    ax = plots.dendrogram(model, max_leaves=5).axes[0]
    assert sorted(texts(ax.get_xticklabels())) == ["(1,496)", "1496", "1497", "1498", "1499"]
    assert model.linkage_matrix_[-3, 2] < ax.lines[0].get_ydata()[0] < model.linkage_matrix_[-2, 2]


def test_k_distance_shows_the_core_rows():
    table = np.random.default_rng(0).random((40, 3))
    model = DBSCAN(0.15, min_samples=4).fit(table)
    reach = plots.k_distance(model, table).axes[0].lines[0].get_ydata()
    assert 0 < np.sum(reach <= 0.15) == len(model.core_sample_indices_) < len(reach)


def test_refusals_leave_no_figure_behind():
    for draw, message in [
        (lambda: plots.dendrogram(AgglomerativeClustering()), "not fitted"),
        (lambda: plots.dendrogram(M), "AgglomerativeClustering"),
        (lambda: plots.k_distance(DBSCAN(), M), "only 4 rows"),
        (lambda: plots.contingency(range(201), [0] * 201), "201 classes"),
        (lambda: plots.row_map(np.zeros((10_001, 1)), sample_size=None), "lower sample_size"),
    ]:
        with pytest.raises(ValueError, match=message):
            draw()
    assert not plt.get_fignums()


def test_the_maps_shares_ignore_negative_eigenvalues():
    # The corners of a cube, by Manhattan distance: three equal directions, and a negative remainder.
    corners = [[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)]
    assert "33%" in plots.row_map(corners).axes[0].get_xlabel()


def test_an_ordinal_cell_shows_the_rank_that_its_colour_compares():
    table = pd.DataFrame({"visits": ["rarely"] * 3 + ["weekly"] * 3})
    ax = plots.profiles(table, [0, 0, 0, 1, 1, 1], types={"visits": ["rarely", "weekly"]}).axes[0]
    assert texts(ax.texts)[:2] == ["median\nrarely", "median\nweekly"]
    assert_allclose(ax.collections[0].get_array().ravel(), [-1, 1, 0])


def test_profiles_write_numbers_as_the_rest_of_the_library_does():
    table = pd.DataFrame(
        {
            "born": [1950, 1952, 1990, 1992],
            "spend": [5, 7, 2000, 2186],
            "call": pd.to_timedelta([1, 2, 90, 90], "m"),
        }
    )
    written = texts(plots.profiles(table, [0, 0, 1, 1]).axes[0].texts)
    assert {"1951", "2,093", "1.5 minutes", "1.5 hours"} <= set(written)


def test_profiles_of_times_alone():
    table = pd.DataFrame({"seen": pd.date_range("2020", periods=4, freq="4D")})
    assert texts(plots.profiles(table, [0, 0, 1, 1]).axes[0].texts) == [
        "2020-01-03",
        "2020-01-11",
        "2020-01-07",
    ]


def test_contingency_writes_the_share_that_it_shades():
    ax = plots.contingency(["a"] * 999 + ["b"] * 3, [0] * 1000 + [1] * 2).axes[0]
    assert texts(ax.texts) == ["999\n99.9%", "1\n0.1%", "0\n0%", "2\n100%"]
    assert_allclose(ax.collections[0].get_array().ravel(), [99.9, 0.1, 0, 100])
