"""Anyone's estimator in a study: giving it the study's k and a seed, and getting its labels."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ..datasets import Dataset
from ..metrics._labels import NOISE, code_labels
from ..metrics._models import options_named
from ._inputs import takes_distances

# What libraries call k. `n_components` is last, since beside one of the others it counts dimensions.
K_OPTIONS = ("n_clusters", "num_clusters", "n_groups", "n_classes", "k", "n_components")
# With one of these, the number of clusters follows from the data: DBSCAN, HDBSCAN, mean shift and the like.
OWN_K_OPTIONS = (
    "eps",
    "max_eps",
    "min_cluster_size",
    "bandwidth",
    "damping",
    "distance_threshold",
    "threshold",
)


def ready_for(dataset: Dataset, model: Any) -> Any:
    """A clone with the study's k, and with the data set's types unless it has its own.

    Only a pipeline's last step gets k. A model that finds its own k is left to, with a warning. Any other
    model whose k cannot be set is a ValueError.
    """
    if not _is_clusterer(model):
        raise ValueError(
            f"expected an estimator with fit_predict, predict or labels_, such as KMedoids(), not {model!r}"
        )
    model = clone(model)
    clusterer = last_step(model)
    name = type(clusterer).__name__
    if options := _k_options(clusterer):
        clusterer.set_params(**dict.fromkeys(options, dataset.labels.nunique()))
    elif _finds_its_own_k(clusterer):
        message = f"{name} finds its own number of clusters, while the other methods are told the true one"
        warnings.warn(message, stacklevel=2)
    else:
        raise ValueError(
            f"cannot set the number of clusters of {name}, as it has none of the options "
            f"{', '.join(K_OPTIONS)}; call that option n_clusters"
        )
    if takes_distances(model):  # the types go into those
        return model
    untyped = [key for key, value in options_named(model, "types").items() if value is None]
    # A later step of a pipeline sees other columns than those that the types name.
    first = _first_step_prefix(model)
    return model.set_params(**{key: dataset.types for key in untyped if key.startswith(first)})


def _is_clusterer(model: Any) -> bool:
    """A model with only `fit` may be one, since `labels_` appears when it is fitted. A transformer is not."""
    if isinstance(model, type) or not hasattr(model, "get_params"):
        return False
    only_fits = hasattr(model, "fit") and not hasattr(model, "transform")
    return only_fits or hasattr(model, "fit_predict") or hasattr(model, "predict")


def last_step(model: Any) -> Any:
    return last_step(model[-1]) if isinstance(model, Pipeline) else model


def _first_step_prefix(model: Any) -> str:
    if not isinstance(model, Pipeline):
        return ""
    name, step = model.steps[0]
    return f"{name}__{_first_step_prefix(step)}"


def _k_options(clusterer: Any) -> list[str]:
    """The options that hold k: the clusterer's own, or else those of an estimator that it wraps."""
    for options in (clusterer.get_params(deep=False), clusterer.get_params()):
        for name in K_OPTIONS:
            keys = [key for key in options if key.split("__")[-1] == name]
            if keys:
                is_left_open = all(options[key] is None for key in keys) and _finds_its_own_k(clusterer)
                return [] if is_left_open else keys
    return []


def _finds_its_own_k(clusterer: Any) -> bool:
    options = clusterer.get_params(deep=False)
    # Mean shift estimates a bandwidth of None. Any other None means that the option is not in use.
    return "bandwidth" in options or any(options.get(name) is not None for name in OWN_K_OPTIONS)


def reseeded(model: Any, seed: int) -> Any:
    return clone(model).set_params(**dict.fromkeys(options_named(model, "random_state"), int(seed)))


def fit_labels(model: Any, X: Any) -> np.ndarray:
    """Fit a model from `ready_for` in place, and give its labels. More clusters than its k are refused."""
    clusterer = last_step(model)
    if hasattr(model, "fit_predict"):
        found = model.fit_predict(X)
    else:
        model.fit(X)
        found = model.predict(X) if hasattr(model, "predict") else clusterer.labels_
    codes, levels = code_labels(found, name=f"the result of {type(clusterer).__name__}", beside=X)
    labels = levels.to_numpy()[codes]
    n_found = len(set(levels) - {NOISE})
    for option in _k_options(clusterer):
        k = clusterer.get_params()[option]
        if n_found > k:
            raise ValueError(
                f"{type(clusterer).__name__} made {n_found} clusters with {option}={k}, so that option is "
                "not its number of clusters; call the one that is n_clusters"
            )
    return labels
