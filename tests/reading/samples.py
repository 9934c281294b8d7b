"""A small table in several forms, and short ways to read a few values."""

import json

import pandas as pd

from clusterlib._reading import parse

CLEAN = "name,zip,spend\nZoë Lee,01234,1234.5\nAnn Wu,12345,20\nBo Li,54321,3.25\n"
TABLE = pd.DataFrame(
    {"name": ["Zoë Lee", "Ann Wu", "Bo Li"], "zip": ["01234", "12345", "54321"], "spend": [1234.5, 20, 3.25]}
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def same(table, expected=TABLE):
    pd.testing.assert_frame_equal(table, expected)


def lines(text):
    """A file on one line, with a slash for each line break."""
    return text.replace("/", "\n")


def typed(*texts, name="x", **options):
    parsed = parse(pd.DataFrame({name: list(texts)}), **options)
    return [None if pd.isna(value) else value for value in parsed.frame[name]], list(map(str, parsed.notes))


def again(first, second, **options):
    """The second table, read by the first one's rules after a trip through JSON."""
    rules = json.loads(json.dumps(parse(pd.DataFrame(first), **options).rules))
    parsed = parse(pd.DataFrame(second), rules=rules)
    return parsed.frame, list(map(str, parsed.notes))
