from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def uci_folder():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data" / "uci"
    if not folder.is_dir():
        pytest.skip("UCI's original files are not part of the project; put them in ../shared/data/uci")
    return folder
