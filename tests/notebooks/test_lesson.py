"""The teaching notebooks' made-up data and drawing."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import clusterlib as cl

lesson = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "notebooks" / "lesson.py")))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_shop_has_all_six_types():
    table, kind = lesson.shoppers()
    found = set(cl.describe_columns(table, types=lesson.TYPES)["type"])
    assert found == {"interval", "ratio", "ordinal", "nominal", "symmetric", "asymmetric"}
    assert set(kind) == set(lesson.KINDS)


def test_the_seed_alone_decides_the_shop():
    assert lesson.shoppers(seed=1)[0].equals(lesson.shoppers(seed=1)[0])
    assert not lesson.shoppers(seed=1)[0].equals(lesson.shoppers(seed=2)[0])


def test_blur_widens_each_kind():
    table, kind = lesson.shoppers(5000, blur=2)
    assert table["age"][kind == "commuter"].std() == pytest.approx(8, abs=0.5)


def test_the_ring_surrounds_the_centre():
    homes, ring = lesson.rings()
    radius = np.hypot(homes["km east"], homes["km north"])
    assert radius[ring == 0].max() < 2 < 3.5 < radius[ring == 1].min()


def test_recolour_renumbers_without_merging_and_keeps_noise():
    labels = np.array([1, 1, 0, 0, 2, -1])
    assert lesson.recolour(labels, like=list("aabbbb")).tolist() == [0, 0, 1, 1, 2, -1]


def test_scatter_draws_each_row_once_in_its_colour():
    points = pd.DataFrame({"age": [20, 30, 40], "books": [1, 2, 3]})
    ax = lesson.panels("title")
    lesson.scatter(ax, points, [1, -1, 0], shapes=pd.Series(["b", "a", "b"], name="genre"))
    drawn = {
        xy[0]: to_hex(colour)
        for dots in ax.collections
        for xy, colour in zip(dots.get_offsets(), dots.get_facecolors(), strict=False)
    }
    assert drawn == {20: to_hex("C1"), 30: to_hex(lesson.GREY), 40: to_hex("C0")}
    assert ax.get_xlabel() == "age (years)"


def test_heat_writes_no_negative_zero():
    ax = lesson.panels("title")
    lesson.heat(ax, pd.DataFrame([[-0.001, 0.5]]))
    assert [text.get_text() for text in ax.texts] == ["0.00", "0.50"]
