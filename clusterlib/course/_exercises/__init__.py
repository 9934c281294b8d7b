"""What `check` knows of each exercise: its answer and its likely mistakes. A module for each lesson.

The questions, hints and solutions are in the notebooks.
"""

from .._marking import Exercise
from . import choosing, distances, evaluation, kmeans, linkage, mixed, modes, soft, tuning

_LESSONS = (kmeans, distances, mixed, modes, linkage, evaluation, choosing, soft, tuning)
EXERCISES: dict[str, Exercise] = {
    name: exercise for lesson in _LESSONS for name, exercise in lesson.EXERCISES.items()
}
