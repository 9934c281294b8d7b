"""How good is a clustering? Measures against known classes, and measures from the table alone."""

from ._bits import bits_saved
from ._external import cluster_scores, contingency_table, entropy, matched_accuracy, purity
from ._internal import cohesion, separation, silhouette, silhouette_samples
from ._models import compare, stability
from ._sweep import sweep
from ._tendency import hopkins

__all__ = [
    "bits_saved",
    "cluster_scores",
    "cohesion",
    "compare",
    "contingency_table",
    "entropy",
    "hopkins",
    "matched_accuracy",
    "purity",
    "separation",
    "silhouette",
    "silhouette_samples",
    "stability",
    "sweep",
]
