"""Clustering of tables that mix numbers and categories."""

import lazy_loader

# The names are in __init__.pyi. Each loads on first use, so nobody pays for a part that they do not need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
