"""The paper's experiment, k-means on 1-of-K columns against k-prototypes, and three studies past it."""

from . import textbook
from ._benchmark import benchmark, recorded_benchmark
from ._beyond import choose_without_labels, gamma_curves, means_with_intervals, score_candidates
from ._cache import cached
from ._claims import beside_originals, check_claims, verdicts, verdicts_over_seeds
from ._files import check_output, study_folder
from ._findings import findings
from ._head_to_head import head_to_head
from ._rank import rank
from ._results import save, save_all, sweep_name
from ._robustness import recorded_robustness, robustness, summarise_robustness
from ._simulation import recorded_simulation, simulate, simulation_design
from ._speed import time_ratios
from ._study import DATASETS, MORE_DATASETS, check_gammas, run_study
from ._tables import accuracy_intervals, crowding, describe_datasets, screen, summarise
from ._timing import time_study, timed_gammas

__all__ = [
    "DATASETS",
    "MORE_DATASETS",
    "accuracy_intervals",
    "benchmark",
    "beside_originals",
    "cached",
    "check_claims",
    "check_gammas",
    "check_output",
    "choose_without_labels",
    "crowding",
    "describe_datasets",
    "findings",
    "gamma_curves",
    "head_to_head",
    "means_with_intervals",
    "rank",
    "recorded_benchmark",
    "recorded_robustness",
    "recorded_simulation",
    "robustness",
    "run_study",
    "save",
    "save_all",
    "score_candidates",
    "screen",
    "simulate",
    "simulation_design",
    "study_folder",
    "summarise",
    "summarise_robustness",
    "sweep_name",
    "textbook",
    "time_ratios",
    "time_study",
    "timed_gammas",
    "verdicts",
    "verdicts_over_seeds",
]
