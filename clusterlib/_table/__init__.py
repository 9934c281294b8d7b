"""A user's table to arrays and back."""

from .columns import Column
from .frames import as_frame
from .identifiers import why_identifier
from .options import check_choice, check_count, check_number, make_rng
from .overview import describe_columns, encode
from .schema import Schema
from .space import Space

__all__ = [
    "Column",
    "Schema",
    "Space",
    "as_frame",
    "check_choice",
    "check_count",
    "check_number",
    "describe_columns",
    "encode",
    "make_rng",
    "why_identifier",
]
