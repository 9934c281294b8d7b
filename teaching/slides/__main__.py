"""Build the slides: python -m teaching.slides"""

import argparse
import sys
from pathlib import Path

import matplotlib

from .pages import build


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m teaching.slides", description="Build the slides.")
    parser.add_argument("--out", type=Path, default=Path("build/slides"), help="default: build/slides")
    folder = parser.parse_args().out
    matplotlib.use("agg")
    try:
        build(folder)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    print(f"Wrote the slides. Open {folder / 'index.html'} in a browser.")


if __name__ == "__main__":
    main()
