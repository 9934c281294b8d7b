"""The lessons' made-up data and drawing."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from sklearn.cluster import DBSCAN

import clusterlib as cl
from clusterlib import course
from clusterlib.course import _drawing
from clusterlib.plots._theme import CLUSTER_COLOURS, GREY


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_shop_has_all_six_types():
    table, kind = course.shoppers()
    found = set(cl.describe_columns(table, types=course.TYPES)["type"])
    assert found == {"interval", "ratio", "ordinal", "nominal", "symmetric", "asymmetric"}
    assert set(kind) == set(course.KINDS)


def test_the_seed_alone_decides_the_shop():
    assert course.shoppers(seed=1)[0].equals(course.shoppers(seed=1)[0])
    assert not course.shoppers(seed=1)[0].equals(course.shoppers(seed=2)[0])


def test_blur_widens_each_kind():
    table, kind = course.shoppers(5000, blur=2)
    assert table["age"][kind == "commuter"].std() == pytest.approx(8, abs=0.5)


def test_the_ring_surrounds_the_centre():
    homes, ring = course.rings()
    radius = np.hypot(homes["km east"], homes["km north"])
    assert radius[ring == 0].max() < 2 < 3.5 < radius[ring == 1].min()


def test_recolour_renumbers_without_merging_and_keeps_noise():
    labels = np.array([1, 1, 0, 0, 2, -1])
    assert course.recolour(labels, like=list("aabbbb")).tolist() == [0, 0, 1, 1, 2, -1]


def test_scatter_draws_each_row_once_in_its_colour():
    points = pd.DataFrame({"age": [20, 30, 40], "books": [1, 2, 3]})
    ax = course.panels("title")
    course.scatter(ax, points, [1, -1, 0], shapes=pd.Series(["b", "a", "b"], name="genre"))
    drawn = {
        xy[0]: to_hex(colour)
        for dots in ax.collections
        for xy, colour in zip(dots.get_offsets(), dots.get_facecolors(), strict=False)
    }
    assert drawn == {20: to_hex(CLUSTER_COLOURS[1]), 30: to_hex(GREY), 40: to_hex(CLUSTER_COLOURS[0])}
    assert ax.get_xlabel() == "age (years)"


def test_heat_writes_no_negative_zero():
    ax = course.panels("title")
    course.heat(ax, pd.DataFrame([[-0.001, 0.5]]))
    assert [text.get_text() for text in ax.texts] == ["0.00", "0.50"]


def test_a_unit_is_as_long_on_both_axes_unless_told_otherwise():
    homes, _ = course.rings(30)
    equal, free = course.panels("a", "b")
    course.scatter(equal, homes)
    course.scatter(free, homes, equal=False)
    assert (equal.get_aspect(), free.get_aspect()) == (1, "auto")


def test_highlighted_rows_keep_their_shape_and_names_explain_the_colours():
    points = pd.DataFrame({"age": [20, 30, 40], "books": [1, 2, 3]})
    shaped, named = course.panels("a", "b")
    course.scatter(shaped, points, [0, 0, 1], shapes=pd.Series(["a", "b", "b"]), highlight=[0, 0, 1])
    first, second, third = (dots for dots in shaped.collections if len(dots.get_offsets()))
    assert [dots.get_linewidths()[0] > 0 for dots in (first, second, third)] == [False, False, True]
    assert np.array_equal(second.get_paths()[0].vertices, third.get_paths()[0].vertices)

    course.scatter(named, points, [1, 1, 0], names=["young", "old"])
    handles, texts = named.get_legend_handles_labels()
    assert texts == ["young", "old"] and named.get_legend()
    assert [to_hex(dot.get_facecolor()[0]) for dot in handles] == list(map(to_hex, CLUSTER_COLOURS[:2]))


def test_on_a_border_the_two_nearest_centres_are_equally_far():
    centres = np.array([[0.1, 0.2], [0.9, 0.3], [0.4, 0.9]])
    ax = course.panels("title")
    course.borders(ax, centres)
    places = np.vstack([path.vertices for lines in ax.collections for path in lines.get_paths()])
    distances = np.sort(np.linalg.norm(places[:, None] - centres, axis=2))
    assert len(places) > 100
    assert distances[:, 0] == pytest.approx(distances[:, 1], abs=0.01)


def test_panels_leave_no_empty_one():
    assert len(course.panels("a", "b", "c", columns=2)) == len(plt.gcf().axes) == 3


def test_a_students_own_names_stay_text():
    name = r"$\nope$"
    table = pd.DataFrame({name: [0, 1], "y": [0, 1]}, index=[name, "b"])
    left, right = course.panels(name, name)
    course.name_points(left, table)
    course.heat(right, table)
    plt.gcf().savefig(io.BytesIO(), dpi=30)  # raises if anything is read as a formula
    assert len(left.texts) == 2


def test_the_linkages_sketch_joins_the_pairs_that_each_measures():
    course.sketch_linkages()
    lengths = [
        [np.hypot(*np.diff(line.get_xydata(), axis=0)[0]) for line in ax.lines] for ax in plt.gcf().axes
    ]
    single, complete, every = lengths
    assert (single, complete, len(every)) == ([min(every)], [max(every)], 9)


def test_the_dbscan_sketch_gives_the_roles_that_scikit_learn_does():
    course.sketch_dbscan()
    core, border, noise = (np.asarray(dots.get_offsets()) for dots in plt.gca().collections)
    found = DBSCAN(plt.gca().patches[0].radius, min_samples=4).fit(np.vstack([core, border, noise]))
    assert found.core_sample_indices_.tolist() == list(range(len(core)))
    assert found.labels_.tolist() == [0] * (len(core) + len(border)) + [-1] * len(noise)


def test_alt_text_stays_text_and_the_figure_is_shown_once(monkeypatch):
    shown = []
    monkeypatch.setattr(_drawing, "get_ipython", object)
    monkeypatch.setattr(_drawing, "display", lambda versions, **_: shown.append(versions))
    course.gallery([np.eye(2)], ["title"])
    course.show('A "<b>"\n    tag')
    [versions] = shown
    assert versions["text/html"].startswith('<img alt="A &quot;&lt;b&gt;&quot; tag" src="data:image/png')
    with pytest.raises(ValueError, match="no figure to show"):
        course.show("again")


def test_the_patients_have_all_six_types():
    table, _ = course.patients()
    assert cl.describe_columns(table, types=course.PATIENT_TYPES)["type"].nunique() == 6


def test_bad_arguments_name_the_way_out():
    with pytest.raises(ValueError, match="two columns, not 8"):
        course.scatter(course.panels("title"), course.shoppers(5)[0])
    with pytest.raises(ValueError, match="a title for each"):
        course.panels()
    with pytest.raises(ValueError, match="blur"):
        course.shoppers(blur=-1)
