"""How good is a clustering? Measures against known classes, and measures from the table alone."""

from ._external import cluster_scores, contingency_table, entropy, matched_accuracy, purity

__all__ = ["cluster_scores", "contingency_table", "entropy", "matched_accuracy", "purity"]
