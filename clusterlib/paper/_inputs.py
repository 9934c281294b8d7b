"""The same table for every method, in the form that each can take: a DataFrame, numbers or a matrix."""

from dataclasses import replace
from typing import Any

from pandas.api.types import is_numeric_dtype
from sklearn.pipeline import FeatureUnion, Pipeline

from .._table import encode
from .._table.schema import declare
from ..datasets import Dataset
from ..distances import gower_distances
from ..metrics._models import options_named

MISSING_LEVEL = "(missing)"
# The parts of scikit-learn that take only numbers. Its encoders and column transformers take text.
NUMBERS_ONLY = tuple(
    f"sklearn.{module}"
    for module in (
        "cluster",
        "decomposition",
        "feature_selection",
        "impute._iterative",
        "impute._knn",
        "kernel_approximation",
        "manifold",
        "mixture",
        "neighbors",
        "preprocessing._data",
        "preprocessing._discretization",
        "preprocessing._polynomial",
        "random_projection",
    )
)


def missing_as_a_level(dataset: Dataset) -> Dataset:
    """As the paper's two see a missing category. Gower would skip it, and may have nothing to compare."""
    features = dataset.features.copy()
    for column in declare(features, dataset.types):
        values = features[column.name]
        if column.kind == "nominal" and values.isna().any():
            levels = values.astype(str).where(values.notna(), MISSING_LEVEL)
            features[column.name] = levels.astype("category")
    return replace(dataset, features=features)


def input_for(model: Any, data: Dataset, *, own_units: bool = False) -> Any:
    """A copy of the table for this model, which it may change without harm to the others.

    With `own_units`, a complete table of numbers is not scaled. On one table, a user may have chosen an
    option such as `eps` in its units.
    """
    first = _first_step(model)
    if takes_distances(model):
        return gower_distances(data.features, types=data.types)
    if _is_precomputed(first, "affinity") or _is_precomputed(first, "kernel"):
        return 1 - gower_distances(data.features, types=data.types)
    ignored = [column.name for column in declare(data.features, data.types) if not column.is_used]
    # A model without `types` cannot be told which columns to leave out.
    takes_types = any(types is not None for types in options_named(model, "types").values())
    table = data.features.drop(columns=[] if takes_types else ignored)
    is_plain = all(map(is_numeric_dtype, table.dtypes)) and table.notna().all(axis=None)
    if _takes_only_numbers(first) and not (own_units and is_plain):
        coded = encode(data.features, types=data.types)
        return coded.fillna(coded.mean().fillna(0)).to_numpy()
    return table.copy()


def takes_distances(model: Any) -> bool:
    first = _first_step(model)
    from_neighbours = getattr(first, "affinity", None) == "precomputed_nearest_neighbors"
    return _is_precomputed(first, "metric") or from_neighbours


def _is_precomputed(step: Any, option: str) -> bool:
    value = getattr(step, option, None)
    return isinstance(value, str) and value == "precomputed"


def _takes_only_numbers(step: Any) -> bool:
    if type(step).__name__ == "SimpleImputer":  # its other strategies take text too
        return step.strategy in ("mean", "median")
    return any(parent.__module__.startswith(NUMBERS_ONLY) for parent in type(step).__mro__)


def _first_step(model: Any) -> Any:
    """The estimator that sees the table first, inside any pipeline, union or search."""
    if isinstance(model, Pipeline | FeatureUnion):
        named = model.steps if isinstance(model, Pipeline) else model.transformer_list
        steps = [step for _, step in named if hasattr(step, "fit")]  # not "passthrough"
        return _first_step(steps[0]) if steps else model
    if type(model).__module__.startswith("sklearn.model_selection"):
        return _first_step(model.estimator)
    return model
