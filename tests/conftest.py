from pathlib import Path

import pytest
import sklearn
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


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """The tests leave nothing in the user's cache, and find nothing there."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def uci_folder():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data" / "uci"
    if not folder.is_dir():
        pytest.skip("UCI's original files are not part of the project; put them in ../shared/data/uci")
    return folder


@pytest.fixture
def checks_that_do_not_apply():
    """scikit-learn 1.6 runs one check on sparse input even where an estimator's tags refuse that."""
    if not sklearn.__version__.startswith("1.6."):
        return {}
    return {"check_sample_weight_equivalence_on_sparse_data": "sparse input is refused"}
