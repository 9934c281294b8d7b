"""The steps of `predict` in SQL: read each column, code it, add up each component's cost, take the least."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..._ownership import signed
from ..._reading import MISSING_WORDS, code_values, spare_name
from .._cost_model import CostModel
from .._fields import Field
from .._result import Result
from ._dialects import PLAIN_TEXT, TESTED, Dialect, find_dialect
from ._layouts import Steps

NESTED_CALLS = 12  # in one expression; SQLite's parser gives up at about 30
SPREADSHEET_ERRORS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
# A database may store a column of two such levels as a boolean, which it prints in its own way.
BOOLEANS = {
    "true": ["true", "t", "yes", "y", "1"],
    "false": ["false", "f", "no", "n", "0"],
    **{level: ["true"] for level in ("1", "yes")},
    **{level: ["false"] for level in ("0", "no")},
}


def to_sql(result: Result, table: str, dialect: str, names: str | None) -> str:
    """`names` is the case that the database folded the columns' names to, if it did."""
    database = find_dialect(dialect)
    if not isinstance(table, str) or not table:
        raise ValueError(f"table must be the name of a table, such as 'sales.customers', not {table!r}")
    if names not in (None, "lower", "upper"):
        raise ValueError(f"names must be 'lower', 'upper' or None, not {names!r}")

    def source(name: Hashable) -> str:
        return f"source.{database.identifier(database.fold(str(name), names))}"

    steps = Steps(database)
    label = _label(steps, result, source)
    fitted = [str(name) for name in result.table_columns]
    columns = []
    # Only DuckDB can rename one of the columns behind a *, so the others get a list of them.
    if "segment" in map(str.lower, fitted) and database.name != "duckdb":
        spare = database.identifier(database.fold(spare_name("segment", fitted), names))
        columns = [source(name) + (f" AS {spare}" if name.lower() == "segment" else "") for name in fitted]
    alias = "segment" if names else database.identifier("segment")
    query = database.translate(steps.select(database.table(table, folded=bool(names)), columns, label, alias))
    return signed(query, "/* {} */")


def _label(steps: Steps, result: Result, source: Callable[[Hashable], str]) -> str:
    """The SQL of a row's segment. The values that it rests on are added to `steps`."""
    cost_model = result.model.cost_model
    fields = {j: result.model.clustered[j] for j in cost_model.columns}
    codes = {}
    uninformative = {}
    for j, field in fields.items():
        _check_support(field, steps.dialect)
        code = _code_levels if field.has_levels else _code_number
        codes[j], uninformative[j] = code(steps, j, source(field.source), field)

    layer = steps.next_layer
    costs = [steps.add(layer, f"cost_{c}", _cost(cost_model, codes, c)) for c in range(len(cost_model.base))]
    # On a tie the first component wins, as in `predict`.
    label = _case(
        f"{steps.dialect.least}({', '.join(costs)})", zip(costs, cost_model.segment_of, strict=True)
    )
    if cost_model.fallback is None or all(field.is_box for field in fields.values()):
        return label
    return f"CASE WHEN {' AND '.join(uninformative.values())} THEN {cost_model.fallback}\n  ELSE {label} END"


def _check_support(field: Field, database: Dialect) -> None:
    """An untested database gets only what standard SQL says in one way: numbers, and plain ASCII levels."""
    if database.is_tested:
        return
    texts = [*_texts(field), *field.reading.get("missing", []), *field.reading.get("codes", [])]
    if field.clock or field.reading["kind"] in ("date", "duration"):
        need = "dates or durations"
    elif field.option and field.option.separator:
        need = "several options in a cell"
    elif field.has_levels and not all(map(PLAIN_TEXT.fullmatch, texts)):
        need = "levels that are not plain ASCII"
    elif len({level.lower() for level in field.levels}) < len(field.levels):
        need = "levels that differ only in their capitals"
    else:
        return
    raise ValueError(
        f"column {field.source!r} holds {need}, for which a query in {database.name!r} is untested and could "
        f"be wrong; use one of {', '.join(TESTED)}, label the rows with predict, or leave the column out"
    )


def _cost(cost_model: CostModel, codes: dict[int, str], component: int) -> str:
    """The terms are added in the cost model's order, so that they round as they do in `predict`."""
    terms = [_real(cost_model.base[component])]
    for j, (factor, centres) in sorted(cost_model.numbers.items()):
        difference = f"({codes[j]} - {_real(centres[component])})"
        terms.append(f"COALESCE({_real(factor)} * ({difference} * {difference}), 0e0)")
    for j, by_code in sorted(cost_model.categories.items()):
        terms.append(_case(codes[j], enumerate(map(_real, by_code[:, component]))))
    return "\n    + ".join(terms)


# Numbers


def _code_number(steps: Steps, j: int, column: str, field: Field) -> tuple[str, str]:
    """The standard score, and the condition under which the column says nothing."""
    kind = field.clock or "number"
    number = getattr(steps.dialect, kind).replace("{x}", column)
    for code in _as_numbers(field.reading.get("codes", []), kind, field.reading.get("decimal")):
        if not np.isnan(code):
            number = f"NULLIF({number}, {_real(code)})"
    value = steps.add(0, f"value_{j}", number)
    return _standard_score(steps, 1, j, value, field), f"{value} IS NULL"


def _standard_score(steps: Steps, layer: int, j: int, value: str, field: Field) -> str:
    floor = _real(field.floor)
    if field.transform == "log":
        raised = f"CASE WHEN {value} < {floor} THEN {floor} ELSE {value} END"
        value = steps.add(layer, f"log_{j}", f"LN({raised})")
    elif field.transform == "asinh":  # which not every database has
        size = f"(ABS({value}) / {floor})"
        value = steps.add(layer, f"log_{j}", f"SIGN({value}) * LN({size} + SQRT({size} * {size} + 1e0))")
    elif field.transform == "rank":
        value = steps.add(layer, f"rank_{j}", _rank(value, field.steps))
    low, high = map(_real, field.limits)
    clipped = f"CASE WHEN {value} < {low} THEN {low} WHEN {value} > {high} THEN {high} ELSE {value} END"
    return steps.add(layer + 1, f"score_{j}", f"({clipped} - {_real(field.mean)}) / {_real(field.deviation)}")


def _rank(value: str, steps: tuple[float, ...]) -> str:
    """As `np.interp` works it out. The limits that follow hold it within the first and the last step."""
    whens = [
        f"WHEN {value} < {_real(high)} THEN {_real(1 / (high - low))} * ({value} - {_real(low)}) + {rank}"
        for rank, (low, high) in enumerate(pairwise(steps))
    ]
    return f"CASE {' '.join(whens)} WHEN {value} IS NOT NULL THEN {len(whens)} END"


def _as_numbers(texts: list[str], kind: str, decimal: str | None = None) -> np.ndarray:
    """Numbers as they are, and dates and durations in seconds; NaN for a text that is no such thing."""
    values = code_values(texts, {"date": "M", "duration": "m"}.get(kind, "f"), decimal)
    if values.dtype.kind == "M":
        values = values - np.datetime64(0, "s")
    return values / np.timedelta64(1, "s") if values.dtype.kind == "m" else values


# Levels


def _code_levels(steps: Steps, j: int, column: str, field: Field) -> tuple[str, str]:
    """A category's code or an ordinal's standard score, and the condition under which it says nothing."""
    string = steps.dialect.string
    key, layer = _key(steps, j, column, field)
    missing = _spellings(["", *field.reading.get("codes", [])], field, steps.dialect)
    is_missing = f"{key} IN ({', '.join(map(string, missing))})"
    if field.option:
        is_ticked = f"NOT {is_missing} AND {_is_ticked(key, field, steps.dialect)}"
        return steps.add(layer, f"code_{j}", f"CASE WHEN {is_ticked} THEN 1 ELSE 0 END"), is_missing

    positions = _spellings(field.levels, field, steps.dialect)
    if not field.is_category:
        ranks = [(string(text), rank) for text, rank in positions.items() if text not in missing]
        rank = steps.add(layer, f"rank_{j}", _case(key, ranks))
        return _standard_score(steps, layer + 1, j, rank, field), f"{rank} IS NULL"

    other = len(field.levels)
    positions |= dict.fromkeys(missing, field.n_codes - 1)
    branches = [(string(text), position) for text, position in positions.items()]
    code = steps.add(layer, f"code_{j}", _case(key, branches, other))
    return code, f"{code} {'>=' if field.rare == () else '>'} {other}"


def _key(steps: Steps, j: int, column: str, field: Field) -> tuple[str, int]:
    """The cell as `Field.key` spells it, or '' if it is missing; and the first layer that may use it."""
    dialect = steps.dialect
    text = steps.add(0, f"text_{j}", f"COALESCE({dialect.text.replace('{x}', column)}, '')", is_text=True)
    folded = text
    layer = 1
    # What LOWER does beyond ASCII depends on the database, so the letters that matter are folded here.
    for count, letter in enumerate(_capitals(field) if dialect.is_tested else [], start=1):
        folded = f"REPLACE({folded}, {dialect.string(letter)}, {dialect.string(letter.casefold())})"
        if count % NESTED_CALLS == 0:
            folded = steps.add(layer, f"folded_{j}_{layer}", folded, is_text=True)
            layer += 1
    key = text if field.match_case else f"LOWER({folded})"

    # DECIMAL prints 1 as 1.00, and each database prints a time in its own way: those match by value.
    kind = field.reading["kind"] if field.reading["kind"] in ("date", "duration") else "level_number"
    if by_value := _by_value(field, kind, dialect):
        value = steps.add(0, f"value_{j}", getattr(dialect, kind).replace("{x}", column))
        branches = [(_real(number), dialect.string(field.key(level))) for number, level in by_value.items()]
        key = _case(value, branches, key)

    words = [*MISSING_WORDS, *SPREADSHEET_ERRORS, *field.reading.get("missing", [])]
    listed = ", ".join(
        dialect.string(word) for word in words if dialect.is_tested or PLAIN_TEXT.fullmatch(word)
    )
    key = f"CASE WHEN {text} IN ({listed}) THEN '' ELSE {key} END"
    return steps.add(layer, f"key_{j}", key, is_text=True), layer + 1


def _by_value(field: Field, kind: str, dialect: Dialect) -> dict[float, str]:
    """The value of each level and code for missing, if the levels are all different numbers or times."""
    levels = _texts(field)
    texts = [*levels, *field.reading.get("codes", [])]
    if kind == "level_number":
        as_number = {"true": "1", "false": "0"} if dialect.is_tested else {}  # not all can cast a boolean
        numerals = [as_number.get(text.lower(), text) for text in texts]
        values = pd.to_numeric(pd.Series(numerals), errors="coerce").to_numpy(float)
    else:
        values = _as_numbers(texts, kind)
    of_levels = values[: len(levels)]
    if not np.isfinite(of_levels).all() or len(set(of_levels)) < len(levels):
        return {}
    return {value: text for value, text in zip(values, texts, strict=True) if np.isfinite(value)}


def _texts(field: Field) -> list[str]:
    return [field.option.text] if field.option else list(field.levels)


def _capitals(field: Field) -> list[str]:
    """The letters beyond ASCII that fold to some part of a level, as É does to é, and ß to ss."""
    if field.match_case:
        return []
    spelt = "".join(_texts(field))
    spelt += unicodedata.normalize("NFD", spelt)
    letters = {letter for letter in f"{spelt}{spelt.upper()}ßς" if not letter.isascii()}
    return sorted(each for each in letters if each != each.casefold() and each.casefold() in spelt.casefold())


def _spellings(levels: Iterable[str], field: Field, dialect: Dialect) -> dict[str, int]:
    """Each key that stands for a level, with that level's position. A level's own key goes first."""
    keys = [field.key(level) for level in levels]
    is_boolean = {key.lower() for key in keys} <= set(BOOLEANS)
    positions = {key: position for position, key in enumerate(keys)}
    for position, key in enumerate(keys):
        others = [unicodedata.normalize("NFD", key), *(BOOLEANS[key.lower()] if is_boolean else [])]
        if key and field.key(f"+{key}") == key:
            others.append(f"+{key}")
        if re.fullmatch(r"\d{4}-\d\d-\d\d", key):
            others.append(f"{key} 00:00:00")
        for other in others:
            positions.setdefault(other, position)
    return positions


def _is_ticked(key: str, field: Field, dialect: Dialect) -> str:
    assert field.option
    string = dialect.string
    mark = field.option.separator
    options = _spellings([field.option.text], field, dialect)
    if not mark:
        return f"{key} IN ({', '.join(map(string, options))})"
    for spaced in (f" {mark}", f"{mark} "):
        key = f"REPLACE({key}, {string(spaced)}, {string(mark)})"
    parts = [string(mark), key, string(mark)]
    fenced = f"CONCAT({', '.join(parts)})" if dialect.name == "mysql" else f"({' || '.join(parts)})"
    # Every database has REPLACE, while each has its own word for finding a text.
    found = [f"REPLACE({fenced}, {string(mark + option + mark)}, '') <> {fenced}" for option in options]
    return f"({' OR '.join(found)})"


def _real(number: float) -> str:
    """With an exponent, so that no database takes it for a decimal, and with every digit."""
    literal = np.format_float_scientific(number, trim="0")
    return f"({literal})" if literal.startswith("-") else literal


def _case(value: str, branches: Iterable[tuple[Any, Any]], default: Any = None) -> str:
    whens = " ".join(f"WHEN {match} THEN {result}" for match, result in branches)
    return f"CASE {value} {whens} END" if default is None else f"CASE {value} {whens} ELSE {default} END"
