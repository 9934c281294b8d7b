"""Where the data and the notebooks are."""

from pathlib import Path


def packaged(folder: str) -> Path:
    """The folder "data", "record" or "notebooks": inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
