"""The engine: arrays only, and it trusts its input. docs/engine.md works three rows through it.

A *row* is always a row of the user's table. Arrays hold the rows on their last axis, so that one column's
values lie side by side. Shapes use n rows, p numbers, q categories and k clusters.
"""
