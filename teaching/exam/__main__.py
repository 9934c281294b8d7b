"""`make exam`."""

import argparse
import secrets
import sys
from pathlib import Path

from ._papers import write_papers

parser = argparse.ArgumentParser(
    prog="python -m teaching.exam", description="Write exam papers and their keys."
)
parser.add_argument("--papers", type=int, default=4, help="how many different papers (default: 4)")
parser.add_argument("--seed", type=int, help="one seed gives one set of papers (default: a new, random one)")
parser.add_argument(
    "--out", type=Path, default=Path("build/exam"), help="where to write (default: build/exam)"
)
arguments = parser.parse_args()
seed = secrets.randbelow(10**9) if arguments.seed is None else arguments.seed
try:
    write_papers(arguments.papers, seed, arguments.out)
except (ValueError, OSError) as error:
    sys.exit(f"error: {error}")
print(
    f"Wrote papers 1 to {arguments.papers} and their keys to {arguments.out}. SEED={seed} writes them again."
)
