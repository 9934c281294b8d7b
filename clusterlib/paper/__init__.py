"""The paper's experiment, and the textbook algorithms that it compares."""

from . import textbook

__all__ = ["textbook"]
