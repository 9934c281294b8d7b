"""What differs between databases: how a cell becomes a number or a text, and how names are written."""

import re
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.dialects import Dialects

from ..._table.options import suggest

# A number as a database prints it. With a leading zero, it is a code, and stays text.
PRINTED_NUMBER = "^-?(0|[1-9][0-9]*)([.][0-9]+)?(e[-+]?[0-9]{1,2})?$"
PLAIN_TEXT = re.compile(r"[ -\[\]-~]*")  # printable ASCII, but no backslash
_TRIMMED = " \u200b\u200e\u200f\u2060\ufeff"  # from the ends of a text: the space, and those of no width
_ENDS = f"^[{_TRIMMED}]+|[{_TRIMMED}]+$"
_CODES = [str(ord(character)) for character in _TRIMMED]


@dataclass(frozen=True)
class Dialect:
    """Each template is SQL with `{x}` for a column. The defaults are standard SQL, which sqlglot adapts."""

    name: str  # sqlglot's
    layout: str = "inline"  # how the query keeps its intermediate values; see `_layouts`
    number: str = "CASE WHEN ABS(CAST({x} AS DOUBLE)) < 1e125 THEN CAST({x} AS DOUBLE) END"  # NULL for NaN
    level_number: str = "CAST({x} AS DOUBLE)"  # of a category, whose column may hold text
    date: str = ""  # in seconds since 1970
    duration: str = ""  # in seconds
    # With single spaces between its words and none around them, and compared letter by letter.
    text: str = "TRIM(REPLACE(REPLACE(CAST({x} AS VARCHAR(4000)), '  ', ' '), '  ', ' '))"
    least: str = "LEAST"

    @property
    def is_tested(self) -> bool:
        return self.name in TESTED

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name if self.is_tested else None)

    def table(self, name: str, *, folded: bool) -> str:
        """Plain words between dots are a schema and a table. Anything else is one name."""
        parts = name.split(".") if re.fullmatch(r"\w+(\.\w+){0,2}", name) else [name]
        if folded:  # as this database does with a name that has no quotes
            normalize = sqlglot.Dialect.get_or_raise(self.name).normalize_identifier
            parts = [normalize(exp.to_identifier(part)).name for part in parts]
        return ".".join(map(self.identifier, parts))

    def fold(self, name: str, case: str | None) -> str:
        """A column's name in "lower" or "upper" case. PostgreSQL lowers ASCII letters only."""
        if case == "lower" and self.name == "postgres":
            return name.encode().lower().decode()
        return {None: name, "lower": name.lower(), "upper": name.upper()}[case]

    def string(self, text: str) -> str:
        """A literal that means the same, whatever the server makes of backslashes."""
        quoted = "'" + text.replace("'", "''") + "'"
        if self.name == "mysql" and not PLAIN_TEXT.fullmatch(text):  # and whatever the client's character set
            return f"_utf8mb4 X'{text.encode().hex()}'"
        if self.name == "postgres" and "\\" in text:
            return "E" + quoted.replace("\\", "\\\\")
        return quoted

    def translate(self, query: str) -> str:
        return query if self.is_tested else sqlglot.transpile(query, write=self.name, pretty=True)[0]


def _sqlite_text() -> str:
    """SQLite has no regular expressions, so each kind of space is replaced in turn."""
    text = "CAST({x} AS TEXT)"
    for space in "\t\n\r\u00a0\u2007\u2009\u202f\u3000":
        text = f"REPLACE({text}, CHAR({ord(space)}), ' ')"
    # Each space becomes a pair of marks, and where two pairs meet, the inner marks are dropped.
    text = f"REPLACE(REPLACE(REPLACE({text}, ' ', CHAR(1, 2)), CHAR(2, 1), ''), CHAR(1, 2), ' ')"
    return f"TRIM({text}, CHAR({', '.join(_CODES)}))"


# CAST would make 0 of '$12.50', and 1 of '1,200'. A bad JSON path is SQLite's one way to raise an error.
_SQLITE_REFUSAL = "WHEN {x} GLOB '*[0-9]*' THEN JSON_EXTRACT('0', 'not a number or an ISO date: ' || {x}) END"
_SQLITE_NUMBER = "CASE WHEN CAST({x} AS REAL) = {x} THEN CAST({x} AS REAL) " + _SQLITE_REFUSAL


def _mariadb(form: str, value: str) -> str:
    """MariaDB only warns as it makes 1 of '1,200'. An overflow is an error that shows the column."""
    refusal = "EXP(1e3 + LENGTH(CONCAT('not a number or an ISO date: ', {x})))"
    return (
        f"CASE WHEN {{x}} REGEXP '^ *({form}) *$' THEN {value} WHEN {{x}} REGEXP '[0-9]' THEN {refusal} END"
    )


_NUMERAL = "[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?"
_TIME = "[0-9]+:[0-5][0-9]:[0-5][0-9]([.][0-9]+)?"

TESTED = {
    "duckdb": Dialect(
        "duckdb",
        layout="except",
        number="NULLIF(CAST({x} AS DOUBLE), CAST('NaN' AS DOUBLE))",
        level_number=f"TRY_CAST(REGEXP_EXTRACT(CAST({{x}} AS TEXT), '{PRINTED_NUMBER}') AS DOUBLE)",
        date="EPOCH({x})",
        duration="EPOCH({x})",
        text=r"""TRIM(REGEXP_REPLACE(CAST({x} AS TEXT) COLLATE "binary", '[\s\pZ]+', ' ', 'g'), """
        f"CHR({') || CHR('.join(_CODES)}))",
    ),
    "sqlite": Dialect(
        "sqlite",
        layout="subquery",
        number=_SQLITE_NUMBER,
        level_number="CASE WHEN CAST({x} AS REAL) = {x} AND {x} NOT GLOB '0[0-9]*' "
        "THEN CAST({x} AS REAL) END",
        date="CASE WHEN {x} GLOB '[0-9][0-9][0-9][0-9]-*' "  # 1970 began on this Julian day
        "THEN ROUND((JULIANDAY({x}) - 2440587.5) * 86400, 3) " + _SQLITE_REFUSAL,
        duration=_SQLITE_NUMBER,
        text=_sqlite_text(),
        least="MIN",
    ),
    "postgres": Dialect(
        "postgres",
        layout="subquery",
        number="NULLIF(CAST({x} AS DOUBLE PRECISION), 'NaN')",
        level_number=f"""CASE WHEN CAST({{x}} AS TEXT) COLLATE "C" ~ '{PRINTED_NUMBER}' """
        "THEN CAST(CAST({x} AS TEXT) AS DOUBLE PRECISION) END",
        date="CAST(EXTRACT(EPOCH FROM {x}) AS DOUBLE PRECISION)",
        duration="CAST(EXTRACT(EPOCH FROM {x}) AS DOUBLE PRECISION)",
        text="""BTRIM(REGEXP_REPLACE(CAST({x} AS TEXT) COLLATE "C", """
        r"E'[\\s\\u00a0\\u2000-\\u200a\\u202f\\u3000]+', ' ', 'g'), "
        f"E{_TRIMMED!a})",
    ),
    "mysql": Dialect(
        "mysql",
        layout="json_table",
        number=_mariadb(_NUMERAL, "CAST({x} AS DOUBLE)"),
        level_number=f"CASE WHEN {{x}} REGEXP '{PRINTED_NUMBER}' "
        "THEN CAST(CAST({x} AS CHAR) AS DOUBLE) END",
        date=_mariadb(
            f"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}([ T]{_TIME})?",
            "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {x}) / 1e6",
        ),
        # A TIME ends at 838 hours, so a number of seconds will do as well.
        duration=_mariadb(
            f"-?{_TIME}|{_NUMERAL}",
            "CAST(CASE WHEN {x} LIKE '%:%' THEN TIME_TO_SEC({x}) ELSE {x} END AS DOUBLE)",
        ),
        text="REGEXP_REPLACE(REGEXP_REPLACE(CONVERT({x} USING utf8mb4) COLLATE utf8mb4_bin, "
        "'[[:space:]]+', ' '), "
        f"_utf8mb4 X'{_ENDS.encode().hex()}', '')",
    ),
}
TESTED["mariadb"] = TESTED["mysql"]

_WITH_EXCEPT = ("bigquery", "clickhouse", "databricks", "snowflake")
_NOT_SQL = ("dax", "prql", "solr", "tableau")


def find_dialect(name: str) -> Dialect:
    untested = [each.value for each in Dialects if each.value not in ("", *_NOT_SQL, *TESTED)]
    if name in list(TESTED):
        return TESTED[name]
    if name in untested:
        text = Dialect.text.replace("REPLACE", "OREPLACE") if name == "teradata" else Dialect.text
        return Dialect(name, layout="except" if name in _WITH_EXCEPT else "inline", text=text)
    if name in _NOT_SQL:
        raise ValueError(f"{name!r} is no SQL database; choose a dialect such as {', '.join(TESTED)}")
    raise ValueError(f"unknown dialect {name!r}; {suggest(name, [*TESTED, *untested])}")
