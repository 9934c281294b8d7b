"""Where the data, the notebooks and the user's cache are."""

import os
from pathlib import Path


def packaged(folder: str) -> Path:
    """The folder "data", "record" or "notebooks": inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "clusterlib")
