"""A query's intermediate values, kept in the way that its database allows, and out of its result.

| layout | the values are | for |
|---|---|---|
| `except` | columns, which `* EXCEPT` drops | DuckDB, and the few others that have it |
| `subquery` | columns inside a subquery on each row | SQLite and PostgreSQL |
| `json_table` | columns of `JSON_TABLE`, the one joined table that may use the row | MariaDB |
| `inline` | written out wherever they are used | any other |
"""

from collections import defaultdict

from ._dialects import Dialect

PREFIX = "_segment_"

# SQLite would let two columns of that name pass, and give an outer query the old one.
_NO_OLD_SEGMENT = """,
  (SELECT 1 AS segment) AS guard
WHERE segment = 1 /* If this is ambiguous, the table has a column "segment": rename it. */"""


class Steps:
    """Named values in layers. A layer may use those before it, and only the first may use the table."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._layers: dict[int, dict[str, str]] = defaultdict(dict)
        self._texts: set[str] = set()

    @property
    def next_layer(self) -> int:
        return max(self._layers, default=0) + 1

    def add(self, layer: int, name: str, sql: str, *, is_text: bool = False) -> str:
        """Returns the SQL by which a later layer refers to the value."""
        if self.dialect.layout == "inline":
            return f"({sql})"
        self._layers[layer][PREFIX + name] = sql
        if is_text:
            self._texts.add(PREFIX + name)
        return PREFIX + name

    def select(self, table: str, columns: list[str], label: str, alias: str) -> str:
        """The query: some `columns` of the table, or with none all of them, and then the `label`."""
        layers = [self._layers[layer] for layer in sorted(self._layers)]
        source = f"{table} AS source"
        layout = self.dialect.layout
        everything = "source.*"
        if layout == "except":
            source = f"(\n{_chain(layers, source, '*')}\n) AS source"
            everything = f"* EXCLUDE ({', '.join(name for layer in layers for name in layer)})"
            if self.dialect.name == "duckdb":  # which renames a column only if it is there
                everything += " RENAME (segment AS segment_input)"
        elif layout == "subquery":
            label = f"(\n{_chain(layers, None, label)}\n)"
            if self.dialect.name == "sqlite" and not columns:
                source += _NO_OLD_SEGMENT
        elif layout == "json_table":
            source = ",\n".join([source, *(self._json_table(layer, n) for n, layer in enumerate(layers))])
        selected = [*(columns or [everything]), f"{label} AS {alias}"]
        return f"SELECT\n{_listed(selected)}\nFROM {source}"

    def _json_table(self, layer: dict[str, str], number: int) -> str:
        text = "LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
        columns = [
            f"{name} {text if name in self._texts else 'DOUBLE'} PATH '$[{position}]'"
            for position, name in enumerate(layer)
        ]
        values = _listed(list(layer.values()))
        return f"JSON_TABLE(JSON_ARRAY(\n{values}\n), '$' COLUMNS (\n{_listed(columns)}\n)) AS layer_{number}"


def _chain(layers: list[dict[str, str]], source: str | None, result: str) -> str:
    """A WITH clause in which each layer adds to the last. Without a `source`, it works on the outer row."""
    # The limit stops the planner from merging the layers, which would compute each value once for every use.
    fence = "" if source else "\nLIMIT 1"
    clauses = []
    for number, layer in enumerate(layers):
        values = [f"{sql} AS {name}" for name, sql in layer.items()]
        select = f"SELECT *,\n{_listed(values)}\nFROM {source}" if source else f"SELECT\n{_listed(values)}"
        source = f"{PREFIX}layer_{number}"
        clauses.append(f"{source} AS (\n{select}{fence}\n)")
    return f"WITH {', '.join(clauses)}\nSELECT {result}\nFROM {source}"


def _listed(expressions: list[str]) -> str:
    return ",\n".join(f"  {sql}" for sql in expressions)
