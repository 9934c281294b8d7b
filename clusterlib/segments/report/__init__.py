"""A segmentation as one HTML page. Jinja escapes every value, so a user's text stays text."""

from ._page import render

__all__ = ["render"]
