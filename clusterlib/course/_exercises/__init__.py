"""What `check` knows of each exercise: its answer and its likely mistakes. A module for each lesson.

The questions, hints and solutions are in the notebooks.
"""

from .._marking import Exercise
from . import (
    choosing,
    distances,
    evaluation,
    kmeans,
    lab_medoids,
    lab_prototypes,
    linkage,
    mixed,
    modes,
    soft,
    tuning,
)

_LESSONS = (kmeans, distances, mixed, modes, linkage, evaluation, choosing, soft, tuning)
_LAB = (lab_prototypes, lab_medoids)
EXERCISES: dict[str, Exercise] = {
    name: exercise for lesson in _LESSONS + _LAB for name, exercise in lesson.EXERCISES.items()
}
