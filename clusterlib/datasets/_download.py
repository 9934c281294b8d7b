"""UCI's server, through ucimlrepo, with the time-out and the cache that it lacks."""

import socket
import ssl
from pathlib import Path
from urllib.error import URLError

import pandas as pd

from .._output import whole_file
from .._packaged import cache_folder
from ._catalogue import Entry
from ._text import read_text, with_types

TIMEOUT = 60.0  # seconds of silence from the server


def cache_file(name: str) -> Path:
    return cache_folder() / f"{name}.csv.gz"


def downloaded(name: str, entry: Entry) -> pd.DataFrame:
    """The served table as text, from the cache if it is there."""
    path = cache_file(name)
    if not path.exists():
        with whole_file(path) as draft:
            _fetch(name, entry).to_csv(draft, index=False)
    try:
        return _checked(read_text(path), entry)
    except ValueError as error:
        raise ValueError(
            f"the cached copy is damaged ({error}); delete {path} to download it again"
        ) from error


def _fetch(name: str, entry: Entry) -> pd.DataFrame:
    from ucimlrepo import fetch_ucirepo

    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT)
    try:
        served = fetch_ucirepo(id=entry.uci_id).data
        return _checked(_as_text(served.features, served.targets, entry), entry)
    except Exception as error:  # ucimlrepo lets out whatever an odd reply causes, KeyError and all
        raise ConnectionError(
            f'could not download {name} from UCI {_diagnosis(error)}, or use the source "bundled", '
            "or give a folder of UCI's original files as the source"
        ) from error
    finally:
        socket.setdefaulttimeout(before)


def _diagnosis(error: BaseException) -> str:
    """What went wrong, and what to do. ucimlrepo's own error hides the real one in its context."""
    chain = [error]
    while chain[-1].__context__ is not None:
        chain.append(chain[-1].__context__)
    # urllib in turn wraps the system's error, as its reason.
    causes = [link.reason if isinstance(link, URLError) else link for link in chain]
    network = [link for link in chain if isinstance(link, URLError)]
    shown = network[0] if network else error
    advice = "try again later"
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        advice = (
            'this Python cannot verify the server: install its certificates (on a Mac, run "Install '
            "Certificates.command\" in Python's folder under Applications)"
        )
    return f"({type(shown).__name__}: {shown}); {advice}"


def _as_text(features: pd.DataFrame, targets: pd.DataFrame, entry: Entry) -> pd.DataFrame:
    """Undo what the server changed from the original files."""
    *ours, label = entry.columns
    features = features.rename(columns=entry.served_as)
    if set(features) == set(ours):
        features = features[ours]
    # The server sends the category "unknown" as a null. Dropping those rows would lose 2,480 mushrooms.
    fill = {name: "?" if name in entry.numeric.split() else entry.unknown for name in features}
    text = features.astype("string").fillna(fill)
    text[label] = targets.iloc[:, 0].astype("string").fillna("")
    return text.apply(lambda column: column.str.strip()).astype(str)


def _checked(text: pd.DataFrame, entry: Entry) -> pd.DataFrame:
    if text.shape[1] != len(entry.columns) or not set(entry.numeric.split()) <= set(text):
        raise ValueError(f"the table has the columns {list(text)}, not {entry.columns}")
    with_types(text, entry, "the table")
    return text
