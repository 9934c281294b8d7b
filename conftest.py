"""What the tests and every notebook's kernel inherit, so that a plain `pytest --nbval NOTEBOOK` works."""

import os
import sys
from pathlib import Path

# At its first import, matplotlib remarks on an unwritable config folder, and on building its font cache. From
# a kernel, that would be an output which nbval does not expect. Here it is harmless, and matplotlib leaves
# the folder that it settled on in MPLCONFIGDIR.
import matplotlib.font_manager  # noqa: F401
import pandas as pd
import pytest


def pytest_configure(config):
    options = config.option
    if hasattr(options, "nbval"):
        options.nbval_sanitize_with = options.nbval_sanitize_with or str(
            Path(__file__).parent / "tests" / "nbval_sanitize.cfg"
        )
        options.nbval_current_env = not options.nbval_kernel_name
    # Each worker has a core to itself, so threads of its own would only wait for each other.
    if getattr(options, "numprocesses", None):
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
            os.environ.setdefault(variable, "1")


@pytest.fixture(autouse=True)
def tidy_display():
    """A lesson's cells change how pandas prints, and a chart's example leaves its figure open."""
    yield
    pd.reset_option("^display")
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
