"""A segmentation as one SQL query. sqlglot does the quoting and the dialects.

The query has three layers: each column cleaned, then coded, then each component's cost. The terms are added
in the cost model's order, so that even a tie falls as it does in `predict`.
"""

import re
import unicodedata
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from sqlglot import exp
from sqlglot.dialects import Dialects

from .._reading import MISSING_WORDS, Rules, code_values
from .._table.options import suggest
from ._fields import Field
from ._model import Model

STAR_EXCEPT = ("duckdb", "bigquery", "snowflake", "databricks", "clickhouse")
HELPER = "_segment_"  # the start of each helper column's name
EPOCH_JULIAN_DAY = 2440587.5
SECONDS_A_DAY = 86_400
_DTYPE_KINDS = {"date": "M", "duration": "m", None: "f"}
_BOOLEANS = {"True": ["true", "1", "1.0"], "False": ["false", "0", "0.0"]}

Node = Any  # sqlglot's base class goes by different names in its versions
Layer = dict[str, Node]


def to_sql(model: Model, reading: Rules, table: str, dialect: str) -> str:
    dialects = [each.value for each in Dialects if each.value]
    if dialect not in dialects:
        raise ValueError(f"unknown dialect {dialect!r}; {suggest(dialect, dialects)}")
    if not isinstance(table, str) or not table:
        raise ValueError(f"table must be the name of a table, such as 'sales.customers', not {table!r}")
    layers, segment = _layers(model, reading, dialect)
    source = _table(table).as_("source", quoted=True)

    if dialect in STAR_EXCEPT:
        query = exp.select("*", *_aliased(layers[0]), copy=False).from_(source, copy=False)
        for layer in layers[1:]:
            query = _around(query, [exp.Star(), *_aliased(layer)])
        helpers = [_helper(name) for layer in layers for name in layer]
        except_key = next(key for key in exp.Star.arg_types if key.startswith("except"))
        query = _around(query, [exp.Star(**{except_key: helpers}), segment.as_("segment", quoted=True)])
    else:
        # Without a way to leave the helper columns out of *, they stay inside a subquery.
        inner = exp.select(*_aliased(layers[0]), copy=False)
        for layer in layers[1:]:
            inner = _around(inner, _aliased(layer))
        labelled = exp.Subquery(this=_around(inner, [segment]))
        query = exp.select("*", exp.alias_(labelled, "segment", quoted=True), copy=False).from_(source)
    return query.sql(dialect, pretty=True)


def _layers(model: Model, reading: Rules, dialect: str) -> tuple[list[Layer], Node]:
    cost_model = model.cost_model
    cleaned: Layer = {}
    coded: Layer = {}
    silent = []
    for j in cost_model.columns:
        field = model.clustered[j]
        rule = reading[field.source]
        source = exp.column(str(field.source), table="source", quoted=True)
        value = _helper(f"value_{j}")
        if field.has_levels:
            cleaned[f"value_{j}"] = _key(source, field)
            is_missing = exp.or_(_is_null(value), _among(value, _missing_keys(field, rule)))
            code = _ticked(value, field) if field.option else _position(value, field, rule, is_missing)
            coded[f"code_{j}"] = code if field.is_category else _standard_score(code, field)
            if field.option or (field.is_category and field.rare != ()):
                silent.append(is_missing)
            else:
                silent.append(exp.Not(this=exp.Paren(this=_is_a_level(value, field, rule))))
        else:
            cleaned[f"value_{j}"] = _number_in(source, field, rule, dialect)
            coded[f"code_{j}"] = _standard_score(value, field)
            silent.append(_is_null(value))
    coded["blank"] = _case([(exp.and_(*silent), _whole(1))], _whole(0))

    costs: Layer = {"is_blank": _helper("blank")}
    for component, base in enumerate(cost_model.base):
        terms = [_real(base)]
        for j, (factor, centres) in sorted(cost_model.numbers.items()):
            difference = exp.Paren(this=_helper(f"code_{j}") - _real(centres[component]))
            terms.append(exp.Coalesce(this=_real(factor) * (difference * difference), expressions=[_real(0)]))
        for j, by_code in sorted(cost_model.categories.items()):
            branches = [(_whole(code), _real(cost)) for code, cost in enumerate(by_code[:, component])]
            terms.append(_case(branches, of=_helper(f"code_{j}")))
        costs[f"cost_{component}"] = reduce(lambda total, term: exp.Add(this=total, expression=term), terms)

    choices: list[tuple[Node, Node]] = []
    are_boxes = all(model.clustered[j].is_box for j in cost_model.columns)
    if cost_model.fallback is not None and not are_boxes:
        choices.append((_helper("is_blank").eq(1), _whole(cost_model.fallback)))
    k = len(cost_model.base)
    for component in range(k - 1):
        # The earlier ones have lost already.
        is_cheapest = [
            _helper(f"cost_{component}") <= _helper(f"cost_{later}") for later in range(component + 1, k)
        ]
        choices.append((exp.and_(*is_cheapest), _whole(cost_model.segment_of[component])))
    return [cleaned, coded, costs], _case(choices, _whole(cost_model.segment_of[-1]))


# Numbers


def _number_in(source: Node, field: Field, rule: dict[str, Any], dialect: str) -> Node:
    """The column as a float, with times in seconds, and NULL where it is missing."""
    clock = field.column.clock
    if clock == "date" and dialect == "sqlite":
        days = exp.Anonymous(this="JULIANDAY", expressions=[source]) - _real(EPOCH_JULIAN_DAY)
        source = exp.Round(this=days * _real(SECONDS_A_DAY), decimals=_whole(3))  # it keeps milliseconds
    elif clock == "date":
        source = exp.TimeToUnix(this=source)
    elif clock == "duration" and dialect != "sqlite":  # which has no such type, and holds seconds
        source = exp.Extract(this=exp.var("EPOCH"), expression=source)
    number: Node = exp.cast(source, "DOUBLE")
    values = code_values(rule.get("codes", []), _DTYPE_KINDS[clock], rule.get("decimal"))
    codes = [_real(code) for code in field.numbers(pd.Series(values)) if not np.isnan(code)]
    if dialect in ("duckdb", "postgres"):  # where a float may be NaN
        codes.append(exp.cast(exp.Literal.string("NaN"), "DOUBLE"))
    for code in codes:
        number = exp.Nullif(this=number, expression=code)
    return number


def _standard_score(number: Node, field: Field) -> Node:
    floor = field.column.floor
    if field.transform == "log":
        number = exp.Ln(this=_case([(number < _real(floor), _real(floor))], number))
    elif field.transform == "asinh":  # which not every database has
        size = exp.Paren(this=exp.Abs(this=number) * _real(1 / floor))
        sign = _case([(number < _real(0), _real(-1))], _real(1))
        number = sign * exp.Ln(this=size + exp.Sqrt(this=size * size + _real(1)))
    low, high = map(_real, field.limits)
    clipped = _case([(number < low, low), (number > high, high)], number)
    return exp.Div(
        this=exp.Paren(this=clipped - _real(field.mean)), expression=_real(field.deviation), typed=True
    )


# Levels


def _key(source: Node, field: Field) -> Node:
    """The column as text, tidied as `Field.key` does."""
    text: Node = exp.cast(source, "TEXT")
    for space, replacement in [("\t", " "), ("\n", " "), ("\r", " "), ("\u00a0", " "), *[("  ", " ")] * 3]:
        text = _replace(text, space, replacement)
    text = exp.Trim(this=text)
    if field.exact:
        return text
    # SQLite's LOWER knows only ASCII.
    spelt = "".join([*field.levels, field.option.text if field.option else ""])
    letters = sorted({letter for letter in spelt + spelt.upper() if not letter.isascii()})
    for letter in letters:
        if letter.casefold() != letter:
            text = _replace(text, letter, letter.casefold())
    return exp.Lower(this=text)


def _spellings(level: str, field: Field, rule: dict[str, Any]) -> list[str]:
    """A level as the text of any type that may hold it."""
    texts = [level, level.removesuffix(" 00:00:00")]
    if rule["kind"] == "boolean":
        texts += _BOOLEANS.get(level, [])
    if re.fullmatch(r"[-+]?\d+" if "digits" in rule or not field.is_category else r"0|-?[1-9]\d*", level):
        texts += [str(int(level)), f"{int(level)}.0"]
    keys = [*(field.key(text) for text in texts), level if field.exact else level.casefold()]
    return list(dict.fromkeys([*keys, *(unicodedata.normalize("NFD", key) for key in keys)]))


def _missing_keys(field: Field, rule: dict[str, Any]) -> list[str]:
    texts = [*MISSING_WORDS, *rule.get("missing", [])]
    codes = [key for code in rule.get("codes", []) for key in _spellings(code, field, rule)]
    return list(dict.fromkeys([*map(field.key, texts), *codes]))


def _is_a_level(key: Node, field: Field, rule: dict[str, Any]) -> Node:
    keys = [text for level in field.levels for text in _spellings(level, field, rule)]
    return _among(exp.Coalesce(this=key, expressions=[exp.Literal.string("")]), keys)


def _position(key: Node, field: Field, rule: dict[str, Any], is_missing: Node) -> Node:
    """A category's code, or an ordinal's rank, which is NULL where it has none."""
    branches = [
        (_among(key, _spellings(level, field, rule)), _whole(j)) for j, level in enumerate(field.levels)
    ]
    if not field.is_category:
        return _case(branches)
    return _case([*branches, (is_missing, _whole(field.n_codes - 1))], _whole(len(field.levels)))


def _ticked(key: Node, field: Field) -> Node:
    assert field.option
    option = field.key(field.option.text)
    separator = field.option.separator
    if not separator:
        return _case([(_among(key, [option]), _whole(1))], _whole(0))
    tight = _replace(_replace(key, f" {separator}", separator), f"{separator} ", separator)
    mark = exp.Literal.string(separator)
    fenced = exp.DPipe(this=exp.DPipe(this=mark, expression=tight), expression=mark.copy())
    # Every database has REPLACE, while each has its own word for finding a text.
    without_it = _replace(fenced.copy(), f"{separator}{option}{separator}", "")
    return _case([(without_it.neq(fenced), _whole(1))], _whole(0))


# sqlglot's nodes


def _table(name: str) -> exp.Table:
    """Plain words between dots are a schema and a table. Anything else is one name."""
    parts = name.split(".") if re.fullmatch(r"\w+(\.\w+){0,2}", name) else [name]
    catalog, schema, table = [None] * (3 - len(parts)) + parts
    return exp.table_(str(table), schema, catalog, quoted=True)


def _helper(name: str) -> exp.Column:
    return exp.column(HELPER + name, quoted=True)


def _aliased(layer: Layer) -> list[Node]:
    return [exp.alias_(node, HELPER + name, quoted=True, copy=False) for name, node in layer.items()]


def _around(inner: exp.Select, columns: list[Node]) -> exp.Select:
    return exp.select(*columns, copy=False).from_(inner.subquery("layer", copy=False), copy=False)


def _real(number: float) -> Node:
    """With an exponent, so that no database takes it for a decimal, and with every digit."""
    literal = exp.Literal(this=np.format_float_scientific(abs(number), trim="0"), is_string=False)
    return exp.Paren(this=exp.Neg(this=literal)) if number < 0 else literal


def _whole(number: int) -> Node:
    return exp.Literal.number(int(number))


def _case(branches: list[tuple[Node, Node]], default: Node = None, of: Node = None) -> exp.Case:
    ifs = [exp.If(this=condition.copy(), true=result.copy()) for condition, result in branches]
    return exp.Case(this=of, ifs=ifs, default=default and default.copy())


def _among(key: Node, texts: list[str]) -> Node:
    return key.isin(*map(exp.Literal.string, texts))


def _is_null(value: Node) -> Node:
    return value.is_(exp.Null())


def _replace(text: Node, old: str, new: str) -> Node:
    return exp.Anonymous(this="REPLACE", expressions=[text, exp.Literal.string(old), exp.Literal.string(new)])
