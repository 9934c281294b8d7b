import numpy as np
import pandas as pd
import pytest

from clusterlib import segment
from clusterlib.segments import _validate


@pytest.fixture(scope="session")
def export():
    """A made-up export with three kinds of customer and the usual traps, and each row's kind."""
    rng, n = np.random.default_rng(0), 600
    kind = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    plan = np.array(["Basic", "Silver", "Gold"])[np.where(rng.random(n) < 0.9, kind, rng.integers(3, size=n))]
    spell = rng.choice([str, str, str, str.upper, lambda text: f"{text.lower()} "], n)
    joined = pd.Timestamp("2024-06-01") - pd.to_timedelta(400 * kind + rng.integers(300, size=n), unit="D")
    table = pd.DataFrame(
        {
            "customer_id": rng.choice(10**6, n, replace=False),
            "row": np.arange(n),
            "email": [f"person{i}@example.org" for i in range(n)],
            "comment": [f"rang about parcel {i} last week" if i % 20 == 0 else "fine" for i in range(n)],
            "postcode": rng.choice(["01234", "02345", "98765"], n),
            "plan": [write(text) for write, text in zip(spell, plan, strict=True)],
            "spend": [f"${value:,.2f}" for value in 30 * 8.0**kind * rng.lognormal(0, 0.3, n)],
            "discount": [f"{value}%" for value in rng.integers(5, 15, n) + 6 * kind],
            "joined": joined.strftime("%Y-%m-%d"),
            "age": np.where(rng.random(n) < 0.05, np.nan, rng.integers(18, 80, n)),
            "days_since_call": np.where(rng.random(n) < 0.8, -1, rng.integers(1, 300, n)),
            "country": "NL",
            "fax": None,
            "churned": np.where(rng.random(n) < np.array([0.4, 0.2, 0.05])[kind], "yes", "no"),
        }
    )
    return table.set_axis([f"key-{i}" for i in range(n)]), kind


@pytest.fixture(scope="session")
def segmented(export):
    return segment(export[0], describe=["churned"])


@pytest.fixture
def few_resamples(monkeypatch):
    """For tests of the search, which would otherwise spend half their time on the bootstrap."""
    monkeypatch.setattr(_validate, "RESAMPLES", 2)
