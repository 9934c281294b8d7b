"""The layout of a saved segmentation, format 3. msgspec checks a file against it, and names a fault's path.

A row joins the segment of its cheapest component, the first on a tie. A component's total starts at its cost,
and each clustered column adds its term.

Format 2 has the same layout, but for the later keys of a reading rule. `upgrade` brings format 1 to it.
"""

from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct

FORMAT = 3

# Text, a number, a boolean, null for missing, a list for a name of several parts, or {"date": ...} or
# {"duration": ...} in ISO 8601.
Cell = Any
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]


class FileOptions(TypedDict, total=False):
    separator: Annotated[str, Meta(min_length=1, max_length=1)]
    encoding: str
    sheet: str | int
    header_row: Count
    footer_rows: Count


class Reading(TypedDict, total=False):
    """How a column's text becomes values. `_reading` says what each key means."""

    kind: Literal["number", "date", "duration", "boolean", "text", "other"]
    decimal: Literal[".", ","] | None
    dayfirst: bool | None
    firm: bool
    unit: str
    codes: list[str]
    missing: list[str]
    digits: Annotated[int, Meta(ge=1, le=1000)]
    file: FileOptions
    # From format 3 on.
    version: int
    yearfirst: bool | None
    last_year: int
    minutesfirst: bool | None
    multipliers: bool


class Option(Struct):
    """The column is yes where the source, split at the separator, holds this option."""

    source: Cell
    option: str
    separator: str


class Bins(Struct):
    """The fitted rows whose z or code is at most each edge; then those above all edges, and the missing."""

    edges: list[float]
    counts: list[Count]


class Term(Struct, omit_defaults=True):
    """A number adds `factor * (z - centres[component])^2`, unless it is missing.

    A category adds `costs[i][component]`, where i runs over its levels, then any other value, then missing.
    """

    factor: Annotated[float, Meta(ge=0)] | None = None
    centres: list[float] | None = None
    costs: list[list[float]] | None = None


class Entry(Struct):
    """One field. A number becomes `z = (clip(transform(x), limits) - mean) / deviation`.

    Dates are seconds since 1970 in UTC, and durations are seconds. An ordinal is its position among its
    levels, and any other value of it is missing.
    """

    name: Cell
    type: Literal["interval", "ratio", "ordinal", "nominal", "symmetric", "asymmetric"]
    clock: Literal["date", "duration"] | None
    reading: dict[str, Any]  # a `Reading`
    tick: Option | None
    copy: bool  # whether it restates another column
    baseline: Bins | None
    levels: tuple[str, ...] = ()
    rare_levels: tuple[str, ...] | None = ()
    match_case: bool = False
    transform: Literal["", "log", "asinh"] = ""  # log(max(x, floor)), or asinh(x / floor)
    floor: Positive = 1.0
    range: tuple[float, float] = (0.0, 0.0)
    limits: tuple[float, float] = (0.0, 0.0)
    mean: float = 0.0
    deviation: Positive = 1.0
    term: Term | None = None  # null for weight 0


class Segment(Struct):
    name: str
    renamed: bool  # whether the user gave the name
    stability: float | None
    weight: float | None  # the sum of its rows' weights, if they had any


class Component(Struct):
    """A class of the fitted mixture. A merged segment has several."""

    cost: float
    segment: Count


class SavedRemedy(Struct):
    option: str
    value: Any
    purpose: str


class Remedies(Struct):
    """A note's text without the options that overrule it, and those as data."""

    text: str
    options: list[SavedRemedy]


class TableColumn(Struct):
    type: Literal["float", "integer", "boolean", "text", "date", "duration", "any"]
    values: list[Cell]


class Document(Struct):
    format: int
    structure: Literal["strong", "weak", "none"]
    reason: str
    notes: list[str]
    remedies: list[Remedies | None]  # for each note
    segments: Annotated[list[Segment], Meta(min_length=2)]
    components: list[Component]
    fallback: (
        Count | None
    )  # the segment of a row with nothing to go on; with null, it is scored like any other
    weighted: bool
    weight_column: Cell
    weight_reading: dict[str, Any] | None
    clustered: list[Entry]
    described: list[Entry]
    tables: dict[str, dict[str, TableColumn]]  # the attributes of the same names
    overlaps: list[list[list[float]]] | None  # of each component with each one of each bootstrap refit
    labels: list[int]  # of the fitted rows, by position


# Each of format 1's types, as an attribute type and a clock.
_FORMAT_1_TYPES = {
    "number": ("interval", None),
    "date": ("interval", "date"),
    "duration": ("interval", "duration"),
    "ordinal": ("ordinal", None),
    "category": ("nominal", None),
}


def upgrade(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 in today's layout. Blank rows are scored as they were then, and drift cannot be measured."""

    def entry(own: dict[str, Any]) -> dict[str, Any]:
        kind, clock = _FORMAT_1_TYPES[own["type"]]
        scale = {"floor": own["unit"]} if "unit" in own else {}
        return own | scale | {"type": kind, "clock": clock, "tick": None, "copy": False, "baseline": None}

    def empty(**types: str) -> dict[str, Any]:
        return {name: {"type": kind, "values": []} for name, kind in types.items()}

    lacking = {
        "borders": empty(segment="integer", neighbour="integer", density="float", real="boolean"),
        "splits": empty(
            k="integer", segment="integer", next_k="integer", next_segment="integer", share="float"
        ),
    }
    return old | {
        "remedies": [None] * len(old["notes"]),
        "segments": [segment | {"renamed": False, "weight": None} for segment in old["segments"]],
        "components": [{"cost": own["cost"], "segment": j} for j, own in enumerate(old["segments"])],
        "fallback": None,
        "weighted": False,
        "weight_column": None,
        "weight_reading": None,
        "clustered": [entry(own) for own in old["clustered"]],
        "described": [entry(own) for own in old["described"]],
        "tables": old["tables"] | lacking,
        "overlaps": None,
    }
