from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clusterlib import AgglomerativeClustering, KMedoids, gower_distances
from clusterlib.metrics import matched_accuracy, silhouette_samples

HERE = Path(__file__).parent
TABLE, PARTITIONS = pd.read_csv(HERE / "table.csv"), pd.read_csv(HERE / "partitions.csv")
TYPES = {
    "bacteria": "ratio",
    "indoor": "symmetric",
    "fever": "asymmetric",
    "rash": "asymmetric",
    "size": ["small", "medium", "large", "huge"],
}


def test_equals_daisy():
    expected = np.loadtxt(HERE / "gower.csv", delimiter=",")
    assert_allclose(gower_distances(TABLE, types=TYPES), expected, rtol=0, atol=1e-9)
    apart = gower_distances(TABLE[:7], TABLE[7:], types=TYPES)
    assert_allclose(apart, expected[:7, 7:], rtol=0, atol=1e-9)


def test_equals_daisy_with_weights():
    weights = dict(zip(TABLE, [2, 1, 0.5, 1, 3, 1, 1], strict=True))
    found = gower_distances(TABLE, types=TYPES, feature_weights=weights)
    assert_allclose(found, np.loadtxt(HERE / "gower_weighted.csv", delimiter=","), rtol=0, atol=1e-9)


def test_the_first_start_is_pam():
    model = KMedoids(3, types=TYPES, n_init=1).fit(TABLE)
    assert matched_accuracy(PARTITIONS.pam, model.labels_) == 1
    assert set(model.medoid_indices_) == set(np.flatnonzero(PARTITIONS.pam_distance == 0))
    assert model.inertia_ == pytest.approx(PARTITIONS.pam_distance.sum(), abs=1e-8)
    assert KMedoids(3, types=TYPES).fit(TABLE).inertia_ <= model.inertia_


@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_linkage_equals_hclust(method):
    labels = AgglomerativeClustering(3, linkage=method, types=TYPES).fit_predict(TABLE)
    assert matched_accuracy(PARTITIONS[method], labels) == 1


def test_silhouettes_equal_r():
    found = silhouette_samples(TABLE, PARTITIONS.pam, types=TYPES)
    assert_allclose(found, PARTITIONS.pam_silhouette, rtol=0, atol=1e-9)
