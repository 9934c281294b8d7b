"""The three rows of docs/engine.md."""

import numpy as np
import pandas as pd
import pytest

from clusterlib import KPrototypes
from clusterlib._core.geometry import Geometry
from clusterlib._core.product import Product
from clusterlib._core.rows import Rows


def test_the_features_coefficients_and_scores():
    geometry = Geometry(means=np.zeros(1), sizes=np.array([3]), mismatch=np.array([0.5]), modes=True)
    rows = Rows(geometry, np.array([[0.0, 0.4, 1.0]]), np.array([[0, 1, 1]], np.uint8))
    centres = rows.as_centres(np.array([0, 2]))
    product = Product(rows, centres[:, :1], geometry.level_costs(centres), k=2)
    np.testing.assert_allclose(rows.dense(slice(0, 3)), [[0, 0.4, 1], [1, 1, 1], [0, 1, 1]])
    np.testing.assert_allclose(product.coefficients, [[-2, 1.5, -1]])
    np.testing.assert_allclose(product.scores(slice(0, 3)).ravel(), [1.5, -0.3, -1.5], atol=1e-6)


def test_the_fit():
    table = pd.DataFrame({"spend": [0.0, 0.4, 1.0], "plan": ["basic", "gold", "gold"]})
    model = KPrototypes(2, gamma=0.5, init=table.iloc[[0, 2]], refine=False).fit(table)
    assert model.labels_.tolist() == [0, 1, 1]
    assert model.cluster_centers_["spend"].tolist() == pytest.approx([0, 0.7])
    assert model.inertia_ == pytest.approx(0.18)
    assert model.n_iter_ == 2
