"""What FAMD, KAMILA, fuzzy k-prototypes, spectral clustering and Ward's method share with the rest."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from clusterlib import (
    FAMD,
    AgglomerativeClustering,
    FuzzyKPrototypes,
    Kamila,
    SpectralClustering,
    load_dataset,
    make_mixed,
)
from clusterlib.cluster import _matrices
from clusterlib.metrics import matched_accuracy

CLUSTERERS = [FuzzyKPrototypes, Kamila, SpectralClustering]
cells = st.tuples(st.sampled_from([0, 1, 2.5, 1e6, np.nan]), st.sampled_from(["a", "b", None]), st.booleans())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model",
    [
        FAMD(),
        FuzzyKPrototypes(),
        Kamila(n_init=2),
        SpectralClustering(),
        AgglomerativeClustering(linkage="ward"),
    ],
    ids=repr,
)
def test_scikit_learns_checks(model):
    assert sum(result["status"] == "passed" for result in check_estimator(model)) > 35


@pytest.mark.parametrize("Model", CLUSTERERS)
@given(rows=st.lists(cells, min_size=4, max_size=30), k=st.integers(1, 4))
def test_what_holds_for_every_fit(Model, rows, k):
    table = pd.DataFrame(rows)
    assume(len(table.dropna().drop_duplicates()) >= k)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("error")
        warnings.simplefilter("always", ConvergenceWarning)
        model = Model(k, random_state=0).fit(table)
    sizes = np.bincount(model.labels_, minlength=k)
    assert len(sizes) == k and (np.diff(sizes) <= 0).all()
    assert sizes.min() > 0 or caught
    if hasattr(model, "predict"):
        assert (model.predict(table) == model.labels_).all()


@given(rows=st.lists(cells, min_size=1, max_size=30))
def test_famds_components_are_centred_and_have_their_eigenvalues_as_variances(rows):
    famd = FAMD(None)
    coordinates = famd.fit_transform(pd.DataFrame(rows).astype({0: float}))
    covariance = coordinates.T @ coordinates / len(rows)
    np.testing.assert_allclose(coordinates.mean(axis=0), 0, atol=1e-7)
    np.testing.assert_allclose(covariance, np.diag(famd.eigenvalues_), atol=1e-7)


@pytest.mark.parametrize("Model", CLUSTERERS)
def test_types_weights_seeds_and_pickles(Model):
    table = load_dataset("penguins").features
    model = Model(3, random_state=0).fit(table.drop(columns=["year", "sex"]))
    same = clone(model).set_params(types={"year": "ignore"}, feature_weights={"sex": 0}).fit(table)
    assert (same.labels_ == model.labels_).all()
    heavy = clone(model).set_params(feature_weights={"island": 1000}).fit(table)
    assert (table["island"].groupby(heavy.labels_).nunique() == 1).all()
    if hasattr(model, "predict"):
        assert (pickle.loads(pickle.dumps(model)).predict(table.iloc[:, ::-1]) == model.labels_).all()


@pytest.mark.parametrize("Model", CLUSTERERS)
def test_too_few_distinct_rows_are_refused(Model):
    with pytest.raises(ValueError, match="only 2 of the rows can be told apart"):
        Model(3).fit([["a", 0], ["b", 1]] * 5)


@pytest.mark.parametrize("Model", [FuzzyKPrototypes, Kamila])
def test_too_many_memberships_are_refused(Model):
    with pytest.raises(ValueError, match="past the limit"):
        Model(5000).fit(np.arange(50_000)[:, None])


@pytest.mark.parametrize("Model", [FuzzyKPrototypes, Kamila])
def test_starts_that_are_compared_on_a_sample_find_what_all_the_rows_do(Model, monkeypatch):
    table = make_mixed(2000, error=0.02).features
    on_all = Model(3, random_state=0).fit_predict(table)
    monkeypatch.setattr(_matrices, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(_matrices, "SAMPLE_ROWS_PER_CLUSTER", 1)
    model = Model(3, random_state=0).fit(table)
    assert matched_accuracy(on_all, model.labels_) > 0.99
    assert (model.predict(table) == model.labels_).all()
    rare = Model(2, random_state=0).fit_predict([[0]] * 5000 + [[1]])
    assert np.bincount(rare).tolist() == [5000, 1]
