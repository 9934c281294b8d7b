"""The lessons' made-up bookshop and town. Nothing here describes a real person or shop."""

import numpy as np
import pandas as pd

from .._table import check_count, check_number

KINDS = ["student", "parent", "commuter", "collector"]
GENRES = ["fantasy", "children", "crime", "history"]  # the favourite of each kind, in the same order
VISITS = ["rarely", "monthly", "weekly"]
TYPES = {
    "age": "interval",
    "books": "interval",
    "spend": "ratio",
    "visits": VISITS,
    "genre": "nominal",
    "format": "symmetric",
    "signed": "asymmetric",
    "club": "asymmetric",
}

# A value for each of KINDS: a mean, or the chance of a yes.
_HABITS = pd.DataFrame(
    {
        "share": [0.3, 0.3, 0.25, 0.15],
        "age": [25, 39, 44, 65],
        "books": [25, 12, 43, 27],
        "price": [7, 12, 9, 45],
        "visits": [0.5, 0.2, 0.85, 0.5],
        "ebook": [0.75, 0.2, 0.8, 0.1],
        "signed": [0.03, 0.03, 0.05, 0.6],
        "club": [0.3, 0.05, 0.1, 0.3],
    }
)
_DEVIATION = 4  # of age and of books, within a kind
_PRICE_DEVIATION = 0.35  # of the log of the price
_AGES = (16, 90)
_LOYALTY = 0.6  # the chance of naming the kind's own genre, and not one at random

_TOWN_KM = 1.5
_RING_KM = 5
_RING_DEVIATION_KM = 0.25
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # steps of this angle leave no hole in the ring


def shoppers(n: int = 300, *, blur: float = 1.0, seed: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """The customers of a made-up bookshop, and which of `KINDS` each was drawn from.

    The columns have all six attribute types, as `TYPES` declares. `blur` widens the kinds in age and books.

    >>> table, kind = shoppers(100)
    >>> list(table), len(kind)
    (['age', 'books', 'spend', 'visits', 'genre', 'format', 'signed', 'club'], 100)
    """
    check_count("n", n)
    deviation = _DEVIATION * check_number("blur", blur)
    rng = np.random.default_rng(seed)
    kind = rng.choice(len(KINDS), n, p=_HABITS["share"])
    habits = {name: values.to_numpy()[kind] for name, values in _HABITS.items()}

    age = rng.normal(habits["age"], deviation).clip(*_AGES)
    books = rng.normal(habits["books"], deviation).clip(min=1)
    price = habits["price"] * rng.lognormal(0, _PRICE_DEVIATION, n)
    visits = rng.binomial(len(VISITS) - 1, habits["visits"])
    is_loyal = rng.random(n) < _LOYALTY
    genre = np.where(is_loyal, kind, rng.integers(len(GENRES), size=n))
    table = {
        "age": age.round().astype(int),
        "books": books.round().astype(int),
        "spend": (books * price).round().astype(int),
        "visits": np.take(VISITS, visits),
        "genre": np.take(GENRES, genre),
        "format": np.where(rng.random(n) < habits["ebook"], "ebook", "paper"),
        "signed": (rng.random(n) < habits["signed"]).astype(int),
        "club": (rng.random(n) < habits["club"]).astype(int),
    }
    return pd.DataFrame(table), pd.Series(np.take(KINDS, kind), name="kind")


def rings(n: int = 300, *, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Made-up homes, in km from the shop: a third in the town centre (0), the rest on its ring road (1).

    >>> homes, ring = rings(6)
    >>> list(homes), ring.tolist()
    (['km east', 'km north'], [0, 0, 1, 1, 1, 1])
    """
    check_count("n", n)
    rng = np.random.default_rng(seed)
    on_ring = np.arange(n) >= n // 3
    ring_radius = rng.normal(_RING_KM, _RING_DEVIATION_KM, n)
    town_radius = _TOWN_KM * np.sqrt(rng.random(n))  # the root spreads the homes evenly over the disc
    radius = np.where(on_ring, ring_radius, town_radius)
    angle = np.arange(n) * _GOLDEN_ANGLE
    homes = pd.DataFrame({"km east": radius * np.cos(angle), "km north": radius * np.sin(angle)})
    return homes, on_ring.astype(int)
